"""Reads what an instance's entry says of one member, from whichever version's keys hold it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import Pointer, as_list, as_object, dig
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.prefabs.instances import MARKER, overlay

ROOT_KEY = "/"
# The step for an added child that has no `key`, which nothing outside its own file can name.
NO_KEY = "/?"
# The keys that change which members there are, and where. `nestedStructure` has the same ones.
STRUCTURE_KEYS = ("removed", "removedTraits", "added", "moved")
EDIT_KEYS = (
    "overrides",
    "nestedOverrides",
    *STRUCTURE_KEYS,
    "nestedStructure",
    "templateMoved",
    "members",
)
_NOT_EXTRA = ("Transform", ATTRIBUTES, MARKER)
_IDENTITY_FIELDS = ("guid", "parentId")

# For a trait and a field, the first of a member's places that can still override it.
Shields = Mapping[tuple[str, str], int]


class Address(NamedTuple):
    """How an entry names a member.

    `key` is for `members`. The rest is for the older keys: `places` are where the member's
    overrides go, weakest first, and `local_id` is its row, if it is one of the entry's own prefab.
    The root of a nested prefab has several places, since it is a row of both prefabs.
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
            return Address(key, nested + row.places, row.local_id)
        return Address(key, nested)


def chain_of(place: Pointer) -> str:
    """The nested rows that lead to a place's prefab, such as "4.2". The entry's own has ""."""
    return place[1] if place[0] == "nestedOverrides" else ""


def lists_at(chain: str) -> Pointer:
    """Where an entry has the structure keys for the prefab at the end of a chain."""
    return ("nestedStructure", chain) if chain else ()


class MemberEdit(NamedTuple):
    """What one entry changes of one member.

    False in `removals` or `removed` undoes an inner prefab's removal. A trait in `afresh` is
    removed and then added, so it keeps nothing of the prefab's. `parent` is where it is moved to.
    """

    traits: Json
    removals: dict[str, bool]
    removed: bool | None = None
    afresh: frozenset[str] = frozenset()
    parent: str | None = None

    def __bool__(self) -> bool:
        changes_structure = self.removed is not None or self.parent is not None
        return bool(self.traits or self.removals) or changes_structure


NO_EDIT = MemberEdit({}, {})


def extra_traits(entry: Json) -> Json:
    """The entry's own traits that the engine puts on the root last."""
    return {k: v for k, v in as_object(entry.get("traits")).items() if k not in _NOT_EXTRA}


def member_row(entry: Json, address: Address) -> Json:
    return as_object(dig(entry, ("members", address.key)))


def whole_lists(entry: Json) -> Iterator[Pointer]:
    """Where the entry has lists that replace the inner prefabs' own, instead of adding to them."""
    yield from map(lists_at, as_object(entry.get("nestedStructure")))
    for key, row in as_object(entry.get("members")).items():
        for name in ("added", "removedTraits"):
            if type(as_object(row).get(name)) is list:
                yield "members", key, name


def is_replaced(entry: Json, address: Address, place: Pointer, name: str, in_members: bool) -> bool:
    """Whether the list `name` in the member's row replaces what the older keys say at a place.

    `in_members` is true in the versions that keep all edits in `members`.
    """
    if type(member_row(entry, address).get(name)) is not list:
        return False
    is_nested_row = len(address.places) > 1 and not chain_of(place)
    return in_members or not is_nested_row


def read_edit(
    entry: Json, address: Address, *, in_members: bool = False, shields: Shields | None = None
) -> MemberEdit:
    """Gathers the member's edits from all the keys, in the order that the engine applies them."""
    is_root = address.key == ROOT_KEY
    own = as_object(entry.get("traits")) if is_root else {}
    traits = {"Transform": own["Transform"]} if own.get("Transform") else {}
    removals: dict[str, bool] = {}
    removed = parent = None
    for strength, place in enumerate(address.places):
        traits = overlay(traits, _unshielded(as_object(dig(entry, place)), strength, shields))
        lists, local_id = as_object(dig(entry, lists_at(chain_of(place)))), place[-1]
        if not is_replaced(entry, address, place, "removedTraits", in_members):
            names = as_list(dig(lists, ("removedTraits", local_id)))
            removals |= dict.fromkeys(map(str, names), True)
        if local_id in map(str, as_list(lists.get("removed"))):
            removed = True
        if parent is None and type(moved := dig(lists, ("moved", local_id))) is str:
            parent = moved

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
        removals |= dict.fromkeys(map(str, as_list(row.get("removedTraits"))), True)
        removals |= {name: bool(on) for name, on in as_object(row.get("traitRemovals")).items()}
        removed = row["removed"] if type(row.get("removed")) is bool else removed
        parent = row["parent"] if type(row.get("parent")) is str else parent
    if attributes := as_object(traits.get(ATTRIBUTES)):
        traits[ATTRIBUTES] = {k: v for k, v in attributes.items() if k not in _IDENTITY_FIELDS}
    if is_root:
        return MemberEdit(traits, removals, None, afresh)
    return MemberEdit(traits, removals, removed, afresh, parent)


def _unshielded(traits: Json, strength: int, shields: Shields | None) -> Json:
    if not shields:
        return traits
    return {
        trait: {k: v for k, v in fields.items() if shields.get((trait, k), 0) <= strength}
        if type(fields) is dict
        else fields
        for trait, fields in traits.items()
    }


def shields_of(entry: Json, address: Address) -> Shields:
    """The fields of a nested root that the entry sets from further out than the root's prefab.

    The engine applies those late, so they beat even an outer file's override at a weaker place.
    """
    return {
        (trait, field): strength
        for strength, place in enumerate(address.places)
        if strength
        for trait, fields in as_object(dig(entry, place)).items()
        for field in as_object(fields)
    }


def named_rows(entry: Json) -> set[str]:
    """Every localId and row key that the entry has. A member with none of them is unedited."""
    named = {*as_object(entry.get("overrides")), *as_object(entry.get("members"))}
    for overrides in as_object(entry.get("nestedOverrides")).values():
        named.update(as_object(overrides))
    for lists in (entry, *map(as_object, as_object(entry.get("nestedStructure")).values())):
        named.update(map(str, as_list(lists.get("removed"))))
        named.update(as_object(lists.get("removedTraits")), as_object(lists.get("moved")))
    return named


def member_edits(entry: Json, root: Address) -> Json:
    """The part of an entry that is about more than the root."""
    edits = {key: entry.get(key) for key in (*EDIT_KEYS, "children")}
    for key in ("overrides", "removedTraits"):
        edits[key] = {k: v for k, v in as_object(edits[key]).items() if k != root.local_id}
    rows = dict(as_object(edits["members"]))
    if ROOT_KEY in rows:
        rows[ROOT_KEY] = {
            k: v for k, v in as_object(rows[ROOT_KEY]).items() if k in ("own", "added")
        }
    edits["members"] = {key: row for key, row in rows.items() if row}
    return {key: value for key, value in edits.items() if value}


def edits_members(entry: Json, root: Address) -> bool:
    """Whether it says anything of more than the root."""
    return bool(member_edits(entry, root))
