"""What every reply has, and the replies of the calls that change something.

OpenAPI, the MCP tools and the reference are made from these. A reply may hold more.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from editor_backend.contract.base import Json, Mode
from editor_backend.errors import Code


class Shape(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class CodedMessage(Shape):
    """The meaning of `text`, which is all or a part of the error or of a warning."""

    code: str
    text: str
    data: Json


class Failure(Shape):
    ok: Literal[False]
    code: Code
    error: str
    mutationApplied: bool | None
    saved: Literal[False]
    opIndex: int | None = None
    messages: list[CodedMessage] | None = None


class Success(Shape):
    ok: Literal[True]


class Changed(Success):
    saved: bool
    mode: Mode
    route: Literal["live", "file"]
    scenePath: str | None
    revision: int | None
    version: int | None
    graphHash: str | None
    unsavedChanges: bool
    warnings: list[str]
    entry: int | None = None
    alsoChanged: list[str] | None = None
    messages: list[CodedMessage] | None = None
    proposal: str | None = None


class Named(Shape):
    id: int | None
    guid: str | None
    name: str | None


class EdgeWall(Shape):
    edge: int
    guid: str | None
    name: str


class Created(Named):
    op: int
    walls: list[EdgeWall] | None = None


class FieldChange(Named):
    member: str | None = None
    pointer: str
    trait: str | None
    field: str | None
    before: Any
    after: Any


class ChangeLine(Shape):
    """A change in plain words. `names` says what the GUIDs among its values stand for."""

    change: Literal["added", "removed", "changed"]
    text: str
    id: int | None
    guid: str | None
    names: dict[str, str] | None = None


class DiffLine(ChangeLine):
    """One that stands for `count` like changes has the first of them as `items`."""

    count: int | None = None
    items: list[ChangeLine] | None = None


class SceneDiff(Shape):
    added: list[Named]
    removed: list[Named]
    changed: list[FieldChange]
    assets: list[Json]
    counts: dict[str, int]


class Mutated(Changed):
    changed: int
    created: list[Created]
    lines: list[DiffLine] | None = None
    diff: SceneDiff | None = None
    scene: Json | None = None


class EntityMade(Changed, Named):
    walls: list[EdgeWall] | None = None


class Deleted(Changed):
    deleted: int


class Upgraded(Changed):
    upgraded: int


class Stepped(Changed):
    did: bool
    proposedAgain: str | None = None


class AssetsSaved(Shape):
    saved: list[str]
    failed: list[Json]


class Saved(Changed):
    assets: AssetsSaved
    documents: AssetsSaved
    trash: list[str]


class Copied(Changed):
    created: list[Named]


class PickConflict(Shape):
    guid: str | None
    name: str | None
    path: str | None
    pointer: str
    trait: str | None
    field: str | None
    base: Any
    live: Any
    wanted: Any
    reason: str


class Picked(Changed):
    changed: int
    # With `dryRun`: the entities and the paths of the documents that it would take.
    taken: list[str] | None = None
    skipped: list[PickConflict] | None = None
    overwritten: list[PickConflict] | None = None


class Accepted(Picked):
    remaining: int


class Cleared(Changed):
    cleared: dict[str, int]
    checkpoint: str


class Resolved(Changed):
    resolved: int
    remaining: int


class Discarded(Changed):
    discarded: list[str]


class FileChanged(Changed):
    path: str
    trash: str | None = None


class Persistence(Success):
    mode: Mode
    unsavedChanges: bool


class Stopped(Success):
    unsavedChanges: bool
