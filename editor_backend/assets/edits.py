"""The six asset actions and `asset-write`, from an asset's data to its new data and warnings."""

from typing import Any

from editor_backend.assets.animation import add_key
from editor_backend.assets.checks import (
    check_patched,
    check_shape,
    converted,
    refuse_new_faults,
    warnings_about,
)
from editor_backend.assets.timeline import add_item
from editor_backend.contract import params as p
from editor_backend.contract.assets import AssetPatch
from editor_backend.contract.base import AssetType, Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import as_object, clone, same
from editor_backend.scene.drafting.draft import random_guid
from editor_backend.scene.library import Library

Edited = tuple[Json, list[str]]


def merge_patch(target: Any, patch: Any) -> Any:
    """RFC 7386."""
    if type(patch) is not dict:
        return patch
    merged = dict(as_object(target))
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patch(merged.get(key), value)
    return merged


def edit_data(
    edit: p.AssetEdit | AssetPatch, kind: AssetType, old: Json, path: str, library: Library
) -> Edited:
    """Makes one edit, or refuses it. `old` is left as it is."""
    data: Any = clone(old)
    warnings: list[str] = []
    if isinstance(edit, p.AnimAddKey | p.TimelineAddClip):
        check_shape(kind, data or {"tracks": []})
    match edit:
        case AssetPatch():
            data = merge_patch(data, edit.patch)
            warnings = check_patched(kind, old, data, library)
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
    data, more = _checked(kind, old, data, path, library)
    return data, warnings + more


def replace_data(kind: AssetType, old: Json, new: Any, path: str, library: Library) -> Edited:
    """A whole new document. `old` is empty for a new file."""
    data, warnings = _checked(kind, old, new, path, library)
    if dropped := [brief(key).strip("'") for key in old if key not in data]:
        listed = ", ".join(dropped[:100]) + (", …" if len(dropped) > 100 else "")
        warnings.append(f"These keys were dropped: {listed}. asset-patch changes only some keys.")
    return data, warnings


def _checked(kind: AssetType, old: Json, data: Any, path: str, library: Library) -> Edited:
    """The data as it should be stored. The file's id is kept, since other files refer to it."""
    data = converted(kind, data, old)
    check_shape(kind, data)
    refuse_new_faults(kind, old, data, library)
    warnings = warnings_about(kind, old, data, library)
    if "id" in old:
        if not same(data.get("id", old["id"]), old["id"]):
            warnings.append(f"{path} keeps its own id; the one given was ignored.")
        data = data | {"id": old["id"]}
    return data, warnings
