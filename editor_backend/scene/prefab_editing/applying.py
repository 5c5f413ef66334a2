"""Moves an instance's overrides into its prefab, so that the instance looks as it did."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.jsontext.values import clone, encode, replace_strings
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Prefab
from editor_backend.scene.prefab_editing.added_children import fold
from editor_backend.scene.prefab_editing.document import settle_prefab
from editor_backend.scene.prefab_editing.old_engine import settle_instances
from editor_backend.scene.prefab_editing.remap_refs import keep_guids, name_members_by_guid
from editor_backend.scene.prefab_editing.unpacking import unpack
from editor_backend.scene.prefabs.edits import chain_of, lists_at, whole_lists
from editor_backend.scene.prefabs.faults import stale_places
from editor_backend.scene.prefabs.instances import is_for_old_engine
from editor_backend.scene.prefabs.members import Expansion, Member
from editor_backend.scene.prefabs.rows import prefab_data
from editor_backend.scene.prefabs.scope import Override, Scope
from editor_backend.scene.prefabs.slots import Inexpressible, Slot
from editor_backend.scene.view import MemberOf, Target


def apply(draft: Draft, instance: Entity, scope: Scope, prefab: Draft) -> int:
    """`prefab` is the instance's, as a document. Returns how many overrides moved."""
    header, path = draft.scene.header, draft.library.find_prefab(instance.prefab).path
    name_members_by_guid(draft, instance)
    with draft.editing(instance) as inside, prefab.scene.transaction() as inverse:
        mover, guids = _Mover(inside.whole(), prefab), inside.guids()
        moved, own_guids = [], [inside.guid, *guids.values()]
        for override in (chosen := _chosen(draft, inside, instance, scope)):
            if reason := _why_it_stays(inside, override, own_guids, prefab.scene.header):
                draft.warn(f"{instance.title} keeps {override.words(inside)}: {reason}.")
                continue
            try:
                with prefab.scene.transaction():
                    mover.move(override)
                moved.append(override)
            except Inexpressible:
                draft.warn(f"{path} has no way to hold {override.words(inside)}, so that stays.")
        mover.name_own_members(list(inverse.entities))
        settle_prefab(prefab, inverse)
        settle_instances(prefab, inverse)
        for override in reversed(moved):
            override.drop(inside, header)
        _drop_with_removed_rows(draft, inside, moved)
    for entity in prefab.scene.ordered(k for k in inverse.entities if k in prefab.scene.entities):
        for outsider in filter(None, map(draft.scene.linked, entity.mentions)):
            draft.warn(f"{path} now refers to {outsider.title}, and so will every instance.")

    draft.use_library(draft.library.with_prefab(Prefab(path, prefab_data(prefab.scene))))
    keep_guids(draft, instance, {mover.paths.get(path, path): g for path, g in guids.items()})
    if not chosen:
        draft.warn(f"{instance.title} has no such override. Its place and name stay its own.")
    return len(moved)


def _chosen(draft: Draft, inside: Expansion, instance: Entity, scope: Scope) -> list[Override]:
    """An added child goes whole, with all that is in it."""
    chosen: dict[object, Override] = {}
    for override in scope.chosen(inside, instance.title):
        member = override.member
        if member.parent not in inside.present:
            continue
        if not member.via:
            if member.path in inside.present or override.kind == "remove":
                chosen[member.path, override.kind, override.trait] = override
        elif scope.trait is None:
            top = next(above for above in inside.lineage(member) if above.via)
            chosen[top.path] = Override("add", top)
        elif scope.member is not None:
            raise Refusal(
                "invalid_op",
                f"{brief(scope.member)} is part of an added child. Apply that child whole.",
            )
    for _, words in stale_places(inside) if scope == Scope() else ():
        draft.warn(f"{instance.title} keeps {words}, which fits nothing in the prefab.")
    # A removal beats an override, so it comes after it.
    return sorted(chosen.values(), key=lambda override: override.kind == "removeTrait")


def _why_it_stays(
    inside: Expansion, override: Override, guids: list[str], prefab_header: Json
) -> str:
    """Why the instance would change, or the others break, if the prefab took this override."""
    member, kind = override.member, override.kind
    below = inside.subtree(member) if kind in ("add", "remove") else []
    if kind == "move" or any(one.move for one in below):
        return "a moved member stays with its instance"
    if kind == "remove" and inside.moved_out_of(member):
        return "a member that is moved elsewhere would go with it"
    if kind != "set" and (lists := set(whole_lists(inside.entry))):
        address = (inside.by_path[member.parent] if kind == "add" else member).address
        reaching = {lists_at(chain_of(place)) for place in address.places}
        reaching |= {("members", address.key, name) for name in ("added", "removedTraits")}
        if lists & reaching or (not address.places and "nestedStructure" in inside.entry):
            return "it is part of a list that replaces the prefab's"
    if kind in ("set", "add") and is_for_old_engine(prefab_header):
        text = encode(override.values if kind == "set" else [one.traits for one in below])
        if any(guid and guid.encode() in text for guid in guids):
            return "a prefab of this version can't pass on a reference to a member"
    return ""


def _drop_with_removed_rows(draft: Draft, inside: Expansion, moved: list[Override]) -> None:
    gone = {override.member.path for override in moved if override.kind == "remove"}
    for member in inside.all[1:]:
        if member.path in gone or member.parent in gone:
            gone.add(member.path)
            if member.edit.traits or member.among is not None:
                spelled = brief(inside.spellings[member.path])
                draft.warn(f"The instance's edits of {spelled} went with the removed member.")
            if not member.via:
                Slot(inside, member, draft.scene.header).drop_all()
            elif not inside.by_path[member.parent].via:
                Override("add", member).drop(inside, draft.scene.header)


class _Mover:
    def __init__(self, inside: Expansion, prefab: Draft) -> None:
        self._inside, self._prefab = inside, prefab
        # For the added children that it moved: the paths that they have as the prefab's members.
        self.paths: dict[str, str] = {}

    def _target(self, path: str) -> Target:
        """The prefab's row, or the member of its nested instance."""
        prefab = self._prefab
        row, slash, inner = path[1:].partition("/")
        if path.startswith("^"):
            row, slash, inner = "", "/", path[2:]
        entity = prefab.scene.linked(int(row)) if row.isdecimal() else prefab.prefab_root
        if entity is None:
            raise Refusal(
                "invalid_op",
                coded("try_again", "The prefab has changed meanwhile. Send the call again."),
            )
        if not slash:
            return entity
        nested = prefab.expansion(entity)
        return MemberOf(entity, nested, nested.by_path[slash + inner])

    def move(self, override: Override) -> None:
        prefab, member, trait = self._prefab, override.member, override.trait
        if override.kind == "add":
            self._add(member)
            return
        target = self._target(member.path)
        if override.kind == "set":
            if trait in member.edit.afresh and trait in prefab.traits(target):
                prefab.remove_trait(target, trait)
            if trait not in member.lost or trait in member.edit.removals:
                prefab.store_trait(prefab.current(target), trait, clone(override.values))
        elif override.kind == "removeTrait":
            if trait in prefab.traits(target):
                prefab.remove_trait(target, trait)
        elif override.kind == "restoreTrait":
            if trait in member.inherited.lost:
                prefab.store_trait(
                    target, trait, {} if type(member.traits[trait]) is dict else True
                )
        elif override.kind == "remove":
            prefab.remove(target)
        elif member.inherited.removed:
            with prefab.slot(target) as slot:
                slot.set_removed(False)

    def _add(self, child: Member) -> None:
        prefab, inside, parent = self._prefab, self._inside, self._target(child.parent)
        before = set(prefab.scene.entities)
        (top,) = unpack(prefab, inside, [child], prefab.link_to(prefab.scene.entities[parent.key]))
        if isinstance(parent, MemberOf):
            fold(prefab, top, parent)
        by_guid = {}
        for row in prefab.scene.ordered((prefab.scene.entities.keys() - before) | {parent.key}):
            by_guid[row.guid] = f"/{row.id}"
            by_guid |= {m.guid: f"/{row.id}{m.member.path}" for m in prefab.members(row)}
        for member in inside.subtree(child):
            # The members of an added instance are found through its root.
            root = member.path[: member.path.rindex("/")]
            known = by_guid.get(inside.guid_of(member))
            self.paths[member.path] = known or self.paths.get(root, root) + member.path[len(root) :]

    def name_own_members(self, keys: list[int]) -> None:
        """In the prefab, a reference to a member of this instance is one to each instance's own."""
        prefab, inside = self._prefab, self._inside
        changed = prefab.scene.ordered(key for key in keys if key in prefab.scene.entities)
        text = b"".join(entity.text for entity in changed)
        renamed = {}
        for member in inside.present.values():
            guid = inside.guid_of(member)
            if guid and guid.encode() in text and (not member.via or member.path in self.paths):
                renamed[guid] = self._target(self.paths.get(member.path, member.path)).guid
        for entity in changed:
            prefab.write(entity, replace_strings(entity.data, renamed))
