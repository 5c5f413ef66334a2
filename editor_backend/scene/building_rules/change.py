"""A change of a scene's buildings, while the rules bring along what must follow it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.kind import Breach
from editor_backend.scene.building.index import index_of, is_indexed
from editor_backend.scene.building.laws import breaches_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import Line, Point
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity, same_entity
from editor_backend.scene.model import Patch
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import View


class Merging(NamedTuple):
    """Says that a change was made elsewhere, where it has already brought along what it knew of.

    `is_unseen` tells whether an entity may differ from what the change's author saw. `theirs` is
    the author's whole scene, if that is known. `as_made` has at least the change's own elements,
    and those that they were fitted to, as the author left them.
    """

    is_unseen: Callable[[int], bool]
    theirs: Neighbourhood | None = None
    as_made: Neighbourhood | None = None


class Versions(NamedTuple):
    """An element before and after. It is None where it is missing, or isn't whole."""

    old: Element | None
    new: Element | None


class OpeningSpot(NamedTuple):
    """Where on its Level an opening belongs: each of `lines` starts at a centre that would do."""

    wall: Element
    lines: tuple[Line, ...]


def concerns_buildings(view: View, inverse: Patch) -> bool:
    """Whether a change has touched an element, or moved something that holds one."""
    scene = view.scene
    for key, old in inverse.entities.items():
        new = scene.entities.get(key)
        if (old and is_indexed(old)) or (new and is_indexed(new)):
            return True
        # Most edits are of a thing with nothing below it. Their layers then need no index.
        is_leaf = old and new and old.guid == new.guid and next(scene.child_keys(new), None) is None
        if not is_leaf and key in index_of(view).ancestor_frames:
            return True
    return False


class _Layer(Draft):
    """A draft over a scene that stays as it is. Its work counts against the view's budget."""

    def __init__(self, view: View, new_guid: Callable[[], str]) -> None:
        super().__init__(view.scene.layered(), view.library, new_guid)
        self._beneath = view

    def spend(self, steps: int) -> None:
        self._beneath.spend(steps)


class BuildingChange:
    """Sees the scene in three states, and holds until that scene changes.

    `then` is before the change, and `given` is as the change left it. `now` adds what the rules
    have written to `draft`.
    """

    def __init__(
        self,
        view: View,
        inverse: Patch,
        new_guid: Callable[[], str],
        merging: Merging | None = None,
    ) -> None:
        self.merging, self.given = merging, Neighbourhood(view)
        self.as_made = merging.as_made if merging else None
        self.then = self.given.before(inverse)
        self.draft: Draft = _Layer(view, new_guid)
        self.now = Neighbourhood(self.draft)
        moved = {*inverse.entities, *self.then.index.replaced}
        self._keys = moved - self._made_or_detached_instances(inverse)
        # The openings that are to end up at a certain place, in whichever wall is there.
        self.spots: dict[int, OpeningSpot] = {}
        # What the rules could not bring along.
        self.obstacles: list[Breach] = []

    def _made_or_detached_instances(self, inverse: Patch) -> set[int]:
        """The keys at and below what became an instance or stopped being one. None has moved."""
        keys = set[int]()
        for key, old in inverse.entities.items():
            new = self.given.scene.entities.get(key)
            if old and new and bool(old.prefab) != bool(new.prefab):
                keys.update(entity.key for entity in self.then.scene.subtree(old))
                keys.update(entity.key for entity in self.given.scene.subtree(new))
        return keys

    def touched(self) -> list[int]:
        """The keys of all that the change or the rules have touched or moved."""
        return sorted({*self._keys, *self.draft.scene.own_keys()})

    def changed(self, trait: str, *fields: str) -> Iterator[Versions]:
        """The elements that came, went or moved, or that differ in one of these fields."""
        for key in self.touched():
            old, new = self.then.element(key, trait), self.now.element(key, trait)
            if (old or new) and differ(old, new, fields):
                yield Versions(old, new)

    def has_set(self, element: Element, *fields: str) -> bool:
        """Whether the change itself made, moved or removed it, or set one of these fields."""
        key, trait = element.key, element.kind.name
        return differ(self.then.element(key, trait), self.given.element(key, trait), fields)

    def has_overlooked(self, element: Element, *fields: str) -> bool:
        """Whether the change left these fields alone without knowing how they now are.

        The rules may then write them. If the author of a merged change saw the element as it is,
        leaving it so was a choice.
        """
        is_unseen = not self.merging or self.merging.is_unseen(element.key)
        return is_unseen and not self.has_set(element, *fields)

    def is_their_fault(self, element: Element) -> bool:
        """Whether it breaks a law in the file that is merged. Then it is taken as it is."""
        theirs = self.merging and self.merging.theirs
        return bool(theirs and breaches_of(theirs, element.key))

    def current(self, element: Element) -> Element | None:
        return self.now.element(element.key, element.kind.name)

    def is_removed(self, entity: Entity) -> bool:
        return entity.key not in self.given.scene.entities

    def set(self, element: Element, fields: Json, trait: str | None = None) -> None:
        self.draft.set_trait(self.draft.current(element.entity), trait or element.kind.name, fields)

    def brought(self) -> Patch:
        """What the rules have changed."""
        layer, scene = self.draft.scene, self.given.scene
        written = {key: layer.entities.get(key) for key in layer.own_keys()}
        return Patch(
            {k: e for k, e in written.items() if not same_entity(scene.entities.get(k), e)},
            None if layer.header is scene.header else layer.header,
        )


def differ(old: Element | None, new: Element | None, fields: tuple[str, ...]) -> bool:
    """Whether an element came, went or moved, or differs in one of these fields."""
    if not (old and new):
        return old is not new
    is_in_place = old.level == new.level and all(
        abs(a - b) < 1e-7 for a, b in zip(old.frame, new.frame, strict=True)
    )
    return not is_in_place or any(old.values.get(f) != new.values.get(f) for f in fields)


def rounded(value: float) -> float:
    return tidy(round(value, 9))


def stored(element: Element, point: Point) -> list[float]:
    """A point of the Level, as the element stores it."""
    return [rounded(value) for value in element.frame.inverse().point(point)]


def move_under(draft: Draft, entity: Entity, parent: Entity | None) -> None:
    """Gives an entity another parent, and keeps it where it is in the world."""
    world = draft.world(entity := draft.current(entity))
    draft.set_world(draft.set_parent(entity, parent), world)
