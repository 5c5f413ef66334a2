"""Advice on things that stand in each other's place."""

from collections.abc import Iterator
from functools import lru_cache

from editor_backend.checks.inspection import Inspection
from editor_backend.checks.problem import Problem, quoted
from editor_backend.checks.resting import ROOTED
from editor_backend.geometry.assembly import Figure
from editor_backend.geometry.bounds import Box, enclose
from editor_backend.geometry.elements import MEASURED_BY_SHAPE
from editor_backend.geometry.index import Space
from editor_backend.geometry.overlaps import Depths
from editor_backend.geometry.parts import PRIMITIVE
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import pose_of
from editor_backend.scene.view import View

# In metres. A thing that is pushed against another this hard still looks right.
_TOLERANCE = 0.05
# A thing may be set this far down into another, as a sink is into a worktop.
_INSET = 0.15


def overlapping_solids(inspection: Inspection) -> Iterator[Problem]:
    own = inspection.spaces[0]
    depths = Depths(_TOLERANCE, inspection.is_late)

    @lru_cache(4096)
    def boxed(space: Space, key: int) -> tuple[Figure, Box]:
        figure = inspection.figure(space, key)
        return figure, enclose(figure.boxes()) or (0,) * 6

    for space in inspection.spaces:
        for key, other_key in own.index.pairs(inspection.focus, _TOLERANCE, space.index):
            if inspection.is_late():
                return
            (first, p), (second, q) = boxed(own, key), boxed(space, other_key)
            common = (*map(max, p[:3], q[:3]), *map(min, p[3:], q[3:]))
            a, b = first.entity, second.entity
            if common[4] - common[1] <= _INSET:
                continue
            # What is under a thing's pivot, as roots are, may be in the ground. See `sunk`.
            if _stands_on(first, p, q) or _stands_on(second, q, p):
                continue
            if space is own:
                a, b = sorted((a, b), key=lambda e: (_is_building_part(e), -e.key))
                if _belong_together(inspection.view, a, b):
                    continue
            if (depth := depths.between(first, second)) > _TOLERANCE:
                message = f"{quoted(a)} goes {depth:.2f} m into {quoted(b)}."
                yield Problem("overlap", message, a, b, common)


def _stands_on(figure: Figure, box: Box, ground: Box) -> bool:
    """Whether its pivot is near its foot, and no lower than the top of the other."""
    pivot = figure.frame[7]
    return ground[4] - _INSET <= pivot <= box[1] + ROOTED * (box[4] - box[1])


def _belong_together(view: View, thing: Entity, other: Entity) -> bool:
    """Whether they are parts of one thing, or a model of a door or window and its wall."""
    scene = view.scene
    if _is_building_part(other):
        return "WallMount" in view.traits(thing) and scene.is_within(thing, other)
    if scene.is_within(thing, other) or scene.is_within(other, thing):
        return True
    return thing.parent == other.parent and all(
        _is_modelling_shape(view, e) for e in (thing, other)
    )


def _is_modelling_shape(view: View, entity: Entity) -> bool:
    """Whether it is a primitive in a group that was put somewhere, as a cloud's puffs are."""
    group = view.scene.parent_of(entity)
    if not group or PRIMITIVE not in entity.trait_names:
        return False
    is_placed = pose_of(view.traits(group)) != pose_of({})
    return is_placed and ELEMENT_NAMES.isdisjoint(group.trait_names)


def _is_building_part(entity: Entity) -> bool:
    return not MEASURED_BY_SHAPE.isdisjoint(entity.trait_names)
