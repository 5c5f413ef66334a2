"""Between a local pose and a world pose, so that what is asked reads back as it was spelt.

A world pose is the one at which the engine draws the entity: see `transforms.as_drawn`. It has
many spellings. We give the Euler angles that are nearest to the sum of the angles above, and a
scale whose signs are the product of the signs above.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from editor_backend.errors import Refusal
from editor_backend.scene.schema.traits import IDENTITY_POSE
from editor_backend.scene.transforms import (
    IDENTITY,
    Matrix,
    Vector,
    as_drawn,
    close,
    compose,
    determinant,
    is_even,
    is_sheared,
    multiply,
    relative_to,
    transform_point,
)

Pose = dict[str, float]
PLACE, TURN, SCALE = ("x", "y", "z"), ("rx", "ry", "rz"), ("sx", "sy", "sz")
# A rotation that misses by less than this is the one that was asked for.
_NO_MISS = 1e-9


class Placed(NamedTuple):
    matrix: Matrix
    pose: Pose


ORIGIN = Placed(IDENTITY, IDENTITY_POSE)


def placed_under(parent: Placed, local: Pose) -> Placed:
    matrix = multiply(parent.matrix, compose(local))
    if parent is ORIGIN:
        return Placed(matrix, local)
    turn = [parent.pose[name] + local[name] for name in TURN]
    signs = [a * b for a, b in zip(_signs(parent.pose), _signs(local), strict=True)]
    if is_sheared(matrix):
        axes = multiply(as_drawn(matrix), _turned((0, 0, 0), signs))
    else:
        axes = multiply(parent.matrix, _turned(_angles(local), _signs(parent.pose)))
    scale = [sign * length for sign, length in zip(signs, _lengths(matrix), strict=True)]
    values = (*matrix[3::4], *_spelt(axes, turn), *scale)
    return Placed(matrix, dict(zip(IDENTITY_POSE, values, strict=True)))


def local_for(parent: Placed, local: Pose, asked: Pose) -> Pose:
    """The local pose that gives the asked world fields. What they don't bear on is untouched."""
    present = placed_under(parent, local).pose
    world, new = present | asked, dict(local)
    if not changed_fields(present, world):
        return new
    if asked.keys() & PLACE:
        new |= _place(parent.matrix, compose(world))
    if asked.keys() & TURN:
        new |= zip(TURN, map(_snapped, _local_turn(parent, local, world)), strict=True)
        if _is_locked(world):
            _check_lone_angle(placed_under(parent, new).pose, world, asked)
    stretch = _lengths(multiply(parent.matrix, _turned(_angles(new), (1, 1, 1))))
    for name, sign, length in zip(SCALE, _signs(parent.pose), stretch, strict=True):
        if name in asked:
            relative_to(parent.matrix, IDENTITY)  # refuses a parent that has no size
            new[name] = _snapped_scale(sign * asked[name] / length)
    return new


def _is_locked(pose: Pose) -> bool:
    """Whether it is in gimbal lock, where rx and rz turn about the same axis."""
    return abs(math.cos(pose["ry"])) < _NO_MISS


def _check_lone_angle(result: Pose, world: Pose, asked: Pose) -> None:
    """Refuses an rx or an rz alone that won't read back, since a repeat would turn it further."""
    is_lone = ("rx" in asked) != ("rz" in asked)
    if is_lone and changed_fields(result, {name: world[name] for name in TURN}):
        raise Refusal(
            "invalid_op",
            "At a world ry of ±π/2, rx and rz turn about the same axis, so one of them alone "
            "doesn't say what the rotation is. Give both, or use local space.",
        )


def _local_turn(parent: Placed, local: Pose, world: Pose) -> list[float]:
    near = [world[name] - parent.pose[name] for name in TURN]
    axes = relative_to(parent.matrix, _turned(_angles(world), (1, 1, 1)))
    turn = _spelt(multiply(axes, _turned((0, 0, 0), _signs(parent.pose))), near, lean=-1)
    if is_even(parent.matrix):
        return turn
    signs = [a * b for a, b in zip(_signs(parent.pose), _signs(world), strict=True)]
    wanted = _turned(_angles(world), _signs(world))
    rotation, miss = _rotation_drawn_as(parent.matrix, [turn, _angles(local)], signs, wanted)
    if miss > _NO_MISS:
        raise Refusal(
            "invalid_op",
            "Under its parent's uneven scale, no local rotation was found that the engine draws as "
            "that world rotation. Use local space, or a parent whose scale is even.",
        )
    return _spelt(rotation, near, lean=-1)


def local_at(parent: Matrix, local: Pose, world: Matrix) -> Pose:
    """The local pose that is drawn as a world matrix is, or else as near to that as can be.

    It is spelt as much like `local` as it can be.
    """
    wanted, new = relative_to(parent, world), local | _place(parent, world)
    if close(compose(new), wanted, 1e-11):
        return new
    signs = list(_signs(local))
    if determinant(wanted) * math.prod(signs) < 0:
        mirrored = [at for at in range(3) if signs[at] < 0]
        signs[mirrored[0] if mirrored else min(range(3), key=lambda at: wanted[at * 5])] *= -1
    turn = _spelt(multiply(wanted, _turned((0, 0, 0), signs)), _angles(local))
    if determinant(world) and (is_sheared(world) or not is_even(parent)):
        rotation, _ = _rotation_drawn_as(parent, [turn], signs, as_drawn(world))
        turn = _spelt(rotation, _angles(local))
    stretch = _lengths(multiply(parent, _turned(turn, (1, 1, 1))))
    scale = (s * a / b for s, a, b in zip(signs, _lengths(world), stretch, strict=True))
    new |= zip(TURN, map(_snapped, turn), strict=True)
    return new | dict(zip(SCALE, map(_snapped_scale, scale), strict=True))


def changed_fields(old: Pose, new: Pose) -> Pose:
    return {
        name: value
        for name, value in new.items()
        if not math.isclose(value, old[name], rel_tol=1e-11, abs_tol=0 if name in SCALE else 1e-10)
    }


def _rotation_drawn_as(
    parent: Matrix, guesses: list[list[float]], signs: Sequence[int], wanted: Matrix
) -> tuple[Matrix, float]:
    """The local rotation at which a child is drawn nearest to the axes of `wanted`, and its miss.

    `signs` are those of the child's scale. Under an unevenly scaled parent there is no formula, and
    some rotations are never drawn. So it searches, from each guess and then around the first.
    """
    mirror = _turned((0, 0, 0), signs)

    def miss(rotation: Matrix) -> Vector:
        return _turn_between(as_drawn(multiply(parent, multiply(rotation, mirror))), wanted)

    starts = [_turned(guess, (1, 1, 1)) for guess in guesses]
    starts += [
        multiply(starts[0], turn) for angle in (0.5, -0.5) for turn in _about_each_axis(angle)
    ]
    best = starts[0], math.inf
    for start in starts:
        best = min(best, *_steps_toward_no_miss(miss, start), key=lambda step: step[1])
        if best[1] <= _NO_MISS:
            # It may have run out of steps just short, and then a repeat would move it again.
            return min(_steps_toward_no_miss(miss, best[0]), key=lambda step: step[1])
    return best


def _steps_toward_no_miss(
    miss: Callable[[Matrix], Vector], rotation: Matrix
) -> Iterator[tuple[Matrix, float]]:
    """Newton's method. Yields each rotation that it tries, with the size of its miss."""
    nudge = 1e-7
    for _ in range(12):
        off = miss(rotation)
        yield rotation, math.hypot(*off)
        if math.hypot(*off) < 1e-13:
            return
        nudged = [miss(multiply(rotation, turn)) for turn in _about_each_axis(nudge)]
        rows = ([*((after[row] - off[row]) / nudge for after in nudged), 0] for row in range(3))
        slopes = tuple(itertools.chain.from_iterable(rows))
        if abs(determinant(slopes)) < 1e-12:
            return
        step = transform_point(relative_to(slopes, IDENTITY), off)
        share = 0.5 / max(math.hypot(*step), 0.5)
        rotation = multiply(rotation, _turned([-share * angle for angle in step], (1, 1, 1)))


def _about_each_axis(angle: float) -> list[Matrix]:
    return [_turned(turn, (1, 1, 1)) for turn in ((angle, 0, 0), (0, angle, 0), (0, 0, angle))]


def _turn_between(a: Matrix, b: Matrix) -> Vector:
    """The axis of the turn from one matrix's axes to the other's. It is longer for a wider turn."""
    pairs = [(_unit(a[at::4]) or (0, 0, 0), _unit(b[at::4]) or (0, 0, 0)) for at in range(3)]
    width = 1 + sum(p * q for first, second in pairs for p, q in zip(first, second, strict=True))
    if width < 1e-9:
        return 1e9, 0, 0  # half a turn, whose axis the products below don't tell
    x, y, z = (sum(parts) / width for parts in zip(*(_cross(*pair) for pair in pairs), strict=True))
    return x, y, z


def _place(parent: Matrix, world: Matrix) -> Pose:
    local = relative_to(parent, world)[3::4]
    # Subtracting two far points leaves noise in proportion to their distance.
    reach = max(map(abs, (*parent[3::4], *world[3::4]))) / min(_lengths(parent))
    return {name: _snapped(value, reach) for name, value in zip(PLACE, local, strict=True)}


def _snapped(value: float, reach: float = 1) -> float:
    """A short decimal if only noise hides it. Any other keeps every digit, for the way back."""
    noise = 4e-15 * max(reach, abs(value), 1)
    # The coarse step also takes up what the fine one has rounded away on an earlier move.
    for digits, within in ((5, max(noise, 1e-10)), (9, noise)):
        if abs((short := round(value, digits)) - value) <= within:
            value = short
            break
    return int(value) if value == int(value) and abs(value) < 2**53 else value


def _snapped_scale(value: float) -> float:
    short = float(f"{value:.9g}")
    value = short if math.isclose(short, value, rel_tol=1e-13) else value
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _angles(pose: Pose) -> list[float]:
    return [pose[name] for name in TURN]


def _signs(pose: Pose) -> tuple[int, ...]:
    return tuple(-1 if pose[name] < 0 else 1 for name in SCALE)


def _lengths(m: Matrix) -> list[float]:
    return [math.hypot(m[i], m[i + 4], m[i + 8]) for i in range(3)]


def _turned(turn: Sequence[float], scale: Sequence[float]) -> Matrix:
    return compose(dict(zip(IDENTITY_POSE, (0, 0, 0, *turn, *scale), strict=True)))


def _cross(a: Sequence[float], b: Sequence[float]) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _unit(vector: Sequence[float]) -> Vector | None:
    length = math.hypot(*vector)
    x, y, z = (value / length for value in vector) if 0 < length < math.inf else (0, 0, 0)
    return (x, y, z) if x or y or z else None


def _spelt(axes: Matrix, near: list[float], lean: int = 1) -> list[float]:
    """The Euler angles of a matrix's Z and Y axes that are nearest to `near`.

    Right angles make ties. The way back leans the other way, and so picks the same spelling.
    """
    z = _unit(axes[2::4]) or _unit(_cross(axes[0::4], axes[1::4]))
    x = z and (_unit(_cross(axes[1::4], z)) or _unit(axes[0::4]))
    if not (z and x):
        return near  # flattened to a line, it has no turn of its own
    y = _cross(z, x)
    ry = math.atan2(z[0], math.hypot(z[1], z[2]))
    if math.hypot(z[1], z[2]) < 1e-9:
        # In gimbal lock rx and rz turn about one axis, so rz can stay.
        rx, rz = math.atan2(y[2], y[1]) - math.copysign(1, z[0]) * near[2], near[2]
    else:
        rx = math.atan2(-z[1], z[2])
        a, b = math.cos(rx), math.sin(rx)
        rz = math.atan2(a * x[1] + b * x[2], a * y[1] + b * y[2])
    if (1 + 1e-4) * math.cos(rx - near[0] + lean * 1e-6) + math.cos(rz - near[2]) < 0:
        rx, ry, rz = rx + math.pi, math.pi - ry, rz + math.pi
    return [
        angle + math.tau * round((wanted - angle) / math.tau + lean * 1e-9)
        for angle, wanted in zip((rx, ry, rz), near, strict=True)
    ]
