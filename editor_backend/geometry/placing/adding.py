"""Adds one thing in the clear: a prefab's instance, a ready-made entity or a building's part."""

from collections.abc import Container
from typing import Any

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.contract.space import AddInClear
from editor_backend.errors import Refusal
from editor_backend.geometry.index import Space
from editor_backend.geometry.measured_edit import MeasuredEdit, parent_or_root, ref_of
from editor_backend.geometry.nodes import linear_part
from editor_backend.geometry.placing.arranging import is_group
from editor_backend.geometry.placing.clearing import (
    ROOM_HEIGHT,
    Band,
    Spot,
    bands_of,
    bands_of_part,
    find_spot,
    on_grid,
)
from editor_backend.geometry.placing.floors import Floor, floors_for
from editor_backend.geometry.placing.sample import AT_ORIGIN, Sample, instance_op, sample_of
from editor_backend.geometry.rays import raycast
from editor_backend.geometry.surface import normals_of
from editor_backend.scene.refs import locate_parent
from editor_backend.scene.transforms import Vector, relative_to, tidy, translation
from editor_backend.scene.view import Target, View

# How far above the floor a thing with no shape goes.
_HEIGHTS = {"light": 2.0, "camera": 1.6}
_NO_SHAPE = [Band(np.array((-0.1, -0.1, 0.1, 0.1)), 0, 0.2)]
_PLACE_THEMSELVES = ("level", "2d", "door", "window", "wallmount", "underlay")
# These make floor, or cover it, and so need none.
_AREAS = ("room", "zone", "slab", "roof", "ceiling")
_POINT_FIELDS = ("start", "end", "polygon", "holes")
# A floor tile is at least this wide, thicker than a rug, and its top covers this share of its box.
_TILE_WIDTH, _TILE_THICKNESS, _TILE_TOP_SHARE = 1.9, 0.1, 0.7
# A tile that doesn't fit on a floor up to this high goes beside it.
_STEP_DOWN = 1


def add_in_clear(spaces: list[Space], params: AddInClear, prefab: str | None) -> MeasuredEdit:
    view, spec = spaces[0].shapes.view, dict[str, Any](params.spec or {})
    kind = spec.get("kind", "empty")
    if kind in _PLACE_THEMSELVES or (kind in _AREAS and "polygon" not in spec):
        raise Refusal("invalid_op", f"A {kind} has a place of its own. Use create-entity.")
    op = instance_op(prefab, AT_ORIGIN) if prefab else {"op": "addEntity", "spec": spec}
    sample, parent = sample_of(spaces[0].shapes, op), locate_parent(view, params.parent)
    at = (params.at[0], params.at[1], params.at[2]) if params.at else None
    if any(name in spec for name in _POINT_FIELDS):
        parent = _home_of_part(view, parent, kind)
        spot, op["spec"] = _place_part(spaces, sample, spec, parent, at)
    else:
        spot = _place_thing(spaces, sample, parent, at)
        parent = parent or _home_at(spaces, spot)
        x, y, z = spot.point
        y += _HEIGHTS.get(kind, 0) - float(sample.low[1])
        pose = sample.transform(view.world(parent_or_root(view, parent)), translation((x, y, z)))
        op |= {"transform": pose} if prefab else {"traits": {"Transform": pose}}
    op |= {"name": params.name, "parent": ref_of(parent)}
    fields = {"on": spot.on.entity.named() if spot.on else None}
    return MeasuredEdit([op], f"Add {params.name or sample.name}", fields, names_created=True)


def _no_room(sample: Sample, parent: Target | None, *, has_floor: bool = True) -> Refusal:
    where = f"in {parent.title}" if parent else "there"
    if not has_floor:
        message = f"There is no floor {where} for {sample.name} to stand on."
    else:
        width, _, depth = sample.size
        size = f"{width:.1f} by {depth:.1f} m"
        message = f"There is no clear floor {where} for {sample.name}, which takes {size}."
    return Refusal("no_room", f"{message} Choose another place.")


def _place_thing(
    spaces: list[Space], sample: Sample, parent: Target | None, at: Vector | None
) -> Spot:
    floors, has_shape = floors_for(spaces, parent, at), len(sample.corners) > 0
    bands = bands_of(sample.corners) if has_shape else _NO_SHAPE
    if spot := find_spot(spaces, floors, bands, keeps_doorways=at is None):
        return spot
    if has_shape and _is_floor_tile(sample):
        ground = _open_ground(spaces[0].shapes.view, floors, parent, at)
        if spot := find_spot(spaces, ground, bands, keeps_doorways=False):
            return spot
    if has_shape:
        raise _no_room(sample, parent, has_floor=bool(floors))
    x, y, z = at or spaces[0].shapes.view.world(parent)[3::4]
    return Spot((x, y, z), None)


def _is_floor_tile(sample: Sample) -> bool:
    """Whether it is wide and low, with a level top. A kit's tile makes floor, and needs none."""
    width, height, depth = sample.size
    if min(width, depth) < _TILE_WIDTH or not _TILE_THICKNESS <= height <= min(width, depth) / 3:
        return False
    upper = sample.corners[sample.corners[..., 1].min(1) > sample.low[1] + height / 2]
    return bool(np.abs(normals_of(upper)[:, 1]).sum() / 2 > _TILE_TOP_SHARE * width * depth)


def _open_ground(
    view: View, floors: list[Floor], parent: Target | None, at: Vector | None
) -> list[Floor]:
    """The ground at y = 0, unless the thing was meant for a room or for a floor high above it."""
    x, y, z = floors[0].point if floors else at or view.world(parent)[3::4]
    if (parent and "Zone" in view.traits(parent)) or (floors and y > _STEP_DOWN):
        return []
    return [Floor((x, min(y, 0), z), is_bare=True, avoids_rooms=True)]


def _place_part(
    spaces: list[Space], sample: Sample, spec: Json, parent: Target | None, at: Vector | None
) -> tuple[Spot, Json]:
    """A building's part is placed by its points, which are in its parent's space."""
    frame = spaces[0].shapes.view.world(parent)
    turned = sample.hull @ np.reshape(linear_part(frame), (3, 4))[:, :3].T
    floors = floors_for(spaces, parent, at, for_part=True)
    if spec["kind"] in _AREAS:
        x, _, z = at or (floors[0].point if floors else (0, 0, 0))
        floors = [Floor((x, frame[7], z), is_bare=True, avoids_rooms=True)]
    if not (spot := find_spot(spaces, floors, bands_of_part(turned), keeps_doorways=True)):
        raise _no_room(sample, parent, has_floor=bool(floors))
    x, _, z = relative_to(frame, translation(spot.point))[3::4]
    shift = [on_grid(x), on_grid(z)]

    def shifted(points: Any) -> Any:
        if points and not isinstance(points[0], list):
            return [tidy(value + by) for value, by in zip(points, shift, strict=False)]
        return list(map(shifted, points))

    return spot, spec | {name: shifted(spec[name]) for name in _POINT_FIELDS if name in spec}


def _nearest_with(view: View, start: Target | None, traits: Container[str]) -> Target | None:
    having = (one for one in view.lineage(start) if any(t in traits for t in view.traits(one)))
    return next(having, None)


def _home_of_part(view: View, parent: Target | None, kind: str) -> Target | None:
    homes = ("Level",) if kind in _AREAS else ("Level", "Zone")
    levels = view.scene.ordered(view.scene.with_trait("Level"))
    return _nearest_with(view, parent, homes) or parent or next(iter(levels), None)


def _home_at(spaces: list[Space], spot: Spot) -> Target | None:
    """The room that a spot is in, or else the Level or group of what it is on."""
    view, (x, y, z) = spaces[0].shapes.view, spot.point
    for hit in raycast(spaces[:1], (x, y + 0.01, z), (0, -1, 0), ROOM_HEIGHT, 20):
        for entity in view.scene.ordered(view.scene.with_id(hit["id"])):
            if "Zone" in entity.trait_names:
                return entity
    if not spot.on or view.scene.entities.get(spot.on.entity.key) is not spot.on.entity:
        return None
    above = view.scene.ancestors(spot.on.entity)
    return next((one for one in above if "Level" in one.trait_names or is_group(view, one)), None)
