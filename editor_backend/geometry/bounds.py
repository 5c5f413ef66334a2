"""Tight world-space boxes around what entities show."""

import math
from collections.abc import Iterable

from editor_backend.contract.base import Json
from editor_backend.geometry.models import Models
from editor_backend.geometry.shapes import Body, Shapes, placed
from editor_backend.scene.entity import Entity, make_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import MemberOf, Target, View

# The lowest x, y and z, then the highest.
Box = tuple[float, ...]


def box_of(body: Body) -> Box:
    m, span = body.matrix, body.mesh.span
    x, y, z = span(m[0], m[1], m[2]), span(m[4], m[5], m[6]), span(m[8], m[9], m[10])
    return x[0] + m[3], y[0] + m[7], z[0] + m[11], x[1] + m[3], y[1] + m[7], z[1] + m[11]


def enclose(boxes: Iterable[Box | None]) -> Box | None:
    present = [box for box in boxes if box]
    if len(present) < 2:
        return present[0] if present else None
    columns = list(zip(*present, strict=True))
    return (*map(min, columns[:3]), *map(max, columns[3:]))


def spell_box(box: Box | None) -> Json | None:
    if not box or not all(map(math.isfinite, box)):
        return None
    return {"min": [tidy(value) for value in box[:3]], "max": [tidy(value) for value in box[3:]]}


class Bounds:
    """Boxes of whole subtrees, each entity measured once.

    What is inactive or invisible has a box of its own, but adds nothing to those above it.
    """

    def __init__(self, shapes: Shapes) -> None:
        self._shapes, self._scene = shapes, shapes.view.scene
        self._own: dict[int, Box | None] = {}
        self._shown: dict[int, Box | None] = {}

    def of(self, root: Target) -> Box | None:
        if isinstance(root, MemberOf):
            first, *below = self._shapes.member_nodes(root)
            parts = [(first, part) for part in (*first.parts, *first.invisible)]
            parts += ((n, part) for n in below if n.active or not first.active for part in n.parts)
            return enclose(box_of(placed(root.instance, node, part)) for node, part in parts)
        scene = self._scene
        pending = [] if root.key in self._shown else [root]
        for entity in pending:
            self._shown[entity.key] = None
            pending += (scene.entities[k] for k in scene.child_keys(entity) if k not in self._shown)
        for entity in reversed(pending):
            self._measure(entity)
        return self._own[root.key]

    def _measure(self, entity: Entity) -> None:
        first, *members = self._shapes.nodes(entity)
        nodes = [first, *(node for node in members if node.active or not first.active)]
        boxes: list[Box | None] = [box_of(placed(entity, n, p)) for n in nodes for p in n.parts]
        boxes += (self._shown[key] for key in self._scene.child_keys(entity))
        own = enclose(boxes)
        self._shown[entity.key] = own if first.active else None
        if first.invisible:
            own = enclose([own, *(box_of(placed(entity, first, p)) for p in first.invisible)])
        self._own[entity.key] = own

    def of_scene(self) -> Box | None:
        entities = self._scene.entities
        for entity in entities.values():
            self.of(entity)
        return enclose(self._shown[k] for k, e in entities.items() if self._shapes.is_active(e))


def prefab_bounds(guid: str, library: Library, models: Models) -> Box | None:
    instance = make_entity(1, 1, {"prefab": guid})
    return Bounds(Shapes(View(Scene(None, [instance]), library), models)).of(instance)
