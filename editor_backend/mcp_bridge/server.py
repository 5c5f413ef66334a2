"""Binds the tools and resources to the MCP SDK, on standard input and output."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from editor_backend import __version__
from editor_backend.errors import Refusal, brief
from editor_backend.mcp_bridge.calling import call_tool
from editor_backend.mcp_bridge.fitting import as_text
from editor_backend.mcp_bridge.guidance import INSTRUCTIONS
from editor_backend.mcp_bridge.link import Link
from editor_backend.mcp_bridge.resources import RESOURCES
from editor_backend.mcp_bridge.tools import TOOLS

_Context = ServerRequestContext[Any]
_T = TypeVar("_T")


class _Handlers:
    def __init__(self, root: Path) -> None:
        self._link = Link(root)
        self._turn = anyio.Lock()

    async def list_tools(self, context: _Context, params: object) -> types.ListToolsResult:
        tools = [types.Tool.model_validate(tool.listing()) for tool in TOOLS.values()]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        self, context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        client = context.session.client_params
        self._link.introduce(client.client_info.name if client else "agent")
        result, png = await self._in_turn(
            lambda: call_tool(self._link, params.name, params.arguments or {})
        )
        content: list[types.ContentBlock] = [types.TextContent(text=as_text(result))]
        if png:
            content.append(types.ImageContent(data=png, mime_type="image/png"))
        return types.CallToolResult(
            content=content, structured_content=result, is_error=not result["ok"]
        )

    async def list_resources(self, context: _Context, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=uri, name=name, description=description, mime_type=mime_type)
                for uri, (name, description, _, mime_type) in RESOURCES.items()
            ]
        )

    async def list_resource_templates(
        self, context: _Context, params: object
    ) -> types.ListResourceTemplatesResult:
        """Clients ask every server that has resources, and log an error if it can't answer."""
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(
        self, context: _Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri not in RESOURCES:
            known = ", ".join(RESOURCES)
            raise MCPError(types.INVALID_PARAMS, f"No resource {brief(params.uri)}. Try: {known}.")
        resource = RESOURCES[params.uri]
        try:
            text = await self._in_turn(lambda: resource.read(self._link))
        except Refusal as refusal:
            raise MCPError(types.INTERNAL_ERROR, refusal.message, {"code": refusal.code}) from None
        contents = types.TextResourceContents(
            uri=params.uri, mime_type=resource.mime_type, text=text
        )
        return types.ReadResourceResult(contents=[contents])

    async def _in_turn(self, work: Callable[[], _T]) -> _T:
        """Calls that an agent sends together run in the order sent."""
        async with self._turn:
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)


async def serve_stdio(root: Path) -> None:
    """Returns when standard input ends."""
    handlers = _Handlers(root)
    server: Server[Any] = Server(
        "editor-backend",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
