"""A fence or a railing."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from editor_backend.scene.building.elements.kind import (
    ElementKind,
    ElementShape,
    Finish,
    Measures,
    Recipe,
    ShapePart,
    finish_of,
)
from editor_backend.scene.building.elements.wall import centre_line, curve_faults
from editor_backend.scene.building.plane import NEAR, Line, Point

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


class FenceRecipe(Recipe, frozen=True):
    path: tuple[Point, ...]
    style: str
    height: float
    thickness: float
    finish: Finish

    def build(self) -> ElementShape:
        from editor_backend.scene.building import railings, solids

        path = [(x, 0, z) for x, z in self.path]
        solid = railings.railing(path, self.style, self.height, self.thickness)
        return ElementShape((ShapePart("fence", solids.mesh_of(solid), self.finish),))


class Fence(ElementKind):
    needs = "Fence needs a start and an end that differ, or a path"
    spec = ("start", "end", "curve", "style", "height", "thickness", "color", "material")
    home = "Level"

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        return any(Line(a, b).length > NEAR for a, b in pairwise(path_of(element)))

    def faults(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        if "path" not in element.values:
            yield from curve_faults(element)

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe | None:
        sizes = element["height"], element["thickness"]
        if min(sizes) <= 0:
            return None
        return FenceRecipe(path_of(element), element["style"], *sizes, finish_of(element))

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        length = sum(scale.length(Line(a, b)) for a, b in pairwise(path_of(element)))
        return {"length": length, "area": length * max(element["height"], 0) * scale.up}


def path_of(fence: Element) -> tuple[Point, ...]:
    if "path" in fence.values:
        return tuple(fence["path"])
    return centre_line(fence).points() if fence.values.keys() >= {"start", "end"} else ()
