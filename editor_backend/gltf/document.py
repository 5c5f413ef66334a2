"""A `.glb` or `.gltf` file: its JSON, and the arrays and images that the JSON points at."""

import base64
import posixpath
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from editor_backend.errors import Refusal, brief, coded
from editor_backend.gltf.compression import DRACO, decode_draco, decode_meshopt, meshopt_of
from editor_backend.gltf.extensions import refuse_unknown_required
from editor_backend.gltf.limits import Allowance
from editor_backend.gltf.links import linked_path
from editor_backend.jsontext.values import read_object, with_whole_numbers
from editor_backend.mesh import Array

Json = dict[str, Any]

MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, struct.error)


@contextmanager
def interpreting(path: str) -> Iterator[None]:
    """Reports any error that a malformed model causes in the block as `unreadable_file`."""
    try:
        with np.errstate(all="ignore"):
            yield
    except _MALFORMED as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise Refusal("unreadable_file", f"{path} is not a usable glTF model: {cause}.") from None


def _chunks(content: bytes) -> dict[bytes, memoryview]:
    if len(content) < 20 or struct.unpack_from("<I", content, 8)[0] > len(content):
        raise ValueError("the file is cut short")
    version, length = struct.unpack_from("<II", content, 4)
    if version != 2:
        raise ValueError(f"it is version {version}, not 2")
    chunks: dict[bytes, memoryview] = {}
    at = 12
    while at + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", content, at)
        if at + 8 + size > length or kind in chunks:
            raise ValueError("the file is cut short or damaged")
        chunks[kind] = memoryview(content)[at + 8 : at + 8 + size]
        at += 8 + size
    return chunks


def fractions(values: Array) -> Array:
    """Turns normalised integers into the numbers from -1 to 1 that they stand for."""
    if values.dtype.kind == "f":
        return values
    scaled: Array = np.maximum(values / np.iinfo(values.dtype).max, -1).astype(np.float32)
    return scaled


class Gltf:
    """A parsed glTF file. Use it inside `interpreting`.

    `read` gives the content of another file that the model refers to, by its project path.
    """

    def __init__(self, path: str, content: bytes, read: Callable[[str], bytes]) -> None:
        self.path, self._read = path, read
        self.is_binary = content.startswith(MAGIC)
        if path.lower().endswith(".glb") and not self.is_binary:
            is_pointer = content.startswith(b"version https://git-lfs")
            raise ValueError("it is a Git LFS pointer" if is_pointer else "it isn't a GLB file")
        self._chunks = _chunks(content) if self.is_binary else {JSON_CHUNK: memoryview(content)}
        text = bytes(self._chunks[JSON_CHUNK]).rstrip(b"\0")
        self.json: Json = with_whole_numbers(read_object(text, path))
        if not str(self.json["asset"]["version"]).startswith("2"):
            raise ValueError("only version 2 is read")
        self._allowance = Allowance(path)
        self._linked: dict[str, bytes] = {}
        # The paths of the other files that it needs.
        self.linked: list[str] = []
        self._views: dict[int, memoryview] = {}
        refuse_unknown_required(path, self.json.get("extensionsRequired", ()))
        self._check()

    def _check(self) -> None:
        """Refuses what is missing or too big before anything is unpacked."""
        for accessor in self.all("accessors"):
            self._allowance.spend(accessor["count"] * WIDTHS[accessor["type"]] * 4)
        for packed in filter(None, map(meshopt_of, self.all("bufferViews"))):
            self._allowance.spend(packed["count"] * packed["byteStride"])
        for item in (*self.all("buffers"), *self.all("images")):
            if "uri" in item:
                self._fetch(item["uri"])
        for view in self.all("bufferViews"):
            self._stored(meshopt_of(view) or view)

    @property
    def is_one_file(self) -> bool:
        return self.is_binary and not self.linked

    def all(self, kind: str) -> list[Json]:
        return list(self.json.get(kind, ()))

    def item(self, kind: str, index: Any) -> Json:
        items = self.json.get(kind, ())
        if type(index) is not int or not 0 <= index < len(items):
            raise ValueError(f"{kind} has no item {brief(index)}")
        found: Json = items[index]
        return found

    def _fetch(self, uri: str) -> bytes:
        if uri not in self._linked:
            if uri.startswith("data:"):
                self._linked[uri] = base64.b64decode(uri.partition(",")[2])
            elif target := linked_path(self.path, uri):
                self._linked[uri] = self._read_linked(target)
                self.linked.append(target)
            else:
                raise self._outside(uri)
            self._allowance.spend(len(self._linked[uri]))
        return self._linked[uri]

    def _read_linked(self, path: str) -> bytes:
        try:
            return self._read(path)
        except Refusal as refusal:
            message = f"{self.path} needs another file. " + refusal.message
            if refusal.code == "not_found":
                message = coded(
                    "linked_file_missing",
                    f"{message} Put it there, or export a .glb that holds everything.",
                    path=self.path,
                    needs=posixpath.relpath(path, posixpath.dirname(self.path)),
                )
            raise Refusal(refusal.code, message) from None

    def _outside(self, uri: str) -> Refusal:
        return Refusal(
            "path_outside_root",
            f"{self.path} points to {brief(uri)}, which is a URL or lies outside the project. "
            "Put that file beside the model and name it by a relative path.",
        )

    def _stored(self, place: Json) -> memoryview:
        buffer = self.item("buffers", place["buffer"])
        whole = self._fetch(buffer["uri"]) if "uri" in buffer else self._chunks.get(BINARY_CHUNK)
        start, length = place.get("byteOffset", 0), place["byteLength"]
        if whole is None or not 0 <= start <= start + length <= len(whole):
            raise ValueError("its binary data is cut short")
        return memoryview(whole)[start : start + length]

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        if not (packed := meshopt_of(view)):
            return self._stored(view)
        if index not in self._views:
            self._views[index] = decode_meshopt(packed, self._stored(packed))
        return self._views[index]

    def image(self, index: int) -> bytes:
        image = self.item("images", index)
        return (
            self._fetch(image["uri"]) if "uri" in image else bytes(self.view(image["bufferView"]))
        )

    def _array(self, place: Json, component: int, shape: tuple[int, int]) -> Array:
        kind = np.dtype(COMPONENTS[component])
        if "bufferView" not in place:
            return np.zeros(shape, kind)
        data, start = self.view(place["bufferView"]), place.get("byteOffset", 0)
        width = shape[1] * kind.itemsize
        stride = self.item("bufferViews", place["bufferView"]).get("byteStride") or width
        if start < 0 or stride < 0 or start + (shape[0] - 1) * stride + width > len(data):
            raise ValueError("an accessor runs past the end of its data")
        return np.ndarray(shape, kind, data, start, (stride, kind.itemsize))

    def raw(self, index: int) -> Array:
        """An accessor's values as they are stored, a row for each."""
        accessor = self.item("accessors", index)
        component, width = accessor["componentType"], WIDTHS[accessor["type"]]
        values = self._array(accessor, component, (accessor["count"], width))
        if sparse := accessor.get("sparse"):
            count, indices = sparse["count"], sparse["indices"]
            if count > len(values):
                raise ValueError("a sparse accessor has more values than places")
            places = self._array(indices, indices["componentType"], (count, 1))[:, 0]
            values = values.copy()
            values[places] = self._array(sparse["values"], component, (count, width))
        return values

    def values(self, index: int, raw: Array | None = None) -> Array:
        raw = self.raw(index) if raw is None else raw
        return fractions(raw) if self.item("accessors", index).get("normalized") else raw

    def unpack_draco(self, primitive: Json) -> dict[str, Array]:
        """A primitive's Draco attributes as an accessor would store them, and its `indices`."""
        if not (packed := primitive.get("extensions", {}).get(DRACO)):
            return {}
        indices, by_id = decode_draco(bytes(self.view(packed["bufferView"])), self._allowance)
        arrays = {"indices": indices}
        for name, number in packed["attributes"].items():
            if name in primitive["attributes"]:
                accessor = self.item("accessors", primitive["attributes"][name])
                values = by_id[number].astype(COMPONENTS[accessor["componentType"]])
                arrays[name] = values.reshape(len(values), WIDTHS[accessor["type"]])
        return arrays
