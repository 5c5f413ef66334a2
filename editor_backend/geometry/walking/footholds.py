"""Where a walker can stand, worked out a tile at a time as a search comes to it.

The walker is an upright cylinder with a round foot, which hovers a step above the ground.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from editor_backend.geometry.index import Space
from editor_backend.geometry.nearby import bodies_in, without_painted_floors
from editor_backend.geometry.nodes import Body
from editor_backend.geometry.surface import Surface
from editor_backend.geometry.walking.columns import Stretches, stretches_of
from editor_backend.mesh import Array

# A cell, which the search steps between, is two columns wide. A tile has this many each way.
_CELLS = 32
_SLACK = 1e-3
_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
_DIAGONAL = ((1, 1), (1, -1), (-1, 1), (-1, -1))
Cell = tuple[int, int]


class Walker(NamedTuple):
    """`steepest` is a rise per metre."""

    radius: float
    height: float
    step: float
    steepest: float


@dataclass(slots=True, eq=False)
class Foothold:
    cell: Cell
    point: tuple[float, float, float]
    slope: float


class Filled(NamedTuple):
    """A stretch of one column."""

    low: float
    high: float
    slope: float
    body: Body


class _Tile(NamedTuple):
    stretches: Stretches
    bodies: list[Body]


class Footholds:
    def __init__(self, spaces: list[Space], walker: Walker, counts: Callable[[Body], bool]) -> None:
        self._spaces, self.walker, self._counts = spaces, walker, counts
        self.column_width = min(walker.radius / 6, max(0.05, walker.radius / 12))
        self.cell_width = 2 * self.column_width
        self._margin = math.ceil(walker.radius / self.column_width)
        self._size = 2 * (_CELLS + self._margin)
        x, z = np.mgrid[-self._margin : self._margin + 1, -self._margin : self._margin + 1]
        distances = np.hypot(x, z) * self.column_width
        within = distances < walker.radius - 1e-9
        self._around, self._distances = (x * self._size + z)[within], distances[within]
        self._footholds: dict[Cell, list[Foothold]] = {}
        # The heights at which a cell's centre has ground, but no room for the walker.
        self._cramped: dict[Cell, list[float]] = {}
        self._surveyed: set[Cell] = set()
        self._tile = lru_cache(16)(self._make_tile)

    def cell_at(self, x: float, z: float) -> Cell:
        return round(x / self.cell_width), round(z / self.cell_width)

    def at(self, cell: Cell) -> list[Foothold]:
        if (found := self._footholds.get(cell)) is None:
            if (tile := (cell[0] // _CELLS, cell[1] // _CELLS)) not in self._surveyed:
                self._survey(tile)
            found = self._footholds.get(cell, [])
        return found

    def is_cramped(self, cell: Cell, height: float) -> bool:
        self.at(cell)
        reach = self.walker.step + _SLACK
        return any(abs(other - height) <= reach for other in self._cramped.get(cell, ()))

    def next_to(self, start: Foothold) -> Iterator[Foothold]:
        """Those that one step reaches. A crack of one cell is stepped over."""
        x, z = start.cell
        for right, down in _DIAGONAL:
            yield from self._reached(start, (x + right, z + down))
        for right, down in _STRAIGHT:
            cell = x + right, z + down
            if found := self._reached(start, cell):
                yield from found
            elif not self.is_cramped(cell, start.point[1]):
                yield from self._reached(start, (x + 2 * right, z + 2 * down))

    def _reached(self, start: Foothold, cell: Cell) -> list[Foothold]:
        height, step, found = start.point[1], self.walker.step + _SLACK, []
        for other in self.at(cell):
            rise = abs(other.point[1] - height)
            if rise <= step or rise <= max(start.slope, other.slope) * 2.5 * self.cell_width:
                found.append(other)
        return found

    def filled_at(self, x: float, z: float) -> list[Filled]:
        """From the lowest up."""
        (tile_x, at_x), (tile_z, at_z) = (
            divmod(round(value / self.column_width), 2 * _CELLS) for value in (x, z)
        )
        stretches, bodies = self._tile((tile_x, tile_z))
        column = (at_x + self._margin) * self._size + at_z + self._margin
        found = slice(*np.searchsorted(stretches.column, (column, column + 1)))
        values = stretches.low, stretches.high, stretches.slope, stretches.owner
        rows = zip(*(some[found].tolist() for some in values), strict=True)
        return [Filled(low, high, slope, bodies[owner]) for low, high, slope, owner in rows]

    def body_around(self, x: float, ground: float, z: float) -> Body | None:
        """The solid that a walker standing there would be inside. Columns know only surfaces."""
        point = x, ground + self.walker.step + self.column_width, z
        near = (b for b in bodies_in(self._spaces, point * 2) if b.solid and self._counts(b))
        return next((b for b in near if Surface.of(b).contains(np.array([point]))[0]), None)

    def _make_tile(self, tile: Cell) -> _Tile:
        width = self.column_width
        origin = (np.array(tile) * 2 * _CELLS - self._margin) * width
        low, high = origin - width / 2, origin + (self._size - 0.5) * width
        near = bodies_in(self._spaces, (low[0], -np.inf, low[1], high[0], np.inf, high[1]))
        bodies = without_painted_floors(list(filter(self._counts, near)))
        groups = [np.zeros((0, 3, 3))]
        for body in bodies:
            corners = body.corners()
            plan = corners[..., ::2]
            groups.append(corners[((plan.max(1) >= low) & (plan.min(1) <= high)).all(1)])
        owners = np.repeat(np.arange(len(bodies)), np.array([len(g) for g in groups[1:]], int))
        corners, steepest = np.concatenate(groups), self.walker.steepest
        return _Tile(stretches_of(corners, owners, origin, width, self._size, steepest), bodies)

    def _survey(self, tile: Cell) -> None:
        """A cell's foothold is at its centre, or if that has no room, in a column beside it."""
        self._surveyed.add(tile)
        filled = self._tile(tile).stretches
        x, z = (at - self._margin for at in np.divmod(filled.column, self._size))
        in_tile = (np.minimum(x, z) >= 0) & (np.maximum(x, z) < 2 * _CELLS)
        is_ground = in_tile & self._is_ground(filled)
        cells, is_centre = x // 2 * _CELLS + z // 2, (x % 2 == 0) & (z % 2 == 0)
        centres = np.flatnonzero(is_ground & is_centre)
        has_room = self._has_room(filled, centres)
        served = np.bincount(cells[centres[has_room]], minlength=_CELLS**2)
        layers = np.bincount(filled.column[is_ground], minlength=self._size**2)
        others = np.flatnonzero(is_ground & ~is_centre)
        others = others[layers[filled.column[others]] > served[cells[others]]]

        x, z = x + tile[0] * 2 * _CELLS, z + tile[1] * 2 * _CELLS
        slopes = np.where(filled.slope <= self.walker.steepest, filled.slope, 0)

        def rows(chosen: Array) -> Iterator[tuple[int, int, float, float]]:
            return zip(*(v[chosen].tolist() for v in (x, z, filled.high, slopes)), strict=True)

        for at_x, at_z, y, _ in rows(centres[~has_room]):
            self._cramped.setdefault((at_x // 2, at_z // 2), []).append(y)
        chosen = np.concatenate([centres[has_room], others[self._has_room(filled, others)]])
        width, apart = self.column_width, self.walker.height / 2
        for at_x, at_z, y, slope in rows(chosen):
            known = self._footholds.setdefault(cell := (at_x // 2, at_z // 2), [])
            if all(abs(other.point[1] - y) > apart for other in known):
                known.append(Foothold(cell, (at_x * width, y, at_z * width), slope))

    def _is_ground(self, filled: Stretches) -> Array:
        """Level enough, or a bump within a step of what is, and with headroom in its column."""
        is_stacked = np.diff(filled.column, prepend=-1) == 0
        below = np.where(is_stacked, np.roll(filled.footing, 1), -np.inf)
        ceiling = np.where(np.roll(is_stacked, -1), np.roll(filled.low, -1), np.inf)
        has_footing = filled.high - np.maximum(filled.footing, below) <= max(self.walker.step, 0.03)
        return np.asarray(has_footing & (ceiling - filled.high >= self.walker.height - _SLACK))

    def _has_room(self, filled: Stretches, chosen: Array) -> Array:
        """Whether the walker, standing on each of these stretches, goes into nothing."""
        if not len(chosen):
            return np.zeros(0, bool)
        radius, height, step, steepest = self.walker
        base = filled.high.min()
        apart = filled.high.max() - base + step + radius + 1
        columns, ground = filled.column[chosen, None] + self._around, filled.high[chosen, None]
        foot = ground + step + _SLACK + radius - np.sqrt(radius**2 - self._distances**2)
        met = np.searchsorted(filled.column * apart + filled.high, columns * apart + foot)
        is_hit = met < len(filled.column)
        met[~is_hit] = 0
        is_hit &= (filled.column[met] == columns) & (filled.low[met] < ground + height - _SLACK)
        rows, offsets = is_hit.nonzero()
        # A ramp that rises from under the walker is not in its way.
        slope, rise = filled.slope[met[is_hit]], filled.high[met[is_hit]] - ground[rows, 0]
        reach = self._distances[offsets] + self.column_width
        own = np.where(filled.slope[chosen] <= steepest, filled.slope[chosen], 0)[rows]
        is_ramp = (slope <= steepest) & (rise <= np.maximum(slope, own) * reach)
        return np.asarray(np.bincount(rows[~is_ramp], minlength=len(chosen)) == 0)
