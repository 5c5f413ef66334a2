"""Draws what a storey is built of: floors, walls, doors, windows and stairs."""

import math
from collections.abc import Iterator
from functools import cached_property

import shapely

from editor_backend.plans import flat
from editor_backend.plans.contents import Contents, WorldOpening
from editor_backend.plans.drawing import (
    GREY,
    INK,
    PAPER,
    Arc,
    Area,
    Label,
    Mark,
    Pen,
    Stroke,
    areas,
    strokes,
)
from editor_backend.plans.flat import Flat
from editor_backend.plans.storeys import WorldElement
from editor_backend.scene.building.plane import Line, Point

# A plan shows the storey cut at this height, in metres, and seen from above.
CUT_HEIGHT = 1.2
DRAWN_TRAITS = frozenset(("Wall", "Zone", "Slab", "Stair", "Fence", "Roof"))
_LEAF, _JAMB = 0.04, 0.05

_ROOM = Pen("Rooms", 0, fill="#f6f4ef")
_ROOM_EDGE = Pen("Rooms", 0.13, GREY, is_dashed=True)
_FLOOR_EDGE = Pen("Floors", 0.18, GREY)
_WELL = Pen("Floors", 0.18, fill=PAPER)
_OVERHEAD = Pen("Roofs", 0.13, GREY, is_dashed=True)
_CUT_WALL = Pen("Walls", 0.35, fill="#33363b")
_LOW_WALL = Pen("Walls", 0.25, fill=PAPER)
_RAILING = Pen("Railings", 0.18, fill=PAPER)
_DOOR, _SWING = Pen("Doors", 0.18, fill=PAPER), Pen("Doors", 0.13, GREY)
_WINDOW = Pen("Windows", 0.18, fill=PAPER)
_TREAD = Pen("Stairs", 0.18, fill=PAPER)
_HIGH_TREAD = Pen("Stairs", 0.13, GREY, PAPER, is_dashed=True)
_ARROW = Pen("Stairs", 0.18, fill=INK)


class Structure:
    """What a storey is built of. `arriving` are the stairs that come up to it from below."""

    def __init__(self, contents: Contents, arriving: list[WorldElement]) -> None:
        self.contents, self.storey, self.arriving = contents, contents.storey, arriving

    @cached_property
    def walls(self) -> Flat:
        """What its walls of any height cover, with their openings filled in."""
        gaps = (opening.gap for opening in self.contents.openings)
        return flat.united([*(wall.footprint for wall in self.storey.having("Wall")), *gaps])

    @cached_property
    def slabs(self) -> Flat:
        return flat.united(slab.footprint for slab in self.storey.having("Slab"))

    @cached_property
    def wells(self) -> Flat:
        """Where the floor is open to a stair from below."""
        stairs = flat.united(stair.footprint for stair in self.arriving)
        return flat.without_slivers(stairs - self.slabs, 0.02)

    @cached_property
    def extent(self) -> Flat:
        """All that its elements cover."""
        others = self.storey.having(*DRAWN_TRAITS - {"Wall"})
        return flat.united([self.walls, *(element.footprint for element in others)])

    @cached_property
    def swings(self) -> Flat:
        return flat.united(flat.area_within(door.swing) for door in self.storey.having("Door"))

    @cached_property
    def in_the_way(self) -> list[Flat]:
        """What a room's name should keep clear of."""
        stairs = (stair.footprint for stair in self.storey.having("Stair"))
        return [*flat.polygons_in(self.swings), self.wells, *stairs]

    def floors(self) -> Iterator[Mark]:
        rooms = [room.element.footprint for room in self.contents.rooms]
        for room in rooms:
            yield from areas(_ROOM, room)
        built = flat.grown(self.walls, 0.01)
        if not self.slabs.is_empty:
            yield from strokes(_FLOOR_EDGE, self.slabs.boundary - built)
            built |= self.slabs.boundary.buffer(0.01)
        open_edges = flat.united(room.boundary for room in rooms if not room.is_empty) - built
        yield from strokes(_ROOM_EDGE, shapely.line_merge(open_edges))
        for roof in self.storey.having("Roof"):
            yield from areas(_OVERHEAD, roof.footprint)

    def stairs(self, millimetre: float) -> Iterator[Mark]:
        """A flight from below shows through its well. What is above the cut is dashed."""
        yield from areas(_WELL, self.wells)
        for stair in self.arriving:
            for tread in stair.treads:
                yield from areas(_TREAD, tread.area & self.wells)
            seen = flat.lines_in(stair.walking_line & self.wells)
            if (path := max(seen, key=len, default=None)) and not self.storey.having("Stair"):
                yield from _arrow(path[::-1], "DN", millimetre)
        for stair in self.storey.having("Stair"):
            for tread in reversed(stair.treads):
                is_cut_off = tread.height > self.storey.floor + CUT_HEIGHT + 0.1
                yield from areas(_HIGH_TREAD if is_cut_off else _TREAD, tread.area)
            post = stair.footprint - flat.united(tread.area for tread in stair.treads)
            yield from areas(_RAILING, flat.without_slivers(post, 0.01))
            yield from areas(_RAILING, flat.shadow(stair.corners("railing")))
            yield from _arrow(flat.points_of(stair.walking_line), "UP", millimetre)

    def walls_and_openings(self) -> Iterator[Mark]:
        """Every opening shows, even a window that is higher than the cut."""
        openings = self.contents.openings
        gaps = flat.united(opening.cutout for opening in openings)
        cut = self.storey.walls_at(min(CUT_HEIGHT, self.storey.height / 2))
        for fence in self.storey.having("Fence"):
            yield from areas(_RAILING, fence.footprint)
        low = self.walls - flat.grown(cut | gaps, 0.001)
        yield from areas(_LOW_WALL, flat.without_slivers(low, 0.006))
        for opening in openings:
            yield from _door(opening) if opening.kind == "door" else _window(opening)
        yield from areas(_CUT_WALL, flat.without_slivers(cut - gaps, 0.002))


def _arrow(path: list[Point], word: str, millimetre: float) -> Iterator[Mark]:
    if len(path) < 2:
        return
    first, last = Line(*path[:2]), Line(path[-1], path[-2])
    yield Stroke(_ARROW, path)
    yield from areas(_ARROW, shapely.Point(path[0]).buffer(0.6 * millimetre, quad_segs=4))
    barbs = [last.point(3 * millimetre, side * 0.9 * millimetre) for side in (-1, 1)]
    yield Area(_ARROW, [[path[-1], *barbs]])
    yield Label(_ARROW, first.point(-3.6 * millimetre), word, 2)


def _jambs(pen: Pen, opening: WorldOpening) -> Iterator[Area]:
    line, width = opening.line, min(_JAMB, opening.width / 4)
    between = line.stretch((width, line.length - width))
    yield from areas(pen, opening.gap - shapely.Polygon(between.band(line.length + opening.depth)))


def _window(opening: WorldOpening) -> Iterator[Mark]:
    pane = flat.shadow(opening.element.corners("pane"))
    yield from areas(_WINDOW, opening.gap)
    yield from areas(_WINDOW, pane if pane.area else shapely.Polygon(opening.line.band(_LEAF / 4)))
    yield from _jambs(_WINDOW, opening)


def _door(opening: WorldOpening) -> Iterator[Mark]:
    swing = opening.element.swing
    yield from areas(_SWING._replace(fill=PAPER), opening.gap)
    yield from _jambs(_DOOR, opening)
    if not swing:
        return
    hinge, tip, latch = swing[0], swing[1], swing[-1]
    leaf = Line(hinge, tip)
    across = math.copysign(_LEAF, leaf.locate(latch)[1])
    yield Area(_DOOR, [[hinge, tip, leaf.point(leaf.length, across), leaf.point(0, across)]])
    # A stretched Level makes the arc an ellipse.
    is_round = math.isclose(leaf.length, math.dist(hinge, latch), rel_tol=1e-3)
    yield Arc(_SWING, hinge, tip, latch) if is_round else Stroke(_SWING, swing[1:])
