"""Which prefabs hold which, and so which instances a change to one reaches."""

from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import used_prefabs


def nested_prefabs(library: Library, guid: str) -> set[str]:
    """The prefabs that one holds, at any depth. In a cycle it is among them."""
    if (key := ("nested", guid)) not in library.derived:
        found: set[str] = set()
        pending = [guid]
        while pending:
            prefab = library.prefabs.get(pending.pop())
            new = set().union(*map(used_prefabs, prefab.rows if prefab else ())) - found
            found |= new
            pending += new
        library.derived[key] = found
    nested: set[str] = library.derived[key]
    return nested


def holders_of(library: Library, guids: set[str]) -> set[str]:
    """These prefabs, and those that hold one of them."""
    return guids | {guid for guid in library.prefabs if nested_prefabs(library, guid) & guids}


def changed_instances(scene: Scene, old: Library, new: Library) -> list[Entity]:
    """In file order, those that hold a prefab that differs between two libraries."""
    if old is new:
        return []
    guids = old.prefabs.keys() | new.prefabs.keys()
    changed = holders_of(new, {g for g in guids if old.prefabs.get(g) != new.prefabs.get(g)})
    mentioning = scene.ordered({key for guid in changed for key in scene.by_mention[guid]})
    return [entity for entity in mentioning if entity.prefab]
