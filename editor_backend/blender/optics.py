"""Lights and cameras."""

import math
from typing import Any

from ..affine import Matrix, Vector, drawn_pose
from ..mirror_state import Json
from .values import color, number

TARGET = ("targetX", "targetY", "targetZ")
_LIGHT_TYPES = {"ambient": None, "point": "POINT", "spot": "SPOT"}


def light_type(values: Json) -> str | None:
    """None for an ambient light, which in Blender would be the user's World."""
    return _LIGHT_TYPES.get(str(values.get("lightType")), "SUN")


def set_light(light: Any, values: Json) -> None:
    light.color = color(values, "color")[:3]
    intensity = max(number(values, "intensity", 1), 0)
    # The engine gives what a lamp sends in one direction, and Blender what it sends in all.
    light.energy = intensity if light.type == "SUN" else 4 * math.pi * intensity
    light.use_shadow = values.get("castShadow") is True
    if light.type != "SUN":
        reach = number(values, "distance", 0)
        light.use_custom_distance, light.cutoff_distance = reach > 0, reach
    if light.type == "SPOT":
        light.spot_size = 2 * number(values, "angle", 0.5)
        light.spot_blend = number(values, "penumbra", 0)


def set_camera(camera: Any, values: Json) -> None:
    camera.type = "ORTHO" if values.get("projection") == "orthographic" else "PERSP"
    camera.sensor_fit = "VERTICAL"
    camera.angle_y = math.radians(min(max(number(values, "fov", 30), 0.01), 179))
    camera.ortho_scale = 2 * number(values, "orthoSize", 5)
    camera.clip_start, camera.clip_end = number(values, "near", 0.1), number(values, "far", 500)


def aim_of(values: Json, world: Matrix, root_pose: Json | None) -> Vector:
    """Where a light shines, in the engine's world.

    Without a target, the engine reads the world `rx` as a pitch and `ry` as a heading. A root's
    are as stored.
    """
    target = [number(values, name, 0) for name in TARGET]
    x, y, z = (to - at for to, at in zip(target, world[3::4], strict=True))
    if any(target) and any((x, y, z)):
        return x, y, z
    pose = root_pose or drawn_pose(world)
    rx, ry = pose["rx"], pose["ry"]
    return -math.sin(ry) * math.cos(rx), math.sin(rx), -math.cos(ry) * math.cos(rx)


def angles_for(aim: Vector) -> dict[str, float]:
    """The world angles of a light that shines that way. A child's heading is at most 90°."""
    x, y, z = aim
    side = -1 if z > 0 else 1
    rx, ry = math.atan2(y, side * math.hypot(x, z)), math.atan2(-side * x, abs(z))
    return {"rx": round(rx, 6), "ry": round(ry, 6), "rz": 0}
