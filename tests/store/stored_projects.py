"""Records projects as a killed daemon of this version leaves them, and puts them back.

python -m tests.store.stored_projects tests/store/formats
"""

import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from editor_backend.store.recovery.log_file import FORMAT_VERSION
from tests.support import (
    MAIN,
    OTHER,
    SMOKE,
    SPIN,
    Daemon,
    add,
    project_files,
    set_trait,
    write,
    write_project,
)


def after_a_save(daemon):
    """The log holds a snapshot, then a save, and then edits that build on the save."""
    daemon.start("--mode", "manual", "--scene", OTHER).mutate(add("Waiting")).ok()
    daemon.crash_and_restart("--scene", MAIN)
    daemon.mutate(add("Rug"), requestId="r", actor="ann").ok()
    daemon.act("checkpoint", name="kept").ok()
    assert daemon.act("save-all").ok()["saved"]
    daemon.act("particle-set", path=SMOKE, **{"def": {"name": "Smoke", "duration": 9}}).ok()
    daemon.act("anim-set-clip", clipPath=SPIN, clip={"duration": 9, "tracks": []}).ok()
    write(daemon.root / SPIN, daemon.stored(SPIN) | {"name": "Theirs"})
    daemon.mutate(set_trait("Table", x=5)).ok()
    leave_a_redo(daemon)


def in_conflict(daemon):
    after_a_save(daemon)
    document = daemon.stored()
    document["entities"][5]["traits"]["Transform"] |= {"x": 6, "z": 7}
    write(daemon.root / MAIN, document)
    leave_a_redo(daemon)


def leave_a_redo(daemon):
    daemon.mutate(add("Mat")).ok()
    daemon.act("undo").ok()
    daemon.act("set-selection", guid="g-rug").ok()


def record(scenario):
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(write_project(Path(folder)))
        try:
            scenario(daemon)
        finally:
            daemon.kill()
        files = {name: text.decode() for name, text in project_files(daemon.root).items()}
        databases = {}
        for file in sorted(daemon.root.glob(".editor/*.db")):
            with closing(sqlite3.connect(file)) as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                databases[file.name] = [*db.iterdump(), f"PRAGMA user_version = {version};"]
    return {"files": dict(sorted(files.items())), "databases": databases}


def put_back(name, root):
    stored = json.loads((Path(__file__).parent / f"formats/{name}.json").read_bytes())
    for path, text in stored["files"].items():
        write(root / path, text.encode())
    (root / ".editor").mkdir(exist_ok=True)
    for database, statements in stored["databases"].items():
        with closing(sqlite3.connect(root / ".editor" / database)) as db:
            db.executescript("\n".join(["PRAGMA journal_mode = WAL;", *statements]))
    return root


if __name__ == "__main__":
    for scenario in (after_a_save, in_conflict):
        name = f"{FORMAT_VERSION}-{scenario.__name__.replace('_', '-')}.json"
        write(Path(sys.argv[1], name), record(scenario))
