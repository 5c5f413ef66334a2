"""Binds one agent's tools and resources to the MCP SDK."""

from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from editor_backend import __version__
from editor_backend.errors import Refusal, brief
from editor_backend.mcp_bridge.agent_connection import AgentConnection, Dispatch
from editor_backend.mcp_bridge.calling import WAIT, call_tool
from editor_backend.mcp_bridge.guidance import instructions
from editor_backend.mcp_bridge.remote import RemoteDaemon
from editor_backend.mcp_bridge.resources import RESOURCES
from editor_backend.mcp_bridge.tools.tool_set import ToolSet
from editor_backend.mcp_bridge.truncate import as_text

_Context = ServerRequestContext[Any]


class _Handlers:
    def __init__(self, dispatch: Dispatch, tool_set: ToolSet) -> None:
        self._connection = AgentConnection(dispatch, review=tool_set.review)
        self._tool_set = tool_set
        # Calls that an agent sends together run in the order sent.
        self._turn = anyio.Lock()

    async def list_tools(self, context: _Context, params: object) -> types.ListToolsResult:
        listing = self._tool_set.listing(_client_name(context))
        return types.ListToolsResult(tools=list(map(types.Tool.model_validate, listing)))

    async def call_tool(
        self, context: _Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        name, client = params.name, _client_name(context)
        self._connection.introduce(client)
        async with anyio.create_task_group() as beside:
            beside.start_soon(_report_progress, context, name)
            async with AsyncExitStack() as turn:
                await turn.enter_async_context(self._turn)
                if name == WAIT:
                    await turn.aclose()  # it follows the calls before it, and holds up none
                result, png = await call_tool(
                    self._connection, self._tool_set, name, params.arguments or {}
                )
            beside.cancel_scope.cancel()
        content: list[types.ContentBlock] = [types.TextContent(text=as_text(result))]
        if png:
            content.append(types.ImageContent(data=png, mime_type="image/png"))
        answer = types.CallToolResult(content=content, is_error=not result["ok"])
        if self._tool_set.is_structured(name, client):
            answer.structured_content = result
        return answer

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
            async with self._turn:
                text = await resource.read(self._connection)
        except Refusal as refusal:
            raise MCPError(types.INTERNAL_ERROR, refusal.message, {"code": refusal.code}) from None
        contents = types.TextResourceContents(
            uri=params.uri, mime_type=resource.mime_type, text=text
        )
        return types.ReadResourceResult(contents=[contents])


def _client_name(context: _Context) -> str:
    client = context.session.client_params
    return client.client_info.name if client else "agent"


async def _report_progress(context: _Context, tool_name: str) -> None:
    """Counts seconds, since no call knows its total. It keeps a client from timing out."""
    for seconds in count():
        await context.session.report_progress(seconds, message=f"{tool_name}: {seconds} s")
        await anyio.sleep(1)


def agent_server(dispatch: Dispatch, tool_set: ToolSet) -> Server[Any]:
    """A server for one connection, which is one actor with a document of its own."""
    handlers = _Handlers(dispatch, tool_set)
    return Server(
        "editor-backend",
        version=__version__,
        instructions=instructions(review=tool_set.review, can_talk=WAIT in tool_set.tools),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_resource_templates,
        on_read_resource=handlers.read_resource,
    )


async def serve_stdio(root: Path, tool_set: ToolSet) -> None:
    """Returns when standard input ends."""
    server = agent_server(RemoteDaemon(root).dispatch, tool_set)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
