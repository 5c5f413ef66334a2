"""Shapes as they are seen from above, as shapely's areas of x and z."""

import numpy as np
import shapely
from shapely import Geometry

from editor_backend.geometry.nodes import Body
from editor_backend.geometry.surface import Surface, is_convex, normals_of
from editor_backend.mesh import Array, unit

NOTHING = shapely.Polygon()
# Up to this size, the hull of a body will do for its footprint. Nothing is put inside a chair.
_SMALL = 2.5
# Footprints are grown by this, so that an upright face has an area and a seam is closed.
MARGIN = 0.004
# A face is level enough to stand on if the y of its normal is at least this.
_LEVEL_ENOUGH = 0.7


def points_between(corners: Array, low: float, high: float) -> Array:
    """For each triangle that reaches between two heights, nine [x,z] points around that part."""
    heights = corners[..., 1]
    corners = corners[(heights.max(1) >= low) & (heights.min(1) <= high)]
    steps, heights = np.roll(corners, -1, 1) - corners, corners[..., 1]
    points, usable = [corners], [(heights >= low) & (heights <= high)]
    for level in (low, high):
        with np.errstate(all="ignore"):
            along = (level - heights) / steps[..., 1]
            points.append(corners + steps * along[..., None])
        usable.append((along >= 0) & (along <= 1))
    flat, is_usable = np.concatenate(points, 1)[..., ::2], np.concatenate(usable, 1)
    first = flat[np.arange(len(flat)), is_usable.argmax(1)]
    return np.where(is_usable[..., None], flat, first[:, None])


def hull_of(points: Array) -> Geometry:
    """Around any number of [x,z] points."""
    points = points.reshape(-1, 2)
    if not len(points):
        return NOTHING
    return shapely.convex_hull(shapely.LineString(np.concatenate([points, points[:1]])))


def _hulls_of(groups: Array) -> Array:
    return np.asarray(shapely.convex_hull(shapely.linestrings(groups)))


def _grown(area: Geometry) -> Geometry:
    return shapely.buffer(shapely.simplify(area, MARGIN / 2), MARGIN, join_style="mitre")


def footprint(body: Body, low: float, high: float) -> Geometry:
    """The room that a body takes between two heights."""
    corners = body.corners()
    points = points_between(corners, low, high)
    if not len(points) or is_convex(body) or np.ptp(points, axis=(0, 1)).max() < _SMALL:
        return _grown(hull_of(points))
    outline = _grown(shapely.union_all(_hulls_of(points)))
    # Upright faces leave a ring, which may be around the solid's inside or around a room.
    rings = [ring for part in shapely.get_parts(outline) for ring in part.interiors]
    if not rings:
        return outline
    holes = np.array([shapely.Polygon(ring) for ring in rings])
    probes = shapely.get_coordinates(shapely.point_on_surface(holes))
    middle = (max(low, corners[..., 1].min()) + min(high, corners[..., 1].max())) / 2
    is_solid = Surface(corners).contains(np.insert(probes, 1, middle, axis=1))
    return shapely.union_all([outline, *holes[is_solid]])


def treads_of(body: Body) -> Array:
    """The triangles on which something can stand. A mere surface has two upper sides."""
    corners = body.corners()
    normals = normals_of(corners)
    upward = unit(normals)[:, 1] if body.solid else np.abs(unit(normals)[:, 1])
    treads: Array = corners[(upward >= _LEVEL_ENOUGH) & (normals[:, 1] != 0)]
    return treads


def cover(body: Body, treads: Array, low: float, high: float) -> Geometry:
    """What some of a body's triangles cover between two heights."""
    points = points_between(treads, low, high)
    if not len(points) or is_convex(body):
        return _grown(hull_of(points))
    return _grown(shapely.union_all(_hulls_of(points)))


def highest_over(treads: Array, area: Geometry) -> float:
    """The greatest height that triangles have inside an area, or minus infinity."""
    if not len(treads):
        return -np.inf
    parts = shapely.intersection(_hulls_of(treads[..., ::2]), area)
    points, which = shapely.get_coordinates(parts, return_index=True)
    first, normals = treads[which, 0], normals_of(treads[which])
    rise = ((points - first[:, ::2]) * normals[:, ::2]).sum(1) / normals[:, 1]
    return float((first[:, 1] - rise).max(initial=-np.inf))


def places_for(rectangle: Array, area: Geometry) -> Geometry:
    """Where an origin can be for a rectangle about it, as x0, z0, x1, z1, to lie inside an area."""
    x0, z0, x1, z1 = rectangle.tolist()
    rings = shapely.get_rings(shapely.get_parts(area))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    if not len(points):
        return NOTHING
    sides = np.stack([points[:-1], points[1:]], 1)[ring[:-1] == ring[1:]]
    corners = np.array([(x0, z0), (x1, z0), (x1, z1), (x0, z1)])
    astride = _hulls_of((sides[:, :, None] - corners).reshape(-1, 8, 2))
    within = shapely.transform(area, lambda at: at - corners.mean(0))
    return shapely.difference(within, shapely.union_all(astride))
