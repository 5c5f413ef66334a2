"""Several scenes and prefabs open at once."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import (
    LAMP,
    MAIN,
    OAK,
    OTHER,
    add,
    assert_sound,
    cube,
    eventually,
    project_files,
    remove,
    scene,
    set_trait,
    write,
)
from tests.watching import watching


@pytest.fixture
def two(manual):
    manual.act("open-document", path=OTHER).ok()
    return manual


def move_crate_outside(daemon, **transform):
    write(daemon.root / OTHER, scene(cube("Crate", **transform), id="s-other"))


def test_opening_keeps_the_active_document_and_both_histories(two):
    two.mutate(add("Rug")).ok()
    reply = two.mutate(add("Box"), scenePath=OTHER).ok()
    assert (reply["route"], reply["scenePath"], reply["saved"]) == ("live", f"/{OTHER}", False)
    assert two.mutate(add("Bag"), path=OTHER).ok()["route"] == "live"
    two.act("open-document", path=f"./{OTHER}").ok()
    rows = [(p, d["type"], d["active"], d["undo"]["undoDepth"]) for p, d in two.documents().items()]
    assert rows == [(f"/{MAIN}", "scene", True, 1), (f"/{OTHER}", "scene", False, 2)]
    assert two.documents()[f"/{OTHER}"]["revision"] > reply["revision"]

    two.act("open-document", path=OTHER, activate=True).ok()
    assert two.state()["scenePath"] == f"/{OTHER}" and list(two.rows()) == ["Crate", "Box", "Bag"]
    assert two.act("undo").ok()["label"] == "Add Bag"
    assert two.act("undo", scenePath=MAIN).ok()["label"] == "Add Rug"
    assert not two.act("undo", scenePath=MAIN)["did"]
    assert two.act("redo", scenePath=MAIN)["did"] and "Rug" in two.rows(scenePath=MAIN)
    assert two.get("editor-state", scenePath=MAIN).ok()["entityCount"] == 8


def test_what_cannot_be_opened_changes_nothing(manual):
    write(manual.root / "bad.scene.json", b"{")
    manual.act("open-document", path="none.scene.json").refused("not_found")
    manual.act("open-document", path="bad.scene.json", activate=True).refused("unreadable_file")
    manual.act("open-document", path="notes.txt").refused("wrong_kind")
    assert list(manual.documents()) == [f"/{MAIN}"]


def test_loading_replaces_only_the_active_scene_and_drops_no_other_work(two):
    write(two.root / "third.scene.json", scene(cube("Third"), id="s-third"))
    two.mutate(add("Box"), scenePath=OTHER).ok()
    assert two.state()["unsavedChanges"]
    two.act("load-scene", path="third.scene.json").ok()
    assert two.documents().keys() == {"/third.scene.json", f"/{OTHER}"}
    if two.act("load-scene", path=OTHER)["ok"]:
        assert two.state()["scenePath"] == f"/{OTHER}"
    assert "Box" in two.rows(scenePath=OTHER)


def test_closing_unsaved_work_needs_force_and_leaves_a_checkpoint(two):
    two.mutate(add("Box"), scenePath=OTHER).ok()
    two.act("close-document", path=OTHER).refused("unsaved_changes")
    name = two.act("close-document", path=OTHER, force=True).ok()["checkpoint"]
    assert list(two.documents()) == [f"/{MAIN}"] and not two.state()["unsavedChanges"]
    assert list(two.crash_and_restart().rows(scenePath=OTHER)) == ["Crate"]
    two.act("open-document", path=OTHER).ok()
    assert two.act("restore-checkpoint", name=name, scenePath=OTHER).ok()["route"] == "live"
    assert "Box" in two.rows(scenePath=OTHER)


def test_closing_the_active_document_leaves_another_active(two):
    two.act("close-document", path=MAIN).ok()
    assert two.mutate(add("Box")).ok()["scenePath"] == f"/{OTHER}"
    if two.act("close-document", path=OTHER, force=True)["ok"]:
        assert two.mutate(add("Bag")).ok()["route"] == "live"


def test_a_scene_that_is_not_open_takes_the_file_route_or_is_refused(daemon):
    daemon.mutate(add("Rug")).ok()
    closed = {"scenePath": OTHER}
    made = daemon.act("create-entity", spec={"kind": "primitive"}, name="Box", **closed)
    for reply in (
        made.ok(),
        daemon.act("duplicate-entity", guid=made["guid"], name="Twin", **closed),
        daemon.act("reparent-entity", guid=made["guid"], parentGuid="g-crate", **closed),
        daemon.act("prefab", prefabAction="instantiate", path=LAMP, **closed),
        daemon.act("delete-entities", guid="g-crate", **closed),
    ):
        assert (reply.ok()["route"], reply["saved"]) == ("file", True)
    assert list(daemon.rows(**closed)) == ["Twin", "Lamp"]
    daemon.act("create-entity", spec={}, save=False, **closed).refused("no_live_world")
    for action in ("revert-scene", "set-selection"):
        daemon.act(action, **closed).refused("not_open")
    assert (
        daemon.get("editor-journal", type="!write")["editor"][0]["payload"]["path"] == f"/{OTHER}"
    )
    undone = daemon.act("undo").ok()
    assert (undone["label"], undone["scenePath"]) == ("Delete Crate", f"/{OTHER}")
    assert "Rug" in daemon.rows() and b'"Crate"' in daemon.read(OTHER)


def test_an_auto_save_writes_only_what_was_edited(daemon):
    daemon.act("open-document", path=OTHER).ok()
    daemon.mutate(add("Box"), scenePath=OTHER, source="human").ok()
    daemon.act("asset-patch", path=OAK, patch={"color": 1}, save=False).ok()
    before = project_files(daemon.root)
    reply = daemon.mutate(add("Rug")).ok()
    assert reply["saved"] and reply["unsavedChanges"]
    assert project_files(daemon.root) == before | {MAIN: daemon.read()} != before


def test_save_all_writes_all_or_one_and_says_which_failed(two):
    two.mutate(add("Rug")).ok()
    two.mutate(add("Box"), scenePath=OTHER).ok()
    two.act("asset-patch", path=OAK, patch={"color": 1}).ok()
    assert two.act("save-all", scenePath=OTHER).ok()["documents"]["saved"] == [f"/{OTHER}"]
    assert b"Box" in two.read(OTHER) and b"Rug" not in two.read()
    assert two.stored(OAK)["color"] != 1

    two.mutate(add("Bag"), scenePath=OTHER).ok()
    (two.root / MAIN).chmod(0o444)
    reply = two.act("save-all").refused("save_failed", applied=True)
    assert sorted(reply["documents"]["saved"]) == [f"/{OAK}", f"/{OTHER}"]
    assert [row["path"] for row in reply["documents"]["failed"]] == [f"/{MAIN}"]
    assert b"Bag" in two.read(OTHER) and two.stored(OAK)["color"] == 1
    assert [path for path, row in two.documents().items() if row["unsavedChanges"]] == [f"/{MAIN}"]


def test_save_as_never_replaces_another_documents_unsaved_work(two):
    two.mutate(add("Box"), scenePath=OTHER).ok()
    assert not two.act("save-all", path=OTHER, overwrite=True)["ok"]
    assert "Box" in two.rows(scenePath=OTHER) and b"Crate" in two.read(OTHER)


def test_every_document_is_guarded_against_a_wipe(daemon):
    daemon.act("open-document", path=OTHER).ok()
    daemon.mutate(remove("Crate"), scenePath=OTHER).refused("scene_wipe_blocked")
    daemon.mutate(remove("Crate"), scenePath=OTHER, save=False).ok()
    assert daemon.act("save-all")["code"] == "scene_wipe_blocked" and b"Crate" in daemon.read(OTHER)


def test_each_document_merges_outside_changes_and_survives_a_kill(two):
    two.act("open-document", path=LAMP).ok()
    two.mutate(set_trait("Bulb", y=3), scenePath=LAMP).ok()
    two.mutate(set_trait("Crate", x=1), scenePath=OTHER).ok()
    two.mutate(add("Rug")).ok()
    two.act("undo").ok()
    move_crate_outside(two, x=2, z=3)
    eventually(lambda: two.documents()[f"/{OTHER}"]["conflicts"])
    before, files = two.documents(), project_files(two.root)
    for crash in (two.crash_and_restart, lambda: (two.stop(), two.start())):
        crash()
        assert two.documents() == before
        assert project_files(two.root) == files
    assert two.transform("Crate", scenePath=OTHER) == {"x": 1, "z": 3}
    assert two.act("redo")["label"] == "Add Rug"

    assert two.act("save-all")["code"] == "merge_conflict" and b"Rug" in two.read()
    assert two.stored(LAMP)["entities"][1]["traits"]["Transform"] == {"y": 3}
    two.kill()
    move_crate_outside(two, x=2, z=4)
    two.start().act("resolve-conflicts", keep="disk", scenePath=OTHER).ok()
    assert two.transform("Crate", scenePath=OTHER) == {"x": 2, "z": 4}


def test_an_unsaved_edit_of_a_base_scene_shows_in_those_built_on_it(two):
    two.mutate({"op": "setBaseScene", "baseScene": "s-other"}).ok()
    with watching(two, resolved=1) as watcher:
        two.mutate(add("Box"), scenePath=OTHER).ok()
        assert watcher.until(lambda rows: "Box" in rows)["Box"]["baseScene"] == f"/{OTHER}"
        two.act("close-document", path=OTHER, force=True).ok()
        watcher.until(lambda rows: "Box" not in rows)


def test_an_open_prefab_is_edited_like_a_scene_and_shows_in_its_instances(manual):
    original = manual.read(LAMP)
    manual.mutate({"op": "instantiatePrefab", "prefab": LAMP}).ok()
    manual.act("open-document", path=LAMP).ok()
    assert manual.documents()[f"/{LAMP}"]["type"] == "prefab"
    with watching(manual, resolved=1) as watcher:
        manual.mutate({"op": "addEntity", "name": "Shade", "parent": "Bulb"}, scenePath=LAMP).ok()
        watcher.until(lambda rows: "Shade" in rows)
    manual.act("save-all").ok()
    shade = manual.stored(LAMP)["entities"][2]
    assert shade["localId"] > 2 and shade["traits"]["EntityAttributes"]["parentId"] == 2
    assert manual.act("undo", scenePath=LAMP, save=True)["saved"] and manual.read(LAMP) == original


def test_a_watcher_follows_one_document_across_a_rename_until_it_closes(two):
    with watching(two, path=OTHER) as watcher, watching(two) as plain:
        two.mutate(add("Rug")).ok()
        two.mutate(add("Box"), scenePath=OTHER, save=True).ok()
        assert list(watcher.until(lambda rows: "Box" in rows)) == ["Crate", "Box"]
        two.post("move-file", **{"from": OTHER, "to": "moved.scene.json"}).ok()
        assert two.act("undo", scenePath="moved.scene.json", save=True).ok()["did"]
        watcher.until(lambda rows: "Box" not in rows)
        two.act("open-document", path="moved.scene.json", activate=True).ok()
        assert list(plain.until(lambda rows: "Crate" in rows)) == ["Crate"]
        two.act("close-document", path="moved.scene.json").ok()
        watcher.next_of("closed")
    assert not (two.root / OTHER).exists()


def test_a_deleted_file_is_reported_and_only_save_all_writes_it_again(daemon):
    daemon.act("open-document", path=OTHER).ok()
    (daemon.root / OTHER).unlink()
    eventually(lambda: daemon.documents()[f"/{OTHER}"]["missing"])
    assert not daemon.mutate(add("Box"), scenePath=OTHER).ok()["saved"]
    assert daemon.act("save-all").ok()["saved"] and b"Box" in daemon.read(OTHER)


@pytest.mark.parametrize("by", ["a call", "another program while the daemon is down"])
def test_a_document_beside_the_active_one_closes_with_its_file(two, by):
    if by == "a call":
        two.mutate(add("Box"), scenePath=OTHER).ok()
        two.post("delete-asset", path=OTHER).refused("unsaved_changes")
        assert two.post("delete-asset", path=OTHER, discardUnsaved=True).ok()["checkpoint"]
    else:
        two.stop()
        (two.root / OTHER).unlink()
        two.start()
    assert list(two.documents()) == [f"/{MAIN}"] and not two.state()["unsavedScenes"]
    assert two.act("save-all").ok()["saved"] and not (two.root / OTHER).exists()


@pytest.mark.parametrize("opened", [False, True])
def test_copied_subtrees_get_fresh_guids_and_name_references_that_lead_out(daemon, opened):
    if opened:
        daemon.act("open-document", path=OTHER).ok()
    daemon.mutate(set_trait("Table", "Links", seat="g-chair", light="g-sun")).ok()
    source = daemon.read()
    call = {"guids": ["g-table", "g-chair"], "to": OTHER, "parent": "g-crate", "requestId": "r"}
    reply = daemon.act("copy-entities", **call).ok()
    assert daemon.act("copy-entities", **call).ok()["repeated"]
    assert reply["saved"] and reply["route"] == ("live" if opened else "file")
    assert any("Sun" in line or "g-sun" in line for line in reply["warnings"])
    rows = daemon.rows(scenePath=OTHER)
    assert len(daemon.stored(OTHER)["entities"]) == 3 and daemon.read() == source
    assert rows["Table"]["traits"]["Links"]["seat"] == rows["Chair"]["guid"] != "g-chair"
    assert rows["Table"]["parentGuid"] == "g-crate"
    assert_sound(json.loads(daemon.read(OTHER)))
    daemon.act("copy-entities", guids=["nobody"], to=OTHER).refused("entity_not_found")


def test_agents_at_work_on_two_scenes_and_a_proposal_lose_nothing(daemon):
    """The other scene opens and closes meanwhile, so its edits take both routes."""
    daemon.act("propose", name="cosy", scenePath=OTHER).ok()

    def adding(prefix, **where):
        for n in range(25):
            reply = daemon.mutate(add(f"{prefix}{n}"), **where).ok()
            assert reply["saved"] != ("proposal" in where)
            assert f"{prefix}{n}" in daemon.rows(**where)

    with ThreadPoolExecutor() as pool:
        places = {"m": {}, "o": {"scenePath": OTHER}, "p": {"proposal": "cosy"}}
        agents = [pool.submit(adding, prefix, **where) for prefix, where in places.items()]
        while not all(agent.done() for agent in agents):
            daemon.act("open-document", path=OTHER).ok()
            daemon.act("close-document", path=OTHER).ok()
    for agent in agents:
        agent.result()
    daemon.crash_and_restart().act("accept-proposal", name="cosy").ok()
    assert [len(daemon.stored(path)["entities"]) for path in (MAIN, OTHER)] == [32, 51]


def test_the_diff_names_the_other_changed_documents(two):
    two.mutate(add("Box"), scenePath=OTHER).ok()
    (other,) = two.get("diff").ok()["documents"]
    assert (other["path"], other["counts"]["added"]) == (f"/{OTHER}", 1)
    assert two.get("diff", scenePath=OTHER)["diff"]["added"][0]["name"] == "Box"


def test_the_mode_can_be_remembered_and_a_change_of_it_is_said(daemon):
    daemon.manual().stop()
    state = daemon.start().state()
    assert (state["persistenceMode"], state["previousMode"]) == ("auto", "manual")
    (daemon.root / "editor.toml").write_text("# mine\n[traits.Health]\nhp = 1\n")
    daemon.post("persistence", mode="manual", remember=True).ok()
    daemon.stop()
    state = daemon.start().state()
    assert state["persistenceMode"] == state["configuredMode"] == "manual"
    assert "# mine" in (daemon.root / "editor.toml").read_text()


def test_a_prefab_whose_ids_are_written_as_floats_keeps_its_hierarchy(root, serve):
    original = re.sub(rb'(Id": \d+)', rb"\1.0", (root / LAMP).read_bytes())
    write(root / LAMP, original)
    daemon = serve()
    daemon.mutate({"op": "addEntity", "name": "New"}, set_trait("Bulb", y=3), path=LAMP).ok()
    stored = daemon.stored(LAMP)
    parents = [row["traits"]["EntityAttributes"]["parentId"] for row in stored["entities"]]
    assert (stored["rootLocalId"], parents) == (1, [0, 1, 1])
    assert daemon.act("undo").ok()["saved"] and daemon.read(LAMP) == original
