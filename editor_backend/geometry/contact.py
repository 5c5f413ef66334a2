"""The vertical moves that would put one shape in another.

Along a vertical line, each stretch of the moving shape and each stretch of the obstacle rule out
a range of moves. The lines go through both shapes' vertices and the crossings of their edges,
which is where they can first touch.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from editor_backend.geometry.boxtree import BoxTree, boxes_around, meet
from editor_backend.geometry.surface import Surface
from editor_backend.mesh import Array, unit

TOUCH = 1e-6
_SLIVER = 1e-4
HORIZONTAL = np.array((1, 0, 1))


class _Stretches(NamedTuple):
    line: Array
    low: Array
    high: Array


def _stretches(
    surface: Surface, lines: Array, check: Callable[[], None]
) -> tuple[_Stretches, bool]:
    """Where each line is on or in the surface, and whether any finds a hole in it."""
    line, at, leaving, _ = surface.crossings(lines, 1, check)
    order = np.lexsort((leaving, at, line))
    line, at, leaving = line[order], at[order], leaving[order]
    total = np.cumsum(-leaving)
    firsts, lasts = np.searchsorted(line, line), np.searchsorted(line, line, "right") - 1
    depth = total - (total + leaving)[firsts]
    is_inside = (depth > 0) & (depth > depth[lasts])
    return _Stretches(line, at, np.where(is_inside, np.roll(at, -1), at)), bool(depth[lasts].any())


def _edge_crossings(edges: Array, others: Array) -> Iterator[Array]:
    """Points just around where edges cross when seen from above, one set for each gap there."""
    columns, seen = boxes_around(edges), np.zeros(0)
    columns[:, [1, 4]] = -np.inf, np.inf
    for first, second in BoxTree(boxes_around(others)).meeting(columns):
        a, b = edges[first, 0], others[second, 0]
        u, v, w = edges[first, 1] - a, others[second, 1] - b, b - a
        with np.errstate(all="ignore"):
            area = u[:, 0] * v[:, 2] - u[:, 2] * v[:, 0]
            s, t = ((w[:, 0] * e[:, 2] - w[:, 2] * e[:, 0]) / area for e in (v, u))
            gaps = (w[:, 1] + v[:, 1] * t - u[:, 1] * s).round(4)
        met = np.flatnonzero((s >= 0) & (s <= 1) & (t >= 0) & (t <= 1))
        met = met[np.unique(gaps[met], return_index=True)[1]]
        met = met[~np.isin(gaps[met], seen, assume_unique=True)]
        seen = np.concatenate([seen, gaps[met]])
        points, u, v = (
            a[met] + u[met] * s[met, None],
            unit(u[met] * HORIZONTAL),
            unit(v[met] * HORIZONTAL),
        )
        yield from (points + (i * u + j * v) * TOUCH for i in (-1, 1) for j in (-1, 1))


def _vertices(edges: Array, column: Array) -> tuple[Array, Array]:
    """The distinct ones in a column, and the top of the highest edge at each."""
    edges = np.concatenate([edges, edges[:, ::-1]])
    edges = edges[meet(np.tile(edges[:, 0], 2), column)]
    edges = edges[np.lexsort((-edges[:, 1, 1], *edges[:, 0].T))]
    distinct = np.diff(edges[:, 0], axis=0, prepend=np.nan).any(1)
    return edges[distinct, 0], edges[distinct, :, 1].max(1)


def ruled_out(moving: Surface, obstacle: Surface, check: Callable[[], None]) -> Array:
    """The ranges of vertical moves, as rows of from and to, that put one in the other."""
    low, high = np.maximum(moving.box, obstacle.box)[:3], np.minimum(moving.box, obstacle.box)[3:]
    column = np.array((low[0], -np.inf, low[2], high[0], np.inf, high[2]))
    edges, other_edges = moving.edges_in(column), obstacle.edges_in(column)
    (own, tops), (others, _) = _vertices(edges, column), _vertices(other_edges, column)
    groups = [own, others]
    for points in _edge_crossings(edges, other_edges):
        check()
        groups.append(points)
    lines = np.concatenate(groups)
    mine, is_open = _stretches(moving, lines, check)
    theirs, _ = _stretches(obstacle, lines, check)
    # A vertex is part of its shape even where the line misses. An open shape has only its edges.
    numbers = np.arange(len(own) + len(others))
    at_own = numbers[: len(own)], own[:, 1], tops if is_open else own[:, 1]
    at_others = numbers[len(own) :], others[:, 1], others[:, 1]
    mine = _Stretches(*map(np.concatenate, zip(mine, at_own, strict=True)))
    theirs = _Stretches(*map(np.concatenate, zip(theirs, at_others, strict=True)))

    order = theirs.line.argsort()
    starts, ends = (np.searchsorted(theirs.line[order], mine.line, s) for s in ("left", "right"))
    counts = ends - starts
    a = np.repeat(np.arange(len(counts)), counts)
    b = order[np.arange(len(a)) - np.repeat(counts.cumsum() - ends, counts)]
    return _merged(np.stack([theirs.low[b] - mine.high[a], theirs.high[b] - mine.low[a]], 1))


def _merged(ranges: Array) -> Array:
    """Ranges that only touch stay apart: the shape just fits between them."""
    if not len(ranges):
        return ranges
    ranges = ranges.take(ranges[:, 0].argsort(), 0)
    tops = np.maximum.accumulate(ranges[:, 1])
    firsts = np.flatnonzero(np.append(True, ranges[1:, 0] > tops[:-1] - TOUCH))
    lows, highs = ranges[firsts, 0], np.maximum.reduceat(ranges[:, 1], firsts)
    # A mere touch at the foot of a range is the shape's top against an underside.
    is_foot = np.append(lows[1:] - lows[:-1] < _SLIVER, False)
    return np.stack([lows[~is_foot], highs[~is_foot]], 1)
