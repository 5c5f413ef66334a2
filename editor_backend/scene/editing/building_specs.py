"""What a building's spec leaves to be worked out from its parent."""

import math

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.scene.building.elements.wall import centre_line
from editor_backend.scene.building.enclosure import line_of
from editor_backend.scene.building.footprint import level_outline
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import FLAT, ROOT, PlanFrame
from editor_backend.scene.editing.plan_edits import point_of
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import relative_to, tidy, transform_point
from editor_backend.scene.view import View

MOUNT_FIELDS = ("at", "sill", "side")
# The height of a wall cupboard's or a picture's lower edge.
_MOUNT_SILL = 1.4


def covering(view: View, kind: str, parent: Entity | None) -> Json:
    """The fields of a slab, a ceiling or a roof that covers its room, or else its Level."""
    around = Neighbourhood(view)
    if parent and (room := around.element(parent.key, "Zone")):
        return {"polygon": [list(point) for point in room["polygon"]]}
    level = _level_at(around, parent)
    outline = level_outline(around, level.key if level else ROOT)
    if not outline:
        raise Refusal(
            "invalid_op",
            f"The {kind} needs a polygon, since its Level has no room or loop of walls to cover.",
        )
    into_parent = relative_to(view.world(parent), view.world(level))
    corners = (transform_point(into_parent, (x, 0, z)) for x, z in outline)
    return {"polygon": [[tidy(x), tidy(z)] for x, _, z in corners], "coversLevel": True}


def _level_at(around: Neighbourhood, entity: Entity | None) -> Entity | None:
    above = (entity, *around.scene.ancestors(entity)) if entity else ()
    return next((one for one in above if around.element(one.key, "Level")), None)


def loop_around(view: View, parent: Entity | None, inside: list[float]) -> list[list[float]]:
    """The polygon of the closed loop of walls around a point. Both are in the parent's space."""
    from editor_backend.scene.building import regions

    around, (x, z) = Neighbourhood(view), point_of("inside", inside)
    level = _level_at(around, parent)
    into_level = PlanFrame.of(relative_to(view.world(level), view.world(parent))) or FLAT
    lines = map(line_of, around.on_level(level.key if level else ROOT, "Wall"))
    if not (loop := regions.enclosed_by(lines, into_level.point((x, z)))):
        raise Refusal("invalid_op", f"No closed loop of walls is around [{x:g},{z:g}].")
    return [[tidy(round(value, 6)) for value in into_level.inverse().point(p)] for p in loop]


def mounted(view: View, parent: Entity | None, place: Json, depth: float) -> Json:
    """The Transform of a thing `depth` deep, with its back on a wall and its front toward +Z."""
    wall = Neighbourhood(view).element(parent.key, "Wall") if parent else None
    if not wall:
        raise Refusal("invalid_op", "WallMount needs a Wall as its parent.")
    centre, side = centre_line(wall), place.get("side", "right")
    at = place.get("at", centre.length / 2)
    if side not in ("left", "right"):
        raise Refusal("invalid_op", f"A wallmount's side is left or right, not {brief(side)}.")
    if not 0 <= at <= centre.length:
        raise Refusal("invalid_op", f"A wallmount's at is from 0 to {centre.length:g}, not {at:g}.")
    way, along = 1 if side == "right" else -1, centre.tangent(at)
    x, z = centre.point(at, way * (wall["thickness"] + depth) / 2)
    turn = math.atan2(-along.dz * way, along.dx * way)
    return {"x": tidy(x), "y": place.get("sill", _MOUNT_SILL), "z": tidy(z), "ry": tidy(turn)}
