"""Runs one tool call, from its arguments to a result that fits."""

from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.contract.schemas import plain_schema
from editor_backend.dispatch.parsing import parse_params
from editor_backend.errors import Refusal
from editor_backend.mcp_bridge.agent_connection import AgentConnection
from editor_backend.mcp_bridge.guidance import in_tool_names
from editor_backend.mcp_bridge.tools.arguments import checked_arguments
from editor_backend.mcp_bridge.tools.tool import Tool
from editor_backend.mcp_bridge.tools.tool_set import ToolSet
from editor_backend.mcp_bridge.truncate import fitted_page, truncated, truncated_traits

# Clients hang up on a message of 10 MiB.
_MAX_IMAGE = 9 << 20
WAIT = "wait_for_review"
# After these the daemon may be out of reach, and another request would only wait for it again.
_NO_ANSWER = ("no_renderer", "renderer_timeout")


class ToolOutcome(NamedTuple):
    result: Json
    png: str | None = None


async def call_tool(
    connection: AgentConnection, tool_set: ToolSet, name: str, arguments: Json
) -> ToolOutcome:
    try:
        reply = await _reply(connection, tool_set, tool_set.tool(name), arguments)
        png = reply.pop("image", None)
        if png and len(png) > _MAX_IMAGE:
            raise Refusal("too_large", "The picture is too large. Ask for fewer pixels.")
    except Refusal as refusal:
        reply, png = refusal.reply() | {"error": in_tool_names(refusal.message)}, None
    reply.pop("messages", None)  # an agent reads the texts themselves
    if "warnings" in reply:
        reply["warnings"] = list(map(in_tool_names, reply["warnings"]))
    if name != WAIT and reply.get("code") not in _NO_ANSWER:
        reply |= await connection.review_news()
    return ToolOutcome(truncated(reply), png)


async def _reply(
    connection: AgentConnection, tool_set: ToolSet, tool: Tool, arguments: Json
) -> Json:
    call, params = tool.translate(tool.call, checked_arguments(tool, arguments))
    if tool.name == "describe_schema" and "tool" in params:
        return _in_full(tool_set.tool(str(params["tool"])))
    if tool.name == WAIT:
        asked = parse_params(call, params).model_dump()
        return await connection.wait_for_review(asked["proposal"], asked["timeout"])
    if call.name == "trait-schema" and not params:
        return truncated_traits(await connection.send(call, params))
    if "limit" in call.params.model_fields:
        return await fitted_page(
            lambda rows: connection.send(call, params | {"limit": rows}), params.get("limit")
        )
    return await connection.send(call, params)


def _in_full(tool: Tool) -> Json:
    return {
        "ok": True,
        "tool": tool.name,
        "description": tool.description,
        "arguments": tool.arguments,
        "result": plain_schema(tool.call.result, nulls=True),
    }
