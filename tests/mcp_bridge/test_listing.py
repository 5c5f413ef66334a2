"""The tool list is one that every client takes."""

import json

import pytest
from jsonschema import Draft202012Validator

from editor_backend.contract.registry import ACTIONS
from editor_backend.mcp_bridge.tools import TOOLS

every_tool = pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)


def schemas_in(schema):
    yield schema
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from schemas_in(inner)


def test_every_action_is_a_tool_and_the_list_is_small():
    assert {name.replace("-", "_") for name in ACTIONS} < TOOLS.keys()
    listing = [tool.listing() for tool in TOOLS.values()]
    assert len(json.dumps({"tools": listing}, separators=(",", ":"))) < 40_000


@every_tool
def test_schemas_are_inlined_and_plainly_typed(tool):
    for schema in (tool.input_schema, tool.output_schema):
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object"
        for part in schemas_in(schema):
            assert part["type"]
            assert not part.keys() & {"$ref", "$defs", "$schema", "anyOf", "oneOf", "allOf"}
    for part in schemas_in(tool.input_schema):
        assert "array" not in part["type"] or "items" in part


@every_tool
def test_annotations_come_from_an_effect_that_has_a_reason(tool):
    kind, reason = tool.call.effect
    assert reason.strip().endswith(".") and tool.description
    assert tool.annotations == {
        "readOnlyHint": tool.call.scope == "read",
        "destructiveHint": kind == "destructive",
        "openWorldHint": False,
    }


def test_what_removes_work_is_marked_destructive():
    removing = ("clear_scene", "delete_entities", "delete_asset", "mutate_scene", "load_scene")
    assert all(TOOLS[name].annotations["destructiveHint"] for name in removing)
