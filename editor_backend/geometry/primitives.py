"""The built-in shapes at size 1, with the proportions and texture layout of three.js's."""

from collections.abc import Callable
from functools import cache
from math import hypot

import numpy as np

from editor_backend.mesh import Array, Mesh, Reach, unit

# Facets then stray from the true surface by about half a millimetre for each metre of size.
_SEGMENTS = 96
_SQUARE = np.array([(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)])


def _joined(reach: Reach, *sheets: Mesh) -> Mesh:
    starts = np.cumsum([0, *(len(sheet.positions) for sheet in sheets[:-1])])
    positions, normals, uvs = (
        np.concatenate([getattr(sheet, name) for sheet in sheets])
        for name in ("positions", "normals", "uvs")
    )
    triangles = np.concatenate([s.triangles + at for s, at in zip(sheets, starts, strict=True)])
    a, b, c = positions[triangles].transpose(1, 0, 2)
    has_area = np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-12
    return Mesh(positions.round(12), triangles[has_area], normals, uvs, reach=reach)


def _face(right: tuple[int, ...], up: tuple[int, ...], out: float) -> Mesh:
    normal = np.cross(right, up).astype(float)
    positions = _SQUARE @ np.array([right, up]) + normal * out
    triangles = np.array([(0, 2, 1), (2, 3, 1)])
    return Mesh(positions, triangles, np.tile(normal, (4, 1)), _SQUARE + 0.5)


def _lathe(outline: Array, normals: Array, start: float = 0) -> Mesh:
    """Turns (radius, height) points, listed from the top, about Y. The seam is `start` from +Z."""
    along = np.linalg.norm(np.diff(outline, axis=0, prepend=outline[:1]), axis=1).cumsum()
    u, v = np.meshgrid(np.linspace(0, 1, _SEGMENTS + 1), 1 - along / along[-1])
    angle = start + u * 2 * np.pi

    def turned(points: Array) -> Array:
        radius, height = points[:, :1], points[:, 1:] + 0 * u
        return np.stack([radius * np.sin(angle), height, radius * np.cos(angle)], -1).reshape(-1, 3)

    at = np.arange(u.size).reshape(u.shape)
    a, b, c, d = at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]
    triangles = np.stack([a, b, d, b, c, d], -1).reshape(-1, 3)
    uvs = np.stack([u, v], -1).reshape(-1, 2)
    return Mesh(turned(outline), triangles, unit(turned(normals)), uvs)


def _arc(start: float, end: float, steps: int) -> Array:
    """Unit (radius, height) points, from and to so many half turns past the top."""
    angles = np.linspace(start, end, steps + 1) * np.pi
    return np.stack([np.sin(angles), np.cos(angles)], -1)


def _cap(side: int) -> Mesh:
    outline = np.array([(0, side / 2), (0.5, side / 2)])[::side]
    cap = _lathe(outline, np.array([(0, side)] * 2))
    cap.uvs = cap.positions[:, [2, 0]] * (1, side) + 0.5
    return cap


@cache
def _cube() -> Mesh:
    sides = [
        _face(right, (0, 1, 0), 0.5) for right in ((0, 0, -1), (0, 0, 1), (1, 0, 0), (-1, 0, 0))
    ]
    ends = [_face((1, 0, 0), (0, 0, z), 0.5) for z in (-1, 1)]
    return _joined(lambda x, y, z: (abs(x) + abs(y) + abs(z)) / 2, *sides, *ends)


def _plane() -> Mesh:
    return _joined(lambda x, y, _: (abs(x) + abs(y)) / 2, _face((1, 0, 0), (0, 1, 0), 0))


def _sphere() -> Mesh:
    arc = _arc(0, 1, _SEGMENTS // 2)
    return _joined(lambda x, y, z: hypot(x, y, z) / 2, _lathe(arc / 2, arc, -np.pi / 2))


def _cylinder() -> Mesh:
    side = _lathe(np.array([(0.5, 0.5), (0.5, -0.5)]), np.array([(1, 0)] * 2))
    return _joined(lambda x, y, z: (hypot(x, z) + abs(y)) / 2, side, _cap(1), _cap(-1))


def _cone() -> Mesh:
    side = _lathe(np.array([(0, 0.5), (0.5, -0.5)]), np.array([(1, 0.5)] * 2))
    return _joined(lambda x, y, z: max(y, hypot(x, z) - y) / 2, side, _cap(-1))


def _capsule() -> Mesh:
    top, bottom = _arc(0, 0.5, 16), _arc(0.5, 1, 16)
    outline = np.concatenate([top + np.array((0, 1)), bottom - np.array((0, 1))]) / 4
    sheet = _lathe(outline, np.concatenate([top, bottom]), -np.pi / 2)
    return _joined(lambda x, y, z: (hypot(x, y, z) + abs(y)) / 4, sheet)


def _torus() -> Mesh:
    tube = _arc(0.5, 2.5, _SEGMENTS // 2)
    ring = _lathe(tube / 6 + (0.5, 0), tube, np.pi / 2)
    upright = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
    assert ring.normals is not None
    sheet = Mesh(ring.positions @ upright, ring.triangles, ring.normals @ upright, ring.uvs)
    return _joined(lambda x, y, z: hypot(x, y) / 2 + hypot(x, y, z) / 6, sheet)


_MAKERS: dict[str, Callable[[], Mesh]] = {
    "cube": _cube,
    "box": _cube,
    "plane": _plane,
    "sphere": _sphere,
    "cylinder": _cylinder,
    "cone": _cone,
    "capsule": _capsule,
    "torus": _torus,
}
PRIMITIVES = tuple(_MAKERS)


@cache
def primitive(name: str) -> Mesh:
    return _MAKERS[name]()
