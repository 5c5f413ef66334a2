"""The measures that a page of entities can ask for."""

from collections.abc import Iterable

from editor_backend.contract.base import Json
from editor_backend.geometry.bounds import Bounds, Box, enclose, spell_box
from editor_backend.geometry.flat import FlatBounds
from editor_backend.geometry.limits import some_warnings
from editor_backend.geometry.rays import near
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.transforms import Vector
from editor_backend.scene.view import Target


def _in_pixels(box: Box | None) -> Json | None:
    spelled = spell_box(box)
    return spelled and spelled | {"units": "px"}


class Ruler:
    """For a scene and then its base scenes. It lives for one call."""

    def __init__(self, scenes: list[Shapes]) -> None:
        self._scenes, self._bounds = scenes, [Bounds(shapes) for shapes in scenes]
        self._flat = [FlatBounds(shapes) for shapes in scenes]

    def near(
        self, entities: Iterable[Target], centre: Vector, radius: float, *, by_shape: bool
    ) -> list[Target]:
        return list(near(self._scenes[0], entities, centre, radius, by_shape))

    def bounds(self, entity: Target) -> Json | None:
        """In metres, or in pixels for what shows nothing but 2D things."""
        return spell_box(self._bounds[0].of(entity)) or _in_pixels(self._flat[0].of(entity))

    def whole_bounds(self) -> Json | None:
        whole = spell_box(enclose(bounds.of_scene() for bounds in self._bounds))
        return whole or _in_pixels(enclose(flat.of_scene() for flat in self._flat))

    def warnings(self) -> list[str]:
        """What could not be measured so far."""
        return some_warnings([fault for shapes in self._scenes for fault in shapes.faults.values()])
