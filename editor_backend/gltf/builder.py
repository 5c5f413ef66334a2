"""Assembles a `.glb`."""

import struct
from typing import Any

import msgspec
import numpy as np

from editor_backend.gltf.document import BINARY_CHUNK, COMPONENTS, JSON_CHUNK, MAGIC, Json
from editor_backend.mesh import Array, Mesh, unit

_VERTICES, _INDICES = 34962, 34963
_CODES = {np.dtype(kind): code for code, kind in COMPONENTS.items()}


def _accessor(view: int, rows: Array, *, bounded: bool = False) -> Json:
    count, width = rows.shape
    accessor = {
        "bufferView": view,
        "componentType": _CODES[rows.dtype],
        "count": count,
        "type": {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}"),
    }
    if bounded:
        accessor |= {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
    return accessor


class Builder:
    def __init__(self, json: Json | None = None) -> None:
        self.json: Json = json or {"asset": {"version": "2.0", "generator": "editor-backend"}}
        self._binary = bytearray()

    @property
    def size(self) -> int:
        """How many bytes of binary data it holds so far."""
        return len(self._binary)

    def add(self, kind: str, item: Any) -> int:
        items = self.json.setdefault(kind, [])
        items.append(item)
        return len(items) - 1

    def uses(self, extension: str) -> str:
        if extension not in self.json.get("extensionsUsed", ()):
            self.add("extensionsUsed", extension)
        return extension

    def view(self, data: bytes | memoryview, **fields: Any) -> int:
        place = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)}
        self._binary += data
        self._binary += bytes(-len(data) % 4)
        return self.add("bufferViews", fields | place)

    def attribute(self, values: Array, *, bounded: bool = False) -> Json:
        """An accessor for rows of vertex data, yet to be added."""
        rows = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), -1)
        rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4)))
        view = self.view(rows.tobytes(), target=_VERTICES, byteStride=rows.shape[1])
        return _accessor(view, values, bounded=bounded)

    def numbers(self, values: Array, *, bounded: bool = False) -> int:
        """Adds an accessor for rows that aren't vertex data, such as times or matrices."""
        rows = np.ascontiguousarray(values, "<f4")
        return self.add("accessors", _accessor(self.view(rows.tobytes()), rows, bounded=bounded))

    def indices(self, values: Array) -> Json:
        """An accessor for a primitive's indices, yet to be added."""
        rows = values.reshape(-1, 1).astype("<u2" if values.max() < 0xFFFF else "<u4")
        return _accessor(self.view(rows.tobytes(), target=_INDICES), rows)

    def geometry(self, mesh: Mesh) -> Json:
        """A primitive that lacks only its material."""
        columns = {
            "POSITION": mesh.positions,
            "NORMAL": None if mesh.normals is None else unit(np.nan_to_num(mesh.normals)),
            "TEXCOORD_0": None if mesh.uvs is None else np.nan_to_num(mesh.uvs),
            "COLOR_0": None if mesh.colors is None else np.nan_to_num(mesh.colors).clip(0, 1),
            "JOINTS_0": mesh.joints,
            "WEIGHTS_0": mesh.weights,
        }
        primitive: Json = {
            "attributes": self._columns({k: v for k, v in columns.items() if v is not None}),
            "indices": self.add("accessors", self.indices(mesh.triangles)),
        }
        if mesh.targets:
            primitive["targets"] = [self._columns(target) for target in mesh.targets]
        return primitive

    def _columns(self, columns: dict[str, Array]) -> dict[str, int]:
        added = {}
        for name, values in columns.items():
            stored = values.astype("<u2" if name == "JOINTS_0" else "<f4")
            added[name] = self.add("accessors", self.attribute(stored, bounded=name == "POSITION"))
        return added

    def glb(self) -> bytes:
        buffers = [{"byteLength": len(self._binary)}] if self._binary else []
        filled = {k: v for k, v in (self.json | {"buffers": buffers}).items() if v not in ([], {})}
        text = msgspec.json.encode(filled)
        text += b" " * (-len(text) % 4)
        body: list[bytes | bytearray] = [struct.pack("<I4s", len(text), JSON_CHUNK), text]
        if self._binary:
            body += struct.pack("<I4s", len(self._binary), BINARY_CHUNK), self._binary
        return b"".join([struct.pack("<4sII", MAGIC, 2, 12 + sum(map(len, body))), *body])
