import pytest

from tests.support import MAIN, add, remove, set_trait, write

WALL = {"kind": "wall", "start": [0, 0], "end": [4, 0]}


def test_clear_scene_empties_on_purpose_and_its_checkpoint_brings_the_house_back(daemon):
    original = daemon.read()
    daemon.act("clear-scene", reason=" ").refused("invalid_request")
    cleared = daemon.act("clear-scene", reason="a new plan").ok()
    assert (cleared["cleared"], cleared["saved"]) == ({"removed": 4}, True)
    assert daemon.stored()["installedPlugins"] == ["trees"]
    assert (
        daemon.get("editor-journal", type="!clear")["editor"][0]["payload"]["reason"]
        == "a new plan"
    )
    empty = daemon.read()

    daemon.act("create-entity", spec=WALL).ok()
    rows = daemon.rows()
    assert rows["Wall"]["parentGuid"] == rows["Level"]["guid"]
    assert daemon.act("undo").ok()["saved"] and daemon.read() == empty
    daemon.act("restore-checkpoint", name=cleared["checkpoint"]).ok()
    assert daemon.read() == original


@pytest.mark.parametrize("doomed", ["Site", "Kitchen"])
def test_an_accidental_wipe_is_rolled_back_whole(daemon, doomed):
    daemon.mutate(set_trait("Table", x=2))
    daemon.act("undo")
    before = daemon.read(), daemon.state(), daemon.rows()
    error = daemon.mutate(remove(doomed)).refused("scene_wipe_blocked")["error"]
    assert all(part in error for part in ("did not change", "clear_scene", "replacement first"))
    assert (daemon.read(), daemon.state(), daemon.rows()) == before
    daemon.act("redo").ok()
    daemon.act("create-entity", spec=WALL).ok()
    assert daemon.stored() == daemon.document() and len(daemon.rows()) == 8


def test_with_the_guard_off_the_same_call_saves(serve):
    daemon = serve("--no-wipe-guard")
    assert daemon.mutate(remove("Site")).ok()["saved"]
    assert [entity["name"] for entity in daemon.stored()["entities"]] == ["Sun"]


def test_in_manual_mode_save_all_puts_the_stored_scene_back_and_undo_launders_nothing(manual):
    before = manual.read()
    manual.mutate(add("Rug", "Kitchen"))
    assert "save-all will refuse" in manual.mutate(remove("Kitchen")).ok()["warnings"][0]
    for _ in range(2):
        assert manual.act("save-all").refused("scene_wipe_blocked", applied=True)["sessionRestored"]
        assert manual.document() == manual.stored()
        manual.act("undo", save=True).refused("scene_wipe_blocked")
        manual.act("undo").ok()
    manual.act("undo")
    assert "Rug" in manual.rows() and manual.read() == before


def test_the_file_route_is_guarded_and_can_be_cleared_and_restored(serve):
    daemon = serve("--headless")
    original = daemon.read()
    daemon.mutate(remove("Site")).refused("scene_wipe_blocked")
    daemon.mutate(remove("Site"), allowSceneWipe=True).refused("invalid_request")
    name = daemon.act("clear-scene", reason="test").ok()["checkpoint"]
    daemon.mutate(remove("Site")).refused("scene_wipe_blocked")
    assert daemon.get("diff", **{"from": name})["diff"]["counts"]["removed"] == 7
    write(daemon.root / MAIN, b"half a file")
    daemon.act("restore-checkpoint", name=name).ok()
    assert daemon.read() == original


def test_only_the_last_twenty_automatic_checkpoints_are_kept(daemon):
    daemon.act("checkpoint", name="mine").ok()
    made = [daemon.act("clear-scene", reason="test").ok()["checkpoint"] for _ in range(22)]
    assert [row["name"] for row in daemon.get("checkpoints")["checkpoints"]] == [
        *made[:1:-1],
        "mine",
    ]
    daemon.act("checkpoint", name="mine").refused("already_exists")


def test_a_checkpoint_of_another_scene_needs_to_be_told_where_to_go(manual):
    manual.mutate(add("Rug"))
    name = manual.act("load-scene", path="other.scene.json", force=True).ok()["checkpoint"]
    manual.act("restore-checkpoint", name=name).refused("invalid_request")
    assert manual.act("restore-checkpoint", name=name, path=MAIN).ok()["route"] == "file"
    assert "Rug" in manual.rows(path=MAIN) and list(manual.rows()) == ["Crate"]


def test_a_project_names_its_own_scaffold_structure_and_traits(serve, root):
    settings = 'scaffold = "other.scene.json"\r\nstructure_traits = ["Renderable3DPrimitive"]\r\n'
    settings += "[traits.Health]\r\nhp = 10\r\n"
    (root / "editor.toml").write_text(settings, "utf-8-sig")
    daemon = serve()
    assert daemon.mutate(set_trait("Table", "Health", hp="5")).ok()["warnings"] == []
    daemon.mutate(set_trait("Table", "Health", hp="lots")).refused("invalid_op")
    daemon.mutate(
        {"op": "removeTrait", "entity": "Kitchen", "trait": "Zone"}, set_trait("Kitchen", "Light")
    ).refused("scene_wipe_blocked")
    daemon.act("clear-scene", reason="test").ok()
    assert list(daemon.rows()) == ["Crate"] and daemon.rows()["Crate"]["guid"] != "g-crate"


def test_a_missing_scaffold_gets_advice_that_works(serve, root):
    (root / "editor.toml").write_text('scaffold = "empty.scene.json"')
    daemon = serve()
    assert "Save or copy a scene" in daemon.act("new-scene").refused("not_found")["error"]
    daemon.act("save-all", path="empty.scene.json").ok()
    assert daemon.act("new-scene").ok()["entityCount"] == len(daemon.stored()["entities"])
