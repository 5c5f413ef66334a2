"""Closed meshes made by extruding and cutting. It is slow to import, so import it where used."""

import math
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold, ManifoldError, Mesh64, OpType, triangulate

from editor_backend.mesh import Array, Mesh
from editor_backend.scene.building.plane import Line, PlanFrame, Polygon, oriented

Solid: TypeAlias = Manifold
Region: TypeAlias = CrossSection
Unbuildable = ManifoldError
Plane = tuple[float, float, float]


def region(polygon: Polygon, less: Iterable[Polygon] = ()) -> Region:
    """The area within a polygon, less others. A part that winds against the rest is left out."""
    whole = CrossSection([oriented(polygon)])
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


def beam(line: Line, width: float, bottom: float, top: float, climb: float = 0) -> Solid:
    """A box along the line, whose far end is higher by `climb`."""
    (x, z), (x1, z1), across = line.start, line.end, (-line.dz * width, line.dx * width)
    return Manifold.cube().transform(
        (
            (x1 - x, 0, across[0], x - across[0] / 2),
            (climb, top - bottom, 0, bottom),
            (z1 - z, 0, across[1], z - across[1] / 2),
        )
    )


def union(solids: Iterable[Solid]) -> Solid:
    return Manifold.batch_boolean(list(solids), OpType.Add)


def along(solid: Solid, line: Line) -> Solid:
    """Moves a solid that was made along x onto the line."""
    return posed(solid, PlanFrame.along(line).matrix)


def beneath(solid: Solid, planes: Iterable[Plane]) -> Solid:
    """What is under every plane y = ax + bz + c."""
    for a, b, c in planes:
        solid = solid.trim_by_plane((a, -1, b), -c / (a * a + b * b + 1) ** 0.5)
    return solid


def posed(solid: Solid, matrix: Sequence[float]) -> Solid:
    return solid.transform(np.reshape(matrix, (3, 4)).astype(float))


def mesh_of(solid: Solid) -> Mesh:
    made = solid.as_original().simplify().to_mesh64()
    return Mesh(np.array(made.vert_properties[:, :3]), made.tri_verts.astype(np.int32))


def solid_of(mesh: Mesh) -> Solid:
    """The solid within a mesh. It is empty unless the mesh is closed."""
    return Manifold(Mesh64(np.array(mesh.positions, float), mesh.triangles.astype(np.uint64)))


def top_of(solid: Solid) -> Mesh:
    """The triangles that face up."""
    mesh = mesh_of(solid)
    a, b, c = mesh.positions[mesh.triangles].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    return Mesh(mesh.positions, mesh.triangles[normals[:, 1] > 1e-4 * np.abs(normals).max(axis=1)])


def sheet_of(faces: Iterable[Sequence[tuple[float, float, float]]]) -> Mesh:
    """Joins flat faces of [x,y,z] corners, each with a positive area on the plan. It faces up."""
    numbers: dict[tuple[float, float, float], int] = {}
    triangles = []
    for face in faces:
        corners = np.array([numbers.setdefault(corner, len(numbers)) for corner in face])
        triangles.append(corners[triangulate([np.array(face)[:, ::2]], 1e-7)[:, ::-1]])
    return Mesh(np.array(list(numbers), float), np.concatenate(triangles))


def between(sheet: Mesh, bottom: Array | float, top: Array | float) -> Solid:
    """Fills in between two copies of a sheet that faces up, given the height of each corner."""
    count, upper = len(sheet.positions), sheet.triangles.tolist()
    edges = {edge for a, b, c in upper for edge in ((a, b), (b, c), (c, a))}
    rim = sorted((a, b) for a, b in edges if (b, a) not in edges)
    sides = [t for a, b in rim for t in ((b, a, a + count), (b, a + count, b + count))]
    positions = np.concatenate([sheet.positions] * 2)
    positions[:count, 1], positions[count:, 1] = top, bottom
    lower = (sheet.triangles[:, ::-1] + count).tolist()
    return solid_of(Mesh(positions, np.array([*upper, *lower, *sides]).reshape(-1, 3)))


def surface(area: Region) -> Mesh:
    """A mesh of the area, flat at y = 0 and facing up."""
    outlines = area.to_polygons()
    corners = np.concatenate(outlines) if outlines else np.empty((0, 2))
    return Mesh(np.insert(corners, 1, 0, axis=1), np.array(triangulate(outlines)[:, ::-1]))
