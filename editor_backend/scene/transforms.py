"""Affine matrices, to and from the nine Transform fields."""

import math
from collections.abc import Sequence

from editor_backend.affine import IDENTITY as IDENTITY
from editor_backend.affine import Matrix as Matrix
from editor_backend.affine import Vector as Vector
from editor_backend.affine import as_drawn as as_drawn
from editor_backend.affine import compose as compose
from editor_backend.affine import determinant as determinant
from editor_backend.affine import drawn_pose as drawn_pose
from editor_backend.affine import is_sheared as is_sheared
from editor_backend.affine import multiply as multiply
from editor_backend.affine import scales_of as scales_of
from editor_backend.affine import translation as translation
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.jsontext.values import as_object, is_number
from editor_backend.scene.schema.traits import IDENTITY_POSE


def pose_of(traits: Json) -> dict[str, float]:
    stored = as_object(traits.get("Transform"))
    return {
        name: value if is_number(value := stored.get(name)) else default  # type: ignore[misc]
        for name, default in IDENTITY_POSE.items()
    }


def decompose(m: Matrix) -> dict[str, float]:
    """Shear has no field, so it is lost."""
    sx, sy, sz = scales_of(m)
    if determinant(m) < 0:
        sx = -sx
    scales = (sx or 1, sy or 1, sz or 1, 1)
    r = [value / scales[i % 4] for i, value in enumerate(m)]
    ry = math.atan2(r[2], math.hypot(r[0], r[1]))
    if abs(r[2]) < 1 - 1e-14:
        rx, rz = math.atan2(-r[6], r[10]), math.atan2(-r[1], r[0])
    else:
        rx, rz = math.atan2(r[9], r[5]), 0
    values = (m[3], m[7], m[11], rx, ry, rz, sx, sy, sz)
    return {name: tidy(value) for name, value in zip(IDENTITY_POSE, values, strict=True)}


def is_even(m: Matrix) -> bool:
    """Whether it scales alike in every direction, and so shears nothing below it."""
    lengths = scales_of(m)
    return math.isclose(min(lengths), max(lengths)) and not is_sheared(m)


def tidy(value: float) -> float:
    """Drops the noise of matrix arithmetic, which would otherwise end up in diffs."""
    rounded = float(f"{value:.12g}") if abs(value) > 1e-11 else 0.0
    return int(rounded) if rounded.is_integer() and abs(rounded) < 2**53 else rounded


def transform_point(m: Matrix, point: Sequence[float]) -> Vector:
    x, y, z = point
    return (
        m[0] * x + m[1] * y + m[2] * z + m[3],
        m[4] * x + m[5] * y + m[6] * z + m[7],
        m[8] * x + m[9] * y + m[10] * z + m[11],
    )


def relative_to(parent: Matrix, world: Matrix) -> Matrix:
    """The local matrix that puts a child of `parent` at `world`."""
    if det := determinant(parent):
        a, b, c, x, d, e, f, y, g, h, i, z = parent
        adjugate = (
            e * i - f * h, c * h - b * i, b * f - c * e, 0,
            f * g - d * i, a * i - c * g, c * d - a * f, 0,
            d * h - e * g, b * g - a * h, a * e - b * d, 0,
        )  # fmt: skip
        moved = multiply(translation((-x, -y, -z)), world)
        local = multiply(tuple(value / det for value in adjugate), moved)
        if all(abs(value) < 1e150 for value in local):
            return local
    raise Refusal(
        "invalid_op",
        coded(
            "flat_parent",
            "The parent's scale is zero or out of range, so no local pose gives that world pose. "
            "Mend the scale, or use local space (keepWorld:false).",
        ),
    )


def close(a: Matrix, b: Matrix, tolerance: float = 1e-6) -> bool:
    pairs = zip(a, b, strict=True)
    return all(math.isclose(p, q, rel_tol=tolerance, abs_tol=tolerance / 1000) for p, q in pairs)
