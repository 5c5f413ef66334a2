"""Entities as the rows that reads and watchers get."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object, encode
from editor_backend.scene.building.shapes import reshaped, shapes_of, spell
from editor_backend.scene.entity import Entity, instance_name
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.edits import edits_members, read_edit
from editor_backend.scene.prefabs.instances import PLACEMENT
from editor_backend.scene.prefabs.members import Expansion, Member, template
from editor_backend.scene.prefabs.nesting import changed_instances
from editor_backend.scene.stand_ins import is_stand_in
from editor_backend.scene.view import MemberOf, Target, View

_KEYS = ("key", "parentKey", "owner")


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


def row_with_overrides(view: View, target: Target, *, values: bool) -> Json:
    """A member's always has its values."""
    if isinstance(target, MemberOf):
        parent = view.parent(target) or target.instance
        parent_id = parent.id if isinstance(parent, Entity) else None
        row = target.named() | {"parentId": parent_id, "parentGuid": parent.guid or None}
        row |= {"prefab": target.member.prefab} if target.member.prefab else {}
        return row | {"traits": target.member.traits} | _marks(target.inside, target.member)
    row = entity_row(view, target, values=values or bool(target.prefab))
    return row | _marks(inside := view.expansion(target), inside.root) if target.prefab else row


def _marks(inside: Expansion, member: Member) -> Json:
    """How it differs from its prefab."""
    edit, marks = member.edit, dict[str, object]()
    if edit:
        shown = (
            (name, as_object(edit.traits[name])) for name in edit.traits if name in member.traits
        )
        marks["overridden"] = {
            name: list(set_) for name, set_ in shown if set_ or name not in PLACEMENT
        }
        marks["removedTraits"] = [
            name for name, on in edit.removals.items() if on and name in member.lost
        ]
    if not member.path:
        edited = () if inside.shares_tree else inside.all
        gone = (m for m in edited if m.edit.removed and m.parent in inside.present)
        marks["removedMembers"] = [inside.spellings[m.path] for m in gone]
    marks["added"] = member.among is not None
    return {name: mark for name, mark in marks.items() if mark}


def watch_key(scene: Scene, entity: Target) -> str:
    if isinstance(entity, MemberOf):
        return watch_key(scene, entity.instance) + entity.member.path
    shared = len(scene.by_guid[entity.guid]) > 1
    return entity.guid if entity.guid and not shared else f"#{entity.key}"


def watch_rows(view: View, entity: Entity, *, resolved: bool) -> Iterator[Json]:
    """The entity's row and, if resolved, those of its prefab's members."""
    key, parent = watch_key(view.scene, entity), view.scene.parent_of(entity)
    row: Json = {"key": key, "parentKey": parent and watch_key(view.scene, parent)}
    row |= entity_row(view, entity, values=True)
    if not resolved:
        yield row
        return
    traits = as_object(row["traits"])
    if is_stand_in(view.scene, entity, traits):
        yield row | {"traits": _with_defaults(view, traits), "standIn": True}
        return
    inside = view.partial_expansion(entity) if entity.prefab else None
    members = list(inside.tree.present.values())[1:] if inside else []
    shapes = {
        path: {"shape": spell(shape)}
        for path, shape in shapes_of(view, entity, traits, members).items()
    }
    row |= {"traits": _with_defaults(view, traits)} | shapes.get("", {})
    if inside is None:
        yield row
        return
    yield row | _marks(inside, inside.root) | ({"tooLarge": True} if inside.fault else {})
    for member in members:
        target = MemberOf(entity, inside, member)
        outside = view.outside_parent(target) if member.outside else None
        yield {
            "key": key + member.path,
            "parentKey": watch_key(view.scene, outside) if outside else key + member.parent,
            "id": None,
            "guid": target.guid or None,
            "name": member.name,
            "traits": _with_defaults(view, member.traits),
            "owner": key,
            "member": inside.spellings[member.path],
            **_marks(inside, member),
            **shapes.get(member.path, {}),
        }


def base_scene_rows(view: View, path: str) -> Iterator[Json]:
    for entity in view.scene.ordered():
        for row in watch_rows(view, entity, resolved=True):
            yield base_scene_row(row, path)


def base_scene_row(row: Json, path: str) -> Json:
    """A base scene may hold the same GUIDs as the scene above it, so its keys get a prefix."""
    keys = {k: f"{path}:{row[k]}" for k in _KEYS if row.get(k)}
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
    stale, gone = set(inverse.entities), set[str]()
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
            paths = view.partial_expansion(old).tree.present if resolved and old.prefab else ("",)
            gone.update(old_key + path for path in paths)
        if resolved and not (old and new) and (subject := old or new):
            # A member that is moved under it gets another parent.
            users = scene.ordered(scene.by_mention[subject.guid])
            stale.update(e.key for e in users if e.prefab and view.likeness(e) is None)
    if resolved:
        stale |= reshaped(view, inverse)
    present = scene.ordered(key for key in stale if key in scene.entities)
    upsert = [row for entity in present for row in watch_rows(view, entity, resolved=resolved)]
    return {"upsert": upsert, "remove": sorted(gone.difference(row["key"] for row in upsert))}


def instance_rows(scene: Scene, old: Library, new: Library, *, resolved: bool) -> Json:
    """`upsert` and `remove` for the rows that a change of prefabs alters, and for no others."""
    before, after = View(scene, old), View(scene, new)
    upsert: list[Json] = []
    remove: list[str] = []
    # Most instances differ only in their place, and then what changes in one changes in all.
    like: dict[bytes, tuple[str, list[Json], list[str]]] = {}
    for entity in changed_instances(scene, old, new):
        key, likeness = watch_key(scene, entity), _likeness(entity.data, old, new)
        if any("Baked" in view.traits(entity) for view in (before, after)):
            likeness = b""  # its place decides whether it has members
        if likeness in like:
            first, rows, gone = like[likeness]
            inside = after.partial_expansion(entity)
            for row in rows:
                member = MemberOf(entity, inside, inside.tree.by_path[row["key"][len(first) :]])
                keys = {k: key + row[k][len(first) :] for k in _KEYS}
                upsert.append(row | keys | {"guid": member.guid or None})
            remove += (key + member[len(first) :] for member in gone)
            continue
        was, now = (
            {row["key"]: row for row in watch_rows(view, entity, resolved=resolved)}
            for view in (before, after)
        )
        rows = [row for at, row in now.items() if was.get(at) != row]
        gone = list(was.keys() - now.keys())
        upsert += rows
        remove += gone
        if likeness and was[key] == now[key] and not any("shape" in row for row in now.values()):
            like[likeness] = key, rows, gone
    return {"upsert": upsert, "remove": sorted(remove)}


def _likeness(entry: Json, old: Library, new: Library) -> bytes:
    """Equal for instances that set the same fields of their root, and edit nothing else."""
    for library in (old, new):
        made = template(library, entry["prefab"])
        if not made or made.refers_to_members or edits_members(entry, made.members[0].address):
            return b""
    assert made
    edit = read_edit(entry, made.members[0].address)
    fields = {trait: list(as_object(values)) for trait, values in edit.traits.items()}
    return encode([entry["prefab"], fields, edit.removals, instance_name(entry) is None])
