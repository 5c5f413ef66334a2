"""A wall: joined to those that it meets, and cut by its openings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, ClassVar

from editor_backend.scene.building.elements.element import (
    Element,
    Finish,
    Measures,
    Part,
    Plan,
    Shape,
    box_around,
    finish_fields,
    finish_of,
    rectangle,
    size,
)
from editor_backend.scene.building.joints import Course, Run, courses
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Line,
    Point,
    Span,
)
from editor_backend.scene.schema.fields import Field

if TYPE_CHECKING:
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale


# Only a heap of walls in one place has more, and it would cost the square of its size.
MOST_NEIGHBOURS = 64
# From along a wall and up: (u0, y0, u1, y1).
Hole = Box


class WallPlan(Plan, frozen=True):
    start: Point
    end: Point
    half: float
    courses: tuple[Course, ...]
    holes: tuple[Hole, ...]
    finish: Finish

    def build(self) -> Shape:
        from editor_backend.scene.building import solids

        body = solids.union(
            solids.prism(solids.region(c.outline, c.taken), c.bottom, c.top) for c in self.courses
        )
        for hole in self.holes:
            body -= solids.panel(solids.region(rectangle(*hole)), 4 * self.half)
        mesh = solids.mesh_of(solids.along(body, Line(self.start, self.end)))
        return Shape((Part("wall", mesh, self.finish),))


class Wall(Element):
    description = "From start to end, as [x,z]. Without a height it is as high as its Level."
    fields: ClassVar = {
        "start": Field("point"),
        "end": Field("point"),
        "thickness": size(0.1),
        "height": size(),
        **finish_fields(0xE6E2DA),
    }
    required = ("start", "end")
    needs = "Wall needs a start and an end that differ"
    spec = ("start", "end", "thickness", "height", "color", "material")
    home = "Level"
    is_strict = False
    shapes_nearby = ("Wall", "Roof")

    def is_whole(self, piece: Piece, around: Neighbourhood) -> bool:
        return piece.is_complete and piece["start"] != piece["end"]

    def clashes(self, piece: Piece, around: Neighbourhood) -> Iterator[str]:
        for twin, (low, high) in islice(twins_of(piece, around), 1):
            yield (
                f"it doubles the wall {twin.entity.title} for {high - low:.4g} m. "
                "Remove one, or make rooms with shareWalls:true"
            )

    def reach(self, piece: Piece) -> Iterable[Box]:
        return [box_around(piece, piece.line.band(abs(piece["thickness"]) / 2), NEAR)]

    def plan(self, piece: Piece, around: Neighbourhood) -> Plan | None:
        half, height, line = abs(piece["thickness"]) / 2, height_of(piece, around), piece.line
        if half <= 0 or height <= 0:
            return None
        met = neighbours_of(piece, around)
        layers = courses(line.length, half, height, [run for _, run in met])
        holes = tuple(sorted(_holes(piece, around, met)))
        return WallPlan(line.start, line.end, half, layers, holes, finish_of(piece))

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        from editor_backend.scene.building import solids

        line, holes = piece.line, _holes(piece, around, neighbours_of(piece, around))
        face = rectangle(0, 0, line.length, max(height_of(piece, around), 0))
        area = solids.region(face, (rectangle(*hole) for hole in holes)).area()
        return {
            "length": scale.length(line),
            "area": area * scale.face(line),
            "volume": area * abs(piece["thickness"]) * scale.volume,
        }


def height_of(wall: Piece, around: Neighbourhood) -> float:
    height: float | None = wall.values.get("height")
    return around.storey(wall) if height is None else height


def neighbours_of(wall: Piece, around: Neighbourhood) -> list[tuple[Piece, Run]]:
    """The walls that touch it, as seen from a wall that runs along x from the origin."""
    line, half, height = wall.line, abs(wall["thickness"]) / 2, height_of(wall, around)
    met = []
    for other in islice(around.near(wall, "Wall"), MOST_NEIGHBOURS):
        frame = other.frame.seen_from(wall.frame)
        there, other_half = frame.line(other.line), frame.width(other.line, other["thickness"] / 2)
        bottom, top = frame.floor, frame.height(height_of(other, around))
        is_beside = min(top, height) - max(bottom, 0) > NEAR and other_half > 0
        if is_beside and line.gap_to(there) < half + other_half:
            seen = Line(line.locate(there.start), line.locate(there.end))
            met.append((other, Run(seen, other_half, bottom, top, other.order < wall.order)))
    return sorted(met, key=lambda pair: pair[0].order)


def twins_of(
    wall: Piece, around: Neighbourhood, met: list[tuple[Piece, Run]] | None = None
) -> Iterator[tuple[Piece, Span]]:
    """The walls that stand in its place, each with the stretch of it that they fill."""
    own, half = Line((0, 0), (wall.line.length, 0)), abs(wall["thickness"]) / 2
    for other, run in neighbours_of(wall, around) if met is None else met:
        if span := own.shared_span(run.line, half + run.half - NEAR):
            yield other, span


def _holes(wall: Piece, around: Neighbourhood, met: list[tuple[Piece, Run]]) -> Iterator[Hole]:
    """A wall that doubles another is cut by that one's openings too, so it never blocks them."""
    for _, hole in around.holes(wall):
        yield hole
    for twin, (low, high) in twins_of(wall, around, met):
        frame = twin.frame.seen_from(wall.frame)
        for _, (u0, y0, u1, y1) in around.holes(twin):
            u0, u1 = sorted(wall.line.locate(frame.point(twin.line.point(u)))[0] for u in (u0, u1))
            if u0 < high and low < u1:
                yield u0, frame.height(y0), u1, frame.height(y1)
