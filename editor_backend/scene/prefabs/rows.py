"""Between a prefab's rows, which go by localId, and entities, which go by GUID.

A row's GUID while it is edited is its nodeGuid. It stands wherever the file names the row, and
`GUID|2.3` wherever it names a member of a nested instance, so both hold when rows are moved.
"""

import re
from collections.abc import Iterable
from functools import partial

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import (
    ABSENT,
    as_object,
    dig,
    map_strings,
    place,
    replace_strings,
)
from editor_backend.scene.entity import GUID, PARENT, Entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.identity import (
    MEMBER_REFERENCE,
    NESTED_MEMBER,
    OUT_OF_NESTED,
    derived_node_guid,
    join_steps,
    map_references,
    node_guid,
)
from editor_backend.scene.prefabs.instances import ROOT_INSTANCE

NODE_GUID_VERSION = 5


class _Names:
    """Each row's GUID and steps. A nested instance climbs out before it takes those."""

    def __init__(
        self, root: object, guids: dict[int, str], parents: dict[int, object], instances: set[str]
    ) -> None:
        self.guids, self._instances = guids, instances
        self._steps: dict[str, str] = {}
        for local_id, guid in guids.items():
            steps: list[object] = []
            at: object = local_id
            while type(at) is int and at in guids and at != root and len(steps) <= 2 * len(guids):
                steps.append(at)
                at = parents[at]
                if type(at) is int and at != root and guids.get(at) in instances:
                    steps.append(OUT_OF_NESTED)
            self._steps[guid] = join_steps(*reversed(steps))
        self._rows = {steps: guid for guid, steps in self._steps.items()}
        self._references = {
            climb: {
                guid: MEMBER_REFERENCE + join_steps(climb, s) for guid, s in self._steps.items()
            }
            for climb in ("", "^")
        }

    def read(self, row: Json) -> Json:
        def guid_at(steps: str) -> str | None:
            if row.get("prefab") and not steps.startswith("^"):
                return None
            parts = (steps[2:] if row.get("prefab") else steps).split(".")
            for cut in range(len(parts), 0, -1):
                if guid := self._rows.get(join_steps(*parts[:cut])):
                    inner = join_steps(*parts[cut:])
                    if not inner:
                        return guid
                    is_inside = guid in self._instances and not inner.startswith(OUT_OF_NESTED)
                    return f"{guid}|{inner}" if is_inside else None
            return None

        data: Json = map_references(row, guid_at)
        return data

    def write(self, data: Json) -> Json:
        references = self._references["^" if data.get("prefab") else ""]

        def spell(match: re.Match[str]) -> str:
            return f"{references[match[1]]}.{match[2]}" if match[1] in references else match[0]

        row: Json = replace_strings(
            map_strings(data, partial(NESTED_MEMBER.sub, spell)), references
        )
        return row


def _renamed(data: Json, old: str, new: str) -> Json:
    return {new if key == old else key: value for key, value in data.items() if key != new}


def entities_of_rows(header: Json, rows: list[Json]) -> list[Json]:
    numbered = {row["localId"]: row for row in rows if type(row.get("localId")) is int}
    guids = {local_id: node_guid(header.get("id"), row) for local_id, row in numbered.items()}
    names = _Names(
        header["rootLocalId"],
        guids,
        {local_id: dig(row, PARENT) for local_id, row in numbered.items()},
        {guids[local_id] for local_id, row in numbered.items() if row.get("prefab")},
    )
    entities = []
    for row in rows:
        data = names.read(row)
        if type(row.get("localId")) is int:
            guid = node_guid(header.get("id"), row)
            data = _renamed(data, "localId", "id")
            data.pop("nodeGuid", None)
            place(data, ("guid",) if row.get("prefab") else GUID, guid)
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
        {entity.guid for entity in entities if entity.prefab},
    )
    version = header.get("version")
    always_named = type(version) is int and version >= NODE_GUID_VERSION
    rows = {}
    for entity in entities:
        data = entity.data
        data.pop("guid", None)
        place(data, ROOT_INSTANCE, ABSENT)
        place(data, PARENT, local_ids.get(entity.parent, entity.parent or 0))
        if not entity.prefab or "guid" in as_object(dig(data, GUID[:-1])):
            place(data, GUID, "")
        identity: Json = {"localId": data.pop("id")} if "id" in data else {}
        if entity.guid and (
            always_named or entity.guid != derived_node_guid(header.get("id"), entity.id)
        ):
            identity["nodeGuid"] = entity.guid
        rows[entity.key] = identity | names.write(data)
    return rows


def prefab_data(scene: Scene) -> Json:
    """The JSON of a prefab that is being edited."""
    rows = rows_of_entities(scene.header, scene.ordered())
    return scene.header | {"entities": list(rows.values())}
