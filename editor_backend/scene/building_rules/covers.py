"""Keeps covers, which are slabs, ceilings and roofs, over the rooms that they were made for.

A cover was made for a room if the room lies within it, and its edge runs along one of the room's.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements import ELEMENT_KINDS
from editor_backend.scene.building.enclosure import (
    floor_of,
    is_room,
    line_of,
    outline_of,
    reach_of,
    rooms_near,
)
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import NEAR, Line, Polygon, box_of, edges_of, signed_area
from editor_backend.scene.building_rules.change import BuildingChange, Versions, differ
from editor_backend.scene.building_rules.edges import Move, with_edges_moved
from editor_backend.scene.building_rules.rooms import changed_rooms, set_outline

if TYPE_CHECKING:
    from editor_backend.scene.building.regions import Region

COVERS = tuple(name for name, kind in ELEMENT_KINDS.items() if "coversLevel" in kind.fields)
# How far beyond a room's outline a cover may reach, as one does that ends at the walls' faces.
_WIDEST_MARGIN = 0.5


def _covers_near(around: Neighbourhood, element: Element, margin: float = 0) -> Iterator[Element]:
    boxes = [box_of([box[:2], box[2:]], margin) for box in element.kind.reach(element)]
    for trait in COVERS:
        yield from around.within(element.level, trait, boxes)


def follow_wall(change: BuildingChange, wall: Element, to: Line) -> None:
    """Moves the covers' edges that run along a wall. It is for a wall that closes no room."""
    move = Move(line_of(wall), to, reach_of(wall))
    for cover in list(_covers_near(change.now, wall)):
        outline = outline_of(cover)
        if any(edge.shared_span(move.was, move.within) for edge in edges_of(outline)):
            set_outline(change, cover, with_edges_moved(outline, [move]) or outline)


def follow_rooms(change: BuildingChange) -> None:
    """Refits the covers near the rooms that changed, and those that a merge brings."""
    under: dict[tuple[int, str], tuple[Element, list[Versions]]] = {}
    for room in changed_rooms(change):
        near = (cover for one in room if one for cover in _covers_near(change.now, one, NEAR))
        for cover in {(cover.key, cover.kind.name): cover for cover in near}.values():
            under.setdefault((cover.key, cover.kind.name), (cover, []))[1].append(room)
    for cover, rooms in under.values():
        by_rules = any(new and not change.has_set(new, "polygon") for _, new in rooms)
        if change.has_overlooked(cover, "polygon") or (
            by_rules and not change.has_set(cover, "polygon")
        ):
            _refit(change, cover, rooms, change.then)
    for trait in COVERS:
        for old, new in list(change.changed(trait, "polygon")):
            if new and change.merging and not old:
                _catch_up(change, new)
            elif old and new and new["coversLevel"] and not change.merging:
                given = change.given.element(new.key, trait)
                if given and given["polygon"] != old["polygon"] and (new.key, trait) not in under:
                    change.set(new, {"coversLevel": None})  # it has been given its own outline


def _catch_up(change: BuildingChange, cover: Element) -> None:
    """Refits a cover that a merge brings, since its rooms may have changed since it was made."""
    if cover["coversLevel"]:
        _refit(change, cover, [], change.then)
        return
    earlier = change.as_made
    made = earlier and earlier.element(cover.key, cover.kind.name)
    if earlier and made and (rooms := list(_reshaped_since(change, earlier, made))):
        _refit(change, cover, rooms, earlier)


def _reshaped_since(
    change: BuildingChange, earlier: Neighbourhood, cover: Element
) -> Iterator[Versions]:
    """Its rooms that have another outline now. A part that was split off counts as one."""
    from editor_backend.scene.building import regions

    for old in rooms_near(cover, earlier):
        if (new := change.current(old)) and differ(old, new, ("polygon",)):
            yield Versions(old, new)
            floor = floor_of(old)
            for other in rooms_near(old, change.now):
                was = earlier.element(other.key, "Zone")
                is_split_off = not (was and differ(was, other, ("polygon",)))
                if is_split_off and regions.common(floor, floor_of(other)).area:
                    yield Versions(old, other)


def _refit(
    change: BuildingChange, cover: Element, rooms: list[Versions], earlier: Neighbourhood
) -> None:
    """Fits a cover to the new outlines of these rooms. They have their old ones in `earlier`."""
    from editor_backend.scene.building import regions

    outline = outline_of(cover)
    if len(outline) < 3:
        return
    margins = (_margin(outline, outline_of(old)) for old, _ in rooms if old)
    margin = next((found for found in margins if found is not None), None)
    if margin is None and not cover["coversLevel"]:
        return
    area = regions.grown(regions.region(outline), -(margin or 0))
    if cover["coversLevel"]:
        fitted = _over_level(change, cover, area, rooms)
    else:
        fitted = _over_rooms(earlier, cover, area, rooms)
    if regions.less(fitted, [area]).is_empty and regions.less(area, [fitted]).is_empty:
        return
    if result := regions.outline(regions.filled(regions.grown(fitted, margin or 0)), outline):
        set_outline(change, cover, result)


def _margin(cover: Polygon, room: Polygon) -> float | None:
    """How far outside the room's edges those of the cover run, if any do."""
    inward = 1 if signed_area(room) > 0 else -1
    margins = [
        round(-inward * edge.locate(other.start)[1], 6)
        for edge in edges_of(room)
        for other in edges_of(cover)
        if edge.shared_span(other, _WIDEST_MARGIN)
    ]
    return min(margins, key=abs, default=None)


def _floors_on(rooms: Iterable[Element | None], level: int) -> Region:
    from editor_backend.scene.building import regions

    return regions.union(floor_of(r) for r in rooms if r and r.level == level)


def _rooms_at(around: Neighbourhood, level: int, area: Region) -> list[Element]:
    from editor_backend.scene.building import regions

    boxes = [box_of([p.bounds[:2], p.bounds[2:]], NEAR) for p in regions.parts(area)]
    return [zone for zone in around.within(level, "Zone", boxes) if is_room(zone, around)]


def _over_rooms(
    earlier: Neighbourhood, cover: Element, area: Region, rooms: list[Versions]
) -> Region:
    """What a cover of certain rooms covers now: it gains and loses what they do.

    A room that is added or removed changes nothing.
    """
    from editor_backend.scene.building import regions

    level = cover.level
    own = [
        (a, b)
        for a, b in rooms
        if a and b and regions.less(_floors_on([a], level), [area]).is_empty
    ]
    was, now = (_floors_on(side, level) for side in ([a for a, _ in own], [b for _, b in own]))
    added = _floors_on((b for a, b in rooms if not a), level)
    removed = _floors_on((a for a, b in rooms if not b), level)
    lost, gained = regions.less(was, [now, added]), regions.less(now, [area, removed])
    if regions.less(area, [lost]).is_empty:
        return now if not now.is_empty else area
    # Where it reaches on beyond its rooms, as a terrace does, it is left as it is.
    lived_in = _floors_on(_rooms_at(earlier, level, lost), level)
    bare = regions.less(area, [lived_in])
    given_up = [part for part in regions.parts(lost) if not regions.adjoin(part, bare)]
    left = regions.less(area, given_up)
    return regions.union([left, *(p for p in regions.parts(gained) if regions.adjoin(p, left))])


def _over_level(
    change: BuildingChange, cover: Element, area: Region, rooms: list[Versions]
) -> Region:
    """What a cover of a whole Level covers now: all the indoor rooms there that hang together."""
    from editor_backend.scene.building import regions

    def indoors(around: Neighbourhood, near: Region) -> Region:
        found = _rooms_at(around, cover.level, near)
        return _floors_on((room for room in found if not room["outdoor"]), cover.level)

    was = _floors_on((old for old, _ in rooms), cover.level)
    reached = _floors_on((new for _, new in rooms), cover.level) if rooms else area
    left = regions.less(area, [regions.less(was, [indoors(change.now, was)])])
    if not (rooms and change.then.index.on_level(cover.level, "Zone")):
        # It was made for an empty Level, or for other rooms than there are now.
        left = regions.common(left, indoors(change.now, reached))
    while not reached.is_empty:
        reached = regions.less(indoors(change.now, reached), [left])
        joined = [p for p in regions.parts(reached) if left.is_empty or regions.adjoin(p, left)]
        left, reached = regions.union([left, *joined]), regions.union(joined)
    return next(iter(regions.parts(left)), area)
