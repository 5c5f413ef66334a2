"""Turns members into entities. A nested instance stays one, with every edit that reached it."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import (
    ABSENT,
    as_object,
    clone,
    dig,
    place,
    replace_strings,
    same,
)
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, GUID, PARENT, Entity, Link
from editor_backend.scene.prefab_editing.added_children import fold
from editor_backend.scene.prefab_editing.remap_refs import keep_guids
from editor_backend.scene.prefabs.edits import EDIT_KEYS
from editor_backend.scene.prefabs.faults import lost_edits
from editor_backend.scene.prefabs.instances import MARKER, ROOT_INSTANCE, new_instance, overlay
from editor_backend.scene.prefabs.members import Expansion, Member
from editor_backend.scene.prefabs.slots import Inexpressible, Slot, take_out
from editor_backend.scene.view import MemberOf

_OF_A_ROW = ("localId", "nodeGuid", "parentLocalId", "key", "children", "id", "guid")
_OF_AN_INSTANCE = ("name", "traits", "prefab", *EDIT_KEYS)


def unknown_keys(row: Json) -> Json:
    return {k: v for k, v in row.items() if k not in _OF_A_ROW and k not in _OF_AN_INSTANCE}


def detach(draft: Draft, instance: Entity) -> Entity:
    draft.library.find_prefab(instance.prefab)
    draft.link_to(instance)
    instance = draft.current(instance)
    inside = Expansion(instance.data, draft.library, draft.scene.header).whole()
    for lost in lost_edits(inside):
        draft.warn(f"Dropped from {instance.title}: {lost}.")
    root = inside.root
    stored_id = {} if instance.stored_id is None else {"id": instance.stored_id}
    data = stored_id | _plain(root, instance.guid, instance.parent) | unknown_keys(inside.entry)
    # Those that are moved out of the instance, and to a parent that exists.
    away = [m.guid for m in draft.members(instance) if draft.outside_parent(m)]
    new_parents = {inside.guid_of(m): m.outside for m in inside.present.values() if m.outside}
    draft.write(instance, data)
    unpack(draft, inside, inside.children[""], instance.guid)
    for guid in away:
        _hand_over(draft, guid, new_parents[guid])
    return draft.current(instance)


def _hand_over(draft: Draft, guid: str, parent_guid: str) -> None:
    entity, parent = draft.scene.linked(guid), draft.with_guid(parent_guid)
    if entity is None or parent is None:
        raise Refusal(
            "invalid_op",
            "A member is moved out of the instance in a way that a detach can't keep. "
            "Revert that move first.",
        )
    if isinstance(parent, MemberOf):
        fold(draft, entity, parent)
    else:
        draft.set_parent(entity, parent)


def unpack(draft: Draft, inside: Expansion, tops: list[Member], parent: Link) -> list[Entity]:
    """Adds the members' subtrees as entities that have the members' GUIDs. Returns the tops."""
    unpacker = _Unpacker(draft, inside)
    made = [unpacker.run(top, parent) for top in tops]
    for instance, guids in unpacker.nested:
        keep_guids(draft, instance, guids)
    for entity, instance, path in reversed(unpacker.to_fold):
        now = draft.expansion(instance := draft.current(instance))
        fold(draft, entity, MemberOf(instance, now, now.by_path[path]))
    return [draft.current(entity) for entity in made]


def _plain(member: Member, guid: str, parent: Link) -> Json:
    traits = overlay(member.traits, {ATTRIBUTES: {"parentId": parent, "guid": guid}})
    traits.pop(MARKER, None)
    data: Json = clone({"name": member.name, "traits": traits} | unknown_keys(member.row))
    return data


class _Unpacker:
    def __init__(self, draft: Draft, inside: Expansion) -> None:
        self._draft, self._inside = draft, inside
        # The members that stay members: the new instance, and their path in it.
        self._staying: dict[str, tuple[Entity, str]] = {}
        self.nested: list[tuple[Entity, dict[str, str]]] = []
        self.to_fold: list[tuple[Entity, Entity, str]] = []

    def run(self, top: Member, parent: Link) -> Entity:
        links, made = {top.parent: parent}, []
        for member in self._inside.subtree(top):
            if member.path in self._staying:
                continue
            under = self._staying.get(member.parent)
            entity = self._entity(member, under[0].guid if under else links[member.parent])
            links[member.path] = entity.guid
            made.append(entity)
            if under:
                self.to_fold.append((entity, *under))
        return made[0]

    def _entity(self, member: Member, parent: Link) -> Entity:
        draft, guid = self._draft, self._inside.guid_of(member)
        if draft.scene.by_guid[guid] or (member.pin and draft.member_with(guid)):
            guid = draft.new_guid()  # the file held it twice
        if not member.prefab:
            return draft.add(_plain(member, guid, parent))
        try:
            entry, inner = self._as_instance(member, guid)
        except Inexpressible:
            draft.warn(f"'{member.name}' is unpacked too: as an instance it would lose edits.")
            return draft.add(_plain(member, guid, parent))
        place(entry, PARENT, parent)
        instance = draft.add(entry | unknown_keys(member.row))
        self._staying |= {member.path + path: (instance, path) for path in inner}
        outer = {path: self._inside.by_path[member.path + path] for path in inner}
        self.nested.append((instance, {p: self._inside.guid_of(m) for p, m in outer.items()}))
        return instance

    def _as_instance(self, root: Member, guid: str) -> tuple[Json, list[str]]:
        """An entry that expands to what the nested instance is here, and its members' paths."""
        library, header = self._draft.library, self._draft.scene.header
        if (prefab := library.prefabs.get(root.prefab)) is None:
            return self._as_placeholder(root, guid), []
        bare = Expansion(new_instance(prefab, root.name, guid, header), library, header)
        # With the members' present GUIDs, so that its own references don't look like edits.
        inherited = self._guids_as_here(root, bare)
        set_by_row = Expansion(root.row, library).by_path
        staying = {""}
        for member in bare.all:
            wanted = self._inside.by_path.get(root.path + member.path)
            if member.path and self._is_moved(root, member, member.parent in staying):
                raise Inexpressible("invalid_op", "One of its members is moved.")
            if member.path and member.parent not in staying:
                continue
            slot = Slot(bare, member, header)
            is_here = root.path + member.path in self._inside.present
            if member.path and member.removed == is_here:
                slot.set_removed(not member.removed)
            if wanted and is_here:
                staying.add(member.path)
                by_row = set_by_row.get(member.path, member).edit.traits
                explicit = overlay(by_row, wanted.edit.traits)
                _make_like(slot, replace_strings(member.traits, inherited), wanted.traits, explicit)
        if root.among is not None:
            for lost in lost_edits(Expansion(root.row, library)):
                self._draft.warn(f"Dropped from '{root.name}': {lost}.")
        return bare.entry, sorted(staying - {""})

    def _is_moved(self, root: Member, member: Member, parent_stays: bool) -> bool:
        """Whether a member of the bare prefab shows here under another parent than it has there."""
        here = self._inside.present.get(root.path + member.path)
        if here is None:
            return False
        return bool(here.outside) or here.parent != root.path + member.parent or not parent_stays

    def _guids_as_here(self, root: Member, bare: Expansion) -> dict[str, str]:
        here = ((m, self._inside.by_path.get(root.path + m.path)) for m in bare.all)
        return {bare.guid_of(m): self._inside.guid_of(outer) for m, outer in here if outer}

    def _as_placeholder(self, root: Member, guid: str) -> Json:
        """Its prefab is missing, so its edits can only be kept as they are."""
        entry: Json = clone({k: v for k, v in root.row.items() if k not in _OF_A_ROW})
        entry |= {"name": root.name, "guid": guid}
        place(entry, GUID, ABSENT)
        if dig(entry, ("traits", MARKER)) is not ABSENT:
            place(entry, ROOT_INSTANCE, guid)
        bare = Expansion(entry, self._draft.library, self._draft.scene.header)
        for child in bare.children[""]:
            take_out(bare, child)  # they come along as members do
        slot = Slot(bare, bare.root, self._draft.scene.header)
        _make_like(slot, bare.root.traits, root.traits, {})
        return entry


def _make_like(slot: Slot, has: Json, wanted: Json, explicit: Json) -> None:
    for trait in has.keys() - wanted.keys():
        slot.remove_trait(trait)
    for trait, fields in wanted.items():
        present, chosen = as_object(has.get(trait)), as_object(explicit.get(trait))
        differing = {
            field: clone(value)
            for field, value in as_object(fields).items()
            if field in chosen or not same(present.get(field, ABSENT), value)
        }
        if differing or trait not in has:
            slot.set(trait, differing if type(fields) is dict else True)
