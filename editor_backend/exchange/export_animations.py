"""Writes glTF animations. Entities that play the same motion share its samples."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.exchange.export_clips import AnimatorClip
from editor_backend.exchange.export_curves import Curve, sampled
from editor_backend.exchange.export_report import export_too_large
from editor_backend.exchange.matrix_to_poses import POSE_FIELDS, Pose, quaternions
from editor_backend.gltf.builder import Builder
from editor_backend.mesh import Array

# Once a file has this many channels, each further entity gets only its current clip.
ALL_CLIPS_UP_TO = 100_000
MAX_CHANNELS = 1_000_000


class Samples(NamedTuple):
    """`values` has a block for each time: one row, or three for a cubic spline."""

    times: Array
    values: Array
    interpolation: str = "LINEAR"


class ChannelToWrite(NamedTuple):
    """`motion` is equal for channels whose `samples` are."""

    node: int
    path: str
    motion: Hashable
    samples: Callable[[], Samples]


class AnimationToWrite(NamedTuple):
    name: str
    duration: float
    speed: float
    loops: bool
    channels: Callable[[], Iterator[ChannelToWrite]]


def animation_of(clip: AnimatorClip, targets: dict[str, tuple[int, Pose]]) -> AnimationToWrite:
    """`targets` has the node of each name path and its pose, which unanimated fields keep."""

    def channel(node: int, path: str, fields: tuple[Curve | float, ...]) -> ChannelToWrite:
        def samples() -> Samples:
            times, values = sampled(fields, clip.duration, are_angles=path == "rotation")
            return Samples(times, (quaternions(values) if path == "rotation" else values)[:, None])

        return ChannelToWrite(node, path, (path, fields), samples)

    def channels() -> Iterator[ChannelToWrite]:
        for name_path, (node, pose) in targets.items():
            curves = clip.curves.get(name_path, {})
            for path, names in POSE_FIELDS.items():
                if not curves.keys().isdisjoint(names):
                    yield channel(node, path, tuple(curves.get(n, pose[n]) for n in names))

    return AnimationToWrite(clip.name, clip.duration, clip.speed, clip.loops, channels)


def _at_speed(samples: Samples, speed: float, duration: float) -> Samples:
    times, values, interpolation = samples
    if interpolation == "CUBICSPLINE":
        values = values * np.array((speed, 1, speed))[:, None]
    if speed < 0:
        times, values = duration - times[::-1], values[::-1, ::-1]
        if interpolation == "STEP":
            values = np.concatenate([values[1:], values[-1:]])
    # Times must still rise once they are 32-bit numbers.
    times = (times / abs(speed)).astype("<f4")
    is_last = np.append(np.diff(times) > 0, True)
    return Samples(times[is_last], values[is_last].astype("<f4"), interpolation)


class AnimationWriter:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._samplers: dict[Hashable, Json] = {}
        self._times: dict[bytes, int] = {}
        self._written: list[tuple[str, Json]] = []
        self._channel_count = 0

    def add(self, owner: str, guid: str, animations: list[AnimationToWrite]) -> list[str]:
        """Writes one entity's, which has its current one first. Returns what was left out."""
        lost = []
        if self._channel_count > ALL_CLIPS_UP_TO and animations[1:]:
            animations = animations[:1]
            text = (
                "Only its current clip is written, since the file already has over "
                f"{ALL_CLIPS_UP_TO:,} animation channels. Export it by itself for the rest."
            )
            lost.append(coded("only_current_clip", text))
        for animation in animations:
            if not (channels := list(animation.channels())):
                text = f"The clip '{animation.name}' moves nothing that is in the file."
                lost.append(coded("clip_moves_nothing", text, clip=animation.name))
                continue
            self._channel_count += len(channels)
            if self._channel_count > MAX_CHANNELS:
                raise export_too_large(f"{MAX_CHANNELS:,} animation channels")
            written = {
                "name": animation.name,
                "samplers": [self._sampler(channel, animation) for channel in channels],
                "channels": [
                    {"sampler": at, "target": {"node": channel.node, "path": channel.path}}
                    for at, channel in enumerate(channels)
                ],
                "extras": {"guid": guid, "clip": animation.name, "loop": animation.loops},
            }
            self._builder.add("animations", written)
            self._written.append((owner, written))
        return lost

    def finish(self) -> None:
        """Makes the names distinct, since viewers choose an animation by its name."""
        uses, taken = Counter(written["name"] for _, written in self._written), Counter[str]()
        for owner, written in self._written:
            name = written["name"] if uses[written["name"]] == 1 else f"{owner}: {written['name']}"
            taken[name] += 1
            written["name"] = name if taken[name] == 1 else f"{name} ({taken[name]})"

    def _sampler(self, channel: ChannelToWrite, animation: AnimationToWrite) -> Json:
        # A clip that stands still is written as it would play.
        speed = animation.speed if abs(animation.speed) > 1e-6 else 1
        key = channel.motion, speed, animation.duration
        if key not in self._samplers:
            times, values, interpolation = _at_speed(channel.samples(), speed, animation.duration)
            if times.tobytes() not in self._times:
                self._times[times.tobytes()] = self._builder.numbers(times[:, None], bounded=True)
            width = 1 if channel.path == "weights" else values.shape[2]
            self._samplers[key] = {
                "input": self._times[times.tobytes()],
                "output": self._builder.numbers(values.reshape(-1, width)),
                "interpolation": interpolation,
            }
        return self._samplers[key]
