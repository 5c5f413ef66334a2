"""The renderer's end of the socket."""

import asyncio

import aiohttp

from editor_backend.errors import Refusal
from editor_backend.renderers import protocol
from renderer_stub.world import World

RECONNECT_SECONDS = 0.2


class TurnedAway(Exception):
    pass


async def run(url: str, scene: str | None, token: str | None, supervisor_pass: str | None) -> None:
    address = url.rstrip("/").removesuffix("/ws/renderer") + "/ws/renderer"
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    hello = protocol.Hello(
        protocol.PROTOCOL, "renderer_stub", scene, protocol.REPLICA, supervisor_pass
    )
    welcomed = False
    async with aiohttp.ClientSession(headers=headers) as http:
        while True:
            try:
                async with http.ws_connect(address, max_msg_size=0, decode_text=False) as socket:
                    world = World()
                    await _send(socket, protocol.frame(id=1, method="hello", params=hello))
                    async for message in socket:
                        welcomed = True
                        if answer := _answer(world, message.data):
                            await _send(socket, answer)
                        del message
                # The daemon knows which scene was open, even if its file has moved since.
                hello.scenePath = None
            except (aiohttp.ClientError, OSError) as error:
                if not welcomed:
                    raise TurnedAway(f"Can't connect to {address}: {error}") from None
            await asyncio.sleep(RECONNECT_SECONDS)


async def _send(socket: "aiohttp.ClientWebSocketResponse[bool]", text: bytes) -> None:
    await socket.send_frame(text, aiohttp.WSMsgType.TEXT)


def _answer(world: World, text: bytes) -> bytes | None:
    frame = protocol.read_frame(text)
    if frame.method is None:
        if frame.error:
            raise TurnedAway(frame.error.get("message"))
        return None
    if frame.id is None:
        world.follow(frame.method, frame.params)
        return None
    try:
        report = world.act(frame.method, frame.params)
    except Refusal as refusal:
        unknown = refusal.code == "unsupported_action"
        error = {
            "code": protocol.METHOD_NOT_FOUND if unknown else protocol.REFUSED,
            "message": refusal.message,
            "data": {"code": refusal.code, **refusal.details},
        }
        return protocol.frame(id=frame.id, error=error)
    return protocol.frame(id=frame.id, result=report)
