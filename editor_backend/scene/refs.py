"""Finds the one entity that a reference means."""

from collections.abc import Collection
from itertools import islice
from typing import Any

from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.scene.entity import Entity, Link
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.paths import find_member
from editor_backend.scene.view import MemberOf, Target, View

_LISTED = 10
_ROOTS = (None, "", {"id": 0}, {"guid": ""})


def ref_to(link: Link | None) -> Any:
    """The reference for a GUID or numeric id. None, "" and 0 are the root, which is None."""
    if not link:
        return None
    return {"guid": link} if isinstance(link, str) else {"id": link}


def locate(view: View, ref: Any) -> Target:
    """An entity or a member of one."""
    if type(ref) is dict and "member" in ref:
        instance = locate(view, ref["instance"])
        if isinstance(instance, MemberOf):
            path = f"{instance.spelling}/{ref['member']}".removesuffix("/")
            return instance.at(find_member(instance.inside, path, instance.instance.title).path)
        if not instance.prefab:
            raise Refusal(
                "invalid_op", f"{instance.title} is no prefab instance: it has no members."
            )
        inside = view.expansion(instance)
        member = find_member(inside, ref["member"], instance.title)
        return MemberOf(instance, inside, member) if member.path else instance
    guid: Any = ref.get("guid") if type(ref) is dict else ref
    name: Any = ref.get("name") if type(ref) is dict else ref
    text = name if guid is None else guid
    if type(text) is not str or view.scene.by_guid[text] or view.scene.by_name[text]:
        return find(view.scene, ref)
    found = None if guid is None else view.member_with(guid)
    if found is None and name is not None:
        found = _added_child(view, name)
    return found or find(view.scene, ref)


def _added_child(view: View, name: str) -> MemberOf | None:
    """A child that an instance adds goes by its name, as it would if it were an entity."""
    instances = view.scene.ordered(view.scene.by_mention[name])
    members = (member for instance in instances for member in view.members(instance))
    named = (m for m in members if m.member.among is not None and m.name == name)
    if len(found := list(islice(named, _LISTED))) > 1:
        raise Refusal(
            "ambiguous_entity",
            f"Several added children are {brief(name)}: {', '.join(m.title for m in found)}. "
            "Use a GUID.",
            matches=[match.named() for match in found],
        )
    return found[0] if found else None


def lasting_ref(target: Target) -> dict[str, Any]:
    """A reference to the target. It goes by GUID where it can, since a merge may renumber ids."""
    if isinstance(target, MemberOf):
        return {"instance": lasting_ref(target.instance), "member": target.spelling}
    return {"guid": target.guid} if target.guid else {"id": target.id}


def locate_entity(view: View, ref: Any) -> Entity:
    found = locate(view, ref)
    if isinstance(found, MemberOf):
        raise Refusal("invalid_op", f"{found.title} is a member. This takes the whole instance.")
    return found


def locate_parent(view: View, ref: Any) -> Target | None:
    return None if ref in _ROOTS else locate(view, ref)


def find(scene: Scene, ref: Any) -> Entity:
    keys: Collection[int]
    if type(ref) is dict and "member" in ref:
        raise Refusal("invalid_op", "This takes an entity, not a member. Name the instance.")
    if type(ref) is str:
        wanted, keys = ref, scene.by_guid[ref] or scene.by_name[ref]
    elif ref is None:
        wanted, keys = "", ()
    elif "id" in ref:
        wanted, keys = ref["id"], scene.with_id(ref["id"])
    elif "guid" in ref:
        wanted, keys = ref["guid"], scene.by_guid[ref["guid"]]
    else:
        wanted, keys = ref["name"], scene.by_name[ref["name"]]

    if len(keys) == 1:
        (key,) = keys
        return scene.entities[key]
    if keys:
        matches = scene.ordered(islice(keys, _LISTED))
        raise Refusal(
            "ambiguous_entity",
            f"{len(keys):,} entities match {brief(wanted)}: "
            f"{', '.join(_place(scene, match) for match in matches)}. Use a GUID or an id.",
            matches=[match.named() for match in matches],
        )
    if type(wanted) is str and (named := scene.ordered(islice(scene.by_name[wanted], _LISTED))):
        raise Refusal(
            "entity_not_found",
            f"No entity has the GUID {brief(wanted)}. It is the name of "
            f"{', '.join(entity.title for entity in named)}; give the GUID or the id.",
        )
    hint = did_you_mean(wanted, scene.by_name) if type(wanted) is str else ""
    raise Refusal(
        "entity_not_found", f"No entity is {brief(wanted)}.{hint} scene-state lists the entities."
    )


def find_parent(scene: Scene, ref: Any) -> Entity | None:
    return None if ref in _ROOTS else find(scene, ref)


def _place(scene: Scene, entity: Entity) -> str:
    parent = scene.parent_of(entity)
    return f"{entity.title} under {brief(parent.name)}" if parent else entity.title
