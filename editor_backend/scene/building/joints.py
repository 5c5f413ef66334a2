"""The outline of a wall among the walls that it meets."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from editor_backend.scene.building.plane import NEAR, SHALLOW, Line, Point, Polygon

# A sharp corner is cut off this many half thicknesses from its joint.
MITRE_LIMIT = 4


class WallBody(NamedTuple):
    """A wall's body. Where two merely overlap, the one that `prevails` keeps the space."""

    line: Line
    half: float
    bottom: float
    top: float
    prevails: bool = False


class Course(NamedTuple):
    """A layer of a wall between two heights: an outline, less what other walls fill."""

    bottom: float
    top: float
    outline: Polygon
    taken: tuple[Polygon, ...]


def courses(
    length: float, half: float, height: float, others: list[WallBody]
) -> tuple[Course, ...]:
    """The layers of a wall that runs along x from the origin, from the bottom up.

    A new layer starts where a neighbour ends, so that above a lower neighbour the wall ends square.
    """
    steps = {y for body in others for y in (body.bottom, body.top) if NEAR < y < height - NEAR}
    heights = [0, *sorted(steps), height]
    made: list[Course] = []
    for bottom, top in pairwise(heights):
        present = [body for body in others if body.bottom < (bottom + top) / 2 < body.top]
        start = _end(Line((0, 0), (length, 0)), half, present)
        end = _end(Line((length, 0), (0, 0)), half, present)
        course = Course(bottom, top, (*start, *end), tuple(sorted(_taken(length, present))))
        if made and made[-1][2:] == course[2:]:
            course = course._replace(bottom=made.pop().bottom)
        made.append(course)
    return tuple(made)


def _end(own: Line, half: float, others: list[WallBody]) -> list[Point]:
    """The outline of a wall's end. Each face runs on until it meets the nearest other face."""
    arms = sorted(_arms(own, others))
    if not arms:
        return [own.point(0, half), own.point(0, -half)]
    left = _corner(half, *arms[0])
    right = _corner(half, math.tau - arms[-1][0], arms[-1][1])
    points = (*left, (0, 0), *((u, -v) for u, v in reversed(right)))
    return [own.point(round(u, 9), round(v, 9)) for u, v in points]


def _arms(own: Line, others: list[WallBody]) -> Iterator[tuple[float, float]]:
    """The angle and half thickness of each wall that leaves the joint at `own.start`."""
    for body in others:
        if body.line.distance(own.start) <= NEAR:
            for u, v in (own.locate(body.line.start), own.locate(body.line.end)):
                angle = math.atan2(v, u) % math.tau
                if math.hypot(u, v) > 2 * NEAR and SHALLOW < angle < math.tau - SHALLOW:
                    yield angle, body.half


def _corner(half: float, angle: float, other_half: float) -> list[Point]:
    """The points at which the face at +half ends, against an arm at this angle."""
    sin, cos, thicker = math.sin(angle), math.cos(angle), max(half, other_half)
    if cos < 0 and thicker + min(half, other_half) * cos >= 1.5 * thicker * abs(sin) - 1e-12:
        # Nearly in line, faces of unlike walls would meet far away. Both end on the bisector.
        return [(half / math.tan(angle / 2), half)]
    u, limit = (other_half + half * cos) / sin, MITRE_LIMIT * thicker
    if u < 0 and (distance := math.hypot(u, half)) > limit:
        return [
            (-math.sqrt(limit**2 - half**2), half),
            (u * limit / distance, half * limit / distance),
        ]
    return [(u, half)]


def _taken(length: float, others: list[WallBody]) -> Iterator[Polygon]:
    """The outlines of the other walls that keep the space where they overlap this one."""
    own = Line((0, 0), (length, 0))
    for body in others:
        ends_on_it = min(map(body.line.distance, (own.start, own.end))) <= NEAR
        ends_on_us = min(map(own.distance, (body.line.start, body.line.end))) <= NEAR
        if abs(body.line.dz) > SHALLOW and not ends_on_us and (ends_on_it or body.prevails):
            yield body.line.band(body.half)
