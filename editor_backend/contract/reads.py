"""The replies of the reads whose parameters are in `queries`. A reply may hold more."""

from typing import Any, Literal

from pydantic import Field

from editor_backend.contract.base import Json, Mode
from editor_backend.contract.results import (
    CodedMessage,
    DiffLine,
    Named,
    PickConflict,
    SceneDiff,
    Shape,
    Success,
)


class UndoState(Shape):
    canUndo: bool
    canRedo: bool
    undoLabel: str | None
    redoLabel: str | None
    undoDepth: int = 0
    redoDepth: int = 0
    dropped: int = 0


class Conflict(Shape):
    id: str
    guid: str | None
    name: str | None
    pointer: str
    trait: str | None
    field: str | None
    base: Any
    live: Any
    disk: Any
    path: str | None = None
    reason: str | None = None


class OpenDocument(Shape):
    path: str | None
    type: str
    active: bool
    unsavedChanges: bool
    revision: int
    undo: UndoState
    conflicts: list[Conflict]
    conflictCount: int
    diskError: str | None
    missing: bool
    entityCount: int
    selection: list[str]
    selectionIds: list[int]


class Caller(Shape):
    source: str
    actor: str | None


class ConnectedRenderer(Shape):
    name: str
    scenePath: str | None


class EditorState(Success):
    rendererConnected: bool
    renderer: ConnectedRenderer | None = None
    scenePath: str | None
    scenePathRef: str | None
    persistenceMode: Mode
    unsavedChanges: bool
    dirtyAssetPaths: list[str]
    revision: int
    entityCount: int
    selection: list[str]
    selectionIds: list[int]
    undo: UndoState
    conflicts: list[Conflict]
    diskError: str | None
    unsavedScenes: list[str]
    viewerUrl: str
    selectedBy: Caller | None = None
    documents: list[OpenDocument] = Field(default=[])
    conflictCount: int = 0
    fileMissing: bool = False
    configuredMode: Mode | None = None
    previousMode: Mode | None = None
    messages: list[CodedMessage] | None = None
    warnings: list[str]


class Row(Named):
    parentId: int | None
    parentGuid: str | None
    traits: list[str] | Json
    prefab: str | None = None
    owner: str | None = None
    member: str | None = None
    overridden: dict[str, list[str]] | None = None
    added: bool | None = None
    removedTraits: list[str] | None = None
    removedMembers: list[str] | None = None
    world: dict[str, float] | None = None
    bounds: dict[str, list[float]] | None = None


class SceneState(Success):
    scenePath: str | None
    entityCount: int
    totalCount: int
    # With `fields`, a row has only those.
    entities: list[Row | Json]
    nextCursor: str | None
    graphHash: str | None
    revision: int | None


class Figure(Shape):
    measure: Literal["area", "netArea", "triangles"]
    label: str
    unit: str
    guid: str | None
    before: float | None
    after: float | None


class ChangedDocument(Shape):
    path: str | None
    type: str
    counts: dict[str, int]
    # Whether the changes make the file.
    added: bool = False


class Diff(Success):
    scenePath: str | None
    lines: list[DiffLine] = Field(default=[])
    diff: SceneDiff
    nextCursor: str | None
    documents: list[ChangedDocument] = Field(default=[])
    conflicts: list[PickConflict] | None = None
    proposalRevision: int | None = None
    figures: list[Figure] | None = None
    rows: dict[str, list[Json]] | None = None
    messages: list[CodedMessage] | None = None


class HistoryEntry(Shape):
    entry: int
    label: str
    summary: str
    source: str
    actor: str | None
    ts: int
    undone: bool
    paths: list[str | None]


class History(Success):
    scenePath: str | None
    entries: list[HistoryEntry]
    totalCount: int
    dropped: int
    nextCursor: str | None


class ListedProposal(Shape):
    name: str
    id: int | None = None
    branch: str | None = None
    description: str | None
    scenePath: str | None
    source: str = "agent"
    actor: str | None
    ts: int
    revision: int
    counts: dict[str, int]
    conflicts: int
    # None if it is rejected, or while a large scene is still being checked.
    newProblems: int | None = None
    # The threads of comments that aren't resolved, and why it was rejected.
    openThreads: int = 0
    reason: str | None = None


class Proposals(Success):
    proposals: list[ListedProposal]
    rejected: list[ListedProposal]


class JournalEvent(Shape):
    seq: int
    ts: int
    type: str
    source: str
    actor: str | None
    payload: Json


class Journal(Success):
    editor: list[JournalEvent]


class Listed(Shape):
    path: str
    guid: str | None


class Scenes(Success):
    scenes: list[Listed]


class ListedAsset(Listed):
    name: str
    type: str


class Assets(Success):
    assets: list[ListedAsset]
    importable: list[str] = Field(default=[])
    importableCount: int = 0
    totalCount: int
    nextCursor: str | None


class ListedCheckpoint(Shape):
    name: str
    ts: int
    scenePath: str | None


class Checkpoints(Success):
    checkpoints: list[ListedCheckpoint]


class AssetDef(Success):
    path: str
    type: str
    data: Json
    unsaved: bool
    graphHash: str | None = None


class TraitSchema(Success):
    traits: dict[str, Json]


class AssetSchema(Success):
    type: str
    fields: dict[str, Json]
    example: Json


class Measured(Named):
    """In the world's metres."""

    area: float | None = None
    netArea: float | None = None
    wallArea: float | None = None
    outdoor: bool | None = None
    perimeter: float | None = None
    length: float | None = None
    volume: float | None = None


class Measures(Success, Measured):
    scenePath: str | None
    zones: list[Measured] | None = None
    warnings: list[str]


class Validation(Success):
    scenePath: str | None
    warnings: list[str]


class Identity(Success):
    projectRoot: str
    backendPort: int
    pid: int
    version: str
    packaged: Literal[True]
