"""The numeric `id` of a scene's entities, which Modoki 0.3.0 needs to load the scene right.

That engine finds each entity again by its id when it links parents and places prefab instances.
Entities that have no id, or the same one, are taken for each other.
"""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import dig, place
from editor_backend.scene.entity import Entity, make_entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.identity import is_prefab
from editor_backend.scene.prefabs.instances import ROOT_INSTANCE, is_for_old_engine


def suits_old_engine(header: Json) -> bool:
    """Whether this is the header of a scene that may be meant for Modoki 0.3.0."""
    return is_for_old_engine(header) and not is_prefab(header)


def numbered(entities: list[Json]) -> list[Json]:
    """The entities of a new scene, each with an id of its own. Those that have one keep it."""
    scene = Scene(None, (make_entity(at, at, data) for at, data in enumerate(entities, 1)))
    give_ids(scene)
    return [entity.data for entity in scene.ordered()]


def give_ids(scene: Scene) -> list[Entity]:
    """Gives an id to each entity that lacks one of its own, and returns those entities.

    Where it can, that is the number by which reads already list the entity.
    """
    lacking = _lacking_ids(scene)
    taken = {*scene.by_stored_id, *(link for link in scene.by_parent if type(link) is int)}
    spare = max([scene.next_key, *(number + 1 for number in taken)])
    for entity in lacking:
        number = entity.key
        if number in taken:
            number, spare = spare, spare + 1
        scene.put(entity.key, entity.with_data(with_id(entity.data, number)))
    return [scene.entities[entity.key] for entity in lacking]


def with_id(data: Json, number: int) -> Json:
    """The id comes first, as the engine writes it, unless the entity has the key elsewhere."""
    if "id" in data and dig(data, ROOT_INSTANCE) == data["id"]:
        place(data, ROOT_INSTANCE, number)
    return data | {"id": number} if "id" in data else {"id": number, **data}


def _lacking_ids(scene: Scene) -> list[Entity]:
    """Of entities that share an id, the one that a numeric `parentId` means is its owner."""
    keys = [key for key, entity in scene.entities.items() if entity.stored_id is None]
    for number in scene.by_stored_id.shared():
        keys += sorted(scene.by_stored_id[number])[1:]
    return scene.ordered(keys)


def id_faults(scene: Scene) -> Iterator[str]:
    """Names a scene that the engine would scramble because ids are missing."""
    if not suits_old_engine(scene.header):
        return
    without = [entity for entity in scene.entities.values() if entity.stored_id is None]
    if len(without) > 1 and any(entity.parent or entity.prefab for entity in without):
        yield (
            f"{len(without):,} entities have no numeric id, so Modoki 0.3.0 would give them wrong "
            "parents or lose them. Run `editor-backend upgrade` to mend that."
        )
