"""A roof: its slopes, and the walls that close it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from editor_backend.errors import coded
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
from editor_backend.scene.building.elements.wall import finish_on, half_thickness, height_of
from editor_backend.scene.building.plane import (
    Box,
    Line,
    Point,
    Polygon,
    edges_of,
    is_convex,
    oriented,
    signed_area,
)
from editor_backend.scene.building.slopes import hip_faces, rise_at, straightened, with_gables
from editor_backend.scene.schema.building import WALL_COLOR

if TYPE_CHECKING:
    from editor_backend.mesh import Mesh
    from editor_backend.scene.building import solids
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood


STEEPEST = 1.45
# How far from an edge of the roof a wall may stand and still carry it.
BEARING = 0.5
# The work for a hip or gable roof with inward corners grows with the square of its corners.
MOST_CORNERS = 300


class RoofRecipe(Recipe, frozen=True):
    # The inside is at each edge's positive `v`.
    polygon: Polygon
    shape: str
    eave: tuple[Point, Point]
    slope: float
    # The height of the underside above the polygon's edge.
    eaves: float
    overhang: float
    depth: float
    base: float
    wall_half: float
    finish: Finish
    wall_finish: Finish

    def underside(self) -> Mesh:
        from editor_backend.scene.building import solids

        cover = solids.grown(solids.region(self.polygon), max(self.overhang, self.wall_half))
        if self.shape in ("hip", "gable") and not is_convex(self.polygon):
            return self._over_wings(cover)
        # Each is y = ax + bz + c, and the roof is the lowest of them at each place.
        slope, (x0, z0, x1, z1) = self.slope, cover.bounds()
        planes = [
            (-slope * e.dz, slope * e.dx, self.eaves + slope * e.locate((0, 0))[1])
            for e in self._eave_lines()
        ]
        heights = [a * x + b * z + c for a, b, c in planes for x in (x0, x1) for z in (z0, z1)]
        block = solids.prism(cover, min(heights) - 1, max(heights) + 1)
        return solids.top_of(solids.beneath(block, planes))

    def _eave_lines(self) -> list[Line]:
        if self.shape == "hip":
            return edges_of(self.polygon)
        eave = Line(*self.eave)
        across = [eave.locate(point)[1] for point in self.polygon]
        near = Line(eave.point(0, min(across)), eave.point(1, min(across)))
        far = Line(eave.point(1, max(across)), eave.point(0, max(across)))
        return [near, far] if self.shape == "gable" else [near]

    def _over_wings(self, cover: solids.Region) -> Mesh:
        from editor_backend.scene.building import solids

        outlines = (tuple(map(tuple, ring.tolist())) for ring in cover.to_polygons())
        faces = hip_faces([straightened(outline) for outline in outlines])
        # The overhang may swallow a short side, so the lowest place on the walls sets the height.
        middles = (edge.point(edge.length / 2) for edge in edges_of(self.polygon))
        lowest = min(rise_at(faces, [*self.polygon, *middles]), default=0)
        if self.shape == "gable":
            faces = with_gables(faces, Line(*self.eave))
        return solids.sheet_of(
            [(x, self.eaves + self.slope * (rise - lowest), z) for x, z, rise in face]
            for face in faces
        )

    def bodies(self) -> tuple[solids.Solid, solids.Solid]:
        """The covering, and the walls from the base up to it."""
        from editor_backend.scene.building import solids

        sheet, plan = self.underside(), solids.region(self.polygon)
        if not len(sheet.triangles):
            return solids.Solid(), solids.Solid()
        heights = sheet.positions[:, 1]
        attic = solids.between(sheet, min(heights.min(), self.base) - 1, heights)
        ring = solids.grown(plan, self.wall_half) - solids.grown(plan, -self.wall_half)
        walls = solids.prism(ring, self.base, heights.max() + 1) ^ attic
        return solids.between(sheet, heights, heights + self.depth), walls

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        cover, walls = self.bodies()
        parts = [ShapePart("roof", solids.mesh_of(cover), self.finish)]
        if walls.volume() > 1e-6:
            parts.append(ShapePart("wall", solids.mesh_of(walls), self.wall_finish))
        return ElementShape(tuple(parts))


class Roof(ElementKind):
    required = ("polygon",)
    needs = "Roof needs a polygon"
    spec = ("polygon", "shape", "pitch", "overhang", "color", "material")
    home = "Level"

    def faults(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        yield from super().faults(element, around)
        shape, pitch = element["shape"], element["pitch"]
        if shape != "flat" and not 0 < pitch <= STEEPEST:
            yield coded(
                "wrong_pitch",
                f"Roof.pitch is in radians, above 0 and at most {STEEPEST}, not {pitch:g}. "
                "30 degrees is 0.5236",
                maximum=STEEPEST,
            )
        corners = straightened(with_bays(element, around))
        if shape in ("gable", "hip") and len(corners) > MOST_CORNERS and not is_convex(corners):
            yield f"a {shape} roof with inward corners can have {MOST_CORNERS} corners at most"

    def reach(self, element: Element) -> Iterable[Box]:
        return [
            box_around(element, (e.start, e.end), BEARING) for e in edges_of(element["polygon"])
        ]

    def recipe(self, element: Element, around: Neighbourhood) -> RoofRecipe | None:
        if any(element.range_faults()) or any(self.faults(element, around)):
            return None
        polygon, eave = straightened(with_bays(element, around)), eave_of(element)
        base, half, wall_finish = bearing_of(element, around)
        slope = 0 if element["shape"] == "flat" else math.tan(element["pitch"])
        depth = element["thickness"] * math.hypot(1, slope)
        # The outer corner of a thick wall must not come through the covering.
        eaves = base + max(element["wallHeight"], half * slope - depth * 0.9)
        return RoofRecipe(
            oriented(polygon), element["shape"],
            (eave.start, eave.end), slope, eaves, element["overhang"], depth, base, half,
            finish_of(element), wall_finish,
        )  # fmt: skip

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        found = {"perimeter": scale.perimeter(with_bays(element, around))}
        if recipe := self.recipe(element, around):
            sheet = recipe.underside()
            corners = sheet.positions[sheet.triangles]
            covered = sum(abs(signed_area(triangle[:, ::2])) for triangle in corners)
            area = sum(scale.area(b - a, c - a) / 2 for a, b, c in corners)
            found |= {"area": area, "volume": float(covered) * recipe.depth * scale.volume}
        return found


def eave_of(roof: Element) -> Line:
    """The edge that the main slope rises from, with the inside at its positive `v`."""
    edges = edges_of(straightened(roof["polygon"])) or [Line((0, 0), (1, 0))]
    edge = edges[0] if roof["eave"] == "first" else max(edges, key=lambda e: round(e.length, 3))
    return edge if signed_area(roof["polygon"]) > 0 else Line(edge.end, edge.start)


def bearing_of(roof: Element, around: Neighbourhood) -> tuple[float, float, Finish]:
    """The top, the half thickness and the outer finish of the highest wall under its edges."""
    polygon, found = straightened(roof["polygon"]), []
    edges = edges_of(oriented(polygon))
    for wall in around.near(roof, "Wall"):
        frame = wall.frame.seen_from(roof.frame)
        line = frame.line(wall.line)
        if edge := next((edge for edge in edges if edge.shared_span(line, BEARING)), None):
            half = frame.width(wall.line, half_thickness(wall))
            is_with_edge = (edge.cosine(line)) * frame.area > 0
            finish = finish_on(wall, "left" if is_with_edge else "right")
            found.append((frame.height(height_of(wall, around)), half, finish))
    level_top = roof.frame.inverse().height(around.storey(roof))
    top, half, finish = max(found, default=(level_top, 0.05, Finish(WALL_COLOR)))
    # The walls say where it sits before its own Transform moves it.
    return roof.values.get("elevation", top + roof.pose[7] / (roof.pose[5] or 1)), half, finish
