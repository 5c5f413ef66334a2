"""Turns the motion of glTF nodes into the engine's keys for one Transform.

The engine has a curve for each number, and Euler angles where glTF has quaternions. So the motion
is sampled, a cubic is fitted between each two keys, and keys are added until the cubics follow it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.matrix_to_poses import POSE_DEFAULTS, POSE_FIELDS, quaternions
from editor_backend.gltf.animation import Channel, normalised
from editor_backend.mesh import Array

# How far a curve may stray: in radians, or as a share of the largest value.
_TOLERANCE = 5e-4
_MAX_HALVINGS = 10
# Each stretch is sampled at its sixths. The cubic goes through the even ones; the rest check it.
_SIXTHS = np.linspace(0, 1, 7)
_FIT = np.linalg.inv(np.vander(_SIXTHS[::2], 4, increasing=True))
_CHECK = np.vander(_SIXTHS[1::2], 4, increasing=True)


class Link(NamedTuple):
    """One of the nodes, each inside the last, whose poses make up a Transform."""

    rest: Json
    channels: dict[str, Channel]


class Sheared(Exception):
    """The nodes' poses together are more than a Transform can hold."""


def keys_of(links: list[Link]) -> dict[str, list[Json]]:
    """The keys for each of a Transform's nine fields. Raises `Sheared`."""
    keys = {}
    for part, fields in POSE_FIELDS.items():
        channels = [
            channel
            for link in links
            for name, channel in link.channels.items()
            # An outer node's turn and scale move what is inside it.
            if name == part or (part == "translation" and link is not links[-1])
        ]
        times = np.unique(np.concatenate([[0.0], *(channel.times for channel in channels)]))
        times, cubics = _fitted(times, _sampler(links, part), part == "rotation")
        for axis, name in enumerate(fields):
            keys[name] = _keys(times, cubics[:, :, axis])
    return keys


def _sampler(links: list[Link], part: str) -> Callable[[Array, Array], Array]:
    def sample(times: Array, within: Array) -> Array:
        def of(link: Link, name: str) -> Array:
            if name in link.channels:
                return link.channels[name].at(times, within)
            return np.tile(
                np.array(link.rest.get(name, POSE_DEFAULTS[name]), float), (len(times), 1)
            )

        place, turn, size = (of(links[0], name) for name in POSE_FIELDS)
        turn = normalised(turn)
        for link in links[1:]:
            inner_turn = normalised(of(link, "rotation"))
            is_uneven = np.ptp(size, axis=1) > 1e-4 * np.abs(size).max(1)
            if (is_uneven & (np.abs(inner_turn[:, :3]).max(1) > 1e-5)).any():
                raise Sheared
            place = place + _turned(turn, size * of(link, "translation"))
            turn, size = _product(turn, inner_turn), size * of(link, "scale")
        return {"translation": place, "rotation": turn, "scale": size}[part]

    return sample


def _fitted(
    times: Array, sample: Callable[[Array, Array], Array], is_turn: bool
) -> tuple[Array, Array]:
    """The times of the keys, and for the stretch after each the 4 coefficients of 3 cubics."""
    for halvings in range(_MAX_HALVINGS + 1):
        spans = np.diff(times, append=times[-1])
        at = times[:, None] + spans[:, None] * _SIXTHS
        samples = sample(at.ravel(), np.repeat(times + spans / 2, len(_SIXTHS)))
        values = (_angles(samples) if is_turn else samples).reshape(*at.shape, 3)
        cubics = _FIT @ values[:, ::2]
        wanted, got = samples.reshape(*at.shape, -1)[:, 1::2], _CHECK @ cubics
        if is_turn:
            cosines = np.abs((quaternions(got) * wanted).sum(-1))
            strays = (2 * np.arccos(cosines.clip(0, 1)) > _TOLERANCE).any(1)
        else:
            strays = np.abs(got - wanted).max((1, 2)) > _TOLERANCE * np.abs(values).max()
        if not strays.any() or halvings == _MAX_HALVINGS:
            break
        times = np.unique(np.concatenate([times, (times + spans / 2)[strays]]))
    return times, cubics


def _keys(times: Array, cubics: Array) -> list[Json]:
    spans = np.diff(times, append=times[-1] + 1)
    columns = (
        times,
        cubics[:, 0],
        cubics.sum(1),
        cubics[:, 1] / spans,
        cubics @ (0, 1, 2, 3) / spans,
    )
    stretches = (np.round(np.column_stack(columns), 6) + 0.0).tolist()
    keys: list[Json] = []
    # How the stretch before ended: at which value and slope, and whether it was a straight line.
    reached, arriving, was_straight = stretches[0][1], 0.0, False
    for time, value, end, leaving, slope_at_end in stretches:
        is_straight = leaving == slope_at_end and (leaving != 0 or value == end)
        jumps = abs(value - reached) > 1e-5
        if jumps and was_straight and arriving == 0:
            keys[-1] |= {"outTangent": None, "tangentMode": "constant"}
        elif jumps:
            keys.append(_key(max(time - 1e-4, keys[-1]["t"]), reached, arriving, 0))
        if jumps or not (was_straight and is_straight and arriving == leaving):
            keys.append(_key(time, value, 0 if jumps else arriving, leaving))
        reached, arriving, was_straight = end, slope_at_end, is_straight
    return keys


def _key(time: float, value: float, arriving: float, leaving: float) -> Json:
    tangents = {"inTangent": arriving, "outTangent": leaving, "tangentMode": "free"}
    return {"t": time, "v": value, **tangents, "broken": arriving != leaving}


def _product(outer: Array, inner: Array) -> Array:
    a, b, a_w, b_w = outer[:, :3], inner[:, :3], outer[:, 3:], inner[:, 3:]
    w = a_w * b_w - (a * b).sum(1, keepdims=True)
    return np.hstack([a_w * b + b_w * a + np.cross(a, b), w])


def _turned(turns: Array, points: Array) -> Array:
    twice = 2 * np.cross(turns[:, :3], points)
    turned: Array = points + turns[:, 3:] * twice + np.cross(turns[:, :3], twice)
    return turned


def _angles(turns: Array) -> Array:
    """Euler angles in XYZ order for a series of quaternions, each as near the last as can be."""
    x, y, z, w = turns.T
    right, up = 1 - 2 * (y * y + z * z), 2 * (z * w - x * y)
    level = np.hypot(right, up)
    ry = np.arctan2(2 * (x * z + y * w), level)
    rx = np.arctan2(2 * (x * w - y * z), 1 - 2 * (x * x + y * y))
    angles = np.column_stack([rx, ry, np.arctan2(up, right)])

    # Every turn has a second spelling. Changing to it lets `ry` pass a quarter turn smoothly.
    regular = np.flatnonzero(level > 1e-4)
    first = angles[regular]
    second = np.pi + first * (1, -1, 1)
    changes = _distance(first[:-1], second[1:]) < _distance(first[:-1], first[1:])
    is_second = np.cumsum(np.append(False, changes))[: len(regular)] % 2 == 1
    angles[regular[is_second]] = second[is_second]

    # At a quarter turn `rx` and `rz` share an axis, so `rz` stays and `rx` does the turning.
    locked = np.flatnonzero(level <= 1e-4)
    nearest = np.maximum(np.searchsorted(regular, locked) - 1, 0)
    rz = angles[regular[nearest], 2] if len(regular) else np.zeros(len(locked))
    both = np.arctan2(2 * (y * z + x * w), 1 - 2 * (x * x + z * z))[locked]
    angles[locked, 0], angles[locked, 2] = both - np.sign(ry[locked]) * rz, rz
    return np.unwrap(angles, axis=0)


def _distance(angles: Array, others: Array) -> Array:
    apart: Array = np.abs((angles - others + np.pi) % (2 * np.pi) - np.pi).sum(1)
    return apart
