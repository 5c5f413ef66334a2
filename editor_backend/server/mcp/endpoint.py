"""The daemon's `/mcp` route. The SDK is slow to import, so it loads at the first request."""

import asyncio
import importlib
from typing import TYPE_CHECKING

from aiohttp import web

if TYPE_CHECKING:
    from editor_backend.mcp_bridge.agent_connection import Dispatch
    from editor_backend.server.mcp.connections import Connections

IDLE_SECONDS = 30.0 * 60


class McpEndpoint:
    """Serves requests that the guards have already let in."""

    def __init__(self, dispatch: "Dispatch") -> None:
        self._dispatch = dispatch
        self._connections: Connections | None = None

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if self._connections is None:
            # In a thread, so that everyone else is answered meanwhile.
            module = await asyncio.to_thread(importlib.import_module, f"{__package__}.connections")
            self._connections = self._connections or module.Connections(
                self._dispatch, IDLE_SECONDS
            )
        return await self._connections.serve(request)

    async def close(self) -> None:
        if self._connections:
            await self._connections.close()
