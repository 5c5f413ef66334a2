"""The scene with its indexes, and the patch, which is the form that every change of it takes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter
from typing import Any, Protocol
from weakref import WeakSet

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import same
from editor_backend.scene.entity import Entity, Link, in_file_order, same_entity
from editor_backend.scene.indexes import Index, LayeredIndex, LayeredMap

_indexed = attrgetter(
    "rank", "guid", "name", "parent", "stored_id", "prefab", "trait_names", "mentions"
)


@dataclass(slots=True)
class Patch:
    """What some entities become (None: gone), and the header if that changes.

    Applying a patch yields the patch that takes it back, so no edit writes its own inverse.
    """

    entities: dict[int, Entity | None] = field(default_factory=dict)
    header: Json | None = None

    def __bool__(self) -> bool:
        return bool(self.entities) or self.header is not None

    def absorb(self, later_inverse: "Patch") -> None:
        """Extends this inverse to take back a later change too."""
        for key, entity in later_inverse.entities.items():
            self.entities.setdefault(key, entity)
        if self.header is None:
            self.header = later_inverse.header


def patch_between(
    old_header: Json, old: Mapping[int, Entity], header: Json, entities: Iterable[Entity]
) -> Patch:
    """The patch from one header and set of entities to another. They are matched by key."""
    new = {entity.key: entity for entity in entities}
    changed: dict[int, Entity | None] = dict.fromkeys(old.keys() - new.keys())
    for key, entity in new.items():
        if old.get(key) is not entity and not same_entity(old.get(key), entity):
            changed[key] = entity
    return Patch(changed, None if same(header, old_header) else header)


class Follower(Protocol):
    """An index that is made on first use, and catches up when it is next asked."""

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None: ...


def _index_of(fact: str, entities: list[Entity]) -> Index[Any]:
    return Index(list(map(attrgetter(fact), entities)), [entity.key for entity in entities])


class Scene:
    """The content of a document: its entities by key, their indexes, and a header.

    `header` is the file's JSON with an empty `entities`. It is replaced, never mutated. Each `by_…`
    index leads from a value to keys. `by_shape` goes by the tuple of an entity's trait names.
    """

    def __init__(self, header: Json | None = None, entities: Iterable[Entity] = ()) -> None:
        self.header: Json = {"entities": []} if header is None else header
        every = list(entities)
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
        self.next_key = 1
        self.next_rank = 1.0
        self._top_stored_id = 0
        self._order: list[int] | None = None
        self._inverses: list[Patch] = []
        self.followers: dict[type, Follower] = {}
        self.beneath: Scene | None = None
        # The snapshots that share this scene's containers.
        self._snapshots: WeakSet[Scene] | None = None
        self._count(every)

    def copy(self) -> "Scene":
        return Scene(self.header, self.entities.values())

    def layered(self) -> "Scene":
        """A copy to edit, which costs only what is done to it.

        It is valid until this scene changes.
        """
        layer = copy(self)
        layer.entities = LayeredMap(self.entities)
        layer._inverses = []
        layer.followers = {}
        layer.beneath = self
        layer._snapshots = None
        for name, index in vars(self).items():
            if isinstance(index, Index):
                setattr(layer, name, LayeredIndex(index))
        return layer

    def caught_up(self, formerly: Mapping[int, Entity | None]) -> "Scene":
        """This layer, brought up to date after the scene beneath it has changed.

        `formerly` is what that scene had at each changed key. The result shows the scene's own
        entity at those keys. It takes over this layer's containers, so don't use this one again.
        """
        assert self.beneath and isinstance(self.entities, LayeredMap)
        for key, old in formerly.items():
            if key in self.entities.own_keys():
                if own := self.entities.get(key):
                    self._index(own, add=False)
                if old:
                    self._index(old, add=True)
                self.entities.uncover(key, was_there=old is not None)
        self.entities.beneath = self.beneath.entities
        for name, index in vars(self).items():
            if isinstance(index, LayeredIndex):
                index.beneath = getattr(self.beneath, name)
        layer = copy(self)
        layer.followers = {}
        layer._order = None
        layer._count([entity for key in formerly if (entity := layer.entities.get(key))])
        return layer

    def own_keys(self) -> Iterable[int]:
        """The keys at which this layer may differ from the scene beneath."""
        assert isinstance(self.entities, LayeredMap)
        return self.entities.own_keys()

    @property
    def bottom(self) -> "Scene":
        """The scene under all its layers."""
        return self.beneath.bottom if self.beneath else self

    def over_bottom(self) -> dict[int, Entity | None]:
        """Its entities at every key where it may differ from `bottom`."""
        keys = [*self.beneath.over_bottom(), *self.own_keys()] if self.beneath else []
        return {key: self.entities.get(key) for key in keys}

    def snapshot(self) -> "Scene":
        """A copy for another thread to read. It costs nothing unless this changes meanwhile."""
        bottom = self.bottom
        frozen = copy(bottom)
        frozen.followers = {}
        frozen._inverses = []
        frozen._snapshots = None
        bottom._snapshots = bottom._snapshots or WeakSet()
        bottom._snapshots.add(frozen)
        if self is not bottom:
            frozen = frozen.layered()
            frozen.apply(Patch(self.over_bottom(), self.header))
        return frozen

    def _leave_snapshots(self) -> None:
        """Copies its containers before a change, so that its snapshots keep the old ones."""
        self.entities = copy(self.entities)
        self._snapshots = None
        for name, index in vars(self).items():
            if isinstance(index, Index):
                setattr(self, name, index.copy())

    # Changing

    def put(self, key: int, new: Entity | None) -> None:
        """Sets or removes an entity.

        Every change comes here, so none escapes an open transaction.
        """
        if self._snapshots:
            self._leave_snapshots()
        if old := self.entities.get(key):
            old = old.detached()
        if self._inverses:
            self._inverses[-1].entities.setdefault(key, old)
        for follower in self.followers.values():
            follower.note(key, old, new)
        if new is None:
            self.entities.pop(key, None)
        else:
            self.entities[key] = new
        if old and new and _indexed(old) == _indexed(new):
            # The indexes hold the old strings, so keeping those saves a copy of each.
            self.entities[key] = old.respelled(new.text)
            return
        if old:
            self._index(old, add=False)
        if new:
            self._index(new, add=True)
            self._count((new,))
        if not (old and new and old.rank == new.rank):
            self._order = None

    def _count(self, entities: Collection[Entity]) -> None:
        """Moves the counters past these entities."""
        top_key, top_rank, top_id = self.next_key - 1, self.next_rank - 1, self._top_stored_id
        for entity in entities:
            if entity.key > top_key:
                top_key = entity.key
            if entity.rank > top_rank:
                top_rank = entity.rank
            if entity.stored_id and entity.stored_id > top_id:
                top_id = entity.stored_id
        self.next_key = max(top_key, top_id if top_id < 1 << 53 else 0) + 1
        self.next_rank = top_rank // 1 + 1
        self._top_stored_id = top_id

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

    def share(self, equals: Iterable[Entity]) -> None:
        """Swaps entities for equal ones that are held elsewhere anyway. It is not a change."""
        self.entities.update((entity.key, entity) for entity in equals)

    def reserve(self, next_key: int, next_rank: float) -> None:
        """Makes sure that new entities get at least this key and this rank."""
        self.next_key = max(self.next_key, next_key)
        self.next_rank = max(self.next_rank, next_rank)

    def set_header(self, header: Json) -> None:
        if self._inverses and self._inverses[-1].header is None:
            self._inverses[-1].header = self.header
        self.header = header

    def apply(self, patch: Patch) -> Patch:
        """Changes the scene by a patch, and returns the patch that takes that back."""
        with self.transaction() as inverse:
            for key, entity in patch.entities.items():
                self.put(key, entity)
            if patch.header is not None:
                self.set_header(patch.header)
        return inverse

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[Patch]:
        """Yields a patch that collects the inverse of what the block does. An exception rolls back.

        Transactions nest: an inner one becomes part of the outer. `keep=False` always rolls back.
        """
        inverse = Patch()
        counters = self.next_key, self.next_rank
        self._inverses.append(inverse)
        kept = False
        try:
            yield inverse
            kept = keep
        finally:
            if not kept:
                self.apply(Patch(dict(inverse.entities), inverse.header))
                self.next_key, self.next_rank = counters
            self._inverses.pop()
            if kept and self._inverses:
                self._inverses[-1].absorb(inverse)

    def changes_since(self, inverse: Patch) -> Patch:
        """The smallest patch that leads here from the state that `inverse` restores."""
        now = self.entities.get
        changed = {k: now(k) for k, old in inverse.entities.items() if not same_entity(old, now(k))}
        unchanged_header = inverse.header is None or same(inverse.header, self.header)
        return Patch(changed, None if unchanged_header else self.header)

    def patch_to(self, header: Json, entities: Iterable[Entity]) -> Patch:
        """The patch that turns this scene into one whose entities share its keys."""
        return patch_between(self.header, self.entities, header, entities)

    def free_stored_id(self) -> int | None:
        """The id for a new entity, or None in a scene whose entities all lack one.

        It depends on the scene alone, not on its past, so that both routes write the same bytes.
        """
        stored = self.by_stored_id
        if not stored:
            return None if self.entities else 1
        if self._top_stored_id not in stored:
            nearby = range(self._top_stored_id, self._top_stored_id - 1000, -1)
            self._top_stored_id = next((n for n in nearby if n in stored), None) or max(stored)
        free = max(self._top_stored_id, 0) + 1
        # An orphan's missing parent isn't free: the new entity would adopt it.
        while self.with_id(free) or self.by_parent[free]:
            free += 1
        return free

    # Reading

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

    def document(self) -> Json:
        """The whole scene as the JSON of its file."""
        return {**self.header, "entities": [entity.data for entity in self.ordered()]}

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
