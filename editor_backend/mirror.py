"""Keeps a copy of a daemon's live scene, and reconnects by itself."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any

import aiohttp
import orjson

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal

_FIRST_RETRY_SECONDS = 0.1
_LONGEST_RETRY_SECONDS = 2.0
_HANDSHAKE = aiohttp.ClientTimeout(total=30)


class Mirror:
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
        self.entities: dict[str, Json] = {}
        """Rows by key."""
        self.assets: dict[str, Json] = {}
        """`{path, guid, assetType, data}` by path, unsaved edits included."""
        self.state: Json = {}
        """What `/api/editor-state` answers."""
        self.scene_path: str | None = None
        self.revision = 0
        self.connected = False
        """False until a snapshot arrives, and while the copy may be stale."""
        self._address = f"{url.rstrip('/')}/ws/watch"
        options = {"resolved": "1" if resolved else None, "path": path, "proposal": proposal}
        self._query = {name: value for name, value in options.items() if value is not None}
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    async def follow(self) -> AsyncGenerator[Json, None]:
        """Yields each message once it is taken in, and `{"type": "disconnected"}` at a break.

        It waits for a daemon that is away, and raises `Refusal` if one turns it away. It ends
        after `{"type": "closed"}`, which says that the document or the proposal is gone.
        """
        pause = _FIRST_RETRY_SECONDS
        async with aiohttp.ClientSession(headers=self._headers, timeout=_HANDSHAKE) as session:
            while True:
                if (socket := await self._connect(session)) is not None:
                    pause = _FIRST_RETRY_SECONDS
                    try:
                        async for frame in socket:
                            if frame.type is aiohttp.WSMsgType.TEXT:
                                yield (message := self._take(orjson.loads(frame.data)))
                                if message["type"] == "closed":
                                    return
                    finally:
                        self.connected = False
                        await socket.close()
                    yield {"type": "disconnected"}
                await asyncio.sleep(pause)
                pause = min(pause * 2, _LONGEST_RETRY_SECONDS)

    async def _connect(
        self, session: aiohttp.ClientSession
    ) -> "aiohttp.ClientWebSocketResponse[Any] | None":
        try:
            # A snapshot is one message, as large as the scene.
            return await session.ws_connect(self._address, params=self._query, max_msg_size=0)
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

    def _take(self, message: Json) -> Json:
        match message["type"]:
            case "snapshot":
                self.entities = {row["key"]: row for row in message["entities"]}
                self.assets = {asset["path"]: asset for asset in message["assets"]}
                self.state = message["state"]
                self.scene_path = message["scenePath"]
                if "path" in self._query:
                    self._query["path"] = self.scene_path or ""
                self.revision = message["revision"]
                self.connected = True
            case "change":
                for key in message["remove"]:
                    self.entities.pop(key, None)
                self.entities.update((row["key"], row) for row in message["upsert"])
                self.revision = message["revision"]
            case "asset" if message["data"] is None:
                self.assets.pop(message["path"], None)
            case "asset":
                fields = ("path", "guid", "assetType", "data")
                self.assets[message["path"]] = {field: message[field] for field in fields}
            case "state":
                self.state = message["state"]
                if not self._query.keys() & {"path", "proposal"}:
                    self.scene_path = self.state["scenePath"]
        return message
