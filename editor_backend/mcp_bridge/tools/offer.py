"""All the tools, and which of them one agent is offered."""

from dataclasses import dataclass
from functools import cached_property

from editor_backend.contract.base import Json
from editor_backend.contract.registry import CALLS
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.mcp_bridge.guidance import TOOL_ADVICE
from editor_backend.mcp_bridge.reach import SETTLE_A_PROPOSAL, is_proposable
from editor_backend.mcp_bridge.tools.listing import listed
from editor_backend.mcp_bridge.tools.rearranged import (
    DESCRIBE_SCHEMA,
    SET_TRANSFORM,
    SETTLE_PROPOSAL,
    UPLOAD_ASSET,
)
from editor_backend.mcp_bridge.tools.tool import Tool

TOOLS = {
    call.tool: Tool(call.tool, call, TOOL_ADVICE.get(call.tool, ""))
    for call in CALLS
    if call.tool and call.name not in SETTLE_A_PROPOSAL
} | {tool.name: tool for tool in (SET_TRANSFORM, DESCRIBE_SCHEMA, SETTLE_PROPOSAL, UPLOAD_ASSET)}

_CORE = (
    "get_editor_state", "get_scene_state", "list_assets", "describe_schema", "mutate_scene",
    "set_transform", "capture_view", "get_diff", "undo", "redo", "persistence", "save_all",
    "open_document", "propose", "drop_entities", "find_overlaps",
)  # fmt: skip
_RARELY_NEEDED = (
    "coalesceKey", "requestId", "expectedRevision", "expectedHash", "expectedScene", "entityId",
    "returnScene", "rows", "precision", "remember", "autoSave",
)  # fmt: skip
# These show the model only the structured content of a result that has any, and so no picture.
_DROP_PICTURES = ("codex", "claude-code")


@dataclass(frozen=True)
class Offer:
    core: bool = False
    review: bool = False
    plain_pictures: bool = False

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {name: tool for name, tool in TOOLS.items() if not self._why_withheld(tool)}

    def _why_withheld(self, tool: Tool) -> str | None:
        harmless = tool.call.scope == "read" or tool.name in ("propose", "open_document")
        if self.review and not (harmless or is_proposable(tool.call)):
            return (
                "is left out under review: you propose edits, and a person accepts and saves them"
            )
        if self.core and tool.name not in _CORE:
            return "isn't among the core tools that you have"
        return None

    def tool(self, name: str) -> Tool:
        if name in self.tools:
            return self.tools[name]
        if name in TOOLS:
            raise Refusal("invalid_request", f"{name} {self._why_withheld(TOOLS[name])}.")
        hint = did_you_mean(name, self.tools)
        raise Refusal("invalid_request", f"Unknown tool {brief(name)}.{hint}")

    def listing(self, client_name: str) -> list[Json]:
        unlisted = _RARELY_NEEDED if self.core else ()
        return [
            listed(tool, unlisted=unlisted, structured=self.is_structured(name, client_name))
            for name, tool in self.tools.items()
        ]

    def is_structured(self, tool_name: str, client_name: str) -> bool:
        """Whether the tool's results come as structured content as well as text."""
        plain = self.plain_pictures or any(name in client_name.lower() for name in _DROP_PICTURES)
        return not (plain and tool_name == "capture_view")
