"""Turns entities into the children that an instance adds under a member."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, MAX_DEPTH, dig, place
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, GUID, PARENT, Entity
from editor_backend.scene.ids import suits_old_engine
from editor_backend.scene.prefab_editing.remap_refs import name_members_by_guid
from editor_backend.scene.prefabs.members import Expansion
from editor_backend.scene.prefabs.slots import Slot
from editor_backend.scene.view import MemberOf, Target


def must_be_added_child(draft: Draft, entity: Entity) -> bool:
    """Whether it is a plain entity under an instance, whose parent engine 0.3.0 would lose."""
    parent = draft.scene.parent_of(entity)
    is_under_instance = bool(parent and parent.prefab)
    return is_under_instance and not entity.prefab and suits_old_engine(draft.scene.header)


def fold(draft: Draft, entity: Entity, parent: Target) -> MemberOf:
    """Moves a subtree into an instance, under a member or the root.

    It keeps its local pose and its GUIDs.
    """
    if draft.scene.is_within(draft.scene.entities[parent.key], entity):
        raise Refusal(
            "invalid_op", f"{entity.title} can't go under {parent.title}: that would make a cycle."
        )
    node = _node(draft, name_members_by_guid(draft, draft.current(entity)), 0)
    with draft.editing(draft.scene.entities[parent.key]) as inside:
        path = parent.member.path if isinstance(parent, MemberOf) else ""
        Slot(inside, inside.whole().by_path[path], draft.scene.header).add(node)
    draft.absorb(draft.current(entity))
    members = draft.members(draft.scene.entities[parent.key])
    return next(m for m in reversed(members) if m.member.pin == node["guid"])


def _node(draft: Draft, entity: Entity, depth: int) -> Json:
    if depth > MAX_DEPTH // 2:
        raise Refusal("too_large", "That subtree is too deep to be stored inside an instance.")
    data = entity.data
    for pointer in (("id",), ("guid",), PARENT, GUID):
        place(data, pointer, ABSENT)
    if dig(data, ("traits", ATTRIBUTES)) == {}:
        del data["traits"][ATTRIBUTES]
    node = {"guid": entity.guid or draft.new_guid(), **data, "children": []}
    for child in draft.scene.ordered(draft.scene.child_keys(entity)):
        below = _node(draft, child, depth + 1)
        if entity.prefab:
            inside = Expansion(node, draft.library, draft.scene.header)
            Slot(inside, inside.root, draft.scene.header).add(below)
        else:
            node["children"].append({"parentLocalId": 0} | below)
    return node
