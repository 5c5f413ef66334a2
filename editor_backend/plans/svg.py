"""Writes a drawing as SVG. Its unit is a millimetre of paper, so that it prints to scale."""

import math
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from editor_backend.plans.drawing import (
    PAPER,
    Arc,
    Area,
    Dimension,
    Drawing,
    Label,
    Mark,
    Pen,
    Stroke,
    printable,
)
from editor_backend.scene.building.plane import Point

# From the middle of a line of text down to its base, as a share of its size.
_BASELINE = 0.35


def write_svg(drawing: Drawing, *, on_paper: bool = True) -> str:
    """The drawing as SVG text. Unless it is `on_paper`, what lies behind it shows through."""
    return _Writer(drawing).text(on_paper)


def _number(value: float) -> str:
    return f"{round(value, 3) + 0.0:.3f}".rstrip("0").rstrip(".")


class _Writer:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing, self._unit = drawing, drawing.millimetre
        self._root = Element("svg", xmlns="http://www.w3.org/2000/svg")

    def text(self, on_paper: bool) -> str:
        (x0, z0, x1, z1), root = self._drawing.box, self._root
        x, y, width, height = (_number(v / self._unit) for v in (x0, z0, x1 - x0, z1 - z0))
        root.attrib |= {
            "width": f"{width}mm",
            "height": f"{height}mm",
            "viewBox": f"{x} {y} {width} {height}",
            "font-family": "Inter, Helvetica, Arial, sans-serif",
            "text-rendering": "geometricPrecision",
            "stroke-linecap": "round",
        }
        if on_paper:
            SubElement(root, "title").text = printable(self._drawing.title)
            SubElement(root, "rect", x=x, y=y, width=width, height=height, fill=PAPER)
        for mark in self._drawing.marks:
            self._add(mark)
        indent(root)
        return tostring(root, encoding="unicode") + "\n"

    def _layer(self, pen: Pen) -> Element:
        """The last group if it is of the pen's layer, and else a new one."""
        name = pen.layer.lower()
        if not len(self._root) or self._root[-1].get("class") != name:
            SubElement(self._root, "g", {"class": name})
        return self._root[-1]

    def _point(self, point: Point) -> str:
        return f"{_number(point[0] / self._unit)} {_number(point[1] / self._unit)}"

    def _through(self, points: Sequence[Point]) -> str:
        return "M" + "L".join(map(self._point, points))

    def _add(self, mark: Mark) -> None:
        match mark:
            case Stroke(pen, points):
                self._path(pen._replace(fill=None), self._through(points))
            case Area(pen, rings):
                self._path(pen, "".join(f"{self._through(ring)}Z" for ring in rings))
            case Arc(pen, centre, start, end):
                radius = _number(math.dist(centre, start) / self._unit)
                arc = f"A{radius} {radius} 0 0 {int(mark.is_clockwise)} {self._point(end)}"
                self._path(pen._replace(fill=None), self._through([start]) + arc)
            case Dimension():
                for stroke in mark.strokes(self._unit):
                    self._add(stroke)
                self._label(mark.label)
            case Label():
                self._label(mark)

    def _path(self, pen: Pen, data: str) -> None:
        path = SubElement(self._layer(pen), "path", d=data, fill=pen.fill or "none")
        if pen.fill:
            path.set("fill-rule", "evenodd")
        if pen.width:
            path.attrib |= {"stroke": pen.color, "stroke-width": _number(pen.width)}
        if pen.is_dashed:
            path.set("stroke-dasharray", "1.5 1")

    def _label(self, label: Label) -> None:
        x, y = (value / self._unit for value in label.at)
        text = SubElement(self._layer(label.pen), "text", x=_number(x), fill=label.pen.color)
        text.text = printable(label.text)
        text.attrib |= {
            "y": _number(y + label.size * _BASELINE),
            "font-size": _number(label.size),
            "text-anchor": label.anchor,
        }
        if label.is_bold:
            text.set("font-weight", "600")
        if degrees := round(math.degrees(label.angle), 2):
            text.set("transform", f"rotate({degrees:g} {self._point(label.at)})")
