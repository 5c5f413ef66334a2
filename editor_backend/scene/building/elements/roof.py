"""A roof: the lowest of its slopes at each place, and the walls that close it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar

from editor_backend.scene.building.elements.element import (
    Element,
    Finish,
    Measures,
    Part,
    Plan,
    Shape,
    box_around,
    distance,
    finish_fields,
    finish_of,
    size,
)
from editor_backend.scene.building.elements.wall import Wall, height_of
from editor_backend.scene.building.plane import (
    Box,
    Line,
    Polygon,
    edges_of,
    is_convex,
    signed_area,
)
from editor_backend.scene.schema.fields import Field

if TYPE_CHECKING:
    from editor_backend.scene.building import solids
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale


STEEPEST = 1.45
# How far from an edge of the roof a wall may stand and still carry it.
BEARING = 0.5


class RoofPlan(Plan, frozen=True):
    polygon: Polygon
    # Each is y = ax + bz + c, on the underside.
    slopes: tuple[tuple[float, float, float], ...]
    overhang: float
    depth: float
    base: float
    wall_half: float
    finish: Finish
    wall_finish: Finish

    def bodies(self) -> tuple[solids.Solid, solids.Solid]:
        """The covering, and the walls from the base up to it."""
        from editor_backend.scene.building import solids

        plan = solids.region(self.polygon)
        cover = solids.grown(plan, max(self.overhang, self.wall_half))
        x0, z0, x1, z1 = cover.bounds()
        heights = [a * x + b * z + c for a, b, c in self.slopes for x in (x0, x1) for z in (z0, z1)]
        top = max(heights) + self.depth + 1
        block = solids.prism(cover, min(heights) - 1, top)
        under = solids.beneath(
            solids.prism(solids.grown(cover, 1), min(heights) - 2, top), self.slopes
        )
        ring = solids.grown(plan, self.wall_half) - solids.grown(plan, -self.wall_half)
        walls = solids.beneath(solids.prism(ring, self.base, top), self.slopes)
        return solids.beneath(block, self.slopes, self.depth) - under, walls

    def build(self) -> Shape:
        from editor_backend.scene.building import solids

        cover, walls = self.bodies()
        parts = [Part("roof", solids.mesh_of(cover), self.finish)]
        if walls.volume() > 1e-9:
            parts.append(Part("wall", solids.mesh_of(walls), self.wall_finish))
        return Shape(tuple(parts))


class Roof(Element):
    description = (
        "Covers a polygon of [x,z] points. pitch is in radians, from the longest or the first edge "
        "(eave). Without an elevation it sits on its Level's walls. wallHeight raises it further."
    )
    fields: ClassVar = {
        "polygon": Field("polygon"),
        "shape": Field("enum", "gable", ("gable", "hip", "shed", "flat")),
        "pitch": Field("number", 0.6, unit="rad"),
        "overhang": distance(0.3, least=0),
        "thickness": size(0.1),
        "eave": Field("enum", "longest", ("longest", "first")),
        "elevation": distance(),
        "wallHeight": distance(0, least=0),
        **finish_fields(0xA5533F),
    }
    required = ("polygon",)
    needs = "Roof needs a polygon"
    spec = ("polygon", "shape", "pitch", "overhang", "color", "material")
    home = "Level"

    def faults(self, piece: Piece, around: Neighbourhood) -> Iterator[str]:
        faults = list(super().faults(piece, around))
        yield from faults
        shape, pitch = piece["shape"], piece["pitch"]
        if shape != "flat" and not 0 < pitch <= STEEPEST:
            yield (
                f"Roof.pitch is in radians, above 0 and at most {STEEPEST}, not {pitch:g}. "
                "30 degrees is 0.5236"
            )
        if shape in ("gable", "hip") and not faults and not is_convex(piece["polygon"]):
            yield (
                f"a {shape} roof can't cover a polygon with an inward corner. "
                "Give each rectangular wing a roof of its own, or use shed or flat"
            )

    def reach(self, piece: Piece) -> Iterable[Box]:
        return [box_around(piece, (e.start, e.end), BEARING) for e in edges_of(piece["polygon"])]

    def plan(self, piece: Piece, around: Neighbourhood) -> RoofPlan | None:
        if any(piece.range_faults()) or any(self.faults(piece, around)):
            return None
        polygon = piece["polygon"]
        base, half, wall_finish = bearing_of(piece, around)
        slope = 0 if piece["shape"] == "flat" else math.tan(piece["pitch"])
        depth = piece["thickness"] * math.hypot(1, slope)
        # The outer corner of a thick wall must not come through the covering.
        eaves = base + max(piece["wallHeight"], half * slope - depth * 0.9)
        slopes = tuple(
            (-slope * e.dz, slope * e.dx, eaves + slope * e.locate((0, 0))[1])
            for e in _eaves(piece)
        )
        finish = finish_of(piece)
        return RoofPlan(polygon, slopes, piece["overhang"], depth, base, half, finish, wall_finish)

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        found = {"perimeter": scale.perimeter(piece["polygon"])}
        if plan := self.plan(piece, around):
            from editor_backend.scene.building import solids

            cover, _ = plan.bodies()
            corners = (mesh := solids.mesh_of(cover)).positions[mesh.triangles]
            area = sum(scale.area(b - a, c - a) / 2 for a, b, c in corners if _faces_up(a, b, c))
            found |= {"area": area, "volume": cover.volume() * scale.volume}
        return found


def _faces_up(a: Sequence[float], b: Sequence[float], c: Sequence[float]) -> bool:
    return signed_area([(point[0], point[2]) for point in (a, b, c)]) < -1e-9


def eave_of(roof: Piece) -> Line:
    """The edge that the main slope rises from, with the inside at its positive `v`."""
    edges = edges_of(roof["polygon"])
    edge = edges[0] if roof["eave"] == "first" else max(edges, key=lambda e: round(e.length, 3))
    return edge if signed_area(roof["polygon"]) > 0 else Line(edge.end, edge.start)


def _eaves(roof: Piece) -> list[Line]:
    polygon, eave = roof["polygon"], eave_of(roof)
    if roof["shape"] == "hip":
        return edges_of(polygon if signed_area(polygon) > 0 else polygon[::-1])
    across = [eave.locate(point)[1] for point in polygon]
    near = Line(eave.point(0, min(across)), eave.point(1, min(across)))
    far = Line(eave.point(1, max(across)), eave.point(0, max(across)))
    return [near, far] if roof["shape"] == "gable" else [near]


def bearing_of(roof: Piece, around: Neighbourhood) -> tuple[float, float, Finish]:
    """The top, the half thickness and the finish of the highest wall under its edges."""
    edges, found = edges_of(roof["polygon"]), []
    for wall in around.near(roof, "Wall"):
        frame = wall.frame.seen_from(roof.frame)
        if any(edge.shared_span(frame.line(wall.line), BEARING) for edge in edges):
            half = frame.width(wall.line, abs(wall["thickness"]) / 2)
            found.append((frame.height(height_of(wall, around)), half, finish_of(wall)))
    level_top = roof.frame.inverse().height(around.storey(roof))
    top, half, finish = max(found, default=(level_top, 0.05, Finish(Wall.fields["color"].default)))
    # The walls say where it sits before its own Transform moves it.
    return roof.values.get("elevation", top + roof.pose[7] / (roof.pose[5] or 1)), half, finish
