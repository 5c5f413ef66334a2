"""A tree of boxes that is searched for many queries at once."""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np

from editor_backend.mesh import Array

_FAN = 8
# Bounds a search's memory, however many boxes meet.
_BATCH = 4096
_SLACK = 1e-9

# Takes the numbers of queries as a column, and a row of boxes for each.
# Says which of those boxes are worth a closer look.
Test = Callable[[Array, Array], Array]


def boxes_around(points: Array) -> Array:
    """A row of the lowest x, y and z and the highest, for each group of points."""
    corners = points.swapaxes(0, 1)
    return np.concatenate([reduce(np.minimum, corners), reduce(np.maximum, corners)], 1)


def meet(a: Array, b: Array) -> Array:
    axes = ((a[..., at] <= b[..., at + 3]) & (b[..., at] <= a[..., at + 3]) for at in range(3))
    met: Array = reduce(np.logical_and, axes)
    return met


class Ray:
    def __init__(self, origin: Array, direction: Array) -> None:
        self._from = np.concatenate([origin + _SLACK, origin - _SLACK])[:, None]
        self._steps = np.array([1 / (step or 1e-100) for step in direction.tolist()] * 2)[:, None]

    def entries(self, sides: Array) -> Array:
        """How far along it enters each box, or NaN. `sides` has a column for each."""
        low, high = ((sides - self._from) * self._steps).reshape(2, 3, -1)
        entry = np.minimum(low, high).max(0, initial=0)
        return np.where(entry <= np.maximum(low, high).min(0), entry, np.nan)


def _spatial_order(centres: Array) -> Array:
    """Halves the points again and again, each group along its longest side. NaN goes last."""
    order, size = np.arange(len(centres)), len(centres)
    while size > _FAN:
        groups = np.ascontiguousarray(centres[order].reshape(-1, size, 3).transpose(0, 2, 1))
        sides = np.nan_to_num(np.fmax.reduce(groups, 2) - np.fmin.reduce(groups, 2))
        along = groups[np.arange(len(groups)), sides.argmax(1)]
        halved = along.argpartition(size // 2, axis=1)
        order, size = np.take_along_axis(order.reshape(-1, size), halved, 1).ravel(), size // 2
    return order


def _padded(boxes: Array, size: int) -> Array:
    """A box of NaN meets nothing."""
    return np.concatenate([boxes, np.full((size - len(boxes), 6), np.nan)])


class BoxTree:
    def __init__(self, boxes: Array) -> None:
        padded = _padded(boxes, max(_FAN, 1 << (len(boxes) - 1).bit_length()))
        order = _spatial_order(padded[:, :3] + padded[:, 3:])
        self._order = order[order < len(boxes)]
        # By side, node and child, which lets numpy work on long runs.
        self._levels: list[Array] = []
        level = boxes[self._order]
        while not self._levels or len(level) > 1:
            groups = _padded(level, max(_FAN, len(level) + -len(level) % _FAN)).reshape(-1, _FAN, 6)
            self._levels.insert(0, np.ascontiguousarray(groups.transpose(2, 0, 1)))
            lowest, highest = np.fmin.reduce(groups[..., :3], 1), np.fmax.reduce(groups[..., 3:], 1)
            level = np.concatenate([lowest, highest], 1)

    def search(self, count: int, test: Test) -> Iterator[tuple[Array, Array]]:
        """Batches of the pairs of query and box that pass the test."""
        pending = [(0, np.arange(count), np.zeros(count, int))]
        while pending:
            depth, queries, nodes = pending.pop()
            if len(queries) > _BATCH:
                pending.append((depth, queries[_BATCH:], nodes[_BATCH:]))
                queries, nodes = queries[:_BATCH], nodes[:_BATCH]
            boxes = self._levels[depth].take(nodes, 1).transpose(1, 2, 0)
            rows, children = np.nonzero(test(queries[:, None], boxes))
            queries, nodes = queries[rows], nodes[rows] * _FAN + children
            if depth + 1 < len(self._levels):
                pending.append((depth + 1, queries, nodes))
            else:
                yield queries, self._order[nodes]

    def meeting(self, boxes: Array) -> Iterator[tuple[Array, Array]]:
        return self.search(len(boxes), lambda queries, others: meet(boxes.take(queries, 0), others))

    def along(self, ray: Ray) -> tuple[Array, Array]:
        """The boxes that a ray passes through, and how far along it enters each."""
        # Trying all the boxes of a small level is quicker than walking down to it.
        first = sum(level[0].size <= _FAN**3 for level in self._levels) - 1
        nodes = np.arange(self._levels[first].shape[1])
        for level in self._levels[first:]:
            entries = ray.entries(level.take(nodes, 1).reshape(6, -1))
            (met,) = (entries >= 0).nonzero()
            nodes = nodes[met // _FAN] * _FAN + met % _FAN
        return self._order[nodes], entries[met]
