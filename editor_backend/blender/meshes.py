"""Makes a Blender mesh of the daemon's triangles."""

from base64 import b64decode
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..mirror_state import Json

Array = NDArray[Any]

_SAMPLE = "editor_backend_sample"


class Triangles(NamedTuple):
    """In the engine's axes. All but `indices` have a row for each vertex."""

    positions: Array
    indices: Array
    normals: Array | None = None
    uvs: Array | None = None
    colors: Array | None = None


def of_served_part(part: Json, size: float = 1) -> Triangles:
    """From a reply of `/meshes`."""

    def rows(name: str, width: int, kind: str = "<f4") -> Any:
        if name not in part:
            return None
        return np.frombuffer(b64decode(part[name]), kind).reshape(-1, width)

    indices, normals = rows("indices", 3, "<u4"), rows("normals", 3)
    if size < 0:
        indices, normals = indices[:, ::-1], -normals
    return Triangles(
        rows("positions", 3) * size, indices, normals, rows("uvs", 2), rows("colors", 3)
    )


def of_building_part(part: Json) -> Triangles:
    """From a row's `shape`. Textures repeat every metre along each face, as in the page."""
    corners = np.reshape(part["positions"], (-1, 3))[part["indices"]].reshape(-1, 3, 3)
    normals = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    across = normals[:, ::-1] * (1, 0, -1)
    across[(across**2).sum(1) < 1e-6] = 1, 0, 0
    across = _unit(across)
    uvs = corners @ np.stack([across, -np.cross(normals, across)], -1)
    indices = np.arange(len(corners) * 3).reshape(-1, 3)
    return Triangles(corners.reshape(-1, 3), indices, uvs=uvs.reshape(-1, 2))


def fill_mesh(mesh: Any, parts: list[Triangles]) -> None:
    """Each part gets an empty material slot, which the objects that share the mesh fill."""
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    faces = [_proper(part.indices) for part in parts]
    counts = [len(own) for own in faces]
    corners = np.concatenate([own + at for own, at in zip(faces, starts, strict=False)]).ravel()

    def column(name: str, default: tuple[int, ...]) -> Array:
        """The rows of all parts. One that has none gets the default."""
        given = ((getattr(part, name), len(part.positions)) for part in parts)
        rows = [np.tile(default, (count, 1)) if own is None else own for own, count in given]
        joined: Array = np.nan_to_num(np.concatenate(rows).astype(np.float32))
        return joined

    mesh.vertices.add(int(starts[-1]))
    mesh.vertices.foreach_set("co", _z_up(column("positions", (0, 0, 0))).ravel())
    mesh.loops.add(len(corners))
    mesh.loops.foreach_set("vertex_index", corners.astype(np.int32))
    mesh.polygons.add(sum(counts))
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, dtype=np.int32))
    mesh.polygons.foreach_set(
        "material_index", np.arange(len(parts), dtype=np.int32).repeat(counts)
    )
    is_smooth = np.array([part.normals is not None for part in parts])
    mesh.polygons.foreach_set("use_smooth", is_smooth.repeat(counts))
    # V runs down an image in the engine, and up in Blender.
    uvs = column("uvs", (0, 0))[corners] * (1, -1) + (0, 1)
    mesh.uv_layers.new().uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    if any(part.colors is not None for part in parts):
        colors = np.pad(column("colors", (1, 1, 1)), ((0, 0), (0, 1)), constant_values=1)
        layer = mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
        layer.data.foreach_set("color", colors.ravel())
    mesh.update(calc_edges=True)
    if is_smooth.any() and len(corners):
        mesh.normals_split_custom_set_from_vertices(_z_up(column("normals", (0, 0, 0))))
    for _ in parts:
        mesh.materials.append(None)
    mesh[_SAMPLE] = _sample(mesh)


def is_intact(mesh: Any) -> bool:
    """False once the user has applied a transform, set its origin, or joined another to it."""
    return bool(mesh.get(_SAMPLE) == _sample(mesh))


def _sample(mesh: Any) -> str:
    count = len(mesh.vertices)
    corners = [mesh.vertices[index].co[:] for index in range(0, count, count // 3 + 1)]
    return repr((count, len(mesh.materials), corners))


def _proper(indices: Array) -> Array:
    """Without the triangles that use a vertex twice, which Blender can't hold."""
    kept: Array = indices[(indices != np.roll(indices, 1, axis=1)).all(axis=1)]
    return kept


def _z_up(rows: Array) -> Array:
    return rows[:, [0, 2, 1]] * np.array((1, -1, 1), np.float32)


def _unit(rows: Array) -> Array:
    units: Array = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    return units
