"""An instance's entry: a scene's entity, a prefab's nested row, or a child added to either."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_list, as_object
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.library import Prefab
from editor_backend.scene.prefabs.identity import is_prefab

MARKER = "PrefabInstance"
ROOT_INSTANCE = ("traits", MARKER, "rootInstanceId")
# From this scene version on, edits live in `members` and there is no marker.
MEMBERS_VERSION = 20
NEW_PREFAB_VERSION = 10
# Each instance has these of its own. They never go into the prefab.
PLACEMENT = {
    "Transform": ("x", "y", "z", "rx", "ry", "rz"),
    ATTRIBUTES: ("name", "sortOrder", "editorFolder"),
}


def prefab_guid(entry: Json) -> str:
    guid = entry.get("prefab")
    return guid if type(guid) is str else ""


def _is_at_least(header: Json, scene_version: int, prefab_version: int) -> bool:
    version = header.get("version")
    return type(version) is int and version >= (
        prefab_version if is_prefab(header) else scene_version
    )


def uses_members(header: Json) -> bool:
    """Whether every edit goes in `members`."""
    return _is_at_least(header, MEMBERS_VERSION, NEW_PREFAB_VERSION)


def allows_members(header: Json) -> bool:
    """Whether what the older keys can't say may go there."""
    return _is_at_least(header, 16, 5)


def is_for_old_engine(header: Json) -> bool:
    """Whether engine 0.3.0 has to read the document right. See `old_engine`."""
    return not _is_at_least(header, 13, 3)


def scene_version_like(header: Json) -> int:
    """A scene version that stores instances as this document does."""
    if uses_members(header):
        return MEMBERS_VERSION
    if allows_members(header):
        return 16
    return 12 if is_for_old_engine(header) else 13


def member_rows(entry: Json) -> list[Json]:
    return [row for row in as_object(entry.get("members")).values() if type(row) is dict]


def added_nodes(entry: Json) -> Iterator[Json]:
    """The children that an entry adds, at any depth."""
    lists = [entry.get("added"), entry.get("children")]
    lists += (
        as_object(one).get("added") for one in as_object(entry.get("nestedStructure")).values()
    )
    lists += (row.get(name) for row in member_rows(entry) for name in ("added", "own"))
    for nodes in lists:
        for node in as_list(nodes):
            if type(node) is dict:
                yield node
                yield from added_nodes(node)


def held_guids(entry: Json) -> Iterator[str]:
    """The GUIDs that an instance stores besides its own: its members' pins and its additions'."""
    nodes = list(added_nodes(entry))
    rows = (row for holder in (entry, *nodes) for row in member_rows(holder))
    return (guid for row in (*nodes, *rows) if type(guid := row.get("guid")) is str and guid)


def used_prefabs(entry: Json) -> set[str]:
    return {guid for node in (entry, *added_nodes(entry)) if (guid := prefab_guid(node))}


def overlay(traits: Json, edits: object) -> Json:
    merged = dict(traits)
    for name, fields in as_object(edits).items():
        both = type(fields) is dict and type(merged.get(name)) is dict
        merged[name] = merged[name] | fields if both else fields
    return merged


def new_instance(prefab: Prefab, name: str, guid: str, header: Json) -> Json:
    """An entry with no edit but its name. The engine doesn't read the entry's own `name`."""
    entry: Json = {"name": name, "prefab": prefab.guid, "guid": guid, "traits": {}}
    named, root = {ATTRIBUTES: {"name": name}}, prefab.root.get("localId", 1)
    if uses_members(header):
        return entry | {"members": {"/": {"traits": named}}}
    entry["traits"][MARKER] = {"source": prefab.guid, "localId": root, "rootInstanceId": guid}
    return entry | {"overrides": {str(root): named}}
