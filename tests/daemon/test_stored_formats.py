"""Each file in `formats/` is a project as a release left it. Add one for each new format."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from editor_backend.store.database import FORMAT_VERSION
from tests.support import add, write


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_state_stored_by_every_release_opens_whole(serve, tmp_path, version):
    stored = json.loads((Path(__file__).parent / f"formats/{version}.json").read_bytes())
    root = tmp_path / "stored"
    for name, text in stored["files"].items():
        write(root / name, text.encode())
    (root / ".editor").mkdir()
    for name, statements in stored["databases"].items():
        with closing(sqlite3.connect(root / ".editor" / name)) as db:
            db.executescript("\n".join(statements))

    daemon = serve(root=root)
    state = daemon.state()
    assert (state["warnings"], state["persistenceMode"], state["selection"]) == (
        [],
        "manual",
        ["g-rug"],
    )
    assert (state["dirtyAssetPaths"], state["unsavedScenes"]) == (
        ["/fx/smoke.particle.json"],
        ["/other.scene.json"],
    )
    assert [(conflict["live"], conflict["disk"]) for conflict in state["conflicts"]] == [(5, 6)]
    assert daemon.mutate(add("Rug"), requestId="r").ok()["repeated"]
    assert daemon.act("redo").ok()["label"] == "Add Mat"
    assert [daemon.act("undo")["did"] for _ in range(5)] == [True] * 4 + [False]
    assert not any(daemon.get("diff", **{"from": "kept"})["diff"]["counts"].values())
    daemon.act("load-scene", path="other.scene.json", force=True).ok()
    assert list(daemon.rows()) == ["Crate", "Waiting"]
