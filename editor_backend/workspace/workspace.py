"""The parts of a running daemon that calls work with, and the locks that order them."""

import asyncio
import logging
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from editor_backend.errors import Refusal
from editor_backend.renderers.seat import Seat
from editor_backend.session.document import Document
from editor_backend.session.session import Session
from editor_backend.store.disk import Disk
from editor_backend.store.files import ProjectFiles
from editor_backend.store.recovery.recorder import Recorder
from editor_backend.workspace.library import Libraries
from editor_backend.workspace.measuring import Measurer
from editor_backend.workspace.safekeeping import Safekeeping

logger = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass
class Startup:
    """What is left of the start, until a scene has been opened by name."""

    wanted_scene: str | None = None
    # A scene that couldn't be opened, and why.
    unopened: tuple[str, str] | None = None


class Tasks:
    """Work that ends with the daemon."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and not isinstance(task.exception(), Refusal | None):
            logger.error("A background task failed", exc_info=task.exception())

    async def cancel(self) -> None:
        """Until all have ended, since a library may swallow a cancellation."""
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running, timeout=0.25)


class Workspace:
    """`live_lock` orders all that changes the session's documents, and `file_lock` the file route.

    Whoever needs both takes them in that order. Reads take neither.
    """

    def __init__(self, session: Session, disk: Disk, recorder: Recorder, seat: Seat) -> None:
        self.session, self.disk, self.seat = session, disk, seat
        self.safekeeping = Safekeeping(disk.home, recorder, session)
        self.libraries = Libraries(session, disk.catalog, disk.config.schemas())
        self.measurer = Measurer(ProjectFiles(disk.project))
        self.startup = Startup()
        self.tasks = Tasks()
        self.live_lock, self.file_lock = asyncio.Lock(), asyncio.Lock()
        # Held inside `live_lock` while outside changes are taken in. Reads wait for it alone.
        self.merge_lock = asyncio.Lock()
        self.url = ""

    @property
    def active(self) -> Document:
        if self.session.active is None:
            raise Refusal(
                "no_renderer",
                "This needs a renderer, and none is connected. Run serve without --headless, "
                "or use scene-mutate, which edits files directly.",
            )
        return self.session.active

    @property
    def unsaved(self) -> bool:
        return self.seat.port.has_unreported or any(self.session.unsaved())

    def has_unreported(self, document: Document) -> bool:
        return self.seat.port.has_unreported and document is self.session.active

    def version_of(self, path: str) -> int:
        """How often this project's daemon has stored the file."""
        return int(self.safekeeping.recorder.facts.get(f"version{path}", 0))

    def count_write(self, path: str) -> int:
        self.safekeeping.recorder.remember(f"version{path}", version := self.version_of(path) + 1)
        return version
