"""The heights that Pascal works out by itself, and that its files therefore leave out.

What stands on a slab is raised onto it, a stair is stretched to reach the next floor, and a level
with no height is as high as what is in it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import shapely

from editor_backend.exchange.pascal.nodes import PascalNode
from editor_backend.scene.building.plane import Line, Span, rectangle
from editor_backend.scene.schema.building import LEVEL_HEIGHT
from editor_backend.scene.transforms import tidy

# As a `supportSlabId`, it keeps a thing off every slab.
_GROUND = "ground"
# In a level with no height, a wall that ends this near the top is taken to reach it.
_NEAR_THE_TOP = 0.2
_SAMPLES_ALONG_A_WALL = 20


def elevation_of(slab: PascalNode) -> float:
    return float(slab.number("elevation", 0.05))


def thickness_of(slab: PascalNode) -> float:
    """Without one of its own, a slab reaches down to the floor."""
    elevation = elevation_of(slab)
    return float(slab.number("thickness", elevation if elevation > 0 else 0.05))


def is_landing(segment: PascalNode) -> bool:
    return segment.data.get("segmentType") == "landing"


def segments_of(stair: PascalNode) -> list[PascalNode]:
    return [child for child in stair.children if child.type == "stair-segment"]


def stated_rise(segment: PascalNode) -> float:
    return float(segment.number("height", 0 if is_landing(segment) else 2.5))


class _Slabs:
    """The slabs of one level."""

    def __init__(self, level: PascalNode | None) -> None:
        children = level.children if level and level.type == "level" else []
        self.all = [child for child in children if child.type == "slab" and child.outline()]
        self._tree = shapely.STRtree([_area_of(slab) for slab in self.all])

    def under(self, place: shapely.Geometry) -> list[PascalNode]:
        return [self.all[index] for index in self._tree.query(place, "intersects")]

    def named(self, guid: object) -> PascalNode | None:
        return next((slab for slab in self.all if slab.guid == guid), None)


def _area_of(slab: PascalNode) -> shapely.Geometry:
    outline = slab.outline()
    rings = (ring for ring in (outline["polygon"], *outline.get("holes", ())) if len(ring) > 2)
    whole, *holes = [shapely.Polygon(ring).buffer(0) for ring in rings] or [shapely.Polygon()]
    return whole.difference(shapely.union_all(holes)) if holes else whole


class Heights:
    """Every height is measured from the floor of the node's level."""

    def __init__(self, nodes: Sequence[PascalNode]) -> None:
        self._slabs: dict[PascalNode | None, _Slabs] = {}
        self._storeys: dict[PascalNode | None, float] = {}
        levels = [node for node in nodes if node.type == "level"]
        self._is_old_file = any(level.number("height") is None for level in levels)
        # How far each level's floor is above its building, and below the next floor.
        self.floors: dict[PascalNode, float] = {}
        self._to_next_floor: dict[PascalNode | None, float] = {}
        highest: dict[PascalNode | None, PascalNode] = {}
        ordinals = {level: level.number("level", 0) for level in levels}
        for _, peers in groupby(sorted(levels, key=ordinals.__getitem__), ordinals.__getitem__):
            beneath = dict(highest)
            for level in peers:
                floor = level.number("baseElevation", 0)
                if lower := beneath.get(level.parent):
                    self._to_next_floor[lower] = self.storey(lower) + floor
                    floor += self.floors[lower] + self.storey(lower)
                self.floors[level], highest[level.parent] = floor, level

    def _slabs_beside(self, node: PascalNode) -> _Slabs:
        if node.parent not in self._slabs:
            self._slabs[node.parent] = _Slabs(node.parent)
        return self._slabs[node.parent]

    def storey(self, level: PascalNode | None) -> float:
        """A level's height."""
        if level is None or level.type != "level":
            return LEVEL_HEIGHT
        if level not in self._storeys:
            stated = level.number("height")
            self._storeys[level] = self._highest_in(level) if stated is None else stated
        return self._storeys[level]

    def _highest_in(self, level: PascalNode) -> float:
        tops = []
        for child in level.children:
            height = child.number("height") if child.type in ("wall", "ceiling") else 0
            if height is None:
                height = LEVEL_HEIGHT
            elif child.type == "wall":
                height += max(self.support(child), 0)
            tops.append(tidy(height))
        return max((top for top in tops if top > 0), default=LEVEL_HEIGHT)

    def support(self, node: PascalNode) -> float:
        """The top of the slab on which a wall, a fence, an item or a stair stands, or else 0."""
        slabs, wanted = self._slabs_beside(node), node.data.get("supportSlabId")
        if not slabs.all or wanted == _GROUND:
            return 0
        if node.type == "fence":
            return elevation_of(slab) if (slab := slabs.named(wanted)) else 0
        if node.type == "wall":
            return _carrying_wall(node, slabs, slabs.named(wanted))
        if node.read("asset.attachTo", str):
            return 0
        under = slabs.under(_footprint(node))
        return max(map(elevation_of, [s for s in under if s.guid == wanted] or under), default=0)

    def span(self, wall: PascalNode) -> Span:
        """The bottom and the top of a wall or a fence."""
        bottom = self.support(wall) + wall.number("supportOffset", 0)
        height = wall.number("height", 1.8 if wall.type == "fence" else None)
        level, storey = wall.parent, self.storey(wall.parent)
        foot = self.measured_from(wall, bottom)
        if wall.type == "wall" and level in self.floors and level.number("height") is None:
            top = foot + (LEVEL_HEIGHT if height is None else height)
            return bottom, storey if abs(storey - top) < _NEAR_THE_TOP else top
        return bottom, storey if height is None else foot + height

    @staticmethod
    def measured_from(wall: PascalNode, bottom: float) -> float:
        """Where its `height` starts. A wall in a sunken floor grows down, and keeps its top."""
        is_rigid = wall.type == "fence" or wall.data.get("supportSlabId") == _GROUND
        return bottom if is_rigid else max(bottom, 0)

    def _deck(self, stair: PascalNode) -> PascalNode | None:
        return self._slabs_beside(stair).named(stair.data.get("deckSlabId"))

    def _stated_total(self, stair: PascalNode) -> float | None:
        """Older files have the default, where newer ones have nothing."""
        total: float | None = stair.number("totalRise")
        return None if total == LEVEL_HEIGHT and self._is_old_file else total

    def total_rise(self, stair: PascalNode) -> float:
        if (total := self._stated_total(stair)) is not None:
            return total
        floor, deck = (
            self._to_next_floor.get(stair.parent, self.storey(stair.parent)),
            self._deck(stair),
        )
        foot = self.support(stair) + stair.triple("position")[1]
        return float((elevation_of(deck) if deck else floor) - foot)

    def rises(self, stair: PascalNode) -> dict[PascalNode, float]:
        """How much each of its segments rises. The flights share what it has to reach."""
        rises = {segment: stated_rise(segment) for segment in segments_of(stair)}
        if self._stated_total(stair) is not None and not self._deck(stair):
            return rises
        total = self.total_rise(stair)
        flights = {segment: rise for segment, rise in rises.items() if not is_landing(segment)}
        stated = sum(flights.values())
        wanted = total - (sum(rises.values()) - stated)
        if stated > 0 and wanted > 0:
            rises |= {flight: tidy(rise * wanted / stated) for flight, rise in flights.items()}
        return rises


def _carrying_wall(wall: PascalNode, slabs: _Slabs, preferred: PascalNode | None) -> float:
    """The elevation that carries most of it. Between two floors, it stands on the lower."""
    if not (ends := wall.ends()):
        return 0
    line, half = Line(ends["start"], ends["end"]), wall.number("thickness", 0.1) / 2
    carried = Counter[float]()
    for step in range(_SAMPLES_ALONG_A_WALL):
        along = line.length * (step + 0.5) / _SAMPLES_ALONG_A_WALL
        faces = [slabs.under(shapely.Point(line.point(along, side))) for side in (-half, half)]
        if preferred and any(preferred in under for under in faces):
            return elevation_of(preferred)
        if tops := [max(map(elevation_of, under)) for under in faces if under]:
            carried[min(tops)] += 1
    return max(carried, key=lambda elevation: (carried[elevation], elevation), default=0)


def _footprint(node: PascalNode) -> shapely.Geometry:
    """An item's, or that of a stair's first segment. Merely touching a slab doesn't count."""
    if node.type == "item":
        (width, _, depth), scale = node.triple("asset.dimensions", 1), node.triple("scale", 1)
        width, depth, turn = (
            abs(width * scale[0]),
            abs(depth * scale[2]),
            node.triple("rotation")[1],
        )
        middle = 0.0
    else:
        first = next(iter(segments_of(node)), node)
        width, depth = first.number("width", 1), first.number("length", 3)
        turn, middle = node.number("rotation", 0), depth / 2
    x, _, z = node.triple("position")
    across = Line((x, z), (x + math.cos(turn), z - math.sin(turn)))
    u, v = (max(size / 2 - 0.01, 0.001) for size in (width, depth))
    return shapely.Polygon([across.point(*p) for p in rectangle(-u, middle - v, u, middle + v)])
