"""The reads that give a Level's plan, and their replies."""

from typing import Literal

from pydantic import Field

from editor_backend.contract.base import optional, required
from editor_backend.contract.queries import OfScene
from editor_backend.contract.results import Named, Success

Rings = list[list[list[float]]]


class Plan(OfScene):
    guid: str = required("The Level: a GUID or name.")
    scale: int = Field(default=50, ge=1, le=100_000, description="Text and lines suit 1 to this.")


class Paper(OfScene):
    format: Literal["svg", "dxf", "csv"] = required("A plan, or with csv a schedule.")
    guid: str | None = optional("As export-scene's only: a GUID or name.")


class Outlined(Named):
    kind: Literal["room", "furniture", "stair", "fence", "wall", "opening"]
    rings: Rings


class DrawnPlan(Success):
    scenePath: str | None
    svg: str
    scale: int
    turn: float
    box: list[float] | None
    outlines: list[Outlined]
    below: Rings


class PaperText(Success):
    scenePath: str | None
    text: str
