"""Lets the ops work under a member: they make or move an entity, which is then folded in."""

from editor_backend.errors import Refusal, brief
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.prefab_editing.added_children import fold, must_be_added_child
from editor_backend.scene.prefab_editing.remap_refs import name_members_by_guid
from editor_backend.scene.prefab_editing.unpacking import unpack
from editor_backend.scene.view import MemberOf, Target


def owner_of(parent: Target | None) -> Entity | None:
    """A member's instance, or the entity itself. A child of `parent` is made under this first."""
    return parent.instance if isinstance(parent, MemberOf) else parent


def settle(draft: Draft, entity: Entity, parent: Target | None) -> Target:
    """Stores an entity that was made under `owner_of(parent)` where it belongs."""
    if isinstance(parent, MemberOf):
        return fold(draft, entity, parent)
    if must_be_added_child(draft, entity) and (instance := draft.scene.parent_of(entity)):
        return fold(draft, entity, instance)
    return entity


def lift(draft: Draft, child: MemberOf, to: Target | None) -> Entity:
    """Makes an added child an entity under the instance, on its way to another parent."""
    if child.member.among is None:
        raise Refusal(
            "invalid_op",
            f"{child.title} comes from the prefab, so it can't be moved to another parent here. "
            "Edit the prefab, or detach the instance first.",
        )
    above = to.inside.lineage(to.member) if isinstance(to, MemberOf) and to.key == child.key else ()
    if to and child.member.path in (member.path for member in above):
        raise Refusal(
            "invalid_op", f"{child.title} can't go under {to.title}: that would make a cycle."
        )
    if moved := next((m for m in child.inside.subtree(child.member) if m.move), None):
        raise Refusal(
            "invalid_op",
            f"{child.title} can't go to another parent while the member {brief(moved.name)} is "
            "moved under it. Revert that move, or detach the instance first.",
        )
    name_members_by_guid(draft, child.instance)
    draft.absorb(child := draft.current(child))
    return unpack(draft, child.inside, [child.member], draft.link_to(child.instance))[0]
