"""A conflict as data: a place where the two sides of a merge disagree."""

import hashlib
from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.contract.conflicts import BOTH_CHANGED
from editor_backend.jsontext.values import ABSENT, Pointer, dig, or_null, same, spell_pointer
from editor_backend.scene.model import Scene

# The key under which the top-level keys conflict. No entity has it.
HEADER = 0
# The keys of an entity that hold traits, and how far down the trait names are.
TRAIT_DEPTHS = {"traits": 1, "overrides": 2, "members": 3, "nestedOverrides": 3}


def trait_and_field(pointer: Pointer) -> Json:
    """Names the trait and field at a pointer into an entity, through an instance's edits too."""
    skipped = TRAIT_DEPTHS.get(pointer[0] if pointer else "")
    if pointer[:1] == ("members",) and pointer[2:3] not in ((), ("traits",)):
        return {"pointer": spell_pointer(pointer), "trait": None, "field": ".".join(pointer[2:])}
    names = pointer[skipped:] if skipped else ()
    field = ".".join(names[1:] if skipped else pointer)
    return {
        "pointer": spell_pointer(pointer),
        "trait": names[0] if names else None,
        "field": field or None,
    }


def value_at(scene: Scene, key: int, pointer: Pointer) -> Any:
    if key == HEADER:
        return dig(scene.header, pointer)
    entity = scene.entities.get(key)
    return dig(entity.data, pointer) if entity else ABSENT


class Conflict(msgspec.Struct, frozen=True):
    """An empty pointer means the whole entity, and a parent's pointer the pose as well.

    `disk` is the value of the side that arrives, be that a file, a branch or a proposal. A value
    that isn't there is None. The recovery log stores these fields by name.
    """

    key: int
    pointer: Pointer
    guid: str | None
    name: str | None
    base: Any
    disk: Any
    reason: str = BOTH_CHANGED

    @property
    def id(self) -> str:
        return "c" + hashlib.sha256(repr((self.key, self.pointer)).encode()).hexdigest()[:10]

    def agrees_with(self, live: Scene) -> bool:
        return same(self.disk, or_null(value_at(live, self.key, self.pointer)))

    def describe(self, live: Scene) -> Json:
        """As a conflict with the file, which resolve-conflicts names by its id."""
        return {"id": self.id, **self._row(live), "disk": self.disk, "reason": self.reason}

    def describe_pick(self, live: Scene) -> Json:
        """As a place where other work is in the way of an accept or a revert."""
        return {**self._row(live), "wanted": self.disk, "reason": self.reason}

    def _row(self, live: Scene) -> Json:
        return {
            "guid": self.guid,
            "name": self.name,
            **trait_and_field(self.pointer),
            "base": self.base,
            "live": or_null(value_at(live, self.key, self.pointer)),
        }
