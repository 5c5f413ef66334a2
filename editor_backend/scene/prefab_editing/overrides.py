"""Reverts an instance's overrides, or carries them over to another prefab."""

from collections.abc import Iterator
from contextlib import suppress

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import as_list, as_object, clone, dig, place
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import PARENT, Entity
from editor_backend.scene.library import Prefab
from editor_backend.scene.prefab_editing.remap_refs import keep_guids
from editor_backend.scene.prefab_editing.unpacking import unknown_keys
from editor_backend.scene.prefabs.edits import whole_lists
from editor_backend.scene.prefabs.faults import lost_edits, stale_places
from editor_backend.scene.prefabs.instances import PLACEMENT, new_instance
from editor_backend.scene.prefabs.members import Expansion, Member
from editor_backend.scene.prefabs.scope import Override, Scope, overrides_of
from editor_backend.scene.prefabs.slots import Inexpressible, Slot
from editor_backend.scene.transforms import pose_of


def revert(draft: Draft, instance: Entity, scope: Scope) -> int:
    """Returns how many overrides went. The root's place goes only if its field is named."""
    draft.library.find_prefab(instance.prefab)
    with draft.editing(instance) as inside:
        inside.whole()
        with_place = scope.field in PLACEMENT["Transform"]
        chosen = scope.chosen(inside, instance.title, with_place=with_place)
        stale = []
        if scope == Scope():
            stale = [*(at for at, _ in stale_places(inside)), *whole_lists(inside.entry)]
        for override in reversed(chosen):
            override.drop(inside, draft.scene.header)
            if override.kind == "add":
                draft.removed_guids += map(inside.guid_of, inside.subtree(override.member))
        for at in stale:
            Slot(inside, inside.root, draft.scene.header).drop_place(at)
    if not (chosen or stale):
        draft.warn(f"{instance.title} has no such override. Its place and name stay its own.")
    return len(chosen) + len(stale)


def replace(draft: Draft, instance: Entity, prefab: Prefab) -> Entity:
    """An override fits the member of the new prefab that has the same name path."""
    header, library = draft.scene.header, draft.library
    draft.link_to(instance)
    instance = draft.current(instance)
    old = Expansion(instance.data, library, header).whole()
    entry = new_instance(prefab, instance.name, instance.guid, header)
    new = Expansion(entry, library, header).whole()
    matches = _matches(old, new)

    stale = [as_object(dig(old.entry, at)) for at, _ in stale_places(old) if at[0] == "members"]
    held = (row.pop(name, None) for row in stale for name in ("added", "own"))
    orphans = [node for nodes in held for node in as_list(nodes) if type(node) is dict]
    lost = list(lost_edits(old, hidden_too=False))
    for member in old.all:
        if member.among is not None or member.holder is not None:
            continue
        match = matches.get(member.path)
        for override in overrides_of(member, with_place=True):
            if not (match and _carry(override, match, Slot(new, match, header))):
                lost.append(f"{override.words(old)}, which doesn't fit {prefab.path}")
    if any(whole_lists(old.entry)):
        lost += _carry_whole_lists(old, new, matches, header)
    for child in old.all:
        if child.among is not None and not old.by_path[child.parent].via:
            _carry_child(draft, old, new, child, matches.get(child.parent))
    for node in orphans:
        Slot(new, new.root, header).add({k: v for k, v in node.items() if k != "parentLocalId"})
        draft.warn(f"The added child {brief(node.get('name'))} is now under the root.")
    for words in lost:
        draft.warn(f"Dropped from {instance.title}: {words}.")

    stored_id = {} if instance.stored_id is None else {"id": instance.stored_id}
    if instance.parent:
        place(entry, PARENT, instance.parent)
    instance = draft.write(instance, stored_id | entry | unknown_keys(old.entry))
    was, now = pose_of(old.root.traits), pose_of(draft.traits(instance))
    if moved := {name: was[name] for name in PLACEMENT["Transform"] if was[name] != now[name]}:
        instance = draft.store_trait(instance, "Transform", moved)
    guids = old.guids()
    keep_guids(draft, instance, {m.path: guids[p] for p, m in matches.items() if p in guids})
    kept = {*matches, *(member.path for member in old.all if member.via)}
    gone = {guid: old.spellings[path] for path, guid in guids.items() if path not in kept}
    _note_gone(draft, draft.current(instance), gone)
    return draft.current(instance)


def _note_gone(draft: Draft, instance: Entity, gone: dict[str, str]) -> None:
    """`gone` has the old members' names by GUID. A new member in the same place has the same."""
    heirs = {member.guid: member for member in draft.members(instance) if member.guid in gone}
    draft.removed_guids += (guid for guid in gone if guid not in heirs)
    for guid, heir in heirs.items():
        for user in draft.scene.ordered(draft.scene.by_mention[guid]):
            draft.warn(
                f"{user.title} referred to {brief(gone[guid])}, which is gone. "
                f"That GUID now means {heir.title}."
            )


def _matches(old: Expansion, new: Expansion) -> dict[str, Member]:
    """By the old path. It goes by the prefabs' names, and namesakes pair up in order."""
    waiting: dict[tuple[str, str], list[Member]] = {}
    for member in reversed(new.unmoved[1:]):
        waiting.setdefault((member.parent, member.name), []).append(member)
    matches = {"": new.root}
    for member in old.unmoved[1:]:
        parent = None if member.via else matches.get(member.parent)
        if parent and (alike := waiting.get((parent.path, member.inherited.name))):
            matches[member.path] = alike.pop()
    return matches


def _carry(override: Override, match: Member, slot: Slot) -> bool:
    trait, had = override.trait, override.member.inherited.traits
    has = trait in match.traits or trait in match.lost
    try:
        if override.kind in ("remove", "restore"):
            slot.set_removed(override.kind == "remove")
        elif override.kind == "move":
            slot.move(str(override.member.edit.parent))
        elif not has and trait not in PLACEMENT and (trait in had or override.kind != "set"):
            return False
        elif override.kind == "removeTrait":
            slot.remove_trait(trait)
        elif override.kind == "restoreTrait":
            slot.set(trait, {})
        elif trait not in override.member.lost:
            slot.set(trait, clone(override.values))
    except Inexpressible:
        return False
    return True


def _carry_whole_lists(
    old: Expansion, new: Expansion, matches: dict[str, Member], header: Json
) -> Iterator[str]:
    """Undoes, one by one, what the old entry's whole lists undid. Yields what it can't."""
    matched = {match.path: old.by_path[path] for path, match in matches.items()}
    is_same_prefab = old.entry["prefab"] == new.entry["prefab"]
    for match in new.unmoved[1:]:
        slot, member = Slot(new, match, header), matched.get(match.path)
        try:
            if member is None:
                if is_same_prefab and match.parent in matched and not match.removed:
                    slot.set_removed(True)
                continue
            if match.removed and not member.removed:
                slot.set_removed(False)
            for trait in match.lost.keys() & member.traits.keys():
                slot.set(trait, {} if type(member.traits[trait]) is dict else True)
        except Inexpressible:
            yield f"what it undid of a nested prefab's edits of {brief(new.spellings[match.path])}"


def _carry_child(
    draft: Draft, old: Expansion, new: Expansion, child: Member, parent: Member | None
) -> None:
    node = {key: value for key, value in child.row.items() if key != "parentLocalId"}
    if parent:
        with suppress(Inexpressible):
            Slot(new, parent, draft.scene.header).add(node)
            return
    Slot(new, new.root, draft.scene.header).add(node)
    draft.warn(
        f"The added child {brief(old.spellings[child.path])} is now under the root, "
        "since its parent doesn't fit the new prefab."
    )
