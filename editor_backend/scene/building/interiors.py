"""A prefab's instance as a small scene of its own: its members meet each other, and no others."""

from collections.abc import Sequence

from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.entity import ATTRIBUTES, Entity, make_entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.members import Member
from editor_backend.scene.view import View


def interior_of(
    view: View, instance: Entity, members: Sequence[Member]
) -> tuple[Neighbourhood, dict[str, int]]:
    """With the key that each member has there, by its path. The instance's is ""."""
    traits, parent = view.traits(instance), view.scene.parent_of(instance)
    storey = Neighbourhood(view).storey_at(instance.key)
    nodes = [("level", "", {"Level": {"height": storey}}), ("#", "level", traits)]
    nodes += ((f"#{member.path}", f"#{member.parent}", member.traits) for member in members)
    if "Wall" in traits:
        children = view.scene.ordered(view.scene.child_keys(instance))
        nodes += ((f"child {child.key}", "#", view.traits(child)) for child in children)
    entities = [
        make_entity(key, key, {"traits": own | {ATTRIBUTES: {"guid": guid, "parentId": above}}})
        for key, (guid, above, own) in enumerate(nodes, 1)
    ]
    inside = Neighbourhood(View(Scene(None, entities), view.library), view.world(parent))
    return inside, {e.guid[1:]: e.key for e in entities if e.guid.startswith("#")}
