"""Areas, lengths and volumes, in the world's metres."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.scene.building import checks
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.interiors import interior_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import MemberOf, Target, View, identity

MOST_WARNINGS = 20
_SUMMED = ("area", "netArea", "wallArea", "volume")


class _Place(NamedTuple):
    """An entity or a member, and where to ask about it."""

    target: Target
    around: Neighbourhood
    key: int


def measure(view: View, target: Target) -> Json:
    """A target's measures. One with none of its own, such as a Level, sums its indoor Zones."""
    places = _places(view, target)
    _, around, key = next(places)
    warnings = [f"{target.title}: {fault}." for fault in checks.faults(around, key)]
    own: Json = {}
    for element in around.elements(key):
        own = _measures(around, element) | own
    if not own:
        rows = []
        for below in places:
            if zone := below.around.element(below.key, "Zone"):
                rows.append(below.target.named() | _measures(below.around, zone))
                if zone["outdoor"]:
                    rows[-1]["outdoor"] = True
                faults = checks.faults_of(below.around, zone)
                warnings += (f"{below.target.title}: {fault}." for fault in faults)
        if rows or any(not element.kind.needs for element in around.elements(key)):
            indoors = [row for row in rows if "outdoor" not in row]
            sums = {name: sum(row.get(name, 0) for row in indoors) for name in _SUMMED}
            own = _spelled(sums) | {"zones": rows}
        else:
            warnings.append(f"{target.title} has no measures. scene-state gives its bounds.")
    return target.named() | own | {"warnings": warnings[:MOST_WARNINGS]}


def _places(view: View, top: Target) -> Iterator[_Place]:
    """`top` first, then all that is below it."""
    if isinstance(top, MemberOf):
        inner = list(_members(view, top.instance, always=True))
        own = next(place for place in inner if identity(place.target) == identity(top))
        below = {e.key for e in own.around.scene.subtree(own.around.scene.entities[own.key])}
        yield from (place for place in inner if place.key in below)
        return
    around, scene = Neighbourhood(view), view.scene
    yield _Place(top, around, top.key)
    yield from _members(view, top)
    for entity in scene.ordered(e.key for e in scene.subtree(top) if e.key != top.key):
        yield _Place(entity, around, entity.key)
        yield from _members(view, entity)


def _members(view: View, entity: Entity, *, always: bool = False) -> Iterator[_Place]:
    if entity.prefab:
        view.expansion(entity)  # refuses one that is too large
    members = view.members(entity)
    if always or any("Zone" in of.member.traits for of in members):
        around, keys = interior_of(view, entity, [of.member for of in members])
        yield from (_Place(of, around, keys[of.member.path]) for of in members)


def _measures(around: Neighbourhood, element: Element) -> Json:
    if not element.kind.is_whole(element, around):
        return {}
    return _spelled(element.kind.measure(element, around, around.scale(element)))


def _spelled(measures: dict[str, float]) -> Json:
    return {name: tidy(round(value, 6)) for name, value in measures.items() if math.isfinite(value)}
