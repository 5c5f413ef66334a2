"""Turns entities into the children that an instance adds under a member."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, MAX_DEPTH, dig, place
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity
from editor_backend.scene.prefabs.keeping import name_members_by_guid
from editor_backend.scene.prefabs.members import Expansion
from editor_backend.scene.prefabs.slots import Slot
from editor_backend.scene.view import MemberOf


def fold(draft: Draft, entity: Entity, parent: MemberOf) -> MemberOf:
    """Moves a subtree under a member. It keeps its local pose and its GUIDs."""
    if draft.scene.is_within(draft.current(parent.instance), entity):
        raise Refusal(
            "invalid_op", f"{entity.title} can't go under {parent.title}: that would make a cycle."
        )
    node = _node(draft, name_members_by_guid(draft, draft.current(entity)), 0)
    with draft.slot(parent) as slot:
        slot.add(node)
    draft.absorb(draft.current(entity))
    return next(m for m in draft.members(draft.current(parent.instance)) if m.guid == node["guid"])


def _node(draft: Draft, entity: Entity, depth: int) -> Json:
    if depth > MAX_DEPTH // 2:
        raise Refusal("too_large", "That subtree is too deep to be stored inside an instance.")
    data = entity.data
    for pointer in (("id",), ("guid",), PARENT, ("traits", ATTRIBUTES, "guid")):
        place(data, pointer, ABSENT)
    if dig(data, ("traits", ATTRIBUTES)) == {}:
        del data["traits"][ATTRIBUTES]
    node = {"guid": entity.guid or draft.new_guid(), **data, "children": []}
    for child in draft.scene.ordered(draft.scene.child_keys(entity)):
        below = _node(draft, child, depth + 1)
        if entity.prefab:
            inside = Expansion(node, draft.library)
            Slot(inside, inside.all[0], draft.scene.header).add(below)
        else:
            node["children"].append({"parentLocalId": 0} | below)
    return node
