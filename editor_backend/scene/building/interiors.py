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
    """The neighbourhood inside an instance, and each member's key there by its path.

    The instance itself has the path "".
    """
    entities = interior_entities(view, instance, members, {})
    outer = view.world(view.scene.parent_of(instance))
    inside = Neighbourhood(View(Scene(None, entities), view.library), outer)
    return inside, {e.guid[1:]: e.key for e in entities if e.guid.startswith("#")}


def interior_entities(
    view: View,
    instance: Entity,
    members: Sequence[Member],
    keys: dict[str, int],
    posed: bool = True,
) -> list[Entity]:
    """An instance and its members as plain entities, under a Level of their own.

    A member's GUID there is "#" and its path. `keys` has the key of each GUID, and gets any new
    ones.
    """
    traits = view.traits(instance) if posed else view.traits(instance) | {"Transform": {}}
    storey = Neighbourhood(view).storey_at(instance.key)
    nodes = [
        ("level", "", "", {"Level": {"height": storey}}),
        ("#", "level", instance.name, traits),
    ]
    nodes += ((f"#{m.path}", f"#{m.parent}", m.name, m.traits) for m in members)
    if "Wall" in traits:
        children = view.scene.ordered(view.scene.child_keys(instance))
        nodes += ((f"child {c.key}", "#", c.name, view.traits(c)) for c in children)
    entities = []
    for guid, above, name, own in nodes:
        key, attributes = keys.setdefault(guid, len(keys) + 1), {"guid": guid, "parentId": above}
        data = {"traits": own | {ATTRIBUTES: attributes | {"name": name}}}
        entities.append(make_entity(key, key, data))
    return entities
