"""An import's files arrive together, whatever happens between two of them."""

import http.client
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.exchange.test_over_http import painted, tree, upload
from tests.faults.system import launcher
from tests.support import eventually, write

# While the file `fault` exists, the rename of the mesh file does what that says.
FAULTY = launcher("""
import os, pathlib, sys
rename, fault = os.replace, pathlib.Path(sys.argv[2]).parent / "fault"
def replace(source, target):
    if str(target).endswith(".mesh.json") and fault.exists():
        exec(fault.read_text())
    rename(source, target)
os.replace = replace
""")
# Working out an import waits for the file `go`.
SLOW = launcher("""
import pathlib, sys, time
from editor_backend.exchange import asset_import
work, folder = asset_import.import_file, pathlib.Path(sys.argv[2]).parent
def import_file(*arguments):
    fields = work(*arguments)
    (folder / "begun").touch()
    while not (folder / "go").exists():
        time.sleep(0.01)
    return fields
asset_import.import_file = import_file
""")


def test_a_failed_rename_takes_back_the_others_and_a_crash_is_completed(serve, tmp_path):
    daemon = serve("--headless", launcher=FAULTY)
    upload(daemon, "box.glb", painted(0.5)).ok()
    (daemon.root / "models/meshes/Body.mesh.json").unlink()
    before = tree(daemon.root)
    write(tmp_path / "fault", b"raise OSError(5, 'I/O error')")
    upload(daemon, "new.glb", painted(1), folder="a/b", requestId="r").refused("save_failed")
    upload(daemon, "box.glb", painted(1, 2), overwrite=1).refused("save_failed")
    assert tree(daemon.root) == before

    write(tmp_path / "fault", b"os._exit(9)")
    with pytest.raises(ConnectionError):
        upload(daemon, "new.glb", painted(1), folder="a/b", requestId="r")
    assert not (daemon.root / "a/b/new.prefab.json").exists()
    (tmp_path / "fault").unlink()
    daemon.crash_and_restart()
    reply = upload(daemon, "new.glb", painted(1), folder="a/b", requestId="r").ok()
    assert reply["repeated"]
    assert {f"/{name}" for name in tree(daemon.root)[0].keys() - before[0]} == set(reply["written"])
    assert daemon.post("import-asset", path="a/b/new.glb").ok()["written"] == []


def test_edits_go_on_during_an_import_and_hanging_up_writes_nothing(serve, tmp_path):
    daemon = serve(launcher=SLOW)
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port)
    connection.request("POST", "/api/upload-asset?name=gone.glb", painted(1))
    eventually((tmp_path / "begun").exists)
    connection.close()
    time.sleep(0.3)  # the daemon looks for callers that have gone ten times a second
    daemon.act("delete-entities", guid="g-chair").ok()
    (tmp_path / "go").touch()
    written = upload(daemon, "kept.glb", painted(1)).ok()["written"]
    found = (daemon.root / "models").rglob("*.*")
    assert {f"/{file.relative_to(daemon.root).as_posix()}" for file in found} == set(written)


def test_an_import_shares_no_file_that_was_deleted_while_it_was_worked_out(serve, tmp_path):
    daemon = serve(launcher=SLOW)
    (tmp_path / "go").touch()
    upload(daemon, "a.glb", painted(1)).ok()
    for name in ("go", "begun"):
        (tmp_path / name).unlink()
    with ThreadPoolExecutor() as thread:
        second = thread.submit(upload, daemon, "b.glb", painted(1))
        eventually((tmp_path / "begun").exists)
        daemon.post("delete-asset", path="models/a.glb").ok()
        (tmp_path / "go").touch()
    assert all((daemon.root / path[1:]).exists() for path in second.result().ok()["files"])


def test_a_model_s_move_is_taken_back_or_completed(serve, tmp_path):
    daemon = serve(launcher=FAULTY)
    upload(daemon, "box.glb", painted(0.5)).ok()
    before, move = tree(daemon.root), {"from": "models/box.glb", "to": "a/crate.glb"}
    write(tmp_path / "fault", b"raise OSError(5, 'I/O error')")
    daemon.post("move-file", **move).refused("save_failed")
    assert tree(daemon.root) == before
    for call, params, left in (("move-file", move, "a"), ("delete-asset", {"path": "a"}, None)):
        write(tmp_path / "fault", b"os._exit(9)")
        with pytest.raises(ConnectionError):
            daemon.post(call, **params)
        (tmp_path / "fault").unlink()
        daemon.crash_and_restart()
        folders = [name.partition("/")[0] for name in tree(daemon.root)[0]]
        assert (folders.count("models"), folders.count("a")) == (0, 7 if left else 0)
