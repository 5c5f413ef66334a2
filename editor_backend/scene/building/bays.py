"""A room, slab, ceiling or roof bulges with each curved wall that stands on an edge of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from editor_backend.scene.building.curves import CentreLine
from editor_backend.scene.building.plane import (
    NEAR,
    Point,
    Polygon,
    box_of,
    edges_of,
    polygon_fault,
)

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element
    from editor_backend.scene.building.neighbourhood import Neighbourhood


def with_bays(area: Element, around: Neighbourhood) -> Polygon:
    """The area's polygon, with the arc of each curved wall in place of that wall's chord."""
    polygon: Polygon = area["polygon"]
    if area.entity.prefab:
        return polygon
    points: list[Point] = []
    has_bays = False
    for edge in edges_of(polygon):
        box, bays = box_of(map(area.frame.point, (edge.start, edge.end)), NEAR), []
        for wall in around.within(area.level, "Wall", [box]):
            if not wall["curve"]:
                continue
            frame = wall.frame.seen_from(area.frame)
            centre = CentreLine(wall["start"], wall["end"], wall["curve"]).under(frame)
            start, *bulge, end = centre.points()
            if bulge and max(edge.distance(start), edge.distance(end)) <= NEAR:
                way = 1 if edge.locate(start) < edge.locate(end) else -1
                bay = (start, *bulge, end)[::way]
                bays.append((edge.locate(bay[0])[0], edge.locate(bay[-1])[0], bay))
        points.append(edge.start)
        reached = 0.0
        for low, high, bay in sorted(bays):
            if low > reached - NEAR:
                first = 0 if low > reached + NEAR else 1
                points += bay[first : None if high < edge.length - NEAR else -1]
                reached, has_bays = high, True
    return tuple(points) if has_bays and not polygon_fault(tuple(points)) else polygon
