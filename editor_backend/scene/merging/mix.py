"""The result of a merge while it is being made."""

from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import Pointer, clone, dig, or_null, place
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity
from editor_backend.scene.merging.conflicts import HEADER, Conflict
from editor_backend.scene.merging.fields import BUILT_IN, Defaults
from editor_backend.scene.merging.placement import copy_placement
from editor_backend.scene.merging.sides import Referent, Side
from editor_backend.scene.model import Scene

Place = tuple[int, Pointer]
NAME = ("traits", ATTRIBUTES, "name")


@dataclass
class Mix:
    """`scene` starts as a layer over the live version, and receives what `theirs` changed.

    At a conflict the live side stays, or with `overwrite` yields. `whole` says that `theirs` is a
    complete version of the document, as a file is. Otherwise it is a few changes read over the live
    scene, so a fault that it has is one that the merge would make, not one of its own.
    """

    base: Side
    live: Side
    theirs: Side
    scene: Scene
    whole: bool
    overwrite: bool = False
    # Whether a reference to an entity is in the way of removing it, however old the reference is.
    guard_references: bool = False
    defaults: Defaults = BUILT_IN

    # The reason of each conflict.
    reasons: dict[Place, str] = field(default_factory=dict)
    # The entities that were written, in order, and how many writes there were.
    touched: dict[int, None] = field(default_factory=dict)
    writes: int = 0
    # The parents that differ from the live ones. `numbering` spells their links at the end.
    new_parents: dict[int, Referent] = field(default_factory=dict)
    # The keys at which some of their change had to be taken back.
    taken_back: set[int] = field(default_factory=set)
    # Whether the outcome for some entity depended on other entities.
    entangled: bool = False
    # The keys that the building laws wrote, and those without whose change they aren't kept.
    brought: set[int] = field(default_factory=set)
    needs: set[int] = field(default_factory=set)
    _taken: set[Place] = field(default_factory=set)

    def get(self, key: int) -> Entity | None:
        return self.scene.entities.get(key)

    def parent(self, key: int) -> Referent | None:
        """None if the mix lacks the entity."""
        if key not in self.scene.entities:
            return None
        return self.new_parents[key] if key in self.new_parents else self.live.parent(key)

    def put(self, key: int, entity: Entity | None, placed_by: Side | None = None) -> None:
        """Writes an entity. `placed_by` is the side whose parent it gets, if that may change."""
        self.scene.put(key, entity)
        self.touched[key] = None
        self.writes += 1
        if entity is None or placed_by is self.live:
            self.new_parents.pop(key, None)
        elif placed_by:
            live = self.live.get(key)
            same_guid = live and live.parent == entity.parent and type(entity.parent) is str
            if same_guid or (parent := placed_by.target(entity.parent)) == self.live.parent(key):
                self.new_parents.pop(key, None)
            else:
                self.new_parents[key] = parent

    def conflict(self, key: int, pointer: Pointer, reason: str) -> None:
        self.reasons.setdefault((key, pointer), reason)

    def take_back(self, key: int, pointer: Pointer, reason: str) -> None:
        """Puts the live side back at a place where theirs can't stand, and notes the conflict."""
        self.conflict(key, pointer, reason)
        self.taken_back.add(key)
        self.entangled = True
        self._copy(self.live, key, pointer)

    def take(self, key: int, pointer: Pointer) -> bool:
        """Puts their side at a place. It refuses a second time, so that repairs come to an end."""
        if key in self.taken_back or (key, pointer) in self._taken:
            return False
        self._taken.add((key, pointer))
        self._copy(self.theirs, key, pointer)
        return True

    def _copy(self, side: Side, key: int, pointer: Pointer) -> None:
        if key == HEADER:
            header = clone(self.scene.header)
            place(header, pointer, dig(side.header, pointer))
            self.scene.set_header(header)
            return
        now, source = self.get(key), side.get(key)
        if not (pointer and now and source) or (pointer == PARENT and now.prefab != source.prefab):
            self.put(key, source, side)
            return
        data = now.data
        if pointer == PARENT:
            copy_placement(source.data, data)
        else:
            place(data, pointer, dig(source.data, pointer))
        if pointer[-2:] == NAME[-2:] and pointer[:1] != ("nestedOverrides",):
            _mirror_name(source, now.with_data(data), data)
        self.put(key, now.with_data(data), side if pointer == PARENT else None)

    def conflicts(self) -> list[Conflict]:
        """A whole entity covers its fields, and an entity's real name the outer copy of it."""
        renamed = {key for key, pointer in self.reasons if pointer[-2:] == NAME[-2:]}
        return [
            self._described(key, pointer, reason)
            for (key, pointer), reason in self.reasons.items()
            if not (pointer and (key, ()) in self.reasons)
            and not (pointer == ("name",) and key in renamed)
        ]

    def _described(self, key: int, pointer: Pointer, reason: str) -> Conflict:
        def value(side: Side) -> object:
            if key == HEADER:
                return or_null(dig(side.header, pointer))
            entity = side.get(key)
            return or_null(dig(entity.data, pointer)) if entity else None

        named = self.live.get(key) or self.theirs.get(key) or self.base.get(key)
        guid, name = (named.guid or None, named.name) if named else (None, None)
        return Conflict(key, pointer, guid, name, value(self.base), value(self.theirs), reason)


def _mirror_name(source: Entity, renamed: Entity, data: Json) -> None:
    if renamed.name == source.name:
        place(data, ("name",), dig(source.data, ("name",)))
