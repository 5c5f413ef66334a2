"""Bounds, rays, overlaps and drops through a real daemon, on every kind of document."""

from pathlib import Path

import psutil
import pytest
from pytest import approx

from tests.geometry.support import boxes_model, json_of, shape, table_model
from tests.support import MAIN, add, project_files, remove, scene, set_trait, write

FLOOR = shape("Floor", sx=20, sz=20, y=-0.5)


@pytest.fixture
def root(root):
    write(root / MAIN, scene(FLOOR, shape("Box", y=3), shape("Ball", "sphere", x=5, y=0.3)))
    return root


def below(daemon, x=0, z=0, **params):
    reply = daemon.get("raycast", origin=f"{x},50,{z}", direction="0,-1,0", **params).ok()
    return [(hit["name"], approx(hit["point"][1], abs=1e-3)) for hit in reply["hits"]]


def place_table(daemon, content=None):
    path = "/api/upload-asset?name=table.glb&overwrite=1"
    return daemon.request("POST", path, content or table_model()).ok()["prefab"]


def test_a_model_is_measured_stood_on_and_noticed_when_its_file_changes(manual):
    manual.mutate({"op": "instantiatePrefab", "prefab": place_table(manual), "name": "T"}).ok()
    box = {"min": approx([-1, 0, -0.5]), "max": approx([1, 0.75, 0.5])}
    assert manual.rows(bounds=1)["T"]["bounds"] == box
    listed = manual.get("scan-assets", name="table.prefab").ok()["assets"]
    assert [asset["bounds"] for asset in listed] == [box]
    near = {"near": "0.9,0.9,0", "radius": 0.2}
    assert (list(manual.rows(**near)), list(manual.rows(**near, by="shape"))) == ([], ["T"])

    (pair,) = manual.get("overlaps").ok()["pairs"]
    assert ({pair["a"], pair["b"]}, pair["depth"]) == ({"g-floor", "g-ball"}, approx(0.2, abs=2e-3))
    assert manual.get("overlaps", guid="Box").ok()["pairs"] == []
    assert manual.get("overlaps", tolerance=0.3).ok()["pairs"] == []

    depth = manual.state()["undo"]["undoDepth"]
    dropped = manual.act("drop-entities", guids=["g-box", "g-ball"]).ok()["dropped"]
    assert {row["name"]: (row["on"]["name"], row["moved"]) for row in dropped} == {
        "Box": ("T", -1.75),
        "Ball": ("Floor", 0.2),
    }
    assert below(manual) == [("Box", 1.75), ("T", 0.75), ("Floor", 0)]
    assert manual.get("overlaps").ok()["pairs"] == []
    assert manual.state()["undo"]["undoDepth"] == depth + 1
    manual.act("undo").ok()
    write(manual.root / "models/table.glb", boxes_model(((-1, 0, -1), (2, 2, 2))))
    assert below(manual) == [("Box", 3.5), ("T", 2), ("Floor", 0)]
    write(manual.root / "models/table.glb", table_model()[:100])
    assert below(manual) == [("Box", 3.5), ("Floor", 0)]
    for reply in (manual.get("overlaps"), manual.get("scene-state", bounds=1)):
        assert "cut short" in reply["warnings"][0]


def test_what_has_nothing_below_it_stays_with_a_warning_and_makes_no_entry(manual):
    manual.mutate(set_trait("Box", x=99)).ok()
    before = manual.state()
    reply = manual.act("drop-entities", guids=["g-box"]).ok()
    assert reply["dropped"][0]["on"] is None
    assert "Nothing is below 'Box'" in reply["warnings"][0]
    assert manual.state()["undo"] == before["undo"]
    manual.act("drop-entities", guids=["g-box", "nobody"]).refused("entity_not_found")
    for origin, direction in (("1,2", "0,1,0"), ("0,0,0", "0,0,0"), ("nan,0,0", "1,0,0")):
        manual.get("raycast", origin=origin, direction=direction).refused("invalid_request")


def test_what_lands_on_an_edge_gets_a_warning(manual):
    manual.mutate(add("Plank", Renderable3DPrimitive={}, Transform={"x": 0.9, "y": 9})).ok()
    (warning,) = manual.act("drop-entities", guid="g-plank").ok()["warnings"]
    assert "rests on 'Box' (g-box), but its centre is past the edge" in warning


def test_a_member_is_hit_searched_dropped_and_exported_by_itself(manual):
    lamp = {"op": "instantiatePrefab", "prefab": "lamp.prefab.json", "name": "L"}
    manual.mutate(lamp, set_trait("L", x=-4, y=0.4)).ok()
    (hit, _) = manual.get("raycast", origin="-4,9,0", direction="0,-1,0").ok()["hits"]
    assert (hit["name"], hit["member"]) == ("L", "Bulb")
    bulb = manual.rows(members=1, name="Bulb")["Bulb"]["guid"]
    assert [len(manual.get("overlaps", guid=ref).ok()["pairs"]) for ref in ("L", bulb)] == [1, 0]
    (row,) = manual.act("drop-entities", guid=bulb).ok()["dropped"]
    assert (row["member"], row["on"]["name"], row["moved"]) == ("Bulb", "L", -1)
    only = {"instance": "L", "member": "Bulb"}
    box = manual.post("export-scene", to="bulb.glb", only=only).ok()["bounds"]
    assert box == {"min": [-4.5, 0.9, -0.5], "max": [-3.5, 1.9, 0.5]}
    assert json_of(manual.read("bulb.glb"))["nodes"][0]["translation"] == [-4, 1.4, 0]


def test_a_proposal_and_its_document_each_see_their_own_shapes(daemon):
    files, untouched = project_files(daemon.root), [("Box", 3.5), ("Floor", 0)]
    assert below(daemon) == untouched
    for name in "ab":
        daemon.act("propose", name=name).ok()
    daemon.act("drop-entities", guid="g-box", proposal="a").ok()
    daemon.mutate(remove("Box"), add("New", Renderable3DPrimitive={}), proposal="b").ok()
    for _ in range(2):
        assert below(daemon, proposal="a") == [("Box", 1), ("Floor", 0)]
        assert below(daemon, proposal="b") == [("New", 0.5), ("Floor", 0)]
        assert below(daemon) == untouched
    assert daemon.rows(bounds=1, proposal="a")["Box"]["bounds"]["max"] == [0.5, 1, 0.5]
    assert project_files(daemon.root) == files
    daemon.mutate(set_trait("Floor", y=-1)).ok()
    assert below(daemon, proposal="a") == [("Box", 1), ("Floor", -0.5)]


def test_a_closed_scene_is_measured_and_dropped_onto_its_base_scene(serve, root):
    rows = shape("Vase", y=7, x=-3), shape("Peg", x=3, y=0.4)
    write(root / "top.scene.json", scene(*rows, id="s-top", baseScene="s-main"))
    daemon, top = serve("--headless"), {"scenePath": "top.scene.json"}
    assert below(daemon, -3, **top) == [("Vase", 7.5), ("Floor", 0)]
    pairs = daemon.get("overlaps", **top).ok()["pairs"]
    assert [(pair["aName"], pair["bName"]) for pair in pairs] == [("Peg", "Floor")]
    reply = daemon.act("drop-entities", guid="g-vase", **top).ok()
    assert (reply["route"], reply["saved"]) == ("file", True)
    assert daemon.stored("top.scene.json")["entities"][0]["traits"]["Transform"]["y"] == 0.5
    assert below(daemon, -3, **top) == [("Vase", 1), ("Floor", 0)]


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs a process's memory map")
def test_the_geometry_libraries_load_only_when_something_is_measured(serve):
    daemon = serve(forked=False)
    daemon.connect_renderer()

    def loaded(process):
        paths = " ".join(region.path for region in process.memory_maps())
        return {name for name in ("numpy", "PIL", "DracoPy") if name in paths}

    daemon.mutate(set_trait("Box", x=1), add("Extra", Renderable3DPrimitive={})).ok()
    daemon.rows(world=1)
    daemon.act("undo").ok()
    assert loaded(own := psutil.Process(daemon.process.pid)) == set()
    assert loaded(psutil.Process(daemon.renderer.pid)) == set()
    daemon.rows(bounds=1)
    assert "numpy" in loaded(own)
