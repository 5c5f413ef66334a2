"""Turns a clip's curves into the straight steps that glTF has, as the engine plays them."""

from collections.abc import Sequence

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.export_values import number
from editor_backend.jsontext.values import as_list, as_object, is_number
from editor_backend.mesh import Array

# How far a straight step may stray from the curve, in metres, radians or times.
_TOLERANCE = 5e-4
# glTF turns along the shortest arc, which follows Euler angles only for a small step.
_LONGEST_TURN = 0.1
_MAX_SAMPLES = 20_000
_FARTHEST = 1e18


class Curve:
    """A number track. Between two keys lies a cubic Bézier, unless the first key is constant."""

    def __init__(self, keys: list[Json], *, only_steps: bool = False) -> None:
        def column(name: str, default: float, low: float = -_FARTHEST) -> Array:
            return np.array([number(key, name, default, low, _FARTHEST) for key in keys], float)

        self.times, self._values = column("t", 0), column("v", 0)
        self._holds = np.array([only_steps or k.get("tangentMode") == "constant" for k in keys])
        self._leaving, self._arriving = column("outTangent", 0), column("inTangent", 0)
        self._out_weights = column("outWeight", 1 / 3, 0).clip(max=0.999)
        self._in_weights = column("inWeight", 1 / 3, 0).clip(max=0.999)

    @classmethod
    def of(cls, track: Json) -> "Curve | None":
        """None for a track that has no usable key."""
        listed = map(as_object, as_list(track.get("keys")))
        keys = [key for key in listed if is_number(key.get("t")) and is_number(key.get("v"))]
        keys.sort(key=lambda key: key["t"])
        return cls(keys, only_steps=track.get("type") in ("boolean", "enum")) if keys else None

    def jumps(self) -> Array:
        """The times at which the value may change at once."""
        return np.compress(self._holds[:-1] | (np.diff(self.times) == 0), self.times[1:])

    def at(self, times: Array) -> Array:
        passed = np.searchsorted(self.times, times, "right")
        a, b = (passed - 1).clip(0), passed.clip(max=len(self.times) - 1)
        span = self.times[b] - self.times[a]
        share = (times - self.times[a]) / np.where(span > 0, span, 1)
        total = np.maximum(self._out_weights[a] + self._in_weights[b], 1)
        leaving, arriving = self._out_weights[a] / total, self._in_weights[b] / total
        # Time rises along the curve, so halving finds the point of it that is at each time.
        u = np.full(len(times), 0.5)
        for step in range(2, 32):
            is_early = _bezier(u, 0, leaving, 1 - arriving, 1) < share
            u += np.where(is_early, 1, -1) / 2**step
        start, end = self._values[a], self._values[b]
        first_handle = start + self._leaving[a] * leaving * span
        last_handle = end - self._arriving[b] * arriving * span
        is_held = self._holds[a] | (span == 0) | (share == 0)
        return np.where(is_held, start, _bezier(u, start, first_handle, last_handle, end))


def _bezier(u: Array, a: Array | float, b: Array, c: Array, d: Array | float) -> Array:
    v = 1 - u
    point: Array = v**3 * a + 3 * v * v * u * b + 3 * v * u * u * c + u**3 * d
    return point


def sampled(
    fields: Sequence[Curve | float], duration: float, *, are_angles: bool
) -> tuple[Array, Array]:
    """Times from 0 to `duration` and a row of values for each, close enough to join by lines.

    A field that has no curve is given as its fixed value.
    """

    def rows(times: Array) -> Array:
        columns = [f.at(times) if isinstance(f, Curve) else np.full(len(times), f) for f in fields]
        return np.stack(columns, 1)

    curves = [field for field in fields if isinstance(field, Curve)]
    instant = 1e-5 * max(duration, 1)
    marks = [times for curve in curves for times in (curve.times, curve.jumps() - instant)]
    times = np.unique(np.concatenate([[0, duration], *marks]).clip(0, duration))
    while True:
        values, spans = rows(times), np.diff(times)
        changes = np.diff(values, axis=0)
        is_coarse = (np.abs(changes).max(1) > _LONGEST_TURN) & are_angles
        for share in (0.25, 0.5, 0.75):
            errors = rows(times[:-1] + spans * share) - (values[:-1] + changes * share)
            is_coarse |= np.abs(errors).max(1) > _TOLERANCE
        is_coarse &= spans > 2.5 * instant
        if not is_coarse.any() or len(times) > _MAX_SAMPLES:
            return times, values
        times = np.union1d(times, (times[:-1] + spans / 2)[is_coarse])
