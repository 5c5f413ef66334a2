"""Writes a drawing as DXF, at full size in metres. Its y is the plan's -z, so north stays up."""

import io
import math
import re

from ezdxf import units
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.lldxf.const import BOUNDARY_PATH_DEFAULT, BOUNDARY_PATH_EXTERNAL

from editor_backend.contract.base import Json
from editor_backend.plans.drawing import (
    GREY,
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

_ALIGNMENTS = {
    "start": TextEntityAlignment.MIDDLE_LEFT,
    "middle": TextEntityAlignment.MIDDLE_CENTER,
    "end": TextEntityAlignment.MIDDLE_RIGHT,
}
# A DXF text's height is that of a capital.
_CAPITAL = 0.72
# Colours by number: black or white to suit the background, and grey.
_FOREGROUND, _GREY = 7, 8
_STYLE = "Plan"


def write_dxf(drawing: Drawing) -> bytes:
    return _Writer(drawing).content()


def _up(point: Point) -> Point:
    return round(point[0], 6), round(-point[1], 6)


def _literal(text: str) -> str:
    """Escapes what a CAD program would take for a code, such as %%d, ^J, \\U+00B0 or a field."""
    text = re.sub(r"\\(?=[UuMm]\+)|(?<=%<)\\", r"\\U+005C", printable(text))
    return re.sub("%{2,}", lambda run: "%%%" * len(run[0]), text).replace("^", "^ ")


class _Writer:
    def __init__(self, drawing: Drawing) -> None:
        self._drawing, self._unit = drawing, drawing.millimetre
        self._document = document = new("R2010", units=units.M)
        self._space, unit = document.modelspace(), self._unit
        document.header["$LWDISPLAY"] = 1
        document.styles.add(_STYLE, font="arial.ttf")
        document.linetypes.add("DASHED", [2.5 * unit, 1.5 * unit, -unit])
        document.dimstyles.new(_STYLE).dxf.update(
            {"dimtxsty": _STYLE, "dimdec": 3, "dimdsep": ord("."), "dimtad": 1, "dimexo": 0}
            | {"dimtsz": 0.8 * unit, "dimexe": 1.5 * unit, "dimgap": 0.6 * unit, "dimlfac": 1}
        )

    def content(self) -> bytes:
        for mark in self._drawing.marks:
            self._add(mark)
        x0, z0, x1, z1 = self._drawing.box
        self._space.reset_extents((x0, -z1, 0), (x1, -z0, 0))
        self._document.set_modelspace_vport(z1 - z0, _up(((x0 + x1) / 2, (z0 + z1) / 2)))
        self._document.write(stream := io.StringIO())
        return self._document.encode(stream.getvalue())

    def _style(self, pen: Pen) -> Json:
        if pen.layer not in self._document.layers:
            self._document.layers.add(pen.layer, color=_FOREGROUND)
        style: Json = {"layer": pen.layer, "lineweight": round(pen.width * 100)}
        if pen.color == GREY:
            style["color"] = _GREY
        if pen.is_dashed:
            style["linetype"] = "DASHED"
        return style

    def _add(self, mark: Mark) -> None:
        space, style = self._space, self._style(mark.pen)
        match mark:
            case Stroke(_, points):
                space.add_lwpolyline(map(_up, points), dxfattribs=style)
            case Area():
                self._area(mark, style)
            case Arc(_, centre, start, end):
                ends = (end, start) if mark.is_clockwise else (start, end)
                angles = (math.degrees(math.atan2(centre[1] - z, x - centre[0])) for x, z in ends)
                first, last = angles
                space.add_arc(_up(centre), math.dist(centre, start), first, last, dxfattribs=style)
            case Label():
                text = space.add_text(
                    _literal(mark.text),
                    height=mark.size * _CAPITAL * self._unit,
                    rotation=-math.degrees(mark.angle),
                    dxfattribs=style | {"style": _STYLE},
                )
                text.set_placement(_up(mark.at), align=_ALIGNMENTS[mark.anchor])
            case Dimension(_, start, end, offset, label):
                # A real one, which follows its points when they are moved.
                size = {"dimtxt": label.size * _CAPITAL * self._unit}
                size["dimdec"] = len(label.text.partition(".")[2])
                drawn = space.add_aligned_dim(
                    _up(start),
                    _up(end),
                    -offset,
                    dimstyle=_STYLE,
                    override=size | {"dimzin": 0},
                    dxfattribs=style,
                )
                drawn.set_location(_up(label.at))
                drawn.dimension.dxf.text_rotation = -math.degrees(label.angle)
                drawn.render()

    def _area(self, area: Area, style: Json) -> None:
        """Hatches only dark fills. A pale one would glare on a dark screen."""
        pen, rings = area.pen, [list(map(_up, ring)) for ring in area.rings]
        if pen.fill and pen.fill != PAPER and pen.width:
            hatch = self._space.add_hatch(_FOREGROUND, dxfattribs={"layer": pen.layer})
            for number, ring in enumerate(rings):
                flags = BOUNDARY_PATH_DEFAULT if number else BOUNDARY_PATH_EXTERNAL
                hatch.paths.add_polyline_path(ring, flags=flags)
        for ring in rings if pen.width else ():
            self._space.add_lwpolyline(ring, close=True, dxfattribs=style)
