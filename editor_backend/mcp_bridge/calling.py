"""Runs one tool call, from its arguments to a result that fits."""

from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.contract.schemas import plain_schema
from editor_backend.errors import Refusal
from editor_backend.mcp_bridge.fitting import fitted, fitted_page, fitted_traits
from editor_backend.mcp_bridge.guidance import in_tool_names
from editor_backend.mcp_bridge.link import Link
from editor_backend.mcp_bridge.tools.arguments import checked_arguments
from editor_backend.mcp_bridge.tools.offer import Offer
from editor_backend.mcp_bridge.tools.tool import Tool

# Clients hang up on a message of 10 MiB.
_MAX_IMAGE = 9 << 20


class Outcome(NamedTuple):
    result: Json
    png: str | None = None


async def call_tool(link: Link, offer: Offer, name: str, arguments: Json) -> Outcome:
    try:
        reply = await _reply(link, offer, offer.tool(name), arguments)
        png = reply.pop("image", None)
        if png and len(png) > _MAX_IMAGE:
            raise Refusal("too_large", "The picture is too large. Ask for fewer pixels.")
    except Refusal as refusal:
        reply, png = refusal.reply() | {"error": in_tool_names(refusal.message)}, None
    if "warnings" in reply:
        reply["warnings"] = list(map(in_tool_names, reply["warnings"]))
    return Outcome(fitted(reply), png)


async def _reply(link: Link, offer: Offer, tool: Tool, arguments: Json) -> Json:
    call, params = tool.translate(tool.call, checked_arguments(tool, arguments))
    if tool.name == "describe_schema" and "tool" in params:
        return _in_full(offer.tool(str(params["tool"])))
    if call.name == "trait-schema" and not params:
        return fitted_traits(await link.send(call, params))
    if "limit" in call.params.model_fields:
        return await fitted_page(
            lambda rows: link.send(call, params | {"limit": rows}), params.get("limit")
        )
    return await link.send(call, params)


def _in_full(tool: Tool) -> Json:
    return {
        "ok": True,
        "tool": tool.name,
        "description": tool.description,
        "arguments": tool.arguments,
        "result": plain_schema(tool.call.result, nulls=True),
    }
