"""Finds a place for a stair that is given none: along a wall, clear of doors and other stairs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.scene.building import regions
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.stair import TURNING, rise_of, stairway_of, steps_of
from editor_backend.scene.building.enclosure import floor_of, is_room, line_of, outline_of, reach_of
from editor_backend.scene.building.footprint import level_outline
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import Box, Line, box_of, rectangle, signed_area
from editor_backend.scene.building_rules.change import stored
from editor_backend.scene.building_rules.openings import openings_in, spot_of

# In metres: the depth of a step, the free floor before the first one, and how finely to search.
_GOING = 0.26
_APPROACH = 0.8
_STRIDE = 0.1
_MOST_TRIES = 200


def place_stair(stair: Element, around: Neighbourhood) -> Json:
    """Its `start` and `end`: in the room that is its parent, or else in its Level's largest."""
    length = _length(stair, around)
    trial = replace(stair, values=stair.values | {"start": (0, 0), "end": (length, 0)})
    way, floors = stairway_of(trial, around), list(_floors(stair, around))
    if not (way and floors):
        return {"start": [0, 0], "end": [round(length, 6), 0]}
    x0, z0, x1, z1 = box_of(point for outline in way.outlines for point in outline)
    for approach, floor in product((_APPROACH, 0), floors):
        if line := _fit((x0 - approach, z0, x1, z1), _free(floor, stair, around)):
            return {"start": stored(stair, line.start), "end": stored(stair, line.point(length))}
    raise Refusal(
        "invalid_op",
        f"There is no free place for this stair, which needs {x1 - x0:.3g} by {z1 - z0:.3g} m. "
        "Give its start and end, or another shape.",
    )


def _length(stair: Element, around: Neighbourhood) -> float:
    """A comfortable distance from the stair's start to its end."""
    steps, width = steps_of(stair, rise_of(stair, around)), float(stair["width"])
    if stair["shape"] == "straight":
        return steps * _GOING
    return (steps - 1) // 2 * _GOING + width if stair["shape"] in TURNING else width * 0.6


def _floors(stair: Element, around: Neighbourhood) -> Iterator[regions.Region]:
    """The floors on which to look for a place, the best first."""
    parent = around.scene.parent_of(stair.entity)
    if parent and (own := around.element(parent.key, "Zone")):
        yield floor_of(own)
        return
    zones = around.on_level(stair.level, "Zone")
    outlines = [outline_of(zone) for zone in zones if is_room(zone, around) and not zone["outdoor"]]
    outlines.sort(key=lambda outline: -abs(signed_area(outline)))
    yield from map(regions.region, outlines or filter(None, [level_outline(around, stair.level)]))


def _free(floor: regions.Region, stair: Element, around: Neighbourhood) -> regions.Region:
    """The floor less its walls, the space before its doors, and other stairs."""
    taken, boxes = [], [] if floor.is_empty else [floor.bounds]
    for wall in around.within(stair.level, "Wall", boxes):
        taken.append(line_of(wall).band(reach_of(wall)))
        for door in (one for one in openings_in(around, wall) if one["sill"] <= 0):
            spot, half = spot_of(door, wall), door["width"] / 2
            taken.append(spot.stretch((-half, half)).band(2 * half + reach_of(wall)))
    for other in around.within(stair.level, "Stair", boxes):
        if other.key != stair.key and (way := stairway_of(other, around)):
            taken += way.under(other.frame).outlines
    return regions.less(floor, map(regions.region, taken))


def _fit(size: Box, floor: regions.Region) -> Line | None:
    """The axes that put this box on the floor, with a side along an edge of it."""
    x0, z0, x1, z1 = size
    for edge in sorted(regions.edges(floor), key=lambda edge: -edge.length):
        stride = max(_STRIDE, edge.length / _MOST_TRIES)
        for step in range(int(edge.length / stride) + 1):
            u, v = 0.001 + step * stride, 0.001
            corners = (edge.point(*at) for at in rectangle(u, v, u + x1 - x0, v + z1 - z0))
            if floor.contains(regions.region(tuple(corners))):
                return Line(edge.point(u - x0, v - z0), edge.point(u - x0 + 1, v - z0))
    return None
