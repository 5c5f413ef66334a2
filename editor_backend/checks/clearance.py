"""Advice on the room that people need: for a door to open, overhead, and on a stair."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

import numpy as np
import shapely

from editor_backend.checks.inspection import Inspection
from editor_backend.checks.problem import Problem, quoted
from editor_backend.geometry.nodes import Body
from editor_backend.geometry.overlaps import depth_between
from editor_backend.geometry.surface import Surface
from editor_backend.mesh import Array
from editor_backend.plans import flat
from editor_backend.scene.building import solids
from editor_backend.scene.transforms import IDENTITY

# All in metres, but for the pitch.
HEADROOM = 2.0
HIGHEST_STEP, SHORTEST_STEP, STEEPEST_PITCH = 0.22, 0.22, math.radians(42)
# A door passes over a rug.
_UNDER_A_DOOR = 0.05
_GRAZE = 0.02
_ROUNDING = 0.005
# Whatever is lower than this above a floor stands on it, and is no ceiling.
_KNEE = 0.5
_COVERS = ("Slab", "Ceiling", "Roof")


def blocked_doors(inspection: Inspection) -> Iterator[Problem]:
    for _, door in inspection.elements("Door"):
        if not door.swing:
            continue
        bottom, top = door.heights
        solid = solids.prism(solids.region(tuple(door.swing)), bottom + _UNDER_A_DOOR, top)
        if solid.is_empty():
            continue
        swept = Surface(solids.mesh_of(solid).corners(IDENTITY))
        box, wall = tuple(swept.box.tolist()), inspection.view.parent(door.target)
        blockers = {
            id(body.entity): body.entity
            for body in inspection.solids_in(box, door.target, wall)
            if depth_between(swept, Surface.of(body)) > _GRAZE
        }
        for blocker in blockers.values():
            message = f"{quoted(door.target)} can't open fully: {quoted(blocker)} is in its swing."
            yield Problem("door_blocked", message, door.target, blocker, box)


def low_rooms(inspection: Inspection) -> Iterator[Problem]:
    """A room under a sloping roof passes if one can stand somewhere in it."""
    for storey, room in inspection.elements("Zone"):
        if room.footprint.is_empty:
            continue
        floor, (x0, z0, x1, z1) = room.heights[0], room.footprint.bounds
        xs, zs = np.mgrid[x0:x1:11j, z0:z1:11j].reshape(2, -1)
        inside = shapely.contains_xy(flat.grown(room.footprint, -_GRAZE), xs, zs)
        spots = [*zip(xs[inside], zs[inside], strict=True)]
        spots += flat.points_of(room.footprint.representative_point())
        box = (x0, floor, z0, x1, floor + max(storey.height, 0) + 2 * HEADROOM, z1)
        covers = filter(_is_cover, inspection.solids_in(box))
        heights = _clear_heights(np.array([(x, floor, z) for x, z in spots]), covers)[0]
        covered = heights[np.isfinite(heights)]
        # With little over it, a room is as high as its Level.
        highest = covered.max() if len(covered) > len(heights) / 2 else storey.height
        if highest < HEADROOM - _ROUNDING:
            message = f"{quoted(room.target)} has {_short_of_headroom(highest)}."
            yield Problem("headroom", message, room.target)
    for _, door in inspection.elements("Door"):
        bottom, top = door.heights
        if top - bottom < HEADROOM - _ROUNDING:
            message = f"{quoted(door.target)} has {_short_of_headroom(top - bottom)}."
            yield Problem("headroom", message, door.target)


def low_stairs(inspection: Inspection) -> Iterator[Problem]:
    for _, stair in inspection.elements("Stair"):
        if not stair.treads:
            continue
        middles = ((tread.area.centroid, tread.height) for tread in stair.treads)
        spots = np.array([(middle.x, height, middle.y) for middle, height in middles])
        box = (*spots.min(0).tolist(), *(spots.max(0) + np.array((0, HEADROOM, 0))).tolist())
        heights, covers = _clear_heights(spots, inspection.solids_in(box, stair.target))
        lowest = int(heights.argmin())
        if heights[lowest] < HEADROOM - _ROUNDING:
            (x, y, z), cover = spots[lowest].tolist(), covers[lowest].entity
            short = _short_of_headroom(heights[lowest])
            message = f"Under {quoted(cover)}, {quoted(stair.target)} has {short}."
            place = (x - 0.5, y, z - 0.5, x + 0.5, y + float(heights[lowest]), z + 0.5)
            yield Problem("headroom", message, stair.target, cover, place)


def steep_stairs(inspection: Inspection) -> Iterator[Problem]:
    for _, stair in inspection.elements("Stair"):
        if len(stair.treads) < 2:
            continue
        # Medians leave landings out.
        rise = median(b.height - a.height for a, b in pairwise(stair.treads))
        going = median(a.area.centroid.distance(b.area.centroid) for a, b in pairwise(stair.treads))
        pitch = math.atan2(rise, going)
        fits = rise < HIGHEST_STEP + _ROUNDING and going > SHORTEST_STEP - _ROUNDING
        if not fits or pitch > STEEPEST_PITCH + _ROUNDING:
            message = (
                f"{quoted(stair.target)} climbs at {math.degrees(pitch):.0f}°, in steps "
                f"{rise:.2f} m high and {going:.2f} m deep. Keep to "
                f"{math.degrees(STEEPEST_PITCH):.0f}°, with steps at most {HIGHEST_STEP} m high "
                f"and at least {SHORTEST_STEP} m deep."
            )
            yield Problem("steep_stair", message, stair.target)


def _is_cover(body: Body) -> bool:
    return not body.node.traits.keys().isdisjoint(_COVERS)


def _short_of_headroom(height: float) -> str:
    return f"{height:.2f} m of headroom, where people need {HEADROOM:g} m"


def _clear_heights(spots: Array, bodies: Iterable[Body]) -> tuple[Array, dict[int, Body]]:
    """How far it is from each spot up to the underside of a body, and which body that is."""
    heights, nearest = np.full(len(spots), np.inf), {}
    for body in bodies:
        lines, at, leaving, _ = Surface.of(body).crossings(spots, axis=1)
        for line, y in zip(lines[leaving < 0].tolist(), at[leaving < 0].tolist(), strict=True):
            if (0 if _is_cover(body) else _KNEE) < y - spots[line, 1] < heights[line]:
                heights[line], nearest[line] = y - spots[line, 1], body
    return heights, nearest
