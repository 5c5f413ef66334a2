"""Small projects for the tests of the clients, which start daemons of their own accord."""

import json
import os
import sys
from contextlib import contextmanager, suppress

import psutil

from editor_backend.launch import is_served
from tests.support import entity, eventually, scene, write

COMMAND = [sys.executable, "-P", "-m", "editor_backend"]
REQUIRE_ALL = os.environ.get("EDITOR_BACKEND_REQUIRE_ALL") == "1"


def write_scene(file, names, **traits):
    write(file, scene(*(entity(name, **traits) for name in names), id=f"s-{file.name}"))


def stored(file):
    """Each entity's traits, by its name."""
    return {row["name"]: row["traits"] for row in json.loads(file.read_bytes())["entities"]}


def daemon_of(root):
    return psutil.Process(json.loads((root / ".editor" / "daemon.json").read_bytes())["pid"])


def kill_daemon(root):
    """Ends the daemon that a test's client started on this root, as a crash would."""
    with suppress(FileNotFoundError, ValueError, TypeError, KeyError, psutil.NoSuchProcess):
        daemon = daemon_of(root)
        if str(root) in daemon.cmdline():
            for process in (daemon, *daemon.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            eventually(lambda: not is_served(root))


@contextmanager
def small_project(root):
    write_scene(root / "main.scene.json", ["Box", "Ball"])
    write_scene(root / "levels" / "two.scene.json", ["Box", "Cone"])
    try:
        yield root.resolve()
    finally:
        kill_daemon(root.resolve())
