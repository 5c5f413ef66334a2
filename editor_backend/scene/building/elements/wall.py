"""A wall: joined to those that it meets, and cut by its openings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from editor_backend.errors import coded
from editor_backend.scene.building.curves import CentreLine
from editor_backend.scene.building.elements.kind import (
    ElementKind,
    ElementShape,
    Finish,
    Measures,
    Recipe,
    ShapePart,
    box_around,
    finish_of,
)
from editor_backend.scene.building.joints import Course, WallBody, courses
from editor_backend.scene.building.plane import NEAR, Box, Line, PlanFrame, Point, Span, rectangle
from editor_backend.scene.transforms import Matrix

if TYPE_CHECKING:
    from editor_backend.scene.building import solids
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


# Only a heap of walls in one place has more, and it would cost the square of its size.
MOST_NEIGHBOURS = 64
# From along a wall and up: (u0, y0, u1, y1).
Hole = Box


class WallRecipe(Recipe, frozen=True):
    start: Point
    end: Point
    curve: float
    half: float
    courses: tuple[Course, ...]
    holes: tuple[Hole, ...]
    left: Finish
    right: Finish

    def body(self, side: int = 0) -> solids.Solid:
        """Its solid, with its chord along x. A `side` of -1 or 1 gives the left or right half."""
        from editor_backend.scene.building import solids

        centre = CentreLine((0, 0), (Line(self.start, self.end).length, 0), self.curve)
        layers = []
        for bottom, top, outline, taken in self.courses:
            if centre.curve:
                outline, taken = centre.bent_outline(outline), tuple(map(centre.bent_band, taken))
            area = solids.region(outline, taken)
            if side:
                area ^= solids.covered_by(centre.beside(side, self.half))
            layers.append(solids.prism(area, bottom, top))
        body, reach = solids.union(layers), self.half + min(self.half, 0.05)
        for u0, y0, u1, y1 in self.holes:
            body -= solids.prism(solids.region(centre.strip(u0, u1, -reach, reach)), y0, y1)
        return body

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        line = Line(self.start, self.end)
        sides = {0: self.left} if self.left == self.right else {-1: self.left, 1: self.right}
        return ElementShape(
            tuple(
                ShapePart("wall", solids.mesh_of(solids.along(self.body(side), line)), finish)
                for side, finish in sides.items()
            )
        )


class Wall(ElementKind):
    required = ("start", "end")
    needs = "Wall needs a start and an end that differ"
    spec = ("start", "end", "curve", "thickness", "height", "color", "material")
    home = "Level"
    shapes_nearby = ("Wall", "Roof", "Zone")

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        return element.is_complete and element["start"] != element["end"]

    def faults(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        return curve_faults(element)

    def clashes(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        for other, (low, high) in islice(doubles_of(element, neighbours_of(element, around)), 1):
            yield coded(
                "wall_doubled",
                f"it doubles the wall {other.entity.title} for {high - low:.4g} m. "
                "Remove one, or leave a room's shareWalls on",
                wall=other.entity.name,
                length=high - low,
            )

    def dependants(self, element: Element, around: Neighbourhood) -> Iterator[int]:
        yield from (zone.key for zone in around.near(element, "Zone"))
        if around.has_openings(element.level):
            for wall in islice(around.near(element, "Wall"), MOST_NEIGHBOURS):
                yield from around.scene.child_keys(wall.entity)
        yield from around.scene.child_keys(element.entity)

    def reach(self, element: Element) -> Iterable[Box]:
        outline = centre_line(element).band(half_thickness(element))
        return [box_around(element, outline, 2 * NEAR if element["curve"] else NEAR)]

    def recipe(self, element: Element, around: Neighbourhood) -> WallRecipe | None:
        half, height = half_thickness(element), height_of(element, around)
        if half <= 0 or height <= 0:
            return None
        centre, met = centre_line(element), neighbours_of(element, around)
        layers = courses(centre.length, half, height, [body for _, body in met])
        holes = tuple(sorted(_holes(element, around, met)))
        sides = finish_on(element, "left"), finish_on(element, "right")
        ends = element["start"], element["end"]
        return WallRecipe(*ends, centre.curve, half, layers, holes, *sides)

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        from editor_backend.scene.building import solids

        centre = centre_line(element)
        holes = _holes(element, around, neighbours_of(element, around))
        face = rectangle(0, 0, centre.length, max(height_of(element, around), 0))
        area = solids.region(face, (rectangle(*hole) for hole in holes)).area()
        facets = [Line(a, b) for a, b in pairwise(centre.points())]
        drawn, recipe = sum(facet.length for facet in facets), self.recipe(element, around)
        return {
            "length": centre.length * sum(map(scale.length, facets)) / drawn,
            "area": area * sum(scale.face(facet) * facet.length for facet in facets) / drawn,
            "volume": recipe.body().volume() * scale.volume if recipe else 0,
        }


def centre_line(wall: Element) -> CentreLine:
    """The centre line of a wall or a fence. Openings and holes are measured along it."""
    return CentreLine(wall["start"], wall["end"], wall["curve"])


def half_thickness(wall: Element) -> float:
    return abs(float(wall["thickness"])) / 2


def wall_matrix(line: Line) -> Matrix:
    """The matrix of a space with its origin at the wall's start, and +X toward its end."""
    return PlanFrame.along(line).matrix


def curve_faults(wall: Element) -> Iterator[str]:
    if abs(wall["curve"]) > (most := wall.line.length / 2) + NEAR:
        yield (
            f"{wall.kind.name}.curve is from {-most:g} to {most:g}, which are half circles, "
            f"not {wall['curve']:g}"
        )


def finish_on(wall: Element, side: str) -> Finish:
    """The finish of its "left" or "right" side.

    If a side has a colour or a material of its own, the wall's material doesn't show there.
    """
    color, material = wall.values.get(f"{side}Color"), wall[f"{side}Material"]
    if color is None and not material:
        return finish_of(wall)
    return Finish(wall["color"] if color is None else color, material)


def height_of(wall: Element, around: Neighbourhood) -> float:
    height: float | None = wall.values.get("height")
    return around.storey(wall) if height is None else height


def neighbours_of(wall: Element, around: Neighbourhood) -> list[tuple[Element, WallBody]]:
    """The walls that touch it, as seen from a wall that runs along x from the origin.

    One that touches a curved wall in two places is listed twice.
    """
    centre, half, height = centre_line(wall), half_thickness(wall), height_of(wall, around)
    met: list[tuple[Element, WallBody]] = []
    for other in islice(around.near(wall, "Wall"), MOST_NEIGHBOURS):
        frame = other.frame.seen_from(wall.frame)
        other_half = frame.width(other.line, other["thickness"] / 2)
        bottom, top = frame.floor, frame.height(height_of(other, around))
        is_beside = min(top, height) - max(bottom, 0) > NEAR and other_half > 0
        if is_beside:
            met += (
                (other, WallBody(seen, other_half, bottom, top, other.order < wall.order))
                for seen in centre.meetings(centre_line(other).under(frame), half + other_half)
            )
    return sorted(met, key=lambda pair: pair[0].order)


def doubles_of(
    wall: Element, met: list[tuple[Element, WallBody]]
) -> Iterator[tuple[Element, Span]]:
    """The neighbours that stand in the wall's own place, each with the stretch that it fills."""
    own = Line((0, 0), (centre_line(wall).length, 0))
    for other, body in met:
        if span := own.shared_span(body.line, half_thickness(wall) + body.half - NEAR):
            yield other, span


def _holes(
    wall: Element, around: Neighbourhood, met: list[tuple[Element, WallBody]]
) -> Iterator[Hole]:
    """The holes of a wall, and those of any wall that it doubles, so that it blocks no door."""
    for _, hole in around.holes(wall):
        yield hole
    for other, (low, high) in doubles_of(wall, met):
        frame, ours, theirs = (
            other.frame.seen_from(wall.frame),
            centre_line(wall),
            centre_line(other),
        )
        for _, (u0, y0, u1, y1) in around.holes(other):
            u0, u1 = sorted(ours.locate(frame.point(theirs.point(u)))[0] for u in (u0, u1))
            if u0 < high and low < u1:
                yield u0, frame.height(y0), u1, frame.height(y1)
