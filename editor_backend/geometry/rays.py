"""What a ray hits, and what is near a point."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from weakref import WeakKeyDictionary

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.geometry.assembly import FEW_PARTS, Figure
from editor_backend.geometry.boxtree import BoxTree, Ray, boxes_around
from editor_backend.geometry.elements import MEASURED_BY_SHAPE
from editor_backend.geometry.index import Space
from editor_backend.geometry.nodes import Body
from editor_backend.geometry.shapes import Shapes, own_body
from editor_backend.geometry.surface import Surface, pierce
from editor_backend.mesh import Array, Mesh
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import Vector
from editor_backend.scene.view import Target, View

# Up to this many triangles, trying them all is quicker than searching.
_FEW = 512
_trees: WeakKeyDictionary[Mesh, BoxTree] = WeakKeyDictionary()


def _metres(value: float) -> float:
    """As a reply has it."""
    rounded = round(value, 6)
    return int(rounded) if rounded.is_integer() else rounded


def _candidates(body: Body, origin: Array, direction: Array) -> Array:
    """The triangles that may be in the way, in the world."""
    mesh, rows = body.mesh, np.array(body.matrix).reshape(3, 4)
    linear, triangles = rows[:, :3], mesh.triangles
    if len(triangles) > _FEW and abs(np.linalg.det(linear)) > 1e-100:
        if mesh not in _trees:
            _trees[mesh] = BoxTree(boxes_around(mesh.positions[triangles].astype(float)))
        inverse = np.linalg.inv(linear)
        ray = Ray(inverse @ (origin - rows[:, 3]), inverse @ direction)
        triangles = triangles[_trees[mesh].along(ray)[0]]
    corners: Array = mesh.positions.take(triangles, 0) @ linear.T + rows[:, 3]
    return corners


def _in_the_way(shapes: Shapes, figure: Figure, origin: Array, direction: Array) -> list[Body]:
    """Some of a figure's bodies, among which is the first that the ray hits."""
    if len(figure) <= FEW_PARTS:
        return figure.bodies()
    entries = Ray(origin, direction).entries(figure.rough_boxes().T)
    (entered,) = (entries >= 0).nonzero()
    nearest, first = math.inf, []
    for at in entered[entries[entered].argsort(kind="stable")].tolist():
        if entries[at] >= nearest - 1e-8:
            break
        shapes.check_time()
        body = figure.body(at)
        distances = pierce(origin, direction, _candidates(body, origin, direction))
        if (distance := distances[distances >= 0].min(initial=math.inf)) < nearest:
            nearest, first = distance, [body]
    return first


def _first_hits(view: View, bodies: list[Body], origin: Array, direction: Array) -> Iterator[Json]:
    groups = [_candidates(body, origin, direction) for body in bodies]
    ends, corners = list(accumulate(map(len, groups))), np.concatenate(groups)
    distances = pierce(origin, direction, corners)
    (hit,) = (distances >= 0).nonzero()
    start, way, seen = origin.tolist(), direction.tolist(), set()
    for distance, at in sorted(zip(distances[hit].tolist(), hit.tolist(), strict=True)):
        body = bodies[bisect_right(ends, at)]
        if body.entity.key not in seen:
            seen.add(body.entity.key)
            path = body.node.path
            yield body.entity.named() | {
                **({"member": view.expansion(body.entity).spellings[path]} if path else {}),
                "point": [_metres(a + b * distance) for a, b in zip(start, way, strict=True)],
                "normal": list(map(_metres, _normal(corners[at].tolist(), way))),
                "distance": _metres(distance),
            }


def _normal(corners: list[list[float]], way: list[float]) -> Vector:
    """A triangle's, on the side that a ray comes from. numpy is slow on so few numbers."""
    (a, d), (b, e), (c, f) = ((q - p, r - p) for p, q, r in zip(*corners, strict=True))
    x, y, z = b * f - c * e, c * d - a * f, a * e - b * d
    size = math.copysign(math.hypot(x, y, z) or 1, -(x * way[0] + y * way[1] + z * way[2]))
    return x / size, y / size, z / size


def raycast(
    spaces: list[Space], start: Vector, way: Vector, reach: float, limit: int
) -> list[Json]:
    """Each entity's first hit, nearest first. A normal faces the ray."""
    origin, direction = np.array(start, float), np.array(way, float) / math.hypot(*way)
    hits = (hit for space in spaces for hit in _cast(space, origin, direction, reach, limit))
    return sorted(hits, key=lambda hit: hit["distance"])[:limit]


def _cast(space: Space, origin: Array, direction: Array, reach: float, limit: int) -> list[Json]:
    boxes, hits = space.index.along(origin, direction), list[Json]()
    for first in range(0, len(boxes), limit):
        if boxes[first][0] > (hits[-1]["distance"] if len(hits) == limit else reach):
            break
        figures = (space.figure(key) for _, key in boxes[first : first + limit])
        bodies = [b for f in figures for b in _in_the_way(space.shapes, f, origin, direction)]
        found = _first_hits(space.shapes.view, bodies, origin, direction) if bodies else ()
        hits += (h for h in found if h["distance"] <= reach)
        hits = sorted(hits, key=lambda hit: hit["distance"])[:limit]
    return hits


def _is_within(body: Body, centre: Vector, radius: float) -> bool:
    box = body.box()
    gaps = (max(box[axis] - at, at - box[axis + 3], 0) for axis, at in enumerate(centre))
    if not math.hypot(*gaps) <= radius:
        return False
    reaches = (max(at - box[axis], box[axis + 3] - at) for axis, at in enumerate(centre))
    if math.hypot(*reaches) <= radius:
        return True
    surface, points = Surface.of(body), np.array([centre], float)
    is_close = surface.distances(points)[0] <= radius + 1e-9
    return bool(is_close or (body.solid and surface.contains(points)[0]))


def _is_near(shapes: Shapes, figure: Figure, centre: Vector, radius: float) -> bool:
    chosen: Iterable[int] = range(len(figure))
    if len(figure) > FEW_PARTS:
        boxes = figure.rough_boxes()
        gaps = np.maximum(boxes[:, :3] - centre, centre - boxes[:, 3:]).clip(0)
        chosen = np.flatnonzero(np.linalg.norm(gaps, axis=1) <= radius + 1e-9).tolist()
    for at in chosen:
        shapes.check_time()
        if _is_within(figure.body(at), centre, radius):
            return True
    return False


def _own_figure(shapes: Shapes, target: Target) -> Figure:
    """Its shape, even if it is hidden. An instance's includes its members."""
    if isinstance(target, Entity):
        node, figure = shapes.lay_out(target)
        figure.own += (own_body(target, node, part) for part in node.invisible)
        return figure
    _, whole = shapes.lay_out(target.instance)
    node = whole.members.by_path[target.member.path]
    parts = (*node.parts, *node.invisible)
    return Figure(target.instance, [whole.place(node, part) for part in parts])


def near(
    shapes: Shapes, entities: Iterable[Target], centre: Vector, radius: float, by_shape: bool
) -> Iterator[Target]:
    """An entity that has no shape is measured to its origin."""
    view = shapes.view
    for entity in entities:
        names = (
            entity.trait_names
            if isinstance(entity, Entity) and not entity.prefab
            else view.traits(entity)
        )
        wants_shape = by_shape or not MEASURED_BY_SHAPE.isdisjoint(names)
        if figure := _own_figure(shapes, entity) if wants_shape else None:
            if _is_near(shapes, figure, centre, radius):
                yield entity
        elif math.dist(view.world(entity)[3::4], centre) <= radius:
            yield entity
