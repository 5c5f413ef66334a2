"""The agents that are connected by URL. Each has a server of its own until it ends or idles."""

import asyncio
import secrets
from collections.abc import Mapping
from typing import Any

import anyio
from aiohttp import web
from mcp import types
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER, StreamableHTTPServerTransport
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS

from editor_backend.errors import Refusal, brief
from editor_backend.mcp_bridge.agent_connection import Dispatch
from editor_backend.mcp_bridge.server import agent_server
from editor_backend.mcp_bridge.tools.tool_set import ToolSet
from editor_backend.server.mcp.asgi import answer_with

_MOST_CONNECTIONS = 1000
# The SDK parses a message on the daemon's event loop.
_MOST_BYTES = 4 << 20
_SWITCH = {"1": True, "true": True, "0": False, "false": False}
_OPTIONS = {
    "tools": ("core", {"core": True, "all": False}),
    "review": ("review", _SWITCH),
    "plain-pictures": ("plain_pictures", _SWITCH),
}


class Connections:
    """The open MCP sessions, by id."""

    def __init__(self, dispatch: Dispatch, idle_seconds: float) -> None:
        self._dispatch = dispatch
        self._idle_seconds = idle_seconds
        self._open: dict[str, StreamableHTTPServerTransport] = {}
        self._servers: set[asyncio.Task[None]] = set()

    async def serve(self, request: web.Request) -> web.StreamResponse:
        version = request.headers.get("MCP-Protocol-Version")
        if version is not None and version not in HANDSHAKE_PROTOCOL_VERSIONS:
            # Later versions have no sessions, so nothing would tell one agent from another.
            # Given this list, a client falls back by itself.
            versions = {"supported": list(HANDSHAKE_PROTOCOL_VERSIONS), "requested": version}
            message = "Connect with the initialize handshake, which gives each agent a session."
            return _error(400, message, types.UNSUPPORTED_PROTOCOL_VERSION, data=versions)
        try:
            body = await request.clone(client_max_size=_MOST_BYTES).read()
        except web.HTTPRequestEntityTooLarge:
            return _error(413, "A message may be at most 4 MiB. Split the batch.")
        session = request.headers.get(MCP_SESSION_ID_HEADER)
        if session is None:
            return await self._connect(request, body)
        if session not in self._open:
            return _error(404, "This session has ended. Connect again.")
        return await answer_with(self._open[session].handle_request, request, body)

    async def close(self) -> None:
        for server in self._servers:
            server.cancel()
        await asyncio.gather(*self._servers, return_exceptions=True)

    async def _connect(self, request: web.Request, body: bytes) -> web.StreamResponse:
        """Starts a session with its own server, and answers its first request."""
        tool_set = _tool_set(request.query)
        if len(self._open) >= _MOST_CONNECTIONS:
            return _error(503, "Too many agents are connected. Idle ones expire; try later.")
        session, ready = secrets.token_hex(), asyncio.Event()
        transport = StreamableHTTPServerTransport(session, idle_timeout=self._idle_seconds)
        self._open[session] = transport
        server = asyncio.create_task(self._run(session, tool_set, ready))
        self._servers.add(server)
        server.add_done_callback(self._servers.discard)
        await ready.wait()
        response = await answer_with(transport.handle_request, request, body)
        if response.status >= 400:
            await transport.terminate()
        return response

    async def _run(self, session: str, tool_set: ToolSet, ready: asyncio.Event) -> None:
        transport, server = self._open[session], agent_server(self._dispatch, tool_set)
        try:
            async with transport.connect() as (incoming, outgoing):
                ready.set()
                with transport.idle_scope or anyio.CancelScope():
                    await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            del self._open[session]
            await transport.terminate()


def _tool_set(query: Mapping[str, str]) -> ToolSet:
    """The tools that the URL asks for.

    An unknown option is refused, or a misspelt `review` would give an agent every tool.
    """
    chosen = {}
    for name, value in query.items():
        if name in _OPTIONS and value in _OPTIONS[name][1]:
            field, meanings = _OPTIONS[name]
            chosen[field] = meanings[value]
        elif name != "token":
            raise Refusal(
                "invalid_request",
                f"/mcp doesn't take {brief(f'{name}={value}')}. "
                "It takes review=1, tools=core and plain-pictures=1.",
            )
    return ToolSet(**chosen)


def _error(
    status: int, message: str, code: int = types.INVALID_REQUEST, **more: Any
) -> web.Response:
    error = {"code": code, "message": message, **more}
    return web.json_response({"jsonrpc": "2.0", "id": None, "error": error}, status=status)
