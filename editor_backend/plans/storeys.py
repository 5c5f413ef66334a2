"""A scene's building elements as they stand in the world, storey by storey.

Plans, schedules and checks all read these. They go by an element's shape rather than its fields,
so a curved wall or a turning stair is no special case.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from shapely import LineString

from editor_backend.contract.base import Json
from editor_backend.geometry.limits import FARTHEST
from editor_backend.geometry.nodes import box_under
from editor_backend.geometry.shapes import Shapes
from editor_backend.geometry.surface import normals_of
from editor_backend.jsontext.values import dig, is_number
from editor_backend.mesh import Array, Mesh, unit
from editor_backend.plans import flat
from editor_backend.plans.flat import Flat
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.building.elements.kind import ElementShape
from editor_backend.scene.building.index import element_keys
from editor_backend.scene.building.plane import Point
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.reading.listing import ReshapedInstances
from editor_backend.scene.schema.building import LEVEL_HEIGHT
from editor_backend.scene.transforms import IDENTITY, Matrix, multiply, transform_point
from editor_backend.scene.view import Target, View, identity


class WorldTread(NamedTuple):
    """The top of a step or of a landing."""

    height: float
    area: Flat


class WorldElement:
    """An entity or a member that is a wall, a door, a Zone or the like."""

    def __init__(self, finder: "StoreyFinder", target: Target, traits: Json) -> None:
        self._finder, self.target, self.traits = finder, target, traits

    @cached_property
    def shape(self) -> ElementShape:
        """Its shape. That is empty if it reaches too far to compute with, as in all geometry."""
        shape = self._finder.shape_of(self.target)
        boxes = (box_under(part.mesh.span, self.matrix) for part in shape.parts)
        return shape if all(abs(v) < FARTHEST for box in boxes for v in box) else ElementShape()

    @cached_property
    def matrix(self) -> Matrix:
        return multiply(self._finder.turn, self._finder.view.world(self.target))

    def point(self, own: Point) -> Point:
        return transform_point(self.matrix, (own[0], 0, own[1]))[::2]

    def corners(self, role: str | None = None) -> Array:
        """The triangles of its parts, or of those with one role."""
        triangles = (mesh.corners(self.matrix) for mesh in self._meshes(role))
        return np.concatenate([np.empty((0, 3, 3)), *triangles])

    @cached_property
    def heights(self) -> tuple[float, float]:
        """The heights of its lowest and its highest point."""
        ys = self.corners()[..., 1]
        return float(ys.min()), float(ys.max())

    @cached_property
    def footprint(self) -> Flat:
        """A Zone's whole outline, or what a solid covers."""
        if self.shape.outline:
            return flat.area_within([self.point(corner) for corner in self.shape.outline])
        return flat.shadow(self.corners())

    def section(self, height: float, role: str | None = None) -> Flat:
        return flat.united(flat.section(mesh, self.matrix, height) for mesh in self._meshes(role))

    def _meshes(self, role: str | None) -> Iterator[Mesh]:
        return (part.mesh for part in self.shape.parts if role in (None, part.role))

    @cached_property
    def swing(self) -> list[Point]:
        """A door's hinge, the tip of its open leaf, and the arc from there to its latch."""
        strokes = self.shape.symbol
        return [self.point(p) for p in (strokes[0][0], *(b for _, b in strokes))] if strokes else []

    @cached_property
    def treads(self) -> list[WorldTread]:
        """A stair's treads, from its foot to its head."""
        corners = self.corners("stair")
        tops = corners[unit(normals_of(corners))[:, 1] > 0.999]
        heights = tops[:, 0, 1].round(4)
        found = (WorldTread(float(y), flat.shadow(tops[heights == y])) for y in np.unique(heights))
        # The top of a spiral's post is no tread.
        return [tread for tread in found if tread.area.intersects(self.walking_line)]

    @cached_property
    def walking_line(self) -> Flat:
        """The line up the middle of a stair."""
        return LineString([self.point(point) for point in self.shape.walking_line]).simplify(0.001)


@dataclass(eq=False)
class Storey:
    """A Level and its elements. Those that are under no Level make a storey with none."""

    level: Target | None
    floor: float = 0
    height: float = LEVEL_HEIGHT
    elements: list[WorldElement] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.level.name if self.level else ""

    def is_within(self, view: View, root: Target) -> bool:
        return self.level is not None and is_within(view, self.level, root)

    def having(self, *traits: str) -> list[WorldElement]:
        """Its elements that have one of these traits, and a shape."""
        chosen = (e for e in self.elements if not e.traits.keys().isdisjoint(traits))
        return [element for element in chosen if element.shape.parts]

    def walls_at(self, height: float) -> Flat:
        """A cut through its walls, this far above its floor."""
        return flat.united(wall.section(self.floor + height) for wall in self.having("Wall"))


@dataclass(eq=False)
class House:
    """The storeys that have one parent, lowest first. `ground` is the height of that parent."""

    ground: float
    storeys: list[Storey] = field(default_factory=list)


class StoreyFinder:
    """Finds the active elements of a scene. `turn` is applied to the world, to square up a plan."""

    def __init__(self, shapes: Shapes, turn: Matrix = IDENTITY) -> None:
        self.view, self.turn, self._shapes = shapes.view, turn, shapes
        self._element_shapes: dict[int, dict[str, ElementShape]] = {}
        self._levels: dict[tuple[int, str], Target | None] = {}

    @cached_property
    def storeys(self) -> list[Storey]:
        found: dict[tuple[int, str] | None, Storey] = {}
        for target in self._targets():
            level = self.level_of(target)
            if (key := identity(level) if level else None) not in found:
                found[key] = self._empty_storey(level)
            found[key].elements.append(WorldElement(self, target, self.view.traits(target)))
        return sorted(found.values(), key=lambda storey: storey.floor)

    @cached_property
    def houses(self) -> list[House]:
        found: dict[object, House] = {}
        for storey in self.storeys:
            parent = storey.level and self.view.parent(storey.level)
            house = House(self.view.world(parent)[7])
            found.setdefault(parent and identity(parent), house).storeys.append(storey)
        return list(found.values())

    def level_of(self, target: Target) -> Target | None:
        """The nearest Level at or above it."""
        chain, level = [], None
        for link in self.view.lineage(target):
            if identity(link) in self._levels:
                level = self._levels[identity(link)]
                break
            chain.append(identity(link))
            if "Level" in self.view.traits(link):
                level = link
                break
        self._levels |= dict.fromkeys(chain, level)
        return level

    def shape_of(self, target: Target) -> ElementShape:
        key, path = identity(target)
        if key not in self._element_shapes:
            self._shapes.check_time()
            view, entity = self.view, self.view.scene.entities[key]
            members = [of.member for of in view.members(entity)]
            self._element_shapes[key] = self._shapes.element_shapes(
                entity, view.traits(entity), members
            )
        return self._element_shapes[key].get(path, ElementShape())

    def _empty_storey(self, level: Target | None) -> Storey:
        if level is None:
            return Storey(None)
        world, height = self.view.world(level), dig(self.view.traits(level), ("Level", "height"))
        return Storey(level, world[7], world[5] * (height if is_number(height) else LEVEL_HEIGHT))

    def _targets(self) -> Iterator[Target]:
        view, scene = self.view, self.view.scene
        # Of the instances that add and remove no members, one tells what all of a prefab's hold.
        reshaped = set(ReshapedInstances.of(scene))
        keys = {*element_keys(scene), *reshaped}
        for prefab in filter(None, scene.by_prefab):
            instances = scene.by_prefab[prefab]
            plain = next((scene.entities[key] for key in instances if key not in reshaped), None)
            if plain and any(self._elements_in(plain)):
                keys.update(instances)
        for entity in filter(self._shapes.is_active, scene.ordered(keys)):
            for target in self._elements_in(entity):
                if isinstance(target, Entity) or all(map(self._is_on, view.lineage(target))):
                    yield target

    def _elements_in(self, entity: Entity) -> Iterator[Target]:
        targets: list[Target] = [entity, *self.view.members(entity)]
        return (one for one in targets if not ELEMENT_NAMES.isdisjoint(self.view.traits(one)))

    def _is_on(self, target: Target) -> bool:
        return dig(self.view.traits(target), (ATTRIBUTES, "isActive")) is not False


def is_within(view: View, target: Target, root: Target) -> bool:
    return identity(root) in map(identity, view.lineage(target))
