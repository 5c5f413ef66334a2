"""The tool list is one that every client takes."""

import json

import pytest
from jsonschema import Draft202012Validator
from mcp.types import Implementation

from editor_backend.api.registry import CALLS
from editor_backend.contract.spellings import spellings_of
from editor_backend.mcp_bridge.guidance import instructions
from editor_backend.mcp_bridge.tools.tool_set import TOOLS, ToolSet
from tests.mcp_bridge.agents import RELEASED, python_agent
from tests.support import set_trait

LISTED = {tool["name"]: tool for tool in ToolSet().listing("any")}


def schemas_in(schema):
    yield schema
    inner = (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), schema.get("items"))
    for part in filter(None, inner):
        yield from schemas_in(part)


@pytest.mark.parametrize(("core", "tools", "size"), [(False, 66, 60_000), (True, 20, 20_000)])
def test_the_list_is_small(core, tools, size):
    listing = ToolSet(core=core).listing("any")
    assert len(listing) <= tools
    assert len(json.dumps({"tools": listing}, separators=(",", ":"))) < size


@pytest.mark.parametrize("review", [False, True])
def test_the_instructions_are_short(review):
    assert len(instructions(review=review)) < 2000


def test_released_tools_keep_their_names_and_arguments():
    assert len(RELEASED) == 40
    for name, (arguments, _) in RELEASED.items():
        schema = LISTED[name]["inputSchema"]
        others, tool = spellings_of(TOOLS[name].call.params), TOOLS[name]
        for argument in arguments.replace("!", "").split():
            assert (
                argument in schema["properties"] or others[argument] in tool.arguments["properties"]
            )
        assert all(f"{needed}!" in arguments.split() for needed in schema.get("required", ()))
    moves = Draft202012Validator(LISTED["set_transform"]["inputSchema"])
    assert moves.is_valid({"entity": "Box", "scale": 2})
    assert moves.is_valid({"entity": {"id": 1}, "scale": [1, 2, 3]})
    assert not moves.is_valid({"entity": "Box", "scale": [True]})


@pytest.mark.parametrize("name", LISTED)
def test_schemas_are_inlined_and_plainly_typed(name):
    for schema in (LISTED[name]["inputSchema"], LISTED[name]["outputSchema"]):
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object" and "anyOf" not in schema
        for part in schemas_in(schema):
            assert "anyOf" in part or isinstance(part["type"], str)
            assert not part.keys() & {"$ref", "$defs", "$schema", "oneOf", "allOf"}
            assert part.get("type") != "array" or "items" in part


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_annotations_come_from_an_effect_that_has_a_reason(tool):
    kind, reason = tool.call.effect
    assert reason.strip().endswith(".") and tool.description
    assert tool.annotations == {
        "readOnlyHint": tool.call.scope == "read",
        "destructiveHint": kind == "destructive",
        "openWorldHint": False,
    }


def test_every_call_has_a_tool_or_a_reason_for_none():
    without = {call.name for call in CALLS if not call.tool}
    in_another_tool = {"trait-schema", "asset-schema", "get-persistence", "scenes", "upload-asset"}
    in_another_tool |= {"usages", "stats"}
    # The content would go through an agent's context. copy_entities needs none.
    without -= {"copy-content", "paste-entities"}
    assert without - in_another_tool == {"stop", "identity", "plan", "paper"}


def test_what_removes_work_is_marked_destructive():
    removing = ("clear_scene", "delete_entities", "delete_asset", "mutate_scene", "load_scene")
    assert all(TOOLS[name].annotations["destructiveHint"] for name in removing)


def test_the_core_tools_edit_and_save_and_give_details_on_demand(root, daemon):
    with python_agent(root, "--tools", "core") as agent:
        assert len(agent.sdk("list_tools").tools) <= 20
        assert not agent.ok("mutate_scene", ops=[set_trait("Box", x=1)], save=False)["saved"]
        assert agent.ok("undo", save=False)["did"] and agent.ok("redo", save=False)["did"]
        assert agent.ok("save_all")["saved"]
        assert "core" in agent.refusal("invalid_request", "clear_scene", reason="None")["error"]
        details = agent.ok("describe_schema", tool="mutate_scene")
        assert details["arguments"]["properties"]["expectedHash"]["description"]
        assert "created" in details["result"]["properties"]


@pytest.mark.parametrize(
    ("client", "flags"), [("codex-mcp-client", []), ("x", ["--plain-pictures"])]
)
def test_a_client_that_drops_pictures_beside_structured_content_gets_none(
    root, daemon, client, flags
):
    with python_agent(root, *flags, client_info=Implementation(name=client, version="1")) as agent:
        tools = agent.sdk("list_tools").tools
        assert [tool.name for tool in tools if not tool.output_schema] == ["capture_view"]
        result = agent.sdk("call_tool", "capture_view", {"width": 64, "height": 48})
        assert result.structured_content is None
        if json.loads(result.content[0].text).get("code") != "no_viewer":
            assert result.content[1].mime_type == "image/png"
        assert agent.ok("get_editor_state")["entityCount"] == 2
