"""Copies entities under fresh GUIDs."""

from collections.abc import Callable

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import place, replace_strings
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, in_file_order
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import held_guids


def fresh_copies(scene: Scene, entities: list[Entity], new_guid: Callable[[], str]) -> list[Json]:
    """Any string that is a copied GUID is remapped, since games keep references anywhere."""
    fresh = {entity.key: new_guid() for entity in entities}
    originals = [entity.data for entity in entities]
    remap = {entity.guid: fresh[entity.key] for entity in entities if entity.guid}
    remap |= {guid: new_guid() for data in originals for guid in held_guids(data)}
    copies = []
    for entity, original in zip(entities, originals, strict=True):
        data = replace_strings(original, remap)
        place(
            data, ("guid",) if entity.prefab else ("traits", ATTRIBUTES, "guid"), fresh[entity.key]
        )
        if (parent := scene.parent_of(entity)) and parent.key in fresh:
            place(data, PARENT, fresh[parent.key])
        copies.append(data)
    return copies


def duplicate(draft: Draft, root: Entity, name: str | None) -> Entity:
    _, *below = draft.scene.subtree(root)
    draft.check_room(len(below), sum(len(entity.text) for entity in below))
    first, *rest = fresh_copies(
        draft.scene, [root, *sorted(below, key=in_file_order)], draft.new_guid
    )
    if root.parent:
        place(first, PARENT, root.parent)
    copy = draft.add(first)
    for data in rest:
        draft.add(data)
    if name is None:
        # The same name would make the original ambiguous to every later call.
        name = f"{root.name} copy"
        if draft.scene.by_name[name]:
            name = f"{name} {copy.id}"
    return draft.set_trait(copy, ATTRIBUTES, {"name": name})
