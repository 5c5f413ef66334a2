"""Stands where a document has no file yet, or no file any more."""

from collections.abc import Iterator

from editor_backend.formats.asset_file import read_asset_file
from editor_backend.formats.prefab_file import read_prefab_file
from editor_backend.formats.stored import Layout, OriginalFormatting, StoredFile
from editor_backend.jsontext.style import Style, new_file
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch


class NoFile(StoredFile):
    """It has no bytes, no header and no entities. A patch makes a prefab's or an asset's file."""

    def __init__(self, kind: str) -> None:
        super().__init__(kind, {}, Layout(b"", Style.of(b"{}")), OriginalFormatting(), [b""])

    def __iter__(self) -> Iterator[Entity]:
        return iter(())

    def patched(self, patch: Patch, before: Patch) -> StoredFile:  # type: ignore[override]
        text = new_file(patch.header or {})
        if self.kind != "prefab":
            return read_asset_file(self.kind, text, self.kind)
        return read_prefab_file(text, self.kind).patched(Patch(patch.entities), before)
