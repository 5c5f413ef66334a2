"""Reads the traits that draw something: primitives, pieces of models and skinned models."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.geometry.models import Models, binary_path
from editor_backend.geometry.nodes import ShapeNode
from editor_backend.geometry.primitives import PRIMITIVES, primitive
from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import Piece
from editor_backend.jsontext.values import as_object, dig, is_number
from editor_backend.mesh import Part
from editor_backend.scene.library import Library

PRIMITIVE, MESH, SKINNED = "Renderable3DPrimitive", "Renderable3D", "SkinnedModel"
_BARE_MESH = {"color": 0xCCCCCC, "roughness": 0.5}


def or_default(stored: object, default: object) -> Any:
    """What a file has in a field, unless that is absent or of another type than the default."""
    fits = is_number(stored) if is_number(default) else type(stored) is type(default)
    return stored if fits else default


class PartReader:
    """Lives for one call, so that a model is the same all through it."""

    def __init__(self, library: Library, models: Models) -> None:
        self._library, self._models = library, models
        # The model files that were used, as they were when first read.
        self.stamps: dict[str, Hashable] = {}

    def fill(self, node: ShapeNode, children: Iterable[Json]) -> None:
        """Gives the node its parts. A skinned model needs the traits of its `children`."""
        for trait in (PRIMITIVE, MESH, SKINNED):
            if trait not in node.traits:
                continue
            is_visible = as_object(node.traits[trait]).get("isVisible") is not False
            try:
                if trait == SKINNED:
                    parts = self._skinned(node, children)
                else:
                    parts = self._primitive(node) if trait == PRIMITIVE else self._piece(node)
                (node.parts if is_visible else node.invisible).extend(parts)
            except Refusal as refusal:
                if is_visible:
                    node.fault = refusal.message

    def model(self, guid: object) -> Model:
        path = binary_path(self._library, guid)
        if path not in self.stamps:
            self.stamps[path] = self._models.files.stamp(path)
        model = self._models.at(path, self.stamps[path])
        if isinstance(model, str):
            raise Refusal("unreadable_file", model)
        return model

    def piece(self, guid: str) -> tuple[Model, Piece]:
        """What a mesh file names."""
        if not (asset := self._library.assets.get(guid)):
            text = f"No mesh file has the GUID {brief(guid)}."
            raise Refusal("not_found", coded("asset_missing", text, kind="mesh"))
        model, name = self.model(asset.data.get("model")), asset.data.get("mesh")
        if not (piece := model.piece(str(name))):
            text = f"{model.path} has no piece {brief(name)}."
            raise Refusal("not_found", coded("piece_missing", text, path=model.path, name=name))
        return model, piece

    def shown_pieces(self, model: Model, children: Iterable[Json]) -> Iterator[tuple[Piece, Json]]:
        """A skinned model's pieces and their materials, as its SkinnedMeshRenderers have them."""
        renderers = (as_object(traits.get("SkinnedMeshRenderer")) for traits in children)
        by_node = {str(renderer.get("node")): renderer for renderer in renderers}
        for piece in model.pieces:
            renderer, own = by_node.get(piece.renderer_node, {}), model.materials[piece]
            if renderer.get("visible") is not False and len(model.mesh(piece).triangles):
                yield (
                    piece,
                    self._material(dig(renderer, ("materials", piece.material_slot))) or own.values,
                )

    def value(self, node: ShapeNode, trait: str, name: str) -> Any:
        """A field, or its default where the file has none of that type."""
        default = self._library.traits[trait].fields[name].default
        return or_default(as_object(node.traits[trait]).get(name), default)

    def _material(self, guid: object) -> Json | None:
        asset = self._library.assets.get(guid) if type(guid) is str else None
        return asset.data if asset and asset.kind == "material" else None

    def _primitive(self, node: ShapeNode) -> list[Part]:
        name, size, color, guid = (
            self.value(node, PRIMITIVE, key) for key in ("mesh", "size", "color", "material")
        )
        if name not in PRIMITIVES:
            text = f"{brief(name)} is no known shape, and is taken for a cube."
            node.fault = coded("shape_unknown", text, name=name)
            name = "cube"
        material = self._material(guid) or {"color": color, "roughness": 0.4, "metalness": 0.3}
        return [Part(primitive(name), material, name != "plane", float(size))]

    def _piece(self, node: ShapeNode) -> list[Part]:
        guid, material = (self.value(node, MESH, key) for key in ("mesh", "material"))
        if not guid:
            return []
        model, piece = self.piece(guid)
        fallback = model.materials[piece].values if material else _BARE_MESH
        mesh = model.mesh(piece)
        return [Part(mesh, self._material(material) or fallback)] if len(mesh.triangles) else []

    def _skinned(self, node: ShapeNode, children: Iterable[Json]) -> list[Part]:
        if not (guid := dig(node.traits, (SKINNED, "model"))) or type(guid) is not str:
            return []
        model = self.model(guid)
        pieces = self.shown_pieces(model, children)
        return [
            Part(mesh, material, is_posed=True)
            for piece, material in pieces
            for mesh in model.posed(piece)
        ]
