"""The calls that edit one asset, from their parameters to one undo entry."""

from typing import Any, cast

from editor_backend.assets.checks import check_shape, converted
from editor_backend.assets.edits import edit_data
from editor_backend.contract import params as p
from editor_backend.contract.assets import AssetPatch
from editor_backend.contract.base import AssetType, Json
from editor_backend.jsontext.values import differences, same
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch


def perform_on_asset(
    kind: str, path: str, data: Json, library: Library, action: str, call: p.AssetEdit | AssetPatch
) -> EditResult:
    edited, warnings = edit_data(call, cast(AssetType, kind), data, path, library)
    gesture: str | None = action
    if isinstance(call, p.AnimAddKey):
        gesture = repr((call.path, call.trait, call.field, call.time))
    elif isinstance(call, AssetPatch):
        gesture = repr(sorted(pointer for pointer, _, _ in differences({}, call.patch)))
    elif isinstance(call, p.TimelineAddClip):
        gesture = None
    fields, payload = {"path": path, "warnings": warnings}, {"action": action, "path": path}
    label = f"Edit {path.rpartition('/')[2]}"
    return EditResult(fields, label, "!asset", payload, gesture, _patch(data, edited))


def reported_asset(kind: str, path: str, data: Json, reported: Any) -> Patch:
    """The patch to what a third-party renderer says that the asset now is."""
    # Its values aren't judged: the renderer has made the edit, and a refusal would lose that.
    new = converted(cast(AssetType, kind), reported, data)
    check_shape(cast(AssetType, kind), new)
    return _patch(data, new | {"id": data["id"]} if "id" in data else new)


def _patch(old: Json, new: Json) -> Patch:
    return Patch(header=None if same(old, new) else new)
