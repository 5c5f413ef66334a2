"""The slopes of a hip or gable roof over an outline with inward corners."""

import math
from collections.abc import Sequence
from itertools import pairwise

from editor_backend.scene.building.plane import NEAR, Line, Point, Polygon
from editor_backend.scene.building.skeleton import Summit, skeleton_faces

Face = list[Summit]

# A hip or a ridge that is shorter than this, in metres, is only rounding.
_SHORTEST = 1e-5
# The sides of a wing are parallel to within about 45 degrees.
_WING = 0.7


def hip_faces(outlines: Sequence[Polygon]) -> list[Face]:
    """A face for each side, starting with that side. Its heights are those of a slope of 1."""
    faces = skeleton_faces(outlines)
    merged: dict[Summit, Summit] = {}

    def final(summit: Summit) -> Summit:
        while summit in merged:
            summit = merged[summit]
        return summit

    for face in faces:
        for a, b in pairwise(face[2:]):
            if math.dist(a, b) < _SHORTEST and final(a) != final(b):
                merged[final(a)] = final(b)
    return [list(dict.fromkeys(map(final, face))) for face in faces]


def with_gables(faces: Sequence[Face], eave: Line) -> list[Face]:
    """At the end of each wing, the two slopes beside the hip run on to the wall.

    Where either of two sides could be the gable, it is the one that lies across `eave`.
    """
    sides = [Line(face[0][:2], face[1][:2]) for face in faces]
    starting = {face[0]: number for number, face in enumerate(faces)}
    ending = {face[1]: number for number, face in enumerate(faces)}
    ends = []
    for number, (face, side) in enumerate(zip(faces, sides, strict=True)):
        beside = ending[face[0]], starting[face[1]]
        before, after = (sides[other] for other in beside)
        if len(face) == 3 and min(before.locate(side.end)[1], after.locate(side.start)[1]) > 0.01:
            ends.append((-_alike(before, after), abs(_alike(side, eave)), number, beside))
    wings = [end for end in ends if end[0] > _WING] or sorted(ends)[-1:]
    gables: dict[int, list[Face]] = {}
    for *_, number, beside in sorted(wings, key=lambda end: end[1:]):
        if gables.keys().isdisjoint(beside):
            (a, b, apex), (before, after) = faces[number], (sides[other] for other in beside)
            peak = _peak(sides[number], before, after)
            gables[number] = [[a, peak, apex], [peak, b, apex]]
    return [half for number, face in enumerate(faces) for half in gables.get(number, [face])]


def _alike(a: Line, b: Line) -> float:
    return round(a.cosine(b), 6)


def _peak(side: Line, before: Line, after: Line) -> Summit:
    """The place on the side at which the slopes from its two neighbours are equally high."""
    rise, fall = before.locate(side.end)[1], after.locate(side.start)[1]
    share = fall / (rise + fall)
    return *side.point(side.length * share), rise * share


def straightened(polygon: Polygon) -> Polygon:
    """The polygon without the points that lie on a straight side. Its first side stays first."""
    points = list(dict.fromkeys(polygon))

    def is_needless(before: Point, point: Point, after: Point) -> bool:
        return Line(before, after).distance(point) < NEAR / 2

    kept: list[Point] = []
    for point in (*points, points[0]):
        while len(kept) > 1 and is_needless(kept[-2], kept[-1], point):
            kept.pop()
        kept.append(point)
    kept.pop()
    if len(kept) > 3 and is_needless(kept[-1], kept[0], kept[1]):
        kept[0] = kept.pop()
    return tuple(kept) if len(kept) > 2 else polygon


def rise_at(faces: Sequence[Face], points: Sequence[Point]) -> list[float]:
    """The height of the hip faces above each of the points that they cover."""
    import shapely

    tree = shapely.STRtree([shapely.Polygon([summit[:2] for summit in face]) for face in faces])
    sides = [Line(face[0][:2], face[1][:2]) for face in faces]
    found = tree.query(shapely.points(points), "dwithin", _SHORTEST).T
    return [sides[face].locate(points[point])[1] for point, face in found]
