"""Areas of a plan, joined and cut by shapely. It is slow to import, so import this where used."""

import math
from collections.abc import Iterable
from functools import partial
from typing import TypeAlias

import shapely
import shapely.ops
from shapely.geometry.base import BaseGeometry
from shapely.ops import polylabel

from editor_backend.scene.building.plane import NEAR, Line, Point, Polygon, edges_of, signed_area

Region: TypeAlias = BaseGeometry
# Corners are rounded to this, so that edges which should coincide do.
_GRID = 1e-9


def region(polygon: Polygon) -> Region:
    """The area within a polygon. Where it crosses itself, what it encloses twice is outside."""
    if len(polygon) < 3:
        return shapely.Polygon()
    area = shapely.Polygon(polygon)
    return area if area.is_valid else union(parts(shapely.make_valid(area)))


def union(areas: Iterable[Region]) -> Region:
    every = list(areas) or [shapely.Polygon()]
    return every[0] if len(every) == 1 else shapely.union_all(every, grid_size=_GRID)


def common(area: Region, other: Region) -> Region:
    return _solid(area.intersection(other, grid_size=_GRID))


def less(area: Region, others: Iterable[Region]) -> Region:
    taken = list(others)
    return _solid(area.difference(union(taken), grid_size=_GRID)) if taken else area


def _solid(area: Region) -> Region:
    """The area without the lines and slivers that a cut leaves."""
    pieces = parts(area)
    return pieces[0] if len(pieces) == 1 else shapely.MultiPolygon(pieces)


def grown(area: Region, distance: float) -> Region:
    return area.buffer(distance, join_style="mitre") if distance else area


def parts(area: Region) -> list[shapely.Polygon]:
    """Its separate pieces, the largest first. Lines and slivers don't count."""
    groups = getattr(area, "geoms", [area])
    found = (part for group in groups for part in getattr(group, "geoms", [group]))
    solid = [p for p in found if isinstance(p, shapely.Polygon) and p.area > p.length * NEAR / 20]
    return sorted(solid, key=lambda part: -part.area)


def edges(area: Region) -> list[Line]:
    """The edges of an area and of its holes. The area is at each edge's positive `v`."""
    turned = map(shapely.geometry.polygon.orient, parts(area))
    rings = (ring for part in turned for ring in (part.exterior, *part.interiors))
    return [edge for ring in rings for edge in edges_of(_corners(ring))]


def outline(area: Region, like: Polygon) -> Polygon | None:
    """Its corners, in the direction and order of `like`. None unless it is one piece, and whole."""
    pieces = parts(area)
    if len(pieces) != 1 or any(shapely.Polygon(hole).area > NEAR for hole in pieces[0].interiors):
        return None
    return _ordered_like(_corners(pieces[0].exterior.simplify(NEAR / 20)), like)


def filled(area: Region) -> Region:
    """The area with its holes filled in."""
    return union(shapely.Polygon(part.exterior) for part in parts(area))


def _corners(ring: BaseGeometry) -> Polygon:
    return tuple((round(x, 9), round(z, 9)) for x, z in ring.coords[:-1])


def _ordered_like(corners: Polygon, like: Polygon) -> Polygon:
    if signed_area(corners) * signed_area(like) < 0:
        corners = corners[::-1]
    turns = [corners[at:] + corners[:at] for at in range(len(corners))]
    compared = len(like) if len(like) == len(corners) else 1
    return min(turns, key=lambda turn: sum(map(math.dist, turn[:compared], like)))


def inner_point(area: Region) -> Point:
    """Where a label goes: its centre, or else the place that is farthest from its edges."""
    largest = parts(area)[0]
    place = largest.centroid
    if not math.isclose(largest.area, largest.convex_hull.area):
        widest = polylabel(largest, 0.05)
        room_at_centre, most_room = (largest.boundary.distance(at) for at in (place, widest))
        if not largest.contains(place) or room_at_centre < 0.8 * most_room:
            place = widest
    x, z = place.coords[0]
    return round(x, 6), round(z, 6)


def loops(lines: Iterable[Line]) -> list[shapely.Polygon]:
    """The areas that the lines close in. Ends that nearly meet count as joined."""
    strokes = [shapely.LineString((e.point(-NEAR), e.point(e.length + NEAR))) for e in lines]
    return list(
        shapely.get_parts(shapely.polygonize([shapely.union_all(strokes, grid_size=_GRID)]))
    )


def enclosed_by(lines: Iterable[Line], point: Point) -> Polygon | None:
    """The outline of the smallest loop of these lines around a point."""
    found = next((loop for loop in loops(lines) if loop.contains(shapely.Point(point))), None)
    if found is None:
        return None
    x0, z0, _, _ = found.bounds
    return outline(filled(found), ((x0, z0), (x0 + 1, z0), (x0, z0 + 1)))


def is_simple(polygon: Polygon) -> bool:
    return bool(shapely.LinearRing(polygon).is_simple)


def adjoin(area: Region, other: Region) -> bool:
    """Whether they have a stretch of edge in common, and not just a corner."""
    return bool(area.intersection(grown(other, NEAR / 20)).area > NEAR * NEAR / 4)


def holds(area: Region, point: Point) -> bool:
    return bool(area.distance(shapely.Point(point)) <= NEAR)


def split(polygon: Polygon, line: Line) -> tuple[Polygon, Polygon, Line] | None:
    """Its parts to the left and the right of a line, seen from above, and the cut between them.

    The cut runs from side to side, through the part of the polygon that most of the line is in.
    """
    area = region(polygon)
    far = area.length + math.dist(line.start, polygon[0]) if polygon else 0
    inside = shapely.LineString((line.point(-far), line.point(far))).intersection(area)
    chords = shapely.get_parts(
        shapely.get_parts(inside.difference(area.boundary.buffer(_GRID * 10)))
    )
    spans = [sorted(line.locate((x, z))[0] for x, z in chord.coords) for chord in chords]
    shares = [(min(u[-1], line.length) - max(u[0], 0), u[0], u[-1]) for u in spans if u]
    share, low, high = max(shares, default=(0, 0, 0))
    if share <= NEAR:
        return None
    knife = shapely.LineString((line.point(low - NEAR / 4), line.point(high + NEAR / 4)))
    halves = parts(shapely.ops.split(area, knife))
    beside = shapely.Point(line.point((low + high) / 2, NEAR / 4))
    halves.sort(key=beside.within)
    outlines = [found for half in halves if (found := outline(half, polygon))]
    if len(outlines) != 2:
        return None
    ends = (min(outlines[1], key=partial(math.dist, line.point(u))) for u in (low, high))
    return outlines[0], outlines[1], Line(*ends)
