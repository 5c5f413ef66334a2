"""The two websocket routes."""

import asyncio
import contextlib
import secrets

import msgspec
from aiohttp import WSMsgType, web

from editor_backend.contract.base import MAX_REQUEST_BYTES, Json
from editor_backend.daemon import stream as watch
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.opening import open_for_renderer, release_departed
from editor_backend.daemon.peer import Peer, Socket
from editor_backend.daemon.relay import Relay
from editor_backend.daemon.renderer import resync
from editor_backend.daemon.router import catch_up
from editor_backend.errors import Refusal
from editor_backend.session import protocol
from editor_backend.session.state import Effect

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
    """Lets in one renderer at a time. With `supervisor_pass`, only the daemon's own."""

    def __init__(self, editor: Editor, supervisor_pass: str | None) -> None:
        self._editor = editor
        self._pass = supervisor_pass
        self._admitting = asyncio.Lock()

    async def serve(self, request: web.Request) -> Socket:
        editor, socket = self._editor, await _accept(request, protocol.MAX_MESSAGE_BYTES)
        frame = protocol.Frame()
        try:
            frame = protocol.read_frame((await socket.receive(HELLO_SECONDS)).data)
            hello = self._read_hello(frame)
            async with self._admitting:
                relay = await self._admit(request, socket, frame, hello)
        except (ValueError, TypeError, RecursionError, TimeoutError, Refusal) as error:
            reason = (
                str(error)
                if isinstance(error, Refusal)
                else f"Open with a hello request ({error})."
            )
            with contextlib.suppress(ConnectionError):
                turned_away = protocol.frame(
                    id=frame.id, error={"code": protocol.REFUSED, "message": reason}
                )
                await socket.send_frame(turned_away, WSMsgType.TEXT)
            await socket.close(code=1008)
            return socket
        try:
            async for message in socket:
                if isinstance(message.data, bytes):
                    relay.receive(message.data)
                del message
        finally:
            relay.close()
            editor.workspace.on_change(Effect(), None)
            if not editor.stopping.is_set():
                editor.spawn(self._catch_up())
        return socket

    def _read_hello(self, frame: protocol.Frame) -> protocol.Hello:
        if frame.method != "hello":
            raise ValueError("the method is not hello")
        hello = msgspec.json.decode(frame.params, type=protocol.Hello)
        if hello.protocol != protocol.PROTOCOL:
            raise Refusal("invalid_request", f"This daemon speaks protocol {protocol.PROTOCOL}.")
        if self._pass and not secrets.compare_digest(
            (hello.supervisorPass or "").encode(), self._pass.encode()
        ):
            raise Refusal(
                "in_use",
                "A renderer is already connected: the daemon's own. For yours, serve --headless.",
            )
        return hello

    async def _admit(
        self, request: web.Request, socket: Socket, frame: protocol.Frame, hello: protocol.Hello
    ) -> Relay:
        editor = self._editor
        if editor.relay and not editor.relay.peer.closed:
            if not self._pass:
                raise Refusal(
                    "in_use", f"A renderer is already connected: {editor.relay.hello.name}."
                )
            editor.relay.close()
        key = editor.project.resolve(hello.scenePath, "scene").key if hello.scenePath else None
        peer = Peer(request, socket, _RENDERER_BACKLOG, protocol.MAX_MESSAGE_BYTES)
        relay = Relay(peer, hello, lambda: editor.spawn(self._catch_up()))
        peer.send(protocol.frame(id=frame.id, result={"protocol": protocol.PROTOCOL}))
        if self._pass:
            # A caller may be holding the live lock while it waits for this renderer.
            editor.relay = relay
            resync(editor)
            editor.renderer_arrived.set()
        else:
            async with editor.live_lock:
                await release_departed(editor)
                editor.relay = relay
                await open_for_renderer(editor, key, untitled=key is None and not relay.replica)
                if relay.out_of_step or (not relay.replica and editor.open.unsaved):
                    resync(editor)
        editor.workspace.on_change(Effect(), None)
        return relay

    async def _catch_up(self) -> None:
        async with self._editor.live_lock:
            await catch_up(self._editor)


async def serve_watcher(stream: watch.Stream, request: web.Request) -> Socket:
    socket = await _accept(request, 2 * MAX_REQUEST_BYTES)
    resolved, captures = (
        request.query.get(name) in ("1", "true") for name in ("resolved", "capture")
    )
    peer = Peer(request, socket, watch.MAX_MESSAGES, watch.MAX_BYTES, watch.PACE_SECONDS)
    watcher = watch.Watcher(peer, resolved, {} if resolved and captures else None)
    stream.join(watcher)
    try:
        async for message in socket:
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                said = msgspec.json.decode(message.data, type=Json)
                answer = (watcher.captures or {}).get(said.get("id", 0))
                if answer and not answer.done():
                    answer.set_result(said)
    finally:
        stream.leave(watcher)
        for answer in (watcher.captures or {}).values():
            if not answer.done():
                answer.set_result({})
    return socket
