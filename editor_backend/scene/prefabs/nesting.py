"""Which prefabs hold which, and so which instances a change to one reaches."""

from editor_backend.contract.base import Json
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import added_nodes, prefab_guid, used_prefabs

# Prefabs that each hold several of the next would otherwise grow exponentially.
MAX_MEMBERS = 100_000
MAX_NESTING = 64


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


def closes_cycle(library: Library, outer: str, inner: str) -> bool:
    """Whether an instance of `inner` in the prefab `outer` leads back to that."""
    return bool(outer) and outer in nested_prefabs(library, inner)


def size_fault(library: Library, entry: Json) -> str:
    """Why an instance is too large to expand, or "". It counts without expanding anything."""
    members, levels = _entry_size(library, entry, "")
    if levels > MAX_NESTING:
        return f"it nests prefabs over {MAX_NESTING} deep"
    return f"it has over {MAX_MEMBERS:,} members" if members - 1 > MAX_MEMBERS else ""


def _entry_size(library: Library, entry: Json, within: str) -> tuple[int, int]:
    """How many entities an entry stands for, removed ones too, and how many levels of prefabs."""
    count = levels = 0
    for guid in map(prefab_guid, (entry, *added_nodes(entry))):
        expands = guid in library.prefabs and not closes_cycle(library, within, guid)
        size = _prefab_size(library, guid) if expands else (1, 0)
        count, levels = count + size[0], max(levels, size[1])
    return count, levels


def _prefab_size(library: Library, guid: str) -> tuple[int, int]:
    if ("size", guid) not in library.derived:
        # A prefab holds more prefabs than any inside it. So this counts the innermost first,
        # and no depth of nesting can overflow the stack.
        held = (nested_prefabs(library, guid) | {guid}) & library.prefabs.keys()
        for one in sorted(held, key=lambda one: len(nested_prefabs(library, one) | {one})):
            if ("size", one) not in library.derived:
                sizes = [_entry_size(library, row, one) for row in library.prefabs[one].rows]
                levels = 1 + max((levels for _, levels in sizes), default=0)
                library.derived["size", one] = sum(count for count, _ in sizes), levels
    size: tuple[int, int] = library.derived["size", guid]
    return size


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
