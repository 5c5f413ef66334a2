"""Gives the rooms that changed, and their neighbours, one wall on each edge and no others."""

from collections.abc import Iterator
from itertools import combinations

from editor_backend.contract.base import Json
from editor_backend.scene import transforms
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.enclosure import (
    gaps_along,
    is_room,
    line_of,
    on_one_floor,
    outline_of,
    own_walls,
    reach_of,
    rooms_along,
    rooms_near,
    walls_along,
    walls_of,
)
from editor_backend.scene.building.plane import NEAR, SLACK, Line, Span, edges_of, gaps_in
from editor_backend.scene.building_rules import openings, walls
from editor_backend.scene.building_rules.change import BuildingChange, OpeningSpot, differ
from editor_backend.scene.building_rules.edges import (
    carried,
    is_at,
    lies_on,
    on_one_line,
    pair_edges,
)
from editor_backend.scene.building_rules.heights import match_heights
from editor_backend.scene.building_rules.rooms import (
    awaits_its_walls,
    changed_rooms,
    is_reshaped,
    moved_edges,
)
from editor_backend.scene.building_rules.walls import ENDS, owner_of
from editor_backend.scene.entity import Entity
from editor_backend.scene.ids import with_id


def enclose_rooms(change: BuildingChange) -> None:
    """Moves walls with their rooms, takes away those that aren't needed, and closes the gaps."""
    rooms = changed_rooms(change, "shareWalls")
    moved = [(old, new) for old, new in rooms if old and new and on_one_floor(old, new)]
    moved = [(old, new) for old, new in moved if awaits_its_walls(change, new)]
    # The walls that have been given their new place.
    placed: set[int] = set()
    for old, new in moved:
        _carry_walls(change, old, new, placed)
    for old, new in moved:
        if is_reshaped(old, new):
            _stretch_walls(change, old, new, placed)
    _bring_back_shared_walls(change)
    for was, now in rooms:
        if was and (now or change.is_removed(was.entity)):
            _remove_unused_walls(change, was)
    present = [now for _, now in rooms if now]
    for room in present:
        _remove_doubles(change, room)
    around = (other for was, _ in rooms if was for other in rooms_near(was, change.then))
    affected = {room.key: change.current(room) for room in (*around, *present)}
    closing = [room for room in affected.values() if room and not change.is_their_fault(room)]
    for room in closing:
        _close(change, room)
    match_heights(change, closing)


def _movable(
    change: BuildingChange, room: Element, edge: Line, *, own_only: bool
) -> Iterator[tuple[Element, Element]]:
    """The walls on an old edge that may go with it, each as it was and as it is."""
    for before, _ in walls_along(room, edge, change.then):
        wall, owner = change.current(before), owner_of(before, change.then)
        if not wall or change.has_set(before, *ENDS):
            continue
        is_shared = owner["shareWalls"] if owner else lies_on(line_of(before), edge)
        if (owner and owner.key == room.key) or (is_shared and room["shareWalls"] and not own_only):
            yield before, wall


def _carry_walls(change: BuildingChange, old: Element, new: Element, placed: set[int]) -> None:
    """Walls go with the edges that leave their lines, or with all if the room moves away."""
    stays, pairs = is_reshaped(old, new), pair_edges(outline_of(old), outline_of(new))[0]
    if not change.has_set(new, "polygon") and len(old["polygon"]) != len(new["polygon"]):
        return  # it only made room, so which edge became which would be a guess
    for was, to in pairs:
        if not to or (stays and on_one_line(was, to)):
            continue
        for before, wall in list(_movable(change, old, was, own_only=not stays)):
            line = line_of(before)
            if wall.key not in placed and lies_on(line, was, reach_of(before)):
                placed.add(wall.key)
                ends = (carried(end, was, to) for end in (line.start, line.end))
                walls.set_ends(change, wall, Line(*ends), carrying=True)
    for move in moved_edges(old, new) if stays else ():
        for before, span in walls_along(old, move.was, change.then):
            if before.key not in placed and (longer := change.current(before)):
                _offer_openings(change, longer, move.was, move.to, span)


def _offer_openings(change: BuildingChange, wall: Element, was: Line, to: Line, span: Span) -> None:
    """If this part of a longer wall goes, its openings go into the wall on the new edge."""
    openings.remember_spots(change, wall)
    for opening in openings.openings_in(change.now, wall):
        lines = change.spots[opening.key].lines
        if span[0] < was.locate(lines[0].start)[0] < span[1]:
            change.spots[opening.key] = OpeningSpot(
                wall, (*lines, openings.carried_spot(lines[0], was, to))
            )


def _stretch_walls(change: BuildingChange, old: Element, new: Element, placed: set[int]) -> None:
    """On an edge that stays on its line, a wall that ends in a corner follows that corner."""
    for was, to in pair_edges(outline_of(old), outline_of(new))[0]:
        if not (to and on_one_line(was, to)) or (was.start, was.end) == (to.start, to.end):
            continue
        for before, wall in list(_movable(change, old, was, own_only=False)):
            line, now = line_of(before), line_of(wall)
            ends = [now.start, now.end]
            for at, end in enumerate((line.start, line.end)):
                for corner, moved in ((was.start, to.start), (was.end, to.end)):
                    is_growing = was.distance(moved) > NEAR
                    if is_at(end, corner) and not (
                        is_growing and _is_partition(change, old, before)
                    ):
                        ends[at] = moved
            is_forward = line.locate(ends[1])[0] > line.locate(ends[0])[0] + NEAR
            if wall.key not in placed and is_forward:
                walls.set_ends(change, wall, Line(*ends))


def _is_partition(change: BuildingChange, room: Element, wall: Element) -> bool:
    """Whether it is a thin wall between rooms. Lengthened, it might become an outer wall."""
    is_thin = any(other["thickness"] > wall["thickness"] for other in walls_of(room, change.then))
    return is_thin and any(other.key != room.key for other, _ in rooms_along(wall, change.then))


def _bring_back_shared_walls(change: BuildingChange) -> None:
    """A wall that went with its room passes to a room that needs it, with its openings."""
    for wall, now in list(change.changed("Wall")):
        parent = wall and change.then.scene.parent_of(wall.entity)
        if now or not (wall and parent and change.is_removed(wall.entity)):
            continue
        if not change.is_removed(parent) or not (needs := list(_open_stretches(change, wall))):
            continue
        for entity in change.then.scene.subtree(wall.entity):
            if change.is_removed(entity):
                _restore(change, entity, needs[0][0].entity if entity.key == wall.key else None)
        if kept := change.current(wall):
            walls.cut_with_openings(
                change, kept, list(gaps_in((0, 1e9), [span for _, span in needs]))
            )


def _open_stretches(change: BuildingChange, wall: Element) -> Iterator[tuple[Element, Span]]:
    """The stretches of a removed wall along which a room is now open, each with that room."""
    line = line_of(wall)
    for room in rooms_near(wall, change.now):
        for edge in edges_of(outline_of(room)):
            if edge.shared_span(line, reach_of(wall)) and not change.is_their_fault(room):
                spans = (
                    line.shared_span(g, reach_of(wall)) for g in gaps_along(room, edge, change.now)
                )
                yield from ((room, span) for span in spans if span)


def _restore(change: BuildingChange, entity: Entity, under: Entity | None) -> None:
    """Brings back a removed entity where it was in the world, `under` another parent if given."""
    draft, before = change.draft, change.then.view
    scene, world = draft.scene, before.world(entity)
    parent = under or before.scene.parent_of(entity)
    if entity.stored_id and scene.by_stored_id[entity.stored_id]:
        entity = entity.with_data(with_id(entity.data, scene.free_stored_id() or 1))
    entity = draft.set_parent(draft.write(entity, entity.data), parent)
    if not transforms.close(draft.world(entity), world):
        draft.set_world(entity, world)


def _remove_unused_walls(change: BuildingChange, room: Element) -> None:
    """Takes away the stretches of rooms' walls that this room needed, and that none needs now."""
    for edge in edges_of(outline_of(room)):
        for before, span in walls_along(room, edge, change.then):
            wall = change.current(before)
            if not wall or change.has_set(before, *ENDS) or not owner_of(before, change.then):
                continue
            line = line_of(wall)
            was_used = line.shared_span(edge.stretch(span), reach_of(wall))
            if not (was_used and on_one_line(line_of(before), line)):
                continue
            needed = (stretch for _, stretch in rooms_along(wall, change.now))
            if unused := list(gaps_in(was_used, needed)):
                cut = walls.cut_with_openings if change.is_removed(room.entity) else walls.cut
                cut(change, wall, unused)


def _remove_doubles(change: BuildingChange, room: Element) -> None:
    """Where two walls have come to stand on one edge, the newer one that a room owns gives way."""
    for edge in edges_of(outline_of(room)):
        tried: set[tuple[int, int]] = set()
        while pair := next(_doubled_walls(change, room, edge, tried), None):
            loser, winner = pair
            tried.add((loser.key, winner.key))
            within = reach_of(loser) + reach_of(winner)
            if shared := line_of(loser).shared_span(line_of(winner), within):
                walls.cut(change, loser, [shared])


def _doubled_walls(
    change: BuildingChange, room: Element, edge: Line, tried: set[tuple[int, int]]
) -> Iterator[tuple[Element, Element]]:
    """Pairs of walls that newly share a stretch of an edge. The first must give way."""
    standing = sorted(walls_along(room, edge, change.now), key=lambda pair: pair[0].order)
    for (older, a), (newer, b) in combinations(standing, 2):
        if min(a[1], b[1]) - max(a[0], b[0]) < SLACK or older["curve"] != newer["curve"]:
            continue
        was_doubled = not any(
            differ(change.then.element(w.key, "Wall"), w, ENDS) for w in (older, newer)
        )
        owners = [owner_of(wall, change.now) for wall in (older, newer)]
        if (
            not was_doubled
            and any(owners)
            and all(owner["shareWalls"] for owner in owners if owner)
        ):
            loser, winner = (newer, older) if owners[1] else (older, newer)
            if (loser.key, winner.key) not in tried:
                yield loser, winner


def _close(change: BuildingChange, room: Element) -> None:
    """Puts walls in a room's gaps. An edge that was open before stays open."""
    before, left_open = change.then.element(room.key, "Zone"), []
    if before and (is_room(before, change.then) or not room["shareWalls"]):
        pairs, _ = pair_edges(outline_of(before), outline_of(room))
        left_open = [to for was, to in pairs if to and gaps_along(before, was, change.then)]
    for edge in edges_of(outline_of(room)):
        if not any(lies_on(edge, other) for other in left_open):
            for gap in gaps_along(room, edge, change.now):
                _fill(change, room, edge, gap)


def _fill(change: BuildingChange, room: Element, edge: Line, gap: Line) -> None:
    """Closes a gap. It lengthens a wall if it can, since one is easier to work with than two."""
    model = _wall_to_match(change, room, gap)
    former = [change.current(wall) for wall, _ in walls_along(room, gap, change.then)]
    own = (w for w in own_walls(room, change.now) if model and w["thickness"] == model["thickness"])
    for wall in (*filter(None, former), *own):
        line = line_of(wall)
        is_next = on_one_line(edge, line) and line.gap_to(gap) <= NEAR and not wall["curve"]
        if is_next and on_one_floor(room, wall) and not change.has_set(wall, *ENDS):
            places = [0, line.length, *(line.locate(end)[0] for end in (gap.start, gap.end))]
            walls.set_ends(change, wall, line.stretch((min(places), max(places))))
            return
    style: Json = walls.style_of(model, change.now) if model else {}
    style.pop("height", None)
    heights = [
        room.values.get("height"),
        *(w.values.get("height") for w in own_walls(room, change.now)),
    ]
    if height := heights[0] or (all(heights[1:]) and min(filter(None, heights), default=None)):
        style["height"] = height
    walls.add_wall(change.draft, room, gap, style)


def _wall_to_match(change: BuildingChange, room: Element, gap: Line) -> Element | None:
    """A new wall is like the room's thinnest if it is between rooms, and else like its thickest."""
    before = change.then.element(room.key, "Zone")
    known = [*walls_of(room, change.now), *(walls_of(before, change.then) if before else ())]
    others = (edges_of(outline_of(other)) for other in rooms_near(room, change.now))
    is_inner = any(gap.shared_span(edge) for edges in others for edge in edges)
    choose = min if is_inner else max
    return choose(known, key=lambda wall: wall["thickness"], default=None)
