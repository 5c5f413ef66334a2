"""The renderer's end of the socket: JSON-RPC 2.0 in text frames."""

import asyncio
import json

import aiohttp
import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode
from renderer_stub.world import World

RECONNECT_SECONDS = 0.2
METHOD_NOT_FOUND, REFUSED = -32601, -32000
# These hold whole files, which would drown the op in the printed line.
_NOT_PRINTED = ("document", "prefabs", "asset")


class TurnedAway(Exception):
    pass


async def run(url: str, scene: str | None, token: str | None) -> None:
    address = url.rstrip("/").removesuffix("/ws/renderer") + "/ws/renderer"
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    hello = {"protocol": 1, "name": "renderer_stub", "wantsScene": True, "wantsLibrary": True}
    welcomed = False
    async with aiohttp.ClientSession(headers=headers) as http:
        while True:
            try:
                async with http.ws_connect(address, max_msg_size=0) as socket:
                    world, params = World(), hello | {"scenePath": scene}
                    await _send(socket, {"id": 0, "method": "hello", "params": params})
                    async for message in socket:
                        if message.type is not aiohttp.WSMsgType.TEXT:
                            break
                        # From now on the daemon knows the scene, even if its file is moved.
                        welcomed, scene = True, None
                        if answer := _answer(world, msgspec.json.decode(message.data)):
                            await _send(socket, answer)
            except (aiohttp.ClientError, OSError) as error:
                if not welcomed:
                    raise TurnedAway(f"Can't connect to {address}: {error}") from None
            await asyncio.sleep(RECONNECT_SECONDS)


async def _send(socket: aiohttp.ClientWebSocketResponse, message: Json) -> None:
    text = encode({"jsonrpc": "2.0", **message})
    await socket.send_frame(text, aiohttp.WSMsgType.TEXT)


def _answer(world: World, message: Json) -> Json | None:
    if "method" not in message:  # the answer to the hello
        if "error" in message:
            raise TurnedAway(message["error"]["message"])
        return None
    method, params = message["method"], message["params"]
    if "id" not in message:
        world.follow(method, params)
        return None
    shown = {name: value for name, value in params.items() if name not in _NOT_PRINTED}
    print(method, json.dumps(shown), flush=True)
    try:
        return {"id": message["id"], "result": world.act(method, params)}
    except Refusal as refusal:
        error = {
            "code": METHOD_NOT_FOUND if refusal.code == "unsupported_action" else REFUSED,
            "message": refusal.message,
            "data": {"code": refusal.code, **refusal.details},
        }
        return {"id": message["id"], "error": error}
