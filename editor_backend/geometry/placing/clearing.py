"""Finds the nearest spot on a floor where a thing is wholly held up and goes into nothing."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from editor_backend.geometry.footprints import (
    MARGIN,
    cover,
    footprint,
    highest_over,
    places_for,
    points_between,
    treads_of,
)
from editor_backend.geometry.index import Space
from editor_backend.geometry.nearby import bodies_in, without_painted_floors
from editor_backend.geometry.nodes import Body
from editor_backend.geometry.placing.floors import Floor, is_wide
from editor_backend.mesh import Array
from editor_backend.scene.transforms import Vector

# How far from the wanted point a spot may be, besides twice the thing's own size.
_REACH = 8
# Anything lower than this is a rug, and can be stood on.
_RUG = 0.06
# Anything taller than this may be a wall, behind which nothing was meant to land.
_SCREEN = 1.5
_DOORWAY = 0.8
# Gaps between tiles up to this wide are floor.
_SEAM = 0.1
# A thing is a stack of boxes, divided at these heights, so that a tree's crown clears a hedge.
_BAND_HEIGHTS = (1.0, 2.0)
# A building's points stay round numbers.
_GRID = 0.25
ROOM_HEIGHT = 2.0


class Band(NamedTuple):
    """The rectangle that a thing takes about its pivot, from and to a height above its foot."""

    rectangle: Array
    low: float
    high: float


class Spot(NamedTuple):
    """`point` is on the floor, under the pivot. `on` is None on a bare floor."""

    point: Vector
    on: Body | None


def bands_of(corners: Array) -> list[Band]:
    bottom, top = corners[..., 1].min(), corners[..., 1].max()
    height = float(top - bottom)
    bands = []
    for low, high in pairwise([0, *(at for at in _BAND_HEIGHTS if at < height), height]):
        points = points_between(corners, bottom + low, bottom + high + 1e-9).reshape(-1, 2)
        if len(points):
            rectangle = np.concatenate([points.min(0), points.max(0)])
            bands.append(Band(rectangle, low, max(high, 0.01)))
    return bands


def bands_of_part(points: Array, margin: float = 0.75 * _GRID) -> list[Band]:
    """A building's part takes a room's height, and a margin in which to be moved onto the grid."""
    margins = np.repeat((-margin, margin), 2)
    rectangle = np.concatenate([points.min(0)[::2], points.max(0)[::2]])
    return [Band(rectangle + margins, 0, ROOM_HEIGHT)]


def on_grid(value: float) -> float:
    return round(value / _GRID) * _GRID


def find_spot(
    spaces: list[Space], floors: list[Floor], bands: list[Band], *, keeps_doorways: bool
) -> Spot | None:
    """What doesn't fit on a table goes on the floor below, but never through a floor."""
    for floor in floors:
        clearing = Clearing(spaces, floor, bands)
        ground = clearing.ground()
        if (spot := clearing.spot(ground, keeps_doorways=keeps_doorways)) or is_wide(ground):
            return spot
    return None


class Clearing:
    """One floor, and what stands on it near the wanted point."""

    def __init__(self, spaces: list[Space], floor: Floor, bands: list[Band]) -> None:
        self._floor, self._bands = floor, bands
        x, self._height, z = floor.point
        self._wanted = shapely.Point(x, z)
        size = float(np.ptp(bands[0].rectangle.reshape(2, 2), axis=0).max())
        reach = _REACH + 2 * size
        self._window: Geometry = shapely.box(x - reach, z - reach, x + reach, z + reach)
        if floor.area is not None:
            self._window = shapely.intersection(self._window, floor.area)
        # On a slope the floor itself is higher and lower around the point.
        self._slack = min(_RUG, bands[-1].high / 2) + floor.slope * size
        self._low, self._high = self._height - self._slack, self._height + self._slack
        top = max(self._high, self._height + bands[-1].high)
        near = bodies_in(spaces, (x - reach, self._low, z - reach, x + reach, top, z + reach))
        self._avoided = floor.rooms_to_avoid(near)
        self._bodies = without_painted_floors(near)
        self._treads = {
            body: treads_of(body) for body in self._bodies if body.box()[1] <= self._high
        }
        self._obstacles = [self._obstacles_in(band) for band in bands]

    def _obstacles_in(self, band: Band) -> dict[Body, Geometry]:
        low = max(self._high + 1e-6, self._height + band.low)
        high = max(low, self._height + band.high - 1e-6)
        reaching = (b for b in self._bodies if b.box()[4] >= low and b.box()[1] <= high)
        return {body: footprint(body, low, high) for body in reaching}

    def ground(self) -> Geometry:
        """The floor that can be reached from the wanted point without going through a wall."""
        ground = self._window
        if not self._floor.is_bare:
            covers = [cover(body, its, self._low, self._high) for body, its in self._treads.items()]
            joined = shapely.buffer(shapely.union_all(covers), _SEAM / 2, join_style="mitre")
            trimmed = shapely.buffer(joined, -_SEAM / 2 - MARGIN, join_style="mitre")
            ground = shapely.intersection(ground, trimmed)
        if self._floor.avoids_rooms or self._floor.area is not None:
            return shapely.difference(ground, self._avoided)
        parts = shapely.get_parts(shapely.difference(ground, shapely.union_all([*self._screens()])))
        return min(parts, key=self._wanted.distance, default=ground)

    def _screens(self) -> Iterator[Geometry]:
        for body, area in self._obstacles[0].items():
            is_tall = body.box()[4] > self._height + _SCREEN
            if body.role == "wall" or (is_tall and not self._wanted.within(area)):
                yield area

    def spot(self, ground: Geometry, *, keeps_doorways: bool) -> Spot | None:
        taken = list(self._obstacles[0].values())
        if keeps_doorways:
            doors = (area for body, area in self._obstacles[0].items() if body.role == "leaf")
            taken += (shapely.buffer(area, _DOORWAY) for area in doors)
        free = shapely.difference(ground, shapely.union_all(taken))
        places = places_for(self._bands[0].rectangle, free)
        for band, obstacles in zip(self._bands[1:], self._obstacles[1:], strict=True):
            if obstacles and not shapely.is_empty(places):
                around = shapely.buffer(shapely.envelope(places), 2 * np.abs(band.rectangle).max())
                free = shapely.difference(around, shapely.union_all(list(obstacles.values())))
                places = shapely.intersection(places, places_for(band.rectangle, free))
        if shapely.is_empty(places):
            return None
        x, z = shapely.get_coordinates(shapely.shortest_line(places, self._wanted))[0].round(3)
        return self._standing_at(float(x), float(z))

    def _standing_at(self, x: float, z: float) -> Spot:
        foot = shapely.buffer(shapely.box(*(self._bands[0].rectangle + np.array((x, z) * 2))), 1e-6)
        tops: dict[Body, float] = {}
        for body, treads in self._treads.items():
            heights = treads[..., 1]
            level = treads[(heights.min(1) <= self._high) & (heights.max(1) >= self._low)]
            if self._low <= (top := highest_over(level, foot)) <= self._high + _RUG:
                tops[body] = round(top, 6)
        on = max(tops, key=lambda body: (tops[body], body.solid), default=None)
        return Spot((x, tops[on] if on else self._height, z), on)
