"""Where an agent's edits land: its own document, a proposal, and always one under review."""

from editor_backend.client import connect
from editor_backend.mcp_bridge.tools.tool_set import ToolSet
from tests.mcp_bridge.agents import python_agent, python_agent_of
from tests.projects import stored
from tests.support import lamp_prefab, project_files, set_trait, write

MAIN, TWO = "/main.scene.json", "/levels/two.scene.json"


def lift(agent, name, y, **arguments):
    return agent.call("mutate_scene", ops=[set_trait(name, y=y)], **arguments)


def height(person, name, **subject):
    return next(person.entities(name=name, **subject)).traits["Transform"].get("y")


def test_an_agent_follows_its_document_when_it_moves_the_folder(url):
    with python_agent_of(url) as agent:
        agent.ok("open_document", path=TWO)
        agent.ok("move_file", **{"from": "levels", "to": "stages"})
        assert lift(agent, "Cone", 1)["scenePath"] == "/stages/two.scene.json"


def test_an_agent_keeps_its_document_whatever_others_open(root, url):
    write(root / "oak.mat.json", {"id": "a-oak", "color": 1})
    with connect(root) as person, python_agent_of(url) as agent:
        agent.ok("open_document", path=TWO)
        assert person.state().scenePath == MAIN
        assert agent.ok("get_editor_state")["yours"] == {"scenePath": TWO, "proposal": None}
        assert agent.names(scenePath=MAIN) == ["Box", "Ball"]
        assert lift(agent, "Box", 1)["route"] == "live"
        assert (height(person, "Box"), height(person, "Box", scenePath=TWO)) == (None, 1)

        # Undo walks back through its document and the assets, past the person's newer edit.
        agent.ok("asset_patch", path="oak.mat.json", patch={"color": 2})
        person.mutate([set_trait("Ball", y=7)])
        agent.ok("undo")
        assert agent.ok("read_asset", path="oak.mat.json")["data"]["color"] == 1
        agent.ok("undo")
        assert (height(person, "Box", scenePath=TWO), height(person, "Ball")) == (None, 7)
        agent.ok("redo")
        assert height(person, "Box", scenePath=TWO) == 1

        person.close_document(TWO)
        assert "open_document" in lift(agent, "Box", 2)["error"]
        assert stored(root / TWO[1:])["Box"]["Transform"] == {"y": 1}
        agent.ok("open_document", path=MAIN)
        person.open_document(TWO, activate=True)
        assert lift(agent, "Box", 3)["scenePath"] == MAIN
        assert agent.ok("save_all", path="copy.scene.json")["scenePath"] == "/copy.scene.json"
        assert agent.names() == ["Box", "Ball"] and person.state().scenePath == TWO


def test_after_propose_edits_stay_in_the_proposal_even_once_it_is_gone(root, url):
    with connect(root) as person, python_agent_of(url) as agent:
        agent.ok("propose", name="High")
        assert lift(agent, "Box", 9)["proposal"] == "High"
        agent.ok("propose", name="Low")
        lift(agent, "Box", 1)
        lift(agent, "Ball", 9, proposal="High")
        lift(agent, "Ball", 4, proposal="")
        assert agent.ok("get_diff")["diff"]["counts"]["changed"] == 1
        assert agent.ok("get_scene_state")["proposal"] == "Low"
        assert person.redo(proposal="Low").proposal == "Low"
        assert [height(person, "Box", proposal=name) for name in ("High", "Low")] == [9, 1]
        assert (height(person, "Box"), height(person, "Ball")) == (None, 4)

        person.reject("Low")
        assert agent.names() == ["Box", "Ball"]
        assert "was rejected" in lift(agent, "Box", 2)["error"] and height(person, "Box") is None
        agent.ok("open_document", path=MAIN)
        assert lift(agent, "Box", 2)["saved"]

        # What can only reach the real document doesn't, unless the agent says so.
        agent.ok("open_document", path=TWO, proposal="High")
        assert lift(agent, "Cone", 1)["proposal"] == "High"
        for tool in ("revert_scene", "save_all"):
            assert 'proposal:""' in agent.call(tool)["error"]
        assert agent.ok("settle_proposal", name="High", decision="reject")["yours"] == {
            "scenePath": TWO, "proposal": None,
        }  # fmt: skip


def test_under_review_no_tool_changes_a_file_or_a_document(root, daemon):
    write(root / "oak.mat.json", {"id": "a-oak", "color": 1})
    before = project_files(root)
    with connect(root) as person, python_agent(root, "--review") as agent:
        assert agent.names() == ["Box", "Ball"] and person.proposals().proposals == []
        first = lift(agent, "Box", 1)["proposal"]
        agent.ok("asset_patch", path="oak.mat.json", patch={"color": 2})
        assert agent.ok("get_diff")["diff"]["counts"]["assets"] == 1
        assert lift(agent, "Cone", 1, path=TWO)["proposal"] == first

        person.propose("Theirs")
        for escape in ({"proposal": ""}, {"proposal": "Theirs"}):
            assert not lift(agent, "Ball", 1, **escape)["ok"]
        lift(agent, "Ball", 1, save=True)
        agent.call("mutate_scene", ops=[{"op": "setBaseScene", "baseScene": TWO}])
        agent.ok("prefab", prefabAction="create", entityGuid="g-ball", path="a.prefab.json")
        agent.ok("create_asset", type="particle", path="fog.particle.json")
        agent.ok("write_asset", type="material", path="oak.mat.json", data={"color": 3})
        agent.refusal("no_live_world", "create_asset", type="scene", path="new.scene.json")
        agent.call("copy_entities", guids=["g-ball"], to=TWO)
        agent.refusal("invalid_request", "open_document", path=TWO, activate=True)
        for tool in ("save_all", "settle_proposal", "delete_asset", "persistence", "load_scene"):
            assert "review" in agent.refusal("invalid_request", tool)["error"]
        assert project_files(root) == before and not person.state().unsavedChanges

        person.accept(first)
        assert stored(root / MAIN[1:])["Box"]["Transform"] == {"y": 1}
        assert stored(root / TWO[1:])["Cone"]["Transform"] == {"y": 1}
        assert project_files(root).keys() - before.keys() == {"a.prefab.json", "fog.particle.json"}
        assert lift(agent, "Box", 2)["proposal"] and height(person, "Box") == 1


def test_a_prefab_and_one_instance_change_in_one_proposal(root, url):
    write(root / "lamp.prefab.json", lamp_prefab())
    lamp = {"op": "instantiatePrefab", "prefab": "lamp.prefab.json"}
    with connect(root) as person, python_agent_of(f"{url}?review=1") as agent:
        left = person.mutate([lamp | {"name": "Left"}, lamp | {"name": "Right"}]).created[0]
        before = project_files(root)
        assert lift(agent, {"instance": "Left", "member": "Bulb"}, 3)["ok"]
        agent.ok("prefab", prefabAction="apply", entityGuid=left.guid)
        proposal = lift(agent, {"instance": "Right", "member": "Bulb"}, 4)["proposal"]
        assert project_files(root) == before
        person.accept(proposal)
        bulbs = person.entities(name="Bulb", members=True)
        assert [bulb.traits["Transform"]["y"] for bulb in bulbs] == [3, 4]


def test_every_tool_under_review_reads_or_takes_a_proposal():
    for name, tool in ToolSet(review=True).tools.items():
        chooses = name in ("propose", "open_document")
        assert tool.call.scope == "read" or "proposal" in tool.arguments["properties"] or chooses


def test_an_undo_that_would_miss_the_last_edit_is_refused(root, url):
    with python_agent_of(url) as agent:
        agent.ok("open_document", path=TWO)
        lift(agent, "Box", 1)
        agent.ok("mutate_scene", ops=[set_trait("Ball", y=2)], scenePath=MAIN)
        assert MAIN in agent.refusal("invalid_request", "undo")["error"]
        assert agent.ok("undo", scenePath=MAIN)["did"]
