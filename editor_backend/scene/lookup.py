"""Finds a scene's entities: by name, GUID, id or trait, and through the hierarchy."""

from collections.abc import Callable, Collection, Iterable, Iterator, MutableMapping
from itertools import takewhile
from operator import attrgetter
from typing import Any

from editor_backend.scene.entity import Entity, Link, in_file_order
from editor_backend.scene.indexes import Index


def _index_of(fact: str, entities: list[Entity]) -> Index[Any]:
    return Index(list(map(attrgetter(fact), entities)), [entity.key for entity in entities])


class IndexedEntities:
    """The part of a `Scene` that is read: its entities by key, and their indexes.

    Each `by_…` index leads from a value to keys. `by_shape` goes by the tuple of an entity's trait
    names.
    """

    def __init__(self, every: list[Entity]) -> None:
        keys = [entity.key for entity in every]
        self.entities: MutableMapping[int, Entity] = dict(zip(keys, every, strict=True))
        self.by_name = Index([entity.name for entity in every], keys)
        self.by_parent = Index[Link]([entity.parent for entity in every], keys)
        self.by_shape = Index([entity.trait_names for entity in every], keys)
        self.by_guid: Index[str] = _index_of("guid", [e for e in every if e.guid])
        self.by_prefab: Index[str] = _index_of("prefab", [e for e in every if e.prefab])
        numbered = [entity for entity in every if entity.stored_id is not None]
        self.by_stored_id: Index[int] = _index_of("stored_id", numbered)
        self.by_mention = Index(
            [mention for entity in every for mention in entity.mentions],
            [entity.key for entity in every for _ in entity.mentions],
        )
        self._order: list[int] | None = None

    def _index(self, entity: Entity, *, add: bool) -> None:
        key, kind = entity.key, type(self.by_name)
        change: Callable[[Any, Any, int], None] = kind.add if add else kind.remove
        change(self.by_name, entity.name, key)
        change(self.by_parent, entity.parent, key)
        change(self.by_shape, entity.trait_names, key)
        if entity.guid:
            change(self.by_guid, entity.guid, key)
        if entity.stored_id is not None:
            change(self.by_stored_id, entity.stored_id, key)
        if entity.prefab:
            change(self.by_prefab, entity.prefab, key)
        for mention in entity.mentions:
            change(self.by_mention, mention, key)

    def order(self) -> list[int]:
        """Every key in file order. The list is shared."""
        if self._order is None:
            self._order = [e.key for e in sorted(self.entities.values(), key=in_file_order)]
        return self._order

    def ordered(self, keys: Iterable[int] | None = None) -> list[Entity]:
        """The entities of these keys, or all, in file order."""
        if keys is None:
            return [self.entities[key] for key in self.order()]
        return sorted((self.entities[key] for key in keys), key=in_file_order)

    def with_id(self, number: int) -> Collection[int]:
        """The keys of the entities whose `id` is this number."""
        if keys := self.by_stored_id[number]:
            return keys
        entity = self.entities.get(number)
        return (number,) if entity and entity.stored_id is None else ()

    def with_trait(self, trait: str) -> list[int]:
        """The keys of the entities that have a trait themselves.

        An instance's prefab isn't consulted.
        """
        return [k for shape in self.by_shape if trait in shape for k in self.by_shape[shape]]

    def instance_keys(self) -> list[int]:
        """The keys of all prefab instances."""
        return [key for prefab in self.by_prefab for key in self.by_prefab[prefab]]

    def linked(self, link: Link) -> Entity | None:
        """The entity that a GUID or a stored id names.

        Of several, it is the one with the lowest key.
        """
        keys = self.by_guid[link] if isinstance(link, str) else self.by_stored_id[link]
        return self.entities[min(keys)] if keys else None

    def parent_of(self, entity: Entity) -> Entity | None:
        return self.linked(entity.parent)

    def child_keys(self, entity: Entity) -> Iterator[int]:
        for link in (entity.guid, entity.stored_id):
            if link and link in self.by_parent:
                holder = self.linked(link)
                if holder and holder.key == entity.key:
                    yield from self.by_parent[link]

    def ancestors(self, entity: Entity) -> Iterator[Entity]:
        """The entities above one, nearest first. A cycle ends the walk."""
        seen = {entity.key}
        while (parent := self.parent_of(entity)) and parent.key not in seen:
            seen.add(parent.key)
            yield (entity := parent)

    def subtree(self, root: Entity) -> Iterator[Entity]:
        """The root, then each entity after its parent."""
        yield root
        queue = [root]
        for entity in queue:
            for key in self.child_keys(entity):
                if key != root.key:
                    queue.append(self.entities[key])
                    yield queue[-1]

    def subtree_in_order(self, root: Entity) -> list[Entity]:
        """The root, then what is below it in file order."""
        _, *below = self.subtree(root)
        return [root, *sorted(below, key=in_file_order)]

    def is_within(self, entity: Entity, root: Entity) -> bool:
        """Whether the entity is the root or below it.

        It costs the lesser of the entity's depth and the size of the root's subtree.
        """
        if entity.key == root.key:
            return True
        for above, _ in zip(self.ancestors(entity), self.subtree(root), strict=False):
            if above.key == root.key:
                return True
        return False

    def top_down(self, entities: list[Entity]) -> list[Entity]:
        """The same entities, each after those of them that are above it."""
        if len(entities) < 2:
            return entities
        wanted = {entity.key for entity in entities}
        placed: dict[int, Entity] = {}
        for entity in entities:
            above = takewhile(lambda e: e.key not in placed, self.ancestors(entity))
            placed.update((e.key, e) for e in reversed([entity, *above]))
        return [entity for key, entity in placed.items() if key in wanted]

    def cycles(self) -> list[list[Entity]]:
        """Each ring of entities that are their own ancestors."""
        found = []
        walk_of: dict[int, int] = {}
        for start in self.entities.values():
            entity: Entity | None = start
            while entity and entity.key not in walk_of:
                walk_of[entity.key] = start.key
                entity = self.parent_of(entity)
            if entity and walk_of[entity.key] == start.key:
                found.append([entity, *self.ancestors(entity)])
        return found
