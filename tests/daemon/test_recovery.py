"""Crashes, restarts, retries and disks that refuse."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.exchange.test_over_http import upload
from tests.forking import CAN_FORK
from tests.geometry.support import table_model
from tests.support import MAIN, add, project_files, remove, set_trait, write

# Runs the real daemon, but `os.replace` obeys a file that the test writes.
FAULTY_RENAME = """
import errno, os, pathlib, sys
from editor_backend.cli import main
rename, order = os.replace, pathlib.Path(sys.argv[2]).parent / "fault"
def replace(source, target):
    fault = order.read_text() if order.exists() and str(target).endswith(".scene.json") else ""
    if fault == "fail":
        raise OSError(errno.EIO, "Input/output error")
    if fault != "die before":
        rename(source, target)
    if fault:
        order.unlink()
        os._exit(9)
os.replace = replace
main()
"""


def test_everything_comes_back_after_each_kind_of_kill(manual):
    manual.mutate(add("Rug"))
    manual.act("particle-set", path="fx/smoke.particle.json", **{"def": {"duration": 9}})
    manual.mutate(add("Mat"))
    manual.act("undo")

    def everything():
        state = manual.state()
        return (
            state | {"viewerUrl": ""},
            manual.rows(),
            project_files(manual.root),
        )

    before = everything()
    for kill in (
        lambda: manual.crash_and_restart("--port", "0"),
        lambda: (manual.stop(), manual.start("--port", "0")),
    ):
        kill()
        assert everything() == before
    assert manual.act("redo").ok()["route"] == "live" and "Mat" in manual.rows()
    assert [manual.act("undo")["did"] for _ in range(4)] == [True, True, True, False]
    manual.stop()
    assert manual.start("--port", "0").state()["persistenceMode"] == "auto"


@pytest.mark.skipif(not CAN_FORK, reason="the daemon must inherit the fatal rename")
@pytest.mark.parametrize("target", ["renames.json", "trash"])
def test_a_kill_leaves_no_temporary_file_in_the_state_folder(serve, root, monkeypatch, target):
    def replace(source, to, rename=os.replace):
        if target in Path(to).parts:
            os.kill(os.getpid(), signal.SIGKILL)
        rename(source, to)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        daemon = serve()
    with pytest.raises(OSError):
        for model in (table_model(), table_model() + b"    "):
            upload(daemon, "table.glb", model, overwrite=1).ok()
    assert daemon.process.wait() == -signal.SIGKILL
    assert list((root / ".editor").rglob("*.editor-tmp"))
    daemon.start()
    assert not list(root.rglob("*.editor-tmp"))


def test_unsaved_work_waits_for_its_scene_and_is_merged_with_what_happened_meanwhile(manual):
    manual.mutate(set_trait("Table", z=4))
    manual.crash_and_restart("--headless")
    assert manual.state()["unsavedScenes"] == [f"/{MAIN}"]
    assert "unsaved work" in manual.mutate(set_trait("Table", y=8)).ok()["warnings"][0]
    manual.crash_and_restart("--scene", "other.scene.json")
    assert manual.state()["unsavedScenes"] == [f"/{MAIN}"]
    manual.act("load-scene", path=MAIN).ok()
    assert manual.transform("Table") == {"x": 1, "y": 8, "z": 4}
    assert manual.state()["unsavedScenes"] == []


@pytest.mark.parametrize("fate", ["renamed", "deleted"])
def test_waiting_work_can_be_opened_and_saved_after_its_file_is_gone(manual, fate):
    manual.mutate(set_trait("Table", z=4))
    manual.crash_and_restart("--scene", "other.scene.json")
    if fate == "renamed":
        (manual.root / MAIN).rename(manual.root / "moved.scene.json")
    else:
        (manual.root / MAIN).unlink()
    manual.act("load-scene", path=MAIN).ok()
    assert manual.transform("Table")["z"] == 4
    assert manual.act("save-all").ok()["saved"]
    stored = manual.stored("moved.scene.json" if fate == "renamed" else MAIN)
    assert [e["traits"]["Transform"]["z"] for e in stored["entities"] if e["name"] == "Table"] == [
        4
    ]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["die before", "die after"])
@pytest.mark.parametrize("path", [MAIN, "other.scene.json"])
def test_a_retry_applies_once_whichever_side_of_the_rename_the_crash_was(serve, root, fault, path):
    daemon = serve(launcher=("-c", FAULTY_RENAME))
    (root.parent / "fault").write_text(fault)
    call = {"ops": [{"op": "addEntity", "name": "Once"}], "path": path, "requestId": "r"}
    with pytest.raises(ConnectionError):
        daemon.post("scene-mutate", **call)
    daemon.crash_and_restart()
    first, again = (
        daemon.post("scene-mutate", **call).ok(),
        daemon.post("scene-mutate", **call).ok(),
    )
    assert first["saved"] and again["saved"] and first["created"] == again["created"]
    assert [entity["name"] for entity in daemon.stored(path)["entities"]].count("Once") == 1
    assert not list(root.glob("*.editor-tmp"))
    daemon.post("scene-mutate", **call | {"ops": []}).refused("invalid_request")


def test_a_failing_rename_leaves_the_file_whole_and_the_edit_live(serve, root):
    daemon, before = serve(launcher=("-c", FAULTY_RENAME)), project_files(root)
    (root.parent / "fault").write_text("fail")
    daemon.mutate(add("Rug"), requestId="live").refused("save_failed", applied=True)
    daemon.mutate(add("Rug"), path="other.scene.json", requestId="file").refused("save_failed")
    assert project_files(root) == before and "Rug" not in daemon.rows(path="other.scene.json")
    (root.parent / "fault").unlink()
    assert daemon.mutate(add("Rug"), requestId="live").ok()["saved"]
    assert daemon.mutate(add("Rug"), path="other.scene.json", requestId="file").ok()["saved"]
    assert daemon.stored() == daemon.document()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit to stand in for a full disk")
def test_a_full_disk_fails_the_save_and_the_log_and_hides_neither(daemon):
    before, process = project_files(daemon.root), psutil.Process(daemon.process.pid)
    process.rlimit(psutil.RLIMIT_FSIZE, (100, psutil.RLIM_INFINITY))
    reply = daemon.mutate(add("Rug")).refused("save_failed", applied=True)
    assert "recovery log can't be written" in reply["warnings"][0] == daemon.state()["warnings"][0]
    assert project_files(daemon.root) == before
    process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    assert daemon.mutate(add("Mat"), save=False).ok()["warnings"] == []
    assert {"Rug", "Mat"} <= daemon.crash_and_restart().rows().keys()
    assert daemon.act("save-all").ok()["saved"] and daemon.stored() == daemon.document()


def test_a_damaged_log_is_set_aside_and_a_later_format_is_left_alone(manual):
    manual.act("checkpoint", name="kept")
    manual.stop()
    log = manual.root / ".editor/recovery.db"
    log.write_bytes(b"not a database" * 100)
    assert "damaged" in manual.start().state()["warnings"][0]
    assert list(log.parent.glob("recovery.damaged-*")) and manual.get("checkpoints")["checkpoints"]
    manual.stop()
    with closing(sqlite3.connect(log)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "later release" in run_serve(manual.root).stderr and log.exists()


def test_the_log_does_not_grow_with_a_long_run_of_edits(manual):
    def edit(count):
        for n in range(count):
            manual.mutate(set_trait("Table", "Loot", note=f"{n}" * 100_000), coalesceKey="k").ok()
            manual.act("undo")
        with closing(sqlite3.connect(manual.root / ".editor/recovery.db")) as db:
            return db.execute("SELECT total(length(body)) FROM events").fetchone()[0]

    assert edit(60) < 4_000_000  # of 22 MB written
    assert manual.crash_and_restart().act("redo")["did"]


def test_a_stalled_renderer_never_causes_a_write_and_a_retry_applies_once(serve, root):
    (root / "editor.toml").write_text("renderer_timeout = 2")
    daemon, before = serve().connect_renderer(), project_files(root)
    renderer = psutil.Process(daemon.renderer.pid)
    call = {"ops": [{"op": "addEntity", "name": "Once"}], "requestId": "r"}
    renderer.suspend()
    daemon.post("scene-mutate", **call).refused("renderer_timeout", applied=None)
    assert project_files(root) == before and not daemon.state()["unsavedChanges"]
    renderer.resume()
    daemon.post("scene-mutate", **call).ok()
    daemon.mutate(set_trait("Once", x=1)).ok()
    assert len(daemon.stored()["entities"]) == 8


def run_serve(*arguments):
    command = [sys.executable, "-m", "editor_backend", "serve", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode and "Traceback" not in result.stderr
    return result


@pytest.mark.slow
def test_one_process_serves_a_root(daemon, tmp_path):
    assert daemon.url in run_serve(daemon.root).stderr
    assert "--port 0" in run_serve(tmp_path, "--port", str(daemon.port)).stderr
    assert "--token" in run_serve(tmp_path, "--host", "0.0.0.0").stderr
    assert os.stat(daemon.root / ".editor").st_mode & 0o077 == 0
    assert psutil.Process(daemon.process.pid).children() == []
    daemon.kill()
    daemon.start().process.send_signal(signal.SIGINT)
    assert daemon.process.wait(20) == 0 and not (daemon.root / ".editor/daemon.json").exists()


def test_a_repeat_never_claims_a_save_of_what_was_taken_back(manual):
    original = manual.read()
    write(manual.root / MAIN, b"{")
    manual.mutate(add("Rug"), save=True, requestId="r").refused("unreadable_file", applied=True)
    write(manual.root / MAIN, original)
    manual.act("revert-scene").ok()
    manual.mutate(remove("Kitchen"), source="human")
    assert not manual.mutate(add("Rug"), save=True, requestId="r").ok()["saved"]
    for _ in range(2):
        manual.act("save-all", requestId="s").refused("scene_wipe_blocked", applied=True)
    assert manual.read() == original


def test_damage_in_a_page_that_recovery_does_not_need_is_found_too(daemon):
    daemon.mutate(add("Rug"), requestId="r").ok()
    daemon.stop()
    log = daemon.root / ".editor/recovery.db"
    with closing(sqlite3.connect(log)) as db:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = db.execute(query, ["requests"]).fetchone()
    with open(log, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "damaged" in daemon.start().state()["warnings"][0]
