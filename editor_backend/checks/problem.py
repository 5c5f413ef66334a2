"""One thing that a check finds."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

from editor_backend.contract.base import Json
from editor_backend.geometry.bounds import Box, spell_box
from editor_backend.scene.faults import Fault
from editor_backend.scene.view import Target, identity


@dataclass(frozen=True)
class Problem:
    """`target` is what has it, and `other` what else takes part, such as what blocks a door.

    `box` is the place to look at. Without one, it is the target's bounds.
    """

    kind: str
    message: str
    target: Target | None
    other: Target | None = None
    box: Box | None = None
    severity: Literal["error", "advice"] = "advice"
    # Tells apart several problems of one kind and target.
    detail: str = ""

    @classmethod
    def of_fault(cls, fault: Fault) -> "Problem":
        return cls(fault.kind, fault.message, fault.target, severity="error", detail=fault.words)

    @property
    def identity(self) -> Hashable:
        """Equal for the same problem in a scene and in a proposal on it."""
        parties = frozenset(identity(one) for one in (self.target, self.other) if one)
        return self.kind, parties, self.detail

    def row(self) -> Json:
        """As a reply has it."""
        bounds = spell_box(self.box)
        middle = bounds and [round(sum(ends) / 2, 4) for ends in zip(*bounds.values(), strict=True)]
        return {
            "kind": self.kind,
            "severity": self.severity,
            "message": self.message,
            "guid": (self.target and self.target.guid) or None,
            "name": self.target and self.target.name,
            **({"other": self.other.named()} if self.other else {}),
            "point": middle,
            "bounds": bounds,
        }


def quoted(target: Target) -> str:
    """How advice names something. The problem's other fields have the GUID."""
    return f"'{target.name[:80]}'"
