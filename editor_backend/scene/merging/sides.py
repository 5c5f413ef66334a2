"""The versions of a document that a merge compares."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from editor_backend.scene.entity import Entity, Link
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.model import Patch, Scene


class Change(NamedTuple):
    """Some keys as they were, and as they are wanted. The header counts if both have one.

    `base` may have more keys: what the change was fitted to, such as the wall of a new door.
    """

    base: Patch
    wanted: Patch

    @property
    def keys(self) -> list[int]:
        entities = list(self.wanted.entities)
        return entities if self.wanted.header is None else [HEADER, *entities]

    def only(self, keys: Iterable[int]) -> "Change":
        """The part of the change that concerns these keys, which it must have."""
        base, wanted = Patch(), Patch()
        for key in keys:
            if key == HEADER:
                base.header, wanted.header = self.base.header, self.wanted.header
            else:
                base.entities[key] = self.base.entities[key]
                wanted.entities[key] = self.wanted.entities[key]
        return Change(base, wanted)


class Dangling(NamedTuple):
    """A link that names no entity of its version."""

    link: Link


# What a link means: an entity's key, ROOT, or nothing. Links themselves can't be compared between
# versions, since each may number its entities in its own way.
Referent = int | Dangling
ROOT = 0


def links_of(entity: Entity | None) -> set[Link]:
    """The GUID and the numeric id by which others can name an entity."""
    return {link for link in (entity.guid, entity.stored_id) if link} if entity else set()


class Side:
    """One version: a scene, with a patch read over it. Making one costs nothing.

    `renumbered` says that the scene has other numeric ids than when the patch was made, as after a
    save by the engine's editor. The patch's numeric links into the scene then name nothing.
    """

    def __init__(self, scene: Scene, patch: Patch | None = None, renumbered: bool = False) -> None:
        self._beneath, self._patch, self.renumbered = scene, patch or Patch(), renumbered
        self.header = scene.header if self._patch.header is None else self._patch.header

    def get(self, key: int) -> Entity | None:
        own = self._patch.entities
        return own[key] if key in own else self._beneath.entities.get(key)

    def target(self, link: Link) -> Referent:
        """What a link means here. Where both have a numeric id, the patch's entity is meant."""
        if not link:
            return ROOT
        if link in self._own_links:
            return self._own_links[link]
        found = None if self.renumbered and type(link) is int else self._beneath.linked(link)
        return found.key if found and found.key not in self._patch.entities else Dangling(link)

    def parent(self, key: int) -> Referent | None:
        """None if this version lacks the entity."""
        entity = self.get(key)
        if entity and self.renumbered and key not in self._patch.entities:
            return Side(self._beneath).parent(key)
        return self.target(entity.parent) if entity else None

    @cached_property
    def _own_links(self) -> dict[Link, int]:
        own = self._patch.entities
        return {link: key for key in own for link in links_of(own[key])}

    @cached_property
    def scene(self) -> Scene:
        """The version with its indexes. It costs what the patch does."""
        if not self._patch:
            return self._beneath
        layer = self._beneath.layered()
        layer.apply(self._patch)
        return layer
