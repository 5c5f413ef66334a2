"""What an agent does through MCP alone, and how it gets along with others."""

import json

import pytest
from mcp import MCPError

from editor_backend.client import connect
from tests.mcp_bridge.agents import python_agent, python_agent_of
from tests.projects import stored
from tests.support import set_trait

SQUARE = [[0, 0], [4, 0], [4, 3], [0, 3]]


def test_a_room_is_built_checked_saved_and_cleared_only_on_purpose(root, daemon):
    file = root / "house.scene.json"
    with python_agent(root, mode="legacy") as agent:
        agent.ok("create_asset", type="scene", path=file.name)
        agent.ok("load_scene", path=file.name)
        scaffold = file.read_bytes()

        agent.ok("persistence", mode="manual")
        room = agent.ok("create_entity", spec={"kind": "room", "polygon": SQUARE}, name="Study")
        assert len(agent.names(parent="Study", trait="Wall")) == 4
        assert agent.ok("get_diff")["diff"]["counts"]["added"] == 5
        assert agent.ok("undo")["did"] and agent.names(trait="Zone") == []
        assert agent.ok("redo")["did"] and agent.names(trait="Zone") == ["Study"]
        assert not room["saved"] and file.read_bytes() == scaffold
        assert agent.ok("save_all")["saved"]
        assert stored(file)["Study"]["Zone"]["polygon"] == SQUARE

        outline = agent.sdk("read_resource", "editor://outline").contents[0].text.splitlines()
        assert outline[0] == "/house.scene.json: 8 entities"
        assert outline[4] == f"      'Study' #{room['id']} Zone"

        agent.ok("persistence", mode="auto")
        wipe = agent.refusal("scene_wipe_blocked", "delete_entities", guid=room["guid"])
        assert wipe["mutationApplied"] is False and "Study" in stored(file)
        assert agent.ok("clear_scene", reason="A new plan")["cleared"] == {"removed": 5}
        assert len(stored(file)) == 3


def test_advice_names_tools_and_leaves_the_users_text_alone(url):
    with python_agent_of(url) as agent:
        error = agent.refusal("entity_not_found", "delete_entities", guid="scene-state")["error"]
        assert error == "No entity is 'scene-state'. get_scene_state lists the entities."
        agent.ok("new_scene")
        (warning,) = agent.ok("create_entity", spec={"kind": "empty"})["warnings"]
        assert "give save_all a path" in warning


def test_a_colour_without_its_hash_is_not_read_as_a_decimal_number(url):
    with python_agent_of(url) as agent:
        spec = {"kind": "primitive", "color": "336699"}
        assert "#rrggbb" in agent.refusal("invalid_op", "create_entity", spec=spec)["error"]


def test_values_sent_as_strings_and_resources(url):
    with python_agent_of(url) as agent:
        ops = [set_trait('{"guid":"g-box"}') | {"fields": '{"y":4}', "space": None}]
        assert not agent.ok("mutate_scene", ops=json.dumps(ops), save="false")["saved"]
        agent.ok("set_transform", entity="Box", position='[1,"2",3]', scale="2", rotation=None)
        (box,) = agent.ok("get_scene_state", limit="1", world="true")["entities"]
        assert (box["world"]["y"], box["world"]["sz"]) == (2, 2)
        assert agent.ok("create_entity", spec='{"kind":"empty"}', name="123")["name"] == "123"
        wrong = agent.refusal("invalid_request", "set_transform", entity="Box", postion=[0, 0, 0])
        assert "Did you mean 'position'" in wrong["error"]
        agent.refusal("invalid_request", "get_scene_state", limit="many")
        agent.refusal("invalid_request", "undo", source="human")
        agent.refusal("invalid_request", "get_state")

        texts = {
            resource.name: agent.sdk("read_resource", resource.uri).contents[0].text
            for resource in agent.sdk("list_resources").resources
        }
        assert json.loads(texts["state"])["entityCount"] == 3
        assert "Wall" in json.loads(texts["traits"])["traits"]
        assert json.loads(texts["particle"])["type"] == "particle"
        with pytest.raises(MCPError, match="editor://outline"):
            agent.sdk("read_resource", "editor://nothing")


def test_agents_keep_to_their_own_edits_and_the_scene_they_saw(root, url):
    with connect(root) as person, python_agent_of(url) as agent, python_agent_of(url) as other:
        # The first reply names the open scene, which must not change the repeat's body.
        for _ in range(2):
            agent.ok("mutate_scene", ops=[set_trait("Box", x=1)], requestId="mine")
        other.refusal("not_your_edit", "undo")
        assert agent.ok("undo")["did"]

        # Reading another scene's file is no report of the open one.
        assert other.names() == ["Box", "Ball"]
        assert other.names(path="levels/two.scene.json") == ["Box", "Cone"]
        other.ok("mutate_scene", ops=[set_trait("Ball", x=1)])

        person.call("load-scene", path="levels/two.scene.json", source="human")
        for _ in range(2):
            agent.refusal("revision_conflict", "mutate_scene", ops=[set_trait("Box", x=2)])
        assert stored(root / "levels" / "two.scene.json")["Box"]["Transform"] == {}
        for read in ("get_diff", "get_scene_state", "validate_scene", "get_editor_state"):
            other.call(read)
            other.refusal("revision_conflict", "mutate_scene", ops=[set_trait("Box", x=2)])
        assert other.names() == ["Box", "Ball"]
        agent.ok("get_editor_state")

        agent.ok("new_scene")
        person.call("load-scene", path="main.scene.json", source="human", force=True)
        agent.refusal("revision_conflict", "create_entity", spec={"kind": "empty"})
