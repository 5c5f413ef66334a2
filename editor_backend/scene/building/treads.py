"""Where the treads and landings of a stair are, and the line along which one walks up it."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from editor_backend.scene.building.plane import Line, PlanFrame, Point, Polygon
from editor_backend.scene.transforms import Vector

# The widest turn, in radians, of one straight piece of a winding stair's edge.
_FACET = math.pi / 18


class Tread(NamedTuple):
    """A step or a landing. `front` is the edge that one steps over, from its left to its right."""

    outline: Polygon
    top: float
    front: tuple[Point, Point]
    is_landing: bool = False


class Stairway(NamedTuple):
    """A whole stair. Heights are above its foot, and the last tread is level with its top."""

    treads: tuple[Tread, ...]
    # From the foot of the first step to the far edge of the last, over the middle of each tread.
    walking_line: tuple[Vector, ...]
    # What it covers, which is also the opening that it needs. Those of a spiral may overlap.
    outlines: tuple[Polygon, ...]
    # The paths on which a railing stands.
    left: tuple[Vector, ...]
    right: tuple[Vector, ...]

    def under(self, frame: PlanFrame) -> "Stairway":
        """The same stair in another space."""

        def polygon(points: Polygon) -> Polygon:
            return tuple(map(frame.point, points))

        def path(places: tuple[Vector, ...]) -> tuple[Vector, ...]:
            return tuple(_at(frame.point((x, z)), frame.height(y)) for x, y, z in places)

        way = 1 if frame.area > 0 else -1
        treads = []
        for outline, top, front, is_landing in self.treads:
            left, right = polygon(front)[::way]
            treads.append(Tread(polygon(outline), frame.height(top), (left, right), is_landing))
        outlines = tuple(map(polygon, self.outlines))
        sides = (path(self.left), path(self.right))[::way]
        return Stairway(tuple(treads), path(self.walking_line), outlines, *sides)


class StairSizes(NamedTuple):
    """A stair's sizes. `length` is from start to end, and `turn_at` steps lead to the landing."""

    shape: str
    length: float
    width: float
    height: float
    steps: int
    turn_at: int
    sweep: float

    @property
    def riser(self) -> float:
        return self.height / self.steps


def stairway(sizes: StairSizes, inset: float) -> Stairway:
    """A stair from the origin to a point on x, that turns right. Railings are `inset`."""
    return _SHAPES[sizes.shape](sizes, inset)


def _at(point: Point, y: float) -> Vector:
    return point[0], y, point[1]


class _Flight(NamedTuple):
    """Steps in a straight line. `below` counts the steps before it."""

    line: Line
    below: int
    steps: int
    riser: float
    half: float

    def treads(self) -> list[Tread]:
        going, half, point = self.line.length / self.steps, self.half, self.line.point
        fronts = [(point(n * going, -half), point(n * going, half)) for n in range(self.steps + 1)]
        return [
            Tread((front[0], *back, front[1]), (self.below + number) * self.riser, front)
            for number, (front, back) in enumerate(pairwise(fronts), 1)
        ]

    def path(self, v: float) -> list[Vector]:
        """Over the middle of each tread."""
        going = self.line.length / self.steps
        return [
            _at(self.line.point((n + 0.5) * going, v), (self.below + n + 1) * self.riser)
            for n in range(self.steps)
        ]


def _straight(sizes: StairSizes, inset: float) -> Stairway:
    line, half = Line((0, 0), (sizes.length, 0)), sizes.width / 2
    flight = _Flight(line, 0, sizes.steps, sizes.riser, half)
    walk = ((0, 0, 0), *flight.path(0), _at(line.end, sizes.height))
    left, right = (tuple(flight.path(v)) for v in (inset - half, half - inset))
    return Stairway(tuple(flight.treads()), walk, (line.band(half),), left, right)


def _turning(sizes: StairSizes, inset: float) -> Stairway:
    """The landing ends at `length`, and begins with the last tread of the lower flight."""
    width, half, far, below = sizes.width, sizes.width / 2, sizes.length, sizes.turn_at
    near, riser, is_u = far - width, sizes.riser, sizes.shape == "u"
    going, above = near / below, sizes.steps - below
    run = going * above
    if is_u:
        line = Line((near, width), (near - run, width))
        beyond: Polygon = ((far, half + width), (near, half + width))
        upper: Polygon = ((far, half + width), (near - run, half + width), (near - run, half))
    else:
        line = Line((far - half, half), (far - half, half + run))
        beyond = ((far, half),)
        upper = ((far, half + run), (near, half + run), (near, half))
    first = _Flight(Line((0, 0), (near, 0)), 0, below, riser, half)
    second = _Flight(line, below, above, riser, half)
    *steps, last = first.treads()
    outline = (last.front[0], (far, -half), *beyond, (near, half), last.front[1])
    landing = Tread(outline, last.top, last.front, is_landing=True)

    def path(v: float) -> tuple[Vector, ...]:
        corners = [(far - half - v, v), *([(far - half - v, width - v)] if is_u else [])]
        return *first.path(v), *(_at(corner, last.top) for corner in corners), *second.path(v)

    whole = tuple(dict.fromkeys(((0, -half), (far, -half), *upper, (0, half))))
    walk = ((0, 0, 0), *path(0), _at(line.end, sizes.height))
    treads = (*steps, landing, *second.treads())
    return Stairway(treads, walk, (whole,), path(inset - half), path(half - inset))


def _winding(sizes: StairSizes, inset: float) -> Stairway:
    """It winds about the point at `length`."""
    radius, half, steps = sizes.length, sizes.width / 2, sizes.steps
    turn, riser = sizes.sweep / steps, sizes.riser

    def point(step: float, v: float) -> Point:
        reach = radius - v
        return radius - reach * math.cos(step * turn), -reach * math.sin(step * turn)

    def wedge(first: int, last: int) -> Polygon:
        pieces = math.ceil(turn / _FACET)
        marks = [mark / pieces for mark in range(first * pieces, last * pieces + 1)]
        return *(point(m, -half) for m in marks), *(point(m, half) for m in reversed(marks))

    def path(v: float) -> tuple[Vector, ...]:
        return tuple(_at(point(n + 0.5, v), (n + 1) * riser) for n in range(steps))

    treads = tuple(
        Tread(wedge(n, n + 1), (n + 1) * riser, (point(n, -half), point(n, half)))
        for n in range(steps)
    )
    most = max(int(1.5 * math.pi / turn), 1)
    outlines = tuple(wedge(n, min(n + most, steps)) for n in range(0, steps, most))
    walk = ((0, 0, 0), *path(0), _at(point(steps, 0), sizes.height))
    left, right = path(inset - half), path(half - inset)
    return Stairway(treads, walk, outlines, left, right)


_SHAPES: dict[str, Callable[[StairSizes, float], Stairway]] = {
    "straight": _straight,
    "l": _turning,
    "u": _turning,
    "curved": _winding,
    "spiral": _winding,
}
