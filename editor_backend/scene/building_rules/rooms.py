"""Keeps rooms' outlines on their walls, and off each other's floors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.kind import Breach
from editor_backend.scene.building.enclosure import (
    floor_of,
    gaps_of,
    is_room,
    line_of,
    on_one_floor,
    outline_of,
    overlaps_in_part,
    reach_of,
    rooms_along,
    rooms_near,
    walls_along,
)
from editor_backend.scene.building.plane import NEAR, Polygon, edges_of, gaps_in
from editor_backend.scene.building_rules.change import BuildingChange, Versions, differ, stored
from editor_backend.scene.building_rules.edges import (
    Move,
    is_at,
    on_one_line,
    pair_edges,
    with_edges_moved,
)
from editor_backend.scene.building_rules.walls import ENDS, owner_of

if TYPE_CHECKING:
    from editor_backend.scene.building.regions import Region


def changed_rooms(change: BuildingChange, *fields: str) -> list[Versions]:
    """The rooms whose outline or one of these fields changed. Those set directly come first."""
    found = []
    for old, new in change.changed("Zone", "polygon", *fields):
        old = old if old and is_room(old, change.then) else None
        new = new if new and (old or is_room(new, change.now)) else None
        if (old or new) and not (new and change.is_their_fault(new)):
            found.append(Versions(old, new))
    return sorted(found, key=lambda room: not (room.new and change.has_set(room.new, "polygon")))


def is_reshaped(old: Element, new: Element) -> bool:
    """Whether a room got other corners where it stands, rather than moving away as a whole."""
    if differ(old, new, ()):
        return False
    pairs, _ = pair_edges(outline_of(old), outline_of(new))
    return any(to and (is_at(was.start, to.start) or is_at(was.end, to.end)) for was, to in pairs)


def awaits_its_walls(change: BuildingChange, room: Element) -> bool:
    """Whether a room's walls have yet to follow its new outline. They may have come with it."""
    before = change.then.element(room.key, "Zone")
    if not (before and change.has_set(room, "polygon")):
        return True
    was_open = list(gaps_of(before, change.then))
    return any(
        not any(on_one_line(gap, old) for old in was_open) for gap in gaps_of(room, change.given)
    )


def is_being_walled(change: BuildingChange, key: int) -> bool:
    """Whether it is a plain Zone that becomes a room by getting its walls one at a time."""
    old, new = change.then.element(key, "Zone"), change.now.element(key, "Zone")
    return bool(old and new and not new["shareWalls"] and not is_room(old, change.then))


def moved_edges(old: Element, new: Element) -> list[Move]:
    pairs, _ = pair_edges(outline_of(old), outline_of(new))
    return [Move(was, to) for was, to in pairs if to and not on_one_line(was, to)]


def set_outline(change: BuildingChange, area: Element, outline: Polygon) -> None:
    change.set(area, {"polygon": [stored(area, point) for point in outline]})


def follow_walls(change: BuildingChange) -> None:
    """A wall that is moved takes along the outlines of the rooms on both sides."""
    moves: dict[int, list[tuple[Element, Move]]] = {}
    for old, new in change.changed("Wall", *ENDS):
        if not (old and new and on_one_floor(old, new)) or on_one_line(line_of(old), line_of(new)):
            continue
        owner = owner_of(old, change.then)
        if owner and change.has_set(owner, "polygon"):
            continue
        for room in {room.key: room for room, _ in rooms_along(old, change.then)}.values():
            if not change.has_set(room, "polygon") and _depends_on(change, room, old, owner):
                move = Move(line_of(old), line_of(new), reach_of(old))
                moves.setdefault(room.key, []).append((old, move))
    for key, its_moves in moves.items():
        moved = change.now.element(key, "Zone")
        if not moved or change.is_their_fault(moved):
            continue
        if outline := with_edges_moved(outline_of(moved), [move for _, move in its_moves]):
            set_outline(change, moved, outline)
        else:
            words = f"{its_moves[0][0].entity.title} would move across its other side"
            change.obstacles.append(Breach("outline", key, words, (its_moves[0][0].key,)))


def _depends_on(
    change: BuildingChange, room: Element, wall: Element, owner: Element | None
) -> bool:
    """Whether a room must follow this wall, because no other takes its place.

    In a room that shares no walls, only another of its own can replace one of its own.
    """
    is_own = owner is not None and owner.key == room.key
    for edge in edges_of(outline_of(room)):
        if span := edge.shared_span(line_of(wall), reach_of(wall)):
            others = (
                closed
                for other, closed in walls_along(room, edge, change.now)
                if other.key != wall.key
                and not (change.then.element(other.key, "Wall") and change.has_set(other, *ENDS))
                and (room["shareWalls"] or not is_own or other.entity.parent == wall.entity.parent)
            )
            if any(gaps_in(span, others)):
                return True
    return False


def move_neighbours(change: BuildingChange) -> None:
    """A room takes the floor that it now covers, and leaves what it gave up to its neighbours."""
    leaders = changed_rooms(change)
    leading = {room.key for both in leaders for room in both if room}
    for old, new in leaders:
        if not new:
            continue
        is_pushing = old is not None and is_reshaped(old, new)
        if old and is_pushing and awaits_its_walls(change, new):
            for other in rooms_near(old, change.then):
                if other.key not in leading:
                    _follow_edges(change, other, old, new)
        for other in rooms_near(new, change.now):
            if old and _was_merged_into(change, other, old, new):
                words = f"{new.entity.title} would take its floor, though it is still there"
                change.obstacles.append(Breach("floor", other.key, words, (new.key,)))
            if other.key in leading or not overlaps_in_part(new, other):
                continue
            before = change.then.element(other.key, "Zone")
            if not (old and before and overlaps_in_part(old, before)):
                _give_way(change, other, new, is_expected=is_pushing)


def _was_merged_into(change: BuildingChange, room: Element, old: Element, new: Element) -> bool:
    """Whether a change removes this room and grows another over it, and only that is taken."""
    from editor_backend.scene.building import regions

    if not (change.merging and change.as_made) or change.merging.theirs:
        return False
    if room.key in change.as_made.scene.entities or not change.has_set(new, "polygon"):
        return False
    floor, was, now = (floor_of(one) for one in (room, old, new))
    return bool(regions.less(floor, [now]).is_empty and not regions.less(floor, [was]).is_empty)


def _follow_edges(change: BuildingChange, before: Element, old: Element, new: Element) -> None:
    """Lets a neighbour or a closet follow the edges of a room that went from `old` to `new`."""
    from editor_backend.scene.building import regions

    room, moves = change.current(before), moved_edges(old, new)
    if not room or overlaps_in_part(old, before):
        return
    own, was = floor_of(room), floor_of(old)
    outline = None
    if regions.less(own, [was]).is_empty:
        outline = with_edges_moved(outline_of(room), moves)  # it is a closet of the other
    elif regions.common(own, was).is_empty:
        freed = regions.less(was, [floor_of(new)])
        swept = regions.union(_swept(change, before, old, move) for move in moves)
        if not (gained := regions.common(freed, swept)).is_empty:
            outline = regions.outline(regions.union([own, gained]), outline_of(room))
    if outline and set(outline) != set(outline_of(room)):
        set_outline(change, room, outline)


def _swept(change: BuildingChange, neighbour: Element, room: Element, move: Move) -> Region:
    """The floor that passes under the part of a moving edge which the neighbour shares."""
    from editor_backend.scene.building import regions

    (was, to, _), sides, strips = move, edges_of(outline_of(room)), []
    for span in filter(None, map(was.shared_span, edges_of(outline_of(neighbour)))):
        shared = was.stretch(span)
        if any(change.has_set(wall, *ENDS) for wall, _ in walls_along(room, shared, change.then)):
            continue
        ends = []
        for point, corner, moved in (
            (shared.end, was.end, to.end),
            (shared.start, was.start, to.start),
        ):
            slides = is_at(point, corner) and any(side.distance(moved) < NEAR for side in sides)
            ends.append(moved if slides else to.point(to.locate(point)[0]))
        strips.append(regions.region((shared.start, shared.end, *ends)))
    return regions.union(strips)


def _give_way(change: BuildingChange, room: Element, to: Element, *, is_expected: bool) -> None:
    """Takes from a room the floor that another covers.

    If what is left would fall apart, the room stays as it is, and the overlap breaks a law.
    """
    from editor_backend.scene.building import regions

    left = regions.less(floor_of(room), [floor_of(to)])
    if outline := regions.outline(left, outline_of(room)):
        set_outline(change, room, outline)
        if not is_expected:
            change.draft.warn(
                f"{room.entity.title} gave up the floor that {to.entity.title} covers."
            )
