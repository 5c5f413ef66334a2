"""The other names of a parameter, which the parser turns into its own."""

import json

import pytest

from editor_backend.api.registry import BY_NAME, parse_request
from editor_backend.dispatch.parsing import parse_params
from editor_backend.errors import Refusal
from editor_backend.mcp_bridge.tools.arguments import checked_arguments
from editor_backend.mcp_bridge.tools.tool_set import TOOLS


def parsed(name, **body):
    return parse_request(BY_NAME[name], json.dumps(body).encode())[1:]


@pytest.mark.parametrize(
    ("name", "other", "own"),
    [
        ("scene-mutate", {"ops": [], "path": "a"}, {"ops": [], "scenePath": "a"}),
        ("scene-mutate", {"ops": [], "path": ""}, {"ops": [], "scenePath": "/"}),
        ("duplicate-entity", {"entityId": 0}, {"id": 0}),
        ("reparent-entity", {"entityId": 1, "parentId": 0}, {"id": 1, "parentId": 0}),
        ("delete-entities", {"entityIds": [1], "entityId": 2}, {"ids": [1], "id": 2}),
        ("set-selection", {"entityIds": None, "ids": [1]}, {"ids": [1]}),
    ],
)
def test_a_body_and_a_tool_take_both_spellings(name, other, own):
    assert parsed(name, **other) == parsed(name, **own)
    assert checked_arguments(TOOLS[BY_NAME[name].tool], other) == own


def test_a_query_takes_them_too():
    assert parse_params(BY_NAME["scene-state"], {"path": "a"}).scenePath == "a"


def test_a_parameter_that_has_such_a_name_keeps_it():
    body = {"prefabAction": "create", "path": "a.prefab.json", "entityId": 1}
    assert parsed("prefab", **body)[1] == body


def test_two_spellings_that_disagree_are_refused():
    with pytest.raises(Refusal, match="Give only one"):
        parsed("scene-mutate", ops=[], path="a", scenePath="b")
