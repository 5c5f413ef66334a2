"""Entities and members as geometry sees them: parts, and the matrices that place them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.mesh import Array, Mesh, Part
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import Matrix

# An entity's key, and the path of a member in it or "".
Place = tuple[int, str]
# The least and the greatest product of a shape's points with a direction.
Span = Callable[[float, float, float], tuple[float, float]]


@dataclass(slots=True, eq=False)
class ShapeNode:
    """An entity, or a member of an instance.

    An entity's `matrix` leads to the world, and a member's to the frame of its Assembly.
    `active` takes the members above it into account, but no entity above it.
    `drawn` is that matrix as the engine draws it, with no shear, if it has any.
    `fault` says why some of what it should show is missing from `parts`.
    """

    name: str
    traits: Json
    parent: "ShapeNode | None"
    matrix: Matrix
    active: bool
    path: str = ""
    parts: list[Part] = field(default_factory=list)
    invisible: list[Part] = field(default_factory=list)
    fault: str = ""
    drawn: Matrix | None = None

    def matrix_of(self, part: Part) -> Matrix:
        """What places a part, apart from its scale. The engine doesn't draw building parts."""
        return self.drawn if self.drawn and not part.role else self.matrix


@dataclass(slots=True, eq=False)
class Body:
    """A part in the world."""

    entity: Entity
    node: ShapeNode
    mesh: Mesh
    matrix: Matrix
    solid: bool
    role: str = ""

    @property
    def place(self) -> Place:
        return self.entity.key, self.node.path

    def box(self) -> tuple[float, ...]:
        return box_under(self.mesh.span, self.matrix)

    def corners(self) -> Array:
        """The corners of each of its triangles."""
        return self.mesh.corners(self.matrix)


def box_under(span: Span, m: Matrix) -> tuple[float, ...]:
    """The tight box around a shape that a matrix has moved."""
    x, y, z = span(m[0], m[1], m[2]), span(m[4], m[5], m[6]), span(m[8], m[9], m[10])
    return x[0] + m[3], y[0] + m[7], z[0] + m[11], x[1] + m[3], y[1] + m[7], z[1] + m[11]


def sized(matrix: Matrix, size: float) -> Matrix:
    """The matrix, with a uniform scale applied before it."""
    if size == 1:
        return matrix
    return tuple(value if at % 4 == 3 else value * size for at, value in enumerate(matrix))


def linear_part(m: Matrix) -> Matrix:
    """The matrix without its translation."""
    return (*m[0:3], 0, *m[4:7], 0, *m[8:11], 0)
