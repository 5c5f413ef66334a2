"""Conflicts that a git merge left in a file, under one top-level key, until they are resolved."""

import hashlib
from collections.abc import Collection, Iterator
from typing import Any, Literal, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.contract.conflicts import BOTH_CHANGED
from editor_backend.jsontext.values import (
    ABSENT,
    Pointer,
    as_list,
    as_object,
    clone,
    dig,
    encode,
    place,
    read_pointer,
    spell_pointer,
)
from editor_backend.scene.entity import PARENT, Entity, make_entity
from editor_backend.scene.merging.conflicts import HEADER, Conflict, value_at
from editor_backend.scene.merging.fields import forget
from editor_backend.scene.merging.merge import take_side
from editor_backend.scene.merging.placement import pose_places
from editor_backend.scene.merging.sides import Side
from editor_backend.scene.model import Patch, Scene

RECORD_KEY = "mergeConflicts"
# Differs from whatever either side holds.
_UNSETTLED = {RECORD_KEY: True}


def record(conflict: Conflict, base: Scene, mix: Scene, theirs: Scene) -> Json:
    """The row that stores a conflict, with all that it takes to choose their side later.

    A side that has no such value is left out of the row.
    """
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
    if conflict.reason != BOTH_CHANGED:
        row["reason"] = str(conflict.reason)
    if (entity := theirs.entities.get(key)) is None:
        return row
    data = _linked_for(mix, theirs, entity)
    if "theirs" in row:
        row["theirs"] = dig(data, pointer)
    placement = [PARENT, *pose_places(data)]
    if any(pointer[: len(at)] == at for at in placement):
        values = {spell_pointer(at): dig(data, at) for at in placement}
        row["theirsPlacement"] = {at: value for at, value in values.items() if value is not ABSENT}
    named = [theirs.linked(mention) for mention in entity.mentions]
    needed = [e for one in (entity, *named) if one for e in (one, *theirs.ancestors(one))]
    gone = {e.key: e for e in needed if e.key != key and e.key not in mix.entities}
    if gone:
        row["theirsNeeds"] = [_linked_for(mix, theirs, one) for one in gone.values()]
    return row


def _linked_for(mix: Scene, theirs: Scene, entity: Entity) -> Json:
    """Their entity, with a link to its parent that also holds in the merged file."""
    data, parent = entity.data, theirs.parent_of(entity)
    merged = parent and mix.entities.get(parent.key)
    if merged and entity.parent not in (merged.guid, merged.stored_id):
        place(data, PARENT, merged.guid or merged.stored_id or entity.parent)
    return data


class _Recorded(NamedTuple):
    row: Json
    conflict: Conflict


def _recorded(scene: Scene) -> Iterator[_Recorded]:
    for row in map(as_object, as_list(scene.header.get(RECORD_KEY))):
        who, pointer = as_object(row.get("entity")), read_pointer(str(row.get("pointer", "")))
        if who or pointer:
            guid, name = (who[k] if type(who.get(k)) is str else None for k in ("guid", "name"))
            key = _key_of(scene, who, "ours" in row or bool(pointer)) if who else HEADER
            values, reason = (row.get("base"), row.get("theirs")), row.get("reason", BOTH_CHANGED)
            yield _Recorded(row, Conflict(key, pointer, guid, name, *values, str(reason)))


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
        theirs = scene.layered()
        with theirs.transaction() as inverse:
            places = [_put(theirs, one, one.row.get("theirs", ABSENT)) for one in chosen]
        mix = take_side(scene, Side(scene, theirs.changes_since(inverse)), places)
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
    """Writes a value at a recorded conflict, with what the row says it needs. Returns the place."""
    key, pointer = recorded.conflict.key, recorded.conflict.pointer
    entity = scene.entities.get(key)
    for data in map(as_object, as_list(recorded.row.get("theirsNeeds"))):
        _add(scene, data)
    if key == HEADER:
        header = clone(scene.header)
        place(header, pointer, value)
        scene.set_header(header)
    elif entity and pointer:
        data = entity.data
        if "theirsPlacement" in recorded.row:
            placement = as_object(recorded.row["theirsPlacement"])
            for at in (PARENT, *pose_places(data)):
                if spell_pointer(at) in placement:
                    place(data, at, placement[spell_pointer(at)])
                else:
                    forget(data, at)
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
