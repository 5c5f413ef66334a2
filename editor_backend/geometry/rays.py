"""What a ray hits, and what is near a point."""

import math
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.geometry.bounds import box_of
from editor_backend.geometry.boxtree import BoxTree, Ray, boxes_around
from editor_backend.geometry.elements import MEASURED_BY_SHAPE
from editor_backend.geometry.index import Space
from editor_backend.geometry.shapes import Body, Shapes, placed
from editor_backend.geometry.surface import Surface, dot, normals_of, pierce
from editor_backend.mesh import Array, Mesh, unit
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import Vector, tidy
from editor_backend.scene.view import Target

# Up to this many triangles, trying them all is quicker than searching.
_FEW = 512
_trees: WeakKeyDictionary[Mesh, BoxTree] = WeakKeyDictionary()


def metres(value: float) -> float:
    return tidy(round(float(value), 6))


def _candidates(body: Body, origin: Array, direction: Array) -> Array:
    """The triangles that may be in the way, in the world."""
    mesh, rows = body.mesh, np.reshape(body.matrix, (3, 4))
    linear, triangles = rows[:, :3], mesh.triangles
    if len(triangles) > _FEW and abs(np.linalg.det(linear)) > 1e-100:
        if mesh not in _trees:
            _trees[mesh] = BoxTree(boxes_around(mesh.positions[triangles].astype(float)))
        inverse = np.linalg.inv(linear)
        ray = Ray(inverse @ (origin - rows[:, 3]), inverse @ direction)
        triangles = triangles[_trees[mesh].along(ray)[0]]
    corners: Array = mesh.positions[triangles] @ linear.T + rows[:, 3]
    return corners


def _first_hits(bodies: list[Body], origin: Array, direction: Array) -> Iterator[Json]:
    groups = [_candidates(body, origin, direction) for body in bodies]
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    corners = np.concatenate(groups)
    distances = pierce(origin, direction, corners)
    hit = np.flatnonzero(distances >= 0)
    hit = hit[distances[hit].argsort(kind="stable")]
    normals = unit(normals_of(corners[hit]))
    normals *= np.where(dot(normals, direction) > 0, -1, 1)[:, None]
    seen = set()
    for at, normal in zip(hit, normals, strict=True):
        body = bodies[owners[at]]
        if body.entity.key not in seen:
            seen.add(body.entity.key)
            yield body.entity.named() | {
                **({"member": body.node.name} if body.node.parent else {}),
                "point": [metres(value) for value in origin + direction * distances[at]],
                "normal": [metres(value) for value in normal],
                "distance": metres(distances[at]),
            }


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
        bodies = [body for _, key in boxes[first : first + limit] for body in space.bodies(key)]
        hits += (h for h in _first_hits(bodies, origin, direction) if h["distance"] <= reach)
        hits = sorted(hits, key=lambda hit: hit["distance"])[:limit]
    return hits


def _is_within(body: Body, centre: Vector, radius: float) -> bool:
    box = box_of(body)
    gaps = (max(box[axis] - at, at - box[axis + 3], 0) for axis, at in enumerate(centre))
    if not math.hypot(*gaps) <= radius:
        return False
    reaches = (max(at - box[axis], box[axis + 3] - at) for axis, at in enumerate(centre))
    if math.hypot(*reaches) <= radius or not len(body.mesh.triangles):
        return True
    surface, points = Surface.of(body), np.array([centre], float)
    is_close = surface.distances(points)[0] <= radius + 1e-9
    return bool(is_close or (body.solid and surface.contains(points)[0]))


def _own_bodies(shapes: Shapes, target: Target) -> list[Body]:
    if isinstance(target, Entity):
        return shapes.bodies(target, hidden_too=True)
    node = shapes.member_nodes(target)[0]
    return [placed(target.instance, node, part) for part in (*node.parts, *node.invisible)]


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
        if bodies := _own_bodies(shapes, entity) if wants_shape else []:
            if any(_is_within(body, centre, radius) for body in bodies):
                yield entity
        elif math.dist(view.world(entity)[3::4], centre) <= radius:
            yield entity
