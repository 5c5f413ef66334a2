"""Slabs and ceilings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from editor_backend.scene.building.bays import with_bays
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
from editor_backend.scene.building.elements.stair import wells_in
from editor_backend.scene.building.plane import NEAR, Box, Polygon, Span, polygon_fault

if TYPE_CHECKING:
    from editor_backend.scene.building import solids
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


class FloorRecipe(Recipe, frozen=True):
    role: str
    polygon: Polygon
    holes: tuple[Polygon, ...]
    bottom: float
    top: float
    finish: Finish

    def region(self) -> solids.Region:
        from editor_backend.scene.building import solids

        return solids.region(self.polygon, self.holes)

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        mesh = solids.mesh_of(solids.prism(self.region(), self.bottom, self.top))
        return ElementShape((ShapePart(self.role, mesh, self.finish),))


class _Floor(ElementKind):
    required = ("polygon",)

    def heights(self, element: Element, around: Neighbourhood) -> Span:
        raise NotImplementedError

    def faults(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        yield from super().faults(element, around)
        for number, hole in enumerate(element["holes"]):
            if fault := polygon_fault(hole):
                yield f"{self.name}.holes[{number}] {fault}"

    def reach(self, element: Element) -> Iterable[Box]:
        return [box_around(element, element["polygon"], NEAR)]

    def recipe(self, element: Element, around: Neighbourhood) -> FloorRecipe | None:
        bottom, top = self.heights(element, around)
        if top <= bottom:
            return None
        holes = (*element["holes"], *sorted(wells_in(element, bottom, around)))
        return FloorRecipe(
            self.name.lower(), with_bays(element, around), holes, bottom, top, finish_of(element)
        )

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        recipe = self.recipe(element, around)
        area = recipe.region().area() if recipe else 0
        return {
            "area": area * scale.floor,
            "perimeter": scale.perimeter(with_bays(element, around)),
            "volume": area * element["thickness"] * scale.volume,
        }


class Slab(_Floor):
    needs = "Slab needs a polygon"
    spec = ("polygon", "holes", "thickness", "color", "material")
    home = "Level"

    def heights(self, element: Element, around: Neighbourhood) -> Span:
        return -element["thickness"], 0


class Ceiling(_Floor):
    needs = "Ceiling needs a polygon"
    spec = ("polygon", "holes", "height", "thickness", "color", "material")
    home = "Level"

    def heights(self, element: Element, around: Neighbourhood) -> Span:
        top = element.values.get("height", around.storey(element))
        return top - element["thickness"], top
