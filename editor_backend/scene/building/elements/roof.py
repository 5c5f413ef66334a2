"""A roof: the lowest of its slopes at each place, and the walls that close it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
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
from editor_backend.scene.building.elements.wall import height_of
from editor_backend.scene.building.plane import (
    Box,
    Line,
    Polygon,
    edges_of,
    is_convex,
    signed_area,
)
from editor_backend.scene.schema.building import WALL_COLOR

if TYPE_CHECKING:
    from editor_backend.scene.building import solids
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


STEEPEST = 1.45
# How far from an edge of the roof a wall may stand and still carry it.
BEARING = 0.5


class RoofRecipe(Recipe, frozen=True):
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

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        cover, walls = self.bodies()
        parts = [ShapePart("roof", solids.mesh_of(cover), self.finish)]
        if walls.volume() > 1e-9:
            parts.append(ShapePart("wall", solids.mesh_of(walls), self.wall_finish))
        return ElementShape(tuple(parts))


class Roof(ElementKind):
    required = ("polygon",)
    needs = "Roof needs a polygon"
    spec = ("polygon", "shape", "pitch", "overhang", "color", "material")
    home = "Level"

    def faults(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        faults = list(super().faults(element, around))
        yield from faults
        shape, pitch = element["shape"], element["pitch"]
        if shape != "flat" and not 0 < pitch <= STEEPEST:
            yield (
                f"Roof.pitch is in radians, above 0 and at most {STEEPEST}, not {pitch:g}. "
                "30 degrees is 0.5236"
            )
        if shape in ("gable", "hip") and not faults and not is_convex(element["polygon"]):
            yield (
                f"a {shape} roof can't cover a polygon with an inward corner. "
                "Give each rectangular wing a roof of its own, or use shed or flat"
            )

    def reach(self, element: Element) -> Iterable[Box]:
        return [
            box_around(element, (e.start, e.end), BEARING) for e in edges_of(element["polygon"])
        ]

    def recipe(self, element: Element, around: Neighbourhood) -> RoofRecipe | None:
        if any(element.range_faults()) or any(self.faults(element, around)):
            return None
        polygon = element["polygon"]
        base, half, wall_finish = bearing_of(element, around)
        slope = 0 if element["shape"] == "flat" else math.tan(element["pitch"])
        depth = element["thickness"] * math.hypot(1, slope)
        # The outer corner of a thick wall must not come through the covering.
        eaves = base + max(element["wallHeight"], half * slope - depth * 0.9)
        slopes = tuple(
            (-slope * e.dz, slope * e.dx, eaves + slope * e.locate((0, 0))[1])
            for e in _eaves(element)
        )
        finish = finish_of(element)
        return RoofRecipe(
            polygon, slopes, element["overhang"], depth, base, half, finish, wall_finish
        )

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        found = {"perimeter": scale.perimeter(element["polygon"])}
        if recipe := self.recipe(element, around):
            from editor_backend.scene.building import solids

            cover, _ = recipe.bodies()
            corners = (mesh := solids.mesh_of(cover)).positions[mesh.triangles]
            area = sum(scale.area(b - a, c - a) / 2 for a, b, c in corners if _faces_up(a, b, c))
            found |= {"area": area, "volume": cover.volume() * scale.volume}
        return found


def _faces_up(a: Sequence[float], b: Sequence[float], c: Sequence[float]) -> bool:
    return signed_area([(point[0], point[2]) for point in (a, b, c)]) < -1e-9


def eave_of(roof: Element) -> Line:
    """The edge that the main slope rises from, with the inside at its positive `v`."""
    edges = edges_of(roof["polygon"])
    edge = edges[0] if roof["eave"] == "first" else max(edges, key=lambda e: round(e.length, 3))
    return edge if signed_area(roof["polygon"]) > 0 else Line(edge.end, edge.start)


def _eaves(roof: Element) -> list[Line]:
    polygon, eave = roof["polygon"], eave_of(roof)
    if roof["shape"] == "hip":
        return edges_of(polygon if signed_area(polygon) > 0 else polygon[::-1])
    across = [eave.locate(point)[1] for point in polygon]
    near = Line(eave.point(0, min(across)), eave.point(1, min(across)))
    far = Line(eave.point(1, max(across)), eave.point(0, max(across)))
    return [near, far] if roof["shape"] == "gable" else [near]


def bearing_of(roof: Element, around: Neighbourhood) -> tuple[float, float, Finish]:
    """The top, the half thickness and the finish of the highest wall under its edges."""
    edges, found = edges_of(roof["polygon"]), []
    for wall in around.near(roof, "Wall"):
        frame = wall.frame.seen_from(roof.frame)
        if any(edge.shared_span(frame.line(wall.line), BEARING) for edge in edges):
            half = frame.width(wall.line, abs(wall["thickness"]) / 2)
            found.append((frame.height(height_of(wall, around)), half, finish_of(wall)))
    level_top = roof.frame.inverse().height(around.storey(roof))
    top, half, finish = max(found, default=(level_top, 0.05, Finish(WALL_COLOR)))
    # The walls say where it sits before its own Transform moves it.
    return roof.values.get("elevation", top + roof.pose[7] / (roof.pose[5] or 1)), half, finish
