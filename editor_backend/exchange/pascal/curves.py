"""Pascal's curves: the arc of a wall or a fence, and a fence's spline."""

import math
from collections.abc import Iterator
from itertools import pairwise

from editor_backend.exchange.pascal.nodes import PascalNode
from editor_backend.jsontext.values import ABSENT, as_list
from editor_backend.scene.building.curves import CentreLine
from editor_backend.scene.building.plane import Line, Point
from editor_backend.scene.schema.values import to_point

# A bent span of a spline is drawn as this many straight pieces.
_PIECES = 8


def arc_of(node: PascalNode) -> CentreLine:
    """Of a node that has ends. Pascal draws a slight curve straight."""
    ends, curve = node.ends(), node.number("curveOffset", 0)
    start, end = ends["start"], ends["end"]
    slight = min(0.03, max(0.005, math.dist(start, end) * 0.005))
    return CentreLine(start, end, curve if abs(curve) > slight else 0)


def place_over(arc: CentreLine, along_chord: float) -> float:
    """How far along the arc it is to the place that is that far along the chord."""
    if not arc.curve:
        return along_chord
    radius, from_middle = abs(arc.radius), along_chord - arc.chord.length / 2
    return arc.length / 2 + radius * math.asin(max(-1, min(from_middle / radius, 1)))


def spline_of(fence: PascalNode) -> list[list[float]]:
    """Points along its `path`, or none if it has no path."""
    points = [to_point(point) for point in as_list(fence.data.get("path"))]
    if len(points) < 2 or ABSENT in points:
        return []
    stated = [to_point(tangent) for tangent in as_list(fence.data.get("tangents"))]
    stated += [ABSENT] * len(points)
    handles = [
        _handle(points, number) if stated[number] is ABSENT else stated[number]
        for number in range(len(points))
    ]
    path = [points[0]]
    for (a, out), (b, into) in pairwise(zip(points, handles, strict=True)):
        # A path needs three points, so a lone span is divided even if it is straight.
        is_straight = not any((*out, *into)) and len(points) > 2
        path += [b] if is_straight else _bezier(a, out, b, into)
    return [[round(x, 6), round(z, 6)] for x, z in path]


def _handle(points: list[Point], number: int) -> Point:
    """It runs from the point before to the one after, and is a third of the shorter span."""
    before, point, after = (points[max(0, min(number + n, len(points) - 1))] for n in (-1, 0, 1))
    spans = [span for span in (math.dist(before, point), math.dist(point, after)) if span]
    line, length = Line(before, after), min(spans, default=0) / 3
    return line.dx * length, line.dz * length


def _bezier(a: Point, out: Point, b: Point, into: Point) -> Iterator[Point]:
    for t in (piece / _PIECES for piece in range(1, _PIECES + 1)):
        s = 1 - t
        x, z = (
            s**3 * a[n] + 3 * s * t * (s * (a[n] + out[n]) + t * (b[n] - into[n])) + t**3 * b[n]
            for n in (0, 1)
        )
        yield x, z
