"""Which walls stand on a room's edges, and where it is open. Lines are in the Level's space."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from editor_backend.scene.building.elements.wall import half_thickness, height_of
from editor_backend.scene.building.plane import (
    ALONE,
    NEAR,
    Line,
    Polygon,
    Span,
    box_of,
    boxes_touch,
    edges_of,
    gaps_in,
)

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.regions import Region

# What stands farther than this above or below a room's floor is not on that floor.
STEP = 0.5


def line_of(wall: Element) -> Line:
    return wall.frame.line(wall.line)


def outline_of(area: Element) -> Polygon:
    return tuple(map(area.frame.point, area["polygon"]))


def floor_of(area: Element) -> Region:
    """All that is within its outline."""
    from editor_backend.scene.building import regions

    return regions.region(outline_of(area))


def reach_of(wall: Element) -> float:
    """How far from its centre line an edge may run, and still be in the wall."""
    return wall.frame.width(wall.line, half_thickness(wall)) + NEAR


def on_one_floor(one: Element, other: Element) -> bool:
    return one.level == other.level and abs(one.frame.floor - other.frame.floor) < STEP


def own_walls(room: Element, around: Neighbourhood) -> list[Element]:
    """The walls that are the room's children."""
    scene = around.scene
    keys = sorted(scene.child_keys(room.entity))
    around.view.spend(len(keys))
    walls = (key for key in keys if "Wall" in scene.entities[key].trait_names)
    return [wall for key in walls if (wall := around.element(key, "Wall"))]


def is_room(zone: Element, around: Neighbourhood) -> bool:
    """A room is a Zone that shares walls, or owns at least three."""
    if zone.entity.prefab or zone.level == ALONE or len(zone["polygon"]) < 3:
        return False
    return bool(zone["shareWalls"] or len(own_walls(zone, around)) >= 3)


def overlaps_in_part(one: Element, other: Element) -> bool:
    """Whether they have floor in common, and neither lies wholly in the other."""
    ours, theirs = outline_of(one), outline_of(other)
    if not boxes_touch(box_of(ours, -NEAR), box_of(theirs)):
        return False
    from editor_backend.scene.building import regions

    a, b = regions.region(ours), regions.region(theirs)
    return not any(
        p.is_empty for p in (regions.common(a, b), regions.less(a, [b]), regions.less(b, [a]))
    )


def rooms_near(element: Element, around: Neighbourhood) -> list[Element]:
    """The other rooms on its floor that reach where it does, in the file's order."""
    zones = sorted(around.near(element, "Zone"), key=lambda zone: zone.order)
    return [zone for zone in zones if on_one_floor(element, zone) and is_room(zone, around)]


def top_of_wall(wall: Element, around: Neighbourhood) -> float:
    return wall.frame.height(height_of(wall, around))


def top_of_room(room: Element, around: Neighbourhood) -> float:
    """How high a room is closed.

    Without a height of its own it is as high as its Level. If each of its own walls has a height,
    it is as high as the lowest of them instead.
    """
    if "height" in room.values:
        return room.frame.height(room["height"])
    walls = own_walls(room, around)
    if walls and all("height" in wall.values for wall in walls):
        return min(top_of_wall(wall, around) for wall in walls)
    return around.storey(room)


def walls_of(room: Element, around: Neighbourhood) -> list[Element]:
    """The walls on a room's edges, whoever owns them."""
    along = (walls_along(room, edge, around) for edge in edges_of(outline_of(room)))
    return list({wall.key: wall for pairs in along for wall, _ in pairs}.values())


def walls_along(room: Element, edge: Line, around: Neighbourhood) -> list[tuple[Element, Span]]:
    """The walls on an edge, each with the stretch that it closes, in the edge's direction."""
    question = walls_along, room.level, room.frame.floor, edge.start, edge.end
    return around.remembered(question, lambda: _find_walls_along(room, edge, around))


def _find_walls_along(
    room: Element, edge: Line, around: Neighbourhood
) -> list[tuple[Element, Span]]:
    found = []
    for wall in around.within(room.level, "Wall", [box_of((edge.start, edge.end), NEAR)]):
        if on_one_floor(room, wall) and (span := edge.shared_span(line_of(wall), reach_of(wall))):
            found.append((wall, span))
    return sorted(found, key=lambda pair: (pair[1], pair[0].order))


def gaps_along(
    room: Element, edge: Line, around: Neighbourhood, top: float | None = None
) -> list[Line]:
    """The stretches of an edge that have no wall, or none that reaches up to `top`."""
    closed = (
        span
        for wall, span in walls_along(room, edge, around)
        if top is None or top_of_wall(wall, around) > top - NEAR
    )
    return [edge.stretch(gap) for gap in gaps_in((0, edge.length), closed)]


def gaps_of(room: Element, around: Neighbourhood, top: float | None = None) -> Iterator[Line]:
    for edge in edges_of(outline_of(room)):
        yield from gaps_along(room, edge, around, top)


def rooms_along(wall: Element, around: Neighbourhood) -> Iterator[tuple[Element, Span]]:
    """The rooms that a wall closes, each with the stretch of the wall that is on its outline."""
    line = line_of(wall)
    for room in rooms_near(wall, around):
        for edge in edges_of(outline_of(room)):
            if span := edge.shared_span(line, reach_of(wall)):
                low, high = sorted(line.locate(edge.point(u))[0] for u in span)
                yield room, (low, high)
