"""Puts one thing flush against another, and turns one to face another."""

import math

import numpy as np

from editor_backend.contract import space as s
from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import centre_of, enclose
from editor_backend.geometry.measured_edit import (
    MeasuredEdit,
    pose_ops,
    rounded,
    set_trait,
)
from editor_backend.geometry.nodes import Body, box_under
from editor_backend.geometry.placing.arranging import boxes_of
from editor_backend.geometry.shapes import Shapes
from editor_backend.geometry.surface import cross, distances_to, normals_of
from editor_backend.jsontext.values import as_object
from editor_backend.mesh import Array, unit
from editor_backend.scene.refs import locate
from editor_backend.scene.transforms import (
    Matrix,
    determinant,
    multiply,
    scales_of,
    tidy,
    transform_point,
    translation,
)
from editor_backend.scene.view import Target, identity

# Each side of a thing, as one of its own axes and a direction along that.
_SIDES = {
    "right": (0, 1), "left": (0, -1), "front": (2, 1), "back": (2, -1),
    "top": (1, 1), "bottom": (1, -1),
}  # fmt: skip
_QUARTER = math.pi / 2
# Two things line up with each other if neither is this many times as large as the other.
_SIMILAR_SIZE = 1.4
# An upright thing is a panel if it is this many times as wide and as high as it is thick.
_PANEL = 4


def _turn(heading: float, about: tuple[float, ...] = (0, 0, 0)) -> Matrix:
    cos, sin, (x, _, z) = math.cos(heading), math.sin(heading), about
    return cos, 0, sin, x - cos * x - sin * z, 0, 1, 0, 0, -sin, 0, cos, z + sin * x - cos * z


def _heading_of(world: Matrix) -> float:
    """Where its front points, or if that is up or down, what its right side implies."""
    if math.hypot(world[2], world[10]) > abs(world[6]):
        return math.atan2(world[2], world[10])
    return math.atan2(-world[8], world[0])


def _box_in(frame: Matrix, bodies: list[Body]) -> Array:
    """Its lowest and its highest corner."""
    box = enclose(box_under(body.mesh.span, multiply(frame, body.matrix)) for body in bodies)
    return np.reshape(box or (), (2, 3))


def _is_panel(box: Array, axis: int) -> bool:
    size = box[1] - box[0]
    return axis != 1 and bool(size[axis] * _PANEL < np.delete(size, axis).min())


def _bodies(shapes: Shapes, target: Target, less: list[Body]) -> list[Body]:
    places = {body.place for body in less}
    if not (bodies := [body for body in shapes.bodies(target) if body.place not in places]):
        raise Refusal("invalid_op", f"{target.title} shows no shape, so it has no side.")
    return bodies


def _nearest_side(own: Array, other: Array, choices: list[str]) -> str:
    """The one with the widest gap or, if they overlap, the one that its middle is most toward."""
    gaps = {1: own[0] - other[1], -1: other[0] - own[1]}
    apart = (own.sum(0) - other.sum(0)) / (np.ptp(own, axis=0) + np.ptp(other, axis=0) + 1e-9)

    def beyond(side: str) -> tuple[float, float]:
        axis, sign = _SIDES[side]
        return max(gaps[sign][axis], 0), apart[axis] * sign

    return max(choices, key=beyond)


def snap(params: s.Snap, shapes: Shapes) -> MeasuredEdit:
    """Works in a frame that is turned as the other thing is, where both are boxes."""
    view = shapes.view
    target, to = locate(view, params.guid), locate(view, params.to)
    if identity(target) in map(identity, view.lineage(to)):
        raise Refusal("invalid_op", f"{to.title} moves with {target.title}. Name something else.")
    moving, world = _bodies(shapes, target, []), view.world(target)
    fixed, heading = _bodies(shapes, to, moving), _heading_of(view.world(to))
    wall = [body for body in fixed if body.role == "wall"] if "Wall" in view.traits(to) else []
    if wall:
        fixed, heading = wall, _heading_of_wall(view.world(to), view.traits(to)["Wall"])
    own, other = (_box_in(_turn(-heading), bodies) for bodies in (moving, fixed))
    side = params.side or _nearest_side(own, other, ["front", "back"] if wall else [*_SIDES])
    axis, sign = _SIDES[side]
    face = None
    if wall and axis == 2:
        middle = transform_point(_turn(heading), own.mean(0))
        heading, face = _nearest_face(wall, middle, heading if sign > 0 else heading + math.pi)
        sign, other = 1, _box_in(_turn(-heading), wall)

    faces_out = face is not None or _is_panel(other, axis)
    outward = heading + (sign * _QUARTER if axis == 0 else (1 - sign) * _QUARTER)
    turn = _turn(0 if axis == 1 else _squaring(moving, world, outward, faces_out), world[3::4])
    own = _box_in(multiply(_turn(-heading), turn), moving)
    shift = np.array([_lining_up(own[:, at], other[:, at], is_height=at == 1) for at in range(3)])
    if face is not None:
        other[1, 2] = _furthest_out(wall, heading, face, own[:, 0] + shift[0])
    shift[axis] = other[1, axis] - own[0, axis] if sign > 0 else other[0, axis] - own[1, axis]
    slide = translation(transform_point(_turn(heading), shift.tolist()))
    moved = multiply(slide, multiply(turn, world))
    fields = {"side": side, "position": [tidy(round(value, 6)) for value in moved[3::4]]}
    return MeasuredEdit(pose_ops(view, target, moved), f"Snap {target.name} to {to.name}", fields)


def _heading_of_wall(world: Matrix, wall: dict[str, list[float]]) -> float:
    """A wall's own X runs from its start to its end."""
    start, end = (transform_point(world, (x, 0, z)) for x, z in (wall["start"], wall["end"]))
    return math.atan2(start[2] - end[2], end[0] - start[0])


def _nearest_face(wall: list[Body], point: tuple[float, ...], way: float) -> tuple[float, Array]:
    """The heading and a point of the nearest face that looks that way. A wall may be curved."""
    corners = np.concatenate([body.corners() for body in wall])
    normals = unit(normals_of(corners))
    facing = normals @ np.array((math.sin(way), 0, math.cos(way)))
    # This leaves out the mitres at its ends.
    (outer,) = (facing > 0.95 * facing.max()).nonzero()
    nearest = outer[distances_to(np.tile(point, (len(outer), 1)), corners[outer]).argmin()]
    return math.atan2(normals[nearest, 0], normals[nearest, 2]), corners[nearest, 0]


def _furthest_out(wall: list[Body], heading: float, face: Array, span: Array) -> float:
    """How far out a wall's face comes, over the stretch of it that a thing covers."""
    frame = _turn(-heading)
    corners = np.concatenate([body.mesh.corners(multiply(frame, body.matrix)) for body in wall])
    behind = corners[(corners[..., 0].max(1) > span[0]) & (corners[..., 0].min(1) < span[1])]
    return float(behind[..., 2].max(initial=transform_point(frame, face.tolist())[2]))


def _squaring(moving: list[Body], world: Matrix, outward: float, faces_out: bool) -> float:
    """The turn that puts its back to a wall, or else the least that squares it with a side."""
    now = _heading_of(world)
    if not faces_out:
        return math.remainder(outward - now, _QUARTER)
    if _is_panel(_box_in(_turn(-now), moving), 0):
        return math.remainder(outward + _QUARTER - now, math.pi)
    return outward - now


def _lining_up(own: Array, other: Array, *, is_height: bool) -> float:
    """The move along one axis of a side. A small thing keeps its place, within that side."""
    size, others = own[1] - own[0], other[1] - other[0]
    if size * _SIMILAR_SIZE < others:
        return float(np.clip(0, other[0] - own[0], other[1] - own[1]))
    if not is_height:
        return float(other.mean() - own.mean())
    is_beside = size > others * _SIMILAR_SIZE and own[0] <= other[1] + 1e-6 and other[0] < own[1]
    return 0 if is_beside else float(other[0] - own[0])


def look_at(params: s.LookAt, shapes: Shapes) -> MeasuredEdit:
    """Cameras and lights look along their -Z. A prop stays upright, and its front is +Z."""
    view = shapes.view
    target = locate(view, params.guid)
    if isinstance(params.target, list):
        point = np.array(params.target, float)
    else:
        point = np.array(centre_of(boxes_of(shapes, [locate(view, params.target)])[0]))
    traits, world = view.traits(target), view.world(target)
    way, label = point - world[3::4], f"Aim {target.name}"
    light = as_object(traits.get("Light"))
    shines = "Light" in traits and light.get("lightType") not in ("ambient", "point")
    if np.abs(way if shines or "Camera" in traits else way[::2]).max() < 1e-9:
        raise Refusal("invalid_op", f"{target.title} is at that point, so it has no way to turn.")
    if shines:
        # A target of 0,0,0 means none, so a point further along stands for it.
        aim = point if point.any() else unit(way)
        fields = dict(zip(("targetX", "targetY", "targetZ"), aim.tolist(), strict=True))
        ops = [set_trait(target, "Light", rounded(fields))]
    elif "Camera" in traits:
        ops = pose_ops(view, target, _looking(world, unit(way)))
    else:
        turn = _turn(math.atan2(way[0], way[2]) - _heading_of(world), world[3::4])
        ops = pose_ops(view, target, multiply(turn, world))
    return MeasuredEdit(ops, label, {"target": [tidy(round(value, 6)) for value in point.tolist()]})


def _looking(world: Matrix, way: Array) -> Matrix:
    """A camera's matrix, with the horizon level. Straight down, -Z is up in its picture."""
    level = np.array((-way[2], 0, way[0]))
    right = unit(level) if level.any() else np.array((1.0, 0, 0))
    scales = np.array(scales_of(world))
    scales[0] = math.copysign(scales[0], determinant(world))
    axes = np.stack([right, cross(-way, right), -way], 1) * scales
    return tuple(np.column_stack([axes, world[3::4]]).ravel().tolist())
