"""Things that stand in a building or hang on its walls."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from editor_backend.scene.building.elements.element import (
    Element,
    Finish,
    Measures,
    Part,
    Plan,
    Shape,
    finish_fields,
    finish_of,
    rectangle,
    size,
)
from editor_backend.scene.building.elements.wall import Hole
from editor_backend.scene.building.plane import (
    box_of,
)
from editor_backend.scene.schema.fields import Field

if TYPE_CHECKING:
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale


class BoxPlan(Plan, frozen=True):
    width: float
    height: float
    depth: float
    finish: Finish

    def build(self) -> Shape:
        from editor_backend.scene.building import solids

        x, z = self.width / 2, self.depth / 2
        box = solids.prism(solids.region(rectangle(-x, -z, x, z)), 0, self.height)
        return Shape((Part("item", solids.mesh_of(box), self.finish),))


class Furnishing(Element):
    description = "A box that stands on the origin, in place of a model."
    fields: ClassVar = {
        "width": size(),
        "height": size(),
        "depth": size(),
        **finish_fields(0xB8B2A7),
    }
    required = ("width", "height", "depth")
    needs = "Furnishing needs a width, a height and a depth"
    is_built_in = False

    def plan(self, piece: Piece, around: Neighbourhood) -> Plan | None:
        sizes = piece["width"], piece["height"], piece["depth"]
        return BoxPlan(*sizes, finish_of(piece)) if min(sizes) > 0 else None

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        area = piece["width"] * piece["depth"]
        return {"area": area * scale.floor, "volume": area * piece["height"] * scale.volume}


class WallMount(Element):
    description = "Moves with its parent Wall. `hole`, as [x,y] points of its own, cuts that wall."
    fields: ClassVar = {"hole": Field("polygon")}
    needs = "WallMount needs a Wall as its parent"
    is_built_in = False

    def is_whole(self, piece: Piece, around: Neighbourhood) -> bool:
        return around.host(piece) is not None

    def hole(self, piece: Piece, wall: Piece) -> Hole | None:
        corners = [piece.in_parent((x, y, 0)) for x, y in piece.values.get("hole", ())]
        return box_of((wall.line.locate((x, z))[0], y) for x, y, z in corners) if corners else None
