"""A tree of boxes that is searched for many queries at once."""

from collections.abc import Callable, Iterator

import numpy as np

from editor_backend.mesh import Array

_FAN = 8
_CHILDREN = np.arange(_FAN)
# Bounds a search's memory, however many boxes meet.
_BATCH = 16_384
_SLACK = 1e-9

# Takes the numbers of queries, and a box for each. Says which of those are worth a closer look.
Test = Callable[[Array, Array], Array]


def boxes_around(points: Array) -> Array:
    """A row of the lowest x, y and z and the highest, for each group of points."""
    return np.concatenate([points.min(1), points.max(1)], 1)


def meet(a: Array, b: Array) -> Array:
    met = (a[..., :3] <= b[..., 3:]) & (b[..., :3] <= a[..., 3:])
    return met[..., 0] & met[..., 1] & met[..., 2]


def entries(boxes: Array, origin: Array, direction: Array) -> Array:
    """How far along a ray it enters each box, or NaN."""
    steps = 1 / np.where(direction == 0, 1e-100, direction)
    low, high = (
        (boxes[:, :3] - (origin + _SLACK)) * steps,
        (boxes[:, 3:] - (origin - _SLACK)) * steps,
    )
    entry = np.minimum(low, high).max(1, initial=0)
    return np.where(entry <= np.maximum(low, high).min(1), entry, np.nan)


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
        self._levels: list[Array] = []
        level = boxes[self._order]
        while not self._levels or len(level) > 1:
            groups = _padded(level, max(_FAN, len(level) + -len(level) % _FAN)).reshape(-1, _FAN, 6)
            self._levels.insert(0, groups.reshape(-1, 6))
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
            queries, nodes = queries.repeat(_FAN), (nodes[:, None] * _FAN + _CHILDREN).ravel()
            passed = test(queries, self._levels[depth][nodes])
            if depth + 1 < len(self._levels):
                pending.append((depth + 1, queries[passed], nodes[passed]))
            else:
                yield queries[passed], self._order[nodes[passed]]

    def meeting(self, boxes: Array) -> Iterator[tuple[Array, Array]]:
        return self.search(len(boxes), lambda queries, others: meet(boxes[queries], others))

    def along(self, origin: Array, direction: Array) -> Array:
        """The boxes that a ray passes through."""
        batches = self.search(1, lambda _, boxes: entries(boxes, origin, direction) >= 0)
        return np.concatenate([found for _, found in batches])
