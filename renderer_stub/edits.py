"""The edits that the daemon relays, by the protocol's method names."""

from collections.abc import Callable
from functools import partial
from typing import Any

from editor_backend.assets.actions import perform_on_asset
from editor_backend.contract import params as p
from editor_backend.contract.assets import AssetPatch
from editor_backend.contract.base import Json, Params
from editor_backend.errors import Refusal
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing import actions
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.editing.transaction import transact
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene

_SCENE_METHODS: dict[str, tuple[type[Params], Callable[[Any, Draft], EditResult]]] = {
    "create-entity": (p.CreateEntity, actions.create_entity),
    "duplicate-entity": (p.DuplicateEntity, actions.duplicate_entity),
    "reparent-entity": (p.ReparentEntity, actions.reparent_entity),
    "delete-entities": (p.DeleteEntities, actions.delete_entities),
    "prefab": (p.Prefab, actions.prefab),
}
_ASSET_METHODS: dict[str, type[p.AssetEdit | AssetPatch]] = {
    "asset-patch": AssetPatch,
    "particle-set": p.ParticleSet,
    "anim-set-clip": p.AnimSetClip,
    "anim-add-key": p.AnimAddKey,
    "timeline-set": p.TimelineSet,
    "timeline-add-clip": p.TimelineAddClip,
}


def edit_scene(scene: Scene, library: Library, method: str, params: Json) -> EditResult:
    """Changes the scene, or raises and leaves no trace."""
    draft = Draft(scene, library)
    if method == "apply-scene-ops":
        coalescing = bool(params.get("coalesceKey"))
        return transact(draft, partial(actions.apply_batch, params["ops"], coalescing=coalescing))
    if method not in _SCENE_METHODS:
        raise _unsupported(method)
    shape, edit = _SCENE_METHODS[method]
    return transact(draft, partial(edit, shape.model_validate(params)))


def edit_asset(asset: Json, library: Library, method: str, params: Json) -> EditResult:
    """Works out the asset's new document."""
    if method not in _ASSET_METHODS:
        raise _unsupported(method)
    call = _ASSET_METHODS[method].model_validate(params)
    return perform_on_asset(asset["type"], asset["path"], asset["data"], library, method, call)


def _unsupported(method: str) -> Refusal:
    return Refusal("unsupported_action", f"This renderer has no action {method!r}.")
