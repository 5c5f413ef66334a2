"""Reads a file of any kind: "scene", "prefab", or the type of a JSON asset."""

from editor_backend.contract.base import Json
from editor_backend.formats.align import Alignment
from editor_backend.formats.asset_file import read_asset_file, reread_asset_file
from editor_backend.formats.no_file import NoFile
from editor_backend.formats.prefab_file import (
    read_prefab_file,
    reopen_prefab_file,
    reread_prefab_file,
)
from editor_backend.formats.scene_file import (
    read_scene_file,
    reopen_scene_file,
    reread_scene_file,
)
from editor_backend.formats.stored import OriginalFormatting, StoredFile
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.rows import prefab_data

__all__ = [
    "OriginalFormatting",
    "StoredFile",
    "document_of",
    "read_file",
    "reopen_file",
    "reread_file",
]


def read_file(kind: str, text: bytes, path: str) -> StoredFile:
    if kind == "scene":
        return read_scene_file(text, path)
    return read_prefab_file(text, path) if kind == "prefab" else read_asset_file(kind, text, path)


def reread_file(
    text: bytes, path: str, earlier: StoredFile, *others: Scene
) -> tuple[StoredFile, Alignment]:
    """Reads a later version of a file, in which entities keep their keys. See `align`."""
    if earlier.kind == "scene":
        return reread_scene_file(text, path, earlier, *others)
    if earlier.kind == "prefab":
        return reread_prefab_file(text, path, earlier, *others)
    return reread_asset_file(text, path, earlier), Alignment([], frozenset())


def reopen_file(
    kind: str,
    text: bytes,
    path: str,
    keys: list[int],
    ranks: list[float],
    formatting: OriginalFormatting,
) -> StoredFile:
    """Reads a file from the recovery log. `keys` and `ranks` are those that its entities had."""
    if not text:
        return NoFile(kind)
    if kind not in ("scene", "prefab"):
        return read_asset_file(kind, text, path, formatting)
    reopen = reopen_scene_file if kind == "scene" else reopen_prefab_file
    file = reopen(text, path, keys, ranks, formatting)
    file.formatting.separators.update(formatting.separators | file.formatting.separators)
    return file


def document_of(kind: str, scene: Scene) -> Json:
    """The JSON that the file would hold. Don't change it: it shares values with the scene."""
    if kind == "scene":
        return scene.document()
    return prefab_data(scene) if kind == "prefab" else scene.header
