"""The plot, the storeys and the rooms of a building."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from editor_backend.errors import coded
from editor_backend.scene.building import enclosure
from editor_backend.scene.building.bays import with_bays
from editor_backend.scene.building.elements.kind import (
    Breach,
    ElementKind,
    ElementShape,
    Finish,
    Measures,
    Recipe,
    ShapePart,
    box_around,
)
from editor_backend.scene.building.elements.stair import wells_in
from editor_backend.scene.building.plane import ALONE, NEAR, Box, Line, Point, Polygon, edges_of

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood

# A stair that comes up to within this of a Zone opens it, as it does the slab there.
_WELL_DEPTH = 0.2
# A file may leave this much between two Levels, for the floor.
_THICKEST_FLOOR = 0.45


class AreaRecipe(Recipe, frozen=True):
    role: str
    polygon: Polygon
    finish: Finish
    wells: tuple[Polygon, ...] = ()
    # Where its name goes on a plan, and its net area.
    label: tuple[Point, float] | None = None

    def build(self) -> ElementShape:
        from editor_backend.scene.building import solids

        area = solids.Region.even_odd([self.polygon]) - solids.covered_by(self.wells)
        part = ShapePart(self.role, solids.surface(area), self.finish, is_solid=False)
        return ElementShape((part,), self.polygon, self.label)


class Site(ElementKind):
    is_built_in = False

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe:
        return AreaRecipe("site", element["polygon"], Finish(0x3B4049))

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        from editor_backend.scene.building import regions

        polygon = element["polygon"]
        area = regions.region(polygon).area
        return {"area": area * scale.floor, "perimeter": scale.perimeter(polygon)}


class Building(ElementKind):
    is_built_in = False


class Level(ElementKind):
    spec = ("height",)
    home = "Building"
    is_built_in = False

    def breaches(self, element: Element, around: Neighbourhood) -> Iterator[Breach]:
        stack = [] if element.level == ALONE else around.beside(element)
        for below, level in pairwise(stack):
            top, floor = top_of_level(below), level.frame.floor
            if level.key == element.key and not -NEAR < floor - top <= _THICKEST_FLOOR:
                words = (
                    f"its floor is at y {floor:g}, but {below.entity.title} reaches up to {top:g}"
                )
                yield Breach("levels", element.key, words, (below.key,))

    def dependants(self, element: Element, around: Neighbourhood) -> Iterator[int]:
        yield from (level.key for level in around.beside(element))
        for trait in ("Zone", "Door", "Window"):
            yield from around.index.on_level(element.key, trait)


def top_of_level(level: Element) -> float:
    return level.frame.height(level["height"])


class Zone(ElementKind):
    required = ("polygon",)
    needs = "Zone needs a polygon"
    spec = ("polygon", "color", "outdoor")
    home = "Level"
    shapes_nearby = ("Zone",)

    def reach(self, element: Element) -> Iterable[Box]:
        return [box_around(element, element["polygon"], NEAR)]

    def breaches(self, element: Element, around: Neighbourhood) -> Iterator[Breach]:
        if not enclosure.is_room(element, around):
            return
        for other in enclosure.rooms_near(element, around):
            if enclosure.overlaps_in_part(element, other):
                words = f"it overlaps {other.entity.title}. Rooms may adjoin, or lie one in another"
                yield Breach("floor", element.key, words, (other.key,))
        if element["outdoor"]:
            return
        top = enclosure.top_of_room(element, around)
        for edge in edges_of(enclosure.outline_of(element)):
            if gaps := enclosure.gaps_along(element, edge, around):
                words = coded(
                    "room_open",
                    f"the room is open {_spelled(gaps[0])}. mergeRooms opens a room to the next",
                    where=_spelled(gaps[0]),
                )
                yield Breach("closed", element.key, words)
            elif gaps := enclosure.gaps_along(element, edge, around, top):
                words = (
                    f"the wall {_spelled(gaps[0])} is lower than the room's Zone.height, {top:g}"
                )
                yield Breach("closed to its height", element.key, words)

    def dependants(self, element: Element, around: Neighbourhood) -> Iterator[int]:
        yield from (zone.key for zone in around.near(element, "Zone"))

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe:
        from editor_backend.scene.building import floor_areas

        wells = tuple(sorted(wells_in(element, -_WELL_DEPTH, around)))
        label = floor_areas.ZoneFloor(element, around).label()
        polygon = with_bays(element, around)
        return AreaRecipe("zone", polygon, Finish(element["color"]), wells, label)

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        from editor_backend.scene.building.floor_areas import ZoneFloor

        floor = ZoneFloor(element, around)
        return {
            "area": floor.gross.area * scale.floor,
            "netArea": floor.net.area * scale.floor,
            "wallArea": floor.wall_area(scale),
            "perimeter": scale.perimeter(with_bays(element, around)),
            "volume": floor.gross.area * floor.height * scale.volume,
        }


def _spelled(line: Line) -> str:
    start, end = (f"[{round(x, 4) + 0:g},{round(z, 4) + 0:g}]" for x, z in (line.start, line.end))
    return f"from {start} to {end}"
