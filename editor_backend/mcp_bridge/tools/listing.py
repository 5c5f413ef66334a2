"""Spells a tool for `tools/list`: briefly, since it costs context, and as every client takes it."""

from collections.abc import Container

from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.schemas import types_of
from editor_backend.mcp_bridge.guidance import in_tool_names
from editor_backend.mcp_bridge.scope import follows_the_proposal, means_a_document
from editor_backend.mcp_bridge.tools.tool import Tool

# The instructions explain these once, so each tool gives only their type.
_EXPLAINED_ONCE = set(Mutation.model_fields) - {"source"}
_ONLY_FOR_UNDO_STEPS = ("label", "coalesceKey")
# These have no room to list what the instructions say that every edit takes.
_LISTED_BRIEFLY = ("place", "snap", "look_at", "fit_colliders", "arrange")
_ALWAYS_LISTED = ("scenePath", "proposal", "label")
# A refusal states a limit to the rare caller who meets it.
_UNLISTED_KEYWORDS = ("additionalProperties", "minLength", "maxLength", "minimum", "maximum")
_OF_ONE_TYPE = {"items": "array", "minItems": "array", "maxItems": "array", "properties": "object"}
# Clients hold refusals and cut results to it as well, so it can promise no more.
_ANY_RESULT = {"type": "object", "required": ["ok"]}


def listed(tool: Tool, *, unlisted: Container[str], structured: bool) -> Json:
    """The tool still accepts its `unlisted` arguments."""
    call = tool.call
    idle = [] if call.scope in ("scene", "asset") else [*_ONLY_FOR_UNDO_STEPS]
    idle.append("autoSave")  # it is for a person's edits
    if tool.name in _LISTED_BRIEFLY:
        idle += _EXPLAINED_ONCE.difference(_ALWAYS_LISTED)
    if not means_a_document(call):
        idle.append("scenePath")
    if not follows_the_proposal(call) and call.name != "open-document":
        idle.append("proposal")
    fields = {
        name: {"type": field["type"]} if name in _EXPLAINED_ONCE else field
        for name, field in tool.arguments["properties"].items()
        if name not in idle and name not in unlisted
    }
    return {
        "name": tool.name,
        "description": in_tool_names(tool.description),
        "inputSchema": _brief(tool.arguments | {"properties": fields}, said=set()),
        "annotations": tool.annotations,
    } | ({"outputSchema": _ANY_RESULT} if structured else {})


def _brief(schema: Json, said: set[str]) -> Json:
    """`said` holds the descriptions that this tool has given already."""
    brief = {
        key: value
        for key, value in schema.items()
        if key not in _UNLISTED_KEYWORDS and value is not False
    }
    if (description := brief.pop("description", None)) and description not in said:
        said.add(description)
        brief["description"] = in_tool_names(description)
    if "items" in brief:
        brief["items"] = _brief(brief["items"], said)
    if "properties" in brief:
        brief["properties"] = {
            name: _brief(field, said) for name, field in brief["properties"].items()
        }
    return _one_type_each(brief) if isinstance(brief["type"], list) else brief


def _one_type_each(schema: Json) -> Json:
    """Some clients reject a list of types, so each type becomes a choice of its own."""
    choices = [
        {"type": kind} | {key: schema[key] for key in schema if _OF_ONE_TYPE.get(key) == kind}
        for kind in types_of(schema)
    ]
    shared = {key: schema[key] for key in schema if key != "type" and key not in _OF_ONE_TYPE}
    return {"anyOf": choices} | shared
