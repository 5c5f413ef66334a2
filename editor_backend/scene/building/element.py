"""One element of one entity: its values, made safe to compute with, and where it stands."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_object, is_number
from editor_backend.scene import transforms
from editor_backend.scene.building.elements import ELEMENT_KINDS
from editor_backend.scene.building.elements.kind import ElementKind
from editor_backend.scene.building.plane import ALONE, FLAT, Line, PlanFrame, Polygon, edges_of
from editor_backend.scene.entity import Entity
from editor_backend.scene.schema.fields import FARTHEST
from editor_backend.scene.schema.values import convert, value_faults
from editor_backend.scene.transforms import IDENTITY, Matrix, Vector


@dataclass(frozen=True, slots=True)
class Element:
    """One building trait of one entity.

    `level` is the key of its Level, and `frame` takes its space to that Level's. For a Level
    itself, both refer to its parent.
    """

    entity: Entity
    kind: ElementKind
    values: Json
    pose: Matrix = IDENTITY
    level: int = ALONE
    frame: PlanFrame = FLAT

    def __getitem__(self, field: str) -> Any:
        return self.values[field]

    @property
    def key(self) -> int:
        return self.entity.key

    @property
    def order(self) -> tuple[float, int]:
        return self.entity.rank, self.entity.key

    @property
    def is_complete(self) -> bool:
        """Whether it has all its required fields. A whole element may need more: see `is_whole`."""
        return all(field in self.values for field in self.kind.required)

    @property
    def line(self) -> Line:
        return Line(self.values["start"], self.values["end"])

    def range_faults(self) -> Iterator[str]:
        for name, value in self.values.items():
            if is_number(value):
                yield from value_faults(f"{self.kind.name}.{name}", self.kind.fields[name], value)

    def in_parent(self, point: Vector) -> Vector:
        return transforms.transform_point(self.pose, point)

    def unpose(self) -> Matrix:
        """The matrix that undoes its own Transform."""
        try:
            return transforms.relative_to(self.pose, IDENTITY)
        except Refusal:
            return IDENTITY


def pose_matrix(traits: Json) -> Matrix:
    return transforms.compose(transforms.pose_of(traits)) if traits.get("Transform") else IDENTITY


def elements_in(traits: Json) -> Iterator[tuple[ElementKind, Json]]:
    """The kind and the values of each building trait among these.

    A value that is missing or unusable gives way to the default, or is left out.
    """
    for name, stored in traits.items():
        if kind := ELEMENT_KINDS.get(name):
            values, stored = {}, as_object(stored)
            for key, field in kind.fields.items():
                value = _frozen(convert(field, stored[key])) if key in stored else ABSENT
                if value is not ABSENT:
                    values[key] = value
                elif field.default is not None:
                    values[key] = _frozen(field.default)
            yield kind, values


def _frozen(value: Any) -> Any:
    """A value with tuples for its lists, or ABSENT if a number in it is too large."""
    if type(value) is list:
        items = tuple(map(_frozen, value))
        return ABSENT if ABSENT in items else items
    return ABSENT if type(value) in (int, float) and abs(value) > FARTHEST else value


class Scale:
    """What a world matrix does to lengths, areas and volumes."""

    def __init__(self, world: Matrix) -> None:
        self._rows = world[0:3], world[4:7], world[8:11]
        self.up = math.hypot(*self._turn((0, 1, 0)))
        self.floor = self.area((1, 0, 0), (0, 0, 1))
        self.volume = abs(_dot(self._rows[0], _cross(self._rows[1], self._rows[2])))

    def _turn(self, vector: Sequence[float]) -> list[float]:
        return [_dot(row, vector) for row in self._rows]

    def area(self, a: Sequence[float], b: Sequence[float]) -> float:
        """The area, in the world, of the parallelogram on two vectors."""
        return math.hypot(*_cross(self._turn(a), self._turn(b)))

    def face(self, line: Line) -> float:
        """The factor for areas that stand on the line."""
        return self.area((line.dx, 0, line.dz), (0, 1, 0))

    def length(self, line: Line) -> float:
        return line.length * math.hypot(*self._turn((line.dx, 0, line.dz)))

    def perimeter(self, polygon: Polygon) -> float:
        return sum(map(self.length, edges_of(polygon)))


def _dot(a: Sequence[float], b: Sequence[float]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Sequence[float], b: Sequence[float]) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
