"""Turns prefabs into instances, subtrees into prefabs, and instances back into entities."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_list, as_object, clone, dig, object_at, place
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, in_file_order
from editor_backend.scene.library import Prefab
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import edits_pointer, new_instance, overlay, prefab_guid
from editor_backend.scene.prefabs.members import Member, direct_members

# An instance keeps its own place in the world; the prefab keeps everything else.
_PLACEMENT = ("x", "y", "z", "rx", "ry", "rz")
_OPAQUE_EDITS = ("nestedOverrides", "nestedStructure", "moved")


def instantiate(
    draft: Draft, prefab: Prefab, name: str | None, parent: Entity | None, transform: Json
) -> Entity:
    data = new_instance(prefab, prefab.name, draft.new_guid(), draft.scene.header)
    if parent:
        place(data, PARENT, draft.link_to(parent))
    entity = draft.add(data)
    if name is not None:
        entity = draft.set_trait(entity, ATTRIBUTES, {"name": name})
    return draft.set_trait(entity, "Transform", transform) if transform else entity


def prefab_document(scene: Scene, root: Entity, guid: str) -> Json:
    if root.prefab:
        raise Refusal("invalid_op", f"{root.title} is an instance already. Detach it first.")
    _, *below = scene.subtree(root)
    entities = [root, *sorted(below, key=in_file_order)]
    local_ids = {entity.key: number for number, entity in enumerate(entities, 1)}
    rows = []
    for entity in entities:
        row = {"localId": local_ids[entity.key], **entity.data}
        parent = None if entity is root else scene.parent_of(entity)
        for pointer in (("id",), ("guid",), ("traits", "PrefabInstance", "rootInstanceId")):
            place(row, pointer, ABSENT)
        place(row, PARENT, local_ids[parent.key] if parent else 0)
        place(row, ("traits", ATTRIBUTES, "guid"), "")
        rows.append(row)
    for field in _PLACEMENT:
        place(rows[0], ("traits", "Transform", field), ABSENT)
    return {"id": guid, "version": 2, "name": root.name, "rootLocalId": 1, "entities": rows}


def become_instance(draft: Draft, root: Entity, prefab: Prefab) -> Entity:
    pose = as_object(draft.traits(root).get("Transform"))
    _, *below = draft.scene.subtree(root)
    if any(draft.scene.by_guid[text] for entity in (root, *below) for text in entity.mentions):
        draft.warn("The prefab holds GUIDs of scene entities, which its instances don't remap.")
    for child in draft.scene.ordered(set(draft.scene.child_keys(root)) - {root.key}):
        draft.remove(child)
    data = new_instance(prefab, root.name, root.guid or draft.new_guid(), draft.scene.header)
    if root.stored_id is not None:
        data = {"id": root.stored_id, **data}
    if root.parent:
        place(data, PARENT, root.parent)
    if placement := {field: pose[field] for field in _PLACEMENT if field in pose}:
        object_at(data, edits_pointer(data, draft.library, draft.scene.header))["Transform"] = (
            placement
        )
    return draft.write(root, data)


def detach(draft: Draft, instance: Entity) -> Entity:
    if not instance.prefab:
        raise Refusal("invalid_op", f"{instance.title} is not a prefab instance.")
    prefab = draft.library.find_prefab(instance.prefab)
    entry = instance.data
    opaque = [key for key in _OPAQUE_EDITS if entry.get(key)]
    members = as_object(entry.get("members"))
    if members.keys() - {"/"} or as_object(members.get("/")).keys() - {"traits"}:
        opaque.append("members")
    if prefab_guid(prefab.root):
        opaque.append("the prefab's root, which is itself an instance")
    if opaque:
        raise Refusal(
            "invalid_op",
            f"{instance.title} can't be detached here without losing the edits in {opaque[0]}. "
            "Detach it in the engine's editor.",
        )

    guids = {"": str(draft.link_to(instance))}
    root = Member("", "", instance.name, draft.traits(instance), {})
    data = _plain(root, guids[""], instance.parent)
    known = ("name", "prefab", "guid", "traits", "overrides", "removed", "removedTraits", "added")
    extras = {key: value for key, value in entry.items() if key not in (*known, "members")}
    detached = draft.write(instance, {k: entry[k] for k in ("id",) if k in entry} | data | extras)
    for member in direct_members(entry, draft.library):
        kept = member.entry.get("guid") if "+" in member.path else None
        usable = type(kept) is str and kept and not draft.scene.by_guid[kept]
        guid = guids[member.path] = str(kept) if usable else draft.new_guid()
        if prefab_guid(member.entry):
            draft.add(_nested(draft, member, guid, guids[member.parent], entry))
        else:
            draft.add(_plain(member, guid, guids[member.parent]))
    return detached


def _plain(member: Member, guid: str, parent: str | int) -> Json:
    identity = {ATTRIBUTES: {"name": member.name, "parentId": parent, "guid": guid}}
    traits = overlay(member.traits, identity)
    traits.pop("PrefabInstance", None)
    return {"name": member.name, "traits": traits}


def _nested(draft: Draft, member: Member, guid: str, parent: str, outer: Json) -> Json:
    """A nested instance stays one, and takes over what the outer one changed of it."""
    prefab = draft.library.prefabs.get(prefab_guid(member.entry))
    dropped = ("localId", "parentLocalId", "children")
    data: Json = clone({key: value for key, value in member.entry.items() if key not in dropped})
    data |= {"name": member.name, "guid": guid}
    if prefab:
        data |= new_instance(prefab, member.name, guid, draft.scene.header)
    place(data, PARENT, parent)
    local_id = member.path[1:]
    pointer = edits_pointer(data, draft.library, draft.scene.header)
    edits = overlay(as_object(dig(data, pointer)), dig(outer, ("overrides", local_id)))
    if edits:
        place(data, pointer, edits)
    if (removed := dig(outer, ("removedTraits", local_id))) is not ABSENT and prefab:
        own = ("removedTraits", str(prefab.root.get("localId")))
        place(data, own, [*as_list(dig(data, own)), *as_list(removed)])
        for trait in as_list(removed):
            place(data, (*pointer, str(trait)), ABSENT)
    return data
