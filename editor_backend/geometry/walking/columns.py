"""Turns triangles into a square of upright columns, each with the stretches that are filled."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from editor_backend.geometry.surface import normals_of
from editor_backend.mesh import Array

# Stretches that come this close, in metres, are one.
_JOINED = 0.03
# Bounds the memory: so many pairs of triangle and column are worked on at once.
_PAIRS_AT_ONCE = 500_000
_UPRIGHT = 1e9


class Stretches(NamedTuple):
    """Ordered by column and then by height. A column's number is its x times `size`, plus its z.

    `slope` is the rise per metre of the top, and `footing` the height of the highest face in it
    that is level enough to walk on. `owner` is that of the triangle at the top.
    """

    column: Array
    low: Array
    high: Array
    slope: Array
    footing: Array
    owner: Array


def _repeated(counts: Array) -> tuple[Array, Array]:
    """For each of so many repeats of each item: the item, and the repeat's number."""
    items = np.repeat(np.arange(len(counts)), counts)
    return items, np.arange(len(items)) - (counts.cumsum() - counts)[items]


def _under_faces(corners: Array, size: int) -> tuple[Array, Array]:
    """Each triangle that covers a column's centre, and the point where it does."""
    plan, normals = corners[..., ::2], normals_of(corners)
    first = np.ceil(plan.min(1)).clip(0, size).astype(int)
    counts = (np.floor(plan.max(1)).clip(-1, size - 1).astype(int) - first + 1).clip(0)
    triangle, number = _repeated(np.where(np.abs(normals[:, 1]) > 1e-9, counts.prod(1), 0))
    at = first[triangle] + np.stack(np.divmod(number, counts[triangle, 1]), 1)
    x, z = (plan[triangle] - at[:, None]).T
    shares = (x[[1, 2, 0]] * z[[2, 0, 1]] - z[[1, 2, 0]] * x[[2, 0, 1]]) / -normals[triangle, 1]
    inside = (shares >= 0).all(0)
    heights = (shares.T[inside] * corners[triangle[inside], :, 1]).sum(1)
    return triangle[inside], np.insert(at[inside].astype(float), 1, heights, axis=1)


def _along_edges(corners: Array, size: int) -> tuple[Array, Array]:
    """Points at most half a column apart along each edge, as far as it is over the square."""
    starts = corners.reshape(-1, 3)
    steps = (np.roll(corners, -1, 1) - corners).reshape(-1, 3)
    across = np.where(steps[:, ::2] == 0, 1e-30, steps[:, ::2])
    near, far = (-0.5 - starts[:, ::2]) / across, (size - 0.5 - starts[:, ::2]) / across
    begin, end = np.minimum(near, far).max(1).clip(0, 2), np.maximum(near, far).min(1).clip(-1, 1)
    gaps = np.ceil(2 * np.abs(across).max(1) * (end - begin)).clip(1).astype(int)
    edge, number = _repeated(np.where(begin <= end, gaps + 1, 0))
    along = begin[edge] + (end - begin)[edge] * number / gaps[edge]
    return edge // 3, starts[edge] + steps[edge] * along[:, None]


def _batches(corners: Array, size: int) -> Iterator[Array]:
    sides = np.ptp(corners[..., ::2].clip(-1, size), axis=1) + 3
    batch = sides.prod(1).cumsum() // _PAIRS_AT_ONCE
    yield from np.split(np.arange(len(corners)), np.flatnonzero(np.diff(batch)) + 1)


def _pieces(corners: Array, size: int) -> tuple[Array, Array, Array, Array]:
    """For each triangle and each column that it touches: both, and how low and high it is there."""
    found = zip(_under_faces(corners, size), _along_edges(corners, size), strict=True)
    triangle, points = map(np.concatenate, found)
    x, z = np.floor(points[:, ::2] + 0.5).clip(0, size - 1).astype(int).T
    keys = triangle * size**2 + x * size + z
    order = keys.argsort()
    keys, heights = keys[order], points[order, 1]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    low, high = np.minimum.reduceat(heights, firsts), np.maximum.reduceat(heights, firsts)
    return keys[firsts] // size**2, keys[firsts] % size**2, low, high


def stretches_of(
    corners: Array, owners: Array, origin: Array, width: float, size: int, steepest: float
) -> Stretches:
    """`origin` is the [x,z] of the first column's centre, and `width` that of each."""
    normals = normals_of(corners)
    with np.errstate(all="ignore"):
        slopes = np.hypot(normals[:, 0], normals[:, 2]) / np.abs(normals[:, 1])
    slopes = np.nan_to_num(slopes, nan=_UPRIGHT, posinf=_UPRIGHT)
    scaled = (corners - np.insert(origin, 1, 0)) / (width, 1, width)
    found = []
    for batch in _batches(scaled, size):
        triangle, *rest = _pieces(scaled[batch], size)
        found.append((batch[triangle], *rest))
    triangle, column, low, high = map(np.concatenate, zip(*found, strict=True))
    if not len(column):
        return Stretches(column, low, high, low, low, column)
    # A steep face fills more of a column than the points that were taken show.
    slope = slopes[triangle]
    spread = np.where((slope > steepest) & (slope < _UPRIGHT), slope * width / 2, 0)
    low = np.maximum(low - spread, corners[..., 1].min(1)[triangle])
    high = np.minimum(high + spread, corners[..., 1].max(1)[triangle])

    order = np.lexsort((low, column))
    triangle, column, slope = triangle[order], column[order], slope[order]
    low, high = low[order], high[order]
    apart = column * (high.max() - low.min() + 1)
    reached = np.maximum.accumulate(high + apart)
    starts = np.append(True, (low + apart)[1:] > reached[:-1] + _JOINED)
    firsts, stretch = np.flatnonzero(starts), starts.cumsum() - 1
    tops = np.maximum.reduceat(high, firsts)
    is_on_top = high > tops[stretch] - _JOINED
    return Stretches(
        column[firsts],
        low[firsts],
        tops,
        np.minimum.reduceat(np.where(is_on_top, slope, _UPRIGHT), firsts),
        np.maximum.reduceat(np.where(slope <= steepest, high, -np.inf), firsts),
        np.maximum.reduceat(np.where(high == tops[stretch], owners[triangle], 0), firsts),
    )
