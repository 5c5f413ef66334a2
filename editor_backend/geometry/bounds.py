"""Tight world-space boxes around what entities show."""

import math
from collections.abc import Iterable, Sequence

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.geometry.models import Models
from editor_backend.geometry.shapes import Shapes, own_body
from editor_backend.scene.entity import Entity, make_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.transforms import Vector, tidy
from editor_backend.scene.view import MemberOf, Target, View

# The lowest x, y and z, then the highest.
Box = tuple[float, ...]


def enclose(boxes: Iterable[Box | None]) -> Box | None:
    present = [box for box in boxes if box]
    if len(present) < 2:
        return present[0] if present else None
    columns = list(zip(*present, strict=True))
    return (*map(min, columns[:3]), *map(max, columns[3:]))


def centre_of(box: Sequence[float]) -> Vector:
    return (box[0] + box[3]) / 2, (box[1] + box[4]) / 2, (box[2] + box[5]) / 2


def widened(box: Box, by: float) -> Box:
    return *(low - by for low in box[:3]), *(high + by for high in box[3:])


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
            return self._of_member(root)
        scene = self._scene
        pending = [] if root.key in self._shown else [root]
        for entity in pending:
            self._shown[entity.key] = None
            pending += (scene.entities[k] for k in scene.child_keys(entity) if k not in self._shown)
        self._shapes.expect(pending)
        for entity in reversed(pending):
            self._measure(entity)
        return self._own[root.key]

    def _of_member(self, target: MemberOf) -> Box | None:
        _, figure = self._shapes.lay_out(target.instance)
        first, *below = figure.members.subtree(target.member.path)
        parts = [(first, part) for part in (*first.parts, *first.invisible)]
        parts += ((n, part) for n in below if n.active or not first.active for part in n.parts)
        return enclose(figure.place(node, part).box() for node, part in parts)

    def _measure(self, entity: Entity) -> None:
        node, figure = self._shapes.lay_out(entity)
        own = enclose([*figure.boxes(), *map(self._shown.get, self._scene.child_keys(entity))])
        self._shown[entity.key] = own if node.active else None
        if node.invisible:
            own = enclose([own, *(own_body(entity, node, part).box() for part in node.invisible)])
        self._own[entity.key] = own

    def of_scene(self) -> Box | None:
        entities = self._scene.entities
        self._shapes.expect(entities.values())
        for entity in entities.values():
            self.of(entity)
        return enclose(self._shown[k] for k, e in entities.items() if self._shapes.is_active(e))


def prefab_bounds(guid: str, library: Library, models: Models) -> Box | None:
    """None if it shows nothing, or is too large to measure. A listing goes on without it."""
    instance = make_entity(1, 1, {"prefab": guid})
    try:
        return Bounds(Shapes(View(Scene(None, [instance]), library), models)).of(instance)
    except Refusal as refusal:
        if refusal.code != "too_large":
            raise
        return None
