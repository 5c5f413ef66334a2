"""JSON-RPC with one connected renderer."""

import asyncio
import time
from collections.abc import Callable
from itertools import count
from typing import Protocol

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import CODES, Refusal
from editor_backend.jsontext.values import as_object
from editor_backend.relay import protocol
from editor_backend.relay.protocol import Frame, Hello

_INVALID_PARAMS = -32602


class Sender(Protocol):
    """The sending side of the renderer's socket."""

    closed: bool

    def send(self, message: bytes) -> None: ...

    def abort(self) -> None: ...


def unknown_outcome(cause: str) -> Refusal:
    """The refusal for a call that the renderer may or may not have performed."""
    return Refusal(
        "renderer_timeout",
        f"The renderer {cause}, so it is unknown whether the call took effect. No file was "
        "written for it. Check editor-state, or send it again with the same requestId.",
        applied=None,
    )


class Connection:
    """Sends requests to a renderer, and matches its answers to them.

    `on_unasked` gets each notification, and each answer that nobody waits for any more.
    """

    def __init__(self, sender: Sender, hello: Hello, timeout: float) -> None:
        self.hello = hello
        self.on_unasked: Callable[[int, Frame], None] = lambda arrival, frame: None
        # How many calls in a row it has left unanswered, and the id of the last call.
        self.silences = self.last_id = 0
        self._sender = sender
        self.timeout = timeout
        self._arrivals = count()
        self._waiting: dict[int, asyncio.Future[tuple[int, Frame] | None]] = {}

    @property
    def closed(self) -> bool:
        return self._sender.closed

    def notify(self, method: str, params: object) -> None:
        self._sender.send(protocol.frame(method=method, params=params))

    def answer(self, request_id: object, result: Json) -> None:
        self._sender.send(protocol.frame(id=request_id, result=result))

    def seconds_to_wait(self, arrived: float) -> float:
        """How many seconds to wait for an answer to a call that came at `arrived`.

        While the renderer is stalled, a call's time in the queue counts against its timeout.
        """
        seconds = self.timeout - (time.monotonic() - arrived if self.silences else 0)
        if self.closed or seconds <= 0.01:
            raise unknown_outcome("went away" if self.closed else "is not answering")
        return seconds

    async def request(self, method: str, params: object, seconds: float) -> tuple[int, msgspec.Raw]:
        """Sends a request and waits.

        Returns the answer's place in the order of arrival, and its result.
        """
        number = self.last_id = self.last_id + 1
        waiting = self._waiting[number] = asyncio.get_running_loop().create_future()
        self._sender.send(protocol.frame(id=number, method=method, params=params))
        try:
            async with asyncio.timeout(seconds):
                answer = None if self.closed else await waiting
        except TimeoutError:
            self.silences += 1
            raise unknown_outcome("did not answer in time") from None
        finally:
            del self._waiting[number]
        if answer is None:
            raise unknown_outcome("went away")
        arrival, frame = answer
        if frame.error is not None:
            raise _refusal(method, frame.error)
        return arrival, frame.result

    def receive(self, text: bytes) -> None:
        """Handles one message from the renderer. One that isn't JSON-RPC is dropped."""
        try:
            frame = protocol.read_frame(text)
        except (ValueError, RecursionError):
            return
        arrival = next(self._arrivals)
        if frame.method is None and isinstance(frame.id, int):
            self.silences = 0
            if (waiting := self._waiting.get(frame.id)) and not waiting.done():
                waiting.set_result((arrival, frame))
            else:
                self.on_unasked(arrival, frame)
        elif frame.method == "changed":
            self.on_unasked(arrival, frame)
        elif frame.method is not None and frame.id is not None:
            error = {"code": protocol.METHOD_NOT_FOUND, "message": "Edit through HTTP."}
            self._sender.send(protocol.frame(id=frame.id, error=error))

    def close(self) -> None:
        self._sender.abort()
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(None)


def _refusal(method: str, error: Json) -> Refusal:
    """A renderer's JSON-RPC error as a refusal."""
    data, message = dict(as_object(error.get("data"))), str(error.get("message"))
    code = data.pop("code", None)
    if error.get("code") == protocol.METHOD_NOT_FOUND:
        return Refusal("unsupported_action", f"The renderer doesn't implement {method}.")
    if type(code) is str and code in CODES:
        refusal = Refusal(code, message)
        refusal.details = data
        return refusal
    applied = False if error.get("code") == _INVALID_PARAMS else None
    return Refusal("invalid_op", f"The renderer failed at {method}: {message}", applied=applied)
