"""Which solids go into each other, and how far.

The depth is the greatest sum, over the points inside both, of the distances to the two surfaces.
For boxes and balls that is how far they must move apart. It is nothing for shapes that only
touch, or of which one stands in the other's hollow.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.geometry.bounds import box_of
from editor_backend.geometry.boxtree import boxes_around, meet
from editor_backend.geometry.elements import meant_to_meet
from editor_backend.geometry.index import Space
from editor_backend.geometry.primitives import primitive
from editor_backend.geometry.shapes import Body
from editor_backend.geometry.surface import Surface, cross, pierce
from editor_backend.mesh import Array, unit
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import Target

# Below this, arithmetic can't tell overlapping from touching.
_NOISE = 1e-5
_SAMPLES = 96
_REFINEMENTS = 9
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


def overlaps(
    spaces: list[Space],
    only: Target | None,
    tolerance: float,
    limit: int,
    is_late: Callable[[], bool],
) -> tuple[list[Json], bool]:
    """The pairs, deepest first, and whether the search ended before it had seen all."""
    own, floor = spaces[0], tolerance + _NOISE
    surface, margins = lru_cache(32)(Surface.of), np.repeat((floor, -floor), 3)
    places = None if only is None else {body.place for body in own.shapes.subtree(only)}
    keys = None if places is None else {key for key, _ in places}

    @lru_cache(4096)
    def solids(space: Space, key: int) -> tuple[list[Body], Array]:
        bodies = [b for b in space.bodies(key) if b.solid and len(b.mesh.triangles)]
        return bodies, np.array([box_of(body) for body in bodies]).reshape(-1, 6)

    pairs: list[Json] = []
    truncated = False
    suspects = ((s, *pair) for s in spaces for pair in own.index.pairs(keys, floor, s.index))
    for space, key, other in suspects:
        (firsts, boxes), (seconds, other_boxes) = solids(own, key), solids(space, other)
        deepest = floor
        for i, j in np.argwhere(meet((boxes + margins)[:, None], other_boxes[None])):
            if truncated := is_late():
                break
            is_asked = places is None or firsts[i].place in places
            if is_asked and not meant_to_meet(firsts[i].node.traits, seconds[j].node.traits):
                deepest = max(deepest, _depth(firsts[i], seconds[j], deepest, surface))
        if truncated := truncated or is_late() or (deepest > floor and len(pairs) == limit):
            break
        if deepest > floor:
            a, b = firsts[0].entity, seconds[0].entity
            names = {"a": a.guid or None, "b": b.guid or None, "aName": a.name, "bName": b.name}
            pairs.append(names | {"depth": tidy(round(deepest, 4))})
    return sorted(pairs, key=lambda pair: -pair["depth"]), truncated
