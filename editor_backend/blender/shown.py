"""One entity as Blender shows it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..affine import IDENTITY, Matrix
from ..mirror_state import Json
from .values import fields


class ObjectState(NamedTuple):
    """All of an object that the user can change into an edit."""

    name: str
    parent_uid: int | None
    parent_inverse: Any
    location: Any
    turn_and_scale: Any
    # A whole turn shows only here.
    angles: tuple[float, ...]

    @classmethod
    def of(cls, obj: Any) -> "ObjectState":
        basis = obj.matrix_basis
        return cls(
            obj.name,
            obj.parent and obj.parent.session_uid,
            obj.matrix_parent_inverse.copy(),
            basis.to_translation(),
            basis.to_3x3(),
            tuple(obj.rotation_euler),
        )


@dataclass(eq=False)
class Shown:
    key: str
    row: Json
    obj: Any = None
    uid: int = 0
    """The object's `session_uid`, which can be read even once the object is deleted."""
    kind: str = "EMPTY"
    """MESH, CAMERA, a type of light, or EMPTY."""
    parent: "Shown | None" = None
    children: dict[str, "Shown"] = field(default_factory=dict)
    world: Matrix = IDENTITY
    """In the engine's axes."""
    offset: Any = None
    """From the object's space to the entity's, where they differ: see `poses`."""
    is_active: bool = True
    is_area: bool = False
    problem: str = ""
    named: str | None = None
    """The name that the object was last given. Blender may have added a number to it."""
    state: ObjectState | None = None
    """How the add-on left the object. Whatever differs from this is the user's doing."""

    @property
    def is_attachment(self) -> bool:
        """Whether it is the light or the camera of an entity whose own object is something else."""
        return "attachment" in self.row

    def trait(self, name: str) -> Json:
        return fields(fields(self.row["traits"]).get(name))

    def ancestors(self) -> Iterator["Shown"]:
        above = self.parent
        while above:
            yield above
            above = above.parent
