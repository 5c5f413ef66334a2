"""Between a prefab's rows, which go by localId, and entities, which go by GUID.

A row's GUID while it is edited is its nodeGuid. It stands wherever the file names the row.
"""

from collections.abc import Iterable

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import ABSENT, as_object, dig, place, replace_strings
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.identity import derived_node_guid, member_reference, node_guid

NODE_GUID_VERSION = 5
_GUID = ("traits", ATTRIBUTES, "guid")
_INSTANCE_ROOT = ("traits", "PrefabInstance", "rootInstanceId")


class _Names:
    """Each row's GUID, and the reference to it from a plain row and from a nested instance."""

    def __init__(self, root: object, guids: dict[int, str], parents: dict[int, object]) -> None:
        self.guids = guids
        self.plain: dict[str, str] = {}
        self.nested: dict[str, str] = {}
        for local_id, guid in guids.items():
            steps: list[object] = []
            at: object = local_id
            while type(at) is int and at in guids and at != root and len(steps) <= len(guids):
                steps.append(at)
                at = parents[at]
            self.plain[guid] = member_reference(tuple(reversed(steps)))
            self.nested[guid] = member_reference(("^", *reversed(steps)))


def _renamed(data: Json, old: str, new: str) -> Json:
    return {new if key == old else key: value for key, value in data.items() if key != new}


def entities_of_rows(header: Json, rows: list[Json]) -> list[Json]:
    numbered = {row["localId"]: row for row in rows if type(row.get("localId")) is int}
    names = _Names(
        header["rootLocalId"],
        {local_id: node_guid(header.get("id"), row) for local_id, row in numbered.items()},
        {local_id: dig(row, PARENT) for local_id, row in numbered.items()},
    )
    plain, nested = ({ref: guid for guid, ref in n.items()} for n in (names.plain, names.nested))
    entities = []
    for row in rows:
        data = replace_strings(row, nested if row.get("prefab") else plain)
        if type(row.get("localId")) is int:
            guid = node_guid(header.get("id"), row)
            data = _renamed(data, "localId", "id")
            data.pop("nodeGuid", None)
            place(data, ("guid",) if row.get("prefab") else _GUID, guid)
        if type(parent := dig(row, PARENT)) is int:
            place(data, PARENT, names.guids.get(parent, parent or ""))
        entities.append(data)
    return entities


def rows_of_entities(header: Json, entities: Iterable[Entity]) -> dict[int, Json]:
    """By the entities' keys."""
    entities = list(entities)
    local_ids: dict[object, int] = {e.guid: e.id for e in entities if e.guid}
    names = _Names(
        header.get("rootLocalId"),
        {entity.id: entity.guid for entity in entities if entity.guid},
        {entity.id: local_ids.get(entity.parent, entity.parent) for entity in entities},
    )
    version = header.get("version")
    always_named = type(version) is int and version >= NODE_GUID_VERSION
    rows = {}
    for entity in entities:
        data = entity.data
        data.pop("guid", None)
        place(data, _INSTANCE_ROOT, ABSENT)
        place(data, PARENT, local_ids.get(entity.parent, entity.parent or 0))
        if not entity.prefab or "guid" in as_object(dig(data, _GUID[:-1])):
            place(data, _GUID, "")
        identity: Json = {"localId": data.pop("id")} if "id" in data else {}
        if entity.guid and (
            always_named or entity.guid != derived_node_guid(header.get("id"), entity.id)
        ):
            identity["nodeGuid"] = entity.guid
        rows[entity.key] = identity | replace_strings(
            data, names.nested if entity.prefab else names.plain
        )
    return rows


def prefab_data(scene: Scene) -> Json:
    """The JSON of a prefab that is being edited."""
    rows = rows_of_entities(scene.header, scene.ordered())
    return scene.header | {"entities": list(rows.values())}
