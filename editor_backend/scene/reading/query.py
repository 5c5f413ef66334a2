"""Filters entities and members, for reads and for the `select` of an op."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.scene.entity import Entity
from editor_backend.scene.prefabs.instances import MARKER, overlay
from editor_backend.scene.reading.where import parse_where
from editor_backend.scene.refs import locate_parent
from editor_backend.scene.view import MemberOf, Target, View, identity


@dataclass(frozen=True)
class Filters:
    guid: str | None = None
    id: int | None = None
    name: str | None = None
    trait: str | None = None
    parent: Any = None
    where: str | None = None


class Matcher:
    def __init__(self, view: View, filters: Filters) -> None:
        self._view, self.filters = view, filters
        traits = view.library.traits
        self.where = None if filters.where is None else parse_where(filters.where, traits)
        self.parent = locate_parent(view, filters.parent)
        self._trait = self.where.trait if filters.trait is None and self.where else filters.trait
        self._part = (filters.name or "").casefold()

    def candidates(self) -> Collection[int]:
        """The indexes narrow the field before any entity is decoded."""
        scene, filters = self._view.scene, self.filters
        if filters.guid is not None:
            return scene.by_guid[filters.guid]
        if filters.id is not None:
            return scene.with_id(filters.id)
        if isinstance(self.parent, MemberOf):
            return ()
        if filters.parent is not None:
            return list(scene.child_keys(self.parent) if self.parent else scene.by_parent[""])
        if filters.name is not None:
            self._view.spend(len(scene.entities) // 10)
            names = (name for name in scene.by_name if self._part in name.casefold())
            return [key for name in names for key in scene.by_name[name]]
        if self._trait is not None:
            return {*scene.with_trait(self._trait), *scene.instance_keys()}
        return scene.entities.keys()

    def candidates_with_members(self) -> list[Entity]:
        """In file order: the candidates, and the instances that may have a matching member."""
        view, filters = self._view, self.filters
        if filters.id is not None:
            owners = []
        elif filters.guid is not None:
            owners = [member.key] if (member := view.member_with(filters.guid)) else []
        elif self.parent:
            owners = [self.parent.key, *(moved.key for moved in view.moved_under(self.parent))]
        else:
            owners = view.scene.instance_keys() if filters.parent is None else []
        return view.scene.ordered({*self.candidates(), *owners})

    def holds(self, target: Target) -> bool:
        filters = self.filters
        if self._part and self._part not in target.name.casefold():
            return False
        if filters.guid is not None and filters.guid != (target.guid or None):
            return False
        if filters.id is not None and not (isinstance(target, Entity) and target.id == filters.id):
            return False
        if filters.parent is not None and not self._is_child(target):
            return False
        if self._trait is None:
            return True
        names = target.trait_names if isinstance(target, Entity) and not target.prefab else None
        if names is not None and (self._trait not in names or not self.where):
            return self._trait in names
        traits = self.traits(target)
        return self._trait in traits and (not self.where or self.where.holds(traits))

    def traits(self, target: Target) -> Json:
        """Any instance is found by its marker, even where the file's version stores none."""
        prefab = target.member.prefab if isinstance(target, MemberOf) else target.prefab
        traits = self._view.traits(target)
        return overlay(traits, {MARKER: {"source": prefab}}) if prefab else traits

    def _is_child(self, target: Target) -> bool:
        if self.parent is None:
            return isinstance(target, Entity) and not target.parent
        above = self._view.parent(target)
        return above is not None and identity(above) == identity(self.parent)


def matching(view: View, filters: Filters) -> list[Entity]:
    """The entities that pass the filters, in file order.

    Only those are sorted, since a sort keeps every other thread waiting.
    """
    matcher, scene = Matcher(view, filters), view.scene
    return scene.ordered(key for key in matcher.candidates() if matcher.holds(scene.entities[key]))


def matching_with_members(view: View, filters: Filters) -> Iterator[Target]:
    """Each instance's members follow it."""
    matcher = Matcher(view, filters)
    for entity in matcher.candidates_with_members():
        if entity.prefab:
            view.expansion(entity)  # refuses one that is too large
        yield from filter(matcher.holds, view.with_members(entity))
