"""What the renderer does for each request. Each returns its fields of the HTTP reply."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

from editor_backend.assets.edits import edit_asset
from editor_backend.contract import params as p
from editor_backend.contract import registry
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import read_object, same
from editor_backend.scene.editing.ops import Outcome, apply_ops
from editor_backend.scene.prefabs import lifecycle as prefabs
from editor_backend.scene.refs import find, ref_to
from editor_backend.session import steps
from editor_backend.session.protocol import origin_of
from renderer_stub.turn import Turn

_EVENTS = {
    "setTrait": ("!edit", "Set {trait} of"),
    "removeTrait": ("!edit", "Remove {trait} from"),
    "addEntity": ("!create", "Add"),
    "removeEntity": ("!delete", "Delete"),
    "reparentEntity": ("!reparent", "Reparent"),
    "duplicateEntity": ("!duplicate", "Duplicate as"),
    "instantiatePrefab": ("!create", "Instantiate"),
}


def _run(turn: Turn, ops: list[Any]) -> tuple[Outcome, list[str]]:
    with turn.composite() as entry:
        outcome = apply_ops(entry.draft, ops)
        if len(ops) == 1:
            entry.payload = outcome.payloads[0]
            entry.event, verb = _EVENTS[ops[0]["op"]]
            subject = entry.payload.get("name", f"{entry.payload.get('matched')} entities")
            entry.label = f"{verb.format(trait=ops[0].get('trait'))} {subject}"
        else:
            entry.event, entry.label = "!batch", f"Batch of {len(ops)} ops"
            entry.payload = {"count": len(ops), "ops": outcome.payloads}
        if turn.params.get("coalesceKey") and all(op["op"] == "setTrait" for op in ops):
            edited = (
                outcome.subjects,
                [(op["trait"], sorted(op.get("fields") or ())) for op in ops],
            )
            entry.gesture = hashlib.sha256(repr(edited).encode()).hexdigest()[:16]
    return outcome, entry.draft.warnings()


def _apply_scene_ops(turn: Turn) -> Json:
    ops = turn.params["ops"]
    for index, op in enumerate(ops):
        if op["op"] not in _EVENTS:
            raise Refusal("invalid_op", f"{op['op']} can't be applied live.", opIndex=index)
    outcome, warnings = _run(turn, ops)
    return outcome.reply() | {"warnings": warnings}


def _make(turn: Turn, op: Json) -> Json:
    outcome, warnings = _run(turn, [op])
    return {key: outcome.created[0][key] for key in ("id", "guid", "name")} | {"warnings": warnings}


def _create_entity(turn: Turn) -> Json:
    call = turn.parse(p.CreateEntity)
    parent = {} if call.parent is None else {"parentId": call.parent}
    return _make(turn, {"op": "addEntity", "spec": call.spec, "name": call.name, **parent})


def _duplicate_entity(turn: Turn) -> Json:
    call = turn.parse(p.DuplicateEntity)
    return _make(turn, {"op": "duplicateEntity", "entity": ref_to(call.entity), "name": call.name})


def _reparent_entity(turn: Turn) -> Json:
    call = turn.parse(p.ReparentEntity)
    op = {"op": "reparentEntity", "entity": ref_to(call.entity), "parent": ref_to(call.parent)}
    return {"warnings": _run(turn, [op | {"sortOrder": call.sortOrder}])[1]}


def _delete_entities(turn: Turn) -> Json:
    scene = turn.session.scene
    doomed = [find(scene, ref_to(link)) for link in turn.parse(p.DeleteEntities).entities]
    with turn.composite() as entry:
        deleted = sum(entry.draft.remove(e) for e in doomed if e.key in scene.entities)
        entry.event = "!delete"
        entry.label = f"Delete {doomed[0].name if len(doomed) == 1 else f'{deleted} entities'}"
        entry.payload = {"deleted": deleted, "entities": [e.named() for e in doomed[:50]]}
    return {"deleted": deleted, "warnings": entry.draft.warnings()}


def _prefab(turn: Turn) -> Json:
    """For `create` the daemon has written the file and sent the prefab."""
    call = turn.parse(p.Prefab)
    if call.prefabAction == "instantiate":
        op = {"op": "instantiatePrefab", "prefab": call.path, "parent": ref_to(call.parent)}
        return _make(turn, op | {"name": call.name})
    with turn.composite() as entry:
        entity = find(turn.session.scene, ref_to(call.entity))
        if call.prefabAction == "create":
            prefab = turn.library.find_prefab(call.path or "")
            entity = prefabs.become_instance(entry.draft, entity, prefab)
        else:
            entity = prefabs.detach(entry.draft, entity)
        entry.event, entry.label = "!prefab", f"{call.prefabAction.title()} prefab {entity.name}"
        entry.payload = {"prefabAction": call.prefabAction, **entity.named()}
    return entity.named() | {"warnings": entry.draft.warnings()}


def _undo(turn: Turn, *, redo: bool) -> Json:
    call, history = turn.parse(p.UndoRedo), turn.session.history
    verb, stack = ("redo", history.redo) if redo else ("undo", history.undo)
    if not stack:
        return {"did": False}
    made = stack[-1].origin
    if (
        call.source == "agent"
        and not call.force
        and (made.source, made.actor) != ("agent", call.actor)
    ):
        author = f"{made.source} {made.actor!r}" if made.actor else made.source
        raise Refusal(
            "not_your_edit",
            f"The entry to {verb}, {made.label!r}, is by {author}. Pass force:true if you mean it.",
        )
    turn.take(steps.Undo(redo))
    turn.take(steps.Note(f"!{verb}", origin_of(turn.params, f"{verb.title()} {made.label}")))
    return {"did": True, "label": made.label}


def _set_selection(turn: Turn) -> Json:
    links = turn.parse(p.ManyEntities).entities
    found = [find(turn.session.scene, ref_to(link)) for link in links]
    keys = list(dict.fromkeys(entity.key for entity in found))
    if keys != turn.session.selection:
        turn.take(steps.Select(keys))
    return {"selected": len(keys)}


def _edit_asset(turn: Turn, *, action: str) -> Json:
    """The edit is parked. In auto mode the daemon, the only writer, then stores it."""
    call = turn.parse(registry.ACTIONS[action].params)
    assert isinstance(call, p.AssetEdit)
    path, stored = turn.params["_path"], turn.params["_stored"]
    before = asset.text if (asset := turn.session.assets.get(path)) else stored
    edited, warnings = edit_asset(call, before.encode(), path)
    if edited != before.encode():
        if same(read_object(edited, path), read_object(stored.encode(), path)):
            edited = stored.encode()
        gesture: str | None = action
        if isinstance(call, p.AnimAddKey):
            gesture = repr((call.path, call.trait, call.field, call.time))
        elif isinstance(call, p.TimelineAddClip):
            gesture = None
        origin = origin_of(turn.params, f"Edit {path.rpartition('/')[2]}", gesture)
        turn.take(steps.AssetEdit(path, stored, edited.decode(), origin))
        turn.take(steps.Note("!asset", origin, {"action": action, "path": path}))
    return {"path": path, "warnings": warnings}


ACTIONS: dict[str, Callable[[Turn], Json]] = {
    "apply-scene-ops": _apply_scene_ops,
    "create-entity": _create_entity,
    "duplicate-entity": _duplicate_entity,
    "reparent-entity": _reparent_entity,
    "delete-entities": _delete_entities,
    "prefab": _prefab,
    "undo": partial(_undo, redo=False),
    "redo": partial(_undo, redo=True),
    "set-selection": _set_selection,
    **{
        name: partial(_edit_asset, action=name)
        for name, call in registry.ACTIONS.items()
        if call.scope == "asset"
    },
}
