"""A stair, and the well that it needs in the floor above."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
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
    PlanFrame,
    Polygon,
    rectangle,
    signed_area,
)
from editor_backend.scene.building.treads import StairSizes, Stairway, stairway
from editor_backend.scene.schema.building import MOST_STEPS, MOST_SWEEP

if TYPE_CHECKING:
    from editor_backend.scene.building import solids
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


RISER = 0.18
TURNING, WINDING = ("l", "u"), ("curved", "spiral")
_RAILING_HEIGHT, _RAILING_THICKNESS = 0.9, 0.05
# How far a spiral's tread reaches below the top of the one before.
_TREAD_LAP = 0.05


class StairRecipe(Recipe, frozen=True):
    # It takes the stair from along x, turning right, to where it is.
    frame: PlanFrame
    sizes: StairSizes
    railing: str
    finish: Finish

    def stairway(self) -> Stairway:
        return stairway(self.sizes, _RAILING_THICKNESS).under(self.frame)

    def steps(self) -> solids.Solid:
        from editor_backend.scene.building import solids

        sizes, way = self.sizes, stairway(self.sizes, 0)
        is_open = sizes.shape == "spiral" or (sizes.shape == "curved" and sizes.sweep > math.tau)
        depth = sizes.riser + _TREAD_LAP if is_open else math.inf
        pieces = [
            solids.prism(solids.region(tread.outline), max(tread.top - depth, 0), tread.top)
            for tread in way.treads
        ]
        if sizes.shape == "spiral":
            radius = min(sizes.length - sizes.width / 2 + 0.02, 0.3)
            post = solids.Region.circle(radius, 24).translate((sizes.length, 0))
            pieces.append(solids.prism(post, 0, sizes.height))
        return solids.posed(solids.union(pieces), self.frame.matrix)

    def build(self) -> ElementShape:
        from editor_backend.scene.building import railings, solids

        way = self.stairway()
        parts = [ShapePart("stair", solids.mesh_of(self.steps()), self.finish)]
        for side, path in (("left", way.left), ("right", way.right)):
            if self.railing in (side, "both"):
                rail = railings.railing(path, "railing", _RAILING_HEIGHT, _RAILING_THICKNESS)
                parts.append(ShapePart("railing", solids.mesh_of(rail), self.finish))
        walk = tuple((x, z) for x, _, z in way.walking_line)
        last, size = Line(*walk[-2:]), self.sizes.width / 4
        barbs = ((last.point(last.length - size, v), last.end) for v in (-size / 1.5, size / 1.5))
        symbol = (*(tread.front for tread in way.treads), *pairwise(walk), *barbs)
        return ElementShape(tuple(parts), symbol=symbol, walking_line=walk)


class Stair(ElementKind):
    required = ("start", "end")
    needs = "Stair needs a start and an end that differ"
    spec = ("start", "end", "shape", "turn", "railing", "width", "height", "color", "material")
    home = "Level"
    stays_clear_of = ("Wall", "Door", "Window", "Stair")

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        return element.is_complete and element["start"] != element["end"]

    def faults(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        return _faults(element)

    def reach(self, element: Element) -> Iterable[Box]:
        line, width = element.line, abs(element["width"])
        if element["shape"] == "straight":
            return [box_around(element, line.band(width / 2), NEAR)]
        # Its height isn't known here, so this allows for any count of steps in the upper flight.
        steps = element.values.get("steps", MOST_STEPS) / max(element.values.get("turnAt", 1), 1)
        flights = max(steps, 1) if "turnAt" in element.values else 1
        far = 1.5 * (line.length * flights + 2 * width)
        x, z = line.end
        return [box_around(element, rectangle(x - far, z - far, x + far, z + far), NEAR)]

    def recipe(self, element: Element, around: Neighbourhood) -> StairRecipe | None:
        return recipe_of(element, around)

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        if not (recipe := self.recipe(element, around)):
            return {"length": scale.length(element.line), "area": 0, "volume": 0}
        way = recipe.stairway()
        walk = ((x, z) for x, _, z in way.walking_line)
        return {
            "length": sum(scale.length(Line(a, b)) for a, b in pairwise(walk)),
            "area": sum(abs(signed_area(tread.outline)) for tread in way.treads) * scale.floor,
            "volume": recipe.steps().volume() * scale.volume,
        }


def _faults(stair: Element) -> Iterator[str]:
    shape, length, width = stair["shape"], stair.line.length, stair["width"]
    if shape in TURNING and length <= width + NEAR:
        yield (
            f"the stair's landing takes {width:g} m of the {length:.4g} m from its start to "
            "its end, which leaves no room for steps"
        )
    if shape in WINDING and length < width / 2 + NEAR:
        yield (
            f"a {shape} stair winds about its end, so its start must be more than half its "
            f"width, {width / 2:g} m, from there"
        )


def recipe_of(stair: Element, around: Neighbourhood) -> StairRecipe | None:
    height, width, sweep = rise_of(stair, around), stair["width"], min(stair["sweep"], MOST_SWEEP)
    if min(height, width, sweep) <= 0 or any(_faults(stair)):
        return None
    line, steps = stair.line, steps_of(stair, height)
    turn_at = max(1, min(stair.values.get("turnAt", math.ceil(steps / 2)), steps - 1))
    sizes = StairSizes(stair["shape"], line.length, width, height, steps, int(turn_at), sweep)
    frame = PlanFrame.along(line, 1 if stair["turn"] == "right" else -1)
    return StairRecipe(frame, sizes, stair["railing"], finish_of(stair))


def stairway_of(stair: Element, around: Neighbourhood) -> Stairway | None:
    """Its treads, landings and walking line in its own space, unless it can't be built."""
    recipe = recipe_of(stair, around)
    return recipe.stairway() if recipe else None


def steps_of(stair: Element, rise: float) -> int:
    fewest = 1 if stair["shape"] == "straight" else 2
    return int(max(fewest, min(stair.values.get("steps", round(rise / RISER)), MOST_STEPS)))


def rise_of(stair: Element, around: Neighbourhood) -> float:
    """How high it climbs: its own height, or else up to the next Level."""
    if "height" in stair.values:
        return float(stair["height"])
    floors = (frame.seen_from(stair.frame).floor for _, frame in around.storeys(stair))
    above = [floor for floor in floors if floor > max(stair.frame.inverse().floor, 0) + NEAR]
    return min(above, default=stair.frame.inverse().height(around.storey(stair)))


def wells_in(floor: Element, underside: float, around: Neighbourhood) -> Iterator[Polygon]:
    """The outline of each stair that comes up to a floor from below.

    All of the stair is left open, so the floor takes no headroom from any of its steps.
    """
    for stair, frame in around.near_on_any_level(floor, "Stair"):
        top = frame.height(rise_of(stair, around))
        if frame.floor < underside - NEAR < top and (way := stairway_of(stair, around)):
            yield from (tuple(map(frame.point, outline)) for outline in way.outlines)
