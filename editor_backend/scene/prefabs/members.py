"""Expands a prefab instance into the entities that it stands for."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_list, as_object, dig
from editor_backend.scene.entity import ATTRIBUTES, PARENT
from editor_backend.scene.library import Library
from editor_backend.scene.prefabs.instances import edited_row, effective_traits, prefab_guid

# Prefabs that each hold several of the next would otherwise grow exponentially.
MAX_MEMBERS = 100_000
MAX_NESTING = 64


class Member(NamedTuple):
    """`path` is unique within the instance, whose root has the path ""."""

    path: str
    parent: str
    name: str
    traits: Json
    entry: Json


def expand(instance: Json, library: Library) -> list[Member]:
    """Every member at any nesting, each after its parent. The root is not among them."""
    return list(islice(_expand(instance, library, "", ()), MAX_MEMBERS))


def _expand(
    instance: Json, library: Library, prefix: str, above: tuple[str, ...]
) -> Iterator[Member]:
    guid = prefab_guid(instance)
    if guid not in library.prefabs or guid in above or len(above) >= MAX_NESTING:
        return
    yield from _expand(library.prefabs[guid].root, library, prefix + "^", (*above, guid))
    for member in direct_members(instance, library):
        parent = prefix + member.parent if member.parent else prefix.rstrip("^")
        yield member._replace(path=prefix + member.path, parent=parent)
        yield from _expand(member.entry, library, prefix + member.path, (*above, guid))


def direct_members(instance: Json, library: Library) -> Iterator[Member]:
    """The prefab's rows that the instance kept, and its additions. Nested instances stay whole."""
    prefab = library.prefabs[prefab_guid(instance)]
    removed = {str(local_id) for local_id in as_list(instance.get("removed"))}
    root = str(prefab.root.get("localId"))
    children: dict[str, list[Json]] = {}
    for row in prefab.rows:
        parent = dig(row, PARENT)
        children.setdefault(str(parent) if type(parent) is int and parent else root, []).append(row)

    paths = {root: ""}
    queue = [root]
    for parent in queue:
        for row in children.get(parent, ()):
            local_id = str(row.get("localId"))
            if local_id not in paths and local_id not in removed:
                paths[local_id] = f"/{local_id}"
                queue.append(local_id)
                traits = edited_row(effective_traits(row, library), instance, local_id)
                yield _member(paths[local_id], paths[parent], row, traits)

    for number, row in enumerate(as_list(instance.get("added"))):
        if (under := paths.get(str(as_object(row).get("parentLocalId")))) is not None:
            yield from _added(row, f"/+{number}", under, library)


def _added(row: Json, path: str, parent: str, library: Library) -> Iterator[Member]:
    yield _member(path, parent, row, effective_traits(row, library))
    for number, child in enumerate(as_list(row.get("children"))):
        yield from _added(as_object(child), f"{path}.{number}", path, library)


def _member(path: str, parent: str, row: Json, traits: Json) -> Member:
    name = as_object(traits.get(ATTRIBUTES)).get("name", row.get("name", ""))
    return Member(path, parent, str(name), traits, row)
