"""Keeps a copy of a daemon's live scene, and reconnects by itself."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any

import aiohttp
import orjson

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.mirror_state import MirrorState, retry_pauses

_HANDSHAKE = aiohttp.ClientTimeout(total=30)


class Mirror(MirrorState):
    """The open scene as `/ws/watch` tells it. It is kept current while `follow` is iterated.

    With `resolved`, rows come ready to draw: defaults filled in, prefabs and base scenes expanded.
    With `path` it follows that open document rather than the active one, and with `proposal` the
    document with that proposal on top.
    """

    def __init__(
        self,
        url: str,
        *,
        resolved: bool = False,
        token: str | None = None,
        path: str | None = None,
        proposal: str | None = None,
    ) -> None:
        super().__init__(resolved=resolved, path=path, proposal=proposal)
        self._address = f"{url.rstrip('/')}/ws/watch"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def follow(self) -> AsyncGenerator[Json, None]:
        """Applies each message to the copy, and then yields it.

        If the connection breaks, it yields `{"type": "disconnected"}` and waits for the daemon to
        come back. It raises `Refusal` if the daemon refuses the connection. It ends after
        `{"type": "closed"}`, which says that the document or the proposal is gone.
        """
        pauses = retry_pauses()
        async with aiohttp.ClientSession(headers=self._headers, timeout=_HANDSHAKE) as session:
            while True:
                if (socket := await self._connect(session)) is not None:
                    pauses = retry_pauses()
                    try:
                        async for frame in socket:
                            if frame.type is aiohttp.WSMsgType.TEXT:
                                self.apply(message := orjson.loads(frame.data))
                                yield message
                                if message["type"] == "closed":
                                    return
                    finally:
                        self.connected = False
                        await socket.close()
                    yield {"type": "disconnected"}
                await asyncio.sleep(next(pauses))

    async def _connect(
        self, session: aiohttp.ClientSession
    ) -> "aiohttp.ClientWebSocketResponse[Any] | None":
        try:
            # A snapshot is one message, as large as the scene.
            return await session.ws_connect(self._address, params=self.query, max_msg_size=0)
        except aiohttp.WSServerHandshakeError as error:
            if error.status == 401:
                raise Refusal("unauthorized", "The daemon needs its token: pass token=.") from error
            if error.status == 403:
                message = (
                    "The daemon doesn't answer to this host name. Use the URL that it printed."
                )
                raise Refusal("forbidden_origin", message) from error
            return None
        except (aiohttp.ClientConnectionError, TimeoutError):
            return None
