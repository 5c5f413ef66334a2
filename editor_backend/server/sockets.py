"""The two websocket routes."""

import contextlib

import msgspec
from aiohttp import WSMsgType, web

from editor_backend.contract.base import MAX_REQUEST_BYTES, Json
from editor_backend.errors import Refusal
from editor_backend.relay.joining import TurnedAway, joined
from editor_backend.relay.protocol import MAX_MESSAGE_BYTES
from editor_backend.server import stream as watch
from editor_backend.server.feed import Watcher
from editor_backend.server.socket_sender import Socket, SocketSender
from editor_backend.workspace.save_queue import SaveQueue
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

HELLO_SECONDS = 10
_RENDERER_BACKLOG = 10_000


async def _accept(request: web.Request, max_bytes: int) -> Socket:
    # No heartbeat: it would drop a peer that is only busy with a large scene.
    socket: Socket = web.WebSocketResponse(
        max_msg_size=max_bytes, compress=False, decode_text=False, timeout=1
    )
    if not socket.can_prepare(request).ok:
        raise Refusal("invalid_request", f"{request.path} is a websocket.")
    await socket.prepare(request)
    return socket


async def serve_renderer(workspace: Workspace, saves: SaveQueue, request: web.Request) -> Socket:
    """Serves `/ws/renderer`: waits for the hello, and then passes each message on."""
    socket, hello = await _accept(request, MAX_MESSAGE_BYTES), b""
    with contextlib.suppress(TimeoutError):
        first = await socket.receive(HELLO_SECONDS)
        hello = first.data if isinstance(first.data, bytes) else b""
    sender = SocketSender(request, socket, _RENDERER_BACKLOG, MAX_MESSAGE_BYTES)
    try:
        async with joined(workspace, saves, hello, sender) as connection:
            async for message in socket:
                if isinstance(message.data, bytes):
                    connection.receive(message.data)
                del message
    except TurnedAway as turned_away:
        with contextlib.suppress(ConnectionError):
            await socket.send_frame(turned_away.answer, WSMsgType.TEXT)
        await socket.close(code=1008)
    finally:
        sender.abort()
    return socket


async def serve_watcher(workspace: Workspace, stream: watch.Stream, request: web.Request) -> Socket:
    """Serves `/ws/watch`: puts the client on a feed, and receives the pictures that it takes."""
    path, name = request.query.get("path"), request.query.get("proposal")
    subject = None if path is None and name is None else await find_subject(workspace, path, name)
    socket = await _accept(request, 2 * MAX_REQUEST_BYTES)
    resolved, captures, reviews = (
        request.query.get(flag) in ("1", "true") for flag in ("resolved", "capture", "review")
    )
    sender = SocketSender(request, socket, watch.MAX_MESSAGES, watch.MAX_BYTES, watch.PACE_SECONDS)
    watcher = Watcher(sender, resolved, reviews, {} if resolved and captures else None)
    pinned = subject.document if subject and path is not None else None
    stream.show(watcher, pinned, subject.proposal if subject else None)
    try:
        async for message in socket:
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                said = msgspec.json.decode(message.data, type=Json)
                if said.get("type") == "switch":
                    stream.switch(watcher, said.get("proposal"))
                answer = (watcher.captures or {}).get(said.get("id", 0))
                if answer and not answer.done():
                    answer.set_result(said)
    finally:
        stream.leave(watcher)
        sender.abort()
        for answer in (watcher.captures or {}).values():
            if not answer.done():
                answer.set_result({})
    return socket
