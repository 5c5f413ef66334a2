"""A scene to build in, in process, and ways to look at what was built."""

import numpy as np
import pytest
from manifold3d import Manifold, Mesh64, OpType

from editor_backend.errors import Refusal
from editor_backend.scene.building.measures import measure
from editor_backend.scene.building.shapes import shapes_of
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.specs import scaffold_entities
from editor_backend.scene.entity import make_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.refs import find, locate
from editor_backend.scene.validation import all_faults
from editor_backend.scene.view import View
from renderer_stub.edits import edit_scene


def box(x0, z0, x1, z1):
    return [[x0, z0], [x1, z0], [x1, z1], [x0, z1]]


def make(kind, name, parent=None, **spec):
    op = {"op": "addEntity", "name": name, "spec": {"kind": kind, **spec}}
    return op | ({"parent": parent} if parent else {})


def wall(name, start, end, **spec):
    return make("wall", name, start=start, end=end, **spec)


def room(name, polygon, **spec):
    return make("room", name, polygon=polygon, **spec)


def change(entity, trait, **fields):
    return {"op": "setTrait", "entity": entity, "trait": trait, "fields": fields}


def remove(entity):
    return {"op": "removeEntity", "entity": entity}


class Plot:
    def __init__(self, *ops, entities=None, library=None):
        guids = iter(("site", "building", "level"))
        entities = entities or scaffold_entities(lambda: next(guids))
        self.scene = Scene(None, [make_entity(n, n, e) for n, e in enumerate(entities, 1)])
        self.library = library or Library()
        if ops:
            assert self.do(*ops) == []

    @property
    def view(self):
        return View(self.scene, self.library)

    def hold(self, name, trait, **fields):
        """Stores values that an edit would be refused, as a file may hold them."""
        Draft(self.scene, self.library).store_trait(find(self.scene, name), trait, fields)

    def do(self, *ops):
        """Returns the warnings."""
        with self.scene.transaction() as self.inverse:
            done = edit_scene(self.scene, self.library, "apply-scene-ops", {"ops": list(ops)})
        return done.fields["warnings"]

    def refused(self, *ops):
        before = self.scene.document()
        with pytest.raises(Refusal) as raised:
            self.do(*ops)
        assert (raised.value.code, self.scene.document()) == ("invalid_op", before)
        return raised.value.message

    def __getitem__(self, name):
        return self.view.traits(find(self.scene, name))

    def parent(self, name):
        return self.scene.parent_of(find(self.scene, name)).name

    def walls(self):
        """The ends of each, in order."""
        walls = (self.view.traits(e).get("Wall") for e in self.scene.ordered())
        return sorted(sorted([wall["start"], wall["end"]]) for wall in walls if wall)

    def faults(self):
        return list(all_faults(self.view, ()))

    def measure(self, name):
        return measure(self.view, locate(self.view, name))

    def shape(self, name):
        entity = find(self.scene, name)
        return shapes_of(self.view, entity, self.view.traits(entity)).get("")

    def solid(self, *names, role=None):
        """Their union in the world. It fails unless each part is closed and faces outward."""
        solids = []
        for name in names:
            world = np.reshape(self.view.world(find(self.scene, name)), (3, 4)).astype(float)
            for part in self.shape(name).parts:
                mesh = Mesh64(part.mesh.positions, part.mesh.triangles.astype(np.uint64))
                assert Manifold(mesh).volume() > 0
                if role in (None, part.role):
                    solids.append(Manifold(mesh).transform(world))
        return Manifold.batch_boolean(solids, OpType.Add)

    def bounds(self, *names, role=None):
        return pytest.approx(self.solid(*names, role=role).bounding_box(), abs=1e-6)

    def fills(self, point, *names):
        probe = Manifold.cube((0.002,) * 3, center=True).translate(point)
        return (self.solid(*names) ^ probe).volume() > 4e-9

    def centre(self, name):
        """Of its bounds, as [x,z]."""
        x0, _, z0, x1, _, z1 = self.solid(name).bounding_box()
        return [round((x0 + x1) / 2, 6), round((z0 + z1) / 2, 6)]
