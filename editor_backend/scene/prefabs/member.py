"""One of the entities that a prefab instance stands for."""

from typing import Any, NamedTuple

import msgspec

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.prefabs.edits import NO_EDIT, Address, MemberEdit, Shields
from editor_backend.scene.prefabs.instances import prefab_guid


class Move(NamedTuple):
    """A member's new parent, as a GUID or a member reference, and the prefab that says so.

    `by` is "" if the document that holds the instance says so.
    """

    to: str
    by: str


class Member(msgspec.Struct, frozen=True):
    """A member of an instance. Many instances share it, so don't change its values."""

    # Unique within the instance, whose root has the path "". A move doesn't change it.
    path: str
    parent: str
    traits: Json
    # The prefab's row, or the added child, that it comes from.
    row: Json
    # The localIds from below the root, which its GUID is derived from.
    steps: str
    address: Address
    # The traits that were removed, which an outer instance may ask back.
    lost: Json = {}
    removed: bool = False
    refers_to_members: bool = False
    move: Move | None = None
    shields: Shields | None = None

    # The rest is what the outermost instance says.
    edit: MemberEdit = NO_EDIT
    unedited: "Member | None" = None
    pin: str = ""
    # For a child that it adds, the list that holds `row`.
    among: list[Any] | None = None
    # In and below such a child: the keys that lead to it. If it is an instance, that instance,
    # which stores the edits, and the root and steps that GUIDs are derived from.
    via: str = ""
    holder: Json | None = None
    seed: tuple[str, str] | None = None
    # The GUID of a parent outside the instance. `parent` is where it stays if nothing has that.
    outside: str = ""

    @property
    def name(self) -> str:
        return str(as_object(self.traits.get(ATTRIBUTES)).get("name", ""))

    @property
    def inherited(self) -> "Member":
        """The member as the prefab has it, without the instance's edits."""
        return self.unedited or self

    @property
    def tag(self) -> str:
        """What tells it from a namesake."""
        return "#" + self.path.lstrip("/").replace("/", ".")

    @property
    def prefab(self) -> str:
        """The prefab of the instance that it is the root of, if any."""
        return prefab_guid(self.row)

    @property
    def is_added(self) -> bool:
        """Whether it is a child that the instance, or a nested one, adds. The others are rows."""
        return self.path.rpartition("/")[2].startswith("+")
