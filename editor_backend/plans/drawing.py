"""A drawing in no file format. Its points are [x,z] in metres, with z down the page."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from editor_backend.plans import flat
from editor_backend.plans.flat import Flat
from editor_backend.scene.building.plane import Box, Line, Point

INK, GREY, PAPER = "#1c1e21", "#6b7078", "#ffffff"
# What no format can hold as text: control characters, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Pen(NamedTuple):
    """How something is drawn, and on which layer. `width` is in millimetres of paper."""

    layer: str
    width: float = 0.13
    color: str = INK
    fill: str | None = None
    is_dashed: bool = False


class Stroke(NamedTuple):
    pen: Pen
    points: Sequence[Point]


class Area(NamedTuple):
    """An outline and then its holes. None repeats its first point."""

    pen: Pen
    rings: Sequence[Sequence[Point]]


class Arc(NamedTuple):
    """An arc that goes the short way round."""

    pen: Pen
    centre: Point
    start: Point
    end: Point

    @property
    def is_clockwise(self) -> bool:
        return Line(self.centre, self.start).locate(self.end)[1] > 0


class Label(NamedTuple):
    """A text. `at` is half way up it, `size` is in millimetres of paper, and `angle` clockwise."""

    pen: Pen
    at: Point
    text: str
    size: float = 2.5
    angle: float = 0
    anchor: Literal["start", "middle", "end"] = "middle"
    is_bold: bool = False


class Dimension(NamedTuple):
    """The length from `start` to `end`, written on a line `offset` metres to their right."""

    pen: Pen
    start: Point
    end: Point
    offset: float
    label: Label

    def strokes(self, millimetre: float) -> Iterator[Stroke]:
        """The dimension as plain lines, for a format that has no dimensions of its own."""
        line, past = Line(self.start, self.end), math.copysign(1.5 * millimetre, self.offset)
        yield Stroke(self.pen, [line.point(u, self.offset) for u in (0, line.length)])
        for u in (0, line.length):
            yield Stroke(self.pen, [line.point(u), line.point(u, self.offset + past)])
            slash = [
                line.point(u + d, self.offset - d) for d in (-millimetre * 0.8, millimetre * 0.8)
            ]
            yield Stroke(self.pen._replace(width=0.35), slash)


Mark = Stroke | Area | Arc | Label | Dimension


@dataclass
class Drawing:
    """`marks` are in the order of painting. It is printed at 1 to `scale`, and fills `box`."""

    title: str
    scale: int
    box: Box
    marks: list[Mark]

    @property
    def millimetre(self) -> float:
        """How many metres one millimetre of paper stands for."""
        return self.scale / 1000


def areas(pen: Pen, shape: Flat) -> Iterator[Area]:
    for polygon in flat.polygons_in(shape.simplify(flat.GRID * 10)):
        rings = (polygon.exterior, *polygon.interiors)
        yield Area(pen, [flat.points_of(ring)[:-1] for ring in rings])


def strokes(pen: Pen, lines: Flat) -> Iterator[Stroke]:
    return (Stroke(pen, points) for points in flat.lines_in(lines))


def printable(text: str) -> str:
    """The text on one line, with a space for each character that can't be printed."""
    return _UNPRINTABLE.sub(" ", text)


def width_of(text: str, size: float) -> float:
    """A text's rough width, in the unit of `size`. Scripts from U+2E80 on have square letters."""
    return size * sum(1 if letter >= "\u2e80" else 0.56 for letter in text)


def spell_length(metres: float) -> str:
    """A length in metres, to the centimetre, or to the millimetre where that says more."""
    return f"{metres:.3f}".removesuffix("0")
