"""Turns Transforms into the poses of objects, and back.

The engine's (x, y, z) is Blender's (x, -z, y). With rotation mode YZX each field of a Transform
is then one channel of the object. Three kinds of object are not in their entity's own space: a
camera and an aimed light look along their -Z, and the engine draws a mesh without the shear that
it inherits. Such an object has an `offset`, which its children's parent inverse takes back.
"""

import math
from typing import Any

from mathutils import Euler, Matrix, Vector

from .. import affine
from ..mirror_state import Json
from .blocks import assign
from .optics import aim_of
from .shown import Shown
from .values import number

AIMED = ("SUN", "SPOT")
_ORDER = "YZX"
_AT_REST = {"x": 0, "y": 0, "z": 0, "rx": 0, "ry": 0, "rz": 0, "sx": 1, "sy": 1, "sz": 1}
_IDENTITY = Matrix.Identity(4)
_Z_UP = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
_Y_UP = _Z_UP.transposed()
_NO_DELTAS = {
    "delta_location": Vector(),
    "delta_rotation_euler": Euler((0, 0, 0), _ORDER),
    "delta_scale": Vector((1, 1, 1)),
}


def pose_of(shown: Shown) -> dict[str, float]:
    stored = shown.trait("Transform")
    return {name: number(stored, name, default) for name, default in _AT_REST.items()}


def place(shown: Shown) -> None:
    """Poses its object. Its parent is placed already."""
    pose, parent = pose_of(shown), shown.parent
    local = affine.compose(pose)
    above = parent.world if parent else affine.IDENTITY
    shown.world, shown.offset = affine.multiply(above, local), None
    location = Vector((pose["x"], -pose["z"], pose["y"]))
    angles, scale = _angles_of(pose), Vector((pose["sx"], pose["sz"], pose["sy"]))
    inverse = parent.offset.inverted_safe() if parent and parent.offset else _IDENTITY
    if shown.kind == "CAMERA":
        angles = (angles.to_matrix() @ _Z_UP.to_3x3()).to_euler(_ORDER)
        scale, shown.offset = scale.xzy, _Z_UP
    elif shown.kind in AIMED:
        entity = parent if parent and shown.is_attachment else shown
        aim = aim_of(shown.trait("Light"), shown.world, None if entity.parent else pose_of(entity))
        heading = _in_blender(above).to_3x3().inverted_safe() @ (_Z_UP @ Vector(aim))
        angles, scale = heading.to_track_quat("-Z", "Y").to_euler(_ORDER), Vector((1, 1, 1))
        shown.offset = _in_blender(local).inverted_safe() @ Matrix.LocRotScale(
            location, angles, scale
        )
    elif shown.kind == "MESH" and affine.is_sheared(shown.world):
        drawn, basis = _in_blender(affine.as_drawn(shown.world)), _in_blender(local)
        shown.offset = _in_blender(shown.world).inverted_safe() @ drawn
        inverse = inverse @ basis @ shown.offset @ basis.inverted_safe()
    obj = shown.obj
    assign(obj, parent=parent and parent.obj, parent_type="OBJECT", rotation_mode=_ORDER)
    assign(obj, location=location, rotation_euler=angles, scale=scale, **_NO_DELTAS)
    assign(obj, matrix_parent_inverse=inverse)


def changed_fields(shown: Shown, obj: Any, parent: Shown | None, *, turned: bool) -> Json:
    """The fields of the Transform that put the entity where `obj` is, below `parent`."""
    local = obj.matrix_basis
    if parent:
        local = (parent.offset or _IDENTITY) @ obj.matrix_parent_inverse @ local
    was = pose_of(shown)
    now = dict(zip("xyz", _Y_UP @ local.to_translation(), strict=True))
    if turned:
        angles, scale = obj.rotation_euler, obj.scale
        state = shown.state
        in_same_frame = (
            state and parent is shown.parent and obj.matrix_parent_inverse == state.parent_inverse
        )
        has_deltas = any(getattr(obj, name) != none for name, none in _NO_DELTAS.items())
        if shown.kind == "CAMERA" or not in_same_frame or has_deltas or obj.rotation_mode != _ORDER:
            _, turn, scale = (local @ _Y_UP if shown.kind == "CAMERA" else local).decompose()
            angles = turn.to_euler(_ORDER, _angles_of(was))
        now |= {"rx": angles.x, "ry": angles.z, "rz": -angles.y}
        now |= {"sx": scale.x, "sy": scale.z, "sz": scale.y}
    # Blender's numbers have about seven digits. The rest would be noise in the file.
    return {
        name: round(float(f"{value:.7g}"), 6) + 0
        for name, value in now.items()
        if not math.isclose(value, was[name], rel_tol=1e-6, abs_tol=1e-6)
    }


def shines_along(light: Any) -> affine.Vector:
    """In the engine's world."""
    x, y, z = _Y_UP @ (light.matrix_world.to_3x3() @ Vector((0, 0, -1)))
    return x, y, z


def _angles_of(pose: dict[str, float]) -> Any:
    return Euler((pose["rx"], -pose["rz"], pose["ry"]), _ORDER)


def _in_blender(matrix: affine.Matrix) -> Any:
    return _Z_UP @ Matrix((matrix[:4], matrix[4:8], matrix[8:], (0, 0, 0, 1))) @ _Y_UP
