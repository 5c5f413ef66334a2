"""Moves, cuts and adds walls, and keeps the walls that meet them joined on."""

from collections.abc import Iterable
from itertools import chain, count

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.kind import Breach
from editor_backend.scene.building.enclosure import (
    is_room,
    line_of,
    on_one_floor,
    outline_of,
    reach_of,
    rooms_along,
    walls_along,
)
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import NEAR, Line, Point, Span, edges_of, gaps_in
from editor_backend.scene.building_rules import openings
from editor_backend.scene.building_rules.change import BuildingChange, move_under, stored
from editor_backend.scene.building_rules.edges import (
    are_parallel,
    carried,
    crossing,
    is_at,
    lies_on,
    on_one_line,
)
from editor_backend.scene.drafting.adding import add_entity
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity

WALL_STYLE = ("thickness", "height", "color", "material")
ENDS = ("start", "end")


def owner_of(wall: Element, around: Neighbourhood) -> Element | None:
    """The room that is its parent. A wall that has none is a free wall."""
    parent = around.scene.parent_of(wall.entity)
    zone = around.element(parent.key, "Zone") if parent else None
    return zone if zone and is_room(zone, around) else None


def walls_shared_with_outside(around: Neighbourhood, root: Entity) -> list[Entity]:
    """The walls below `root` that also close a room which isn't below it."""
    below = {entity.key for entity in around.scene.subtree(root)}
    own = filter(None, (around.element(key, "Wall") for key in sorted(below - {root.key})))
    return [
        wall.entity
        for wall in own
        if any(
            room.key not in below and _needs(room, wall, around, below)
            for room, _ in rooms_along(wall, around)
        )
    ]


def _needs(room: Element, wall: Element, around: Neighbourhood, leaving: set[int]) -> bool:
    """Whether the room would be open along this wall without those that are leaving."""
    for edge in edges_of(outline_of(room)):
        standing = walls_along(room, edge, around)
        staying = [span for other, span in standing if other.key not in leaving]
        if any(any(gaps_in(span, staying)) for other, span in standing if other.key == wall.key):
            return True
    return False


def style_of(wall: Element, around: Neighbourhood) -> Json:
    fields = as_object(around.view.traits(wall.entity)["Wall"])
    return {name: wall[name] for name in WALL_STYLE if name in fields and name in wall.values}


def add_wall(draft: Draft, room: Element, line: Line, style: Json) -> int:
    """Adds a wall to a room, and returns its key.

    Its name has the number of its edge or, if that is taken, a number that no edge has.
    """
    scene, edges = draft.scene, edges_of(outline_of(room))
    names = {scene.entities[key].name for key in scene.child_keys(room.entity)}
    draft.spend(len(edges) // 10)
    own = (number for number, edge in enumerate(edges, 1) if lies_on(line, edge))
    wanted = (f"{room.entity.name} Wall {n}" for n in chain(own, count(len(edges) + 1)))
    is_alone = len(scene.by_name[room.entity.name]) == 1
    name = next(n for n in wanted if n not in names and not (is_alone and scene.by_name[n]))
    ends = {"start": stored(room, line.start), "end": stored(room, line.end)}
    return add_entity(draft, name, {"Wall": ends | style}, room.entity).key


def set_ends(change: BuildingChange, wall: Element, line: Line, *, carrying: bool = False) -> None:
    """Puts a wall on a line. Its openings stay where they are, unless it is `carrying` them."""
    if line.length <= NEAR:
        remove(change, wall)
        return
    openings.remember_spots(change, wall, line if carrying else None)
    was = line_of(wall)
    ends = zip(ENDS, (was.start, was.end), (line.start, line.end), strict=True)
    change.set(wall, {name: stored(wall, to) for name, at, to in ends if not is_at(at, to, 1e-8)})
    if moved := change.current(wall):
        openings.move_mounts(change, wall, moved)


def remove(change: BuildingChange, wall: Element) -> None:
    """Removes a wall. What is on it passes to its parent, where openings wait for another wall."""
    draft, entity = change.draft, change.draft.current(wall.entity)
    openings.remember_spots(change, wall)
    _rehang_mounts(change, wall, None)
    for child in draft.scene.ordered(draft.scene.child_keys(entity)):
        world, child = draft.world(child), draft.set_parent(child, draft.scene.parent_of(entity))
        if child.key not in change.spots:
            draft.set_world(child, world)
    draft.remove(entity)


def cut(change: BuildingChange, wall: Element, spans: Iterable[Span]) -> None:
    """Takes stretches out of it. If that leaves several parts, the later ones are new walls."""
    line, draft = line_of(wall), change.draft
    left = [line.stretch(span) for span in gaps_in((0, line.length), spans)]
    if not left:
        remove(change, wall)
        return
    set_ends(change, wall, left[0])
    traits, parent = draft.traits(wall.entity), draft.scene.parent_of(wall.entity)
    for number, part in enumerate(left[1:], 2):
        ends = {"start": stored(wall, part.start), "end": stored(wall, part.end)}
        made = {"Transform": traits.get("Transform", {}), "Wall": traits["Wall"] | ends}
        add_entity(draft, f"{wall.entity.name} ({number})", made, parent)
    _rehang_mounts(change, wall, left[0])


def _rehang_mounts(change: BuildingChange, wall: Element, kept: Line | None) -> None:
    """Passes each mount outside the `kept` stretch of a wall to the wall that stands there now.

    Where none does, it passes to the wall's parent, unless the change itself had removed it.
    """
    draft, line = change.draft, line_of(wall)
    for mount in change.now.children(wall.entity):
        if mount.kind.name != "WallMount":
            continue
        along = line.locate(wall.frame.point((mount.pose[3], mount.pose[11])))[0]
        foot = line.point(max(0, min(along, line.length)))
        if kept and kept.distance(foot) <= NEAR:
            continue
        heirs = (
            other.entity
            for other in openings.walls_at(change.now, wall, foot)
            if other.key != wall.key
            and are_parallel(line_of(other), line)
            and line_of(other).distance(foot) <= reach_of(other)
        )
        if heir := next(heirs, None):
            move_under(draft, mount.entity, heir)
        elif change.is_removed(mount.entity):
            draft.remove(mount.entity)
        else:
            move_under(draft, mount.entity, draft.scene.parent_of(wall.entity))


def cut_with_openings(change: BuildingChange, wall: Element, spans: list[Span]) -> None:
    """Like `cut`, but the openings in those stretches go too.

    In a merge, losing an opening that the change didn't remove is an obstacle.
    """
    line = line_of(wall)
    for opening in openings.openings_in(change.now, wall):
        at = line.locate(openings.spot_of(opening, wall).start)[0]
        if not any(low <= at <= high for low, high in spans):
            continue
        if change.merging and not change.is_removed(opening.entity):
            words = "it is in a wall that would go with its room"
            change.obstacles.append(Breach("opening", opening.key, words, (wall.key,)))
        change.draft.remove(opening.entity)
    cut(change, wall, spans)


def keep_joints(change: BuildingChange) -> None:
    """Free walls that end on a room's wall stay joined to it when the room is reshaped."""
    for old, new in list(change.changed("Wall", *ENDS)):
        if not (old and new and on_one_floor(old, new)) or on_one_line(line_of(old), line_of(new)):
            continue
        rooms = [room for room, _ in rooms_along(old, change.then)]
        now = {room.key: room for room, _ in rooms_along(new, change.now)}
        if any(room.key in now and now[room.key].frame == room.frame for room in rooms):
            bring_joined(change, old, line_of(new))


def bring_joined(change: BuildingChange, wall: Element, to: Line) -> None:
    """Moves the ends of the walls that ended on this one. A room looks after its own walls."""
    was = line_of(wall)
    for before in walls_meeting(wall, change.then):
        other, line = change.current(before), line_of(before)
        if not other or any(rooms_along(before, change.then)) or was.shared_span(line):
            continue
        if not change.has_overlooked(other, *ENDS):
            continue
        ends = [line_of(other).start, line_of(other).end]
        for at, end in enumerate((line.start, line.end)):
            if was.distance(end) <= reach_of(wall) and not wall_through(wall, end, change.then):
                ends[at] = _joint_after(end, line, was, to)
        moved = Line(*ends)
        is_turned_round = moved.cosine(line) < 0
        if not is_turned_round:
            set_ends(change, other, moved, carrying=not on_one_line(line, moved))


def _joint_after(end: Point, line: Line, was: Line, to: Line) -> Point:
    """Where a joined end goes. A corner goes with the wall, and a T's stem keeps its direction."""
    if not (is_at(end, was.start) or is_at(end, was.end)):
        offset = was.locate(end)[1]
        met = crossing(line, Line(to.point(0, offset), to.point(to.length, offset)))
        if met and -NEAR < to.locate(met)[0] < to.length + NEAR:
            return met
    return carried(end, was, to)


def walls_meeting(wall: Element, around: Neighbourhood) -> list[Element]:
    near = (other for other in around.near(wall, "Wall") if on_one_floor(wall, other))
    return sorted(near, key=lambda other: other.order)


def wall_through(wall: Element, end: Point, around: Neighbourhood) -> Line | None:
    """The line of the wall, or the two in a row, on which this end makes a T."""
    own = line_of(wall)
    if not (is_at(end, own.start) or is_at(end, own.end)):
        return None
    met = [(line_of(other), reach_of(other)) for other in walls_meeting(wall, around)]
    across = [line for line, near in met if line.distance(end) <= near]
    for line in (line for line in across if not are_parallel(line, own)):
        row = (other for other in across if on_one_line(line, other))
        places = [line.locate(point)[0] for other in row for point in (other.start, other.end)]
        here, margin = line.locate(end)[0], reach_of(wall)
        if min(places) < here - margin and here + margin < max(places):
            return line
    return None
