"""World-space boxes around what entities draw."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import ABSENT, as_object, is_number
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.prefabs.instances import effective_traits
from editor_backend.scene.prefabs.members import expand
from editor_backend.scene.schema.traits import LEVEL_HEIGHT, TRAITS
from editor_backend.scene.schema.values import to_point, to_polygon
from editor_backend.scene.transforms import (
    Matrix,
    Vector,
    compose,
    multiply,
    pose_of,
    tidy,
    transform_point,
)
from editor_backend.scene.view import View, level_height

# The lowest and the highest corner, or nothing.
Box = list[Vector]

_HALF_SIZES = {"plane": (0.5, 0.5, 0), "torus": (2 / 3, 2 / 3, 1 / 6), "capsule": (0.25, 0.5, 0.25)}


def enclose(points: Iterable[Vector]) -> Box:
    axes = list(zip(*points, strict=True))
    return [tuple(map(min, axes)), tuple(map(max, axes))] if axes else []


def spell_box(box: Box) -> Json | None:
    if not box or not all(math.isfinite(value) for corner in box for value in corner):
        return None
    return {"min": [tidy(value) for value in box[0]], "max": [tidy(value) for value in box[1]]}


class Bounds:
    """Boxes of whole subtrees, each entity measured once."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._boxes: dict[int, Box] = {}

    def of(self, root: Entity) -> Box:
        scene, boxes = self._view.scene, self._boxes
        pending = [] if root.key in boxes else [root]
        for entity in pending:
            boxes[entity.key] = []
            pending += (scene.entities[k] for k in scene.child_keys(entity) if k not in boxes)
        for entity in reversed(pending):
            own = _points(entity.data, self._view.library, *self._view.frame(entity))
            below = (corner for key in scene.child_keys(entity) for corner in boxes[key])
            boxes[entity.key] = enclose([*own, *below])
        return boxes[root.key]

    def of_scene(self) -> Box:
        return enclose(corner for e in self._view.scene.entities.values() for corner in self.of(e))


def prefab_bounds(prefab: Prefab, library: Library) -> Box:
    instance = {"prefab": prefab.guid}
    traits = effective_traits(instance, library)
    return enclose(
        _points(instance, library, compose(pose_of(traits)), level_height(traits, LEVEL_HEIGHT))
    )


def _points(entry: Json, library: Library, world: Matrix, height: float) -> Iterator[Vector]:
    for corner in _corners(effective_traits(entry, library), height):
        yield transform_point(world, corner)
    frames = {"": (world, height)}
    for member in expand(entry, library):
        above, height = frames[member.parent]
        world = multiply(above, compose(pose_of(member.traits)))
        frames[member.path] = world, level_height(member.traits, height)
        for corner in _corners(member.traits, frames[member.path][1]):
            yield transform_point(world, corner)


def _corners(traits: Json, storey: float) -> Iterator[Vector]:
    def value(trait: str, field: str) -> Any:
        return as_object(traits[trait]).get(field, TRAITS[trait].fields[field].default)

    def number(trait: str, field: str) -> float:
        found = value(trait, field)
        return float(found if is_number(found) else TRAITS[trait].fields[field].default or storey)

    if "Renderable3DPrimitive" in traits:
        size = number("Renderable3DPrimitive", "size")
        x, y, z = _HALF_SIZES.get(str(value("Renderable3DPrimitive", "mesh")), (0.5, 0.5, 0.5))
        yield from product((-x * size, x * size), (-y * size, y * size), (-z * size, z * size))
    for area in ("Site", "Zone"):
        if area in traits and (polygon := to_polygon(value(area, "polygon"))) is not ABSENT:
            yield from ((float(x), 0, float(z)) for x, z in polygon)
    if "Wall" in traits:
        start, end = to_point(value("Wall", "start")), to_point(value("Wall", "end"))
        if start is not ABSENT and end is not ABSENT and (length := math.dist(start, end)):
            reach = number("Wall", "thickness") / 2 / length
            dx, dz = (float(start[1]) - end[1]) * reach, (float(end[0]) - start[0]) * reach
            for (x, z), y, side in product((start, end), (0, number("Wall", "height")), (-1, 1)):
                yield x + side * dx, y, z + side * dz
