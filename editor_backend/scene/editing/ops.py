"""The ops of `scene-mutate`. The live and the file route both run this code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from editor_backend.contract import ops
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_object, encode
from editor_backend.scene.building.element import pose_matrix
from editor_backend.scene.building_rules.rules import BuildingRules, keeping_laws, posed_opening
from editor_backend.scene.drafting.consistency import Consistency
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing import copying, plan_edits, specs
from editor_backend.scene.editing.selecting import Selector
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.prefab_editing import additions, lifecycle, overrides
from editor_backend.scene.prefabs.identity import is_prefab
from editor_backend.scene.prefabs.instances import MARKER
from editor_backend.scene.refs import locate, locate_parent, ref_to
from editor_backend.scene.schema.traits import IDENTITY_POSE
from editor_backend.scene.transforms import IDENTITY
from editor_backend.scene.view import MemberOf, Target, identity

# How many ops a batch's journal event spells out, and how long each may be.
DESCRIBED_OPS = 50
DESCRIBED_BYTES = 1000


@dataclass
class Outcome:
    changed: int = 0
    created: list[Json] = field(default_factory=list)
    payloads: list[Json] = field(default_factory=list)
    subjects: list[tuple[int, str]] = field(default_factory=list)

    def reply(self) -> Json:
        return {"changed": self.changed, "created": self.created}


def apply_ops(draft: Draft, batch: Sequence[ops.Op]) -> Outcome:
    """Call it inside a transaction, which makes the batch all or nothing."""
    with keeping_laws(draft) as building_rules:
        return _apply(draft, batch, building_rules)


def _apply(draft: Draft, batch: Sequence[ops.Op], building_rules: BuildingRules) -> Outcome:
    outcome, selector, consistency = Outcome(), Selector(draft, batch), Consistency(draft)
    for index, op in enumerate(batch):
        writes = draft.writes
        try:
            given = [_targets(draft, selector, op)] if op["op"] in _TARGETED else []
            if op["op"] in _CREATING:
                draft.checked(ATTRIBUTES, {"name": op.get("name")}, {})
            elif op["op"] in ("setTrait", "removeTrait"):
                for target in given[0]:
                    consistency.watch(index, target, op["trait"])
            subjects = _HANDLERS[op["op"]](draft, op, *given)
            if op["op"] == "addEntity":
                for trait in op.get("traits", ()):
                    consistency.watch(index, subjects[0], trait, is_new=True)
            building_rules.after(op["op"], subjects)
        except Refusal as refusal:
            code = "invalid_op" if refusal.code == "invalid_request" else refusal.code
            message = (f"Op {index} ({op['op']}): " if len(batch) > 1 else "") + refusal.message
            raise Refusal(code, message, opIndex=index, **refusal.details) from None
        if draft.writes > writes:
            outcome.changed += 1
        outcome.subjects += map(identity, subjects)
        if op["op"] in _CREATING:
            outcome.created.append(
                {"op": index, **subjects[0].named()} | building_rules.details(subjects[0])
            )
        if index < DESCRIBED_OPS:
            outcome.payloads.append(_payload(op, subjects))
    consistency.check()
    return outcome


def _payload(op: Any, subjects: list[Target]) -> Json:
    what = {key: op[key] for key in ("op", "trait", "fields", "parent", "baseScene") if key in op}
    if len(encode(what)) > DESCRIBED_BYTES:
        what = {"op": op["op"], "fieldNames": [name[:50] for name in op.get("fields") or ()][:20]}
    return what | (subjects[0].named() if len(subjects) == 1 else {"matched": len(subjects)})


def _targets(draft: Draft, selector: Selector, op: Any) -> list[Target]:
    if ("entity" in op) == ("select" in op):
        raise Refusal("invalid_op", "Give either entity or select.")
    if "entity" in op:
        return [locate(draft, op["entity"])]
    if not (found := selector.matches(op["select"])):
        draft.warn("A select matched no entity.")
    return found


def _set_trait(draft: Draft, op: ops.SetTrait, targets: list[Target]) -> list[Target]:
    members = [target for target in targets if isinstance(target, MemberOf)]
    _write_trait(draft, op, targets)
    for old in members:
        _check_member_opening(draft, old)
    return targets


def _check_member_opening(draft: Draft, old: MemberOf) -> None:
    """The building rules see only entities, but a door in a prefab takes no Transform either."""
    new = draft.current(old)
    traits, parent = draft.traits(new), draft.parent(new)
    if ("Door" in traits or "Window" in traits) and parent and "Wall" in draft.traits(parent):
        harmless = [IDENTITY, pose_matrix(draft.traits(old))]
        if new.member.among is None:
            harmless.append(pose_matrix(new.member.inherited.traits))
        if pose_matrix(traits) not in harmless:
            raise posed_opening(new)


def _write_trait(draft: Draft, op: ops.SetTrait, targets: list[Target]) -> None:
    fields = op.get("fields") or {}
    if op.get("space") != "world":
        for target in map(draft.current, targets):
            if op["trait"] == MARKER:
                _set_marker(draft, target, fields)
            else:
                draft.set_trait(target, op["trait"], fields)
        return
    if op["trait"] != "Transform":
        raise Refusal("invalid_op", 'space:"world" is for Transform alone.')
    # In the world, a field's default is that of no parent and no prefab.
    defaults = {key: IDENTITY_POSE.get(key) for key, value in fields.items() if value is None}
    fields = draft.checked("Transform", fields | defaults, {})
    entities = [target for target in targets if isinstance(target, Entity)]
    members = [target for target in targets if isinstance(target, MemberOf)]
    # Parents first, so that moving one doesn't carry a placed child away.
    ordered: list[Target] = [*draft.scene.top_down(entities), *members]
    for target in ordered:
        draft.set_world_fields(draft.current(target), fields)


def _set_marker(draft: Draft, target: Target, fields: Json) -> None:
    """The marker only repeats what the entry says, so setting it would change nothing."""
    if isinstance(target, MemberOf):
        raise Refusal("invalid_op", f"A member has no {MARKER}. Edit the prefab that holds it.")
    if not target.prefab:
        draft.warn(f"{MARKER} doesn't make {target.title} an instance. instantiatePrefab adds one.")
        draft.set_trait(target, MARKER, fields)
        return
    stored = as_object(draft.traits(target).get(MARKER)) | {"source": target.prefab}
    changed = {k: v for k, v in draft.checked(MARKER, fields, {}).items() if v != stored.get(k)}
    if "source" in changed:
        overrides.replace(draft, target, draft.library.find_prefab(changed.pop("source")))
    for name in changed:
        draft.warn(f"{MARKER}.{name} follows from the instance, so it was left as it is.")


def _remove_trait(draft: Draft, op: ops.RemoveTrait, targets: list[Target]) -> list[Target]:
    for target in targets:
        draft.remove_trait(draft.current(target), op["trait"])
    return targets


def _remove_entity(draft: Draft, op: ops.RemoveEntity, targets: list[Target]) -> list[Target]:
    return remove_all(draft, targets)


def remove_all(draft: Draft, targets: list[Target]) -> list[Target]:
    for target in filter(draft.exists, targets):
        draft.remove(draft.current(target))
    return targets


def _add_entity(draft: Draft, op: ops.AddEntity) -> list[Target]:
    spec, traits = op.get("spec", {}), op.get("traits", {})
    link = as_object(traits.get(ATTRIBUTES)).get("parentId")
    parent: Target | None
    if "parent" in op and "parentId" in op:
        raise Refusal("invalid_op", "Give either parent or parentId.")
    if "parent" in op or "parentId" in op:
        parent = locate_parent(draft, op.get("parent") or ref_to(op.get("parentId")))
    elif isinstance(link, str | int):
        parent = (type(link) is str and draft.member_with(link)) or draft.parent_by_link(link)
    else:
        parent = specs.home_of(draft, spec.get("kind", "empty"))
    made = specs.create(draft, spec, op.get("name"), traits, additions.owner_of(parent))
    return [additions.settle(draft, made, parent)]


def _reparent_entity(draft: Draft, op: ops.ReparentEntity) -> list[Target]:
    target, parent = locate(draft, op["entity"]), locate_parent(draft, op["parent"])
    target = reparent(draft, target, parent, keep_world=op.get("keepWorld", True))
    if (sort_order := op.get("sortOrder")) is not None:
        target = draft.set_trait(target, ATTRIBUTES, {"sortOrder": sort_order})
    return [target]


def reparent(draft: Draft, target: Target, parent: Target | None, *, keep_world: bool) -> Target:
    was = draft.parent(target)
    moves = (was and identity(was)) != (parent and identity(parent))
    world = draft.world(target) if moves and keep_world else None
    if isinstance(target, MemberOf) and moves:
        target = additions.lift(draft, target, parent)
    if isinstance(target, Entity):
        owner = additions.owner_of(parent)
        target = draft.set_parent(target, owner and draft.current(owner))
        target = additions.settle(draft, target, parent)
    return draft.set_world(target, world) if world else target


def _duplicate_entity(draft: Draft, op: ops.DuplicateEntity) -> list[Target]:
    return [copying.duplicate(draft, locate(draft, op["entity"]), op.get("name"))]


def _instantiate_prefab(draft: Draft, op: ops.InstantiatePrefab) -> list[Target]:
    prefab, parent = draft.library.find_prefab(op["prefab"]), locate_parent(draft, op.get("parent"))
    under, pose = additions.owner_of(parent), op.get("transform", {})
    made = lifecycle.instantiate(draft, prefab, op.get("name"), under, pose)
    return [additions.settle(draft, made, parent)]


def _set_base_scene(draft: Draft, op: ops.SetBaseScene) -> list[Target]:
    """The daemon, which can see other files, has made it a GUID and ruled out a cycle."""
    if is_prefab(draft.scene.header):
        raise Refusal("invalid_op", "A prefab has no base scene.")
    draft.set_header_key("baseScene", op["baseScene"] or ABSENT)
    return []


_CREATING = ("addEntity", "duplicateEntity", "instantiatePrefab", "splitRoom")
_TARGETED = ("setTrait", "removeTrait", "removeEntity")
_HANDLERS: dict[str, Callable[..., list[Target]]] = {
    "setTrait": _set_trait,
    "removeTrait": _remove_trait,
    "addEntity": _add_entity,
    "removeEntity": _remove_entity,
    "reparentEntity": _reparent_entity,
    "duplicateEntity": _duplicate_entity,
    "instantiatePrefab": _instantiate_prefab,
    "moveWall": plan_edits.move_wall,
    "splitRoom": plan_edits.split_room,
    "mergeRooms": plan_edits.merge_rooms,
    "setBaseScene": _set_base_scene,
}
