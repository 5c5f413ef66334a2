"""Keeps a room enclosed: by walls of its own, or by those of its neighbours."""

from collections.abc import Iterator
from itertools import chain, count

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object
from editor_backend.scene import transforms
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.wall import twins_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import (
    NEAR,
    Line,
    Point,
    Polygon,
    Span,
    box_of,
    edges_of,
    gaps_in,
)
from editor_backend.scene.building_rules.edges import carried, is_stretched, pair_edges
from editor_backend.scene.building_rules.walls import (
    Rehoming,
    clear_doorways,
    follow_ends,
    on_level,
    stored,
)
from editor_backend.scene.drafting.adding import add_entity
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import Matrix

# A wall whose foot is farther than this from a room's floor is not on that floor.
STEP = 0.5
WALL_STYLE = ("thickness", "height", "color", "material")


class Rooms:
    """For one op. Lines are in the Level's space. A room is a Zone that owns or shares walls."""

    def __init__(self, draft: Draft, around: Neighbourhood) -> None:
        self._draft, self._around = draft, around
        self._openings = Rehoming(draft, around)

    def enclose(self, room: Element, style: Json) -> None:
        for number, edge in enumerate(map(room.frame.line, edges_of(room["polygon"])), 1):
            if room["shareWalls"]:
                self._fill(room, edge, style)
            elif wall := self._add_wall(room, edge, style, number):
                clear_doorways(self._draft, self._around, wall)

    def refit(self, room: Element, old: Polygon) -> None:
        """After its polygon changed."""
        own = self._own_walls(room)
        if not own and not room["shareWalls"]:
            return
        outlines = (tuple(map(room.frame.point, polygon)) for polygon in (old, room["polygon"]))
        pairs, bare = pair_edges(*outlines)
        style = self._style(own[0]) if own else {}
        pairs = [(a, b) for a, b in pairs if not b or (a.start, a.end) != (b.start, b.end)]
        if room["shareWalls"]:
            bare += (new for edge, new in pairs if new and any(self._cover(room, edge)))
        moved = []
        for wall in own:
            line = on_level(wall)
            if pair := next((pair for pair in pairs if _lies_on(line, pair[0])), None):
                self._carry(wall, *pair)
                moved.append((wall, self._style(wall)))
        for wall, _ in moved:
            self._undouble(wall.key)
        for edge in bare:
            self._fill(room, edge, style)
        for wall, its_style in moved:
            for other, stretch in self._needs(wall):
                if other.key != room.key:
                    self._fill(other, stretch, its_style)
        self._openings.finish()

    def bequeath(self, walls: list[tuple[Element, Matrix, list[Entity]]]) -> None:
        """Walls, with their poses and subtrees, that went with their room. Those needed return."""
        draft = self._draft
        for wall, world, subtree in walls:
            if not (needs := list(self._needs(wall))):
                continue
            (heir, stretch), *others = needs
            for entity in subtree:
                draft.scene.put(entity.key, entity)
            entity = draft.set_parent(wall.entity, heir.entity)
            if not transforms.close(draft.world(entity), world):
                draft.set_world(entity, world)
            if kept := self._around.element(wall.key, "Wall"):
                self._trim(kept, on_level(kept).shared_span(stretch, self._slack(wall)))
            for other, rest in others:
                self._fill(other, rest, self._style(wall))
        self._openings.finish(drop_strays=True)

    def walls_by_edge(self, room: Element) -> list[Json]:
        edges = enumerate(map(room.frame.line, edges_of(room["polygon"])), 1)
        return [
            {"edge": number, "guid": wall.entity.guid or None, "name": wall.entity.name}
            for number, edge in edges
            for wall, _ in sorted(self._cover(room, edge), key=lambda pair: pair[1])
        ]

    def _own_walls(self, room: Element) -> list[Element]:
        keys = sorted(self._draft.scene.child_keys(room.entity))
        self._draft.spend(len(keys))
        return [wall for key in keys if (wall := self._around.element(key, "Wall"))]

    def _style(self, wall: Element) -> Json:
        fields = as_object(self._draft.traits(wall.entity)["Wall"])
        return {name: wall[name] for name in WALL_STYLE if name in fields and name in wall.values}

    def _slack(self, wall: Element) -> float:
        return wall.frame.width(wall.line, abs(wall["thickness"]) / 2) + NEAR

    def _cover(self, room: Element, edge: Line) -> Iterator[tuple[Element, Span]]:
        for wall in self._around.within(room.level, "Wall", [box_of((edge.start, edge.end), NEAR)]):
            span = edge.shared_span(on_level(wall), self._slack(wall))
            if span and abs(wall.frame.floor - room.frame.floor) < STEP:
                yield wall, span

    def _gaps(self, room: Element, edge: Line, span: Span) -> list[Line]:
        gaps = gaps_in(span, (covered for _, covered in self._cover(room, edge)))
        return [Line(edge.point(low), edge.point(high)) for low, high in gaps]

    def _needs(self, wall: Element) -> Iterator[tuple[Element, Line]]:
        """The rooms that have an open stretch where this wall was."""
        for room in sorted(self._around.near(wall, "Zone"), key=lambda element: element.order):
            is_room = room["shareWalls"] or self._own_walls(room)
            if is_room and abs(wall.frame.floor - room.frame.floor) < STEP:
                for edge in map(room.frame.line, edges_of(room["polygon"])):
                    if span := edge.shared_span(on_level(wall), self._slack(wall)):
                        yield from ((room, gap) for gap in self._gaps(room, edge, span))

    def _fill(self, room: Element, edge: Line, style: Json) -> None:
        for gap in self._gaps(room, edge, (0, edge.length)):
            wall = self._lengthened(room, edge, gap) or self._add_wall(room, gap, style)
            if wall:
                clear_doorways(self._draft, self._around, wall)

    def _lengthened(self, room: Element, edge: Line, gap: Line) -> Element | None:
        """One wall is easier to work with than two in a row."""
        for wall in self._own_walls(room):
            line = on_level(wall)
            if _lies_on(line, edge) and line.gap_to(gap) <= NEAR:
                places = [0, line.length, *(line.locate(end)[0] for end in (gap.start, gap.end))]
                self._trim(wall, (min(places), max(places)))
                return self._around.element(wall.key, "Wall")
        return None

    def _add_wall(self, room: Element, line: Line, style: Json, number: int = 0) -> Element | None:
        back = room.frame.inverse()
        name = f"{room.entity.name} Wall {number or self._number_for(room, line)}"
        ends = {"start": stored(back.point(line.start)), "end": stored(back.point(line.end))}
        wall = add_entity(self._draft, name, {"Wall": ends | style}, room.entity)
        return self._around.element(wall.key, "Wall")

    def _number_for(self, room: Element, line: Line) -> int:
        """That of its edge, or where that is taken one that no edge has."""
        scene, edges = self._draft.scene, edges_of(room["polygon"])
        names = {scene.entities[key].name for key in scene.child_keys(room.entity)}
        self._draft.spend(len(edges))
        own = (n for n, edge in enumerate(edges, 1) if _lies_on(line, room.frame.line(edge)))
        numbers = chain(own, count(len(edges) + 1))
        return next(n for n in numbers if f"{room.entity.name} Wall {n}" not in names)

    def _carry(self, wall: Element, old: Line, new: Line | None) -> None:
        line = on_level(wall)
        if new is None or is_stretched(old, new):
            self._openings.hold(wall)
        if new is None:
            self._remove(wall)
        else:
            self._set_ends(wall, carried(line.start, old, new), carried(line.end, old, new))
            if not is_stretched(old, new) and (now := self._around.element(wall.key, "Wall")):
                follow_ends(self._draft, self._around, wall.line, now)

    def _trim(self, wall: Element, span: Span | None) -> None:
        self._openings.hold(wall)
        self._set_ends(wall, *map(on_level(wall).point, span or (0, 0)))

    def _set_ends(self, wall: Element, start: Point, end: Point) -> None:
        if Line(start, end).length <= NEAR:
            self._remove(wall)
            return
        back = wall.frame.inverse()
        ends = {"start": stored(back.point(start)), "end": stored(back.point(end))}
        self._draft.set_trait(self._draft.current(wall.entity), "Wall", ends)

    def _remove(self, wall: Element) -> None:
        """What is in or on it passes to the room, and its openings are then found a home."""
        draft, entity = self._draft, self._draft.current(wall.entity)
        self._openings.hold(wall)
        for child in draft.scene.ordered(draft.scene.child_keys(entity)):
            world = draft.world(child)
            draft.set_world(draft.set_parent(child, draft.scene.parent_of(entity)), world)
        draft.remove(entity)

    def _undouble(self, key: int) -> None:
        """Where a wall has come to stand in another, that of a sharing room gives way."""
        wall = self._around.element(key, "Wall")
        twins = [twin.key for twin, _ in twins_of(wall, self._around)] if wall else []
        for twin in twins:
            if self._give_way(twin, key) is None:
                for rest in self._give_way(key, twin) or ():
                    self._undouble(rest)

    def _give_way(self, key: int, to: int) -> list[int] | None:
        """The walls that were split off it, or None if it needn't give way."""
        wall, other = self._around.element(key, "Wall"), self._around.element(to, "Wall")
        parent = self._draft.scene.parent_of(wall.entity) if wall else None
        room = self._around.element(parent.key, "Zone") if parent else None
        if not (wall and other and room and room["shareWalls"]):
            return None
        line = on_level(wall)
        if not (shared := line.shared_span(on_level(other), self._slack(other))):
            return []
        first, *rest = list(gaps_in((0, line.length), [shared])) or [(0, 0)]
        self._trim(wall, first)
        elements = (Line(line.point(low), line.point(high)) for low, high in rest)
        added = (self._add_wall(room, element, self._style(wall)) for element in elements)
        return [element.key for element in added if element]


def _lies_on(line: Line, edge: Line) -> bool:
    return max(edge.distance(line.start), edge.distance(line.end)) <= 5 * NEAR
