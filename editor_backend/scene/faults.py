"""One thing that validation finds wrong with a scene."""

from typing import Literal, NamedTuple

from editor_backend.scene.view import Target

FaultKind = Literal[
    "bad_file",
    "merge_conflict",
    "duplicate_id",
    "bad_parent",
    "bad_value",
    "dangling_reference",
    "bad_prefab",
    "needs_upgrade",
    "building",
]


class Fault(NamedTuple):
    """`message` is a whole sentence. `target` is None for a fault of the scene as a whole."""

    kind: FaultKind
    message: str
    target: Target | None = None

    @classmethod
    def of(cls, target: Target, kind: FaultKind, words: str) -> "Fault":
        return cls(kind, f"{target.title}: " + words + ".", target)

    @property
    def words(self) -> str:
        """The message less the title or the count that it starts with, which edits change."""
        title = self.target.title if self.target else ""
        return self.message.removeprefix(title).lstrip("0123456789,")
