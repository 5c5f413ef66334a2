"""Points, lines and polygons of a floor plan, which is [x,z]."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

Point = tuple[float, float]
Polygon = tuple[Point, ...]
Span = tuple[float, float]
Box = tuple[float, float, float, float]

# Places that are closer than this, in metres, are one place.
NEAR = 0.002
# A gap or an overlap that is shorter than this, in metres, is not worth a wall or a corner.
SLACK = 5 * NEAR
# Two walls run along each other if the angle between them, in radians, is less than this.
SHALLOW = 0.02
# The `level` of an element that is under no Level, and of one that can have no neighbours.
ROOT, ALONE = 0, -1


class Line:
    """A segment with its own axes: `u` runs from its start to its end, and `v` across."""

    __slots__ = ("dx", "dz", "end", "length", "start")

    def __init__(self, start: Point, end: Point) -> None:
        self.start, self.end, self.length = start, end, math.dist(start, end)
        reach = self.length or 1
        self.dx, self.dz = (end[0] - start[0]) / reach, (end[1] - start[1]) / reach

    def point(self, u: float, v: float = 0) -> Point:
        return self.start[0] + u * self.dx - v * self.dz, self.start[1] + u * self.dz + v * self.dx

    def locate(self, point: Point) -> Point:
        """The `u` and `v` of a point."""
        x, z = point[0] - self.start[0], point[1] - self.start[1]
        return x * self.dx + z * self.dz, z * self.dx - x * self.dz

    def stretch(self, span: Span) -> "Line":
        """The part of it between two values of `u`."""
        return Line(self.point(span[0]), self.point(span[1]))

    def cosine(self, other: "Line") -> float:
        """1 if the two point the same way, and -1 if they point in opposite ways."""
        return self.dx * other.dx + self.dz * other.dz

    def sine(self, other: "Line") -> float:
        """From 0 if the two are parallel, to 1 if they are at right angles."""
        return abs(self.dx * other.dz - self.dz * other.dx)

    def distance(self, point: Point) -> float:
        u, v = self.locate(point)
        return math.hypot(max(-u, u - self.length, 0), v)

    def gap_to(self, other: "Line") -> float:
        (u0, v0), (u1, v1) = self.locate(other.start), self.locate(other.end)
        if v0 * v1 < 0 and 0 <= u0 + (u1 - u0) * v0 / (v0 - v1) <= self.length:
            return 0
        ours, theirs = (self.start, self.end), (other.start, other.end)
        return min(*map(self.distance, theirs), *map(other.distance, ours))

    def shared_span(self, other: "Line", within: float = NEAR) -> Span | None:
        """The stretch of this line along which the other runs."""
        (u0, v0), (u1, v1) = self.locate(other.start), self.locate(other.end)
        low, high = max(min(u0, u1), 0), min(max(u0, u1), self.length)
        is_along = max(abs(v0), abs(v1)) <= within and abs(v0 - v1) <= SHALLOW * abs(u0 - u1)
        return (low, high) if is_along and high - low > NEAR else None

    def band(self, half_width: float) -> Polygon:
        """The rectangle that has the line down its middle."""
        across = ((0, -half_width), (self.length, -half_width), (self.length, half_width))
        return tuple(self.point(u, v) for u, v in (*across, (0, half_width)))


class PlanFrame(NamedTuple):
    """A pose that keeps upright things upright: a map of the plan, and one of heights."""

    xx: float = 1
    xz: float = 0
    x: float = 0
    zx: float = 0
    zz: float = 1
    z: float = 0
    stretch: float = 1
    floor: float = 0

    @staticmethod
    def of(m: Sequence[float]) -> "PlanFrame | None":
        """The frame of a matrix, or None if the matrix tilts or flattens."""
        frame = PlanFrame(m[0], m[2], m[3], m[8], m[10], m[11], m[5], m[7])
        is_level = max(abs(m[1]), abs(m[4]), abs(m[6]), abs(m[9])) < 1e-6
        return frame if is_level and m[5] > 1e-6 and abs(frame.area) > 1e-12 else None

    @staticmethod
    def along(line: Line, side: int = 1) -> "PlanFrame":
        """Takes x to the line. With a `side` of -1, what was on its right is on its left."""
        (x, z), dx, dz = line.start, line.dx, line.dz
        return PlanFrame(dx, -dz * side, x, dz, dx * side, z)

    @property
    def matrix(self) -> tuple[float, ...]:
        xx, xz, x, zx, zz, z, stretch, floor = self
        return xx, 0, xz, x, 0, stretch, 0, floor, zx, 0, zz, z

    @property
    def area(self) -> float:
        """The factor by which it scales areas. It is negative if it mirrors."""
        return self.xx * self.zz - self.xz * self.zx

    def point(self, p: Point) -> Point:
        return self.xx * p[0] + self.xz * p[1] + self.x, self.zx * p[0] + self.zz * p[1] + self.z

    def line(self, line: Line) -> Line:
        return line if self == FLAT else Line(self.point(line.start), self.point(line.end))

    def height(self, y: float) -> float:
        return y * self.stretch + self.floor

    def width(self, line: Line, width: float) -> float:
        """What a distance across the line becomes."""
        return width * abs(self.area) * line.length / (self.line(line).length or 1)

    def then(self, outer: "PlanFrame") -> "PlanFrame":
        """This frame followed by another."""
        if FLAT in (self, outer):
            return outer if self == FLAT else self
        x, z = outer.point((self.x, self.z))
        return PlanFrame(
            outer.xx * self.xx + outer.xz * self.zx, outer.xx * self.xz + outer.xz * self.zz, x,
            outer.zx * self.xx + outer.zz * self.zx, outer.zx * self.xz + outer.zz * self.zz, z,
            outer.stretch * self.stretch, outer.height(self.floor),
        )  # fmt: skip

    def inverse(self) -> "PlanFrame":
        area = self.area or 1
        turn = PlanFrame(self.zz / area, -self.xz / area, 0, -self.zx / area, self.xx / area, 0)
        x, z = turn.point((-self.x, -self.z))
        return turn._replace(x=x, z=z, stretch=1 / self.stretch, floor=-self.floor / self.stretch)

    def seen_from(self, other: "PlanFrame") -> "PlanFrame":
        """The frame that takes this one's space to the other's. Both must lead to one space."""
        return FLAT if self == other else self.then(other.inverse())


FLAT = PlanFrame()


def edges_of(polygon: Sequence[Point]) -> list[Line]:
    pairs = zip(polygon, (*polygon[1:], *polygon[:1]), strict=True)
    return [Line(a, b) for a, b in pairs if a != b]


def signed_area(polygon: Sequence[Point]) -> float:
    """Its area, which is positive if the inside is at each edge's positive `v`."""
    x0, z0 = polygon[0]
    corners = [(x - x0, z - z0) for x, z in polygon]
    return sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise(corners)) / 2


def oriented(polygon: Polygon) -> Polygon:
    """The polygon, reversed if need be so that the inside is at each edge's positive `v`."""
    return polygon if signed_area(polygon) > 0 else polygon[::-1]


def box_of(points: Iterable[Point], margin: float = 0) -> Box:
    xs, zs = zip(*points, strict=True)
    return min(xs) - margin, min(zs) - margin, max(xs) + margin, max(zs) + margin


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Polygon:
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)


def boxes_touch(a: Box, b: Box) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def is_convex(polygon: Polygon) -> bool:
    edges, side = edges_of(polygon), math.copysign(1, signed_area(polygon))
    return all(edges[i - 1].locate(edge.end)[1] * side > -NEAR for i, edge in enumerate(edges))


def polygon_fault(polygon: Polygon) -> str | None:
    edges = edges_of(polygon)
    if len(edges) < 3 or all(abs(edges[0].locate(point)[1]) < 1e-9 for point in polygon):
        return "has no area"
    from editor_backend.scene.building.regions import is_simple

    return None if is_simple(polygon) else "crosses itself"


def gaps_in(span: Span, taken: Iterable[Span], least: float = SLACK) -> Iterator[Span]:
    """The parts of `span`, no shorter than `least`, that are not taken."""
    reached, end = span
    for low, high in (*sorted(taken), (end, end)):
        if min(low, end) - reached >= least:
            yield reached, min(low, end)
        reached = max(reached, high)
