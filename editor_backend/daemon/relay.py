"""JSON-RPC with the connected renderer."""

import asyncio
from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

import msgspec

from editor_backend.contract.base import Json
from editor_backend.daemon.peer import Peer
from editor_backend.errors import CODES, Refusal
from editor_backend.jsontext.values import as_object
from editor_backend.scene.library import Library
from editor_backend.session import protocol
from editor_backend.session.protocol import Frame, Hello

_INVALID_PARAMS = -32602
_MAX_UNREAD = 1000


class Unasked(NamedTuple):
    """A `changed` notification, or a late result with the call that it belongs to."""

    arrival: int
    payload: msgspec.Raw
    call: Any = None


def unknown_outcome(cause: str) -> Refusal:
    return Refusal(
        "renderer_timeout",
        f"The renderer {cause}, so it is unknown whether the call took effect. No file was "
        "written for it. Check editor-state, or send it again with the same requestId.",
        applied=None,
    )


class Relay:
    def __init__(self, peer: Peer, hello: Hello, on_unasked: Callable[[], object]) -> None:
        self.peer = peer
        self.hello = hello
        self.replica = hello.replica == protocol.REPLICA
        # Whether the renderer may hold something that the daemon doesn't, or the reverse.
        self.out_of_step = self.replica
        self.library: Library | None = None
        self.silences = 0
        self.unasked: deque[Unasked] = deque()
        # Calls to a basic renderer that timed out and may yet be answered, by JSON-RPC id.
        self.late: dict[int, Any] = {}
        # What a basic renderer has said of its own state, and whether it left a change unsaid.
        self.undo_state: Json | None = None
        self.unreported = False
        self._on_unasked = on_unasked
        self._ids = count(1)
        self._arrivals = count()
        self._waiting: dict[int, asyncio.Future[tuple[int, Frame] | None]] = {}

    def notify(self, method: str, params: object) -> None:
        self.peer.send(protocol.frame(method=method, params=params))

    async def request(
        self, method: str, params: Json, seconds: float, call: object = None
    ) -> tuple[int, msgspec.Raw]:
        """Returns the result, and its place among the messages that arrived."""
        number = next(self._ids)
        waiting = self._waiting[number] = asyncio.get_running_loop().create_future()
        self.peer.send(protocol.frame(id=number, method=method, params=params))
        try:
            async with asyncio.timeout(seconds):
                answer = None if self.peer.closed else await waiting
        except TimeoutError:
            self.silences += 1
            if self.replica:
                self.out_of_step = True
            elif len(self.late) < _MAX_UNREAD:
                self.late[number] = call
            raise unknown_outcome("did not answer in time") from None
        finally:
            del self._waiting[number]
        if answer is None:
            raise unknown_outcome("went away")
        arrival, frame = answer
        if frame.error is not None:
            raise self._refusal(method, frame.error)
        return arrival, frame.result

    def _refusal(self, method: str, error: Json) -> Refusal:
        data, message = dict(as_object(error.get("data"))), str(error.get("message"))
        code = data.pop("code", None)
        if error.get("code") == protocol.METHOD_NOT_FOUND:
            return Refusal("unsupported_action", f"The renderer doesn't implement {method}.")
        if type(code) is str and code in CODES:
            refusal = Refusal(code, message)
            refusal.details = data
            return refusal
        self.out_of_step = self.replica
        applied = False if error.get("code") == _INVALID_PARAMS else None
        return Refusal("invalid_op", f"The renderer failed at {method}: {message}", applied=applied)

    def receive(self, text: bytes) -> None:
        """Garbage, duplicates and answers to nothing are dropped."""
        try:
            frame = protocol.read_frame(text)
        except (ValueError, RecursionError):
            return
        arrival = next(self._arrivals)
        if frame.method == "changed" and not self.replica:
            self._hold(Unasked(arrival, frame.params))
        elif frame.method is not None:
            if frame.id is not None:
                error = {"code": protocol.METHOD_NOT_FOUND, "message": "Edit through HTTP."}
                self.peer.send(protocol.frame(id=frame.id, error=error))
        elif isinstance(frame.id, int):
            self.silences = 0
            if (waiting := self._waiting.get(frame.id)) and not waiting.done():
                waiting.set_result((arrival, frame))
            elif (call := self.late.pop(frame.id, None)) and frame.error is None:
                self._hold(Unasked(arrival, frame.result, call))

    def _hold(self, unasked: Unasked) -> None:
        if len(self.unasked) >= _MAX_UNREAD:
            self.peer.abort()
        self.unasked.append(unasked)
        self._on_unasked()

    def close(self) -> None:
        self.peer.abort()
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(None)
