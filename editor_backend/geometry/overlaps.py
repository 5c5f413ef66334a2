"""Which solids go into each other, and how far.

The depth is the greatest sum, over the points inside both, of the distances to the two surfaces.
For boxes and balls that is how far they must move apart. It is nothing for shapes that only
touch, or of which one stands in the other's hollow.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import cache, lru_cache
from itertools import product

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.geometry.assembly import Figure
from editor_backend.geometry.boxtree import BoxTree, boxes_around, meet
from editor_backend.geometry.elements import meant_to_meet
from editor_backend.geometry.index import Space
from editor_backend.geometry.nodes import Body, linear_part
from editor_backend.geometry.primitives import primitive
from editor_backend.geometry.surface import Surface, cross, pierce
from editor_backend.mesh import Array, unit
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import Target

# Below this, arithmetic can't tell overlapping from touching.
_NOISE = 1e-5
_SAMPLES = 96
_REFINEMENTS = 9
# Up to this many pairs of boxes, trying them all is quicker than building a tree.
_FEW_PAIRS = 100_000
# Evenly spread through the unit cube, from its centre on, and the same on every run.
_SPREAD = (0.5 + np.arange(_SAMPLES)[:, None] * (0.8191725134, 0.6710436067, 0.5497004779)) % 1
_AROUND = np.array(list(product((0, -1, 1), repeat=3)), float)


def _least_push(a: Body, b: Body) -> float:
    """The shortest move that parts them along the axes of their frames. The depth is no more."""
    first, second = np.reshape(a.matrix, (3, 4)), np.reshape(b.matrix, (3, 4))
    sides, apart = np.concatenate([first[:, :3].T, second[:, :3].T]), first[:, 3] - second[:, 3]
    across = cross(sides[:, None], sides[None])[np.triu_indices(6, 1)]
    axes = unit(np.concatenate([across, apart[None]]))
    spans = [
        np.array([body.mesh.span(*axis) for axis in (axes @ rows[:, :3]).tolist()])
        for body, rows in ((a, first), (b, second))
    ]
    own = spans[0] + (axes @ apart)[:, None]
    return float(np.minimum(own[:, 1] - spans[1][:, 0], spans[1][:, 1] - own[:, 0]).min())


def _some(points: Array) -> Array:
    """An even sample, with the outermost."""
    if len(points) <= _SAMPLES:
        return points
    picks = np.linspace(0, len(points) - 1, _SAMPLES).astype(int)
    return np.take(points, np.concatenate([picks, points.argmin(0), points.argmax(0)]), 0)


def _piercings(edges: Array, surface: Surface) -> Array:
    found = []
    for edge, triangle in surface.tree.meeting(boxes_around(edges)):
        start, step = edges[edge, 0], edges[edge, 1] - edges[edge, 0]
        along = pierce(start, step, surface.corners[triangle])
        found.append((start + step * along[:, None])[(along >= 0) & (along <= 1)])
    return np.concatenate(found)


def depth_between(a: Surface, b: Surface) -> float:
    low, high = np.maximum(a.box[:3], b.box[:3]), np.minimum(a.box[3:], b.box[3:])
    common = np.concatenate([low, high])

    def in_both(points: Array) -> Array:
        depths = a.depths(points)
        inside = depths >= 0
        depths[inside] += b.depths(points[inside])
        return depths

    tried: list[tuple[Array, Array]] = []
    seams = []
    for one, other in ((a, b), (b, a)):
        edges = one.edges_in(common)
        ends = edges.reshape(-1, 3)
        vertices = _some(ends[meet(np.tile(ends, 2), common)])
        tried.append((vertices, other.depths(vertices)))
        seams.append(_piercings(edges, other))
    guesses = [low + _SPREAD * (high - low)]
    # However thin the shapes, what they share lies between the points where their surfaces cross.
    if len(seam := _some(np.concatenate(seams))):
        low, high = seam.min(0), seam.max(0)
        guesses += [(seam + np.roll(seam, by, 0)) / 2 for by in (1, len(seam) // 2)]
        guesses += [low + _SPREAD * (high - low), seam.mean(0, keepdims=True)]
    tried += ((points, in_both(points)) for points in [np.concatenate(guesses)])
    points, depths = map(np.concatenate, zip(*tried, strict=True))
    best, deepest = points[depths.argmax()], depths.max()
    for level in range(_REFINEMENTS if deepest > _NOISE else 0):
        points = best + _AROUND * (high - low) * 0.25 * 0.6**level
        if (depths := in_both(points)).max() > deepest:
            best, deepest = points[depths.argmax()], depths.max()
    return max(float(deepest), 0)


def _depth(a: Body, b: Body, floor: float, surface: Callable[[Body], Surface]) -> float:
    """Exact only where it is above `floor`."""
    push = _least_push(a, b)
    if not push > floor or a.mesh is b.mesh is primitive("cube"):
        return push
    return min(push, depth_between(surface(a), surface(b)))


def _meeting(boxes: Array, others: Array) -> Iterator[tuple[int, int]]:
    """The numbers of the pairs that meet, one box from each array."""
    around = np.concatenate([np.fmin.reduce(others[:, :3]), np.fmax.reduce(others[:, 3:])])
    (near,) = meet(boxes, around).nonzero()
    if len(near) * len(others) > _FEW_PAIRS:
        batches = BoxTree(others).meeting(boxes[near])
    else:
        rows, columns = meet(boxes[near, None], others[None]).nonzero()
        batches = iter([(rows, columns)])
    for firsts, seconds in batches:
        yield from zip(near[firsts].tolist(), seconds.tolist(), strict=True)


def _arrangement(a: Figure, b: Figure) -> Hashable:
    """Equal for pairs of equal instances that stand alike, and so overlap alike. Else None."""
    if a.own or b.own:
        return None
    apart = (round(a.frame[at] - b.frame[at], 9) for at in (3, 7, 11))
    return a.members, b.members, linear_part(a.frame), linear_part(b.frame), *apart


class Depths:
    """Finds how deep one figure goes into another. A depth of `floor` stands for none."""

    def __init__(self, floor: float, is_late: Callable[[], bool]) -> None:
        self._floor, self._is_late = floor, is_late
        self._margins = np.repeat((floor, -floor), 3)
        self._surface = lru_cache(32)(Surface.of)
        self._boxes = lru_cache(256)(Figure.rough_boxes)
        self._known: dict[Hashable, float] = {}

    def between(self, a: Figure, b: Figure) -> float:
        if (arrangement := _arrangement(a, b)) is None:
            return self._deepest(a, b)
        if arrangement not in self._known:
            self._known[arrangement] = self._deepest(a, b)
        return self._known[arrangement]

    def _deepest(self, a: Figure, b: Figure) -> float:
        deepest, body_of_a, body_of_b = self._floor, cache(a.body), cache(b.body)
        for i, j in _meeting(self._boxes(a) + self._margins, self._boxes(b)):
            if self._is_late():
                break
            first, second = body_of_a(i), body_of_b(j)
            if (
                first.solid
                and second.solid
                and _overlap_of_boxes(first, second) > deepest
                and not meant_to_meet(first.node.traits, second.node.traits)
            ):
                deepest = max(deepest, _depth(first, second, deepest, self._surface))
        return deepest


def _overlap_of_boxes(a: Body, b: Body) -> float:
    """The shortest move along a world axis that parts their boxes. The depth is no more."""
    p, q = a.box(), b.box()
    return min(min(p[axis + 3] - q[axis], q[axis + 3] - p[axis]) for axis in range(3))


def overlaps(
    spaces: list[Space],
    only: Target | None,
    tolerance: float,
    limit: int,
    is_late: Callable[[], bool],
) -> tuple[list[Json], bool]:
    """The pairs, deepest first, and whether the search ended before it had seen all."""
    own, floor = spaces[0], tolerance + _NOISE
    depths, figure_of = Depths(floor, is_late), lru_cache(4096)(Space.figure)
    asked = {} if only is None else {f.entity.key: f for f in own.shapes.figures(only) if f}
    keys = None if only is None else set(asked)

    pairs: list[Json] = []
    truncated = False
    suspects = ((s, *pair) for s in spaces for pair in own.index.pairs(keys, floor, s.index))
    for space, key, other in suspects:
        first, second = asked.get(key) or figure_of(own, key), figure_of(space, other)
        deepest = depths.between(first, second) if first and second else floor
        if truncated := is_late() or (deepest > floor and len(pairs) == limit):
            break
        if deepest > floor:
            a, b = first.entity, second.entity
            names = {"a": a.guid or None, "b": b.guid or None, "aName": a.name, "bName": b.name}
            pairs.append(names | {"depth": tidy(round(deepest, 4))})
    return sorted(pairs, key=lambda pair: -pair["depth"]), truncated
