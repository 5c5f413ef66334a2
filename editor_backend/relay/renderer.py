"""A connected renderer. It performs the edits of one scene, and reports what they changed."""

import asyncio
import logging
import time
from collections import deque
from typing import NamedTuple

import msgspec

from editor_backend.assets.actions import reported_asset
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import as_list, as_object, check_depth
from editor_backend.relay.connection import Connection, unknown_outcome
from editor_backend.relay.library import library_update, named_prefabs
from editor_backend.relay.mirrored_history import MirroredHistory
from editor_backend.relay.protocol import Frame
from editor_backend.relay.reports import amounts_to, reported_patch
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.session import Observer
from editor_backend.session.steps import Origin
from editor_backend.session.timeline import OwnedEntry, Timeline
from editor_backend.workspace.opening import release_active
from editor_backend.workspace.relay import Relay, Request
from editor_backend.workspace.workspace import Workspace

logger = logging.getLogger(__name__)
UNREPORTED = (
    "The renderer did not report its changes, so the daemon can't save them, read them back "
    "or recover them after a crash."
)
_MAX_UNREAD = 1000


class _Asked(NamedTuple):
    """A request that was sent to the renderer. `document` is None if it only told of a change."""

    request: Request
    document: Document | None


class _Unasked(NamedTuple):
    """A `changed` notification, or a late result with the call that it belongs to."""

    arrival: int
    payload: msgspec.Raw
    asked: _Asked | None


class Renderer(Relay, Observer):
    """Relays edits to a connected renderer, and keeps its scene in step with the daemon's.

    As an observer, it sends the renderer whatever the daemon itself changes in that scene.
    """

    def __init__(self, workspace: Workspace, connection: Connection, document: Document) -> None:
        super().__init__()
        self._workspace = workspace
        self._connection = connection
        connection.on_unasked = self._queue_unasked
        self._late: dict[int | str | None, _Asked] = {}
        self._unasked: deque[_Unasked] = deque()
        # The scene that the renderer has, and the path that it knows it by.
        self._document = document
        self._path = document.path
        # Patches that it has already, so their commit isn't sent to it: the last one that it made
        # itself, and the last one that it was told of beforehand.
        self._made_by_renderer: Patch | None = None
        self._announced: Patch | None = None
        # The library that it was last sent.
        self._library: Library | None = None
        self._history = MirroredHistory()
        self._has_unreported = False

    def describe(self) -> Json | None:
        if self._connection.closed:
            return None
        return {"name": self._connection.hello.name, "scenePath": self._document.path}

    def has_loaded(self, document: Document | None) -> bool:
        return document is self._document

    def is_ahead(self, document: Document) -> bool:
        return self._has_unreported and document is self._document

    def warnings(self, path: str | None) -> list[str]:
        return [UNREPORTED] if self._has_unreported and path == self._document.path else []

    def undo_summary(self, document: Document | None, timeline: Timeline) -> Json:
        summary, said = timeline.summary(), self._history.summary
        for redo, names in ((False, ("canUndo", "undoLabel")), (True, ("canRedo", "redoLabel"))):
            top = timeline.next(redo)
            if document is self._document and self._history.is_for_renderer(document, top):
                summary |= {name: said[name] for name in names if name in said}
        return summary

    # Relaying

    async def perform(self, document: Document, request: Request) -> EditResult | None:
        if not (document is self._document or document.is_asset):
            return None
        library = self._workspace.libraries.contents().library
        self._send_library(library)
        extra: Json = {}
        if prefabs := named_prefabs(request.params, request.looked_up, library):
            extra["prefabs"] = prefabs
        if document.is_asset:
            extra["_persistenceMode"] = "auto" if request.saves else "manual"
            extra["asset"] = {"path": document.path, "type": document.kind, "data": document.data()}
        arrival, result = await self._ask(_Asked(request, document), extra)
        self._read_unasked(before=arrival)
        return self._read(result, document, request)

    async def step(
        self, document: Document, top: OwnedEntry | None, expected: Patch | None, request: Request
    ) -> EditResult | None:
        if document is not self._document or not self._history.is_for_renderer(document, top):
            return None
        revision = document.revision
        edit_result = await self.perform(document, request)
        if edit_result and edit_result.patch:
            undisturbed = document.revision == revision
            if expected and undisturbed and amounts_to(edit_result.patch, expected):
                edit_result.patch = self._made_by_renderer = expected
            else:
                self._history.diverged = True
        return edit_result

    async def relay_change(
        self,
        request: Request,
        document: Document | None = None,
        patch: Patch | None = None,
        successor: Document | None = None,
    ) -> Json:
        if document and document is not self._document:
            return {}
        world, extra = successor or document, {}
        if world:
            (scene := world.scene.layered()).apply(patch or Patch())
            extra = {"document": scene.document(), "nextScenePath": world.path}
        _, result = await self._ask(_Asked(request, None), extra)
        try:
            fields = msgspec.json.decode(result, type=Json)
        except (ValueError, RecursionError):
            raise unknown_outcome("gave an answer that is not an object") from None
        if world:
            self._unasked.clear()
            self._now_holds(world)
            self._announced = patch
        return _for_the_reply(fields)

    async def _ask(self, asked: _Asked, extra: Json) -> tuple[int, msgspec.Raw]:
        """Sends a request and waits for the answer.

        Lets go of the edit lock while it waits, so that other documents keep working.
        """
        connection, request, lock = self._connection, asked.request, self._workspace.edit_lock
        self._refuse_unless_idle()
        seconds = connection.seconds_to_wait(request.arrived)
        params = request.params | extra | {"scenePath": self._path}
        self.idle.clear()
        lock.release()
        try:
            return await connection.request(request.action, params, seconds)
        except Refusal as refusal:
            if refusal.code == "renderer_timeout" and len(self._late) < _MAX_UNREAD:
                self._late[connection.last_id] = asked
            raise
        finally:
            await lock.acquire()
            self.idle.set()

    def _refuse_unless_idle(self) -> None:
        if not self.idle.is_set():
            raise Refusal(
                "in_use", f"The renderer is busy with an edit of {self._document.name}. Try again."
            )

    def _read(self, result: msgspec.Raw, document: Document, request: Request | None) -> EditResult:
        """Reads a renderer's answer as the result of an edit.

        `request` is None for a change that a person made in the renderer itself.
        """
        of_scene = not document.is_asset
        try:
            check_depth(bytes(result), "The answer")
            fields = msgspec.json.decode(result, type=Json)
            refused = fields.get("ok") is False
            patch = None if refused or not of_scene else reported_patch(document, fields)
        except (ValueError, Refusal) as error:
            raise unknown_outcome(f"gave an answer that can't be used ({error})") from None
        if refused:
            message = f"The renderer refused: {fields.get('error')}"
            raise Refusal("invalid_op", message, applied=None)
        if "undo" in fields:
            self._history.summary = as_object(fields.pop("undo"))
        if "document" in fields and of_scene:
            self._has_unreported = False
        if (asset := fields.pop("asset", None)) is not None and not of_scene:
            patch = reported_asset(document.kind, document.name, document.scene.header, asset)
        idle = fields.get("did") is False or fields.get("changed") == 0
        action, scope = (request.action, request.scope) if request else (None, None)
        if patch is None and not idle and scope in ("scene", "history", "asset"):
            if of_scene:
                self._has_unreported = self._history.diverged = True
            fields["warnings"] = [UNREPORTED, *as_list(fields.get("warnings"))]
        self._made_by_renderer = Patch() if patch is None else patch
        label = str(fields.get("label") or action or "Edit")[:200]
        if scope != "history":
            fields.pop("label", None)
        gesture = fields.pop("gesture", None)
        return EditResult(
            _for_the_reply(fields),
            label,
            "!edit" if of_scene else "!asset",
            gesture=gesture if isinstance(gesture, str) else None,
            patch=self._made_by_renderer,
        )

    # What it says unasked

    def _queue_unasked(self, arrival: int, frame: Frame) -> None:
        """Queues a notification or a late answer, to be committed in the next turn."""
        if frame.method:
            self._unasked.append(_Unasked(arrival, frame.params, None))
        elif (asked := self._late.pop(frame.id, None)) and frame.error is None:
            self._unasked.append(_Unasked(arrival, frame.result, asked))
        if len(self._unasked) > _MAX_UNREAD:
            self._connection.close()
        self.catch_up_soon()

    def catch_up_soon(self) -> None:
        async def take_a_turn() -> None:
            async with self._workspace.turn():
                pass  # every turn begins with `catch_up`

        self._workspace.tasks.spawn(take_a_turn())

    def catch_up(self) -> None:
        self._read_unasked()
        if self._connection.closed:
            workspace, session = self._workspace, self._workspace.session
            workspace.relay = Relay()
            session.observers.remove(self)
            if session.liveness == "active":
                session.set_liveness("none")
                release_active(workspace)

    async def await_late_answer(self, request_id: str, arrived: float) -> None:
        def is_answering() -> bool:
            calls = (*self._late.values(), *(unasked.asked for unasked in self._unasked))
            return any(c and c.request.params.get("requestId") == request_id for c in calls)

        while self._workspace.relay is self and is_answering():
            if time.monotonic() > arrived + self._connection.timeout:
                raise unknown_outcome("has not yet answered the first try")
            await asyncio.sleep(0.02)

    def _read_unasked(self, before: float = float("inf")) -> None:
        """Commits the queued messages, or only those that arrived `before` some answer."""
        while self._unasked and self._unasked[0].arrival < before:
            try:
                self._commit_unasked(self._unasked.popleft())
            except (Refusal, ValueError, RecursionError) as error:
                logger.warning("A message from the renderer was dropped: %s", error)

    def _commit_unasked(self, unasked: _Unasked) -> None:
        loaded = self._document
        if unasked.asked is None:
            named = as_object(msgspec.json.decode(unasked.payload)).get("scenePath", loaded.path)
            if named != loaded.path:
                raise Refusal("revision_conflict", f"it is for {named}, which is not open")
            made = self._read(unasked.payload, loaded, None)
            origin = Origin.now(made.label, "human")
            self._workspace.session.commit({loaded: made.patch}, origin, "!edit", {})
            return
        request, document = unasked.asked
        if document and (document is loaded or document.is_asset):
            self._history.diverged |= request.action in ("undo", "redo")
            request.on_late(document, self._read(unasked.payload, document, request))
        else:
            self.send_scene()  # the daemon didn't follow, so the renderer comes back

    # What it is told

    def _now_holds(self, document: Document) -> None:
        """Notes that the renderer has been given a whole scene, which ends its own history."""
        self._document = document
        self._path = document.path
        self._history = MirroredHistory()
        self._has_unreported = False

    def send_scene(self) -> None:
        self._notify_of_scene("replace-scene")
        self._now_holds(self._document)

    def _notify_of_scene(self, method: str) -> None:
        params = {"scenePath": self._document.path, "document": self._document.data()}
        self._connection.notify(method, params)

    def _send_library(self, library: Library) -> None:
        if self._connection.hello.wantsLibrary and library is not self._library:
            traits = self._workspace.disk.config.traits
            self._connection.notify("library", library_update(self._library, library, traits))
            self._library = library

    def check_change(self, document: Document, patch: Patch) -> None:
        if document is not self._document or not patch:
            return
        if patch is self._made_by_renderer or patch is self._announced:
            return
        self._refuse_unless_idle()
        if self._has_unreported:
            raise Refusal(
                "unsaved_changes",
                "The renderer holds edits that it never reported, and this would replace them. "
                "Use save-all or revert-scene first.",
            )

    def resend_scene(self, document: Document) -> None:
        if document is self._document:
            self.send_scene()

    def changed(self, document: Document, patch: Patch, inverse: Patch, origin: Origin) -> None:
        if document is not self._document or patch is self._announced:
            return
        if patch is self._made_by_renderer:
            self._history.note_own_change(document)
        elif self._has_unreported and origin.is_outside_change:
            # Replacing its world would destroy edits that only the renderer has.
            self._notify_of_scene("file-changed")
        else:
            self.send_scene()

    def updated(self) -> None:
        if self._document.path != self._path:
            self._path = self._document.path
            self._connection.notify("scene-moved", {"scenePath": self._path})
        if self._connection.hello.wantsLibrary:
            self._send_library(self._workspace.libraries.contents().library)

    def disconnect(self) -> None:
        self._connection.close()


def _for_the_reply(fields: Json) -> Json:
    """A renderer's answer without its report of the changes."""
    return {key: value for key, value in fields.items() if key not in ("document", "changes")}
