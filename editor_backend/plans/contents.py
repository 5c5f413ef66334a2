"""A storey's rooms, doors and windows, as both its plan and its schedule give them."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import shapely

from editor_backend.jsontext.values import dig
from editor_backend.plans import flat
from editor_backend.plans.flat import Flat
from editor_backend.plans.storeys import Storey, WorldElement
from editor_backend.scene.building.element import Scale, elements_in
from editor_backend.scene.building.measures import measure
from editor_backend.scene.building.plane import Line, Point, box_of
from editor_backend.scene.transforms import transform_point
from editor_backend.scene.view import View, identity

# In metres. A hole whose bottom is lower than this is a doorway.
_THRESHOLD = 0.2
# How far to either side of an opening its rooms are looked for.
_BESIDE = 0.1


class Room(NamedTuple):
    element: WorldElement

    @property
    def net_area(self) -> float:
        label = self.element.shape.label
        return label[1] * Scale(self.element.matrix).floor if label else 0

    @property
    def is_outdoor(self) -> bool:
        return dig(self.element.traits, ("Zone", "outdoor")) is True


class WorldOpening(NamedTuple):
    """A door or a window as a plan shows it.

    `line` runs from jamb to jamb, and `tag` is such as D1 or W2. `cutout` reaches through the wall,
    and `gap` is the part of that which is in the wall.
    """

    element: WorldElement
    kind: Literal["door", "window"]
    line: Line
    cutout: Flat
    gap: Flat
    width: float
    sill: float
    height: float
    tag: str = ""

    @property
    def depth(self) -> float:
        return self.gap.area / self.width

    def beside(self, side: int, distance: float) -> Point:
        """A point in front of its middle, on the side 1 or -1."""
        return self.line.point(self.line.length / 2, side * (self.depth / 2 + distance))


class Contents:
    def __init__(self, view: View, storey: Storey) -> None:
        self.view, self.storey = view, storey

    @cached_property
    def rooms(self) -> list[Room]:
        return [Room(zone) for zone in self.storey.having("Zone")]

    @cached_property
    def openings(self) -> list[WorldOpening]:
        counts, tagged = Counter[str](), []
        for opening in self._openings():
            counts[opening.kind] += 1
            tagged.append(opening._replace(tag=f"{opening.kind[0].upper()}{counts[opening.kind]}"))
        return tagged

    @cached_property
    def _room_tree(self) -> shapely.STRtree:
        return shapely.STRtree([room.element.footprint for room in self.rooms])

    def room_beside(self, opening: WorldOpening, side: int) -> Room | None:
        """The room on one side of an opening. Where one lies in another, it is the smallest."""
        found = self._room_tree.query(shapely.Point(opening.beside(side, _BESIDE)), "within")
        rooms = (self.rooms[number] for number in found.tolist())
        return min(rooms, key=lambda room: room.element.footprint.area, default=None)

    def _openings(self) -> Iterator[WorldOpening]:
        # A wall that its openings fill has no shape, so `having` would leave it out.
        walls = {identity(e.target): e for e in self.storey.elements if "Wall" in e.traits}
        for element in self.storey.elements:
            parent = self.view.parent(element.target)
            wall = walls.get(identity(parent)) if parent else None
            if wall and (opening := self._framed(element, wall) or self._mounted(element, wall)):
                yield opening

    def _framed(self, element: WorldElement, wall: WorldElement) -> WorldOpening | None:
        """The opening of a Door or a Window, placed by its frame."""
        if element.traits.keys().isdisjoint(("Door", "Window")) or not element.shape.parts:
            return None
        bottom, top = element.heights
        jambs = flat.polygons_in(element.section((bottom + top) / 2, "frame"))
        if len(jambs) != 2:
            return None
        cutout = flat.shadow(element.corners("frame"))
        # An opening as high as its wall leaves nothing of that to see from above.
        gap = cutout & wall.footprint
        gap = gap if gap.area > cutout.area / 2 else cutout
        line = _across(Line(*((jamb.centroid.x, jamb.centroid.y) for jamb in jambs)), gap)
        kind: Literal["door", "window"] = "door" if "Door" in element.traits else "window"
        width = measure(self.view, element.target).get("length", line.length)
        sill = bottom - self.storey.floor
        return WorldOpening(element, kind, line, cutout, gap, width, sill, top - bottom)

    def _mounted(self, element: WorldElement, wall: WorldElement) -> WorldOpening | None:
        """The opening of a model that cuts a hole, as Pascal's doors and windows do."""
        values = next(
            (v for kind, v in elements_in(element.traits) if kind.name == "WallMount"), {}
        )
        corners = [transform_point(element.matrix, (x, y, 0)) for x, y in values.get("hole", ())]
        if not corners:
            return None
        seen_from_above, heights = [(x, z) for x, _, z in corners], [y for _, y, _ in corners]
        start = max(seen_from_above, key=lambda point: math.dist(point, seen_from_above[0]))
        along = Line(start, max(seen_from_above, key=lambda point: math.dist(point, start)))
        gap = shapely.Polygon(along.band(1)) & wall.footprint
        if not gap.area:
            return None
        sill, height = max(min(heights) - self.storey.floor, 0), max(heights) - min(heights)
        kind: Literal["door", "window"] = "door" if sill < _THRESHOLD else "window"
        line = _across(along, gap)
        cutout = shapely.Polygon(line.band(gap.area / line.length / 2 + 0.01))
        return WorldOpening(element, kind, line, cutout, gap, line.length, sill, height)


def _across(along: Line, gap: Flat) -> Line:
    """The line through the middle of a gap, from end to end."""
    start, near, end, far = box_of(map(along.locate, flat.points_of(gap)))
    return Line(along.point(start, (near + far) / 2), along.point(end, (near + far) / 2))
