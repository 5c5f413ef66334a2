"""Writes parts into a glTF, storing each mesh once."""

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.export_materials import MaterialWriter
from editor_backend.geometry.surface import normals_of
from editor_backend.gltf.builder import Builder
from editor_backend.mesh import Array, Mesh, Part, unit


def faceted(mesh: Mesh, *, flat: bool) -> Mesh:
    """A copy in which no two triangles share a vertex. It gets normals and UVs if it has none."""
    corners = mesh.positions[mesh.triangles]
    faces = unit(normals_of(corners)).repeat(3, 0)
    made, order = Mesh.of_corners(corners), mesh.triangles.ravel()
    made.normals = faces if flat or mesh.normals is None else mesh.normals[order]
    made.uvs = _uvs_along_faces(made.positions, faces) if mesh.uvs is None else mesh.uvs[order]
    made.colors, made.joints, made.weights = (
        None if column is None else column[order]
        for column in (mesh.colors, mesh.joints, mesh.weights)
    )
    made.targets = tuple({name: rows[order] for name, rows in t.items()} for t in mesh.targets)
    return made


def _uvs_along_faces(positions: Array, normals: Array) -> Array:
    """A texture stands upright and repeats every metre along each face, as it does in the page."""
    across = normals[:, ::-1] * (1, 0, -1)
    across[(across**2).sum(1) < 1e-6] = 1, 0, 0
    across = unit(across)
    down = np.cross(across, normals)
    return np.stack([(positions * way).sum(1) for way in (across, down)], 1)


class MeshWriter:
    def __init__(self, builder: Builder, materials: MaterialWriter) -> None:
        self._builder, self._materials = builder, materials
        self._geometry: dict[tuple[Mesh, bool, bool], Json] = {}
        self._meshes: dict[tuple[tuple[Mesh, int], ...], int] = {}

    def add(self, name: str, parts: list[Part]) -> int:
        """The index of a mesh with a primitive for each part."""
        key = tuple((part.mesh, self._materials.add(part.material)[0]) for part in parts)
        if key not in self._meshes:
            primitives = [self._primitive(p, at) for p, (_, at) in zip(parts, key, strict=True)]
            self._meshes[key] = self._builder.add(
                "meshes", {"name": name, "primitives": primitives}
            )
        return self._meshes[key]

    def _primitive(self, part: Part, material: int) -> Json:
        mesh, values = part.mesh, part.material
        flat = mesh.normals is not None and values.get("flatShading") is True
        lacks = mesh.normals is None or mesh.uvs is None
        key = mesh, flat, flat or (lacks and self._materials.is_textured(material))
        if key not in self._geometry:
            self._geometry[key] = self._builder.geometry(
                faceted(mesh, flat=flat) if key[2] else mesh
            )
        stored = self._geometry[key]
        attributes = dict(stored["attributes"])
        if not values.get("vertexColors"):
            attributes.pop("COLOR_0", None)
        return stored | {"attributes": attributes, "material": material}
