"""A JSON asset's file: all header, and no entities."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.formats.stored import Layout, OriginalFormatting, StoredFile, frame_key
from editor_backend.jsontext.spans import rewrite
from editor_backend.jsontext.style import Style
from editor_backend.jsontext.values import read_object, reading
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch


class AssetFile(StoredFile):
    """An asset's bytes. Its whole JSON is the header."""

    def __init__(self, kind: str, data: Json, text: bytes, formatting: OriginalFormatting) -> None:
        super().__init__(kind, data, Layout(text, Style.of(text)), formatting, [text])

    def __iter__(self) -> Iterator[Entity]:
        return iter(())

    def patched(self, patch: Patch, before: Patch) -> "AssetFile":
        if patch.header is None:
            return self
        frames, old, style = self.formatting.frames, self.layout.frame, self.layout.style
        with reading(old, f"The {self.kind}'s file"):
            text = frames.get(frame_key(patch.header)) or rewrite(old, patch.header, style)
            # Every version would be too many: only those that a rewrite wouldn't give back.
            if not frames or rewrite(text, self.header, style) != old:
                frames[frame_key(self.header)] = old
        return AssetFile(self.kind, patch.header, text, self.formatting)


def read_asset_file(
    kind: str, text: bytes, path: str, formatting: OriginalFormatting | None = None
) -> AssetFile:
    return AssetFile(kind, read_object(text, path), text, formatting or OriginalFormatting())


def reread_asset_file(text: bytes, path: str, earlier: StoredFile) -> AssetFile:
    """Reads a later version of the file, and keeps the spelling of the earlier ones for undo."""
    file = read_asset_file(earlier.kind, text, path)
    if file.layout.style == earlier.layout.style:
        file.formatting.frames = earlier.formatting.frames | {
            frame_key(earlier.header): earlier.text()
        }
        file.formatting.frames[frame_key(file.header)] = text
    return file
