"""Where a picture has to look in order to show what has changed."""

from collections.abc import Iterable
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.geometry.bounds import Bounds, Box, enclose, spell_box
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.reading.sentences import BUILDING_PARTS

# In metres along x, y and z. This much of the surroundings tells where a change is.
_SURROUNDINGS = (2.0, 0.5, 2.0)
_MOST_SIGHTS = 16


class ChangedBoxes(NamedTuple):
    """On one side of a diff: the boxes of the changed entities, and that of the whole scene."""

    things: list[Box]
    building_parts: list[Box]
    scene: Box | None


def changed_boxes(shapes: Shapes, keys: Iterable[int]) -> ChangedBoxes:
    bounds, scene = Bounds(shapes), shapes.view.scene
    whole, things, parts = bounds.of_scene(), list[Box](), list[Box]()
    for entity in scene.ordered(key for key in keys if key in scene.entities):
        if (box := bounds.of(entity)) and spell_box(box):
            (things if BUILDING_PARTS.isdisjoint(entity.trait_names) else parts).append(box)
    return ChangedBoxes(things, parts, whole)


def region_of(sides: list[ChangedBoxes]) -> Json | None:
    """`frame` is what to fit in the picture, and `sights` what no wall or roof may hide.

    It is the same for both sides, and so is the camera. If no shape has changed, as when a light
    is dimmed, it frames everything.
    """
    things = [box for side in sides for box in side.things]
    parts = [box for side in sides for box in side.building_parts]
    frame, changed = enclose(side.scene for side in sides), enclose(things + parts)
    if frame and changed:
        low = (max(changed[axis] - _SURROUNDINGS[axis], frame[axis]) for axis in range(3))
        high = (min(changed[axis] + _SURROUNDINGS[axis - 3], frame[axis]) for axis in range(3, 6))
        frame = enclose([(*low, *high), changed])
    if not (spelt := spell_box(frame or changed)):
        return None
    sights = list(dict.fromkeys(things or parts))
    stride = len(sights) // _MOST_SIGHTS + 1
    return {"frame": spelt, "sights": [spell_box(box) for box in sights[::stride]]}
