"""Runs one tool call, from its arguments to a result that fits."""

from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.mcp_bridge.arguments import checked_arguments
from editor_backend.mcp_bridge.fitting import fitted, fitted_page
from editor_backend.mcp_bridge.guidance import in_tool_names
from editor_backend.mcp_bridge.link import Link
from editor_backend.mcp_bridge.tools import TOOLS

# Clients hang up on a message of 10 MiB.
_MAX_IMAGE = 9 << 20


class Outcome(NamedTuple):
    result: Json
    png: str | None = None


def call_tool(link: Link, name: str, arguments: Json) -> Outcome:
    try:
        reply = _reply(link, name, arguments)
        png = reply.pop("image", None)
        if png and len(png) > _MAX_IMAGE:
            raise Refusal("too_large", "The picture is too large. Ask for fewer pixels.")
    except Refusal as refusal:
        return Outcome(fitted(refusal.reply() | {"error": in_tool_names(refusal.message)}))
    return Outcome(fitted(reply), png)


def _reply(link: Link, name: str, arguments: Json) -> Json:
    if name not in TOOLS:
        raise Refusal("invalid_request", f"Unknown tool {brief(name)}.{did_you_mean(name, TOOLS)}")
    tool = TOOLS[name]
    call, params = tool.translate(tool.call, checked_arguments(tool, arguments))
    if "limit" in call.params.model_fields:
        return fitted_page(
            lambda rows: link.send(call, params | {"limit": rows}), params.get("limit")
        )
    return link.send(call, params)
