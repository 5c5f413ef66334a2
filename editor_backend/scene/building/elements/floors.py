"""Slabs and ceilings."""

from __future__ import annotations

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
from editor_backend.scene.building.elements.stair import wells_in
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Polygon,
    Span,
    polygon_fault,
)
from editor_backend.scene.schema.fields import Field

if TYPE_CHECKING:
    from editor_backend.scene.building import solids
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale


class FloorPlan(Plan, frozen=True):
    role: str
    polygon: Polygon
    holes: tuple[Polygon, ...]
    bottom: float
    top: float
    finish: Finish

    def region(self) -> solids.Region:
        from editor_backend.scene.building import solids

        return solids.region(self.polygon, self.holes)

    def build(self) -> Shape:
        from editor_backend.scene.building import solids

        mesh = solids.mesh_of(solids.prism(self.region(), self.bottom, self.top))
        return Shape((Part(self.role, mesh, self.finish),))


class _Floor(Element):
    required = ("polygon",)

    def heights(self, piece: Piece, around: Neighbourhood) -> Span:
        raise NotImplementedError

    def faults(self, piece: Piece, around: Neighbourhood) -> Iterator[str]:
        yield from super().faults(piece, around)
        for number, hole in enumerate(piece["holes"]):
            if fault := polygon_fault(hole):
                yield f"{self.name}.holes[{number}] {fault}"

    def reach(self, piece: Piece) -> Iterable[Box]:
        return [box_around(piece, piece["polygon"], NEAR)]

    def plan(self, piece: Piece, around: Neighbourhood) -> FloorPlan | None:
        bottom, top = self.heights(piece, around)
        if top <= bottom:
            return None
        holes = (*piece["holes"], *sorted(wells_in(piece, bottom, around)))
        return FloorPlan(self.name.lower(), piece["polygon"], holes, bottom, top, finish_of(piece))

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        plan = self.plan(piece, around)
        area = plan.region().area() if plan else 0
        return {
            "area": area * scale.floor,
            "perimeter": scale.perimeter(piece["polygon"]),
            "volume": area * piece["thickness"] * scale.volume,
        }


class Slab(_Floor):
    description = "A floor, with its top at the origin. A Stair that comes up to it opens it."
    fields: ClassVar = {
        "polygon": Field("polygon"),
        "holes": Field("polygons", []),
        "thickness": size(0.2),
        **finish_fields(0xCFC8BA),
    }
    needs = "Slab needs a polygon"
    spec = ("polygon", "holes", "thickness", "color", "material")
    home = "Level"

    def heights(self, piece: Piece, around: Neighbourhood) -> Span:
        return -piece["thickness"], 0


class Ceiling(_Floor):
    description = "A thin lid with its top at `height`, or else at the top of its Level."
    fields: ClassVar = {
        "polygon": Field("polygon"),
        "holes": Field("polygons", []),
        "height": size(),
        "thickness": size(0.01),
        **finish_fields(0xF7F5F0),
    }
    needs = "Ceiling needs a polygon"

    def heights(self, piece: Piece, around: Neighbourhood) -> Span:
        top = piece.values.get("height", around.storey(piece))
        return top - piece["thickness"], top
