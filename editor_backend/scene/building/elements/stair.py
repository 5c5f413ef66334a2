"""A straight flight of steps, and the well that it needs in the floor above."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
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
    size,
)
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Line,
    Point,
    Polygon,
    signed_area,
)
from editor_backend.scene.schema.fields import Field

if TYPE_CHECKING:
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale


RISER = 0.18
MOST_STEPS = 500


class StairPlan(Plan, frozen=True):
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

    def build(self) -> Shape:
        from editor_backend.scene.building import solids

        line, half = Line(self.start, self.end), self.width / 2
        solid = solids.along(solids.panel(solids.region(self.profile()), self.width), line)
        places = (line.length * step / self.steps for step in range(self.steps + 1))
        treads = ((line.point(u, -half), line.point(u, half)) for u in places)
        barbs = ((line.point(line.length - half / 2, v), line.end) for v in (-half / 3, half / 3))
        part = Part("stair", solids.mesh_of(solid), self.finish)
        return Shape((part,), symbol=(*treads, (line.start, line.end), *barbs))


class Stair(Element):
    description = "Rises from start to end, as [x,z]. Without a height it reaches the next Level."
    fields: ClassVar = {
        "start": Field("point"),
        "end": Field("point"),
        "width": size(1),
        "height": size(),
        "steps": Field("integer", min=1, max=MOST_STEPS),
        **finish_fields(0xC0905F),
    }
    required = ("start", "end")
    needs = "Stair needs a start and an end that differ"
    spec = ("start", "end", "width", "height", "color", "material")
    home = "Level"
    stays_clear_of = ("Wall", "Door", "Window", "Stair")

    def is_whole(self, piece: Piece, around: Neighbourhood) -> bool:
        return piece.is_complete and piece["start"] != piece["end"]

    def reach(self, piece: Piece) -> Iterable[Box]:
        return [box_around(piece, piece.line.band(piece["width"] / 2), NEAR)]

    def plan(self, piece: Piece, around: Neighbourhood) -> StairPlan | None:
        height, line = rise_of(piece, around), piece.line
        if height <= 0 or piece["width"] <= 0:
            return None
        steps = steps_of(piece, height)
        return StairPlan(line.start, line.end, piece["width"], height, steps, finish_of(piece))

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        plan, line, width = self.plan(piece, around), piece.line, max(piece["width"], 0)
        side = abs(signed_area(plan.profile())) if plan else 0
        return {
            "length": scale.length(line),
            "area": line.length * width * scale.floor,
            "volume": side * width * scale.volume,
        }


def steps_of(stair: Piece, rise: float) -> int:
    return int(max(1, min(stair.values.get("steps", round(rise / RISER)), MOST_STEPS)))


def rise_of(stair: Piece, around: Neighbourhood) -> float:
    if "height" in stair.values:
        return float(stair["height"])
    floors = (frame.seen_from(stair.frame).floor for _, frame in around.storeys(stair))
    above = [floor for floor in floors if floor > max(stair.frame.inverse().floor, 0) + NEAR]
    return min(above, default=stair.frame.inverse().height(around.storey(stair)))


def wells_in(floor: Piece, underside: float, around: Neighbourhood) -> Iterator[Polygon]:
    """The outline of each flight that comes up to a floor from below."""
    for stair, frame in around.near_on_any_level(floor, "Stair"):
        top = frame.height(rise_of(stair, around))
        if frame.floor < underside - NEAR < top and stair["width"] > 0:
            yield tuple(map(frame.point, stair.line.band(stair["width"] / 2)))
