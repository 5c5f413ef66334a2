"""Things that stand in a building or hang on its walls."""

from __future__ import annotations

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
from editor_backend.scene.building.elements.wall import Hole, centre_line
from editor_backend.scene.building.plane import box_of, rectangle

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


class BoxRecipe(Recipe, frozen=True):
    width: float
    height: float
    depth: float
    finish: Finish

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        x, z = self.width / 2, self.depth / 2
        box = solids.prism(solids.region(rectangle(-x, -z, x, z)), 0, self.height)
        return ElementShape((ShapePart("item", solids.mesh_of(box), self.finish),))


class Furnishing(ElementKind):
    required = ("width", "height", "depth")
    needs = "Furnishing needs a width, a height and a depth"
    spec = ("width", "height", "depth", "color", "material")
    home = "Level"
    is_built_in = False

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe | None:
        sizes = element["width"], element["height"], element["depth"]
        return BoxRecipe(*sizes, finish_of(element)) if min(sizes) > 0 else None

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        area = element["width"] * element["depth"]
        return {"area": area * scale.floor, "volume": area * element["height"] * scale.volume}


class WallMount(ElementKind):
    needs = "WallMount needs a Wall as its parent"
    is_built_in = False

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        return around.host(element) is not None

    def hole(self, element: Element, wall: Element) -> Hole | None:
        corners = [element.in_parent((x, y, 0)) for x, y in element.values.get("hole", ())]
        centre = centre_line(wall)
        return box_of((centre.locate((x, z))[0], y) for x, y, z in corners) if corners else None
