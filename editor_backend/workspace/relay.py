"""All that the daemon knows of an outside renderer. The `relay` package is the other side."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from editor_backend.contract.base import Json
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.timeline import OwnedEntry, Timeline


@dataclass
class Request:
    """A call on its way to a renderer."""

    action: str
    scope: str
    # The caller's own parameters, and the same with each file that they name given by its GUID.
    params: Json
    looked_up: Json
    # Takes an answer that comes after the caller was told of a timeout.
    on_late: Callable[[Document, EditResult], None]
    saves: bool
    arrived: float


class Relay:
    """What the daemon asks of an outside renderer. `relay.renderer.Renderer` implements it.

    This base class stands for no renderer: nothing is relayed, so the daemon does everything.
    """

    def __init__(self) -> None:
        # Cleared while a call waits for the renderer's answer, with the edit lock let go.
        self.idle = asyncio.Event()
        self.idle.set()

    # Asking about it

    def describe(self) -> Json | None:
        """The renderer's name and scene, for `editor-state`. None if there is no renderer."""
        return None

    def has_loaded(self, document: Document | None) -> bool:
        """Whether this is the scene that the renderer has."""
        return False

    def is_ahead(self, document: Document) -> bool:
        """Whether the renderer has made edits in the document that it never reported."""
        return False

    def warnings(self, path: str | None) -> list[str]:
        """The warnings that every reply about this scene must carry."""
        return []

    def undo_summary(self, document: Document | None, timeline: Timeline) -> Json:
        """What undo and redo would do, with the renderer's word where they would go to it."""
        return timeline.summary()

    # Relaying. None means that the daemon is to do it.

    async def perform(self, document: Document, request: Request) -> EditResult | None:
        """Has the renderer perform a call.

        The caller must then commit the result's patch, or call `resend_scene`.
        """
        return None

    async def step(
        self, document: Document, top: OwnedEntry | None, expected: Patch | None, request: Request
    ) -> EditResult | None:
        """Has the renderer undo or redo `top`.

        If it did just what was `expected`, the result's patch is that very object.
        """
        return None

    async def relay_change(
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

    def resend_scene(self, document: Document) -> None:
        """Sends the renderer the daemon's document, so that it drops whatever else it has."""

    def catch_up(self) -> None:
        """Commits what the renderer reported by itself, and notices if it has left.

        The caller holds the edit lock.
        """

    async def await_late_answer(self, request_id: str, arrived: float) -> None:
        """Waits while an earlier try of a call, which timed out, may yet take effect."""

    def disconnect(self) -> None:
        pass
