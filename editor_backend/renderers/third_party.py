"""Somebody else's renderer. It holds one scene and its own history, and may report its changes."""

import logging
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from editor_backend.assets.actions import reported_asset
from editor_backend.contract.base import Json
from editor_backend.contract.registry import BY_NAME
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import as_list, as_object, check_depth
from editor_backend.renderers.link import Link, unknown_outcome
from editor_backend.renderers.port import Port, Request
from editor_backend.renderers.protocol import Frame
from editor_backend.renderers.reports import reported_patch
from editor_backend.scene.actions import Performed
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.history import History
from editor_backend.session.session import Session
from editor_backend.session.steps import Origin

logger = logging.getLogger(__name__)
UNREPORTED = (
    "The renderer did not report its changes, so the daemon can't save them, read them back "
    "or recover them after a crash."
)
_MAX_UNREAD = 1000


class _Asked(NamedTuple):
    """`document` is None for an announcement."""

    request: Request
    document: Document | None


class _Unasked(NamedTuple):
    """A `changed` notification, or a late result with the call that it belongs to."""

    arrival: int
    payload: msgspec.Raw
    asked: _Asked | None


class ThirdPartyPort(Port):
    capacity = "one"
    link: Link

    def __init__(self, session: Session, link: Link, wake: Callable[[], object]) -> None:
        self.link, self._session, self._wake = link, session, wake
        link.on_unasked = self._hold
        self._late: dict[int | str | None, _Asked] = {}
        self._unasked: deque[_Unasked] = deque()
        # What it is known to hold: a document, under a path, and with a patch on its way in.
        self._document: Document | None = None
        self._path: str | None = None
        self._its_own: Patch | None = None

    async def perform(self, document: Document, request: Request) -> Performed:
        mode = {"_persistenceMode": "auto" if request.saves else "manual"}
        arrival, result = await self._ask(
            _Asked(request, document), mode if document.is_asset else {}
        )
        self.catch_up(before=arrival)
        return self._read(result, document, request.action)

    async def offer(self, document: Document, request: Request) -> Performed:
        return await self.perform(document, request)

    async def announce(
        self, request: Request, document: Document | None = None, patch: Patch | None = None
    ) -> Json:
        if document and document.is_asset:
            return {}
        world = {}
        if document:
            (scene := document.scene.layered()).apply(patch or Patch())
            world = {"document": scene.document()}
        _, result = await self._ask(_Asked(request, None), world)
        try:
            fields = msgspec.json.decode(result, type=Json)
        except (ValueError, RecursionError):
            raise unknown_outcome("gave an answer that is not an object") from None
        if document:
            self._unasked.clear()
            self._document, self._path = document, document.path
            self._its_own, self.has_unreported = patch, False
        return _for_the_reply(fields)

    async def _ask(self, asked: _Asked, extra: Json) -> tuple[int, msgspec.Raw]:
        link, request = self.link, asked.request
        seconds = link.patience(request.arrived)
        params = request.params | extra | {"scenePath": self._path}
        try:
            return await link.request(request.action, params, seconds)
        except Refusal as refusal:
            if refusal.code == "renderer_timeout" and len(self._late) < _MAX_UNREAD:
                self._late[link.last_id] = asked
            raise

    def _read(self, result: msgspec.Raw, document: Document, action: str | None) -> Performed:
        """`action` is None for a change that a person made in the renderer itself."""
        try:
            check_depth(bytes(result), "The answer")
            fields = msgspec.json.decode(result, type=Json)
            refused = fields.get("ok") is False
            patch = None if refused or document.is_asset else reported_patch(document, fields)
        except (ValueError, Refusal) as error:
            raise unknown_outcome(f"gave an answer that can't be used ({error})") from None
        if refused:
            message = f"The renderer refused: {fields.get('error')}"
            raise Refusal("invalid_op", message, applied=None)
        if "undo" in fields:
            self.own_history = as_object(fields.pop("undo"))
        if "document" in fields and not document.is_asset:
            self.has_unreported = False
        if (asset := fields.pop("asset", None)) is not None and document.is_asset:
            patch = reported_asset(document.kind, document.name, document.scene.header, asset)
        idle = fields.get("did") is False or fields.get("changed") == 0
        scope = BY_NAME[action].scope if action in BY_NAME else action and "scene"
        if patch is None and not idle and scope in ("scene", "history", "asset"):
            self.has_unreported |= not document.is_asset
            fields["warnings"] = [UNREPORTED, *as_list(fields.get("warnings"))]
        self._its_own = Patch() if patch is None else patch
        label = action or str(fields.get("label", "Edit"))[:200]
        return Performed(_for_the_reply(fields), label, patch=self._its_own)

    # What it says unasked

    def _hold(self, arrival: int, frame: Frame) -> None:
        if frame.method:
            self._unasked.append(_Unasked(arrival, frame.params, None))
        elif (asked := self._late.pop(frame.id, None)) and frame.error is None:
            self._unasked.append(_Unasked(arrival, frame.result, asked))
        if len(self._unasked) > _MAX_UNREAD:
            self.link.close()
        self._wake()

    def is_answering(self, request_id: str) -> bool:
        calls = (*self._late.values(), *(unasked.asked for unasked in self._unasked))
        return any(call and call.request.params.get("requestId") == request_id for call in calls)

    def catch_up(self, before: float = float("inf")) -> None:
        while self._document and self._unasked and self._unasked[0].arrival < before:
            try:
                self._take_in(self._document, self._unasked.popleft())
            except (Refusal, ValueError, RecursionError) as error:
                logger.warning("A message from the renderer was dropped: %s", error)

    def _take_in(self, active: Document, unasked: _Unasked) -> None:
        if unasked.asked is None:
            named = as_object(msgspec.json.decode(unasked.payload)).get("scenePath", active.path)
            if named != active.path:
                raise Refusal("revision_conflict", f"it is for {named}, which is not open")
            made = self._read(unasked.payload, active, None)
            self._session.commit({active: made.patch}, Origin.now(made.label, "human"), "!edit", {})
            return
        request, document = unasked.asked
        if document and (document is active or document.is_asset):
            request.on_late(document, self._read(unasked.payload, document, request.action))
        else:
            self._replace(active)  # the daemon didn't follow, so the renderer comes back

    # What it is told

    def _replace(self, document: Document, method: str = "replace-scene") -> None:
        self.link.notify(method, {"scenePath": document.path, "document": document.data()})
        self._document, self._path = document, document.path
        self.has_unreported &= method != "replace-scene"

    def take_back(self, document: Document, patch: Patch) -> None:
        if document is self._document:
            self._replace(document)

    def changed(self, document: Document, patch: Patch, inverse: Patch, origin: Origin) -> None:
        if document is self._document and patch is not self._its_own:
            # Replacing its world would destroy edits that only the renderer has.
            left_to_it = self.has_unreported and origin.source == "disk"
            self._replace(document, "file-changed" if left_to_it else "replace-scene")

    def updated(self) -> None:
        if (active := self._session.active) is None:
            return
        if self._document is None and not active.unsaved:
            self._document, self._path = active, active.path  # it has loaded the file itself
        elif active is not self._document:
            self._replace(active)
        elif active.path != self._path:
            self._path = active.path
            self.link.notify("scene-moved", {"scenePath": active.path})

    def leave(self) -> None:
        """The daemon's entries only shadowed the renderer's own history, which is gone."""
        if self._document:
            self._document.history, self._document.reshaped = History(), True


def _for_the_reply(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if key not in ("document", "changes")}
