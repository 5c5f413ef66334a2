"""A model's animations: how each moves the nodes."""

from typing import NamedTuple

import numpy as np

from editor_backend.gltf.document import Gltf, Json
from editor_backend.mesh import Array

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


class Channel(NamedTuple):
    """One node's translation, rotation or scale over time. A cubic spline has 3 values a key."""

    times: Array
    values: Array
    interpolation: str

    def at(self, times: Array, within: Array) -> Array:
        """Its values at these times, on the stretches between keys that hold the times `within`.

        A step has two values at the time of its key, and `within` says which is meant.
        """
        keys, last = self.times, len(self.times) - 1
        index = np.searchsorted(keys, within, side="right") - 1
        before, after = index.clip(0, last), (index + 1).clip(0, last)
        span = (keys[after] - keys[before])[:, None]
        share = ((times - keys[before])[:, None] / np.where(span > 0, span, np.inf)).clip(0, 1)
        if self.interpolation == "CUBICSPLINE":
            arriving, points, leaving = (self.values[part::3] for part in range(3))
            rest = 1 - share
            values = rest**2 * ((1 + 2 * share) * points[before] + share * span * leaving[before])
            values += share**2 * ((1 + 2 * rest) * points[after] - rest * span * arriving[after])
        elif self.interpolation == "STEP":
            values = self.values[before]
        elif self.values.shape[1] == 4:
            values = _slerp(self.values[before], self.values[after], share)
        else:
            values = self.values[before] * (1 - share) + self.values[after] * share
        return normalised(values) if values.shape[1] == 4 else np.asarray(values)


def normalised(turns: Array) -> Array:
    """Quaternions at length 1. One of no length is no turn."""
    lengths = np.linalg.norm(turns, axis=-1, keepdims=True)
    return np.where(lengths > 0, turns / np.where(lengths > 0, lengths, 1), (0, 0, 0, 1))


def _slerp(start: Array, end: Array, share: Array) -> Array:
    """Turns the short way at an even pace. The result isn't normalised."""
    start, end = normalised(start), normalised(end)
    cosine = (start * end).sum(1, keepdims=True)
    end = np.where(cosine < 0, -end, end)
    angle = np.arccos(np.abs(cosine).clip(0, 1)).clip(1e-6)
    turned: Array = start * np.sin((1 - share) * angle) + end * np.sin(share * angle)
    return turned


class Animation(NamedTuple):
    """`channels` go by a node's index, and then by "translation", "rotation" or "scale"."""

    name: str
    duration: float
    channels: dict[int, dict[str, Channel]]


def animation_names(gltf: Gltf) -> list[str]:
    """The names that three.js gives them."""
    return [str(a.get("name") or f"animation_{n}") for n, a in enumerate(gltf.all("animations"))]


def animations_of(gltf: Gltf) -> list[Animation]:
    """Those that move some node."""
    found = []
    for name, animation in zip(animation_names(gltf), gltf.all("animations"), strict=True):
        channels: dict[int, dict[str, Channel]] = {}
        duration = 0.0
        for channel in animation["channels"]:
            target, sampler = channel["target"], animation["samplers"][channel["sampler"]]
            if target["path"] in _WIDTHS and "node" in target:
                read = _channel(gltf, sampler, _WIDTHS[target["path"]])
                channels.setdefault(target["node"], {})[target["path"]] = read
                duration = max(duration, float(read.times[-1]))
        if channels:
            found.append(Animation(name, duration, channels))
    return found


def _channel(gltf: Gltf, sampler: Json, width: int) -> Channel:
    times = gltf.values(sampler["input"])[:, 0].astype(float)
    values = gltf.values(sampler["output"]).astype(float)
    interpolation = sampler.get("interpolation", "LINEAR")
    per_key = 3 if interpolation == "CUBICSPLINE" else 1
    if not len(times) or values.shape != (len(times) * per_key, width):
        raise ValueError("an animation has the wrong number of values")
    if not (np.isfinite(times).all() and np.isfinite(values).all()) or (np.diff(times) < 0).any():
        raise ValueError("an animation's keys aren't numbers, or aren't in order")
    return Channel(times, values, interpolation)
