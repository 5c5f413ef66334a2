"""Turns a tool's arguments, as clients really send them, into what the daemon takes."""

from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.contract.schemas import types_of
from editor_backend.contract.spellings import respelled
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.mcp_bridge.tools.tool import Tool

_TYPES: dict[type, set[str]] = {
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    list: {"array"},
    dict: {"object"},
}
_NULL_HAS_MEANING = ("parent", "parentGuid", "parentId", "baseScene")
_MAY_BE_COLORS = ("color", "value")


def checked_arguments(tool: Tool, given: Json) -> Json:
    """Refuses an unknown argument, reads values that were sent as text, and drops idle nulls."""
    schema = tool.arguments
    known = schema["properties"]
    given = respelled(tool.call.params, given)
    for name in given:
        if name not in known:
            raise Refusal(
                "invalid_request",
                f"{tool.name}: unknown argument {brief(name)}.{did_you_mean(name, known)} "
                f"It takes: {', '.join(known) or 'nothing'}.",
            )
    arguments: Json = _converted(given, schema)
    return arguments


def _converted(value: Any, schema: Json) -> Any:
    types = set(types_of(schema))
    if isinstance(value, str) and types - {"string"}:
        value = _from_text(value, types)
    if isinstance(value, float) and "integer" in types and value.is_integer():
        return int(value)
    if isinstance(value, list) and "items" in schema:
        return [_converted(item, schema["items"]) for item in value]
    if isinstance(value, dict) and "properties" in schema:
        fields = schema["properties"]
        items = {
            name: item if _may_be_hex(name, item) else _converted(item, fields.get(name, {}))
            for name, item in value.items()
        }
        # Some clients send null for everything that they leave out.
        return {
            name: item
            for name, item in items.items()
            if item is not None or name not in fields or name in _NULL_HAS_MEANING
        }
    return value


def _may_be_hex(name: str, value: Any) -> bool:
    """Whether it is a colour such as "336699", which must not be read as a decimal number."""
    return name in _MAY_BE_COLORS and isinstance(value, str) and len(value) == len("rrggbb")


def _from_text(text: str, types: set[str]) -> Any:
    """Text that doesn't spell a value of a declared type stays, for the daemon to judge."""
    try:
        value = msgspec.json.decode(text.lower() if types == {"boolean"} else text)
    except (ValueError, RecursionError):
        return text
    fits = types & _TYPES.get(type(value), set())
    return value if fits or "string" not in types else text
