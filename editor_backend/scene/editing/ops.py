"""The ops of `scene-mutate`. The live and the file route both run this code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from editor_backend.contract import ops
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_object, encode
from editor_backend.scene import specs, transforms
from editor_backend.scene.building.rules.keeper import Keeper
from editor_backend.scene.editing import copying
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.prefabs import lifecycle as prefabs
from editor_backend.scene.reading.query import Filters, matching
from editor_backend.scene.refs import find, find_parent, ref_to

# How many ops a batch's journal event spells out, and how long each may be.
DESCRIBED_OPS = 50
DESCRIBED_BYTES = 1000


@dataclass
class Outcome:
    changed: int = 0
    created: list[Json] = field(default_factory=list)
    payloads: list[Json] = field(default_factory=list)
    subjects: list[int] = field(default_factory=list)

    def reply(self) -> Json:
        return {"changed": self.changed, "created": self.created}


def apply_ops(draft: Draft, batch: Sequence[ops.Op]) -> Outcome:
    """Call it inside a transaction, which makes the batch all or nothing."""
    outcome, keeper = Outcome(), Keeper(draft)
    for index, op in enumerate(batch):
        writes = draft.writes
        try:
            subjects = keeper.run(op["op"], _HANDLERS[op["op"]], draft, op)
        except Refusal as refusal:
            code = "invalid_op" if refusal.code == "invalid_request" else refusal.code
            message = f"Op {index} ({op['op']}): {refusal}" if len(batch) > 1 else refusal.message
            raise Refusal(code, message, opIndex=index, **refusal.details) from None
        outcome.changed += draft.writes > writes
        outcome.subjects += [subject.key for subject in subjects]
        if op["op"] in ("addEntity", "duplicateEntity", "instantiatePrefab"):
            outcome.created.append({"op": index, **subjects[0].named()})
        if index < DESCRIBED_OPS:
            outcome.payloads.append(_payload(op, subjects))
    keeper.finish()
    return outcome


def _payload(op: Any, subjects: list[Entity]) -> Json:
    what = {key: op[key] for key in ("op", "trait", "fields", "parent", "baseScene") if key in op}
    if len(encode(what)) > DESCRIBED_BYTES:
        what = {"op": op["op"], "fieldNames": [name[:50] for name in op.get("fields") or ()][:20]}
    return what | (subjects[0].named() if len(subjects) == 1 else {"matched": len(subjects)})


def _targets(draft: Draft, op: ops.Targeted) -> list[Entity]:
    if ("entity" in op) == ("select" in op):
        raise Refusal("invalid_op", "Give either entity or select.")
    if "entity" in op:
        return [find(draft.scene, op["entity"])]
    if not any(op["select"].values()):
        raise Refusal("invalid_op", "select needs a filter: name, trait, parent or where.")
    found = matching(draft, Filters(**op["select"]))
    if not found:
        draft.warn("A select matched no entity.")
    return found


def _set_trait(draft: Draft, op: ops.SetTrait) -> list[Entity]:
    targets, fields = _targets(draft, op), op.get("fields") or {}
    if op.get("space") != "world":
        for target in targets:
            draft.set_trait(draft.current(target), op["trait"], fields)
        return targets
    if op["trait"] != "Transform":
        raise Refusal("invalid_op", 'space:"world" is for Transform alone.')
    fields = draft.checked("Transform", fields, {})
    # Parents first, so that moving one doesn't carry a placed child away.
    for target in draft.scene.top_down(targets):
        entity = draft.current(target)
        if draft.scene.parent_of(entity) is None:
            draft.set_trait(entity, "Transform", fields)
            continue
        world = draft.world(entity)
        if fields.keys() <= {"x", "y", "z"}:
            moved = dict(zip((3, 7, 11), map(fields.get, "xyz"), strict=True))
            world = tuple(v if (to := moved.get(i)) is None else to for i, v in enumerate(world))
        else:
            world = transforms.compose(transforms.decompose(world) | fields)
        draft.set_world(entity, world)
    return targets


def _remove_trait(draft: Draft, op: ops.RemoveTrait) -> list[Entity]:
    targets = _targets(draft, op)
    for target in targets:
        draft.remove_trait(target, op["trait"])
    return targets


def _add_entity(draft: Draft, op: ops.AddEntity) -> list[Entity]:
    spec, traits = op.get("spec", {}), op.get("traits", {})
    link = as_object(traits.get(ATTRIBUTES)).get("parentId")
    if "parent" in op and "parentId" in op:
        raise Refusal("invalid_op", "Give either parent or parentId.")
    if "parent" in op or "parentId" in op:
        parent = find_parent(draft.scene, op.get("parent") or ref_to(op.get("parentId")))
    elif isinstance(link, str | int):
        parent = draft.parent_by_link(link)
    else:
        parent = specs.home_of(draft, spec.get("kind", "empty"))
    return [specs.create(draft, spec, op.get("name"), traits, parent)]


def _remove_entity(draft: Draft, op: ops.RemoveEntity) -> list[Entity]:
    return remove_all(draft, _targets(draft, op))


def remove_all(draft: Draft, targets: list[Entity]) -> list[Entity]:
    for target in targets:
        if target.key in draft.scene.entities:
            draft.remove(target)
    return targets


def _reparent_entity(draft: Draft, op: ops.ReparentEntity) -> list[Entity]:
    entity, parent = find(draft.scene, op["entity"]), find_parent(draft.scene, op["parent"])
    keep = op.get("keepWorld", True) and draft.scene.parent_of(entity) is not parent
    world = draft.world(entity) if keep else None
    entity = draft.set_parent(entity, parent)
    if world:
        entity = draft.set_world(entity, world)
    if (sort_order := op.get("sortOrder")) is not None:
        entity = draft.set_trait(entity, ATTRIBUTES, {"sortOrder": sort_order})
    return [entity]


def _duplicate_entity(draft: Draft, op: ops.DuplicateEntity) -> list[Entity]:
    return [copying.duplicate(draft, find(draft.scene, op["entity"]), op.get("name"))]


def _instantiate_prefab(draft: Draft, op: ops.InstantiatePrefab) -> list[Entity]:
    prefab = draft.library.find_prefab(op["prefab"])
    parent = find_parent(draft.scene, op.get("parent"))
    return [prefabs.instantiate(draft, prefab, op.get("name"), parent, op.get("transform", {}))]


def _set_base_scene(draft: Draft, op: ops.SetBaseScene) -> list[Entity]:
    """The daemon, which can see other files, has made it a GUID and ruled out a cycle."""
    draft.set_header_key("baseScene", op["baseScene"] or ABSENT)
    return []


_HANDLERS: dict[str, Callable[[Draft, Any], list[Entity]]] = {
    "setTrait": _set_trait,
    "removeTrait": _remove_trait,
    "addEntity": _add_entity,
    "removeEntity": _remove_entity,
    "reparentEntity": _reparent_entity,
    "duplicateEntity": _duplicate_entity,
    "instantiatePrefab": _instantiate_prefab,
    "setBaseScene": _set_base_scene,
}
