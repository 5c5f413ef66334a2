"""Finds pasted things a place in their new parent, unless they are in it as they stand."""

from typing import cast

import numpy as np
import shapely

from editor_backend.contract.clipboard import Content, CopiedRoot
from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Bounds
from editor_backend.geometry.index import Space
from editor_backend.geometry.placing.clearing import find_spot, layers_of
from editor_backend.geometry.placing.floors import floors_for
from editor_backend.geometry.placing.sample import corners_of
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.editing.clipboard import unpacked
from editor_backend.scene.refs import locate
from editor_backend.scene.transforms import Matrix, Vector
from editor_backend.scene.view import Target, View

_STAYS = (0, 0, 0)
# How far below and above a floor the foot of a thing on that storey can be.
_STOREY = (-0.5, 2.4)
# How far outside its parent's bounds a thing is still with it.
_NEARBY = 1
_LIGHT_HEIGHT = 2


def shift_into(
    spaces: list[Space], parent: Target, content: Content, roots: list[CopiedRoot]
) -> Vector:
    """How far the roots must go, all together, to stand on the parent's clear floor."""
    shapes = spaces[0].shapes
    apart, traits = unpacked(content, shapes.view.library), shapes.view.traits(parent)
    things = [
        apart.set_world(locate(apart, {"guid": root.guid}), cast(Matrix, tuple(root.pose or ())))
        for root in roots
    ]
    corners = corners_of(Shapes(View(apart.scene, apart.library), shapes.models), things)
    pivots = np.array([apart.world(thing)[3::4] for thing in things], dtype=float)
    points = corners.reshape(-1, 3) if len(corners) else pivots
    (x, _, z), y = (points.min(0) + points.max(0)) / 2, points[:, 1].min()

    floors = floors_for(spaces, parent, (x, y, z) if "Level" in traits else None)
    area = floors[0].area if floors else None
    has_floor = area is not None or "Level" in traits
    is_on_storey = has_floor and _STOREY[0] < y - floors[0].point[1] < _STOREY[1]
    if is_on_storey and (area is None or shapely.intersects_xy(area, x, z)):
        return _STAYS
    if "Zone" not in traits and "Level" not in traits and _is_with(shapes, parent, (x, y, z)):
        return _STAYS
    if not len(corners):
        if "Zone" not in traits or area is None:
            return _STAYS
        middle = shapely.point_on_surface(area)
        rise = 0 if is_on_storey else floors[0].point[1] + _LIGHT_HEIGHT - y
        return float(middle.x - x), float(rise), float(middle.y - z)
    if spot := find_spot(spaces, floors, layers_of(corners - (x, 0, z)), keeps_doorways=True):
        return float(spot.point[0] - x), float(spot.point[1] - y), float(spot.point[2] - z)
    if has_floor:
        what = things[0].name if len(things) == 1 else f"these {len(things):,} entities"
        raise Refusal(
            "no_room",
            f"There is no clear floor in {parent.title} for {what}. Choose another place.",
        )
    return _STAYS


def _is_with(shapes: Shapes, parent: Target, point: Vector) -> bool:
    """A parent with no shape is only a folder, so everything is with it."""
    box = Bounds(shapes).of(parent)
    return not box or all(box[n] - _NEARBY <= point[n] <= box[n + 3] + _NEARBY for n in range(3))
