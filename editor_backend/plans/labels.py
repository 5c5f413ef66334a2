"""Writes each room's name and net area where there is space, and tags doors and windows."""

import math
from collections.abc import Iterator

import numpy as np
import shapely

from editor_backend.plans import flat
from editor_backend.plans.contents import Contents, Room
from editor_backend.plans.drawing import GREY, Label, Pen, width_of
from editor_backend.plans.flat import Flat
from editor_backend.scene.building.plane import Point

_NAME, _TAG = Pen("Names"), Pen("Tags", color=GREY)
# In millimetres of paper.
_NAME_SIZE, _AREA_SIZE, _TAG_SIZE = 3.2, 2.5, 2.0
_LONGEST_NAME = 60


def spell_area(square_metres: float) -> str:
    return f"{square_metres:.2f} m²"


def room_labels(
    rooms: list[Room], walls: Flat, obstacles: list[Flat], millimetre: float
) -> Iterator[Label]:
    """The smallest rooms choose first, and a label is in the way of those that follow."""
    tree, taken = shapely.STRtree(obstacles), list[Flat]()
    for room in sorted(rooms, key=lambda room: room.element.footprint.area):
        footprint = room.element.footprint
        if (floor := footprint - walls.intersection(footprint.envelope)).is_empty:
            continue
        name = room.element.target.name
        name = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        area = spell_area(room.net_area)
        wide = max(width_of(name, _NAME_SIZE * 1.08), width_of(area, _AREA_SIZE)) + 2
        x0, z0, x1, z1 = floor.bounds
        # A narrow room is written along its length, and then smaller.
        is_upright = wide * millimetre * 0.75 > x1 - x0 and z1 - z0 > 1.3 * (x1 - x0)
        shrink = min(max((z1 - z0 if is_upright else x1 - x0) / (wide * millimetre), 0.55), 1)
        unit = shrink * millimetre
        size = (8 * unit, wide * unit) if is_upright else (wide * unit, 8 * unit)
        near = [obstacles[n] for n in tree.query(floor).tolist()]
        near += (box for box in taken if box.intersects(floor))
        x, z = _freest_place(floor, flat.united(near), size)
        taken.append(
            shapely.box(x - size[0] / 2, z - size[1] / 2, x + size[0] / 2, z + size[1] / 2)
        )
        for text, down, letters in ((name, -1.7, _NAME_SIZE), (area, 2.1, _AREA_SIZE)):
            at = (x + down * unit, z) if is_upright else (x, z + down * unit)
            angle = -math.pi / 2 if is_upright else 0
            yield Label(_NAME, at, text, letters * shrink, angle, is_bold=down < 0)


def _freest_place(floor: Flat, obstacles: Flat, size: Point) -> Point:
    """Where a box of this size covers least, and is nearest to the middle."""
    x0, z0, x1, z1 = floor.bounds
    xs, zs = np.mgrid[x0:x1:15j, z0:z1:15j].reshape(2, -1)
    middle = floor.centroid if floor.contains(floor.centroid) else floor.representative_point()
    xs, zs = np.append(middle.x, xs), np.append(middle.y, zs)
    boxes = shapely.box(xs - size[0] / 2, zs - size[1] / 2, xs + size[0] / 2, zs + size[1] / 2)
    area = size[0] * size[1]
    outside = 1 - shapely.area(shapely.intersection(boxes, floor)) / area
    covered = shapely.area(shapely.intersection(boxes, obstacles)) / area
    away = np.hypot(xs - middle.x, zs - middle.y) / math.hypot(x1 - x0, z1 - z0)
    best = (40 * outside + 6 * covered + away).argmin()
    return float(xs[best]), float(zs[best])


def opening_tags(contents: Contents, millimetre: float) -> Iterator[Label]:
    """The tags. A door's is inside its swing, and a window's on the side that has no room."""
    for opening in contents.openings:
        if swing := opening.element.swing:
            side = 1 if opening.line.locate(swing[1])[1] > 0 else -1
        else:
            side = -1 if contents.room_beside(opening, 1) else 1
        clear = 3.6 + abs(opening.line.dz) * width_of(opening.tag, _TAG_SIZE) / 3
        yield Label(_TAG, opening.beside(side, clear * millimetre), opening.tag, _TAG_SIZE)
