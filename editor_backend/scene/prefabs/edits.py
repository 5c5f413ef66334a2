"""Reads what an entry says of one member, from whichever version's keys hold it."""

from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import Pointer, as_list, as_object, dig
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.prefabs.instances import MARKER, overlay

ROOT_KEY = "/"
# The step for an added child that has no `key`, which nothing outside its own file can name.
NO_KEY = "/?"
EDIT_KEYS = ("overrides", "nestedOverrides", "removed", "removedTraits", "added", "members")
# The engine's records of moved members. They are kept, but not followed.
OPAQUE_KEYS = ("nestedStructure", "moved")
_NOT_EXTRA = ("Transform", ATTRIBUTES, MARKER)


class Address(NamedTuple):
    """How an entry names a member.

    `key` is for `members`. Of the older keys, `places` are those that hold its traits, weakest
    first, and `local_id` is for the rest, which can't reach into a nested prefab.
    """

    key: str
    places: tuple[Pointer, ...] = ()
    local_id: str = ""

    @classmethod
    def of_row(cls, local_id: object, key: str) -> "Address":
        return cls(key, (("overrides", str(local_id)),), str(local_id))

    def within(self, row: "Address", via: str) -> "Address":
        """As the outer instance names it. `via` leads through the nested row's additions."""
        key = row.key.rstrip("/") + via + self.key.rstrip("/") or ROOT_KEY
        if via:
            return Address(key)
        nested = tuple(
            ("nestedOverrides", ".".join((row.local_id, *place[1:-1])), place[-1])
            for place in self.places
        )
        if self.key == ROOT_KEY and row.key == ROOT_KEY:
            return row
        if self.key == ROOT_KEY:
            return Address(key, row.places + nested, row.local_id)
        return Address(key, nested)


class Edit(NamedTuple):
    """False in `removals` or `removed` undoes an inner prefab's removal.

    A trait in `afresh` is removed and then added, so it keeps nothing of the prefab's.
    """

    traits: Json
    removals: dict[str, bool]
    removed: bool | None = None
    afresh: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.traits or self.removals) or self.removed is not None


NO_EDIT = Edit({}, {})


def extra_traits(entry: Json) -> Json:
    """The entry's own traits that the engine puts on the root last."""
    return {k: v for k, v in as_object(entry.get("traits")).items() if k not in _NOT_EXTRA}


def member_row(entry: Json, address: Address) -> Json:
    return as_object(dig(entry, ("members", address.key)))


def read_edit(entry: Json, address: Address) -> Edit:
    """In the engine's order."""
    own = as_object(entry.get("traits")) if address.key == ROOT_KEY else {}
    traits = {"Transform": own["Transform"]} if own.get("Transform") else {}
    for place in address.places:
        traits = overlay(traits, dig(entry, place))
    removals, removed = {}, None
    if address.local_id:
        names = as_list(dig(entry, ("removedTraits", address.local_id)))
        removals = dict.fromkeys(map(str, names), True)
        removed = address.local_id in map(str, as_list(entry.get("removed"))) or None

    extra = extra_traits(entry) if own else {}
    afresh = frozenset(removals.keys() & extra.keys())
    for name in afresh:
        del removals[name]
        traits.pop(name, None)
    counted = ("editorFolder",) if MARKER in own else ("editorFolder", "sortOrder")
    if attributes := {k: v for k, v in as_object(own.get(ATTRIBUTES)).items() if k in counted}:
        extra[ATTRIBUTES] = attributes
    traits = overlay(traits, extra)

    if row := member_row(entry, address):
        traits = overlay(traits, row.get("traits"))
        removals |= {name: bool(on) for name, on in as_object(row.get("traitRemovals")).items()}
        removed = row["removed"] if type(row.get("removed")) is bool else removed
    return Edit(traits, removals, None if address.key == ROOT_KEY else removed, afresh)


def edits_members(entry: Json, root: Address) -> bool:
    """Whether it says anything of more than the root."""
    return (
        any(entry.get(key) for key in ("nestedOverrides", "removed", "added"))
        or any(
            as_object(entry.get(k)).keys() - {root.local_id} for k in ("overrides", "removedTraits")
        )
        or bool(as_object(entry.get("members")).keys() - {ROOT_KEY})
        or bool(member_row(entry, root).get("own") or entry.get("children"))
    )
