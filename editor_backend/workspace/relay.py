"""All that the daemon knows of an outside renderer. The `relay` package is the other side."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.scene.actions import Performed
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.timeline import Placed, Timeline


@dataclass
class Request:
    """An action for whoever performs it. `params` are the caller's own.

    `prepare` gives them with files looked up, and the library. `on_late` takes a renderer's answer
    that comes after the caller was told of a timeout.
    """

    action: str
    params: Json
    prepare: Callable[[], Awaitable[tuple[Json, Library]]]
    on_late: Callable[[Document, Performed], None]
    saves: bool = False
    arrived: float = field(default_factory=time.monotonic)


class Relay:
    """This base stands for no renderer: nothing is relayed, so the daemon does everything."""

    def __init__(self) -> None:
        # Cleared while a call waits for the renderer's answer, with the edit lock let go.
        self.idle = asyncio.Event()
        self.idle.set()

    # Asking about it

    def describe(self) -> Json | None:
        """Its name and scene, for `editor-state`."""
        return None

    def has_loaded(self, document: Document | None) -> bool:
        return False

    def is_ahead(self, document: Document) -> bool:
        """Whether it has made edits in the document that it never reported."""
        return False

    def warnings(self, path: str | None) -> list[str]:
        """What any reply about this scene has to add."""
        return []

    def undo_summary(self, document: Document | None, timeline: Timeline) -> Json:
        """What undo and redo would do, with the renderer's word where they would go to it."""
        return timeline.summary()

    # Relaying. None means that the daemon is to do it.

    async def perform(self, document: Document, request: Request) -> Performed | None:
        """The daemon then commits the result's patch, or calls `take_back`."""
        return None

    async def step(
        self, document: Document, top: Placed | None, expected: Patch | None, request: Request
    ) -> Performed | None:
        """An undo or redo of `top`. The result's patch is `expected` itself if it did just that."""
        return None

    async def announce(
        self,
        request: Request,
        document: Document | None = None,
        patch: Patch | None = None,
        successor: Document | None = None,
    ) -> Json:
        """Tells it that the document is about to get a patch, or to give way to another.

        It may refuse, or add fields to the reply.
        """
        return {}

    # Keeping in step with it

    def check_change(self, document: Document, patch: Patch) -> None:
        """Refuses a change by the daemon that would replace what only the renderer has."""

    def take_back(self, document: Document) -> None:
        """Makes it drop whatever it has beyond the daemon's document."""

    def catch_up(self) -> None:
        """Takes in what it said unasked, and notices if it has left. It needs the edit lock."""

    async def await_late_answer(self, request_id: str, arrived: float) -> None:
        """Waits while an earlier try of a call, which timed out, may yet take effect."""

    def disconnect(self) -> None:
        pass
