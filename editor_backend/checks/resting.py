"""Advice on things that float or are sunk, and on colliders that don't fit what is seen."""

import math
from collections.abc import Iterator

import numpy as np

from editor_backend.checks.inspection import Inspection
from editor_backend.checks.problem import Problem, quoted
from editor_backend.errors import coded
from editor_backend.geometry.assembly import Figure
from editor_backend.geometry.bounds import Bounds, Box, centre_of, enclose, widened
from editor_backend.geometry.colliders import COLLIDER, Colliders, body_type, is_sensor
from editor_backend.geometry.elements import MEASURED_BY_SHAPE
from editor_backend.geometry.index import Space
from editor_backend.geometry.nearby import bodies_in
from editor_backend.geometry.nodes import Body
from editor_backend.geometry.placing.floors import FLOOR_WIDTH
from editor_backend.geometry.surface import Surface
from editor_backend.scene.building.elements.wall import centre_line, height_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import tidy

# In metres. Things that come this close touch.
_TOUCH = 0.05
# A thing may be set this share of its height into the ground, as a tree's roots are.
ROOTED = 0.2
# What covers this many times a thing's area can be its ground.
_GROUND = 4
_POINTS_TRIED = 200
# A collider's side may be off by this share of the mesh's size, or by so many metres.
_LOOSE_SHARE, _LOOSE = 0.3, 0.1
_BUILT = MEASURED_BY_SHAPE | {"Site"}
# These say that something is meant to be in the air, or that the game will move it.
_AIRBORNE = frozenset(("Animator", "Camera", "WallMount", "CharacterController3D", "Billboard3D"))


def floating_or_sunk(inspection: Inspection) -> Iterator[Problem]:
    for entity in map(inspection.view.scene.entities.__getitem__, inspection.keys()):
        if inspection.is_late():
            return
        if not _BUILT.isdisjoint(entity.trait_names):
            continue
        figure = inspection.spaces[0].figure(entity.key)
        box = enclose(figure.boxes())
        if box and all(map(math.isfinite, box)) and (found := _problem_of(inspection, figure, box)):
            yield found


def mounts_beyond_walls(inspection: Inspection) -> Iterator[Problem]:
    """A mount stays where it is when its wall is shortened or lowered, even in mid-air."""
    view, looked_at = inspection.view, inspection.keys()
    for key in sorted(key for key in view.scene.with_trait("WallMount") if key in looked_at):
        around = Neighbourhood(view)
        if (mount := around.element(key, "WallMount")) and (wall := around.host(mount)):
            centre = centre_line(wall)
            x, y, z = mount.in_parent((0, 0, 0))
            along = centre.locate((x, z))[0]
            if (gap := max(-along, along - centre.length, y - height_of(wall, around))) > _TOUCH:
                message = f"{quoted(mount.entity)} hangs {gap:.2f} m beyond {quoted(wall.entity)}."
                yield Problem("floating", message, mount.entity, wall.entity)


def _can_hold(other: Box | list[float], box: Box) -> bool:
    """Whether the other box is under or over its centre, and large enough to be its ground."""
    x, _, z = centre_of(box)
    area, own = ((b[3] - b[0]) * (b[5] - b[2]) for b in (other, box))
    return other[0] < x < other[3] and other[2] < z < other[5] and area >= _GROUND * own


def _is_floor_for(other: Box, box: Box) -> bool:
    """A worktop is too narrow to be one, and a sink may be set into that."""
    return _can_hold(other, box) and min(other[3] - other[0], other[5] - other[2]) >= FLOOR_WIDTH


def _problem_of(inspection: Inspection, figure: Figure, box: Box) -> Problem | None:
    spaces, entity = inspection.spaces, figure.entity
    near = [
        other
        for space in spaces
        for key, other in space.index.boxes_meeting(widened(box, _TOUCH)).items()
        if space is not spaces[0] or key != entity.key
    ]
    if any(abs(other[4] - box[1]) <= _TOUCH for other in near):
        return None
    (x, _, z), height = centre_of(box), box[4] - box[1]
    column = bodies_in(spaces, (x, -math.inf, z, x, box[4], z))
    tops = [
        (top, body, is_inside)
        for body in column
        if body.entity is not entity
        for top, is_inside in _tops(body, x, box[1], z)
    ]
    over = [
        (top - box[1], body)
        for top, body, is_inside in tops
        if (is_inside or top < box[4]) and _is_floor_for(body.box(), box)
    ]
    depth, ground = max(over, key=lambda found: found[0], default=(0, None))
    if ground and depth > max(_TOUCH, ROOTED * height):
        message = f"{quoted(entity)} is sunk {depth:.2f} m into {quoted(ground.entity)}."
        return Problem("sunk", message, entity, ground.entity)
    below = [(box[1] - top, body) for top, body, _ in tops if top < box[4]]
    gap, ground = min(below, key=lambda found: found[0], default=(0, None))
    if not ground or gap <= _TOUCH or not all(_can_hold(other, box) for other in near):
        return None
    if _is_airborne(inspection, figure) or _touches(spaces, figure, box):
        return None
    message = f"{quoted(entity)} floats {gap:.2f} m above {quoted(ground.entity)}."
    return Problem("floating", message, entity, ground.entity)


def _tops(body: Body, x: float, y: float, z: float) -> Iterator[tuple[float, bool]]:
    """The heights of its upper faces on an upright line, and whether y is inside, under each."""
    found = Surface.of(body).crossings(np.array([(x, 0.0, z)]), 1)
    first_above = found.at[found.at > y].min(initial=math.inf)
    for top in found.at[(found.leaving > 0) | (not body.solid)].tolist():
        yield top, body.solid and top == first_above


def _is_airborne(inspection: Inspection, figure: Figure) -> bool:
    view = inspection.view
    traits = [view.traits(one) for one in view.lineage(figure.entity)]
    traits += (node.traits for node in figure.members.nodes)
    return any(
        not _AIRBORNE.isdisjoint(one) or body_type(one) not in (None, "static") for one in traits
    )


def _touches(spaces: list[Space], figure: Figure, box: Box) -> bool:
    """Whether something holds it elsewhere than under its middle, as a slope or a shelf does."""
    others = [
        body for body in bodies_in(spaces, widened(box, _TOUCH)) if body.entity is not figure.entity
    ]
    if not others:
        return False
    points = np.concatenate([b.corners().reshape(-1, 3) for b in figure.bodies()])
    points = np.vstack([points[:: len(points) // _POINTS_TRIED + 1], points[points[:, 1].argmin()]])
    surfaces = map(Surface.of, others)
    return any(s.distances(points).min() <= _TOUCH or s.contains(points).any() for s in surfaces)


def ill_fitting_colliders(inspection: Inspection) -> Iterator[Problem]:
    scene, shapes = inspection.view.scene, inspection.shapes
    colliders, bounds = Colliders(inspection.view, shapes.models), Bounds(shapes)

    def solid_boxes(entity: Entity) -> list[Box]:
        if not (entity.prefab or COLLIDER in entity.trait_names):
            return []
        return [b.box() for b in colliders.figure(entity).bodies() if not is_sensor(b.node.traits)]

    # A child that shows nothing holds its parent's collider, which has no offset of its own.
    owners: dict[int, Entity] = {}
    for entity in map(scene.entities.__getitem__, inspection.keys()):
        if inspection.is_late():
            return
        if solid_boxes(entity):
            parent = scene.parent_of(entity)
            if bounds.of(entity):
                owners[entity.key] = entity
            elif parent and shapes.figure(parent):
                owners[parent.key] = parent
    for owner in owners.values():
        if inspection.is_late():
            return
        figure, children = shapes.figure(owner), scene.ordered(scene.child_keys(owner))
        holders = [owner, *(child for child in children if not figure or not bounds.of(child))]
        solid = enclose(box for holder in holders for box in solid_boxes(holder))
        seen = enclose(figure.boxes()) or bounds.of(owner)
        is_character = any("SkinnedModel" in body.node.traits for body in figure.bodies())
        if solid and seen and _is_loose(solid, seen, is_character=is_character):
            message = (
                f"The collider of {quoted(owner)} is {_size(solid)} m, at {_middle(solid)}, and "
                f"what is seen of it {_size(seen)} m, at {_middle(seen)}. "
            ) + coded("fit_colliders", "fit-colliders mends that.")
            yield Problem("collider_fit", message, owner, box=enclose([solid, seen]))


def _is_loose(solid: Box, seen: Box, *, is_character: bool) -> bool:
    """A character's arms may reach out of its collider."""
    beyond = np.subtract(solid, seen) * np.repeat((-1, 1), 3)
    off = np.where((True, False, True) * 2, beyond, abs(beyond)) if is_character else abs(beyond)
    sizes = np.tile(np.subtract(seen[3:], seen[:3]), 2)
    return bool((off > np.maximum(_LOOSE, _LOOSE_SHARE * sizes)).any())


def _size(box: Box) -> str:
    return " by ".join(f"{box[axis + 3] - box[axis]:.2f}" for axis in range(3))


def _middle(box: Box) -> str:
    return ", ".join(f"{tidy(round(value, 2)):g}" for value in centre_of(box))
