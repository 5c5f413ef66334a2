"""Chains of dimensions on the four sides of a plan.

From the building outward they give its openings, the faces of its walls, and its whole length.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import shapely

from editor_backend.plans import flat
from editor_backend.plans.contents import WorldOpening
from editor_backend.plans.drawing import Dimension, Label, Pen, spell_length, width_of
from editor_backend.plans.flat import Flat
from editor_backend.scene.building.plane import Box, Line, Point, edges_of, rectangle

_PEN = Pen("Dimensions")
# In millimetres of paper: from the plan to the first chain, and from each to the next.
_FIRST, _SPACING, _TEXT = 11, 7.5, 2.2
MARGIN = _FIRST + 2 * _SPACING + 6
# In metres. Stops that are nearer are one.
_SAME = 0.004


def draw_dimensions(
    walls: Flat, openings: list[WorldOpening], box: Box, millimetre: float
) -> Iterator[Dimension]:
    """The dimensions of `walls`, which have their openings filled in. They keep outside `box`."""
    solid = flat.united(shapely.Polygon(part.exterior) for part in flat.polygons_in(walls))
    outlines = (shapely.orient_polygons(part.simplify(0.002)) for part in flat.polygons_in(solid))
    # The inside is on the right of each face, as it is of each side of the box.
    faces = [edge for part in outlines for edge in edges_of(flat.points_of(part.boundary))]
    for side in edges_of(rectangle(*box)) if faces else ():
        facing = [face for face in faces if _is_seen_from(side, face, solid, face.length / 2)]
        corners = [end for face in facing for end in (face.start, face.end)]
        whole = _stops(side, flat.points_of(solid.envelope))
        in_facade = [
            end
            for opening in openings
            if any(_shows_in(side, face, solid, opening) for face in facing)
            for end in (opening.line.start, opening.line.end)
        ]
        partitions = [point for face in facing for point in _walls_behind(face, walls)]
        chains = [_stops(side, [*corners, *in_facade])] if in_facade else []
        chains += [_stops(side, [*corners, *partitions]), whole]
        distinct = [stops for n, stops in enumerate(chains) if stops and stops not in chains[:n]]
        for number, stops in enumerate(distinct):
            start = (_FIRST - 3 + number * _SPACING) * millimetre
            yield from _chain(side, stops, start, millimetre)
    for face in faces:
        if min(abs(face.dx), abs(face.dz)) > 0.005 and face.length > 20 * millimetre:
            yield from _chain(face, [0, face.length], 4 * millimetre, millimetre)


def _stops(side: Line, points: list[Point]) -> list[float]:
    along = sorted(round(side.locate(point)[0], 4) for point in points)
    return along[:1] + [b for a, b in pairwise(along) if b - a > _SAME]


def _is_seen_from(side: Line, face: Line, solid: Flat, along: float) -> bool:
    """Whether the face looks toward that side, with nothing before it this far along."""
    if face.cosine(side) < 0.99999:
        return False
    start = face.point(along, -2 * _SAME)
    return not solid.intersects(shapely.LineString([start, side.point(side.locate(start)[0], -1)]))


def _shows_in(side: Line, face: Line, solid: Flat, opening: WorldOpening) -> bool:
    middle = opening.line.point(opening.line.length / 2)
    is_in_face = face.distance(middle) < opening.depth / 2 + 0.02
    return is_in_face and _is_seen_from(side, face, solid, face.locate(middle)[0])


def _walls_behind(face: Line, walls: Flat) -> Iterator[Point]:
    """The faces of the walls that run inward from an outer wall."""
    inward = shapely.LineString([face.point(face.length / 2, v) for v in (_SAME, 2)])
    first = min(flat.lines_in(inward & walls), key=lambda cut: face.distance(cut[0]), default=[])
    behind = max(map(face.distance, first), default=0) + 0.05
    probe = shapely.LineString([face.point(u, behind) for u in (0, face.length)])
    for cut in flat.lines_in(shapely.line_merge(probe & walls)):
        yield from (cut[0], cut[-1])


def _chain(side: Line, stops: list[float], away: float, millimetre: float) -> Iterator[Dimension]:
    """A dimension between each two stops, starting `away` to the left of the side, outside."""
    # Text is read from the bottom of the sheet or from its right.
    is_backward = side.dx < -1e-6 or (abs(side.dx) <= 1e-6 and side.dz > 0)
    angle = math.atan2(-side.dz, -side.dx) if is_backward else math.atan2(side.dz, side.dx)
    above, offset = (1 if is_backward else -1) * 1.9 * millimetre, -3 * millimetre
    written_to = -math.inf
    for start, end in pairwise(stops):
        text, middle = spell_length(end - start), (start + end) / 2
        half = (width_of(text, _TEXT) / 2 + 0.3) * millimetre
        # Where two would run together, the second goes under the line.
        is_crowded = middle - half < written_to
        written_to = -math.inf if is_crowded else middle + half
        # One that is wider than its stretch is lifted clear of the ticks.
        lift = above * (1.45 if 2 * half + millimetre > end - start else 1)
        at = side.point(middle, offset - away + (-lift if is_crowded else lift))
        ends = side.point(start, -away), side.point(end, -away)
        yield Dimension(_PEN, *ends, offset, Label(_PEN, at, text, _TEXT, angle))
