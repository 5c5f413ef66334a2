"""The live world: it performs the daemon's requests and follows its notifications."""

import msgspec

from editor_backend.contract.base import Json
from editor_backend.contract.params import ManyEntities
from editor_backend.errors import Refusal
from editor_backend.scene.entity import in_file_order, make_entity
from editor_backend.scene.library import Asset, Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.refs import locate, ref_to
from editor_backend.scene.view import View
from editor_backend.store.config import Config
from renderer_stub.edits import edit_asset, edit_scene
from renderer_stub.history import Entry, History, author_of

# What the daemon adds to the caller's own parameters.
_ADDED = ("prefabs", "asset", "_persistenceMode")


class World:
    def __init__(self) -> None:
        self.path: str | None = None
        self.scene, self.history, self.library = Scene(), History(), Library()

    # Notifications

    def follow(self, method: str, params: Json) -> None:
        if method == "replace-scene":
            self._load(params["scenePath"], params["document"])
        elif method == "scene-moved":
            self.path = params["scenePath"]
        elif method == "library":
            self._update_library(params)

    def _load(self, path: str | None, document: Json) -> None:
        rows = enumerate(document["entities"], 1)
        entities = [make_entity(place, place, data) for place, data in rows]
        self.path, self.history = path, History()
        self.scene = Scene(document | {"entities": []}, entities)

    def _update_library(self, update: Json) -> None:
        old = self.library
        prefabs = old.prefabs | msgspec.convert(update["prefabs"], dict[str, Prefab | None])
        assets = old.assets | msgspec.convert(update["assets"], dict[str, Asset | None])
        self.library = Library(
            {guid: prefab for guid, prefab in prefabs.items() if prefab},
            Config(traits=update["traits"]).schemas() if "traits" in update else old.traits,
            {guid: asset for guid, asset in assets.items() if asset},
        )

    # Requests

    def act(self, method: str, params: Json) -> Json:
        """Returns the result, or raises `Refusal` with the world as it was."""
        if params["scenePath"] != self.path:
            raise Refusal("revision_conflict", f"The renderer has {self.path} loaded.")
        own = {name: value for name, value in params.items() if name not in _ADDED}
        if "document" in params:  # the daemon has decided what the scene becomes
            self._load(params["nextScenePath"], params["document"])
            return {}
        if "asset" in params:
            return self._edit_asset(method, own, params["asset"])
        if method in ("undo", "redo"):
            return self._step(method == "redo", own)
        if method == "set-selection":
            return self._select(own)
        if method in ("save-all", "discard-asset-edits"):
            return {}  # every change has been reported, so there is nothing to add
        return self._edit(method, _with_prefab_guids(own, params.get("prefabs", {})))

    def _edit(self, method: str, params: Json) -> Json:
        with self.scene.transaction() as before:
            made = edit_scene(self.scene, self.library, method, params)
        if made.patch:
            key = params.get("coalesceKey")
            gesture = f"{key}:{made.gesture}" if key and made.gesture else None
            label = params.get("label") or made.label
            self.history.push(Entry(label, author_of(params), gesture, before))
        return made.fields | {"label": made.label, "gesture": made.gesture} | self._report(before)

    def _step(self, redo: bool, params: Json) -> Json:
        if (entry := self.history.step(self.scene, redo, params)) is None:
            return {"did": False}
        return {"did": True, "label": entry.label} | self._report(entry.patch)

    def _edit_asset(self, method: str, params: Json, asset: Json) -> Json:
        """The daemon keeps the undo of assets, so this world only works out the new document."""
        made = edit_asset(asset, self.library, method, params)
        data = asset["data"] if made.patch.header is None else made.patch.header
        return made.fields | {"asset": data, "label": made.label, "gesture": made.gesture}

    def _select(self, params: Json) -> Json:
        view = View(self.scene, self.library)
        links = ManyEntities.model_validate(params).entities
        return {"selected": len({locate(view, ref_to(link)).key for link in links})}

    def _report(self, before: Patch) -> Json:
        """Says what has changed: as `changes` where GUIDs can tell it, else as the `document`."""
        scene, summary = self.scene, {"undo": self.history.summary()}
        patch = scene.changes_since(before)
        pairs = [(before.entities[key], new) for key, new in patch.entities.items()]
        added = sorted((new for old, new in pairs if new and not old), key=in_file_order)
        kept = [(old, new) for old, new in pairs if old and new]
        removed = [old for old, new in pairs if old and not new]
        upsert = [*(new for _, new in kept), *added]
        told_by_guid = (
            patch.header is None
            and all(len(scene.by_guid[new.guid]) == 1 for new in upsert)
            and all(old.guid and not scene.by_guid[old.guid] for old in removed)
            and all((old.guid, old.rank) == (new.guid, new.rank) for old, new in kept)
            # The daemon puts new entities at the end of the file.
            and (not added or added[0].rank + len(added) == scene.next_rank)
        )
        if not told_by_guid:
            return summary | {"document": scene.document()}
        changes = {"upsert": [new.data for new in upsert], "remove": [old.guid for old in removed]}
        return summary | {"changes": changes}


def _with_prefab_guids(params: Json, prefabs: Json) -> Json:
    """Replaces each prefab's path, as the caller spelt it, by its GUID."""
    if "ops" in params:
        ops = [
            op | {"prefab": prefabs[op["prefab"]]["id"]} if op.get("prefab") else op
            for op in params["ops"]
        ]
        return params | {"ops": ops}
    if params.get("prefabAction") in ("instantiate", "replace"):
        return params | {"path": prefabs[params["path"]]["id"]}
    return params
