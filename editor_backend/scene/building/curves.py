"""The centre line of a wall or a fence, which is straight or an arc."""

import math
from collections.abc import Iterator
from itertools import pairwise

from editor_backend.scene.building.plane import FLAT, NEAR, Line, PlanFrame, Point, Polygon

# An arc is drawn as facets that stray from it by at most NEAR, within these limits.
_WIDEST_FACET = math.pi / 24
_MOST_FACETS = 96
# How far a neighbour counts as straight, in metres each way from where it touches.
_JOINT_REACH = 1


class CentreLine:
    """Has the axes of a Line: `u` is the distance along it, and `v` the distance to its right.

    `curve` is how far its middle bulges to the left of the chord, up to a half circle.
    """

    __slots__ = ("chord", "curve", "length", "radius")

    def __init__(self, start: Point, end: Point, curve: float = 0) -> None:
        self.chord = Line(start, end)
        half = self.chord.length / 2
        curve = max(-half, min(curve, half))
        self.curve = curve if abs(curve) >= NEAR else 0
        # It has the sign of the curve: the circle's centre is at v = radius.
        self.radius = (half * half / curve + curve) / 2 if self.curve else math.inf
        self.length = 4 * math.atan(curve / half) * self.radius if self.curve else 2 * half

    def point(self, u: float, v: float = 0) -> Point:
        if not self.curve:
            return self.chord.point(u, v)
        angle, reach = (u - self.length / 2) / self.radius, self.radius - v
        along, across = reach * math.sin(angle), self.radius - reach * math.cos(angle)
        return self.chord.point(self.chord.length / 2 + along, across - self.curve)

    def locate(self, point: Point) -> Point:
        u, v = self.chord.locate(point)
        if not self.curve:
            return u, v
        x, z = (u - self.chord.length / 2) / self.radius, 1 - (v + self.curve) / self.radius
        along = self.length / 2 + math.atan2(x, z) * self.radius
        return along, self.radius * (1 - math.hypot(x, z))

    def nearest(self, point: Point) -> float:
        """The `u` of its closest place."""
        return max(0, min(self.locate(point)[0], self.length))

    def distance(self, point: Point) -> float:
        return math.dist(point, self.point(self.nearest(point)))

    def tangent(self, u: float) -> Line:
        """A straight line that touches it at `u`, and has the same `u` and `v` there."""
        if not self.curve:
            return self.chord
        (x, z), (right_x, right_z) = self.point(u), self.point(u, 1)
        ahead = Line((x, z), (x + right_z - z, z - right_x + x))
        return Line(ahead.point(-u), ahead.point(self.length - u))

    def stations(self, low: float, high: float) -> list[float]:
        """`low`, the `u` of each corner of its facets in between, and `high`."""
        if not self.curve:
            return [low, high]
        radius = abs(self.radius)
        facet = min(_WIDEST_FACET * radius, math.sqrt(8 * NEAR * radius))
        # An even count puts a corner at the top of the bulge.
        facets = min(2 * math.ceil(self.length / facet / 2), _MOST_FACETS)
        corners = (self.length * number / facets for number in range(1, facets))
        return [low, *(u for u in corners if low + NEAR < u < high - NEAR), high]

    def points(self) -> Polygon:
        between = map(self.point, self.stations(0, self.length)[1:-1])
        return self.chord.start, *between, self.chord.end

    def strip(self, low: float, high: float, left: float, right: float) -> Polygon:
        """The outline from `u` = low to high, and from `v` = left to right."""
        stations = self.stations(low, high)
        there = (self.point(u, left) for u in stations)
        return *there, *(self.point(u, right) for u in reversed(stations))

    def band(self, half_width: float) -> Polygon:
        return self.strip(0, self.length, -half_width, half_width)

    def beside(self, side: int, half_width: float) -> list[Polygon]:
        """Outlines that together cover the left (-1) or right (1) half of a wall and its joints."""
        across, beyond = side * (1.5 * half_width + NEAR), _JOINT_REACH + 4 * half_width
        if not self.curve:
            return [self.strip(-beyond, self.length + beyond, 0, across)]
        found = [self.strip(0, self.length, 0, across)]
        for end, low, high in ((0, -beyond, NEAR), (self.length, -NEAR, beyond)):
            corners = (low, 0), (high, 0), (high, across), (low, across)
            found.append(tuple(self.tangent(end).point(end + u, v) for u, v in corners))
        return found

    def under(self, frame: PlanFrame) -> "CentreLine":
        """The same line in another space."""
        if frame == FLAT:
            return self
        chord, curve = frame.line(self.chord), frame.width(self.chord, self.curve)
        return CentreLine(chord.start, chord.end, curve if frame.area > 0 else -curve)

    def meetings(self, other: "CentreLine", within: float) -> Iterator[Line]:
        """A straight line for each place where the other comes `within` a distance of this one.

        The lines are in this one's axes, as if it were laid straight along x.
        """
        if not (self.curve or other.curve):
            if self.chord.gap_to(other.chord) < within:
                yield Line(self.locate(other.chord.start), self.locate(other.chord.end))
            return
        found: list[Point] = []
        for place in self._contacts(other, within):
            if all(math.dist(place, earlier) > 2 * within for earlier in found):
                found.append(place)
                ours, u = self.tangent(self.nearest(place)), other.nearest(place)
                ends = max(u - _JOINT_REACH, 0), min(u + _JOINT_REACH, other.length)
                yield Line(*(ours.locate(other.tangent(u).point(end)) for end in ends))

    def _contacts(self, other: "CentreLine", within: float) -> Iterator[Point]:
        """The ends of either that touch the other, and then the places where they cross."""
        for one, two in ((self, other), (other, self)):
            yield from (p for p in (one.chord.start, one.chord.end) if two.distance(p) < within)
        arc, crossed = (self, other) if self.curve else (other, self)
        for a, b in pairwise(arc.points()):
            here, there = crossed.locate(a)[1], crossed.locate(b)[1]
            if here * there <= 0 and here != there:
                place = Line(a, b).point(math.dist(a, b) * here / (here - there))
                if crossed.distance(place) < within:
                    yield place

    def bent_outline(self, outline: Polygon) -> Polygon:
        """Bends a wall's outline that was worked out as if the wall were straight.

        The outline lists the points at the wall's start, and then those at its end.
        """
        middle = self.length / 2
        start, end = [p for p in outline if p[0] < middle], [p for p in outline if p[0] >= middle]
        if not (start and end):
            return self.band(max(abs(v) for _, v in outline))
        left = self.stations(max(start[-1][0], 0), min(end[0][0], self.length))[1:-1]
        right = self.stations(max(start[0][0], 0), min(end[-1][0], self.length))[-2:0:-1]
        return (
            *(self.tangent(0).point(*p) for p in start),
            *(self.point(u, start[-1][1]) for u in left),
            *(self.tangent(self.length).point(*p) for p in end),
            *(self.point(u, start[0][1]) for u in right),
        )

    def bent_band(self, band: Polygon) -> Polygon:
        """Puts the band of a line that `meetings` gave back where it really is."""
        (u0, v0), (u1, v1) = (
            ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in (band[::3], band[1:3])
        )
        crossing = u0 + (u1 - u0) * v0 / (v0 - v1)
        tangent = self.tangent(max(0, min(crossing, self.length)))
        return tuple(tangent.point(*point) for point in band)
