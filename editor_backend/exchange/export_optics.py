"""Lights and cameras, as glTF has them."""

import math

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.export_values import color, number
from editor_backend.exchange.matrix_to_poses import facing
from editor_backend.jsontext.values import as_object
from editor_backend.mesh import Array, unit
from editor_backend.scene.editing.lights import direction_of
from editor_backend.scene.transforms import Matrix
from editor_backend.scene.view import Target, View


def light_of(values: Json) -> Json | None:
    """None for an ambient light. three.js measures intensity as glTF does."""
    kind = values.get("lightType")
    if kind == "ambient":
        return None
    light: Json = {
        "type": kind if kind in ("point", "spot") else "directional",
        "color": color(values, "color", 0xFFFFFF),
        "intensity": number(values, "intensity", 1),
    }
    if light["type"] != "directional" and (reach := number(values, "distance", 0)):
        light["range"] = reach
    if kind == "spot":
        angle = number(values, "angle", 0.5, 1e-3, 1.5707963)
        # The inner cone has to be the narrower, even if the edge is hard.
        inner = angle * (1 - max(number(values, "penumbra", 0, high=1), 1e-5))
        light["spot"] = {"innerConeAngle": round(inner, 9), "outerConeAngle": angle}
    return light


def aim_of(view: View, light: Target) -> Array | None:
    """Where a light shines, in its own space. None if that is along -Z, or all around."""
    if as_object(view.traits(light)["Light"]).get("lightType") in ("point", "ambient"):
        return None
    linear = np.array(view.world(light), float).reshape(3, 4)[:, :3]
    aim = unit(np.linalg.pinv(linear) @ direction_of(view, light))
    return None if np.allclose(aim, (0, 0, -1)) else aim


def aimed(aim: Array, local: Matrix | None = None) -> Json:
    """The rotation of a node below the entity or, given its matrix, of one in its place."""
    return {"rotation": facing(unit(np.reshape(local, (3, 4))[:, :3] @ aim) if local else aim)}


def camera_of(values: Json) -> Json:
    near = number(values, "near", 0.1, 1e-6)
    depth = {"znear": near, "zfar": max(number(values, "far", 500), near * 2)}
    if values.get("projection") == "orthographic":
        size = number(values, "orthoSize", 5, 1e-6)
        return {"type": "orthographic", "orthographic": {"xmag": size, "ymag": size, **depth}}
    fov = math.radians(number(values, "fov", 30, 0.01, 179))
    return {"type": "perspective", "perspective": {"yfov": fov, **depth}}
