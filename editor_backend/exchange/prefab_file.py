"""Writes an imported model's rows into its prefab, merged with the edits made since."""

from collections.abc import Iterable
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.exchange.last_import import FRAME
from editor_backend.exchange.rows import ROOT, ImportedRow
from editor_backend.jsontext.values import ABSENT, as_list, as_object, clone, dig, place
from editor_backend.scene.entity import ATTRIBUTES, PARENT, make_entity
from editor_backend.scene.merging.merge import merge
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.identity import new_local_id
from editor_backend.scene.prefabs.rows import entities_of_rows, prefab_data

_POSE = ("traits", "Transform")


class Numbered(NamedTuple):
    """The rows as a prefab stores them, by their keys, and the lowest localId that is left."""

    rows: dict[str, Json]
    next_id: int


def number_rows(rows: list[ImportedRow], last: Json, prefab: Json, lowest_free: object) -> Numbered:
    """Gives each row the localId that it had in the record `last`, or else one never used."""
    used = [as_object(row).get("localId") for row in as_list(prefab.get("entities"))]
    used += (row["localId"] for row in last.values())
    floors = [lowest_free, prefab.get("nextLocalId"), *(n + 1 for n in used if type(n) is int)]
    next_id = max((floor for floor in floors if type(floor) is int), default=1)
    made: dict[str, Json] = {}

    def add(
        row: ImportedRow, prefix: str, name: str, parent: int, traits: Json, is_active: bool
    ) -> int:
        nonlocal next_id
        if row.last_key is not None and prefix + row.last_key in last:
            local_id: int = last[prefix + row.last_key]["localId"]
        else:
            # Someone may be adding a row to this prefab elsewhere, unless it is a new one.
            seed = f"{prefab['id']} {prefix}{row.key} {row.clues}"
            local_id = new_local_id(next_id, seed) if used else next_id
            next_id = local_id + 1
        attributes = {"name": name, "isActive": is_active, "sortOrder": row.order}
        attributes |= {"parentId": parent, "layer": "3d" if "Renderable3D" in traits else ""}
        traits = traits | {ATTRIBUTES: attributes | {"guid": ""}}
        made[prefix + row.key] = {"localId": local_id, "name": name, "traits": traits}
        return local_id

    for row in rows:
        parent = made[row.parent.key]["localId"] if row.parent else 0
        *frames, pose = row.poses()
        for frame in frames:
            parent = add(row, FRAME, f"{row.name}_frame", parent, {"Transform": frame}, True)
        add(row, "", row.name, parent, {"Transform": pose, **row.traits}, row.is_active)
    return Numbered(made, next_id)


def as_the_engine_made(adopted: Json, made: dict[str, Json]) -> Json:
    """The merge base for a prefab that the engine imported, whose edits can't be told from it.

    It is the new rows, but with the stored poses. So all that the file holds stays, except the
    poses, which follow the model. A row that was moved under one of the user's own keeps its pose.
    """
    imported = {row["localId"] for row in adopted.values()}
    base = {key: clone(made[key]) for key in adopted}
    for key, row in base.items():
        if key == ROOT:
            place(row, ("traits", "Animator"), ABSENT)
        elif dig(adopted[key], PARENT) in imported:
            for pointer in (_POSE, PARENT):
                place(row, pointer, dig(adopted[key], pointer))
    return base


def merge_rows(prefab: Json, last: Json, new: Numbered) -> tuple[Json, list[str]]:
    """The prefab with the model's changes since `last`, and the user's edits that won over one."""
    header: Json = prefab | {"entities": [], "rootLocalId": new.rows[ROOT]["localId"]}
    if "nextLocalId" in header:
        header["nextLocalId"] = new.next_id
    if not (stored := [as_object(row) for row in as_list(prefab.get("entities"))]):
        return header | {"entities": list(new.rows.values())}, []

    # A row is the same entity in all three if it has the same localId.
    keys: dict[object, int] = {}
    node_guids = {row.get("localId"): row["nodeGuid"] for row in stored if "nodeGuid" in row}

    def scene_of(rows: Iterable[Json]) -> Scene:
        rows = [
            row | {"nodeGuid": node_guids[row.get("localId")]}
            if row.get("localId") in node_guids
            else row
            for row in rows
        ]
        entities, seen = [], set[object]()
        for row, data in zip(rows, entities_of_rows(header, rows), strict=True):
            name = row.get("localId") if row.get("localId") not in seen else object()
            seen.add(name)
            key = keys.setdefault(name, len(keys) + 1)
            entities.append(make_entity(key, key, data))
        return Scene(header, entities)

    edited = scene_of(stored)
    merged, conflicts = merge(scene_of(last.values()), edited, scene_of(new.rows.values()))
    result = prefab_data(merged)
    # A row that stays for the user's sake must not draw whichever piece now has its old name.
    gone = {row["localId"]: row for row in last.values()}
    for row in new.rows.values():
        gone.pop(row["localId"], None)
    mesh = ("traits", "Renderable3D", "mesh")
    for row in result["entities"]:
        if row.get("localId") in gone and dig(row, mesh) == dig(gone[row["localId"]], mesh):
            place(row, mesh[:-1], ABSENT)
    places = (" of ".join(filter(None, (".".join(c.pointer[1:]), c.name))) for c in conflicts)
    return result, list(places)
