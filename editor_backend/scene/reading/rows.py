"""Entities as the rows that reads and watchers get."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object
from editor_backend.scene.building.shapes import reshaped, shapes_of, spell
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.members import expand
from editor_backend.scene.view import View


def entity_row(view: View, entity: Entity, *, values: bool) -> Json:
    parent = view.scene.parent_of(entity)
    row = entity.named()
    row["parentId"] = parent.id if parent else 0
    row["parentGuid"] = parent.guid or None if parent else None
    if values or entity.prefab:
        traits = view.traits(entity)
        row["traits"] = traits if values else list(traits)
    else:
        row["traits"] = entity.trait_names
    if entity.prefab:
        row["prefab"] = entity.prefab
    return row


def watch_key(scene: Scene, entity: Entity) -> str:
    shared = len(scene.by_guid[entity.guid]) > 1
    return entity.guid if entity.guid and not shared else f"#{entity.key}"


def watch_rows(view: View, entity: Entity, *, resolved: bool) -> Iterator[Json]:
    """The entity's row and, if resolved, those of its prefab's members."""
    key, parent = watch_key(view.scene, entity), view.scene.parent_of(entity)
    row = {"key": key, "parentKey": parent and watch_key(view.scene, parent)}
    row |= entity_row(view, entity, values=True)
    if not resolved:
        yield row
        return
    traits = as_object(row["traits"])
    members = expand(entity.data, view.library) if entity.prefab else []
    shapes = {
        path: {"shape": spell(shape)}
        for path, shape in shapes_of(view, entity, traits, members).items()
    }
    yield row | {"traits": _with_defaults(view, traits)} | shapes.get("", {})
    for member in members:
        yield {
            "key": key + member.path,
            "parentKey": key + member.parent,
            "id": None,
            "guid": None,
            "name": member.name,
            "traits": _with_defaults(view, member.traits),
            "owner": key,
            **shapes.get(member.path, {}),
        }


def base_scene_rows(view: View, path: str) -> Iterator[Json]:
    for entity in view.scene.ordered():
        for row in watch_rows(view, entity, resolved=True):
            yield base_scene_row(row, path)


def base_scene_row(row: Json, path: str) -> Json:
    """A base scene may hold the same GUIDs as the scene above it, so its keys get a prefix."""
    keys = {k: f"{path}:{row[k]}" for k in ("key", "parentKey", "owner") if row.get(k)}
    return row | keys | {"id": None, "baseScene": path}


def _with_defaults(view: View, traits: Json) -> Json:
    filled = {}
    for name, fields in traits.items():
        trait = view.library.traits.get(name)
        if trait and trait.fields:
            fields = trait.defaults | (fields if type(fields) is dict else {})
        filled[name] = fields
    return filled


def changed_rows(view: View, inverse: Patch, *, resolved: bool) -> Json | None:
    """`upsert` and `remove` for a change, or None if a shared GUID calls for a new snapshot."""
    scene = view.scene
    stale, gone = set(inverse.entities), set()
    for key, old in inverse.entities.items():
        new = scene.entities.get(key)
        if old and not (new and (old.guid, old.stored_id) == (new.guid, new.stored_id)):
            if set(scene.by_guid[old.guid]) - {key}:
                return None
            stale.update(scene.by_parent[old.guid or -1], scene.by_parent[old.stored_id or -1])
        if new and not (old and (old.guid, old.stored_id) == (new.guid, new.stored_id)):
            if len(scene.by_guid[new.guid]) > 1:
                return None
            stale.update(scene.child_keys(new))
        if old:
            old_key = watch_key(scene, old)
            members = expand(old.data, view.library) if resolved and old.prefab else ()
            gone |= {old_key, *(old_key + member.path for member in members)}
    if resolved:
        stale |= reshaped(view, inverse)
    present = scene.ordered(key for key in stale if key in scene.entities)
    upsert = [row for entity in present for row in watch_rows(view, entity, resolved=resolved)]
    return {"upsert": upsert, "remove": sorted(gone.difference(row["key"] for row in upsert))}


def instance_rows(scene: Scene, old: Library, new: Library, *, resolved: bool) -> Json:
    """`upsert` and `remove` for the instances of the prefabs that differ, nested ones too."""
    changed = {
        g for g in old.prefabs.keys() | new.prefabs if old.prefabs.get(g) != new.prefabs.get(g)
    }
    while outer := {
        guid
        for guid, prefab in new.prefabs.items()
        if guid not in changed and any(row.get("prefab") in changed for row in prefab.rows)
    }:
        changed |= outer
    instances = scene.ordered(key for guid in changed for key in scene.by_prefab[guid])
    before, after = View(scene, old), View(scene, new)
    was = {row["key"]: row for e in instances for row in watch_rows(before, e, resolved=resolved)}
    rows = [row for entity in instances for row in watch_rows(after, entity, resolved=resolved)]
    return {
        "upsert": [row for row in rows if was.pop(row["key"], None) != row],
        "remove": sorted(was),
    }
