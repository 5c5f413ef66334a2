"""Keeps references working when an entity or a member comes to have another GUID."""

from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.prefabs.slots import Slot


def keep_guids(draft: Draft, instance: Entity, wanted: dict[str, str]) -> None:
    """`wanted` is by path. They are pinned or, in a file without pins, references follow."""
    moved = {}
    with draft.editing(instance) as inside:
        for path, guid in inside.guids().items():
            was = wanted.get(path) or guid
            if was != guid and not Slot(inside, inside.by_path[path], draft.scene.header).pin(was):
                moved[was] = guid
    draft.follow_guids(moved)


def name_members_by_guid(draft: Draft, root: Entity) -> Entity:
    """Call it before a subtree's instances are rebuilt. It matters only in a prefab.

    That names their members by place. A GUID can follow them, and `settle_prefab` turns it back.
    """
    instances = [e for e in draft.scene.subtree(root) if e.prefab] if draft.prefab_root else []
    members = (member for instance in instances for member in draft.members(instance))
    draft.follow_guids({f"{m.instance.guid}|{m.member.steps}": m.guid for m in members})
    return draft.current(root)
