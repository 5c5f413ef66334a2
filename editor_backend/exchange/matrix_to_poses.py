"""Spells any matrix as poses, in the engine's terms or in glTF's."""

import math

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.mesh import Array
from editor_backend.scene.transforms import compose, decompose, tidy

Pose = dict[str, float]


def poses_of(matrix: Array) -> list[Pose]:
    """One pose or, for a sheared matrix, an outer and an inner one that together give it."""
    rows = matrix[:3]
    pose = decompose(tuple(rows.ravel().tolist()))
    error = np.abs(np.reshape(compose(pose), (3, 4)) - rows)[:, :3]
    if (error <= 1e-5 * np.abs(rows[:, :3]).max(0)).all():
        return [pose]
    outer, sizes, inner = np.linalg.svd(rows[:, :3])
    for turn in (outer.T, inner):
        if np.linalg.det(turn) < 0:
            turn[0] *= -1
            sizes[0] *= -1
    poses = [
        decompose(tuple(np.column_stack(part).ravel().tolist()))
        for part in ((outer, rows[:, 3]), (inner, np.zeros(3)))
    ]
    return [
        poses[0] | dict(zip(("sx", "sy", "sz"), map(tidy, sizes.tolist()), strict=True)),
        poses[1],
    ]


def _short(values: tuple[float, ...]) -> list[float]:
    return [tidy(float(f"{value:.9g}")) for value in values]


def node_fields(pose: Pose) -> Json:
    """A glTF node's translation, rotation and scale, less those at their defaults."""
    a, b, c = (math.sin(pose[name] / 2) for name in ("rx", "ry", "rz"))
    d, e, f = (math.cos(pose[name] / 2) for name in ("rx", "ry", "rz"))
    turn = (
        a * e * f + d * b * c,
        d * b * f - a * e * c,
        d * e * c + a * b * f,
        d * e * f - a * b * c,
    )
    fields = {
        "translation": (_short((pose["x"], pose["y"], pose["z"])), [0, 0, 0]),
        "rotation": (_short(turn), [0, 0, 0, 1]),
        "scale": (_short((pose["sx"], pose["sy"], pose["sz"])), [1, 1, 1]),
    }
    return {name: value for name, (value, default) in fields.items() if value != default}


def facing(direction: Array) -> list[float]:
    """The rotation that points -Z along a unit direction."""
    x, y, z = direction.tolist()
    size = math.hypot(y, x, 1 - z)
    return _short((y / size, -x / size, 0, (1 - z) / size)) if size > 1e-9 else [0, 1, 0, 0]
