"""Spells a primitive, a model or one piece of it as flat arrays. JSON has the bytes in base64."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.geometry.models import Models
from editor_backend.geometry.parts import PartReader
from editor_backend.geometry.primitives import PRIMITIVES, primitive
from editor_backend.gltf.materials import Texture
from editor_backend.gltf.model import Model
from editor_backend.mesh import Mesh
from editor_backend.scene.library import Library


def plain_meshes(name: str, piece_name: str | None, library: Library, models: Models) -> Json:
    """`name` is a primitive's, or a model's GUID."""
    if name in PRIMITIVES:
        return {"parts": [_arrays(primitive(name))], "images": []}
    model = PartReader(library, models).model(name)
    if piece_name is None:
        return _whole(model)
    if not (piece := model.piece(piece_name)):
        raise Refusal("not_found", f"{model.path} has no piece {brief(piece_name)}.")
    # A piece is nearly always shown with a material file, so its own images stay behind.
    values = model.materials[piece].values
    material = {key: value for key, value in values.items() if not isinstance(value, Texture)}
    return {"parts": [_arrays(model.mesh(piece)) | {"material": material}], "images": []}


def _whole(model: Model) -> Json:
    """In its rest pose, as a SkinnedModel shows it."""
    images: dict[Texture, int] = {}
    parts = []
    for piece in model.pieces:
        material = {
            key: images.setdefault(value, len(images)) if isinstance(value, Texture) else value
            for key, value in model.materials[piece].values.items()
        }
        about = {"node": piece.renderer_node, "slot": piece.material_slot, "material": material}
        parts += [_arrays(mesh) | about for mesh in model.posed(piece)]
    spelt = [{"name": one.name, "content": one.content, **one.settings()} for one in images]
    return {"parts": parts, "images": spelt}


def _arrays(mesh: Mesh) -> Json:
    colors = None if mesh.colors is None else mesh.colors[:, :3]
    floats = {
        "positions": mesh.positions,
        "normals": mesh.normals,
        "uvs": mesh.uvs,
        "colors": colors,
    }
    spelt = {
        name: rows.astype("<f4").tobytes() for name, rows in floats.items() if rows is not None
    }
    return spelt | {"indices": mesh.triangles.astype("<u4").tobytes()}
