"""The matrices by which the engine places an entity.

The Blender add-on carries this file, so it imports only the standard library.
"""

import math
from collections.abc import Sequence

# Three rows of four: rotation and scale, then translation.
Matrix = tuple[float, ...]
Vector = tuple[float, float, float]

IDENTITY: Matrix = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0)
_FIELDS = ("x", "y", "z", "rx", "ry", "rz", "sx", "sy", "sz")


def compose(pose: dict[str, float]) -> Matrix:
    x, y, z, rx, ry, rz, sx, sy, sz = (float(pose[name]) for name in _FIELDS)
    a, b, c = math.cos(rx), math.sin(rx), math.cos(ry)
    d, e, f = math.sin(ry), math.cos(rz), math.sin(rz)
    return (
        c * e * sx, -c * f * sy, d * sz, x,
        (a * f + b * e * d) * sx, (a * e - b * f * d) * sy, -b * c * sz, y,
        (b * f - a * e * d) * sx, (b * e + a * f * d) * sy, a * c * sz, z,
    )  # fmt: skip


def translation(by: Sequence[float]) -> Matrix:
    x, y, z = by
    return 1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z


def scales_of(m: Matrix) -> Vector:
    """The lengths of its three axes."""
    x, y, z = (math.hypot(*m[column::4]) for column in range(3))
    return x, y, z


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


def drawn_pose(m: Matrix) -> dict[str, float]:
    """The Transform that the engine makes of a child's world matrix.

    It takes the axes, scaled to length 1, for a rotation even if they are off square, and goes
    through a quaternion as three.js does. Under shear each step bears on the result.
    """
    sx, sy, sz = scales_of(m)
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
    return dict(zip(_FIELDS, (*m[3::4], rx, ry, rz, sx, sy, sz), strict=True))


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


def determinant(m: Matrix) -> float:
    a, b, c, _, d, e, f, _, g, h, i, _ = m
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
