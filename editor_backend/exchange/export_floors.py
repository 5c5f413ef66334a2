"""Trims surfaces that lie in the plane of a floor, which would flicker in a game."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.mesh import Mesh, Part
from editor_backend.scene.building.element import elements_in
from editor_backend.scene.building.plane import NEAR, PlanFrame, Polygon, box_of
from editor_backend.scene.transforms import Matrix

# For the role of a part, the traits whose floors cover it.
_COVERS = {"site": ("Slab", "Zone"), "zone": ("Slab",), "wall": ("Slab",)}
_SUNK_METRES = 0.01
# A polygon, then its holes.
_Outline = tuple[Polygon, ...]


class Floors:
    """The Slabs and Zones among some building parts, each given by its traits and world matrix."""

    def __init__(self, built: Sequence[tuple[Json, Matrix]]) -> None:
        # Equal instances go on sharing their meshes.
        self._trimmed_mesh = cache(_trimmed_mesh)
        self._outlines: list[tuple[str, _Outline]] = []
        rows = []
        for traits, world in built:
            frame = PlanFrame.of(world)
            for kind, values in elements_in(traits) if frame else ():
                if frame and kind.name in _COVERS["site"] and "polygon" in values:
                    rings = values["polygon"], *values.get("holes", ())
                    outline = tuple(tuple(map(frame.point, ring)) for ring in rings)
                    self._outlines.append((kind.name, outline))
                    bottom = frame.height(-values.get("thickness", 0))
                    rows.append((*box_of(outline[0]), bottom, frame.floor))
        self._boxes = np.array(rows).reshape(-1, 6).T

    def trimmed(self, parts: list[Part], world: Matrix) -> list[Part]:
        """The parts less what floors cover of them. It is the same list if they cover nothing."""
        frame, left = PlanFrame.of(world), list(parts)
        for at, part in enumerate(parts):
            covers = _COVERS.get(part.role)
            if frame and covers and (outlines := self._over(part.mesh, frame, covers, part.solid)):
                left[at] = part._replace(mesh=self._trimmed_mesh(part.mesh, part.role, outlines))
        return parts if left == parts else [part for part in left if len(part.mesh.triangles)]

    def _over(
        self, mesh: Mesh, frame: PlanFrame, traits: Sequence[str], is_solid: bool
    ) -> tuple[_Outline, ...]:
        """The outlines, in the mesh's space, of the floors that hold a surface or a solid's top."""
        x0, z0, x1, z1, bottom, top = self._boxes
        y = frame.height(mesh.positions[:, 1].max())
        low_x, low_z, high_x, high_z = box_of(frame.point((x, z)) for x, _, z in mesh.positions)
        meets = (x0 < high_x) & (low_x < x1) & (z0 < high_z) & (low_z < z1)
        found = np.flatnonzero(
            meets & ((top if is_solid else bottom) - NEAR < y) & (y < top + NEAR)
        )
        back = frame.inverse().point
        return tuple(
            tuple(tuple((round(x, 6), round(z, 6)) for x, z in map(back, ring)) for ring in outline)
            for trait, outline in map(self._outlines.__getitem__, found)
            if trait in traits
        )


def _trimmed_mesh(mesh: Mesh, role: str, outlines: tuple[_Outline, ...]) -> Mesh:
    """A surface loses what is covered, and a wall's covered top ends inside the slab."""
    from editor_backend.scene.building import solids

    floors = {polygon: solids.region(polygon, holes) for polygon, *holes in outlines}
    if role == "wall":
        wall, top = solids.solid_of(mesh), mesh.positions[:, 1].max()
        sunk = (solids.prism(floor, top - _SUNK_METRES, top + 1) for floor in floors.values())
        left = wall - solids.union(sunk)
        return mesh if left.is_empty() else solids.mesh_of(left)
    area = solids.Region.even_odd(list(mesh.positions[mesh.triangles][..., ::2]))
    # A hole stays open, unless the whole surface is in it, as a courtyard is.
    met = (polygon for polygon, floor in floors.items() if (area ^ floor).area() > 1e-6)
    return solids.surface(area - solids.covered_by(met))
