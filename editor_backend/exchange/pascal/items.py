"""Finds an item's model in the project, and makes the prefab that shows it as Pascal does."""

import posixpath
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from urllib.parse import unquote
from uuid import NAMESPACE_URL, uuid5

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.exchange.left_out import grouped_by_file
from editor_backend.exchange.model_import import import_model
from editor_backend.exchange.names import file_name
from editor_backend.exchange.pascal.nodes import PascalNode
from editor_backend.exchange.pascal.pose_fields import matrix_of, transform_of
from editor_backend.exchange.plan import ImportedAsset, ImportPlan
from editor_backend.gltf.links import MODELS
from editor_backend.jsontext.values import dig
from editor_backend.scene.building.plane import box_of, rectangle
from editor_backend.scene.entity import ATTRIBUTES, PARENT
from editor_backend.scene.library import Prefab
from editor_backend.scene.transforms import transform_point

# The mesh of this name is not drawn. It is the hole that the item makes in its wall.
CUTOUT = "cutout"


class ItemModel(NamedTuple):
    prefab: Prefab
    hole: list[list[float]]


class ItemModels:
    def __init__(self, plan: ImportPlan, folder: str) -> None:
        self._plan, self._folder = plan, folder
        self._models: dict[str, ImportedAsset | None] = {}
        self._items: dict[str, ItemModel] = {}
        self.unusable: list[str] = []
        self._losses: dict[str, list[str]] = {}
        self.files: dict[str, None] = {}

    def of(self, item: PascalNode) -> ItemModel | None:
        source = item.read("asset.src", str, "")
        if source not in self._models:
            self._models[source] = self._import(source)
        if (model := self._models[source]) is None:
            return None
        pose = (
            item.triple("asset.offset"),
            item.triple("asset.rotation"),
            item.triple("asset.scale", 1),
        )
        guid = str(uuid5(NAMESPACE_URL, f"{model.prefab_data['id']} {transform_of(*pose)}"))
        if guid not in self._items:
            hole = []
            if box := model.piece_boxes.get(CUTOUT):
                corners = (
                    transform_point(matrix_of(*pose), c)
                    for c in product(box[0::3], box[1::3], box[2::3])
                )
                outline = rectangle(*box_of(corner[:2] for corner in corners))
                hole = [[round(x, 4), round(y, 4)] for x, y in outline]
            name = item.read("asset.id", str, "item")
            self._items[guid] = ItemModel(
                self._prefab(guid, name, model, transform_of(*pose)), hole
            )
        return self._items[guid]

    def _import(self, source: str) -> ImportedAsset | None:
        plan, writes = self._plan, dict(self._plan.writes)
        try:
            if path := next(filter(plan.exists, self._places(source)), None):
                # An item has a scale of its own for its model.
                model = import_model(path, plan, is_in_metres=False)
                self.files |= dict.fromkeys(model.files)
                self._losses[path] = model.warnings
                return model
            text = f"The model {brief(source)} is not in the project, so it is a box."
            self.unusable.append(coded("model_missing", text, source=source))
        except Refusal as refusal:
            plan.writes = writes
            text = f"The model {brief(source)} can't be used, so it is a box."
            unusable = coded("model_unusable", text, source=source)
            self.unusable.append(unusable + " " + refusal.message)
        return None

    def losses(self) -> list[str]:
        """What the models that were imported have, and the engine lacks."""
        return grouped_by_file(self._losses.items())

    def _places(self, source: str) -> Iterator[str]:
        """A web path starts at the site's root: any folder above the file, or its `public`."""
        path = unquote(source.partition("?")[0])
        if "://" in path:
            path = path.partition("://")[2].partition("/")[2]
        path = posixpath.normpath("/" + path.lstrip("/"))
        folders = self._folder.split("/")
        for depth in range(len(folders), 0, -1) if path.lower().endswith(MODELS) else ():
            yield from ("/".join(folders[:depth]) + inner + path for inner in ("", "/public"))

    def _prefab(self, guid: str, name: str, model: ImportedAsset, transform: Json) -> Prefab:
        """The model sits inside it, so that an entity's Transform is the item's own."""
        plan, rows = self._plan, model.prefab_data["entities"]
        if not (path := plan.locate(guid)):
            folder = posixpath.dirname(model.prefab or "").rstrip("/")
            path = plan.claim(folder, f"{file_name(name)}.item", ".prefab.json")
            root = {"Transform": {}, ATTRIBUTES: {"name": name, "parentId": 0, "guid": ""}}
            inner: Json = {
                "localId": 2,
                "name": "Model",
                "prefab": model.prefab_data["id"],
                "traits": {ATTRIBUTES: {"name": "Model", "parentId": 1, "guid": ""}},
                "overrides": {str(model.prefab_data["rootLocalId"]): {"Transform": transform}},
            }
            for local_id in (row["localId"] for row in rows if row.get("name") == CUTOUT):
                if any(dig(row, PARENT) == local_id for row in rows):
                    inner.setdefault("removedTraits", {})[str(local_id)] = ["Renderable3D"]
                else:
                    inner.setdefault("removed", []).append(local_id)
            entities = [{"localId": 1, "name": name, "traits": root}, inner]
            header = {"id": guid, "version": 1, "name": name, "rootLocalId": 1}
            plan.put_json(path, header | {"entities": entities})
        self.files[path] = None
        return Prefab(path, plan.json(path))

    def prefabs(self) -> dict[str, Prefab]:
        return {guid: item.prefab for guid, item in self._items.items()}
