"""What a kind of building element declares, and the shapes that it gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import msgspec

from editor_backend.scene.building.plane import Box, Point, Polygon, box_of, polygon_fault
from editor_backend.scene.schema.building import BUILDING_TRAITS

if TYPE_CHECKING:
    from editor_backend.mesh import Mesh
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood

Measures = dict[str, float]


class Finish(NamedTuple):
    color: int
    material: str = ""
    opacity: float = 1


class ShapePart(NamedTuple):
    role: str
    mesh: Mesh
    finish: Finish
    is_solid: bool = True


class ElementShape(NamedTuple):
    """What an element looks like, in its entity's own space.

    `label` is where a Zone's name goes and its net area. `symbol` has the strokes that a plan draws
    for a door or a stair. `fault` says why there is no shape.
    """

    parts: tuple[ShapePart, ...] = ()
    outline: Polygon = ()
    label: tuple[Point, float] | None = None
    symbol: tuple[tuple[Point, Point], ...] = ()
    fault: str = ""
    # Up the middle of a stair, from its foot to its head.
    walking_line: tuple[Point, ...] = ()


class Breach(NamedTuple):
    """Says that one of the laws of `building.laws` is broken at the entity `key`.

    `words` explains it to a user, and `others` has the keys of the other entities involved.
    """

    law: str
    key: int
    words: str
    others: tuple[int, ...] = ()


class Recipe(msgspec.Struct, frozen=True):
    """All that a shape depends on. It is cheap to compare, and equal recipes share a mesh."""

    def build(self) -> ElementShape:
        raise NotImplementedError


class ElementKind:
    """A subclass knows the shape, faults and measures of one trait, and has that trait's name."""

    # The fields without which there is no element, and how to ask for them.
    required: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[str] = ""
    # The fields that its `spec.kind` takes, if it has one, and the trait of its default parent.
    spec: ClassVar[tuple[str, ...]] = ()
    home: ClassVar[str] = ""
    # Whether it is part of the structure: given by points, and made to run into its neighbours.
    is_built_in: ClassVar[bool] = True
    # The built-in elements that it should nevertheless not run into.
    stays_clear_of: ClassVar[tuple[str, ...]] = ()
    # The elements whose shapes it can alter by being near.
    shapes_nearby: ClassVar[tuple[str, ...]] = ()

    def __init__(self) -> None:
        self.name = type(self).__name__
        self.fields = BUILDING_TRAITS[self.name].fields
        # Whether a fault of a whole element refuses the edit. Otherwise it warns. The schema lets
        # any value into a lenient trait, since a game may own one of that name, so it is
        # checked here.
        self.is_strict = BUILDING_TRAITS[self.name].lenient

    def is_whole(self, element: Element, around: Neighbourhood) -> bool:
        """Whether it has all that it needs. The methods below are asked only of one that does."""
        return element.is_complete

    def faults(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        """What is wrong with its own values, besides a number that is out of its field's range."""
        if "polygon" in self.fields and (fault := polygon_fault(element["polygon"])):
            yield f"{self.name}.polygon {fault}"

    def breaches(self, element: Element, around: Neighbourhood) -> Iterator[Breach]:
        """The laws that it breaks. No change may add one."""
        yield from ()

    def dependants(self, element: Element, around: Neighbourhood) -> Iterator[int]:
        """The keys of the others that could break a law when it comes, goes or changes."""
        yield from ()

    def clashes(self, element: Element, around: Neighbourhood) -> Iterator[str]:
        """What else is wrong between it and its neighbours. That only ever warns."""
        yield from ()

    def reach(self, element: Element) -> Iterable[Box]:
        """The boxes on its Level in which its neighbours can find it."""
        return ()

    def hole(self, element: Element, wall: Element) -> Box | None:
        """What it cuts out of the wall that is its parent, as (u0, y0, u1, y1)."""
        return None

    def recipe(self, element: Element, around: Neighbourhood) -> Recipe | None:
        return None

    def measure(self, element: Element, around: Neighbourhood, scale: Scale) -> Measures:
        return {}


def finish_of(element: Element) -> Finish:
    return Finish(element["color"], element["material"])


def box_around(element: Element, points: Iterable[Point], margin: float) -> Box:
    """The box on the element's Level around points of its own space."""
    return box_of(map(element.frame.point, points), margin)
