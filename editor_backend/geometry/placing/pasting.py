"""Finds pasted things a place in their new parent, unless they are in it as they stand."""

import numpy as np
import shapely

from editor_backend.contract.clipboard import Content, CopiedRoot
from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Bounds
from editor_backend.geometry.index import Space
from editor_backend.geometry.nearby import bodies_in
from editor_backend.geometry.placing.clearing import bands_of, bands_of_part, find_spot, on_grid
from editor_backend.geometry.placing.floors import Floor, floors_for
from editor_backend.geometry.placing.sample import corners_of
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.editing.clipboard import pose_under, unpacked
from editor_backend.scene.refs import locate
from editor_backend.scene.transforms import Vector
from editor_backend.scene.view import Target, View

_STAYS = (0, 0, 0)
# How far below and above a floor the foot of a thing on that storey can be.
_STOREY = (-0.5, 2.4)
# How far outside its parent's bounds a thing is still with it.
_NEARBY = 1
_LIGHT_HEIGHT = 2
# A room's own wall has its middle on the outline.
_ON_THE_EDGE = 0.01
_STANDING_PARTS = ("Wall", "Stair", "Fence")
_COVERS = ("Slab", "Ceiling", "Roof")


def shift_into(
    spaces: list[Space], parent: Target, content: Content, roots: list[CopiedRoot]
) -> Vector:
    """How far the roots must go, all together, to stand on the parent's clear floor."""
    shapes = spaces[0].shapes
    apart, traits = unpacked(content, shapes.view.library), shapes.view.traits(parent)
    poses = [pose_under(shapes.view, root, parent) for root in roots]
    things = [
        apart.set_world(locate(apart, {"guid": root.guid}), pose)
        for root, pose in zip(roots, poses, strict=True)
    ]
    corners = corners_of(Shapes(View(apart.scene, apart.library), shapes.models), things)
    points = corners.reshape(-1, 3) if len(corners) else np.array(poses, dtype=float)[:, 3::4]
    (x, _, z), y = (points.min(0) + points.max(0)) / 2, points[:, 1].min()
    what = things[0].name if len(things) == 1 else f"these {len(things):,} entities"
    no_room = Refusal(
        "no_room", f"There is no clear floor in {parent.title} for {what}. Choose another place."
    )

    at = (x, y, z) if "Level" in traits else None
    floors = floors_for(spaces, parent, at, for_part=roots[0].onLevel)
    area = floors[0].area if floors else None
    is_in_other_room = bool(floors) and _is_in_avoided_room(spaces, floors[0], (x, y, z))
    is_inside = area is None or (
        shapely.dwithin(area, shapely.Point(x, z), _ON_THE_EDGE) and not is_in_other_room
    )
    if roots[0].onLevel:
        kinds = {trait for entity in apart.scene.entities.values() for trait in entity.trait_names}
        # The building's laws find a room its place.
        if is_inside or "Zone" in kinds:
            return _STAYS
        # A slab, a ceiling or a roof goes to the middle of the floor, and needs no room on it.
        if kinds.isdisjoint(_STANDING_PARTS) and not kinds.isdisjoint(_COVERS):
            return on_grid(floors[0].point[0] - x), 0, on_grid(floors[0].point[2] - z)
        centred = points - (x, 0, z)
        if spot := find_spot(spaces, floors, bands_of_part(centred), keeps_doorways=True):
            return on_grid(spot.point[0] - x), 0, on_grid(spot.point[2] - z)
        # A tight fit leaves no room to move onto the grid.
        if spot := find_spot(spaces, floors, bands_of_part(centred, 0), keeps_doorways=True):
            return float(spot.point[0] - x), 0, float(spot.point[2] - z)
        raise no_room

    has_floor = area is not None or "Level" in traits
    is_on_storey = has_floor and _STOREY[0] < y - floors[0].point[1] < _STOREY[1]
    if is_on_storey and is_inside:
        return _STAYS
    is_group = {"Zone", "Level", "Slab"}.isdisjoint(traits)
    if is_group and not is_in_other_room and _is_with(shapes, parent, (x, y, z)):
        return _STAYS
    if not len(corners):
        if "Zone" not in traits or area is None:
            return _STAYS
        middle = shapely.point_on_surface(area)
        rise = 0 if is_on_storey else floors[0].point[1] + _LIGHT_HEIGHT - y
        return float(middle.x - x), float(rise), float(middle.y - z)
    if spot := find_spot(spaces, floors, bands_of(corners - (x, 0, z)), keeps_doorways=True):
        return float(spot.point[0] - x), float(spot.point[1] - y), float(spot.point[2] - z)
    if has_floor:
        raise no_room
    return _STAYS


def _is_in_avoided_room(spaces: list[Space], floor: Floor, point: Vector) -> bool:
    x, y, z = point
    near = bodies_in(spaces, (x, y - _STOREY[1], z, x, y - _STOREY[0], z))
    return bool(shapely.intersects_xy(floor.rooms_to_avoid(near), x, z))


def _is_with(shapes: Shapes, parent: Target, point: Vector) -> bool:
    """A parent with no shape is only a folder, so everything is with it."""
    box = Bounds(shapes).of(parent)
    return not box or all(box[n] - _NEARBY <= point[n] <= box[n + 3] + _NEARBY for n in range(3))
