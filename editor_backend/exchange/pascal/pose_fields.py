"""Between Pascal's position, rotation and scale and a Transform or a matrix."""

import math
from collections.abc import Sequence

from editor_backend.contract.base import Json
from editor_backend.scene import transforms
from editor_backend.scene.schema.traits import IDENTITY_POSE
from editor_backend.scene.transforms import Matrix, tidy


def matrix_of(
    position: Sequence[float],
    rotation: Sequence[float] = (0, 0, 0),
    scale: Sequence[float] = (1, 1, 1),
) -> Matrix:
    return transforms.compose(dict(zip(IDENTITY_POSE, (*position, *rotation, *scale), strict=True)))


def transform_of(
    position: Sequence[float],
    rotation: Sequence[float] = (0, 0, 0),
    scale: Sequence[float] = (1, 1, 1),
) -> Json:
    """Without the fields that are at their default."""
    values = zip(IDENTITY_POSE.items(), (*position, *rotation, *scale), strict=True)
    return {name: tidy(value) for (name, default), value in values if tidy(value) != default}


def split(matrix: Matrix) -> tuple[list[float], list[float], list[float]]:
    """Position, rotation and scale. A turn about Y alone is spelled as one angle."""
    pose = list(transforms.decompose(matrix).values())
    if abs(abs(pose[3]) - math.pi) < 1e-9 and abs(abs(pose[5]) - math.pi) < 1e-9:
        pose[3:6] = 0, tidy(math.copysign(math.pi, pose[4]) - pose[4]), 0
    return pose[0:3], pose[3:6], pose[6:9]
