"""The edits of one scene or prefab. Given its parameters, each is an `Edit` for `transact`."""

import hashlib
from typing import Any

from editor_backend.contract import params as p
from editor_backend.contract.base import Json
from editor_backend.scene.building_rules.rules import keeping_laws
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.copying import Copied, check_wall_for, paste
from editor_backend.scene.editing.ops import apply_ops, remove_all
from editor_backend.scene.editing.prefab_actions import act_on_entity
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.summary import summarise
from editor_backend.scene.refs import locate, locate_parent, ref_to
from editor_backend.scene.view import MemberOf

_EVENTS = {
    "setTrait": ("!edit", "Set {trait} of"),
    "removeTrait": ("!edit", "Remove {trait} from"),
    "addEntity": ("!create", "Add"),
    "removeEntity": ("!delete", "Delete"),
    "reparentEntity": ("!reparent", "Reparent"),
    "duplicateEntity": ("!duplicate", "Duplicate as"),
    "instantiatePrefab": ("!create", "Instantiate"),
    "moveWall": ("!edit", "Move"),
    "splitRoom": ("!create", "Split off"),
    "mergeRooms": ("!edit", "Merge rooms into"),
    "setBaseScene": ("!edit", "Set the base scene"),
}


def apply_batch(ops: list[Any], draft: Draft, *, coalescing: bool = False) -> EditResult:
    with draft.scene.transaction() as inverse:
        outcome = apply_ops(draft, ops)
    edit_result = EditResult(outcome.reply(), "", "!batch")
    if len(ops) == 1:
        payload = edit_result.payload = outcome.payloads[0]
        edit_result.event, verb = _EVENTS[ops[0]["op"]]
        subject = payload.get("name", f"{payload.get('matched')} entities")
        named = "" if "baseScene" in payload else f" {subject}"
        edit_result.label = verb.format(trait=ops[0].get("trait")) + named
    else:
        edit_result.payload = {"count": len(ops), "ops": outcome.payloads}
        edit_result.label = _summary(draft.scene, inverse)
    if coalescing and all(op["op"] == "setTrait" for op in ops):
        edited = (outcome.subjects, [(op["trait"], sorted(op.get("fields") or ())) for op in ops])
        edit_result.gesture = hashlib.sha256(repr(edited).encode()).hexdigest()[:16]
    return edit_result


def _summary(scene: Scene, inverse: Patch) -> str:
    """Compares texts, since to decode a large batch's entities would cost as much again."""
    pairs = ((key, old, scene.entities.get(key)) for key, old in inverse.entities.items())
    changed = {key: new for key, old, new in pairs if (old and old.text) != (new and new.text)}
    return summarise(inverse, Patch(changed, scene.header), "the scene") or "No change"


def _make(draft: Draft, op: Json) -> EditResult:
    edit_result = apply_batch([op], draft)
    edit_result.fields = {
        key: v for key, v in edit_result.fields["created"][0].items() if key != "op"
    }
    return edit_result


def create_entity(call: p.CreateEntity, draft: Draft) -> EditResult:
    parent = {} if call.parent is None else {"parentId": call.parent}
    return _make(draft, {"op": "addEntity", "spec": call.spec, "name": call.name, **parent})


def duplicate_entity(call: p.DuplicateEntity, draft: Draft) -> EditResult:
    return _make(draft, {"op": "duplicateEntity", "entity": ref_to(call.entity), "name": call.name})


def reparent_entity(call: p.ReparentEntity, draft: Draft) -> EditResult:
    op = {"op": "reparentEntity", "entity": ref_to(call.entity), "parent": ref_to(call.parent)}
    edit_result = apply_batch([op | {"sortOrder": call.sortOrder}], draft)
    edit_result.fields = {}
    return edit_result


def delete_entities(call: p.DeleteEntities, draft: Draft) -> EditResult:
    scene = draft.scene
    doomed = [locate(draft, ref_to(link)) for link in call.entities]
    with scene.transaction() as inverse, keeping_laws(draft) as building_rules:
        building_rules.after("removeEntity", remove_all(draft, doomed))
    deleted = sum(key not in scene.entities for key in inverse.entities)
    deleted += sum(isinstance(e, MemberOf) and e.key in scene.entities for e in doomed)
    label = f"Delete {doomed[0].name if len(doomed) == 1 else f'{deleted} entities'}"
    payload = {"deleted": deleted, "entities": [e.named() for e in doomed[:50]]}
    return EditResult({"deleted": deleted}, label, "!delete", payload)


def paste_entities(copied: Copied, under: Any, draft: Draft) -> EditResult:
    parent = locate_parent(draft, under)
    for name in copied.openings:
        check_wall_for(draft, name, parent)
    with keeping_laws(draft) as building_rules:
        roots = paste(draft, copied, [parent] * len(copied.roots))
        building_rules.after("duplicateEntity", roots)
    return EditResult.of_placed("Paste", "!create", roots)


def prefab(call: p.Prefab, draft: Draft) -> EditResult:
    if call.prefabAction == "instantiate":
        op = {"op": "instantiatePrefab", "prefab": call.path, "parent": ref_to(call.parent)}
        return _make(draft, op | {"name": call.name})
    return act_on_entity(draft, call)
