"""Merges the JSON of one entity, or of a header, key by key.

Values are compared by what they mean. A default that is spelt out equals one that is left out, and
two links are equal when they name the same entity.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import ABSENT, Pointer, as_object, clone, dig, place, same
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity
from editor_backend.scene.merging.conflicts import HEADER, TRAIT_DEPTHS
from editor_backend.scene.merging.sides import Side
from editor_backend.scene.prefabs.instances import added_nodes, prefab_guid
from editor_backend.scene.schema.traits import TRAITS, Trait


class Defaults(NamedTuple):
    """What a field is when it is left out: in each trait, and in an asset's own JSON."""

    traits: Mapping[str, Trait] = TRAITS
    header: Mapping[Pointer, Any] = {}


BUILT_IN = Defaults()


class Value(NamedTuple):
    """A JSON value as it is stored, and in a form that is equal whenever the meaning is."""

    stored: Any
    meant: Any

    def at(self, name: str) -> "Value":
        return Value(dig(self.stored, (name,)), dig(self.meant, (name,)))


def entity_value(entity: Entity | None, side: Side, defaults: Defaults) -> Value:
    """Its numeric id is not part of its meaning, and neither is its parent: see `placement`."""
    if entity is None:
        return Value({}, {})
    meant = entity.data
    meant.pop("id", None)
    place(meant, PARENT, ABSENT)
    for pointer, link in links_in(meant, defaults):
        place(meant, pointer, side.target(link))
    for node in (meant, *added_nodes(meant)):
        _drop_defaults(node, defaults)
    return Value(entity.data, meant)


def header_value(header: Json, defaults: Defaults) -> Value:
    meant = clone(header) if defaults.header else header
    for pointer, default in defaults.header.items():
        if same(dig(meant, pointer), default):
            forget(meant, pointer)
    return Value(header, meant)


def links_in(data: Json, defaults: Defaults) -> Iterator[tuple[Pointer, str | int]]:
    """The fields of an entity's own traits that name an entity, by GUID or by numeric id."""
    for name, fields in as_object(data.get("traits")).items():
        known = defaults.traits[name].fields if name in defaults.traits else {}
        for field, value in as_object(fields).items():
            is_link = field in known and known[field].type == "parent"
            if is_link and value and type(value) in (str, int):
                yield ("traits", name, field), value


def _drop_defaults(node: Json, defaults: Defaults) -> None:
    """An instance's overrides stay: left out, they would be the prefab's values, not defaults."""
    traits = as_object(node.get("traits"))
    for name, fields in list(traits.items()):
        overrides_prefab = prefab_guid(node) and name != ATTRIBUTES
        if type(fields) is not dict or name not in defaults.traits or overrides_prefab:
            continue
        known = defaults.traits[name].fields
        for field in fields.keys() & known.keys():
            default = known[field].default
            if default is not None and same(fields[field], default):
                del fields[field]
        if not fields and name in ("Transform", ATTRIBUTES):
            del traits[name]


def forget(data: Json, pointer: Pointer) -> None:
    """Removes a value, and the objects that held nothing else."""
    if dig(data, pointer) is ABSENT:
        return
    place(data, pointer, ABSENT)
    if pointer[:-1] not in ((), ("traits",)) and not dig(data, pointer[:-1]):
        forget(data, pointer[:-1])


def merge_values(key: int, was: Value, mine: Value, theirs: Value) -> tuple[Json, list[Pointer]]:
    """Returns a private copy of the merged JSON, and its conflicts. At those `mine` stays."""
    conflicts: list[Pointer] = []

    def merge(was: Value, mine: Value, theirs: Value, at: Pointer) -> Any:
        if same(was.stored, mine.stored) and same(was.meant, mine.meant):
            return theirs.stored
        if same(was.stored, theirs.stored) and same(was.meant, theirs.meant):
            return mine.stored
        kinds = {type(side.stored) for side in (mine, theirs) if side.stored is not ABSENT}
        on_both = mine.stored is not ABSENT and theirs.stored is not ABSENT
        if kinds == {dict} and (on_both or _only_groups(key, at)):
            names = as_object(theirs.stored) | as_object(mine.stored)
            merged = {n: merge(was.at(n), mine.at(n), theirs.at(n), (*at, n)) for n in names}
            merged = {name: value for name, value in merged.items() if value is not ABSENT}
            return merged if merged or on_both else ABSENT
        if same(was.meant, theirs.meant) or same(mine.meant, theirs.meant):
            return mine.stored
        if same(was.meant, mine.meant):
            return theirs.stored
        if (key, at) == (HEADER, ("nextLocalId",)) and on_both and kinds == {int}:
            return max(mine.stored, theirs.stored)
        conflicts.append(at)
        return mine.stored

    return clone(merge(was, mine, theirs, ())), conflicts


def _only_groups(key: int, at: Pointer) -> bool:
    """Whether the object at a pointer only groups fields, so that its absence says nothing more.

    An instance's last override takes its containers along, which removes nobody else's override.
    """
    if key == HEADER:
        return False
    if at in (("traits", "Transform"), ("traits", ATTRIBUTES)):
        return True
    in_traits = at[:1] in (("overrides",), ("nestedOverrides",)) or (
        at[:1] == ("members",) and at[2:3] in ((), ("traits",))
    )
    return in_traits and len(at) <= TRAIT_DEPTHS[at[0]] + 1
