"""The plot, the storeys and the rooms of a building."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from editor_backend.scene.building.elements.element import (
    LEVEL_HEIGHT,
    Element,
    Finish,
    Measures,
    Part,
    Plan,
    Shape,
    box_around,
    size,
)
from editor_backend.scene.building.elements.stair import wells_in
from editor_backend.scene.building.plane import (
    NEAR,
    Box,
    Polygon,
    inner_point,
    signed_area,
)
from editor_backend.scene.schema.fields import Field

if TYPE_CHECKING:
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale

# A stair that comes up to within this of a Zone opens it, as it does the slab there.
_WELL_DEPTH = 0.2


class Surface(Plan, frozen=True):
    role: str
    polygon: Polygon
    finish: Finish
    wells: tuple[Polygon, ...] = ()

    def build(self) -> Shape:
        from editor_backend.scene.building import solids

        area = solids.Region.even_odd([self.polygon]) - solids.covered_by(self.wells)
        part = Part(self.role, solids.surface(area), self.finish, is_solid=False)
        label = inner_point(self.polygon), abs(signed_area(self.polygon))
        return Shape((part,), self.polygon, label if self.role == "zone" else None)


class _Area(Element):
    is_strict = False

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        from editor_backend.scene.building import solids

        polygon = piece["polygon"]
        area = solids.Region.even_odd([polygon]).area()
        return {"area": area * scale.floor, "perimeter": scale.perimeter(polygon)}


class Site(_Area):
    description = "The plot, as [x,z] points."
    fields: ClassVar = {"polygon": Field("polygon", [[-15, -15], [15, -15], [15, 15], [-15, 15]])}
    is_built_in = False

    def plan(self, piece: Piece, around: Neighbourhood) -> Plan:
        return Surface("site", piece["polygon"], Finish(0x3B4049))


class Building(Element):
    description = "Holds Levels."
    is_built_in = False
    is_strict = False


class Level(Element):
    description = "A storey. Its Transform.y is its floor."
    fields: ClassVar = {"level": Field("number", 0), "height": size(LEVEL_HEIGHT)}
    spec = ("height",)
    home = "Building"
    is_built_in = False
    is_strict = False


class Zone(_Area):
    description = "A floor area, as [x,z] points. With shareWalls it reuses its neighbours' walls."
    fields: ClassVar = {
        "polygon": Field("polygon"),
        "color": Field("color", 0x3B82F6),
        "shareWalls": Field("boolean", False, lenient=True),
    }
    required = ("polygon",)
    needs = "Zone needs a polygon"
    spec = ("polygon", "color")
    home = "Level"

    def reach(self, piece: Piece) -> Iterable[Box]:
        return [box_around(piece, piece["polygon"], NEAR)]

    def plan(self, piece: Piece, around: Neighbourhood) -> Plan:
        wells = tuple(sorted(wells_in(piece, -_WELL_DEPTH, around)))
        return Surface("zone", piece["polygon"], Finish(piece["color"]), wells)

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        found = super().measure(piece, around, scale)
        height = max(around.storey(piece), 0) * scale.volume / (scale.floor or 1)
        return found | {"volume": found["area"] * height}
