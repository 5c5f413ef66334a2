"""Every tool succeeds and is refused at least once, through each SDK's client."""

import base64
import json

import pytest

from editor_backend.mcp_bridge.tools.tool_set import TOOLS
from tests.mcp_bridge.agents import python_agent, typescript_agent
from tests.projects import REQUIRE_ALL, stored, write_scene
from tests.support import set_trait


@pytest.mark.parametrize("sdk", [python_agent, typescript_agent])
def test_every_tool(root, daemon, sdk):
    with sdk(root) as agent:
        edit_entities(agent, root)
        edit_assets(agent)
        switch_scenes(agent, root)
        review_across_documents(agent, root)
        measure_and_exchange(agent, root)
        build_a_level(agent)
        look(agent)
        for name in TOOLS:
            assert "It takes:" in agent.refusal("invalid_request", name, nonsense=1)["error"]
    assert agent.succeeded | {"capture_view"} == agent.refused == set(TOOLS)


def edit_entities(agent, root):
    assert agent.ok("get_editor_state")["scenePath"] == "/main.scene.json"
    assert agent.ok("mutate_scene", ops=[set_trait("Box", x=1)])["saved"]
    assert agent.refusal("entity_not_found", "mutate_scene", ops=[set_trait("Bux")])["opIndex"] == 0
    agent.ok("set_transform", entity={"name": "Ball"}, position=[1, 2, 3], scale=2)
    assert stored(root / "main.scene.json")["Ball"]["Transform"] == {
        "x": 1, "y": 2, "z": 3, "sx": 2, "sy": 2, "sz": 2,
    }  # fmt: skip
    agent.refusal("invalid_request", "set_transform", entity="Ball")
    agent.refusal("invalid_request", "set_transform", entity="Ball", scale=[1, 2])

    lamp = agent.ok("create_entity", spec={"kind": "primitive"}, name="Lamp")["guid"]
    assert agent.ok("upgrade_scene")["upgraded"] == 0
    copy = agent.ok("duplicate_entity", guid=lamp, name="Bulb")["guid"]
    agent.ok("reparent_entity", guid=copy, parentGuid=lamp)
    agent.refusal("invalid_op", "reparent_entity", guid=lamp, parentGuid=copy)
    assert agent.names(parent="Lamp") == ["Bulb"]
    made = agent.ok("prefab", prefabAction="create", entityGuid=lamp, path="lamp.prefab.json")
    assert made["prefabSaved"] and made["prefabGuid"] and made["path"] == "/lamp.prefab.json"
    agent.ok("set_selection", guids=[lamp])
    assert agent.ok("delete_entities", guid=lamp)["deleted"] == 1
    assert agent.ok("undo")["did"] and agent.ok("redo")["did"]
    assert agent.ok("get_journal", limit=1)["editor"][0]["actor"]
    assert agent.ok("validate_scene")["warnings"] == []
    traits = agent.ok("describe_schema")["traits"]
    assert traits["Wall"]["fields"] and traits["RigidBody3D"]["description"]
    assert list(agent.ok("describe_schema", trait="Wall")["traits"]) == ["Wall"]


def edit_assets(agent):
    effect, clip, timeline = "a.particle.json", "a.anim.json", "a.timeline.json"
    for kind, path in (("particle", effect), ("animation", clip), ("timeline", timeline)):
        agent.ok("create_asset", type=kind, path=path)
    agent.refusal("already_exists", "create_asset", type="particle", path=effect)
    example = agent.ok("describe_schema", type="material")["example"]
    agent.ok("write_asset", type="material", path="a.mat.json", data=example)
    agent.refusal("wrong_kind", "write_asset", type="material", path=effect, data=example)
    agent.ok("move_file", **{"from": "a.mat.json", "to": "b.mat.json"})
    assert [row["path"] for row in agent.ok("list_assets", type="material")["assets"]] == [
        "/b.mat.json"
    ]
    agent.ok("delete_asset", path="b.mat.json")
    agent.refusal("not_found", "read_asset", path="b.mat.json")

    agent.ok("persistence", mode="manual")
    agent.ok("particle_set", path=effect, **{"def": {"duration": 2}})
    agent.ok("anim_set_clip", clipPath=clip, clip={"duration": 3, "tracks": []})
    agent.ok("anim_add_key", clipPath=clip, trait="Transform", field="y", time=1, value=2)
    agent.ok("timeline_set", timelinePath=timeline, timeline={"duration": 9})
    signal = {"timelinePath": timeline, "trackType": "signal"}
    agent.ok("timeline_add_clip", **signal, item={"t": 1, "action": "go"})
    agent.refusal("invalid_asset", "timeline_add_clip", **signal, item={"t": 1})
    assert agent.ok("read_asset", path=clip)["data"]["tracks"][0]["keys"][0]["v"] == 2
    assert agent.ok("get_diff")["diff"]["counts"]["assets"] == 3
    agent.ok("discard_asset_edits", paths=[effect])
    assert sorted(agent.ok("save_all")["assets"]["saved"]) == [f"/{clip}", f"/{timeline}"]


def switch_scenes(agent, root):
    agent.ok("checkpoint", name="before")
    agent.ok("mutate_scene", ops=[set_trait("Box", x=5)])
    write_scene(root / "main.scene.json", ["Box", "Ball"])
    agent.refusal("merge_conflict", "save_all")
    assert agent.ok("resolve_conflicts", keep="live")["remaining"] == 0
    agent.refusal("unsaved_changes", "load_scene", path="levels/two.scene.json")
    agent.ok("revert_scene")
    agent.ok("restore_checkpoint", name="before")
    assert "before" in [row["name"] for row in agent.ok("list_checkpoints")["checkpoints"]]
    agent.ok("delete_checkpoint", name="before")

    assert agent.ok("new_scene", force=True)["scenePath"] is None
    agent.ok("create_entity", spec={"kind": "empty"})
    agent.ok("save_all", path="new.scene.json")
    agent.ok("move_file", **{"from": "./new.scene.json", "to": "moved.scene.json"})
    agent.ok("clear_scene", reason="Starting again", save=True)
    agent.ok("load_scene", path="levels/two.scene.json")
    assert agent.names() == ["Box", "Cone"]


def review_across_documents(agent, root):
    agent.ok("persistence", mode="auto")
    agent.ok("open_document", path="moved.scene.json")
    agent.ok(
        "copy_entities", guids=["g-cone"], scenePath="levels/two.scene.json", to="moved.scene.json"
    )
    assert agent.names(name="Cone") == ["Cone"]
    agent.ok("revert_edit", entry=agent.ok("get_history")["entries"][0]["entry"])
    assert agent.names(name="Cone") == []
    agent.ok("close_document", path="moved.scene.json")
    agent.ok("open_document", path="levels/two.scene.json")

    agent.ok("create_asset", type="material", path="oak.mat.json")
    agent.ok("propose", name="Redder")
    agent.ok("asset_patch", path="oak.mat.json", patch={"color": "#802020"})
    assert agent.ok("list_proposals")["proposals"][0]["counts"]["assets"] == 1
    asked = agent.ok("comment", text="Too red?", entity="oak.mat.json")["id"]
    agent.ok("comment", replyTo=asked, resolve=True)
    assert agent.ok("list_proposals", proposal="Redder")["comments"][0]["resolved"]
    assert agent.ok("wait_for_review", timeout=0)["timedOut"]
    for decision in ("reject", "restore", "accept"):
        agent.ok("settle_proposal", name="Redder", decision=decision)
    assert json.loads((root / "oak.mat.json").read_bytes())["color"] == 0x802020


def measure_and_exchange(agent, root):
    agent.ok(
        "create_entity",
        spec={"kind": "slab", "polygon": [[0, 0], [4, 0], [4, 3], [0, 3]]},
        name="Floor",
    )
    assert agent.ok("measure", guid="Floor")["area"] == 12
    agent.ok("export_scene", to="floor.glb", only="Floor")
    assert agent.ok("list_assets", name="FLOOR")["importable"] == ["/floor.glb"]
    prefab = agent.ok("import_asset", path="floor.glb")["prefab"]
    assert agent.ok("list_assets")["importable"] == []
    assert agent.ok("list_assets", usersOf=prefab)["usedBy"] == []
    assert agent.ok("measure", stats=True, guid="Floor")["triangles"] == 12
    content = base64.b64encode((root / "floor.glb").read_bytes()).decode()
    assert agent.ok("upload_asset", name="copy.glb", base64=content)["triangles"] == 12
    agent.refusal("invalid_request", "upload_asset", name="copy.glb", base64="not base64!")
    sunk = {"op": "instantiatePrefab", "prefab": prefab, "name": "Rug", "transform": {"y": 0.03}}
    agent.ok("mutate_scene", ops=[sunk])
    assert len(agent.ok("find_overlaps")["pairs"]) == 1
    assert agent.ok("check_scene")["counts"]["error"] == len(agent.ok("validate_scene")["warnings"])
    assert agent.ok("drop_entities", guids=["Rug"])["dropped"][0]["on"]["name"] == "Floor"
    hits = agent.ok("raycast", origin=[1, 5, 1], direction="0,-1,0")["hits"]
    assert [hit["name"] for hit in hits] == ["Rug", "Floor"]


def build_a_level(agent):
    crate = {"spec": {"kind": "primitive"}, "name": "Crate", "at": [2, 0.2, 2]}
    assert agent.ok("arrange", how="add", **crate)["on"]["name"] == "Rug"
    assert agent.ok("arrange", how="group", guids=["Crate", "Rug"])["name"] == "Group"
    assert agent.ok("arrange", how="ungroup", guids=["Group"])["changed"] == 2
    agent.refusal("invalid_request", "arrange", how="align", guids=["Crate"])
    agent.refusal("invalid_request", "arrange", guids=["Crate"])
    tiles = {"prefabs": ["floor.prefab.json"], "grid": {"origin": [20, 0], "count": [2, 1]}}
    assert agent.ok("place", name="Tile", **tiles)["count"] == 2
    assert agent.ok("snap", guid="Crate", to="Tile 1", side="top")["position"][1] == 0.5
    assert agent.ok("look_at", guid="Crate", target=[0, 0, 0])["target"] == [0, 0, 0]
    assert agent.ok("fit_colliders", guids=["Tile 1", "Tile 2"])["shapes"] == {"trimesh": 2}
    assert agent.ok("walk", **{"from": [21, 0, 1], "to": "Tile 2"})["reachable"]


def look(agent):
    result = agent.call("capture_view", width=64, height=48)
    if result["ok"] or REQUIRE_ALL:
        assert result["ok"] and "image" not in result, result
        assert agent.content[1]["mimeType"] == "image/png"
        assert base64.b64decode(agent.content[1]["data"]).startswith(b"\x89PNG")
    else:
        assert result["code"] == "no_viewer"
