"""Turns prefabs into instances, and subtrees into prefabs."""

from collections.abc import Sequence

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_object, dig, place, replace_strings
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, make_entity
from editor_backend.scene.library import Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefab_editing.document import make_portable
from editor_backend.scene.prefab_editing.old_engine import settle_instances
from editor_backend.scene.prefab_editing.remap_refs import keep_guids
from editor_backend.scene.prefabs.identity import derived_node_guid
from editor_backend.scene.prefabs.instances import (
    NEW_PREFAB_VERSION,
    PLACEMENT,
    new_instance,
    uses_members,
)
from editor_backend.scene.prefabs.members import Expansion
from editor_backend.scene.prefabs.rows import prefab_data
from editor_backend.scene.view import View

_OLD_PREFAB_VERSION = 2


def instantiate(
    draft: Draft, prefab: Prefab, name: str | None, parent: Entity | None, transform: Json
) -> Entity:
    data = new_instance(prefab, prefab.name, draft.new_guid(), draft.scene.header)
    Expansion(data, draft.library).whole()
    if parent:
        place(data, PARENT, draft.link_to(parent))
    entity = draft.add(data)
    if name is not None:
        entity = draft.set_trait(entity, ATTRIBUTES, {"name": name})
    return draft.set_trait(entity, "Transform", transform) if transform else entity


def _rows(scene: Scene, root: Entity) -> dict[int, Entity]:
    """The subtree, by the localIds that it gets."""
    return dict(enumerate(scene.subtree_in_order(root), 1))


def prefab_document(view: View, root: Entity, guid: str) -> Json:
    """In the version that the engine of this document reads."""
    if root.prefab:
        raise Refusal("invalid_op", f"{root.title} is an instance already. Detach it first.")
    if root.stored_id == view.scene.header.get("rootLocalId", ABSENT):
        raise Refusal("invalid_op", f"{root.title} is a prefab's root already.")
    rows, is_new = _rows(view.scene, root), uses_members(view.scene.header)
    version = NEW_PREFAB_VERSION if is_new else _OLD_PREFAB_VERSION
    header = {"id": guid, "version": version, "name": root.name, "rootLocalId": 1}
    header |= {"nextLocalId": len(rows) + 1} if is_new else {}

    guids = {entity.key: derived_node_guid(guid, number) for number, entity in rows.items()}
    renamed = {entity.guid: guids[entity.key] for entity in rows.values() if entity.guid}
    for entity in rows.values():
        for member in view.members(entity):
            seed = f"{guids[entity.key]}|{member.member.steps}"
            renamed[f"{entity.guid}|{member.member.steps}"] = seed
            renamed |= {} if member.member.pin else {member.guid: seed}
    entities = []
    for number, entity in rows.items():
        data = replace_strings(entity.data, renamed) | {"id": number}
        parent = None if entity is root else view.scene.parent_of(entity)
        place(data, PARENT, guids[parent.key] if parent else "")
        place(data, entity.guid_pointer, guids[entity.key])
        for trait, field in _own_place(data) if entity is root else ():
            place(data, ("traits", trait, field), ABSENT)
        entities.append(make_entity(number, number, data))
    prefab = Draft(Scene(header, entities), view.library)
    make_portable(prefab, rows)
    settle_instances(prefab, Patch(dict.fromkeys(rows)))
    return prefab_data(prefab.scene)


def _own_place(data: Json) -> list[tuple[str, str]]:
    """The fields of a root that stay on the instance. The prefab's root has the name too."""
    fields = ((trait, field) for trait, names in PLACEMENT.items() for field in names)
    return [at for at in fields if at[1] != "name" and dig(data, ("traits", *at)) is not ABSENT]


def become_instance(
    draft: Draft, root: Entity, prefab: Prefab, staying: Sequence[Entity] = ()
) -> Entity:
    """What is `staying` goes beside the instance, which does without those parts of its prefab."""
    guids, old = {}, root.data
    whole = _rows(draft.scene, root)
    for entity in staying:
        world = draft.world(entity)
        draft.set_world(draft.set_parent(draft.current(entity), draft.scene.parent_of(root)), world)
    below = {entity.key for entity in draft.scene.subtree(root)}
    rows = {number: entity for number, entity in whole.items() if entity.key in below}
    for number, entity in rows.items():
        guids[f"/{number}"] = entity.guid
        guids |= {f"/{number}{m.member.path}": m.guid for m in draft.members(entity)}
    inside = set(guids.values())
    for entity in rows.values():
        for guid in entity.mentions:
            if guid not in inside and (outsider := draft.scene.linked(guid)):
                draft.warn(
                    f"{entity.title} refers to {outsider.title}, which is outside the prefab. "
                    "Every instance will refer to that one entity."
                )

    for child in draft.scene.ordered(set(draft.scene.child_keys(root)) - {root.key}):
        draft.absorb(child)
    data = new_instance(prefab, root.name, root.guid or draft.new_guid(), draft.scene.header)
    if root.stored_id is not None:
        data = {"id": root.stored_id, **data}
    if root.parent:
        place(data, PARENT, root.parent)
    instance = draft.write(root, data)
    for trait, field in _own_place(old):
        value = as_object(old["traits"][trait])[field]
        instance = draft.store_trait(instance, trait, {field: value})
    keep_guids(draft, instance, guids)
    left_out = {f"/{number}" for number in whole.keys() - rows.keys()}
    for member in draft.members(draft.current(instance)):
        if member.member.path in left_out and draft.exists(member):
            draft.absorb(draft.current(member))
    return draft.current(instance)
