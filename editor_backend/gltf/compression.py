"""Unpacks Draco and meshopt data."""

from io import BytesIO
from typing import Any

import DracoPy
import meshopt
import numpy as np

from editor_backend.gltf.limits import Allowance
from editor_backend.mesh import Array

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


def meshopt_of(view: dict[str, Any]) -> dict[str, Any] | None:
    extensions = view.get("extensions", {})
    return next((extensions[name] for name in MESHOPT if name in extensions), None)


def decode_meshopt(packed: dict[str, Any], data: memoryview) -> memoryview:
    """The plain bytes of a buffer view. `packed` is the view's meshopt extension."""
    count, stride, mode = packed["count"], packed["byteStride"], packed["mode"]
    try:
        values = meshopt.decode_gltf_buffer(bytes(data), count, stride, mode, packed.get("filter"))
    except (RuntimeError, ValueError):
        raise ValueError("its meshopt data is damaged") from None
    return memoryview(values.tobytes())


def decode_draco(data: bytes, allowance: Allowance) -> tuple[Array, dict[int, Array]]:
    """The indices, and each attribute by its id."""
    # Indices, and about as much again for vertices. Accessors can understate both.
    allowance.spend(_draco_size(BytesIO(data)) * 24)
    try:
        mesh = DracoPy.decode(data)
    except DracoPy.FileTypeException:
        raise ValueError("its Draco data is damaged") from None
    attributes = {item["unique_id"]: np.asarray(item["data"]) for item in mesh.attributes}
    return np.asarray(mesh.faces, np.uint32).reshape(-1, 1), attributes


def _draco_size(stream: BytesIO) -> int:
    """The greater of the counts of faces and points that a Draco mesh's header gives."""

    def number() -> int:
        value = 0
        for shift in range(0, 64, 7):
            byte = stream.read(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                break
        return value

    def skip_metadata(depth: int = 0) -> None:
        for _ in range(number()):
            stream.read(stream.read(1)[0])
            stream.read(number())
        for _ in range(number() if depth < 32 else 0):
            stream.read(stream.read(1)[0])
            skip_metadata(depth + 1)

    header = stream.read(11)
    if not header.startswith(b"DRACO\2") or len(header) < 11 or header[7] != 1:
        raise ValueError("its Draco data is damaged")
    if header[10] & 128:
        for _ in range(number()):
            number()
            skip_metadata()
        skip_metadata()
    stream.read(header[8])  # The edgebreaker method, which is 1, names its traversal first.
    return max(number(), number())
