"""A page of a scene's entities and members, at the cost of that page."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from editor_backend.scene.entity import Entity, in_file_order
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import uses_members
from editor_backend.scene.prefabs.members import Expansion, Tree
from editor_backend.scene.reading.query import Filters, Matcher
from editor_backend.scene.view import MemberOf, Target, View

# A place in the listing: an entity's rank and key and, for a member, its place in the instance.
Place = tuple[float, ...]
# An instance whose text has none of these has exactly its prefab's members.
_RESHAPING_KEYS = (b'"removed"', b'"added"', b'"own"', b'"children"', b'"nestedStructure"')


class Page(NamedTuple):
    targets: list[Target]
    total: int
    has_more: bool


def place_of(target: Target) -> Place:
    if isinstance(target, MemberOf):
        return *in_file_order(target.instance), target.inside.places[target.member.path]
    return target.rank, target.key


def _is_reshaped(entity: Entity | None) -> bool:
    text = entity.text if entity and entity.prefab else b""
    return any(key in text for key in _RESHAPING_KEYS)


class ReshapedInstances:
    """Keeps track of the instances that add or remove members. The rest are counted by prefab."""

    def __init__(self, scene: Scene) -> None:
        self.keys = {key for key in scene.instance_keys() if _is_reshaped(scene.entities[key])}

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        if _is_reshaped(new):
            self.keys.add(key)
        else:
            self.keys.discard(key)

    @classmethod
    def of(cls, scene: Scene) -> list[int]:
        follower = scene.followers.get(cls)
        if not isinstance(follower, cls):
            follower = scene.followers[cls] = cls(scene)
        return list(follower.keys)


def page_of_all(view: View, reshaped: list[int], after: Place, limit: int) -> Page:
    """Every entity, each followed by its members. `reshaped` is from `ReshapedInstances.of`."""
    scene, order = view.scene, view.scene.order()
    start = bisect_left(order, after[:2], key=lambda key: in_file_order(scene.entities[key]))

    def targets() -> Iterator[Target]:
        for at in range(start, len(order)):
            entity = scene.entities[order[at]]
            yield entity
            if entity.prefab:
                inside = view.expansion(entity)
                members = islice(inside.tree.present.values(), 1, None)
                yield from (MemberOf(entity, inside, member) for member in members)

    found = list(islice((one for one in targets() if place_of(one) > after), limit + 1))
    return Page(found[:limit], len(order) + _count_members(view, reshaped), len(found) > limit)


def _count_members(view: View, reshaped: list[int]) -> int:
    scene, library = view.scene, view.library
    sizes = {}
    for guid in scene.by_prefab:
        name = scene.entities[next(iter(scene.by_prefab[guid]))].name
        sizes[guid] = len(Expansion({"prefab": guid, "name": name}, library).whole().tree.present)
    count = sum((size - 1) * len(scene.by_prefab[guid]) for guid, size in sizes.items())
    # The library keeps the counts, so a page expands only the instances that have changed.
    known: dict[int, int] = library.derived.setdefault("member counts", {})
    if len(known) > 2 * len(reshaped) + 100_000:
        known.clear()
    for instance in map(scene.entities.__getitem__, reshaped):
        key = hash((instance.text, uses_members(scene.header)))
        if (size := known.get(key)) is None:
            size = known[key] = len(view.expansion(instance).tree.present)
        count += size - sizes[instance.prefab]
    return count


def page_of_matches(view: View, filters: Filters, after: Place, limit: int) -> Page:
    """The entities and members that pass the filters. Equal instances are searched once."""
    matcher = Matcher(view, filters)
    is_shareable = filters.guid is None and filters.parent is None
    shared: dict[Tree, list[str]] = {}
    found: list[Target] = []
    total = 0
    for entity in matcher.candidates_with_members():
        matches: list[Target] = [entity] if matcher.holds(entity) else []
        total += len(matches)
        if entity.prefab:
            inside = view.expansion(entity)
            if (paths := shared.get(inside.tree)) is None:
                paths = [m.member.path for m in view.members(entity) if matcher.holds(m)]
                if is_shareable and inside.shares_tree:
                    shared[inside.tree] = paths
            total += len(paths)
            if len(found) <= limit and in_file_order(entity) >= after[:2]:
                matches += (MemberOf(entity, inside, inside.tree.by_path[path]) for path in paths)
        if len(found) <= limit:
            found += (match for match in matches if place_of(match) > after)
    return Page(found[:limit], total, len(found) > limit)
