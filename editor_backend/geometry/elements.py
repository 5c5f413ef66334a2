"""The shapes of building elements, as bounds, rays, overlaps and export take them."""

from collections.abc import Hashable
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.geometry.nodes import linear_part
from editor_backend.mesh import Part
from editor_backend.scene.building.elements import ELEMENT_KINDS
from editor_backend.scene.building.elements.kind import ElementShape, Finish
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.transforms import pose_of
from editor_backend.scene.view import View

_BUILT_IN = {name: kind for name, kind in ELEMENT_KINDS.items() if kind.is_built_in}
# Walls, slabs, doors and the like. Their origin says nothing of where they are.
MEASURED_BY_SHAPE = frozenset(_BUILT_IN)


class Built(NamedTuple):
    """An element's parts or, if it has none, perhaps the reason."""

    parts: list[Part]
    fault: str


def built_parts(shapes: dict[str, ElementShape], library: Library) -> dict[str, Built]:
    """By the member's path, which is "" for the entity itself."""
    return {
        path: Built(
            _parts(shape, library),
            shape.fault + "." if shape.fault and not shape.parts else "",
        )
        for path, shape in shapes.items()
    }


def surroundings_of(view: View, instance: Entity, traits: Json) -> Hashable:
    """Equal for equal instances whose building parts also have the same shapes.

    Sliding an instance or turning it about the vertical changes no shape.
    """
    if any(name in _BUILT_IN for name in traits):
        # Its root is a building part, which meets others in the scene.
        return instance.key
    pose = pose_of(traits)
    if pose["rx"] == pose["rz"] == 0:
        pose |= {"x": 0, "z": 0, "ry": 0}
    above = view.world(view.scene.parent_of(instance))
    return (
        Neighbourhood(view).storey_at(instance.key),
        tuple(pose.values()),
        linear_part(above),
        repr([traits.get(name) for name in ELEMENT_KINDS]),
    )


def _parts(shape: ElementShape, library: Library) -> list[Part]:
    return [
        Part(
            part.mesh, _material(part.finish, library, part.is_solid), part.is_solid, role=part.role
        )
        for part in shape.parts
    ]


def _material(finish: Finish, library: Library, is_solid: bool) -> Json:
    asset = library.assets.get(finish.material)
    if asset and asset.kind == "material":
        return asset.data
    clear = {"transparent": True, "opacity": finish.opacity, "roughness": 0.1}
    plain = {"color": finish.color, "roughness": 0.8} | (clear if finish.opacity < 1 else {})
    return plain if is_solid else plain | {"side": "double"}


def meant_to_meet(a: Json, b: Json) -> bool:
    """Whether entities with these traits may go into each other without that being an overlap."""
    return any(
        second not in _BUILT_IN[first].stays_clear_of
        and first not in _BUILT_IN[second].stays_clear_of
        for first in _BUILT_IN.keys() & a
        for second in _BUILT_IN.keys() & b
    )
