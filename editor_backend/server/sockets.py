"""The two websocket routes."""

import asyncio
import contextlib

import msgspec
from aiohttp import WSMsgType, web

from editor_backend.contract.base import MAX_REQUEST_BYTES, Json
from editor_backend.errors import Refusal
from editor_backend.renderers import protocol
from editor_backend.renderers.link import Link
from editor_backend.server import stream as watch
from editor_backend.server.feed import Watcher
from editor_backend.server.peer import Peer, Socket
from editor_backend.workspace.opening import admit, wake
from editor_backend.workspace.saving import SaveQueue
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


class RendererDoor:
    """Lets in one renderer at a time."""

    def __init__(self, workspace: Workspace, saves: SaveQueue) -> None:
        self._workspace, self._saves = workspace, saves
        self._admitting = asyncio.Lock()

    async def serve(self, request: web.Request) -> Socket:
        socket, frame = await _accept(request, protocol.MAX_MESSAGE_BYTES), protocol.Frame()
        try:
            frame = protocol.read_frame((await socket.receive(HELLO_SECONDS)).data)
            async with self._admitting:
                link = await self._admit(request, socket, frame)
        except (ValueError, TypeError, RecursionError, TimeoutError, Refusal) as error:
            reason = (
                str(error)
                if isinstance(error, Refusal)
                else f"Open with a hello request ({error})."
            )
            with contextlib.suppress(ConnectionError):
                refused = {"code": protocol.REFUSED, "message": reason}
                await socket.send_frame(protocol.frame(id=frame.id, error=refused), WSMsgType.TEXT)
            await socket.close(code=1008)
            return socket
        try:
            async for message in socket:
                if isinstance(message.data, bytes):
                    link.receive(message.data)
                del message
        finally:
            link.close()
            wake(self._workspace, self._saves)
        return socket

    async def _admit(self, request: web.Request, socket: Socket, frame: protocol.Frame) -> Link:
        if frame.method != "hello":
            raise ValueError("the method is not hello")
        workspace, hello = self._workspace, msgspec.json.decode(frame.params, type=protocol.Hello)
        workspace.seat.check(hello)
        named = (
            workspace.disk.project.resolve(hello.scenePath, "scene") if hello.scenePath else None
        )
        peer = Peer(request, socket, _RENDERER_BACKLOG, protocol.MAX_MESSAGE_BYTES)
        peer.send(protocol.frame(id=frame.id, result={"protocol": protocol.PROTOCOL}))
        link = Link(peer, hello, workspace.seat.timeout)
        await admit(workspace, self._saves, link, named and named.key)
        return link


async def serve_watcher(workspace: Workspace, stream: watch.Stream, request: web.Request) -> Socket:
    path, name = request.query.get("path"), request.query.get("proposal")
    subject = None if path is None and name is None else await find_subject(workspace, path, name)
    socket = await _accept(request, 2 * MAX_REQUEST_BYTES)
    resolved, captures, reviews = (
        request.query.get(flag) in ("1", "true") for flag in ("resolved", "capture", "review")
    )
    peer = Peer(request, socket, watch.MAX_MESSAGES, watch.MAX_BYTES, watch.PACE_SECONDS)
    watcher = Watcher(peer, resolved, reviews, {} if resolved and captures else None)
    pinned = subject.document if subject and path is not None else None
    stream.show(watcher, pinned, subject.proposal if subject else None)
    try:
        async for message in socket:
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                said = msgspec.json.decode(message.data, type=Json)
                answer = (watcher.captures or {}).get(said.get("id", 0))
                if answer and not answer.done():
                    answer.set_result(said)
    finally:
        stream.leave(watcher)
        peer.abort()
        for answer in (watcher.captures or {}).values():
            if not answer.done():
                answer.set_result({})
    return socket
