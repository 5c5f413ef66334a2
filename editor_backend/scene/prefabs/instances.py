"""A prefab instance's entry: where its edits are stored, and what its root's traits are."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import Pointer, as_list, as_object, clone, dig
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.library import Library, Prefab

# From this scene version on, root edits live in members["/"] and there is no PrefabInstance.
MEMBERS_VERSION = 20


def prefab_guid(entry: Json) -> str:
    guid = entry.get("prefab")
    return guid if type(guid) is str else ""


def held_guids(entry: Json) -> Iterator[str]:
    """The GUIDs that an instance stores besides its own: its members' pins and its additions'."""
    for holder in (entry, *map(as_object, as_object(entry.get("members")).values())):
        if holder is not entry and type(pin := holder.get("guid")) is str and pin:
            yield pin
        for key in ("added", "own", "children"):
            for node in map(as_object, as_list(holder.get(key))):
                if type(guid := node.get("guid")) is str and guid:
                    yield guid
                yield from held_guids(node)


def root_local_id(entry: Json, library: Library) -> str:
    prefab = library.prefabs.get(prefab_guid(entry))
    marker = as_object(dig(entry, ("traits", "PrefabInstance")))
    return str(prefab.root.get("localId", 1) if prefab else marker.get("localId", 1))


def uses_members(header: Json) -> bool:
    version = header.get("version")
    return type(version) is int and version >= MEMBERS_VERSION


def edits_pointer(entry: Json, library: Library, header: Json) -> Pointer:
    """Where an entry's trait edits go: the engine ignores an instance's own traits."""
    if not prefab_guid(entry):
        return ("traits",)
    if "/" in as_object(entry.get("members")) or uses_members(header):
        return ("members", "/", "traits")
    return ("overrides", root_local_id(entry, library))


def overlay(traits: Json, edits: object) -> Json:
    merged = dict(traits)
    for name, fields in as_object(edits).items():
        both = type(fields) is dict and type(merged.get(name)) is dict
        merged[name] = merged[name] | fields if both else fields
    return merged


def edited_row(traits: Json, entry: Json, local_id: str) -> Json:
    """A prefab row's traits after an instance's removals and overrides."""
    removed = as_list(dig(entry, ("removedTraits", local_id)))
    kept = {name: fields for name, fields in traits.items() if name not in removed}
    return overlay(kept, dig(entry, ("overrides", local_id)))


def inherited_traits(entry: Json, library: Library, above: tuple[str, ...] = ()) -> Json:
    guid = prefab_guid(entry)
    prefab = library.prefabs.get(guid)
    if prefab is None or guid in above or len(above) > 64:
        return {}
    return effective_traits(prefab.root, library, (*above, guid))


def effective_traits(entry: Json, library: Library, above: tuple[str, ...] = ()) -> Json:
    """An entry's stored traits or, for an instance, its prefab's root traits under its edits."""
    own = as_object(entry.get("traits"))
    if not prefab_guid(entry):
        return own
    inherited = inherited_traits(entry, library, above)
    traits = edited_row(inherited, entry, root_local_id(entry, library))
    traits = overlay(traits, dig(entry, ("members", "/", "traits")))
    attributes = dict(as_object(traits.get(ATTRIBUTES)))
    attributes["parentId"] = as_object(own.get(ATTRIBUTES)).get("parentId", "")
    attributes |= {key: entry[key] for key in ("name", "guid") if key in entry}
    traits[ATTRIBUTES] = attributes
    if "PrefabInstance" in own:
        traits["PrefabInstance"] = own["PrefabInstance"]
    return traits


def new_instance(prefab: Prefab, name: str, guid: str, header: Json) -> Json:
    marker = {"source": prefab.guid, "localId": prefab.root.get("localId", 1)}
    traits = {} if uses_members(header) else {"PrefabInstance": marker | {"rootInstanceId": guid}}
    return {"name": name, "prefab": prefab.guid, "guid": guid, "traits": clone(traits)}
