"""A straight flight of steps, and the well that it needs in the floor above."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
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
)
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Line,
    Point,
    Polygon,
    signed_area,
)
from editor_backend.scene.schema.building import MOST_STEPS

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


RISER = 0.18


class StairRecipe(Recipe, frozen=True):
    start: Point
    end: Point
    width: float
    height: float
    steps: int
    finish: Finish

    def profile(self) -> Polygon:
        length = math.dist(self.start, self.end)
        run, rise = length / self.steps, self.height / self.steps
        corners = ((i * run, (i + up) * rise) for i in range(self.steps) for up in (0, 1))
        return (*corners, (length, self.height), (length, 0))

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        line, half = Line(self.start, self.end), self.width / 2
        solid = solids.along(solids.panel(solids.region(self.profile()), self.width), line)
        places = (line.length * step / self.steps for step in range(self.steps + 1))
        treads = ((line.point(u, -half), line.point(u, half)) for u in places)
        barbs = ((line.point(line.length - half / 2, v), line.end) for v in (-half / 3, half / 3))
        part = ShapePart("stair", solids.mesh_of(solid), self.finish)
        return ElementShape((part,), symbol=(*treads, (line.start, line.end), *barbs))


class Stair(ElementKind):
    required = ("start", "end")
    needs = "Stair needs a start and an end that differ"
    spec = ("start", "end", "width", "height", "color", "material")
    home = "Level"
    stays_clear_of = ("Wall", "Door", "Window", "Stair")

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        return element.is_complete and element["start"] != element["end"]

    def reach(self, element: Element) -> Iterable[Box]:
        return [box_around(element, element.line.band(element["width"] / 2), NEAR)]

    def recipe(self, element: Element, around: Neighbourhood) -> StairRecipe | None:
        height, line = rise_of(element, around), element.line
        if height <= 0 or element["width"] <= 0:
            return None
        steps = steps_of(element, height)
        return StairRecipe(
            line.start, line.end, element["width"], height, steps, finish_of(element)
        )

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        recipe, line, width = self.recipe(element, around), element.line, max(element["width"], 0)
        side = abs(signed_area(recipe.profile())) if recipe else 0
        return {
            "length": scale.length(line),
            "area": line.length * width * scale.floor,
            "volume": side * width * scale.volume,
        }


def steps_of(stair: Element, rise: float) -> int:
    return int(max(1, min(stair.values.get("steps", round(rise / RISER)), MOST_STEPS)))


def rise_of(stair: Element, around: Neighbourhood) -> float:
    if "height" in stair.values:
        return float(stair["height"])
    floors = (frame.seen_from(stair.frame).floor for _, frame in around.storeys(stair))
    above = [floor for floor in floors if floor > max(stair.frame.inverse().floor, 0) + NEAR]
    return min(above, default=stair.frame.inverse().height(around.storey(stair)))


def wells_in(floor: Element, underside: float, around: Neighbourhood) -> Iterator[Polygon]:
    """The outline of each flight that comes up to a floor from below."""
    for stair, frame in around.near_on_any_level(floor, "Stair"):
        top = frame.height(rise_of(stair, around))
        if frame.floor < underside - NEAR < top and stair["width"] > 0:
            yield tuple(map(frame.point, stair.line.band(stair["width"] / 2)))
