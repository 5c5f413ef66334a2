"""The plot, the storeys and the rooms of a building."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from editor_backend.scene.building.elements.kind import (
    ElementKind,
    ElementShape,
    Finish,
    Measures,
    Recipe,
    ShapePart,
    box_around,
)
from editor_backend.scene.building.elements.stair import wells_in
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Polygon,
    inner_point,
    signed_area,
)

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood

# A stair that comes up to within this of a Zone opens it, as it does the slab there.
_WELL_DEPTH = 0.2


class AreaRecipe(Recipe, frozen=True):
    role: str
    polygon: Polygon
    finish: Finish
    wells: tuple[Polygon, ...] = ()

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        area = solids.Region.even_odd([self.polygon]) - solids.covered_by(self.wells)
        part = ShapePart(self.role, solids.surface(area), self.finish, is_solid=False)
        label = inner_point(self.polygon), abs(signed_area(self.polygon))
        return ElementShape((part,), self.polygon, label if self.role == "zone" else None)


class _Area(ElementKind):
    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        from editor_backend.scene.building import solids

        polygon = element["polygon"]
        area = solids.Region.even_odd([polygon]).area()
        return {"area": area * scale.floor, "perimeter": scale.perimeter(polygon)}


class Site(_Area):
    is_built_in = False

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe:
        return AreaRecipe("site", element["polygon"], Finish(0x3B4049))


class Building(ElementKind):
    is_built_in = False


class Level(ElementKind):
    spec = ("height",)
    home = "Building"
    is_built_in = False


class Zone(_Area):
    required = ("polygon",)
    needs = "Zone needs a polygon"
    spec = ("polygon", "color")
    home = "Level"

    def reach(self, element: Element) -> Iterable[Box]:
        return [box_around(element, element["polygon"], NEAR)]

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe:
        wells = tuple(sorted(wells_in(element, -_WELL_DEPTH, around)))
        return AreaRecipe("zone", element["polygon"], Finish(element["color"]), wells)

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        found = super().measure(element, around, scale)
        height = max(around.storey(element), 0) * scale.volume / (scale.floor or 1)
        return found | {"volume": found["area"] * height}
