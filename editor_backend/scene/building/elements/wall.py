"""A wall: joined to those that it meets, and cut by its openings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from editor_backend.scene.building.elements.kind import (
    ElementKind,
    ElementShape,
    Finish,
    Measures,
    Recipe,
    ShapePart,
    box_around,
    finish_of,
    rectangle,
)
from editor_backend.scene.building.joints import Course, WallBody, courses
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Line,
    Point,
    Span,
)

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


# Only a heap of walls in one place has more, and it would cost the square of its size.
MOST_NEIGHBOURS = 64
# From along a wall and up: (u0, y0, u1, y1).
Hole = Box


class WallRecipe(Recipe, frozen=True):
    start: Point
    end: Point
    half: float
    courses: tuple[Course, ...]
    holes: tuple[Hole, ...]
    finish: Finish

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        body = solids.union(
            solids.prism(solids.region(c.outline, c.taken), c.bottom, c.top) for c in self.courses
        )
        for hole in self.holes:
            body -= solids.panel(solids.region(rectangle(*hole)), 4 * self.half)
        mesh = solids.mesh_of(solids.along(body, Line(self.start, self.end)))
        return ElementShape((ShapePart("wall", mesh, self.finish),))


class Wall(ElementKind):
    required = ("start", "end")
    needs = "Wall needs a start and an end that differ"
    spec = ("start", "end", "thickness", "height", "color", "material")
    home = "Level"
    shapes_nearby = ("Wall", "Roof")

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        return element.is_complete and element["start"] != element["end"]

    def clashes(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        for twin, (low, high) in islice(twins_of(element, around), 1):
            yield (
                f"it doubles the wall {twin.entity.title} for {high - low:.4g} m. "
                "Remove one, or make rooms with shareWalls:true"
            )

    def reach(self, element: Element) -> Iterable[Box]:
        return [box_around(element, element.line.band(abs(element["thickness"]) / 2), NEAR)]

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe | None:
        half, height, line = abs(element["thickness"]) / 2, height_of(element, around), element.line
        if half <= 0 or height <= 0:
            return None
        met = neighbours_of(element, around)
        layers = courses(line.length, half, height, [body for _, body in met])
        holes = tuple(sorted(_holes(element, around, met)))
        return WallRecipe(line.start, line.end, half, layers, holes, finish_of(element))

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        from editor_backend.scene.building import solids

        line, holes = element.line, _holes(element, around, neighbours_of(element, around))
        face = rectangle(0, 0, line.length, max(height_of(element, around), 0))
        area = solids.region(face, (rectangle(*hole) for hole in holes)).area()
        return {
            "length": scale.length(line),
            "area": area * scale.face(line),
            "volume": area * abs(element["thickness"]) * scale.volume,
        }


def height_of(wall: Element, around: Neighbourhood) -> float:
    height: float | None = wall.values.get("height")
    return around.storey(wall) if height is None else height


def neighbours_of(wall: Element, around: Neighbourhood) -> list[tuple[Element, WallBody]]:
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
            met.append((other, WallBody(seen, other_half, bottom, top, other.order < wall.order)))
    return sorted(met, key=lambda pair: pair[0].order)


def twins_of(
    wall: Element, around: Neighbourhood, met: list[tuple[Element, WallBody]] | None = None
) -> Iterator[tuple[Element, Span]]:
    """The walls that stand in its place, each with the stretch of it that they fill."""
    own, half = Line((0, 0), (wall.line.length, 0)), abs(wall["thickness"]) / 2
    for other, body in neighbours_of(wall, around) if met is None else met:
        if span := own.shared_span(body.line, half + body.half - NEAR):
            yield other, span


def _holes(
    wall: Element, around: Neighbourhood, met: list[tuple[Element, WallBody]]
) -> Iterator[Hole]:
    """A wall that doubles another is cut by that one's openings too, so it never blocks them."""
    for _, hole in around.holes(wall):
        yield hole
    for twin, (low, high) in twins_of(wall, around, met):
        frame = twin.frame.seen_from(wall.frame)
        for _, (u0, y0, u1, y1) in around.holes(twin):
            u0, u1 = sorted(wall.line.locate(frame.point(twin.line.point(u)))[0] for u in (u0, u1))
            if u0 < high and low < u1:
                yield u0, frame.height(y0), u1, frame.height(y1)
