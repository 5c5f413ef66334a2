"""A scanned plan to trace over. It has no mesh, so no ray, overlap or export meets it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from editor_backend.scene.building.elements.kind import ElementKind

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element
    from editor_backend.scene.building.neighbourhood import Neighbourhood


class Underlay(ElementKind):
    required = ("start", "end", "length")
    needs = "Underlay needs an image, a start and an end that differ, in its pixels, and a length"
    spec = ("image", "start", "end", "length")
    home = "Level"
    is_built_in = False

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        has_scale = element.is_complete and math.dist(element["start"], element["end"]) > 0
        return has_scale and bool(element["image"])
