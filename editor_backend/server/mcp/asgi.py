"""Answers an aiohttp request with an ASGI application, which the SDK's transport is."""

from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from typing import Any

from aiohttp import web

from editor_backend.server.hang_up import until_hung_up

_Message = MutableMapping[str, Any]
_Application = Callable[
    [_Message, Callable[[], Awaitable[_Message]], Callable[[_Message], Awaitable[None]]],
    Awaitable[None],
]


async def answer_with(app: _Application, request: web.Request, body: bytes) -> web.StreamResponse:
    response = web.StreamResponse()
    unread = [body]

    async def receive() -> _Message:
        if unread:
            return {"type": "http.request", "body": unread.pop()}
        await until_hung_up(request)
        return {"type": "http.disconnect"}

    async def send(message: _Message) -> None:
        with suppress(ConnectionError):
            if message["type"] == "http.response.start":
                response.set_status(message["status"])
                for name, value in message["headers"]:
                    response.headers.add(name.decode("latin-1"), value.decode("latin-1"))
                await response.prepare(request)
            else:
                await response.write(message.get("body", b""))

    scope = {
        "type": "http",
        "method": request.method,
        "path": request.path,
        "query_string": b"",
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
    }
    await app(scope, receive, send)
    return response
