"""The five asset actions and `asset-write`, from a file's text to its new text."""

from typing import Any

from editor_backend.assets.animation import add_key
from editor_backend.assets.schemas import check_document
from editor_backend.assets.timeline import add_item
from editor_backend.contract import params as p
from editor_backend.contract.base import AssetType, Json
from editor_backend.jsontext.spans import rewrite
from editor_backend.jsontext.style import Style
from editor_backend.jsontext.values import read_object, reading, same
from editor_backend.scene.editing.draft import random_guid


def replace_document(kind: AssetType, text: bytes, path: str, data: Any) -> tuple[bytes, list[str]]:
    """The file's id is kept, since other files refer to it."""
    warnings = check_document(kind, data)
    old = read_object(text, path)
    if "id" in old:
        if not same(data.get("id", old["id"]), old["id"]):
            warnings.append(f"{path} keeps its own id; the one given was ignored.")
        data = data | {"id": old["id"]}
    with reading(text, path):
        return text if same(old, data) else rewrite(text, data, Style.of(text)), warnings


def edit_asset(edit: p.AssetEdit, text: bytes, path: str) -> tuple[bytes, list[str]]:
    kind, _ = edit.asset
    data: Json = read_object(text, path)
    warnings: list[str] = []
    if isinstance(edit, p.AnimAddKey | p.TimelineAddClip):
        check_document(kind, data or {"tracks": []})
    match edit:
        case p.ParticleSet():
            data = edit.definition
        case p.AnimSetClip():
            data = edit.clip
        case p.TimelineSet():
            data = edit.timeline
        case p.AnimAddKey():
            warnings = add_key(data, edit)
        case p.TimelineAddClip():
            add_item(data, edit.trackType, edit.target, edit.item, random_guid())
    text, more = replace_document(kind, text, path, data)
    return text, warnings + more
