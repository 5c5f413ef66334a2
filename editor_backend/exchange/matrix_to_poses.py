"""Spells any matrix as poses, in the engine's terms or in glTF's."""

import math
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.mesh import Array
from editor_backend.scene.transforms import compose, decompose, tidy

Pose = dict[str, float]
_Value = TypeVar("_Value", float, Array)

# The Transform fields that each part of a glTF node's pose stands for, and that part's default.
POSE_FIELDS = {
    "translation": ("x", "y", "z"),
    "rotation": ("rx", "ry", "rz"),
    "scale": ("sx", "sy", "sz"),
}
POSE_DEFAULTS = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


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


def _short(values: Iterable[float]) -> list[float]:
    return [tidy(float(f"{value:.9g}")) for value in values]


def _quaternion(sines: Iterable[_Value], cosines: Iterable[_Value]) -> list[_Value]:
    """From the sines and cosines of half of each Euler angle."""
    (a, b, c), (d, e, f) = sines, cosines
    x, y, z = a * e * f + d * b * c, d * b * f - a * e * c, d * e * c + a * b * f
    return [x, y, z, d * e * f - a * b * c]


def quaternions(angles: Array) -> Array:
    """For rows of Euler angles in the order XYZ."""
    halves = np.moveaxis(angles / 2, -1, 0)
    return np.stack(_quaternion(list(np.sin(halves)), list(np.cos(halves))), -1)


def node_fields(pose: Pose) -> Json:
    """A glTF node's translation, rotation and scale, less those at their defaults."""
    parts = {part: [pose[name] for name in names] for part, names in POSE_FIELDS.items()}
    halves = [angle / 2 for angle in parts["rotation"]]
    parts["rotation"] = _quaternion(map(math.sin, halves), map(math.cos, halves))
    fields = {part: _short(values) for part, values in parts.items()}
    return {part: values for part, values in fields.items() if values != POSE_DEFAULTS[part]}


def facing(direction: Array) -> list[float]:
    """The rotation that points -Z along a unit direction."""
    x, y, z = direction.tolist()
    size = math.hypot(y, x, 1 - z)
    return _short((y / size, -x / size, 0, (1 - z) / size)) if size > 1e-9 else [0, 1, 0, 0]
