"""The paper that a plan is printed on: its size and scale, its border and its title block."""

import math
from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

from editor_backend.plans import dimensions
from editor_backend.plans.drawing import GREY, INK, PAPER, Area, Label, Mark, Pen, Stroke, width_of
from editor_backend.scene.building.plane import Box, Line, Point, rectangle

_PAPERS = {"A4": (297, 210), "A3": (420, 297)}
# In millimetres of paper.
_BORDER, _BLOCK = 10, 20
_FRAME, _RULE, _NOTE = Pen("Sheet", 0.35), Pen("Sheet", 0.18), Pen("Sheet", color=GREY)


class Sheet(NamedTuple):
    """`box` is the whole paper, in the plan's metres."""

    paper: str
    scale: int
    box: Box

    @classmethod
    def around(cls, plan: Box) -> "Sheet":
        """The largest usual scale at which the plan fits, on the smallest paper."""
        x0, z0, x1, z1 = plan
        margin = 2 * (_BORDER + dimensions.MARGIN)
        scales = (step * 10**power for power in count(1) for step in (5, 10, 20))
        scale, paper, width, height = next(
            (scale, paper, width, height)
            for scale in scales
            for paper, size in _PAPERS.items()
            for width, height in (size, size[::-1])
            if (x1 - x0) * 1000 <= (width - margin) * scale
            and (z1 - z0) * 1000 <= (height - margin - _BLOCK) * scale
        )
        unit = scale / 1000
        left, top = (x0 + x1 - width * unit) / 2, (z0 + z1 - (height - _BLOCK) * unit) / 2
        return cls(paper, scale, (left, top, left + width * unit, top + height * unit))

    def draw(self, title: str, notes: str, north: float) -> Iterator[Mark]:
        """`north` is the angle from the top of the page, clockwise."""
        unit = self.scale / 1000
        width, height = (self.box[2] - self.box[0]) / unit, (self.box[3] - self.box[1]) / unit
        right, bottom = width - _BORDER, height - _BORDER
        top = bottom - _BLOCK
        yield Area(_FRAME, [self._rectangle(_BORDER, _BORDER, right, bottom)])
        yield Stroke(_FRAME, [self._at(_BORDER, top), self._at(right, top)])
        for x in (right - 20, right - 94):
            yield Stroke(_RULE, [self._at(x, top), self._at(x, bottom)])
        room = right - 94 - _BORDER - 10
        for pen, text, down, size in ((_RULE, title, 7.5, 5.5), (_NOTE, notes, 14.5, 2.8)):
            fitted = min(size, room / max(width_of(text, 1.08), 1))
            at = self._at(_BORDER + 5, top + down)
            yield Label(pen, at, text, fitted, anchor="start", is_bold=pen is _RULE)
        scale = f"1:{self.scale} on {self.paper} · lengths in metres"
        yield Label(_RULE, self._at(right - 88, top + 5), scale, 2.6, anchor="start")
        yield from self._scale_bar(right - 88, top + 10)
        yield from self._north_arrow(self._at(right - 10, top + 10), north)

    def _at(self, across: float, down: float) -> Point:
        return self.box[0] + across * self.scale / 1000, self.box[1] + down * self.scale / 1000

    def _rectangle(self, x0: float, y0: float, x1: float, y1: float) -> list[Point]:
        return [self._at(*corner) for corner in rectangle(x0, y0, x1, y1)]

    def _scale_bar(self, left: float, top: float) -> Iterator[Mark]:
        """It stays true when a copy is shrunk, which the written scale doesn't."""
        stops = (0, 10, 20, 40, 60) if str(self.scale)[0] == "5" else (0, 10, 20, 30, 40, 50)
        for number, (start, end) in enumerate(pairwise(stops)):
            pen = _RULE._replace(fill=PAPER if number % 2 else INK)
            yield Area(pen, [self._rectangle(left + start, top, left + end, top + 1.6)])
        for stop in stops:
            text = f"{stop * self.scale / 1000:g}{' m' if stop == stops[-1] else ''}"
            yield Label(_RULE, self._at(left + stop, top + 4.6), text, 2.2)

    def _north_arrow(self, centre: Point, angle: float) -> Iterator[Mark]:
        unit = self.scale / 1000
        line = Line(centre, (centre[0] + math.sin(angle), centre[1] - math.cos(angle)))
        tip, notch = line.point(3 * unit), line.point(-4.5 * unit)
        for side, fill in ((1, INK), (-1, PAPER)):
            barb = line.point(-6.5 * unit, side * 3 * unit)
            yield Area(_RULE._replace(fill=fill), [[tip, barb, notch]])
        yield Label(_RULE, line.point(5.6 * unit), "N", 2.8, is_bold=True)
