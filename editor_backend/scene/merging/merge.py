"""The three-way merge: for outside changes, for recovery and for git."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import ABSENT, Pointer, as_object, clone, or_null, place, same
from editor_backend.scene.entity import (
    ATTRIBUTES,
    NO_PARENT,
    PARENT,
    same_data,
    same_entity,
)
from editor_backend.scene.merging.conflicts import HEADER, TRAIT_DEPTHS, Conflict, value_at
from editor_backend.scene.merging.forms import forms_clash, parts_of_form
from editor_backend.scene.merging.repair import Place, renumber, repair
from editor_backend.scene.model import Scene

_NAME = ("traits", ATTRIBUTES, "name")


def merge(
    base: Scene, live: Scene, disk: Scene, doubtful: Collection[int] = ()
) -> tuple[Scene, list[Conflict]]:
    """The three scenes share keys (see `align`). Wherever there is a conflict, `live` stays."""
    mix = live.copy()
    places: list[Place] = []
    mix.header = _merge_value(base.header, live.header, disk.header, HEADER, (), places)
    for key in base.entities.keys() | disk.entities.keys():
        was, mine, theirs = base.entities.get(key), live.entities.get(key), disk.entities.get(key)
        if theirs is was:
            continue
        if same_entity(was, mine):
            mix.put(key, theirs)
        elif same_data(was, theirs):
            if was and mine and theirs and mine.rank == was.rank:
                mix.put(key, mine.placed(key, theirs.rank))
        elif same_data(was, mine):
            mix.put(key, theirs)
        elif mine and theirs and key not in doubtful and not forms_clash(was, mine, theirs):
            data = _merge_value(was.data if was else {}, mine.data, theirs.data, key, (), places)
            mix.put(key, theirs if same(data, theirs.data) else theirs.with_data(data))
        elif not same_data(mine, theirs):
            places.append((key, ()))
    for key in [key for key, pointer in places if not pointer]:
        for part in (*parts_of_form(base, live, key), *parts_of_form(base, disk, key)):
            if not same_data(mine := live.entities.get(part), disk.entities.get(part)):
                mix.put(part, mine)
                places.append((part, ()))
    renumber(mix, disk)
    places += repair(mix, live, disk)
    renumber(mix, disk)

    found = set(places)
    # The outer name mirrors the real one, and a whole entity covers its fields.
    found -= {(key, ("name",)) for key, pointer in found if pointer == _NAME}
    found -= {(key, pointer) for key, pointer in found if pointer and (key, ()) in found}
    return mix, [Conflict.at(key, pointer, base, mix, disk) for key, pointer in sorted(found)]


def merge_fields(key: int, was: Json, mine: Json, theirs: Json) -> tuple[Json, list[Pointer]]:
    """One entity's data, or the header, and its conflicts. At each of those `mine` stays."""
    places: list[Place] = []
    merged = _merge_value(was, mine, theirs, key, (), places)
    return merged, [pointer for _, pointer in places]


def _merge_value(was: Any, mine: Any, theirs: Any, key: int, at: Pointer, out: list[Place]) -> Any:
    if same(was, mine):
        return theirs
    if same(was, theirs) or same(mine, theirs):
        return mine
    if ABSENT in (mine, theirs) and _only_groups(key, at):
        # An instance's last override takes these containers along, which removes no other.
        return (
            _merge_value(as_object(was), as_object(mine), as_object(theirs), key, at, out) or ABSENT
        )
    if type(mine) is dict and type(theirs) is dict:
        was = was if type(was) is dict else {}
        merged = {}
        for name in theirs | mine:
            a, b, c = (side.get(name, ABSENT) for side in (was, mine, theirs))
            merged[name] = _merge_value(a, b, c, key, (*at, name), out)
        return {name: value for name, value in merged.items() if value is not ABSENT}
    if at == PARENT and sum(link in NO_PARENT for link in (was, mine, theirs)) > 1:
        return mine if theirs in NO_PARENT else theirs  # the other side only spelt "none" anew
    if at == ("id",) and key != HEADER:
        return theirs  # a numeric id means nothing outside its own version of the file
    if (key, at) == (HEADER, ("nextLocalId",)) and type(mine) is type(theirs) is int:
        return max(mine, theirs)
    out.append((key, at))
    return mine


def _only_groups(key: int, at: Pointer) -> bool:
    """Whether the object at a pointer only groups an instance's edits of fields."""
    in_traits = at[:1] == ("overrides",) or (
        at[:1] == ("members",) and at[2:3] in ((), ("traits",))
    )
    return key != HEADER and in_traits and len(at) <= TRAIT_DEPTHS[at[0]] + 1


def still_open(
    earlier: Iterable[Conflict], new: list[Conflict], live: Scene, disk: Scene
) -> list[Conflict]:
    """The conflicts after a further change of the file, which settles some of the earlier ones."""
    conflicts = {conflict.id: conflict for conflict in new}
    for conflict in earlier:
        theirs = or_null(value_at(disk, conflict.key, conflict.pointer))
        agreed = same(theirs, or_null(value_at(live, conflict.key, conflict.pointer)))
        taken_back = not same(theirs, conflict.disk) and same(theirs, conflict.base)
        if agreed or taken_back:
            conflicts.pop(conflict.id, None)
        else:
            conflicts[conflict.id] = msgspec.structs.replace(conflict, disk=theirs)
    return list(conflicts.values())


def take_disk(live: Scene, disk: Scene, conflicts: Iterable[Conflict]) -> Scene:
    """`live` with the file's side of these conflicts, and whatever that side needs."""
    mix = live.copy()
    for conflict in conflicts:
        key, mine = conflict.key, mix.entities.get(conflict.key)
        if key != HEADER and not (conflict.pointer and mine and key in disk.entities):
            mix.put(key, disk.entities.get(key))
            continue
        data = mine.data if mine else clone(mix.header)
        for pointer in (_NAME, ("name",)) if conflict.pointer == _NAME else (conflict.pointer,):
            place(data, pointer, value_at(disk, key, pointer))
        if mine:
            mix.put(key, mine.with_data(data))
        else:
            mix.header = data
    renumber(mix, disk)
    repair(mix, disk, live, resolving=True)
    renumber(mix, disk)
    return mix
