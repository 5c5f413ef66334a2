"""Affine matrices, to and from the nine Transform fields."""

import math
from collections.abc import Sequence

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import as_object, is_number
from editor_backend.scene.schema.traits import IDENTITY_POSE

# Three rows of four: rotation and scale, then translation.
Matrix = tuple[float, ...]
Vector = tuple[float, float, float]

IDENTITY: Matrix = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)


def pose_of(traits: Json) -> dict[str, float]:
    stored = as_object(traits.get("Transform"))
    return {
        name: value if is_number(value := stored.get(name)) else default  # type: ignore[misc]
        for name, default in IDENTITY_POSE.items()
    }


def compose(pose: dict[str, float]) -> Matrix:
    x, y, z, rx, ry, rz, sx, sy, sz = (float(pose[name]) for name in IDENTITY_POSE)
    a, b, c = math.cos(rx), math.sin(rx), math.cos(ry)
    d, e, f = math.sin(ry), math.cos(rz), math.sin(rz)
    return (
        c * e * sx, -c * f * sy, d * sz, x,
        (a * f + b * e * d) * sx, (a * e - b * f * d) * sy, -b * c * sz, y,
        (b * f - a * e * d) * sx, (b * e + a * f * d) * sy, a * c * sz, z,
    )  # fmt: skip


def decompose(m: Matrix) -> dict[str, float]:
    """Shear has no field, so it is lost."""
    sx, sy, sz = (math.hypot(m[i], m[i + 4], m[i + 8]) for i in range(3))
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


def as_drawn(world: Matrix) -> Matrix:
    """Where the engine draws what an entity holds, given the entity's world matrix.

    A turned child of an unevenly scaled parent has a sheared matrix. Its children inherit that
    matrix, but the engine draws the entity itself from a position, a rotation and a scale.
    """
    return compose(drawn_pose(world)) if is_sheared(world) else world


def is_sheared(m: Matrix) -> bool:
    """Whether its axes are off square. A flattened matrix doesn't count."""
    a, b, c, _, d, e, f, _, g, h, i, _ = m
    x, y, z = math.hypot(a, d, g), math.hypot(b, e, h), math.hypot(c, f, i)
    is_off_square = (
        abs(a * b + d * e + g * h) > 1e-9 * x * y
        or abs(a * c + d * f + g * i) > 1e-9 * x * z
        or abs(b * c + e * f + h * i) > 1e-9 * y * z
    )
    return is_off_square and 0 < abs(determinant(m)) < math.inf


def is_even(m: Matrix) -> bool:
    """Whether it scales alike in every direction, and so shears nothing below it."""
    lengths = [math.hypot(*m[column::4]) for column in range(3)]
    return math.isclose(min(lengths), max(lengths)) and not is_sheared(m)


def drawn_pose(m: Matrix) -> dict[str, float]:
    """The Transform that the engine makes of a child's world matrix.

    It takes the axes, scaled to length 1, for a rotation even if they are off square, and goes
    through a quaternion as three.js does. Under shear each step bears on the result.
    """
    sx, sy, sz = (math.hypot(*m[column::4]) for column in range(3))
    if determinant(m) < 0:
        sx = -sx
    scales = (sx or 1, sy or 1, sz or 1)
    x, y, z, w = _quaternion([[m[row + at] / scales[at] for at in range(3)] for row in (0, 4, 8)])
    sine = 2 * (x * z + w * y)
    if abs(sine) < 0.9999999:
        rx = math.atan2(2 * (w * x - y * z), 1 - 2 * (x * x + y * y))
        rz = math.atan2(2 * (w * z - x * y), 1 - 2 * (y * y + z * z))
    else:
        rx, rz = math.atan2(2 * (y * z + w * x), 1 - 2 * (x * x + z * z)), 0
    ry = math.asin(max(-1, min(sine, 1)))
    return dict(zip(IDENTITY_POSE, (*m[3::4], rx, ry, rz, sx, sy, sz), strict=True))


def _quaternion(rows: list[list[float]]) -> list[float]:
    """Its x, y, z and w, worked out from whichever of them is safest to divide by."""
    (a, b, c), (d, e, f), (g, h, i) = rows
    if a + e + i > 0:
        parts = h - f, c - g, d - b, (square := 1 + a + e + i)
    elif a > e and a > i:
        parts = (square := 1 + a - e - i), b + d, c + g, h - f
    elif e > i:
        parts = b + d, (square := 1 + e - a - i), f + h, c - g
    else:
        parts = c + g, f + h, (square := 1 + i - a - e), d - b
    return [part / (2 * math.sqrt(square)) for part in parts]


def tidy(value: float) -> float:
    """Drops the noise of matrix arithmetic, which would otherwise end up in diffs."""
    rounded = float(f"{value:.12g}") if abs(value) > 1e-11 else 0.0
    return int(rounded) if rounded.is_integer() and abs(rounded) < 2**53 else rounded


def multiply(a: Matrix, b: Matrix) -> Matrix:
    if a is IDENTITY:
        return b
    return tuple(
        a[row] * b[col]
        + a[row + 1] * b[col + 4]
        + a[row + 2] * b[col + 8]
        + (a[row + 3] if col == 3 else 0)
        for row in (0, 4, 8)
        for col in range(4)
    )


def transform_point(m: Matrix, point: Sequence[float]) -> Vector:
    x, y, z = point
    return (
        m[0] * x + m[1] * y + m[2] * z + m[3],
        m[4] * x + m[5] * y + m[6] * z + m[7],
        m[8] * x + m[9] * y + m[10] * z + m[11],
    )


def determinant(m: Matrix) -> float:
    a, b, c, _, d, e, f, _, g, h, i, _ = m
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


def relative_to(parent: Matrix, world: Matrix) -> Matrix:
    """The local matrix that puts a child of `parent` at `world`."""
    if det := determinant(parent):
        a, b, c, x, d, e, f, y, g, h, i, z = parent
        adjugate = (
            e * i - f * h, c * h - b * i, b * f - c * e, 0,
            f * g - d * i, a * i - c * g, c * d - a * f, 0,
            d * h - e * g, b * g - a * h, a * e - b * d, 0,
        )  # fmt: skip
        moved = multiply((1, 0, 0, -x, 0, 1, 0, -y, 0, 0, 1, -z), world)
        local = multiply(tuple(value / det for value in adjugate), moved)
        if all(abs(value) < 1e150 for value in local):
            return local
    raise Refusal(
        "invalid_op",
        "The parent's scale is zero or out of range, so no local pose gives that world pose. "
        "Mend the scale, or use local space (keepWorld:false).",
    )


def close(a: Matrix, b: Matrix, tolerance: float = 1e-6) -> bool:
    pairs = zip(a, b, strict=True)
    return all(math.isclose(p, q, rel_tol=tolerance, abs_tol=tolerance / 1000) for p, q in pairs)
