"""Writes an instance's edits of one member, as the engine stores them in that file's version."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.jsontext.values import (
    ABSENT,
    Pointer,
    as_list,
    as_object,
    dig,
    object_at,
    place,
)
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.prefabs.edits import NO_KEY, ROOT_KEY, chain_of, extra_traits, lists_at
from editor_backend.scene.prefabs.identity import is_prefab
from editor_backend.scene.prefabs.instances import (
    allows_members,
    is_for_old_engine,
    overlay,
    uses_members,
)
from editor_backend.scene.prefabs.members import Expansion, Member


class Inexpressible(Refusal):
    """The file's version has no way to store the edit. Nothing was written."""


class Slot:
    """Changes the expansion's entry in place. The caller then stores that."""

    def __init__(self, inside: Expansion, member: Member, header: Json) -> None:
        self._member, self._address, self._header = member, member.address, header
        self._inside, self._entry = inside, member.holder or inside.entry
        self._row: Pointer = ("members", member.address.key)
        self._is_root = member.address.key == ROOT_KEY
        self._inherited = member.inherited
        # A plain child that the instance added has no prefab behind it: its traits are its own.
        self._own = member.row if member.among is not None and not member.prefab else None

    def _lists(self) -> list[tuple[Pointer, str]]:
        """Where the entry has structure keys that reach the member, and its localId in each."""
        found = ((lists_at(chain_of(at)), at[-1]) for at in self._address.places)
        return [(at, local_id) for at, local_id in found if type(dig(self._entry, at)) is dict]

    def _in_row(self, older_keys_can: object, doing: str) -> bool:
        """Whether the edit goes in the member's row of `members`."""
        keyed = NO_KEY not in self._address.key
        if keyed and (uses_members(self._header) or dig(self._entry, self._row) is not ABSENT):
            return True
        if older_keys_can:
            return False
        if keyed and allows_members(self._header):
            return True
        raise Inexpressible(
            "invalid_op",
            f"A file of version {self._header.get('version')} has no way to {doing} "
            f"{brief(self._member.name)}, which comes from a nested prefab. "
            "Edit the prefab, or detach the instance first.",
        )

    def _forget(self, pointer: Pointer) -> None:
        """Takes along the objects that this leaves empty."""
        if dig(self._entry, pointer) is ABSENT:
            return
        place(self._entry, pointer, ABSENT)
        above = pointer[:-1]
        # An empty part of `nestedStructure` still replaces the inner prefabs' lists.
        stays = above in ((), ("traits",)) or above[:-1] == ("nestedStructure",)
        if not (stays or dig(self._entry, above)):
            self._forget(above)

    def _unlist(self, pointer: Pointer, value: str) -> None:
        listed = as_list(dig(self._entry, pointer))
        if kept := [item for item in listed if str(item) != value]:
            listed[:] = kept
        elif listed:
            self._forget(pointer)

    def _enlist(self, pointer: Pointer, value: object) -> None:
        place(self._entry, pointer, [*as_list(dig(self._entry, pointer)), value])

    def _places(self) -> list[Pointer]:
        own = [("traits",)] if self._is_root else []
        return [*self._address.places, *own, (*self._row, "traits")]

    # Making edits

    def set(self, trait: str, fields: Json | bool) -> None:
        """`True` is a tag. A field that is ABSENT goes back to the prefab's value."""
        traits = object_at(self._own, ("traits",)) if self._own else self._traits_for(trait)
        if not isinstance(fields, dict):
            traits[trait] = fields
            return
        object_at(traits, (trait,))
        on_entry = self._attributes_on_entry() if trait == ATTRIBUTES else ()
        for field, value in fields.items():
            place(traits, (trait, field), value)
        for field, value in fields.items():
            for at in () if self._own else self._address.places:
                if dig(self._entry, at) is not traits:
                    self._forget((*at, trait, field))
            if (value is ABSENT or field in on_entry) and not self._own:
                self.drop_field(trait, field)
            if field in on_entry:
                place(self._entry, ("traits", trait, field), value)
        if trait == ATTRIBUTES and "name" in fields:
            labelled = self._own or (self._entry if self._is_root else dig(self._entry, self._row))
            if self._own or self._is_root or "name" in as_object(labelled):
                labelled["name"] = fields["name"]

    def _attributes_on_entry(self) -> tuple[str, ...]:
        if self._member.path or is_prefab(self._header):
            return ()
        return ("editorFolder", "sortOrder") if uses_members(self._header) else ("editorFolder",)

    def _traits_for(self, trait: str) -> Json:
        """The object that the trait's override goes in, with any removal of it undone."""
        entry, removed_within = self._entry, trait in self._inherited.lost
        in_row = self._in_row(self._address.places and not removed_within, f"set {trait} of")
        extra = extra_traits(entry).get(trait, ABSENT) if self._is_root else ABSENT
        if extra is not ABSENT and not in_row:
            return object_at(entry, ("traits",))
        self.drop_removal(trait)
        if not in_row:
            return object_at(entry, self._address.places[-1])
        if removed_within:
            place(entry, (*self._row, "traitRemovals", trait), False)
        if extra is not ABSENT:
            del entry["traits"][trait]
            moved = overlay({trait: extra}, dig(entry, (*self._row, "traits")))
            place(entry, (*self._row, "traits"), moved)
        return object_at(entry, (*self._row, "traits"))

    def remove_trait(self, trait: str) -> None:
        if self._own:
            place(self._own, ("traits", trait), ABSENT)
            return
        inherited = trait in self._inherited.traits
        in_row = inherited and self._in_row(self._lists(), f"remove {trait} from")
        self.drop_trait(trait)
        if in_row:
            place(self._entry, (*self._row, "traitRemovals", trait), True)
        elif inherited:
            lists, local_id = self._lists()[-1]
            self._enlist((*lists, "removedTraits", local_id), trait)

    def set_removed(self, removed: bool) -> None:
        if self._member.among is not None:
            raise AssertionError("an added child is taken out of its list")
        if removed == self._inherited.removed:
            self.drop_removed()
        elif self._in_row(removed and self._lists(), "remove" if removed else "restore"):
            place(self._entry, (*self._row, "removed"), removed)
        elif is_for_old_engine(self._header) and (left := left_behind(self._inside, self._member)):
            raise Inexpressible(
                "invalid_op",
                coded(
                    "member_stays",
                    f"A file of version {self._header.get('version')} has no way to remove "
                    f"{brief(self._member.name)}: the engine would go on drawing "
                    f"{brief(left.name)}, which comes from a nested prefab. Set its "
                    "EntityAttributes.isActive to false, edit the prefab, "
                    "or detach the instance first.",
                    name=self._member.name,
                ),
            )
        else:
            lists, local_id = self._lists()[-1]
            self._enlist((*lists, "removed"), _as_stored(local_id))

    def move(self, parent_guid: str) -> None:
        if self._in_row(self._lists() and not is_for_old_engine(self._header), "move"):
            place(self._entry, (*self._row, "parent"), parent_guid)
        else:
            lists, local_id = self._lists()[-1]
            place(self._entry, (*lists, "moved", local_id), parent_guid)

    def add(self, node: Json) -> None:
        if self._own:
            nodes = as_list(self._own.get("children"))
            self._own["children"] = [*nodes, {"parentLocalId": 0} | node]
        elif self._in_row(self._lists(), "add a child to"):
            lists_all = type(dig(self._entry, (*self._row, "added"))) is list
            self._enlist((*self._row, "added" if lists_all else "own"), {"parentLocalId": 0} | node)
        else:
            lists, local_id = self._lists()[-1]
            self._enlist((*lists, "added"), {"parentLocalId": _as_stored(local_id)} | node)

    def pin(self, guid: str) -> bool:
        """False where the file can't keep a member's GUID."""
        if is_prefab(self._header):
            return False
        if self._member.among is not None:
            self._member.row["guid"] = guid
        elif allows_members(self._header) and NO_KEY not in self._address.key:
            object_at(self._entry, self._row).update(guid=guid, name=self._member.name)
        else:
            return False
        return True

    # Dropping them

    def drop_field(self, trait: str, field: str) -> None:
        """A trait that the prefab lacks stays, even with no field left."""
        for at in self._places():
            if trait in self._inherited.traits:
                self._forget((*at, trait, field))
            else:
                place(self._entry, (*at, trait, field), ABSENT)

    def drop_trait(self, trait: str) -> None:
        for at in self._places():
            self._forget((*at, trait))
        self.drop_removal(trait)

    def drop_removal(self, trait: str) -> None:
        for lists, local_id in self._lists():
            self._unlist((*lists, "removedTraits", local_id), trait)
        # The row's list stays when it is empty, since it replaces the inner prefabs'.
        listed = as_list(dig(self._entry, (*self._row, "removedTraits")))
        listed[:] = [name for name in listed if name != trait]
        self._forget((*self._row, "traitRemovals", trait))

    def drop_removed(self) -> None:
        for lists, local_id in self._lists():
            self._unlist((*lists, "removed"), local_id)
        self._forget((*self._row, "removed"))

    def drop_move(self) -> None:
        for lists, local_id in self._lists():
            self._forget((*lists, "moved", local_id))
        self._forget((*self._row, "parent"))

    def drop_place(self, pointer: Pointer) -> None:
        """Drops whatever the entry has there. After `removed` comes a localId in that list."""
        if pointer[-2:-1] == ("removed",):
            self._unlist(pointer[:-1], pointer[-1])
        else:
            self._forget(pointer)

    def drop_all(self) -> None:
        """Drops every edit of a member that no longer exists."""
        for trait in self._member.edit.removals:
            self.drop_removal(trait)
        self.drop_removed()
        self.drop_move()
        for at in (*self._address.places, self._row):
            self._forget(at)


def _as_stored(local_id: str) -> int | str:
    return int(local_id) if local_id.isdecimal() else local_id


def left_behind(inside: Expansion, top: Member) -> Member | None:
    """A member that engine 0.3.0 would keep when it removes `top`.

    It removes the rows of one prefab. Of a nested instance that is only the root.
    """
    below = {top.path}
    for member in inside.unmoved[1:]:
        if member.parent in below and member.via == top.via and not member.removed:
            if not member.address.local_id:
                return member
            below.add(member.path)
    return None


def remove_member(inside: Expansion, top: Member, header: Json) -> None:
    """Removes a member with all that shows below it, and nothing else."""
    for member in inside.moved_out_of(top):
        if member.move and member.move.by:
            # The prefab's move wouldn't save it from the removal. The instance's own does.
            Slot(inside, member, header).move(inside.guid_of(inside.by_path[member.parent]))
    for member in inside.subtree(top)[1:]:
        if member.move:
            Slot(inside, member, header).set_removed(True)
    if top.among is None:
        Slot(inside, top, header).set_removed(True)
    else:
        take_out(inside, top)


def take_out(inside: Expansion, child: Member) -> None:
    """Removes a child that the instance added."""
    among = child.among
    assert among is not None
    among[:] = [node for node in among if node is not child.row]
    if among:
        return
    for holder in filter(None, (inside.entry, inside.by_path[child.parent].holder)):
        if holder.get("added") is among:
            del holder["added"]
        rows = as_object(holder.get("members"))
        for key in [key for key, row in rows.items() if as_object(row).get("own") is among]:
            del rows[key]["own"]
            if not rows[key]:
                del rows[key]
            if not rows:
                del holder["members"]
