"""What people do to a plan: move a wall, split a room, merge rooms.

Each makes the least change that says what is meant. The rules then bring along the rest. Each
returns the key of the wall or room that the reply is about.
"""

from collections.abc import Iterator
from itertools import product

from editor_backend.errors import Refusal
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.wall import centre_line
from editor_backend.scene.building.enclosure import (
    floor_of,
    gaps_along,
    is_room,
    line_of,
    on_one_floor,
    outline_of,
    reach_of,
    rooms_along,
    walls_along,
    walls_of,
)
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import ALONE, NEAR, Line, Point, edges_of, gaps_in
from editor_backend.scene.building_rules import covers, openings, walls
from editor_backend.scene.building_rules.change import BuildingChange, move_under, stored
from editor_backend.scene.building_rules.edges import crossing, is_at
from editor_backend.scene.building_rules.rooms import set_outline
from editor_backend.scene.drafting.adding import add_entity
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import pose_of

# The thickness of a partition, unless the room's walls are thinner.
_PARTITION = 0.1


def _needed(around: Neighbourhood, entity: Entity, trait: str, what: str) -> Element:
    element = around.element(entity.key, trait)
    if not element:
        raise Refusal("invalid_op", f"{entity.title} is not a {what}.")
    if element.level == ALONE:
        raise Refusal("invalid_op", f"{entity.title} is tilted, so it is on no plan.")
    return element


def move_wall(change: BuildingChange, entity: Entity, by: Point) -> int:
    """Moves a wall `by` a step in its Level's space. An end that makes a T slides along."""
    wall = _needed(change.now, entity, "Wall", "wall")
    was = line_of(wall)
    moved = Line(*((x + by[0], z + by[1]) for x, z in (was.start, was.end)))
    ends = []
    for end, to in ((was.start, moved.start), (was.end, moved.end)):
        if host := walls.wall_through(wall, end, change.now):
            offset = host.locate(end)[1]
            to = crossing(Line(host.point(0, offset), host.point(1, offset)), moved) or to
        ends.append(to)
    line, is_free = Line(*ends), not any(rooms_along(wall, change.now))
    change.set(wall, {"start": stored(wall, line.start), "end": stored(wall, line.end)})
    if is_free:
        walls.bring_joined(change, wall, line)
        covers.follow_wall(change, wall, line)
        openings.find_walls(change)
    return wall.key


def split_room(
    change: BuildingChange, entity: Entity, line: Line, name: str | None, thickness: float | None
) -> int:
    """Cuts a room in two, along a line in its polygon's space. Returns the new room's key."""
    from editor_backend.scene.building import regions

    draft, room = change.draft, _needed(change.now, entity, "Zone", "room")
    if line.length <= NEAR:
        raise Refusal("invalid_op", "start and end must differ.")
    line, outline = room.frame.line(line), outline_of(room)
    halves = regions.split(outline, line)
    if not halves:
        raise Refusal(
            "invalid_op",
            f"The line must cut {entity.title} in two. Give two points on or near opposite sides.",
        )
    left, right, cut = halves
    _refuse_cut_of_curve(change.now, room, cut)
    traits = draft.traits(entity)
    fields = traits["Zone"] | {"polygon": [stored(room, point) for point in right]}
    if walled := is_room(room, change.now):
        fields["shareWalls"] = True
    made = {"Transform": traits.get("Transform", {}), "Zone": fields}
    new = add_entity(draft, name or _free_name(draft, entity), made, draft.scene.parent_of(entity))
    if walled:
        _add_partition(change, room, new, cut, thickness)
    set_outline(change, room, left)
    if walled:
        change.set(room, {"shareWalls": True})
    floor = regions.region(right)
    for child in draft.scene.ordered(draft.scene.child_keys(entity)):
        if all(regions.holds(floor, point) for point in _places(change, room, child)):
            draft.set_parent(child, new)  # the two rooms have the same pose
    return new.key


def _refuse_cut_of_curve(around: Neighbourhood, room: Element, cut: Line) -> None:
    """A cut ends on the polygon, so it would stop at a curved wall's chord and leave a gap."""
    for wall, end in product(walls_of(room, around), (cut.start, cut.end)):
        chord = line_of(wall)
        is_between_ends = not (is_at(end, chord.start) or is_at(end, chord.end))
        if centre_line(wall).curve and is_between_ends and chord.distance(end) <= reach_of(wall):
            raise Refusal(
                "invalid_op",
                f"The line ends on the curved wall {wall.entity.title}, which can't be divided. "
                "End it on a straight wall or in a corner.",
            )


def _free_name(draft: Draft, room: Entity) -> str:
    names = (f"{room.name} {number}" for number in range(2, len(draft.scene.entities) + 3))
    return next(name for name in names if not draft.scene.by_name[name])


def _add_partition(
    change: BuildingChange, room: Element, new: Entity, cut: Line, thickness: float | None
) -> None:
    """Puts walls along the cut, except where one stands already."""
    other = _needed(change.now, new, "Zone", "room")
    model = min(walls_of(room, change.now), key=lambda wall: wall["thickness"], default=None)
    style = walls.style_of(model, change.now) if model else {}
    if thickness is not None or style.get("thickness", 0) > _PARTITION:
        style["thickness"] = _PARTITION if thickness is None else thickness
    for gap in gaps_along(other, cut, change.now):
        walls.add_wall(change.draft, other, gap, style)


def _places(change: BuildingChange, room: Element, child: Entity) -> list[Point]:
    """The points of the Level that decide which half of a room a child is in."""
    for element in change.now.elements(child.key):
        points = element.values.get("polygon") or [element.values.get(end) for end in walls.ENDS]
        if element.level == room.level and all(points):
            return list(map(element.frame.point, points))
    pose = pose_of(change.draft.traits(child))
    return [room.frame.point((pose["x"], pose["z"]))]


def merge_rooms(change: BuildingChange, entities: list[Entity]) -> int:
    from editor_backend.scene.building import regions

    draft = change.draft
    unique = {entity.key: entity for entity in entities}.values()
    first, *others = rooms = [_needed(change.now, entity, "Zone", "room") for entity in unique]
    if not others or not all(on_one_floor(first, room) for room in others):
        raise Refusal("invalid_op", "Give two or more rooms of one Level.")
    floor = regions.union(floor_of(room) for room in rooms)
    if not (outline := regions.outline(floor, outline_of(first))):
        raise Refusal(
            "invalid_op", "The rooms must share walls, and leave no other space closed in by them."
        )
    for stretch in list(_dividing(rooms, edges_of(outline))):
        for wall, _ in walls_along(first, stretch, change.now):
            if span := line_of(wall).shared_span(stretch, reach_of(wall)):
                walls.cut_with_openings(change, wall, [span])
    for room in others:
        if draft.scene.is_within(draft.current(first.entity), room.entity):
            move_under(draft, first.entity, draft.scene.parent_of(draft.current(room.entity)))
        for child in draft.scene.ordered(draft.scene.child_keys(room.entity)):
            move_under(draft, child, first.entity)
        draft.remove(draft.current(room.entity))
    set_outline(change, first, outline)
    openings.find_walls(change)
    return first.key


def _dividing(rooms: list[Element], outer: list[Line]) -> Iterator[Line]:
    """The stretches of their edges that aren't on the outline around them all."""
    for room in rooms:
        for edge in edges_of(outline_of(room)):
            for span in gaps_in((0, edge.length), filter(None, map(edge.shared_span, outer))):
                yield edge.stretch(span)
