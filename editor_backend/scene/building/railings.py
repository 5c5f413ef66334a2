"""The posts, rails and infill of a fence or a railing. It is slow to import, as `solids` is."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from editor_backend.scene.building import solids
from editor_backend.scene.building.plane import NEAR, Line
from editor_backend.scene.transforms import Vector

_POST_SPACING = 2
# A path that bends by more than this, in radians, has a post there.
_CORNER = 0.35
# A very long fence spaces its posts and bars more widely.
_MOST_POSTS, _MOST_BARS = 200, 1000


class _Style(NamedTuple):
    """Heights are shares of the whole height, and depths shares of the thickness."""

    # The bottom, top and depth of each rail.
    rails: tuple[tuple[float, float, float], ...]
    # The spacing and width in metres, and the bottom and top, of the upright bars.
    bars: tuple[float, float, float, float] | None = None


_STYLES = {
    "picket": _Style(((0.2, 0.25, 0.6), (0.75, 0.8, 0.6)), (0.14, 0.08, 0.04, 0.97)),
    "railing": _Style(((0.12, 0.15, 0.6), (0.95, 0.995, 0.9)), (0.11, 0.02, 0.13, 0.96)),
    "boards": _Style(tuple((0.04 + n * 0.16, 0.17 + n * 0.16, 0.4) for n in range(6))),
    "panel": _Style(((0.02, 0.97, 0.4),)),
}


def railing(path: Sequence[Vector], style: str, height: float, thickness: float) -> solids.Solid:
    """The solid of a fence that stands on a path, which may climb."""
    rails, bars = _STYLES[style]
    stretches = [(a, b) for a, b in pairwise(path) if _line(a, b).length > NEAR]
    total = sum(_line(a, b).length for a, b in stretches)
    pieces = []
    for a, b in stretches:
        line, climb = _line(a, b), b[1] - a[1]
        for bottom, top, depth in rails:
            span = a[1] + bottom * height, a[1] + top * height
            pieces.append(solids.beam(line, depth * thickness, *span, climb))
        if bars:
            spacing, width, bottom, top = bars
            count = round(line.length / max(spacing, total / _MOST_BARS))
            for share in ((number + 0.5) / count for number in range(count)):
                foot, bar = a[1] + climb * share, _centred(line, line.length * share, width)
                span = foot + bottom * height, foot + top * height
                pieces.append(solids.beam(bar, 0.3 * thickness, *span))
    for line, u, foot in _posts(stretches, max(_POST_SPACING, total / _MOST_POSTS)):
        pieces.append(solids.beam(_centred(line, u, thickness), thickness, foot, foot + height))
    return solids.union(pieces)


def _line(a: Vector, b: Vector) -> Line:
    return Line((a[0], a[2]), (b[0], b[2]))


def _centred(line: Line, u: float, length: float) -> Line:
    return line.stretch((u - length / 2, u + length / 2))


def _posts(
    stretches: list[tuple[Vector, Vector]], spacing: float
) -> Iterator[tuple[Line, float, float]]:
    """Each post as a line, the distance along it, and the height of its foot."""
    heading, since = None, 0.0
    for number, (a, b) in enumerate(stretches, 1):
        line, length = _line(a, b), math.dist(a, b)
        ahead = [(there - here) / length for here, there in zip(a, b, strict=True)]
        since += line.length
        if not heading or math.dist(heading, ahead) > _CORNER or since > spacing:
            yield line, 0, a[1]
            since = line.length
        heading, bays = ahead, math.ceil(line.length / spacing - NEAR)
        for bay in range(1, bays):
            yield line, line.length * bay / bays, a[1] + (b[1] - a[1]) * bay / bays
        if number == len(stretches):
            yield line, line.length, b[1]
