"""Unpacks Draco and meshopt data."""

from importlib.util import find_spec
from io import BytesIO
from typing import Any

import DracoPy
import numpy as np

from editor_backend.errors import Refusal
from editor_backend.gltf.limits import Allowance
from editor_backend.mesh import Array

DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")


class NoDecoder(Refusal):
    def __init__(self, path: str) -> None:
        super().__init__(
            "unreadable_file",
            f"The triangles of {path} are meshopt data, which needs an extra: "
            'pip install "editor-backend[meshopt]".',
        )


def meshopt_of(view: dict[str, Any]) -> dict[str, Any] | None:
    extensions = view.get("extensions", {})
    return next((extensions[name] for name in MESHOPT if name in extensions), None)


def decode_meshopt(path: str, packed: dict[str, Any], data: memoryview) -> memoryview:
    if not find_spec("meshoptimizer"):
        raise NoDecoder(path)
    import meshoptimizer as meshopt

    count, stride, mode = packed["count"], packed["byteStride"], packed["mode"]
    filters = {
        "NONE": (None, range(4, 257, 4)),
        "OCTAHEDRAL": (meshopt.decode_filter_oct, (4, 8)),
        "QUATERNION": (meshopt.decode_filter_quat, (8,)),
        "EXPONENTIAL": (meshopt.decode_filter_exp, range(4, 257, 4)),
    }
    unfilter, strides = filters[packed.get("filter", "NONE")]
    # The decoder ends the process on sizes that the format doesn't allow.
    if stride not in (strides if mode == "ATTRIBUTES" else (2, 4)) or (
        mode == "TRIANGLES" and count % 3
    ):
        raise ValueError("its meshopt data has a wrong size")
    try:
        if mode == "ATTRIBUTES":
            values = meshopt.decode_vertex_buffer(count, stride, data, np.dtype(f"V{stride}"))
            values = unfilter(values, count, stride) if unfilter else values
        elif mode == "TRIANGLES":
            values = meshopt.decode_index_buffer(count, 4, data).astype(f"<u{stride}")
        else:
            values = meshopt.decode_index_sequence(count, 4, data).astype(f"<u{stride}")
    except RuntimeError:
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
