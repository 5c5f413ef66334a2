"""Turns solids into flat shapes of the plan, which is [x,z]."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import shapely
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from editor_backend.mesh import Array, Mesh
from editor_backend.scene.building import solids
from editor_backend.scene.building.plane import Point
from editor_backend.scene.transforms import Matrix

Flat = BaseGeometry
# Corners that are nearer than this, in metres, are one corner.
GRID = 1e-5


def united(shapes: Iterable[Flat]) -> Flat:
    """Joins shapes, without the hairline gaps that rounding leaves between those that touch."""
    return shapely.union_all(list(shapes), grid_size=GRID)


def grown(shape: Flat, distance: float) -> Flat:
    """Grows a shape, or shrinks it by a negative distance. Its corners stay sharp."""
    return shape.buffer(distance, join_style="mitre")


def without_slivers(shape: Flat, width: float) -> Flat:
    """The shape without its parts that are narrower than `width`."""
    return grown(grown(shape, -width / 2), width / 2)


def polygons_in(shape: Flat) -> list[Polygon]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]


def lines_in(shape: Flat) -> Iterator[list[Point]]:
    for part in shapely.get_parts(shapely.get_parts(shape)):
        if isinstance(part, LineString) and not part.is_empty:
            yield points_of(part)


def points_of(shape: Flat) -> list[Point]:
    return [(x, z) for x, z in shapely.get_coordinates(shape).tolist()]


def area_within(outline: Sequence[Point]) -> Flat:
    """The area within an outline, which may cross itself."""
    if len(outline) < 3:
        return Polygon()
    return united(polygons_in(shapely.make_valid(Polygon(outline))))


@lru_cache(16_384)
def section(mesh: Mesh, matrix: Matrix, height: float) -> Flat:
    """What a level cut through a closed mesh shows."""
    upright = (*matrix[0:4], *matrix[8:12], *matrix[4:8])
    rings = solids.posed(solids.solid_of(mesh), upright).slice(height).to_polygons()
    return shapely.build_area(shapely.MultiLineString([[*ring, ring[0]] for ring in rings]))


def shadow(corners: Array) -> Flat:
    """What triangles cover, seen from above."""
    triangles = np.asarray(shapely.polygons(corners[..., ::2]))
    return united(triangles[shapely.area(triangles) > GRID**2])


def hull(points: Array) -> Flat:
    """The smallest convex shape around points of space, seen from above."""
    return shapely.convex_hull(LineString(points.reshape(-1, 3)[:, ::2]))
