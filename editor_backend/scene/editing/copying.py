"""Copies entities under fresh GUIDs."""

from collections.abc import Callable
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import place, replace_strings
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, in_file_order, make_entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import held_guids
from editor_backend.scene.refs import find
from editor_backend.scene.view import View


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


def copy_out(view: View, refs: list[Any]) -> list[Json]:
    """The subtrees, parents first, for `paste` into any document."""
    scene, copied = view.scene, {}
    for root in scene.top_down([find(scene, ref) for ref in refs]):
        if root.key not in copied:
            copied.update({entity.key: entity.data for entity in scene.subtree(root)})
    return list(copied.values())


def paste(draft: Draft, copied: list[Json], parent: Entity | None) -> list[Entity]:
    """Returns the new roots."""
    source = Scene(None, (make_entity(at, at, data) for at, data in enumerate(copied, 1)))
    originals, roots = source.ordered(), []
    draft.check_room(len(originals), sum(len(entity.text) for entity in originals))
    for entity, data in zip(
        originals, fresh_copies(source, originals, draft.new_guid), strict=True
    ):
        is_root = source.parent_of(entity) is None
        if is_root:
            place(data, PARENT, draft.link_to(parent))
        copy = draft.add(data)
        roots += [copy] * is_root
        for guid in entity.mentions:
            if not (source.by_guid[guid] or draft.scene.by_guid[guid] or draft.library.has(guid)):
                draft.warn(f"{copy.title} refers to {guid}, which was not copied with it.")
    return roots
