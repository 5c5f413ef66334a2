"""A tool: a call of the contract as an agent sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.schemas import plain_schema
from editor_backend.dispatch.call import Call
from editor_backend.mcp_bridge.guidance import advice_of

Request = tuple[Call, Json]
# Turns a tool's call and its arguments into the request that the daemon gets.
Translate = Callable[[Call, Json], Request]

# The bridge speaks as one agent, since the source and the actor decide who may undo an edit.
_BRIDGE_OWNED = ("source", "actor")


def as_given(call: Call, arguments: Json) -> Request:
    return call, arguments


@dataclass(frozen=True)
class Tool:
    name: str
    call: Call
    translate: Translate = as_given

    @property
    def description(self) -> str:
        return f"{self.call.description} {advice_of(self.call)}".strip()

    @property
    def annotations(self) -> Json:
        return {
            "readOnlyHint": self.call.effect.kind == "read",
            "destructiveHint": self.call.effect.kind == "destructive",
            "openWorldHint": False,
        }

    @cached_property
    def arguments(self) -> Json:
        """The schema of all that the tool accepts."""
        schema = plain_schema(self.call.params)
        schema.pop("description", None)
        fields = schema["properties"]
        if issubclass(self.call.params, Mutation):
            for name in _BRIDGE_OWNED:
                del fields[name]
        if "cursor" in fields:
            # The bridge sizes pages itself, so the call's default and limits don't hold.
            fields["limit"] = {"type": "integer"}
        return schema
