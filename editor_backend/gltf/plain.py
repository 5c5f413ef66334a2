"""Rewrites a model as one `.glb` that the engine draws as a viewer draws the original."""

import math

import numpy as np

from editor_backend.gltf.builder import Builder
from editor_backend.gltf.compression import DRACO, MESHOPT, meshopt_of
from editor_backend.gltf.document import Gltf, Json
from editor_backend.gltf.images import media_type
from editor_backend.gltf.materials import TRANSFORM, Mapping, mappings, texture_uses
from editor_backend.jsontext.values import clone
from editor_backend.mesh import Array


def _primitives(json: Json) -> list[tuple[Json, Json]]:
    return [(mesh, item) for mesh in json.get("meshes", ()) for item in mesh["primitives"]]


def _is_laid_out_oddly(material: Json) -> bool:
    return not mappings(material)[0].only_tiles


def needs_plain_copy(gltf: Gltf) -> bool:
    """The engine reads one GLB's raw vertices: no Draco, morphs or moved texture coordinates."""
    return (
        not gltf.is_one_file
        or any(map(_is_laid_out_oddly, gltf.all("materials")))
        or any(
            DRACO in primitive.get("extensions", {}) or any(mesh.get("weights", ()))
            for mesh, primitive in _primitives(gltf.json)
        )
    )


def plain_copy(gltf: Gltf) -> bytes:
    """Nodes, names, skins and animations stay as they are."""
    json = clone(gltf.json)
    json["bufferViews"] = []
    builder = Builder(json)
    moved: dict[int, int] = {}

    def carry(place: Json) -> None:
        if (index := place.get("bufferView")) is not None:
            if index not in moved:
                view = gltf.item("bufferViews", index)
                kept = {key: view[key] for key in ("byteStride", "target") if key in view}
                moved[index] = builder.view(gltf.view(index), **kept)
            place["bufferView"] = moved[index]

    for accessor in json.get("accessors", ()):
        sparse = accessor.get("sparse", {})
        for place in (accessor, sparse.get("indices", {}), sparse.get("values", {})):
            carry(place)
    for index, image in enumerate(json.get("images", ())):
        content, uri = gltf.image(index), image.pop("uri", "data:")
        if not uri.startswith("data:"):
            image.setdefault("name", uri.rpartition("/")[2].rpartition(".")[0])
        image["mimeType"] = media_type(content) or image.get("mimeType", "image/webp")
        image["bufferView"] = builder.view(content)
    for mesh, primitive in _primitives(json):
        _rewrite(gltf, builder, mesh, primitive)
    for mesh in json.get("meshes", ()):
        mesh.pop("weights", None)
    for material in filter(_is_laid_out_oddly, json.get("materials", ())):
        for _, use in texture_uses(material):
            use.pop("texCoord", None)
            use.get("extensions", {}).pop(TRANSFORM, None)
    gone = (DRACO, *(MESHOPT if any(map(meshopt_of, gltf.all("bufferViews"))) else ()))
    for key in ("extensionsUsed", "extensionsRequired"):
        json[key] = [name for name in json.get(key, ()) if name not in gone]
    return builder.glb()


def _rewrite(gltf: Gltf, builder: Builder, mesh: Json, primitive: Json) -> None:
    unpacked, attributes = gltf.unpack_draco(primitive), primitive["attributes"]
    original, accessors = dict(attributes), builder.json["accessors"]

    def values(name: str) -> Array:
        return gltf.values(original[name], unpacked.get(name))

    def replace(name: str, rows: Array) -> None:
        accessor = builder.attribute(rows.astype("<f4"), bounded=name == "POSITION")
        attributes[name] = builder.add("accessors", accessor)

    for name, rows in unpacked.items():
        if name == "indices":
            primitive["indices"], primitive["mode"] = _fill(builder, primitive, rows), 4
        else:
            accessor = accessors[attributes[name]]
            for key in ("min", "max", "byteOffset"):
                accessor.pop(key, None)
            accessor |= builder.attribute(rows, bounded=name == "POSITION")
    if unpacked:
        del primitive["extensions"][DRACO]
        if not primitive["extensions"]:
            del primitive["extensions"]

    if any(weights := mesh.get("weights", ())) and "POSITION" in original:
        targets = zip(weights, primitive["targets"], strict=True)
        shifts = (w * gltf.values(t["POSITION"]) for w, t in targets if "POSITION" in t)
        replace("POSITION", values("POSITION") + sum(shifts))
    if "material" in primitive:
        mapping = mappings(gltf.item("materials", primitive["material"]))[0]
        if not mapping.only_tiles and (name := f"TEXCOORD_{mapping.coordinates}") in original:
            replace("TEXCOORD_0", _mapped(values(name), mapping))


def _fill(builder: Builder, primitive: Json, indices: Array) -> int:
    if "indices" not in primitive:
        return builder.add("accessors", builder.indices(indices))
    index: int = primitive["indices"]
    builder.json["accessors"][index] = builder.indices(indices)
    return index


def _mapped(uvs: Array, mapping: Mapping) -> Array:
    cos, sin = math.cos(mapping.rotation), math.sin(mapping.rotation)
    moved: Array = (uvs * mapping.scale) @ np.array([(cos, -sin), (sin, cos)]) + mapping.offset
    return moved
