"""Questions about one body's triangles in the world: where lines cross it, and what is inside."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from editor_backend.geometry.boxtree import BoxTree, boxes_around, meet
from editor_backend.geometry.nodes import Body
from editor_backend.geometry.primitives import primitive
from editor_backend.mesh import Array, unit

# Scenes are full of round numbers. This keeps a line from running exactly through an edge.
_OFF_GRID = np.array((1.1327e-7, 0.7193e-7, 1.7431e-7))
_EDGE_SLACK = 1e-9
_NEXT, _LAST = np.array((1, 2, 0)), np.array((2, 0, 1))


def dot(a: Array, b: Array) -> Array:
    product: Array = np.einsum("...i,...i->...", a, b)
    return product


def cross(a: Array, b: Array) -> Array:
    """Several times as quick as numpy's on a few vectors."""
    product: Array = a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)
    return product


def normals_of(corners: Array) -> Array:
    return cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])


def pierce(origins: Array, steps: Array, corners: Array) -> Array:
    """After how many steps each line goes through its triangle, or NaN."""
    first = corners[..., 0, :]
    side, other, offset = corners[..., 1, :] - first, corners[..., 2, :] - first, origins - first
    p, q = cross(steps, other), cross(offset, side)
    with np.errstate(all="ignore"):
        scale = 1 / dot(side, p)
        u, v = dot(offset, p) * scale, dot(steps, q) * scale
        within = (u >= -_EDGE_SLACK) & (v >= -_EDGE_SLACK) & (u + v <= 1 + _EDGE_SLACK)
        return np.where(within, dot(other, q) * scale, np.nan)


def distances_to(points: Array, corners: Array) -> Array:
    """From each point to its triangle."""
    edges, offsets = np.roll(corners, -1, 1) - corners, points[:, None] - corners
    along = (dot(offsets, edges) / np.maximum(dot(edges, edges), 1e-300)).clip(0, 1)
    to_rim = np.linalg.norm(offsets - along[..., None] * edges, axis=2).min(1)
    normals = unit(normals_of(corners))
    above = (dot(cross(edges, offsets), normals[:, None]) > 0).all(1)
    return np.where(above, np.abs(dot(offsets[:, 0], normals)), to_rim)


def is_convex(body: Body) -> bool:
    """Whether it is known to be, as most built-in shapes are."""
    return body.mesh.reach is not None and body.mesh is not primitive("torus")


class Crossings(NamedTuple):
    """Where lines go through a surface. `leaving` is 1 on the way out and -1 on the way in."""

    line: Array
    at: Array
    leaving: Array
    triangle: Array


class Surface:
    def __init__(self, corners: Array, *, convex: bool = False) -> None:
        self.corners, self._convex = corners, convex
        self.boxes = boxes_around(corners)
        self.box = np.concatenate([self.boxes[:, :3].min(0), self.boxes[:, 3:].max(0)])

    @classmethod
    def of(cls, body: Body) -> "Surface":
        return cls(body.corners(), convex=is_convex(body) and body.solid)

    @cached_property
    def tree(self) -> BoxTree:
        return BoxTree(self.boxes)

    def edges_in(self, box: Array) -> Array:
        """Pairs of points: the edges of the triangles that meet a box."""
        near = self.corners[meet(self.boxes, box)]
        edges = np.stack([near, np.roll(near, -1, 1)], 2).reshape(-1, 2, 3)
        # Two triangles share an edge, which its middle tells from the others.
        middles = edges.sum(1) @ _OFF_GRID + np.abs(edges[:, 0] - edges[:, 1]) @ _OFF_GRID[::-1]
        return np.take(edges, np.unique(middles, return_index=True)[1], 0)

    def crossings(
        self, points: Array, axis: int, check: Callable[[], None] = lambda: None
    ) -> Crossings:
        """Of the lines along an axis through these points."""
        origins = points + _OFF_GRID
        origins[:, axis] = 0
        lines = np.tile(origins, 2)
        lines[:, [axis, axis + 3]] = -np.inf, np.inf
        found = []
        for line, triangle in self.tree.meeting(lines):
            check()
            # Seen along the axis, the area of each corner's share of the triangle.
            corners = (self.corners.take(triangle, 0) - origins.take(line, 0)[:, None]).T
            u, v = corners[(axis + 1) % 3], corners[(axis + 2) % 3]
            shares = u[_NEXT] * v[_LAST] - v[_NEXT] * u[_LAST]
            area = shares.sum(0)
            hit = (shares * area >= 0).all(0) & (area != 0)
            at = (shares * corners[axis]).sum(0)[hit] / area[hit]
            found.append((line[hit], at, np.sign(area[hit]), triangle[hit]))
        return Crossings(*map(np.concatenate, zip(*found, strict=True)))

    def contains(self, points: Array) -> Array:
        """Six rays vote, since real models have holes, such as a statue with no underside."""
        votes = np.zeros(len(points), int)
        for axis in range(3):
            line, at, leaving, _ = self.crossings(points, axis)
            ahead = at > points[line, axis]
            votes += np.bincount(line, leaving * ahead, len(points)) > 0
            votes += np.bincount(line, leaving * ~ahead, len(points)) < 0
        return votes >= 4

    def distances(self, points: Array) -> Array:
        nearest = np.full(len(points), np.inf)

        def could_be_nearest(queries: Array, boxes: Array) -> Array:
            below, above = boxes[..., :3] - points[queries], points[queries] - boxes[..., 3:]
            far, gaps = np.minimum(below, above), np.maximum(below, above).clip(0)
            np.fmin.at(nearest, queries[:, 0], np.sqrt(np.fmin.reduce(dot(far, far), 1)))
            passed: Array = np.sqrt(dot(gaps, gaps)) <= nearest[queries]
            return passed

        for queries, triangles in self.tree.search(len(points), could_be_nearest):
            np.fmin.at(nearest, queries, distances_to(points[queries], self.corners[triangles]))
        return nearest

    def depths(self, points: Array) -> Array:
        """How far inside each point is, or minus infinity for one outside."""
        depths = np.full(len(points), -np.inf)
        if self._convex:
            normals, offsets = self._planes
            to_faces = (offsets - points @ normals.T).min(1)
            return np.where(to_faces >= 0, to_faces, depths)
        inside = self.contains(points)
        # Where the surface has a hole, its box is the nearest thing to a side.
        to_box = np.minimum(points - self.box[:3], self.box[3:] - points).min(1)
        depths[inside] = np.minimum(self.distances(points[inside]), to_box[inside])
        return depths

    @cached_property
    def _planes(self) -> tuple[Array, Array]:
        normals = unit(normals_of(self.corners))
        return normals, dot(normals, self.corners[:, 0])
