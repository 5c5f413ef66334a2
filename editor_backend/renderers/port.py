"""What the daemon asks of a renderer. This base is also the one that works in-process."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from editor_backend.assets.actions import perform_on_asset
from editor_backend.contract.base import Json
from editor_backend.renderers.link import Link
from editor_backend.scene.actions import Performed, perform
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.session import Capacity, Observer


@dataclass
class Request:
    """`params` are the caller's own. `prepare` gives them with files looked up, and the library.

    `on_late` takes an answer that comes after the caller was told of a timeout.
    """

    action: str
    params: Json
    prepare: Callable[[], Awaitable[tuple[Json, Library]]]
    on_late: Callable[[Document, Performed], None]
    saves: bool = False
    arrived: float = field(default_factory=time.monotonic)


async def perform_here(
    document: Document, scene_of: Callable[[], Scene], request: Request
) -> Performed:
    """Changes nothing: it works on a layer, in a thread, so that reads go on meanwhile."""
    params, library = await request.prepare()
    layer, action = scene_of().layered(), request.action
    if document.is_asset:
        asset = document.kind, document.name, layer.header
        return await asyncio.to_thread(perform_on_asset, *asset, library, action, params)
    return await asyncio.to_thread(perform, layer, library, action, params)


class Port(Observer):
    """As an observer, it keeps the renderer in step with whatever the daemon changes."""

    capacity: Capacity = "none"
    link: Link | None = None
    # Whether the renderer holds edits that it never reported.
    has_unreported = False
    # What a renderer with a history of its own says of it.
    own_history: Json | None = None

    @property
    def is_connected(self) -> bool:
        return bool(self.link and not self.link.closed)

    async def perform(self, document: Document, request: Request) -> Performed:
        """The daemon then commits the patch, or has it taken back."""
        return await perform_here(document, lambda: document.scene, request)

    def take_back(self, document: Document, patch: Patch) -> None:
        """The renderer must not have this patch, which the document lacks."""

    async def offer(self, document: Document, request: Request) -> Performed | None:
        """As `perform`, for what the daemon does itself unless the renderer insists."""
        return None

    async def announce(
        self, request: Request, document: Document | None = None, patch: Patch | None = None
    ) -> Json:
        """Tells of a decision before it takes effect. The renderer may refuse it."""
        return {}

    def catch_up(self) -> None:
        """Takes in what the renderer said unasked."""

    def is_answering(self, request_id: str) -> bool:
        """Whether a call that timed out may yet take effect."""
        return False

    def leave(self) -> None:
        """The renderer has gone for good."""
