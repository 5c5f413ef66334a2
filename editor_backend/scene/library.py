"""What an edit needs to know of the project beyond its scene: prefabs, assets and trait schemas."""

from functools import cached_property
from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded, did_you_mean
from editor_backend.jsontext.values import as_list, as_object
from editor_backend.scene.schema.traits import TRAITS, Trait

# A model or an image has its GUID in the file beside it that has this added to its name.
SIDECAR = ".meta.json"


class Prefab(msgspec.Struct, frozen=True):
    path: str
    data: Json

    @property
    def guid(self) -> str:
        guid = self.data.get("id")
        return guid if type(guid) is str else ""

    @property
    def rows(self) -> list[Json]:
        return [row for row in as_list(self.data.get("entities")) if type(row) is dict]

    @property
    def root(self) -> Json:
        rows, wanted = self.rows, self.data.get("rootLocalId")
        return next((row for row in rows if row.get("localId") == wanted), rows[0] if rows else {})

    @property
    def name(self) -> str:
        return str(self.data.get("name") or self.root_name)

    @property
    def root_name(self) -> str:
        attributes = as_object(as_object(self.root.get("traits")).get("EntityAttributes"))
        return str(attributes.get("name") or self.root.get("name") or "")


class Asset(msgspec.Struct, frozen=True):
    """A JSON asset. One of kind `meta` describes the binary file beside it."""

    path: str
    kind: str
    data: Json


class Library(msgspec.Struct, dict=True):
    """Files by their GUIDs, unsaved edits included. It is replaced, never changed."""

    prefabs: dict[str, Prefab] = {}
    traits: dict[str, Trait] = msgspec.field(default_factory=lambda: TRAITS)
    assets: dict[str, Asset] = {}

    @cached_property
    def derived(self) -> dict[object, Any]:
        """For what is worked out from its files."""
        return {}

    def with_prefab(self, prefab: Prefab) -> "Library":
        return Library(self.prefabs | {prefab.guid: prefab}, self.traits, self.assets)

    def has(self, guid: str) -> bool:
        return guid in self.prefabs or guid in self.assets

    def find_prefab(self, guid_or_path: str) -> Prefab:
        if prefab := self.prefabs.get(guid_or_path):
            return prefab
        paths = {prefab.path: prefab for prefab in self.prefabs.values()}
        if guid_or_path not in paths:
            raise Refusal(
                "not_found",
                coded(
                    "prefab_missing",
                    f"No prefab is {brief(guid_or_path)}.{did_you_mean(guid_or_path, paths)} "
                    "scan-assets lists the prefabs.",
                ),
            )
        return paths[guid_or_path]
