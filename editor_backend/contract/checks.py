"""The call that lists a scene's problems, and its reply."""

from typing import Literal

from pydantic import Field

from editor_backend.contract.queries import OfScene
from editor_backend.contract.results import Named, Shape, Success


class Checks(OfScene):
    limit: int = Field(default=200, ge=1, le=100_000, description="The most problems.")


class Problem(Shape):
    kind: str
    severity: Literal["error", "advice"]
    message: str
    guid: str | None
    name: str | None
    other: Named | None = None
    point: list[float] | None
    bounds: dict[str, list[float]] | None
    new: bool | None = None


class Problems(Success):
    scenePath: str | None
    problems: list[Problem]
    counts: dict[str, int]
    truncated: bool
    warnings: list[str]
