"""Closed meshes made by extruding and cutting. It is slow to import, so import it where used."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold, ManifoldError, Mesh64, OpType, triangulate

from editor_backend.mesh import Mesh
from editor_backend.scene.building.plane import Line, Polygon, signed_area

Solid: TypeAlias = Manifold
Region: TypeAlias = CrossSection
Unbuildable = ManifoldError
Plane = tuple[float, float, float]


def region(polygon: Polygon, less: Iterable[Polygon] = ()) -> Region:
    """Any part of an outline that runs against the rest is left out."""
    whole = CrossSection([polygon if signed_area(polygon) > 0 else polygon[::-1]])
    return CrossSection.batch_boolean([whole, *map(region, less)], OpType.Subtract)


def covered_by(polygons: Iterable[Polygon]) -> Region:
    return CrossSection.batch_boolean(list(map(region, polygons)), OpType.Add)


def grown(area: Region, distance: float) -> Region:
    return area.offset(distance, JoinType.Miter, 8) if distance else area


def prism(area: Region, bottom: float, top: float) -> Solid:
    """A region of the plan, between two heights."""
    if not 0 < top - bottom < math.inf:
        return Manifold()
    return area.extrude(top - bottom).transform(((1, 0, 0, 0), (0, 0, 1, bottom), (0, 1, 0, 0)))


def panel(area: Region, depth: float) -> Solid:
    """A region of x and y, centred on z = 0."""
    return area.extrude(depth).translate((0, 0, -depth / 2))


def union(solids: Iterable[Solid]) -> Solid:
    return Manifold.batch_boolean(list(solids), OpType.Add)


def along(solid: Solid, line: Line) -> Solid:
    """Moves a solid that was made along x onto the line."""
    (x, z), dx, dz = line.start, line.dx, line.dz
    return solid.transform(((dx, 0, -dz, x), (0, 1, 0, 0), (dz, 0, dx, z)))


def beneath(solid: Solid, planes: Iterable[Plane], lift: float = 0) -> Solid:
    """What is under every plane y = ax + bz + c + lift."""
    for a, b, c in planes:
        solid = solid.trim_by_plane((a, -1, b), -(c + lift) / (a * a + b * b + 1) ** 0.5)
    return solid


def posed(solid: Solid, matrix: Sequence[float]) -> Solid:
    return solid.transform(np.reshape(matrix, (3, 4)).astype(float))


def mesh_of(solid: Solid) -> Mesh:
    made = solid.as_original().simplify().to_mesh64()
    return Mesh(np.array(made.vert_properties[:, :3]), made.tri_verts.astype(np.int32))


def solid_of(mesh: Mesh) -> Solid:
    """Empty unless the mesh is closed."""
    return Manifold(Mesh64(np.array(mesh.positions, float), mesh.triangles.astype(np.uint64)))


def surface(area: Region) -> Mesh:
    """Flat at y = 0, facing up."""
    outlines = area.to_polygons()
    corners = np.concatenate(outlines) if outlines else np.empty((0, 2))
    return Mesh(np.insert(corners, 1, 0, axis=1), np.array(triangulate(outlines)[:, ::-1]))
