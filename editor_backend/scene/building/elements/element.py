"""What the declaration of a building element consists of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import msgspec

from editor_backend.scene.building.plane import Box, Point, Polygon, box_of, polygon_fault
from editor_backend.scene.schema.fields import Field

if TYPE_CHECKING:
    from editor_backend.mesh import Mesh
    from editor_backend.scene.building.neighbourhood import Neighbourhood
    from editor_backend.scene.building.piece import Piece, Scale

LEVEL_HEIGHT = 2.5
# Larger numbers lose the millimetres that joints depend on, and soon overflow.
FARTHEST = 1e9
Measures = dict[str, float]


class Finish(NamedTuple):
    color: int
    material: str = ""
    opacity: float = 1


class Part(NamedTuple):
    role: str
    mesh: Mesh
    finish: Finish
    is_solid: bool = True


class Shape(NamedTuple):
    """In the entity's own space. `label` and `symbol` are for floor plans."""

    parts: tuple[Part, ...] = ()
    outline: Polygon = ()
    label: tuple[Point, float] | None = None
    symbol: tuple[tuple[Point, Point], ...] = ()
    fault: str = ""


class Plan(msgspec.Struct, frozen=True):
    """All that a shape depends on. It is cheap to compare, and equal plans share a mesh."""

    def build(self) -> Shape:
        raise NotImplementedError


class Element:
    """A subclass is the one place that knows a trait. Its name is the trait's name."""

    description: ClassVar[str]
    fields: ClassVar[dict[str, Field]] = {}
    # The fields without which there is no element, and how to ask for them.
    required: ClassVar[tuple[str, ...]] = ()
    needs: ClassVar[str] = ""
    # The fields that its `spec.kind` takes, if it has one, and the trait of its default parent.
    spec: ClassVar[tuple[str, ...]] = ()
    home: ClassVar[str] = ""
    # Whether a fault of a whole piece refuses the edit. Otherwise it warns.
    is_strict: ClassVar[bool] = True
    # Whether it is part of the fabric: given by points, and made to run into its neighbours.
    is_built_in: ClassVar[bool] = True
    # The built-in elements that it should nevertheless not run into.
    stays_clear_of: ClassVar[tuple[str, ...]] = ()
    # The elements whose shapes it can alter by being near.
    shapes_nearby: ClassVar[tuple[str, ...]] = ()

    @property
    def name(self) -> str:
        return type(self).__name__

    def is_whole(self, piece: Piece, around: Neighbourhood) -> bool:
        """The methods below are asked only of a whole piece."""
        return piece.is_complete

    def faults(self, piece: Piece, around: Neighbourhood) -> Iterator[str]:
        """What is wrong with its own values, besides a number that is out of its field's range."""
        if "polygon" in self.fields and (fault := polygon_fault(piece["polygon"])):
            yield f"{self.name}.polygon {fault}"

    def clashes(self, piece: Piece, around: Neighbourhood) -> Iterator[str]:
        """What is wrong between it and its neighbours. That only ever warns."""
        yield from ()

    def reach(self, piece: Piece) -> Iterable[Box]:
        """Where on its Level it can be found by neighbours."""
        return ()

    def hole(self, piece: Piece, wall: Piece) -> Box | None:
        """What it cuts out of the wall that is its parent: from along it and up, to the same."""
        return None

    def plan(self, piece: Piece, around: Neighbourhood) -> Plan | None:
        return None

    def measure(self, piece: Piece, around: Neighbourhood, scale: Scale) -> Measures:
        return {}


def size(default: float | None = None) -> Field:
    return Field("number", default, above=0, max=FARTHEST, unit="m")


def distance(default: float | None = None, least: float = -FARTHEST) -> Field:
    return Field("number", default, min=least, max=FARTHEST, unit="m")


def finish_fields(color: int) -> dict[str, Field]:
    return {
        "color": Field("color", color, lenient=True),
        "material": Field("string", "", asset="material", lenient=True),
    }


def finish_of(piece: Piece) -> Finish:
    return Finish(piece["color"], piece["material"])


def box_around(piece: Piece, points: Iterable[Point], margin: float) -> Box:
    return box_of(map(piece.frame.point, points), margin)


def rectangle(x0: float, y0: float, x1: float, y1: float) -> Polygon:
    return (x0, y0), (x1, y0), (x1, y1), (x0, y1)
