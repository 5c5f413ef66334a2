"""The parts of a running daemon that calls work with, and the transaction that orders them."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.session.document import Document
from editor_backend.session.session import Session
from editor_backend.store.disk import Disk
from editor_backend.store.files import ProjectFiles
from editor_backend.store.recovery.recorder import Recorder
from editor_backend.workspace.library import Libraries
from editor_backend.workspace.measuring import Measurer
from editor_backend.workspace.recovery_log import RecoveryLog
from editor_backend.workspace.relay import Relay

if TYPE_CHECKING:
    from editor_backend.workspace.subjects import Subject

logger = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass
class Startup:
    """Which scene the daemon was to start with. It is reset once a scene has been opened."""

    wanted_scene: str | None = None
    # A scene that couldn't be opened, and why.
    unopened: tuple[str, str] | None = None


class Tasks:
    """The background tasks, which end with the daemon."""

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
        """Cancels every task, again and again until all have ended: a library may swallow one."""
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running, timeout=0.25)


class PictureTaker(Protocol):
    """Takes the pictures of `capture-view`."""

    async def capture(self, subject: "Subject", request: Json) -> Json: ...


class Workspace:
    """All that a call works with: the session, the disk, the recovery log and the renderer.

    Whatever changes the session or a file does so in a `turn`. Reads need none.
    """

    # The server provides it, since pictures are drawn by the page that it serves.
    picture_taker: PictureTaker

    def __init__(self, session: Session, disk: Disk, recorder: Recorder) -> None:
        self.session = session
        self.disk = disk
        self.relay = Relay()
        self.recovery_log = RecoveryLog(disk.project_lock, recorder, session)
        self.libraries = Libraries(session, disk.catalog, disk.config.schemas())
        self.measurer = Measurer(ProjectFiles(disk.project))
        self.startup = Startup()
        self.tasks = Tasks()
        self.edit_lock = asyncio.Lock()
        # Held inside a turn while outside changes are merged. Reads wait for it alone.
        self.merge_lock = asyncio.Lock()
        self.url = ""
        self.stopping = asyncio.Event()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Logs what the block changed as one write, and then tells the watchers.

        It does so however the block ends. Unlike `Scene.transaction`, it rolls nothing back.
        """
        try:
            yield
        finally:
            self.recovery_log.commit()
            for observer in self.session.observers:
                observer.updated()

    @asynccontextmanager
    async def turn(self, *, beside_renderer: bool = False) -> AsyncIterator[None]:
        """A transaction under the edit lock.

        A call lets go of that lock while it waits for a renderer. Only a turn `beside_renderer`,
        which leaves the renderer's scene alone, may begin meanwhile.
        """
        while True:
            async with self.edit_lock:
                if (idle := self.relay.idle.is_set()) or beside_renderer:
                    with self.transaction():
                        try:
                            if idle:
                                self.relay.catch_up()
                            yield
                        finally:
                            self.session.prune()
                    return
            await self.relay.idle.wait()

    @property
    def active(self) -> Document:
        """The active document. Refuses if there is none, as with `--headless` and no renderer."""
        if self.session.active is None:
            raise Refusal(
                "no_renderer",
                "This needs a live world, and with --headless only a renderer has one. Connect "
                "one, run serve without --headless, or use scene-mutate, which edits files.",
            )
        return self.session.active

    @property
    def unsaved(self) -> bool:
        """Whether any document that is being edited differs from its file."""
        session = self.session
        return any(session.unsaved()) or any(map(self.relay.is_ahead, session.live()))

    def is_unsaved(self, document: Document) -> bool:
        """Whether the document, or the renderer's copy of it, differs from its file."""
        return document.dirty or self.relay.is_ahead(document)

    def version_of(self, path: str) -> int:
        """How often this project's daemon has stored the file."""
        return int(self.recovery_log.recorder.facts.get(f"version{path}", 0))

    def count_write(self, path: str) -> int:
        """Counts one more write of the file, and returns its new version."""
        self.recovery_log.recorder.remember(f"version{path}", version := self.version_of(path) + 1)
        return version
