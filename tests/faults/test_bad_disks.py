"""A full disk and missing permissions: nothing is lost unsaid, and the advice works."""

import subprocess
import sys
import time

import pytest

from tests.faults.system import UNPRIVILEGED, full_disk, launcher, linux_only
from tests.support import MAIN, add, eventually

pytestmark = linux_only


def last_words(daemon):
    daemon.process.wait(30)
    return daemon.process.stderr.read().decode()


def test_stop_is_refused_while_an_edit_is_stored_nowhere(manual):
    with full_disk(manual):
        assert manual.mutate(add("Rug")).ok()["warnings"]
        manual.post("stop").refused("save_failed")
        assert "Rug" in manual.rows()
    manual.post("stop").ok()
    assert manual.process.wait(30) == 0 and "Rug" in manual.start().rows()


@pytest.mark.parametrize("how", ["force", "signal"])
def test_a_stop_that_loses_an_edit_says_so(serve, how):
    daemon = serve("--mode", "manual", stderr=subprocess.PIPE)
    with full_disk(daemon):
        daemon.mutate(add("Rug")).ok()
        if how == "force":
            daemon.post("stop", force=True).ok()
        else:
            daemon.process.terminate()
        said = last_words(daemon)
    assert "lost" in said and MAIN in said and "Traceback" not in said


def test_the_log_is_written_once_there_is_space_again(manual):
    def log():
        return [file.read_bytes() for file in (manual.root / ".editor").glob("recovery.db*")]

    with full_disk(manual):
        manual.mutate(add("Rug")).ok()
        before = log()
    eventually(lambda: log() != before)  # with no call, which might itself be the retry
    eventually(lambda: not manual.state()["warnings"])
    assert "Rug" in manual.crash_and_restart().rows()


def test_a_repeat_says_how_the_log_stands_now(manual):
    with full_disk(manual):
        for name in ("Rug", "Rug", "Mat"):
            assert "recovery log" in manual.mutate(add(name), requestId=name).ok()["warnings"][0]
    assert manual.mutate(add("Mat"), requestId="Mat").ok()["warnings"] == []
    assert {"Rug", "Mat"} <= manual.crash_and_restart().rows().keys()


@pytest.mark.parametrize(("room", "served_before"), [(0, False), (0, True), (9000, False)])
def test_serve_on_a_full_disk_names_the_cause_or_serves(serve, root, room, served_before):
    if served_before:
        serve().stop()
    limit = launcher(f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, -1))")
    command = [sys.executable, "-B", *limit, "serve", root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        if started := process.stdout.readline():
            process.terminate()
        said = process.communicate(timeout=30)[1].decode()
    assert "Traceback" not in said and (started or (process.returncode and ".editor" in said))
    assert serve().state()["warnings"] == [] and (root / ".editor/.gitignore").read_text() == "*\n"


def test_a_signal_with_a_read_only_state_folder_ends_cleanly(serve):
    daemon = serve("--mode", "manual", launcher=UNPRIVILEGED, stderr=subprocess.PIPE)
    daemon.mutate(add("Rug")).ok()
    (daemon.root / ".editor").chmod(0o500)
    daemon.process.terminate()
    assert "Traceback" not in last_words(daemon)
    assert "Rug" in daemon.start().rows()


def test_a_read_only_log_is_not_blamed_on_a_full_disk(serve, root):
    serve().stop()
    (root / ".editor/recovery.db").chmod(0o444)
    command = [sys.executable, *UNPRIVILEGED, "serve", root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        if process.stdout.readline():
            time.sleep(0.2)
            process.terminate()
        said = process.communicate(timeout=30)[1].decode()
    assert "disk space" not in said and "Traceback" not in said
    assert "writable" in said


def test_advice_on_a_scene_that_may_not_be_read_works(serve):
    daemon = serve("--mode", "manual", launcher=UNPRIVILEGED)
    daemon.mutate(add("Rug")).ok()
    stored = daemon.read()
    (daemon.root / MAIN).chmod(0)
    error = daemon.act("save-all")["error"]
    assert "ermission" in error
    assert "overwrite" not in error or daemon.act("save-all", overwrite=True)["ok"]
    (daemon.root / MAIN).chmod(0o644)
    assert daemon.read() == stored or list((daemon.root / ".editor/trash").rglob(MAIN))
    assert daemon.act("save-all").ok()["saved"] and b"Rug" in daemon.read()
