"""Each file in `formats/` is a project as a release left it. Record more for each new format."""

import sqlite3
from contextlib import closing

import pytest

from editor_backend.store.recovery.log_file import FORMAT_VERSION
from tests.faults.system import launcher, linux_only
from tests.store.stored_projects import put_back
from tests.support import OTHER, SMOKE, SPIN, add, project_files

EVERY_FORMAT = pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))


def assert_all_is_back(daemon):
    state = daemon.state()
    assert (state["warnings"], state["persistenceMode"]) == ([], "manual")
    assert (state["selection"], state["unsavedScenes"]) == (["g-rug"], [f"/{OTHER}"])
    assert daemon.asset(SMOKE)["duration"] == 9 and f"/{SMOKE}" in state["dirtyAssetPaths"]
    assert daemon.transform("Table")["x"] == 5
    assert daemon.act("redo").ok()["label"] == "Add Mat"
    return state


def test_the_first_recording_opens_whole(serve, tmp_path):
    daemon = serve(root=put_back("1", tmp_path / "stored"))
    conflicts = assert_all_is_back(daemon)["conflicts"]
    assert [(conflict["live"], conflict["disk"]) for conflict in conflicts] == [(5, 6)]
    assert daemon.mutate(add("Rug"), requestId="r").ok()["repeated"]
    assert [daemon.act("undo")["did"] for _ in range(5)] == [True] * 4 + [False]
    assert not any(daemon.get("diff", **{"from": "kept"})["diff"]["counts"].values())


@EVERY_FORMAT
@pytest.mark.parametrize("scenario", ["after-a-save", "in-conflict"])
def test_state_stored_by_every_release_opens_whole(serve, tmp_path, version, scenario):
    root = put_back(f"{version}-{scenario}", tmp_path / "stored")
    files = project_files(root)
    daemon = serve(root=root).crash_and_restart()  # what the first start wrote must do as well
    conflicts = [(row["live"], row["disk"]) for row in assert_all_is_back(daemon)["conflicts"]]
    assert conflicts == ([(5, 6)] if scenario == "in-conflict" else [])
    assert daemon.mutate(add("Rug"), requestId="r", actor="ann").ok()["repeated"]
    assert daemon.get("editor-journal", type="!save")["editor"]
    assert daemon.asset(SPIN) == {"id": "a-spin", "duration": 9, "tracks": [], "name": "Theirs"}
    changes = daemon.get("diff", **{"from": "kept"})["diff"]
    assert [row["name"] for row in changes["added"]] == ["Mat"]
    assert project_files(root) == files

    daemon.act("resolve-conflicts", keep="live").ok()
    assert daemon.act("save-all").ok()["version"] == 2
    assert daemon.stored() == daemon.document() and daemon.stored(SPIN)["name"] == "Theirs"
    while daemon.act("undo", force=True).ok()["did"]:
        pass
    outside = {"z": 7} if scenario == "in-conflict" else {}
    assert daemon.transform("Table") == {"x": 1, "y": 0.5} | outside and "Rug" not in daemon.rows()
    assert daemon.asset(SMOKE)["duration"] == 2
    daemon.act("load-scene", path=OTHER, force=True).ok()
    assert list(daemon.rows()) == ["Crate", "Waiting"] and daemon.act("undo")["did"]


@linux_only
@pytest.mark.parametrize("room", [40_000, 100_000])
def test_a_migration_that_runs_out_of_space_keeps_the_old_state(serve, tmp_path, room):
    root = put_back("1-in-conflict", tmp_path / "stored")
    limit = launcher(f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, -1))")
    try:
        serve(root=root, launcher=limit).kill()
    except AssertionError as error:
        assert "did not start" in str(error)
    assert len(assert_all_is_back(serve(root=root))["conflicts"]) == 1


def test_an_event_that_cannot_be_replayed_is_never_dropped_unsaid(serve, tmp_path):
    root = put_back("1-after-a-save", tmp_path / "stored")
    with closing(sqlite3.connect(root / ".editor/recovery.db")) as db, db:
        redo = b'{"steps":[{"type":"redo"},{"type":"redo"},{"type":"redo"}]}'
        db.execute("INSERT INTO events (body) VALUES (?)", [redo])
    try:
        state = serve(root=root).state()
    except AssertionError as error:
        assert "did not start" in str(error)
    else:
        assert state["unsavedChanges"] or state["warnings"]
    assert any(redo in file.read_bytes() for file in root.glob(".editor/recovery*"))
