"""The shapes of building elements, and how they bear on each other."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.geometry.primitives import primitive
from editor_backend.jsontext.values import ABSENT, as_object, is_number
from editor_backend.mesh import Mesh, Part
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.members import Member
from editor_backend.scene.schema.values import to_point, to_polygon
from editor_backend.scene.view import View

ELEMENT_TRAITS = frozenset(("Site", "Wall", "Zone"))
# Their origin says nothing of where they are.
MEASURED_BY_SHAPE = frozenset(("Wall", "Zone"))


def element_parts(view: View, entity: Entity, members: list[Member]) -> dict[str, list[Part]]:
    """By the member's path, which is "" for the entity itself."""
    rows = {"": view.traits(entity)} | {member.path: member.traits for member in members}
    return {
        path: _parts(view, traits, view.frame(entity)[1])
        for path, traits in rows.items()
        if not ELEMENT_TRAITS.isdisjoint(traits)
    }


def _parts(view: View, traits: Json, storey: float) -> list[Part]:
    def value(trait: str, field: str) -> Any:
        return as_object(traits[trait]).get(field, view.library.traits[trait].fields[field].default)

    parts = []
    for area in ("Site", "Zone"):
        if area in traits and (polygon := to_polygon(value(area, "polygon"))) is not ABSENT:
            ring = [(x, 0, z) for x, z in polygon]
            fan = [(ring[0], a, b) for a, b in pairwise(ring[1:])]
            parts.append(Part(Mesh.of_corners(fan), {"side": "double"}, solid=False))
    if "Wall" in traits:
        start, end = to_point(value("Wall", "start")), to_point(value("Wall", "end"))
        thickness, height = value("Wall", "thickness"), value("Wall", "height")
        if start is not ABSENT and end is not ABSENT and (length := math.dist(start, end)):
            (dx, dz), (x, z) = np.subtract(end, start), np.add(end, start) / 2
            across = (thickness if is_number(thickness) else 0.1) / length
            y = height if is_number(height) else storey
            box = (dx, 0, -dz * across, x, 0, y, 0, y / 2, dz, 0, dx * across, z)
            parts.append(Part(Mesh.of_corners(primitive("cube").corners(box)), {}))
    return parts


def reshaped_by(view: View, inverse: Patch) -> Iterable[int]:
    """The keys of the unchanged entities whose shape a change has altered."""
    return ()


def meant_to_meet(a: Json, b: Json) -> bool:
    """Whether entities with these traits may go into each other without that being an overlap."""
    return "Wall" in a and "Wall" in b
