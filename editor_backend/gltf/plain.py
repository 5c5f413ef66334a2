"""Rewrites a model as one `.glb` that the engine draws as a viewer draws the original."""

import math

import numpy as np

from editor_backend.gltf.builder import Builder
from editor_backend.gltf.compression import DRACO, MESHOPT, meshopt_of
from editor_backend.gltf.document import Gltf, Json
from editor_backend.gltf.extensions import KTX2, OTHER_IMAGE_FORMATS, TRANSFORM
from editor_backend.gltf.images import media_type
from editor_backend.gltf.links import stem_of
from editor_backend.gltf.materials import UvMapping, baked_mapping, image_of, texture_uses
from editor_backend.gltf.model import Model, morph_shift
from editor_backend.gltf.nodes import TRIANGLES, morph_weights, scenes_of
from editor_backend.gltf.shear import square_poses
from editor_backend.jsontext.values import clone
from editor_backend.mesh import Array, unit


def _primitives(json: Json) -> list[Json]:
    return [primitive for mesh in json.get("meshes", ()) for primitive in mesh["primitives"]]


def needs_plain_copy(model: Model) -> bool:
    """Whether the engine would fail to load the model, or would draw it wrongly."""
    gltf = model.gltf
    if not gltf.is_one_file or not gltf.all("scenes"):
        return True
    if any(DRACO in primitive.get("extensions", {}) for primitive in _primitives(gltf.json)):
        return True
    if any(baked_mapping(gltf, material) for material in gltf.all("materials")):
        return True
    # Of a model with no skin it takes only the raw vertices, with a loader that lacks KTX2.
    return not model.is_skinned and (
        KTX2 in gltf.json.get("extensionsRequired", ())
        or any(image_of(texture) is None for texture in gltf.all("textures"))
        or any(any(model.weights(piece)) for piece in model.pieces)
        or bool(square_poses(model))
    )


def plain_copy(model: Model) -> bytes:
    """The copy that the engine loads. Nodes, names, skins and their animations stay as they are.

    Without a skin it needs no images, since the engine takes those from the materials' files.
    """
    gltf = model.gltf
    builder = _packed(gltf, with_images=model.is_skinned)
    builder.json["scenes"] = scenes_of(gltf)
    _bake_mappings(gltf, builder)
    if not model.is_skinned:
        _bake_shapes(model, builder)
        _drop_textures(builder.json)
    return builder.glb()


def as_one_file(gltf: Gltf) -> bytes:
    """The model as an uncompressed `.glb` that holds its buffers and images. Nothing is lost."""
    return _packed(gltf).glb()


def _packed(gltf: Gltf, *, with_images: bool = True) -> Builder:
    json = clone(gltf.json)
    if not with_images:
        json["images"] = []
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
        content = gltf.image(index)
        if stem := stem_of(image.pop("uri", "")):
            image.setdefault("name", stem)
        image["mimeType"] = media_type(content) or image.get("mimeType", "image/webp")
        image["bufferView"] = builder.view(content)
    for primitive in _primitives(json):
        _unpack_draco(gltf, builder, primitive)
    gone = (DRACO, *(MESHOPT if any(map(meshopt_of, gltf.all("bufferViews"))) else ()))
    for key in ("extensionsUsed", "extensionsRequired"):
        json[key] = [name for name in json.get(key, ()) if name not in gone]
    return builder


def _unpack_draco(gltf: Gltf, builder: Builder, primitive: Json) -> None:
    if not (unpacked := gltf.unpack_draco(primitive)):
        return
    for name, rows in unpacked.items():
        if name == "indices":
            primitive["indices"] = _store_indices(builder, primitive, rows)
            primitive["mode"] = TRIANGLES
        else:
            accessor = builder.json["accessors"][primitive["attributes"][name]]
            for key in ("min", "max", "byteOffset"):
                accessor.pop(key, None)
            accessor |= builder.attribute(rows, bounded=name == "POSITION")
    del primitive["extensions"][DRACO]
    if not primitive["extensions"]:
        del primitive["extensions"]


def _attribute(gltf: Gltf, primitive: Json, name: str) -> Array:
    return gltf.values(primitive["attributes"][name], gltf.unpack_draco(primitive).get(name))


def _replace_attribute(builder: Builder, primitive: Json, name: str, rows: Array) -> None:
    accessor = builder.attribute(rows.astype("<f4"), bounded=name == "POSITION")
    primitive["attributes"][name] = builder.add("accessors", accessor)


def _bake_mappings(gltf: Gltf, builder: Builder) -> None:
    """Moves texture coordinates as their material would have."""
    for source, copy in zip(_primitives(gltf.json), _primitives(builder.json), strict=True):
        if "material" not in source:
            continue
        mapping = baked_mapping(gltf, gltf.item("materials", source["material"]))
        if mapping and (name := f"TEXCOORD_{mapping.coordinates}") in source["attributes"]:
            moved = _mapped(_attribute(gltf, source, name), mapping)
            _replace_attribute(builder, copy, "TEXCOORD_0", moved)
    for material in builder.json.get("materials", ()):
        if baked_mapping(gltf, material):
            for _, use in texture_uses(material):
                use.pop("texCoord", None)
                use.get("extensions", {}).pop(TRANSFORM, None)


def _bake_shapes(model: Model, builder: Builder) -> None:
    """Gives each node that morphs or shears its mesh one that is already in that shape."""
    gltf, json = model.gltf, builder.json
    shears = {
        n.index: np.linalg.solve(at, n.world)[:3, :3] for n, at in square_poses(model).items()
    }
    baked: dict[object, int] = {}
    changed_nodes = set()
    for index, node in enumerate(json.get("nodes", ())):
        if any(weights := morph_weights(gltf, node)) or index in shears:
            shear = shears.get(index, np.eye(3))
            if (key := (node["mesh"], *weights, shear.tobytes())) not in baked:
                mesh = _reshaped(gltf, builder, node["mesh"], weights, shear)
                baked[key] = builder.add("meshes", mesh)
            node["mesh"] = baked[key]
            node.pop("weights", None)
            changed_nodes.add(index)
    # These meshes have no targets left to animate.
    for animation in json.get("animations", ()):
        animation["channels"] = [
            channel
            for channel in animation["channels"]
            if channel["target"]["path"] != "weights"
            or channel["target"].get("node") not in changed_nodes
        ]
    json["animations"] = [clip for clip in json.get("animations", ()) if clip["channels"]]


def _reshaped(gltf: Gltf, builder: Builder, index: int, weights: list[float], shear: Array) -> Json:
    mesh: Json = clone(builder.json["meshes"][index])
    mesh.pop("weights", None)
    sources = gltf.item("meshes", index)["primitives"]
    for source, copy in zip(sources, mesh["primitives"], strict=True):
        copy.pop("targets", None)
        copy["attributes"].pop("TANGENT", None)
        for name, matrix in (("POSITION", shear.T), ("NORMAL", np.linalg.inv(shear))):
            if name in source["attributes"]:
                shift = morph_shift(gltf, source, weights, name)
                rows = (_attribute(gltf, source, name) + (0 if shift is None else shift)) @ matrix
                _replace_attribute(builder, copy, name, unit(rows) if name == "NORMAL" else rows)
    return mesh


def _drop_textures(json: Json) -> None:
    json["textures"] = json["samplers"] = []
    for key in ("extensionsUsed", "extensionsRequired"):
        json[key] = [name for name in json[key] if name not in (KTX2, *OTHER_IMAGE_FORMATS)]
    holders = list(json.get("materials", ()))
    while holders:
        holder = holders.pop()
        for key, value in list(holder.items()):
            if type(value) is not dict or key == "extras":
                continue
            if key.endswith("Texture"):
                del holder[key]
            else:
                holders.append(value)


def _store_indices(builder: Builder, primitive: Json, indices: Array) -> int:
    if "indices" not in primitive:
        return builder.add("accessors", builder.indices(indices))
    index: int = primitive["indices"]
    builder.json["accessors"][index] = builder.indices(indices)
    return index


def _mapped(uvs: Array, mapping: UvMapping) -> Array:
    cos, sin = math.cos(mapping.rotation), math.sin(mapping.rotation)
    moved: Array = (uvs * mapping.scale) @ np.array([(cos, -sin), (sin, cos)]) + mapping.offset
    return moved
