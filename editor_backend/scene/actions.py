"""The calls that edit one scene or prefab, from their parameters to one undo entry."""

import hashlib
from collections.abc import Callable
from typing import Any

from editor_backend.contract import params as p
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.scene.building.rules.keeper import Keeper
from editor_backend.scene.editing.copying import paste
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.editing.ops import apply_ops, remove_all
from editor_backend.scene.editing.performed import Performed, transact
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.actions import act_on_entity
from editor_backend.scene.refs import locate, locate_parent, ref_to
from editor_backend.scene.upgrading import upgrade_scene
from editor_backend.scene.view import MemberOf

__all__ = ["ACTIONS", "Performed", "perform"]


def perform(scene: Scene, library: Library, action: str, params: Json) -> Performed:
    """Changes the scene, or raises and leaves no trace."""
    if action not in ACTIONS:
        raise Refusal("unsupported_action", f"This renderer has no action {action!r}.")
    draft = Draft(scene, library)
    return transact(draft, lambda: ACTIONS[action](draft, params))


_EVENTS = {
    "setTrait": ("!edit", "Set {trait} of"),
    "removeTrait": ("!edit", "Remove {trait} from"),
    "addEntity": ("!create", "Add"),
    "removeEntity": ("!delete", "Delete"),
    "reparentEntity": ("!reparent", "Reparent"),
    "duplicateEntity": ("!duplicate", "Duplicate as"),
    "instantiatePrefab": ("!create", "Instantiate"),
    "setBaseScene": ("!edit", "Set the base scene"),
}


def _run(draft: Draft, ops: list[Any], *, coalescing: bool = False) -> Performed:
    outcome = apply_ops(draft, ops)
    performed = Performed(outcome.reply(), f"Batch of {len(ops)} ops", "!batch")
    if len(ops) == 1:
        payload = performed.payload = outcome.payloads[0]
        performed.event, verb = _EVENTS[ops[0]["op"]]
        subject = payload.get("name", f"{payload.get('matched')} entities")
        named = "" if "baseScene" in payload else f" {subject}"
        performed.label = verb.format(trait=ops[0].get("trait")) + named
    else:
        performed.payload = {"count": len(ops), "ops": outcome.payloads}
    if coalescing and all(op["op"] == "setTrait" for op in ops):
        edited = (outcome.subjects, [(op["trait"], sorted(op.get("fields") or ())) for op in ops])
        performed.gesture = hashlib.sha256(repr(edited).encode()).hexdigest()[:16]
    return performed


def _apply_scene_ops(draft: Draft, params: Json) -> Performed:
    return _run(draft, params["ops"], coalescing=bool(params.get("coalesceKey")))


def _make(draft: Draft, op: Json) -> Performed:
    performed = _run(draft, [op])
    performed.fields = {key: v for key, v in performed.fields["created"][0].items() if key != "op"}
    return performed


def _create_entity(draft: Draft, params: Json) -> Performed:
    call = p.CreateEntity.model_validate(params)
    parent = {} if call.parent is None else {"parentId": call.parent}
    return _make(draft, {"op": "addEntity", "spec": call.spec, "name": call.name, **parent})


def _duplicate_entity(draft: Draft, params: Json) -> Performed:
    call = p.DuplicateEntity.model_validate(params)
    return _make(draft, {"op": "duplicateEntity", "entity": ref_to(call.entity), "name": call.name})


def _reparent_entity(draft: Draft, params: Json) -> Performed:
    call = p.ReparentEntity.model_validate(params)
    op = {"op": "reparentEntity", "entity": ref_to(call.entity), "parent": ref_to(call.parent)}
    performed = _run(draft, [op | {"sortOrder": call.sortOrder}])
    performed.fields = {}
    return performed


def _delete_entities(draft: Draft, params: Json) -> Performed:
    scene = draft.scene
    doomed = [
        locate(draft, ref_to(link)) for link in p.DeleteEntities.model_validate(params).entities
    ]
    with scene.transaction() as inverse, Keeper(draft) as keeper:
        keeper.after("removeEntity", remove_all(draft, doomed))
    deleted = sum(key not in scene.entities for key in inverse.entities)
    deleted += sum(isinstance(e, MemberOf) and e.key in scene.entities for e in doomed)
    label = f"Delete {doomed[0].name if len(doomed) == 1 else f'{deleted} entities'}"
    payload = {"deleted": deleted, "entities": [e.named() for e in doomed[:50]]}
    return Performed({"deleted": deleted}, label, "!delete", payload)


def _paste_entities(draft: Draft, params: Json) -> Performed:
    parent = locate_parent(draft, params["parent"])
    with Keeper(draft) as keeper:
        roots = paste(draft, params["copied"], parent)
        keeper.after("duplicateEntity", roots)
    created = [root.named() for root in roots]
    label = f"Paste {created[0]['name'] if len(created) == 1 else f'{len(created)} entities'}"
    return Performed({"created": created}, label, "!create", {"entities": created[:50]})


def _prefab(draft: Draft, params: Json) -> Performed:
    call = p.Prefab.model_validate(params)
    if call.prefabAction == "instantiate":
        op = {"op": "instantiatePrefab", "prefab": call.path, "parent": ref_to(call.parent)}
        return _make(draft, op | {"name": call.name})
    return act_on_entity(draft, call)


ACTIONS: dict[str, Callable[[Draft, Json], Performed]] = {
    "apply-scene-ops": _apply_scene_ops,
    "create-entity": _create_entity,
    "duplicate-entity": _duplicate_entity,
    "reparent-entity": _reparent_entity,
    "delete-entities": _delete_entities,
    "paste-entities": _paste_entities,
    "prefab": _prefab,
    "upgrade-scene": upgrade_scene,
}
