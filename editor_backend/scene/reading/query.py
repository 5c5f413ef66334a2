"""Filters entities, for reads and for the `select` of an op."""

from dataclasses import dataclass
from typing import Any

from editor_backend.scene.entity import Entity
from editor_backend.scene.reading.where import parse_where
from editor_backend.scene.refs import find_parent
from editor_backend.scene.view import View


@dataclass(frozen=True)
class Filters:
    guid: str | None = None
    id: int | None = None
    name: str | None = None
    trait: str | None = None
    parent: Any = None
    where: str | None = None


def matching(view: View, filters: Filters) -> list[Entity]:
    """In file order. The indexes narrow the field before any entity is decoded."""
    scene = view.scene
    where = None if filters.where is None else parse_where(filters.where, view.library.traits)
    narrowed: list[set[int]] = []
    if filters.guid is not None:
        narrowed.append(set(scene.by_guid[filters.guid]))
    if filters.id is not None:
        narrowed.append(set(scene.with_id(filters.id)))
    if filters.parent is not None:
        parent = find_parent(scene, filters.parent)
        narrowed.append(set(scene.child_keys(parent) if parent else scene.by_parent[""]))
    if filters.name is not None:
        part = filters.name.casefold()
        names = (name for name in scene.by_name if part in name.casefold())
        narrowed.append({key for name in names for key in scene.by_name[name]})
    trait = where.trait if filters.trait is None and where else filters.trait
    if trait is not None and not narrowed:
        instances = (key for guid in scene.by_prefab for key in scene.by_prefab[guid])
        narrowed.append({*scene.with_trait(trait), *instances})

    found = scene.ordered(set.intersection(*narrowed) if narrowed else None)
    if trait is not None:
        found = [e for e in found if trait in (view.traits(e) if e.prefab else e.trait_names)]
    if where:
        found = [e for e in found if where.holds(view.traits(e))]
    return found
