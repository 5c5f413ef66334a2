"""All the tools, and which of them one agent is offered."""

from dataclasses import dataclass
from functools import cached_property

from editor_backend.api.registry import CALLS
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.mcp_bridge.scope import is_proposable
from editor_backend.mcp_bridge.tools.composite_tools import COMPOSITE_TOOLS
from editor_backend.mcp_bridge.tools.listing import listed
from editor_backend.mcp_bridge.tools.tool import Tool

# Calls that share a tool's name, or need other arguments, are listed as a composite tool.
TOOLS = {call.tool: Tool(call.tool, call) for call in CALLS if call.tool}
TOOLS |= {tool.name: tool for tool in COMPOSITE_TOOLS}

# The core tools take these arguments without listing them.
_RARELY_NEEDED = (
    "coalesceKey", "requestId", "expectedRevision", "expectedHash", "expectedScene", "entityId",
    "returnScene", "rows", "precision", "remember", "autoSave",
)  # fmt: skip
# Under review an agent has these beside the reads, and the edits that a proposal can hold.
_HARMLESS = ("propose", "open_document", "comment")
# Under review these count as core tools.
_FOR_TALKING = ("comment", "wait_for_review")
# These show the model only the structured content of a result that has any, and so no picture.
_DROP_PICTURES = ("codex", "claude-code")


@dataclass(frozen=True)
class ToolSet:
    core: bool = False
    review: bool = False
    plain_pictures: bool = False

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {name: tool for name, tool in TOOLS.items() if not self._why_withheld(tool)}

    def _why_withheld(self, tool: Tool) -> str | None:
        harmless = tool.call.scope == "read" or tool.name in _HARMLESS
        if self.review and not (harmless or is_proposable(tool.call)):
            return (
                "is left out under review: you propose edits, and a person accepts and saves them"
            )
        if self.core and not (tool.call.core or (self.review and tool.name in _FOR_TALKING)):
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
