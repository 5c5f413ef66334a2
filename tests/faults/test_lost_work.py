"""Sequences that could lose work, or make a reply untrue, on a healthy disk."""

import json
import shutil
import time

import pytest

from tests.support import (
    LAMP,
    MAIN,
    OAK,
    SMOKE,
    add,
    eventually,
    lamp_prefab,
    remove,
    set_trait,
    write,
)

EVERYTHING = remove("Site"), remove("Sun")


def trashed(daemon):
    files = (file for file in (daemon.root / ".editor/trash").rglob("*") if file.is_file())
    return {file.read_bytes(): file.relative_to(daemon.root).as_posix() for file in files}


def state_bytes(daemon):
    return sum(f.stat().st_size for f in (daemon.root / ".editor").rglob("*") if f.is_file())


@pytest.mark.parametrize("restart", [False, True])
def test_restoring_a_checkpoint_does_not_excuse_a_later_wipe(manual, restart):
    stored = manual.read()
    manual.act("checkpoint", name="kept").ok()
    for edits in ([], [add("Rug")]):
        manual.mutate(*edits).ok()
        manual.act("restore-checkpoint", name="kept").ok()
        manual.mutate(*EVERYTHING).ok()
        if restart:
            manual.crash_and_restart()
        assert manual.act("save-all").get("code") == "scene_wipe_blocked"
        assert manual.read() == stored


def test_clearing_does_not_excuse_removing_the_scaffold_too(manual):
    stored = manual.read()
    manual.act("clear-scene", reason="a new plan").ok()
    manual.act("delete-entities", guids=[row["guid"] for row in manual.rows().values()]).ok()
    assert manual.act("save-all").get("code") == "scene_wipe_blocked"
    assert manual.read() == stored


def test_moving_a_heavy_entity_costs_what_changed(manual):
    manual.mutate(set_trait("Table", "Loot", note="x" * 2_000_000)).ok()
    for x in range(60):
        manual.mutate(set_trait("Table", x=x)).ok()
    manual.mutate(add("Rug")).ok()
    manual.stop()
    assert state_bytes(manual) < 30_000_000  # the 60 versions are 120 MB
    assert "Rug" in manual.start().rows()
    assert [manual.act("undo")["did"] for _ in range(3)] == [True] * 3
    assert manual.transform("Table")["x"] == 57


@pytest.mark.slow
def test_history_is_bounded_in_bytes_says_so_and_gives_the_space_back(manual):
    warnings = []
    for n in range(40):
        note = set_trait("Table", "Loot", note=chr(65 + n % 26) * 4_000_000)
        warnings += manual.mutate(note).ok()["warnings"]
    assert 1 < manual.state()["undo"]["undoDepth"] < 40
    assert manual.get("history")["dropped"] and any("history" in w.lower() for w in warnings)
    manual.act("revert-scene").ok()
    manual.act("load-scene", path="other.scene.json").ok()
    eventually(lambda: manual.mutate(set_trait("Crate", x=1)) and state_bytes(manual) < 20_000_000)


@pytest.mark.parametrize("theirs", [b'{"id": "a-smoke", "duration": 7}', b"half a fi"])
def test_an_overwritten_outside_version_of_an_asset_is_in_the_trash(manual, theirs):
    manual.act("particle-set", path=SMOKE, **{"def": {"name": "Smoke", "duration": 9}}).ok()
    write(manual.root / SMOKE, theirs)
    reply = manual.act("save-all", overwrite=True).ok()
    assert manual.stored(SMOKE)["duration"] == 9
    assert trashed(manual)[theirs] in reply["trash"]


def test_an_overwritten_scene_can_be_had_back(daemon):
    write(daemon.root / MAIN, b"half a fi")
    reply = daemon.act("save-all", overwrite=True).ok()
    assert trashed(daemon)[b"half a fi"] in reply["trash"]
    other = daemon.read("other.scene.json")
    reply = daemon.act("save-all", path="other.scene.json", overwrite=True).ok()
    assert reply.get("checkpoint") or trashed(daemon)[other] in reply["trash"]


def test_asset_write_keeps_what_it_replaces_and_names_the_dropped_keys(daemon):
    write(daemon.root / OAK, {"id": "a-oak", "color": 2, "roughness": 0.5, "metalness": 0.25})
    old = daemon.read(OAK)
    reply = daemon.post("asset-write", path=OAK, type="material", data={"color": 1}).ok()
    assert any("roughness" in w and "metalness" in w for w in reply["warnings"])
    assert trashed(daemon)[old] in json.dumps(reply)


@pytest.mark.parametrize("doomed", ["", "recovery.db*"], ids=["the folder", "the log"])
def test_edits_survive_the_removal_of_the_state_folder(manual, doomed):
    manual.mutate(add("Rug")).ok()
    state = manual.root / ".editor"
    for file in state.glob(doomed) if doomed else ():
        file.unlink()
    if not doomed:
        shutil.rmtree(state)
    manual.mutate(add("Mat")).ok()
    assert json.loads((state / "daemon.json").read_bytes())["url"] == manual.url
    manual.act("checkpoint", name="after").ok()
    assert {"Rug", "Mat"} <= manual.crash_and_restart().rows().keys()
    assert manual.get("checkpoints")["checkpoints"][0]["name"] == "after"
    assert (state / ".gitignore").exists()


def test_an_idle_daemon_can_be_found_again_after_git_clean(manual):
    shutil.rmtree(manual.root / ".editor")
    eventually((manual.root / ".editor/daemon.json").exists)
    with pytest.raises(AssertionError, match="did not start"):
        type(manual)(manual.root).start().stop()


@pytest.mark.parametrize("replaced", [False, True])
def test_a_renamed_project_is_followed_or_refused_and_never_made_again(manual, replaced):
    manual.mutate(add("Rug")).ok()
    old = manual.root
    manual.root = old.rename(old.with_name("renamed"))
    if replaced:
        old.mkdir()
    manual.mutate(add("Mat")).ok()
    reply = manual.act("save-all")
    assert reply["saved"] == (b"Mat" in manual.read())
    manual.post("create-asset", type="material", path="new/a.mat.json")
    assert list(old.iterdir()) == [] if replaced else not old.exists()
    assert {"Rug", "Mat"} <= manual.crash_and_restart().rows().keys()


def test_a_deleted_project_is_never_made_again(manual):
    manual.mutate(add("Rug")).ok()
    shutil.rmtree(manual.root)
    assert not manual.act("save-all")["ok"]
    assert not manual.post("create-asset", type="material", path="new/a.mat.json")["ok"]
    assert not manual.root.exists()


@pytest.mark.parametrize(("name", "share"), [("", 0), ("-wal", 0.5), ("-wal", 0)])
def test_a_log_that_was_cut_short_is_reported_and_kept_aside(manual, name, share):
    for n in range(30):
        manual.mutate(add(f"n{n}")).ok()
    manual.kill()
    file = manual.root / f".editor/recovery.db{name}"
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    state = manual.start().state()
    if state["entityCount"] != 37:
        assert any("log" in warning for warning in state["warnings"])
        assert [f for f in file.parent.glob("recovery*") if not f.name.startswith("recovery.db")]
    manual.mutate(add("Rug")).ok()
    assert "Rug" in manual.crash_and_restart().rows()


def test_a_read_only_file_is_not_replaced_without_overwrite(daemon):
    for path in (MAIN, SMOKE, "other.scene.json"):
        (daemon.root / path).chmod(0o444)
    stored = daemon.read(), daemon.read(SMOKE), daemon.read("other.scene.json")
    for reply, applied in [
        (daemon.mutate(add("Rug")), True),
        (daemon.act("particle-set", path=SMOKE, **{"def": {"duration": 9}}), True),
        (daemon.mutate(add("Rug"), path="other.scene.json"), False),
        (daemon.act("save-all"), False),
    ]:
        assert "read-only" in reply.refused("save_failed", applied)["error"]
    assert (daemon.read(), daemon.read(SMOKE), daemon.read("other.scene.json")) == stored
    assert daemon.act("save-all", overwrite=True).ok()["saved"] and b"Rug" in daemon.read()
    assert daemon.stored(SMOKE)["duration"] == 9


@pytest.mark.parametrize("restart", [False, True])
def test_the_original_path_wins_when_it_returns_after_a_backup(daemon, restart):
    original = daemon.read()
    (daemon.root / MAIN).rename(daemon.root / "main.old.scene.json")
    eventually(lambda: daemon.state()["scenePath"] == "/main.old.scene.json")
    if restart:
        daemon.crash_and_restart()
    write(daemon.root / MAIN, original)
    assert daemon.mutate(add("Rug")).ok()["scenePath"] == f"/{MAIN}"
    assert b"Rug" in daemon.read() and daemon.read("main.old.scene.json") == original


def test_a_copy_of_a_prefab_does_not_take_over_its_instances(daemon):
    daemon.mutate({"op": "instantiatePrefab", "prefab": LAMP}).ok()
    copy = lamp_prefab()
    copy["entities"][0]["traits"]["Renderable3DPrimitive"]["mesh"] = "cone"
    time.sleep(0.05)  # so that the copy is the younger file on any disk
    write(daemon.root / "lamp copy.prefab.json", copy)
    eventually(lambda: daemon.get("scan-assets", type="prefab")["totalCount"] == 2)
    for _ in range(2):
        assert daemon.rows()["Lamp"]["traits"]["Renderable3DPrimitive"]["mesh"] == "cylinder"
        assert any("lamp copy" in line for line in daemon.get("validate-scene")["warnings"])
        daemon.crash_and_restart()
