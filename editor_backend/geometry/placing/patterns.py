"""Lays things out in a grid or along a line, seen from above."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from editor_backend.contract import space as s
from editor_backend.errors import Refusal, coded
from editor_backend.geometry.placing.sample import Sample
from editor_backend.mesh import Array

# A line that bends more than this has a corner there, which no piece spans.
_CORNER = math.radians(30)
_CURVE_STEPS = 24
_TINY = 1e-3


class Placements(NamedTuple):
    """For each thing: which sample it is, its pivot's [x,z], its turn about Y, and its scales."""

    which: Array
    points: Array
    headings: Array
    scales: Array


class Dice:
    """The random choices of one call. The same seed gives the same choices."""

    def __init__(self, params: s.Place) -> None:
        self._random = np.random.Generator(np.random.PCG64(params.seed % 2**64))
        self._kinds, self._turns = len(params.prefabs), params.randomTurn
        self._sizes = params.randomSize or (1, 1)

    def shares(self, *shape: int) -> Array:
        return self._random.random(shape)

    def choices(self, count: int) -> Array:
        return (self.shares(count) * self._kinds).astype(int)

    def turns(self, count: int, ways: int | None = None) -> Array:
        """Any angle, or one of so many even ways."""
        shares = self.shares(count) if self._turns else np.zeros(count)
        turns = (np.floor(shares * ways) / ways if ways else shares) * math.tau
        turns = np.where(turns > math.pi, turns - math.tau, turns)
        return turns if ways else turns.round(3)

    def scales(self, count: int) -> Array:
        low, high = self._sizes
        return np.repeat(
            (low + self.shares(count, 1) * (high - low)).round(3).clip(low, high), 3, 1
        )


def check_count(count: float) -> None:
    if not count <= s.MAX_PLACED:
        raise Refusal("too_large", f"That is over {s.MAX_PLACED:,} instances. Place fewer at once.")


def _middles(samples: list[Sample]) -> Array:
    return np.array([(sample.low + sample.high)[::2] / 2 for sample in samples])


def _turned(offsets: Array, headings: Array) -> Array:
    (x, z), cos, sin = offsets.T, np.cos(headings), np.sin(headings)
    return np.stack([x * cos + z * sin, z * cos - x * sin], 1)


def _needs(what: str, sample: Sample) -> Refusal:
    return Refusal("invalid_request", f"{sample.name} has no size to go by. Give {what}.")


def in_grid(grid: s.Grid, samples: list[Sample], dice: Dice) -> Placements:
    """A tile that is turned stays in its cell, wherever its pivot is."""
    size = np.max([sample.size[::2] for sample in samples], 0).round(4)
    if grid.step is None and (size[np.array(grid.count) > 1] < _TINY).any():
        raise _needs("step", samples[0])
    step = size if grid.step is None else np.broadcast_to(grid.step, 2)
    check_count(count := math.prod(grid.count))
    rows, columns = np.divmod(np.arange(count), grid.count[0])
    which = dice.choices(count)
    headings = dice.turns(count, 4 if math.isclose(*size, rel_tol=0.02) else 2)
    scales = dice.scales(count)
    middles = _middles(samples)[which] * scales[:, ::2]
    points = grid.origin + np.stack([columns, rows], 1) * step
    return Placements(which, points + middles - _turned(middles, headings), headings, scales)


class _Line:
    def __init__(self, points: Array) -> None:
        self._points = points
        self._distances = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
        self.length = float(self._distances[-1])

    def at(self, distances: Array) -> Array:
        return np.stack([np.interp(distances, self._distances, axis) for axis in self._points.T], 1)

    def directions(self, distances: Array) -> Array:
        """At a corner, that of the side which starts there."""
        sides = np.searchsorted(self._distances, distances + 1e-9, "right") - 1
        return np.asarray(np.diff(self._points, axis=0)[sides.clip(0, len(self._points) - 2)])


def _smoothed(points: Array, *, closed: bool) -> Array:
    """A Catmull-Rom curve through the points."""
    ends = (points[-2], points[1]) if closed else 2 * points[[0, -1]] - points[[1, -2]]
    padded = np.vstack([ends[0], points, ends[1]])
    a, b, c, d = (padded[at : len(padded) - 3 + at, None] for at in range(4))
    t = np.arange(_CURVE_STEPS)[:, None] / _CURVE_STEPS
    curve = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return np.vstack([curve.reshape(-1, 2), points[-1]])


def _line_points(along: s.Along) -> Array:
    points = np.array([*along.points, *along.points[: 1 if along.closed else 0]], float)
    points = points[np.append(True, np.diff(points, axis=0).any(1))]
    if len(points) < 2:
        message = coded("line_has_no_length", "along.points needs two points that differ.")
        raise Refusal("invalid_request", message)
    return _smoothed(points, closed=along.closed) if along.smooth else points


def _runs(points: Array) -> Iterator[_Line]:
    """The stretches between the line's corners."""
    x, z = np.diff(points, axis=0).T
    bends = np.abs((np.diff(np.arctan2(z, x)) + math.pi) % math.tau - math.pi)
    corners = [0, *(np.flatnonzero(bends > _CORNER) + 1), len(points) - 1]
    return (_Line(points[start : end + 1]) for start, end in pairwise(corners))


def along_line(along: s.Along, samples: list[Sample], dice: Dice) -> Placements:
    """Each follows the line with its longer side, which is X unless Z is clearly longer."""
    points = _line_points(along)
    axes = np.array([2 if one.size[2] > 1.1 * one.size[0] else 0 for one in samples])

    def headings_for(which: Array, directions: Array) -> Array:
        x, z = directions.T
        headings = np.where(axes[which] == 0, np.arctan2(-z, x), np.arctan2(x, z))
        return np.asarray(headings + dice.turns(len(which), 2))

    if along.spacing:
        line = _Line(points)
        check_count(line.length / along.spacing)
        last = line.length - along.spacing / 2 if along.closed else line.length + 1e-6
        distances = np.arange(0, max(last, 1e-9), along.spacing)
        which = dice.choices(len(distances))
        headings = headings_for(which, line.directions(distances))
        return Placements(which, line.at(distances), headings, dice.scales(len(which)))

    lengths = np.array([one.size[axis] for one, axis in zip(samples, axes, strict=True)])
    if lengths.min() < _TINY:
        raise _needs("spacing", samples[int(lengths.argmin())])
    check_count(_Line(points).length / lengths.min())
    pieces = [_end_to_end(run, lengths, dice) for run in _runs(points)]
    which, starts, ends = map(np.concatenate, zip(*pieces, strict=True))
    headings, scales = headings_for(which, ends - starts), dice.scales(len(which))
    stretch = np.hypot(*(ends - starts).T) / lengths[which]
    scales[np.arange(len(which)), axes[which]] = stretch.round(6)
    middles = _turned(_middles(samples)[which] * scales[:, ::2], headings)
    return Placements(which, (starts + ends) / 2 - middles, headings, scales)


def _end_to_end(run: _Line, lengths: Array, dice: Dice) -> tuple[Array, Array, Array]:
    """The pieces that fill a run most nearly, and where each starts and ends once they do."""
    which = dice.choices(math.ceil(run.length / lengths.min()) + 1)
    totals = lengths[which].cumsum()
    count = int(np.abs(np.log(totals / run.length)).argmin()) + 1
    joints = run.at(np.append(0, totals[:count]) * run.length / totals[count - 1])
    return which[:count], joints[:-1], joints[1:]
