"""Lets one renderer at a time join the daemon, from its hello to its leaving."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec

from editor_backend.errors import Refusal
from editor_backend.relay import protocol
from editor_backend.relay.connection import Connection, Sender
from editor_backend.relay.renderer import Renderer
from editor_backend.session.document import Document
from editor_backend.workspace.opening import empty_document, kept_or_read, replace_active, resume
from editor_backend.workspace.save_queue import SaveQueue
from editor_backend.workspace.scene_choice import default_scene
from editor_backend.workspace.workspace import Startup, Workspace


class TurnedAway(Exception):
    """A renderer may not join. `answer` is the message that tells it why."""

    def __init__(self, request_id: int | str | None, reason: str) -> None:
        error = {"code": protocol.REFUSED, "message": reason}
        self.answer = protocol.frame(id=request_id, error=error)


@asynccontextmanager
async def joined(
    workspace: Workspace, saves: SaveQueue, first_message: bytes, sender: Sender
) -> AsyncIterator[Connection]:
    """Lets a renderer join for the length of the block, and yields its connection.

    Raises `TurnedAway` if its hello is wrong, or another renderer is connected.
    """
    frame = protocol.Frame()
    try:
        frame = protocol.read_frame(first_message)
        if frame.method != "hello":
            raise ValueError("the method is not hello")
        hello = msgspec.json.decode(frame.params, type=protocol.Hello)
        connection = Connection(sender, hello, workspace.disk.config.renderer_timeout)
        _check(workspace, hello)  # without waiting for a stalled one
        async with workspace.turn():
            await saves.drain()
            renderer = await _join(workspace, connection, frame.id)
    except Refusal as refusal:
        raise TurnedAway(frame.id, refusal.message) from None
    except (ValueError, TypeError, RecursionError) as error:
        raise TurnedAway(frame.id, f"Open with a hello request ({error}).") from None
    try:
        yield connection
    finally:
        connection.close()
        renderer.catch_up_soon()


def _check(workspace: Workspace, hello: protocol.Hello) -> None:
    if hello.protocol != protocol.PROTOCOL:
        raise Refusal("invalid_request", f"This daemon speaks protocol {protocol.PROTOCOL}.")
    if other := workspace.relay.describe():
        raise Refusal("in_use", f"A renderer is already connected: {other['name']}.")


async def _join(workspace: Workspace, connection: Connection, hello_id: object) -> Renderer:
    """Answers the hello, and makes the renderer's scene the active document."""
    session, hello = workspace.session, connection.hello
    _check(workspace, hello)
    document = await _scene_of(workspace, hello)
    connection.answer(hello_id, {"protocol": protocol.PROTOCOL})
    if session.liveness == "all":
        session.activate(document)  # and the others stay open
        workspace.startup = Startup()
    else:
        replace_active(workspace, document)
        session.set_liveness("active")
    await resume(workspace)
    renderer = workspace.relay = Renderer(workspace, connection, document)
    session.observers.append(renderer)
    if hello.wantsScene or document.unsaved:
        renderer.send_scene()
    return renderer


async def _scene_of(workspace: Workspace, hello: protocol.Hello) -> Document:
    """The document that a renderer starts with: the one that it names.

    If it names none, it has an untitled scene, or with `wantsScene` it gets the default one.
    """
    key = hello.scenePath
    last_active = workspace.session.last_active
    if key:
        key = workspace.disk.project.resolve(key, "scene").key
    elif hello.wantsScene:
        key = default_scene(workspace, live=not (last_active and last_active.kind == "prefab"))
    try:
        return await kept_or_read(workspace, key)
    except Refusal:
        if hello.wantsScene:
            raise
        # It says that it has this scene open, so calls must not go to the file.
        return empty_document(workspace, key)
