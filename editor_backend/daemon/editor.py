"""The parts of a running daemon, which every handler is given."""

import asyncio
import logging
from collections.abc import Coroutine
from dataclasses import dataclass, field
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.daemon.job import Debt
from editor_backend.daemon.open_scene import OpenScene
from editor_backend.daemon.relay import Relay
from editor_backend.daemon.workspace import Workspace
from editor_backend.errors import Refusal
from editor_backend.store.catalog import Catalog
from editor_backend.store.checkpoints import Checkpoints
from editor_backend.store.config import Config
from editor_backend.store.paths import Project, ProjectPath
from editor_backend.store.scenes import SceneCache
from editor_backend.store.writer import Writer

logger = logging.getLogger(__name__)

_LISTED_CONFLICTS = 1000


@dataclass
class Editor:
    """`live_lock` orders all that touches the session, and `file_lock` the file route.

    Whoever needs both takes them in that order. Reads take neither.
    """

    project: Project
    config: Config
    workspace: Workspace
    writer: Writer
    catalog: Catalog
    checkpoints: Checkpoints
    supervised: bool
    # The scene named at the start, until another is opened.
    wanted_scene: str | None = None
    # A scene that couldn't be opened at the start, and why.
    unopened: tuple[str, str] | None = None
    url: str = ""
    notices: list[str] = field(default_factory=list)
    scenes: SceneCache = field(default_factory=SceneCache)
    relay: Relay | None = None
    renderer_arrived: asyncio.Event = field(default_factory=asyncio.Event)
    stopping: asyncio.Event = field(default_factory=asyncio.Event)
    live_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    file_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    debts: list[Debt] = field(default_factory=list)
    requests_under_way: dict[str, asyncio.Event] = field(default_factory=dict)
    tasks: set[asyncio.Task[Any]] = field(default_factory=set)

    @property
    def open(self) -> OpenScene:
        if self.workspace.open is None:
            raise Refusal(
                "no_renderer",
                "This needs a renderer, and none is connected. Run serve without --headless, "
                "or use scene-mutate, which edits files directly.",
            )
        return self.workspace.open

    def is_live(self, path: ProjectPath | None) -> bool:
        """Whether a renderer has this scene open, or for None, any scene."""
        opened = self.workspace.open
        return opened is not None and (path is None or path.key == opened.path)

    @property
    def basic_renderer(self) -> Relay | None:
        return self.relay if self.relay and not self.relay.replica else None

    @property
    def unreported(self) -> bool:
        return bool(self.relay and self.relay.unreported)

    @property
    def unsaved(self) -> bool:
        return self.workspace.unsaved or self.unreported

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Runs work that ends with the daemon."""
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self.tasks.discard(task)
        if not task.cancelled() and task.exception():
            logger.error("A background task failed", exc_info=task.exception())

    def state(self) -> Json:
        workspace, relay = self.workspace, self.relay
        opened, scene, session = workspace.open, workspace.scene, workspace.session
        path = opened.path if opened else None
        selected = [scene.entities[key] for key in session.selection if key in scene.entities]
        conflicts = opened.conflicts if opened else []
        disk_error = opened.disk_error.message if opened and opened.disk_error else None
        return {
            "rendererConnected": relay is not None and not relay.peer.closed,
            "scenePath": path,
            "scenePathRef": path,
            "persistenceMode": workspace.mode,
            "unsavedChanges": self.unsaved,
            "dirtyAssetPaths": session.parked(),
            "revision": workspace.revision,
            "entityCount": len(scene.entities),
            "selection": [entity.guid for entity in selected if entity.guid],
            "selectionIds": [entity.id for entity in selected],
            "undo": session.history.summary() | ((relay and relay.undo_state) or {}),
            "conflicts": [conflict.describe(scene) for conflict in conflicts[:_LISTED_CONFLICTS]],
            "conflictCount": len(conflicts),
            "diskError": disk_error or (self.unopened[1] if self.unopened else None),
            "unsavedScenes": sorted(name for name, unsaved in workspace.shelved.items() if unsaved),
            "viewerUrl": self.url + "/",
            "warnings": [*self.notices, *filter(None, [workspace.log_error])],
        }
