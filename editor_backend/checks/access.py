"""Advice on rooms and storeys that nobody can get to.

Walls divide a storey's floor into regions. A doorway is a gap in its wall, so it joins two
regions into one, and a stair joins a region to one on another storey. Furniture doesn't count.
"""

from collections.abc import Iterator

import shapely

from editor_backend.checks.inspection import Inspection
from editor_backend.checks.problem import Problem, quoted
from editor_backend.plans import flat
from editor_backend.plans.flat import Flat
from editor_backend.plans.storeys import House, Storey, WorldElement

# In metres: the narrowest gap to pass, and the heights at which it has to be open.
_NARROWEST = 0.4
_BODY_HEIGHTS = (0.45, 1.4)
# A floor this near to the ground or to a stair's end is reached from there.
_STRIDE = 0.45
# A storey, and the number of one of its regions.
Region = tuple[Storey, int]


class _DividedStorey:
    """The regions of one storey. Region 0 is the one around the outside."""

    def __init__(self, storey: Storey) -> None:
        self.storey, self.rooms = storey, storey.having("Zone")
        shut = [storey.walls_at(height) for height in _BODY_HEIGHTS]
        shut += (window.footprint for window in storey.having("Window"))
        barriers = flat.grown(flat.united(shut), _NARROWEST / 2)
        everything = [barriers, *(e.footprint for e in storey.having("Zone", "Stair"))]
        around = shapely.GeometryCollection([*everything, shapely.Point(0, 0)]).envelope.buffer(50)
        regions = flat.polygons_in(around - barriers)
        self.regions = sorted(regions, key=lambda region: -region.envelope.area)
        self._tree = shapely.STRtree(self.regions)

    def under(self, area: Flat) -> set[Region]:
        """The regions that have more than a sliver of it."""
        near = self._tree.query(area).tolist()
        shares = {number: (self.regions[number] & area).area for number in near}
        least = max(shares.values(), default=0) / 10
        return {(self.storey, number) for number, share in shares.items() if share > least}

    def is_sealed(self, room: WorldElement) -> bool:
        """Whether its regions all end inside it."""
        inside, regions = flat.grown(room.footprint, _NARROWEST / 2), self.under(room.footprint)
        return bool(regions) and all(inside.contains(self.regions[n]) for _, n in regions)


def unreachable_places(inspection: Inspection) -> Iterator[Problem]:
    for house in inspection.houses:
        if any(storey.having("Zone", "Door") for storey in house.storeys):
            if inspection.is_late():
                return
            yield from _of_house(house)


def _of_house(house: House) -> Iterator[Problem]:
    floors = list(map(_DividedStorey, house.storeys))
    stairs = list(_stairs(floors))
    # One comes in at the storey nearest to the ground, and at any other that is about as high.
    entrance = min((storey.floor for storey in house.storeys), key=lambda y: abs(y - house.ground))
    reached = {(s, 0) for s in house.storeys if abs(s.floor - entrance) <= _STRIDE}
    while more := [ends for ends in stairs if ends & reached and not ends <= reached]:
        reached.update(*more)
    for floor in floors:
        storey = floor.storey
        is_reached = any(own is storey for own, _ in reached)
        if storey.level and not is_reached and storey.having("Zone", "Door"):
            message = f"No stair that one can get to leads to {quoted(storey.level)}."
            yield Problem("unreachable", message, storey.level)
        for room in floor.rooms:
            regions = floor.under(room.footprint)
            if floor.is_sealed(room) and not any(ends & regions for ends in stairs):
                yield Problem("no_door", f"{quoted(room.target)} has no door.", room.target)
            elif is_reached and regions and regions.isdisjoint(reached):
                message = f"No way leads from outside to {quoted(room.target)}."
                yield Problem("unreachable", message, room.target)


def _stairs(floors: list[_DividedStorey]) -> Iterator[set[Region]]:
    """For each stair that goes from one floor to another, the regions at its two ends."""

    def at(height: float, area: Flat) -> set[Region]:
        level = (floor for floor in floors if abs(floor.storey.floor - height) <= _STRIDE)
        return {region for floor in level for region in floor.under(area)}

    for stair in (stair for floor in floors for stair in floor.storey.having("Stair")):
        if stair.treads:
            foot, head = at(stair.heights[0], stair.treads[0].area), at(*stair.treads[-1])
            if foot and head:
                yield foot | head
