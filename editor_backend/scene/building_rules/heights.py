"""Makes each wall as high as the highest room that it closes."""

from editor_backend.scene.building.element import Element
from editor_backend.scene.building.enclosure import (
    is_room,
    rooms_along,
    rooms_near,
    top_of_room,
    top_of_wall,
    walls_of,
)
from editor_backend.scene.building.plane import NEAR
from editor_backend.scene.building_rules.change import BuildingChange, rounded
from editor_backend.scene.building_rules.rooms import changed_rooms


def match_heights(change: BuildingChange, reshaped: list[Element]) -> None:
    rooms = {room.key: room for room in reshaped}
    for old, new in changed_rooms(change, "height"):
        if old and (change.is_removed(old.entity) or _has_other_height(old, new)):
            _lower_walls(change, old)
            # A neighbour may need a shared wall to be higher than it is now.
            rooms |= {other.key: other for other in rooms_near(old, change.now)}
        if new:
            rooms[new.key] = new
    for old, new in change.changed("Level", "height"):
        if old and new and old["height"] != new["height"]:
            zones = change.now.on_level(new.key, "Zone")
            rooms |= {zone.key: zone for zone in zones if is_room(zone, change.now)}
    for room in rooms.values():
        if not (room["outdoor"] or change.is_their_fault(room)):
            _raise_walls(change, room)


def _has_other_height(old: Element, new: Element | None) -> bool:
    return new is not None and old.values.get("height") != new.values.get("height")


def _lower_walls(change: BuildingChange, room: Element) -> None:
    """Lowers the walls that were just as high as this room was."""
    was = top_of_room(room, change.then)
    for before in walls_of(room, change.then):
        wall = change.current(before)
        if not wall or abs(top_of_wall(wall, change.now) - was) > NEAR:
            continue
        if "height" in room.values and "height" not in (change.current(room) or room).values:
            change.set(wall, {"height": None})  # the room is as high as its Level again
        elif before.values.get("height") == wall.values.get("height"):
            tops = [top_of_room(other, change.now) for other, _ in rooms_along(wall, change.now)]
            if tops and max(tops) < was - NEAR:
                _set_top(change, wall, max(tops))


def _raise_walls(change: BuildingChange, room: Element) -> None:
    """Raises a room's walls to its height. One that was too low for it before is left so."""
    top, before = top_of_room(room, change.now), change.then.element(room.key, "Zone")
    low = set[int]()
    if before:
        was = top_of_room(before, change.then) - NEAR
        low = {w.key for w in walls_of(before, change.then) if top_of_wall(w, change.then) < was}
    for wall in walls_of(room, change.now):
        if wall.key not in low and top_of_wall(wall, change.now) < top - NEAR:
            _set_top(change, wall, top)


def _set_top(change: BuildingChange, wall: Element, top: float) -> None:
    if (height := wall.frame.inverse().height(top)) > 0:
        change.set(wall, {"height": rounded(height)})
