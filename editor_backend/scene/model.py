"""The scene, and the patch, which is the form that every change of it takes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Protocol
from weakref import WeakSet

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import same
from editor_backend.scene.entity import Entity, same_entity
from editor_backend.scene.indexes import Index, LayeredIndex, LayeredMap
from editor_backend.scene.lookup import IndexedEntities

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


class Scene(IndexedEntities):
    """The content of a document: its indexed entities, and a header.

    `header` is the file's JSON with an empty `entities`. It is replaced, never mutated.
    """

    def __init__(self, header: Json | None = None, entities: Iterable[Entity] = ()) -> None:
        every = list(entities)
        super().__init__(every)
        self.header: Json = {"entities": []} if header is None else header
        self.next_key = 1
        self.next_rank = 1.0
        self._top_stored_id = 0
        self._inverses: list[Patch] = []
        self.followers: dict[type, Follower] = {}
        self.beneath: Scene | None = None
        # The snapshots that share this scene's containers.
        self._snapshots: WeakSet[Scene] | None = None
        self._count(every)

    def document(self) -> Json:
        """The whole scene as the JSON of its file."""
        return {**self.header, "entities": [entity.data for entity in self.ordered()]}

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
        entity at those keys. It takes over this layer's containers and followers, so don't use
        this one again.
        """
        assert self.beneath and isinstance(self.entities, LayeredMap)
        for key, old in formerly.items():
            shown = old
            if key in self.entities.own_keys():
                if shown := self.entities.get(key):
                    self._index(shown, add=False)
                if old:
                    self._index(old, add=True)
                self.entities.uncover(key, was_there=old is not None)
            for follower in self.followers.values():
                follower.note(key, shown, self.beneath.entities.get(key))
        self.entities.beneath = self.beneath.entities
        for name, index in vars(self).items():
            if isinstance(index, LayeredIndex):
                index.beneath = getattr(self.beneath, name)
        layer = copy(self)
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
    def transaction(self) -> Iterator[Patch]:
        """Yields a patch that collects the inverse of what the block does. An exception rolls back.

        Transactions nest: an inner one becomes part of the outer.
        """
        inverse = Patch()
        counters = self.next_key, self.next_rank
        self._inverses.append(inverse)
        try:
            yield inverse
        except BaseException:
            self.apply(Patch(dict(inverse.entities), inverse.header))
            self.next_key, self.next_rank = counters
            raise
        finally:
            self._inverses.pop()
        if self._inverses:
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
