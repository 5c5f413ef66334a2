"""The rules of a prefab that is being edited, beyond those of a scene."""

from collections.abc import Iterable

from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT, as_object, encode, place, replace_strings, same
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.identity import names_members
from editor_backend.scene.prefabs.instances import (
    ROOT_INSTANCE,
    added_nodes,
    is_for_old_engine,
    used_prefabs,
)
from editor_backend.scene.prefabs.members import template
from editor_backend.scene.prefabs.nesting import nested_prefabs
from editor_backend.scene.prefabs.rows import prefab_data


def settle_prefab(draft: Draft, inverse: Patch) -> None:
    """Call it at the end of an edit, whose inverse says what it changed."""
    scene, own = draft.scene, str(draft.scene.header.get("id"))
    changed = scene.ordered(key for key in inverse.entities if key in scene.entities)
    for entity in changed:
        old = inverse.entities[entity.key]
        for guid in used_prefabs(entity.data) - (used_prefabs(old.data) if old else set()):
            if guid == own or own in nested_prefabs(draft.library, guid):
                raise Refusal(
                    "invalid_op",
                    f"{draft.library.find_prefab(guid).path} is or contains this prefab, "
                    "and a prefab can't contain itself.",
                )
    make_portable(draft, [entity.key for entity in changed])
    if is_for_old_engine(scene.header):
        _refuse_new_references(draft, inverse)


def _refuse_new_references(draft: Draft, inverse: Patch) -> None:
    """Engine 0.3.0 doesn't follow a reference to a member, so each instance spells those out.

    The instances that exist, in whichever files, wouldn't have a new or a changed one.
    """

    def may_matter(key: int, old: Entity | None) -> bool:
        new = draft.scene.entities.get(key)
        if not (old and new):
            return new is not None
        return old.parent != new.parent or set(old.mentions) != set(new.mentions)

    if not any(may_matter(key, old) for key, old in inverse.entities.items()):
        return
    if references := _references(draft.scene, draft.library):
        before = draft.scene.layered()
        before.apply(Patch(dict(inverse.entities), inverse.header))
        known = _references(before, draft.library)
        if new := next((words for at, words in references.items() if at not in known), None):
            raise Refusal(
                "invalid_op",
                f"This would give the prefab a new or changed reference to a member, in {new}. "
                f"Engine 0.3.0 wouldn't follow it in the instances that exist, and a prefab of "
                f"version {draft.scene.header.get('version')} is for that engine. Set the "
                "reference on each instance, or detach one, edit it and create a new prefab.",
            )


def _references(prefab: Scene, library: Library) -> dict[tuple[str, str, str, bytes], str]:
    """The fields that refer to members, each with the words for it."""
    edited = Prefab("", prefab_data(prefab))
    made = template(library.with_prefab(edited), edited.guid)
    return {
        (member.path, trait, field, encode(value)): f"{trait}.{field} of {brief(member.name)}"
        for member in (made.members if made else ())
        if member.refers_to_members
        for trait, fields in member.traits.items()
        for field, value in as_object(fields).items()
        if names_members(value)
    }


def make_portable(draft: Draft, keys: Iterable[int]) -> None:
    """A prefab holds no GUID of a nested member, since each instance has its own."""
    scene = draft.scene
    seeds = {
        member.guid: f"{instance.guid}|{member.member.steps}"
        for instance in scene.ordered(scene.instance_keys())
        for member in draft.members(instance)
    }
    for entity in scene.ordered(keys):
        data = entity.data
        nodes = list(added_nodes(data)) if entity.prefab else []
        for holder in (data, *nodes):
            for overrides in as_object(holder.get("overrides")).values():
                as_object(as_object(overrides).get(ATTRIBUTES)).pop("guid", None)
            rows = as_object(holder.get("members"))
            for name, row in list(rows.items()):
                if as_object(row).pop("guid", None) and row.keys() <= {"name"}:
                    del rows[name]
        data = replace_strings(data, seeds)
        for was, node in zip(nodes, added_nodes(data), strict=False):
            if key := was.get("key") or was.get("guid"):
                node |= {"guid": "", "key": key}
                place(node, ROOT_INSTANCE, ABSENT)
        if not same(data, entity.data):
            draft.write(entity, data)
