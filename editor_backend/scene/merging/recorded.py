"""Conflicts that a git merge left in a file, under one top-level key, until they are resolved."""

import hashlib
from collections.abc import Collection, Iterator
from typing import Any, Literal, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import (
    ABSENT,
    Pointer,
    as_list,
    as_object,
    clone,
    encode,
    place,
    read_pointer,
    spell_pointer,
)
from editor_backend.scene.entity import make_entity
from editor_backend.scene.merging.conflicts import HEADER, Conflict, value_at
from editor_backend.scene.merging.merge import take_disk
from editor_backend.scene.model import Patch, Scene

RECORD_KEY = "mergeConflicts"
# Differs from whatever either side holds.
_UNSETTLED = {RECORD_KEY: True}


def record(conflict: Conflict, base: Scene, mix: Scene, theirs: Scene) -> Json:
    """A side that has no such value is left out of the row."""
    key, pointer = conflict.key, conflict.pointer
    row: Json = {}
    if entity := mix.entities.get(key) or theirs.entities.get(key) or base.entities.get(key):
        number = {} if entity.stored_id is None else {"id": entity.stored_id}
        identity = {"guid": entity.guid} if entity.guid else number
        row["entity"] = identity | {"name": entity.name}
        if key in mix.entities and not identity:
            row["entity"]["index"] = mix.order().index(key)
    row["pointer"] = spell_pointer(pointer)
    for side, scene in (("base", base), ("ours", mix), ("theirs", theirs)):
        if (value := value_at(scene, key, pointer)) is not ABSENT:
            row[side] = value
    if entity := theirs.entities.get(key):
        named = [theirs.linked(mention) for mention in entity.mentions]
        needed = [e for one in (entity, *named) if one for e in (one, *theirs.ancestors(one))]
        gone = {e.key: e.data for e in needed if e.key != key and e.key not in mix.entities}
        if gone:
            row["theirsNeeds"] = list(gone.values())
    return row


class _Recorded(NamedTuple):
    row: Json
    conflict: Conflict


def _recorded(scene: Scene) -> Iterator[_Recorded]:
    for row in map(as_object, as_list(scene.header.get(RECORD_KEY))):
        who, pointer = as_object(row.get("entity")), read_pointer(str(row.get("pointer", "")))
        if who or pointer:
            guid, name = (who[k] if type(who.get(k)) is str else None for k in ("guid", "name"))
            key = _key_of(scene, who, "ours" in row or bool(pointer)) if who else HEADER
            yield _Recorded(
                row, Conflict(key, pointer, guid, name, row.get("base"), row.get("theirs"))
            )


def _key_of(scene: Scene, who: Json, kept: bool) -> int:
    """An entity that the file lacks gets a negative key, which no other has."""
    keys: Collection[int] = ()
    if type(who.get("guid")) is str:
        keys = scene.by_guid[who["guid"]]
    elif kept and type(who.get("id")) is int:
        keys = scene.by_stored_id[who["id"]]
    elif kept:
        keys = scene.by_name[str(who.get("name"))]
        if len(keys) > 1:
            keys = [key for at, key in enumerate(scene.order()) if at == who.get("index")]
    return min(keys, default=-1 - int(hashlib.sha256(encode(who)).hexdigest()[:12], 16))


def recorded_conflicts(scene: Scene) -> list[Conflict]:
    """`disk` is their side. It costs nothing in a document that has no record."""
    return [conflict for _, conflict in _recorded(scene)]


def resolve_recorded(scene: Scene, ids: Collection[str], take: Literal["live", "disk"]) -> Patch:
    """The patch that settles these conflicts. With the last of them the key goes too."""
    recorded = list(_recorded(scene))
    chosen = [one for one in recorded if one.conflict.id in ids]
    mix = scene
    if take == "disk" and chosen:
        theirs = scene.copy()
        places = [_put(theirs, one, one.row.get("theirs", ABSENT)) for one in chosen]
        mix = take_disk(scene, theirs, [Conflict(*at, None, None, None, None) for at in places])
    header = dict(mix.header)
    place(header, (RECORD_KEY,), [r.row for r in recorded if r.conflict.id not in ids] or ABSENT)
    return scene.patch_to(header, mix.entities.values())


def unsettle(ancestor: Scene, *sides: Scene) -> Patch:
    """Makes an ancestor differ from both sides wherever it was itself in conflict.

    After a criss-cross git merges the ancestors first. Trusting that file's side of a conflict
    would make one branch's decision look like no change at all.
    """
    mix = ancestor.copy()
    still_open = [row for side in sides for row in as_list(side.header.get(RECORD_KEY))]
    for one in _recorded(ancestor):
        if one.row not in still_open:
            whole = as_object(one.row.get("ours") or one.row.get("theirs")) | _UNSETTLED
            alone = one._replace(row={})
            _put(mix, alone, _UNSETTLED if one.conflict.pointer else whole)
    return ancestor.patch_to(mix.header, mix.entities.values())


def _put(scene: Scene, recorded: _Recorded, value: Any) -> tuple[int, Pointer]:
    """Returns the place that it wrote to."""
    key, pointer = recorded.conflict.key, recorded.conflict.pointer
    entity = scene.entities.get(key)
    for data in map(as_object, as_list(recorded.row.get("theirsNeeds"))):
        _add(scene, data)
    if key == HEADER:
        scene.header = clone(scene.header)
        place(scene.header, pointer, value)
    elif entity and pointer:
        data = entity.data
        place(data, pointer, value)
        if pointer[-2:] == ("EntityAttributes", "name") and type(value) is str:
            data["name"] = value
        scene.put(key, entity.with_data(data))
    elif entity and type(value) is dict:
        scene.put(key, entity.with_data(value))
    elif entity:
        for doomed in list(scene.subtree(entity)):
            scene.put(doomed.key, None)
    elif type(value) is dict and not pointer:
        key = _add(scene, value)
    return key, pointer


def _add(scene: Scene, data: Json) -> int:
    entity = make_entity(scene.next_key, scene.next_rank, data)
    if twin := scene.linked(entity.guid):
        return twin.key
    scene.put(entity.key, entity)
    return entity.key
