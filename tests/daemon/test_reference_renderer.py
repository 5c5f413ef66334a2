"""`renderer_stub` on the documented protocol, beside what the daemon performs itself."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support import (
    LAMP,
    MAIN,
    OAK,
    OTHER,
    SMOKE,
    add,
    eventually,
    project_files,
    remove,
    set_trait,
    write_project,
)


def printed(daemon):
    lines = daemon.printed_by_renderer.read_text().splitlines()
    return [(line.partition(" ")[0], json.loads(line.partition(" ")[2])) for line in lines]


def test_the_daemon_is_one_process_and_carries_on_when_a_renderer_leaves(manual):
    state = manual.state()
    assert state["rendererConnected"] and state["renderer"] is None
    assert psutil.Process(manual.process.pid).children() == []
    manual.mutate(add("Before")).ok()
    manual.connect_renderer()
    assert manual.state()["renderer"] == {"name": "renderer_stub", "scenePath": f"/{MAIN}"}
    manual.mutate(add("During", "Before")).ok()
    manual.act("particle-set", path=SMOKE, **{"def": {"duration": 3}}).ok()
    manual.act("open-document", path=OTHER).ok()
    manual.mutate(add("Beside"), scenePath=OTHER).ok()
    manual.act("close-document", path=MAIN, force=True).refused("in_use")
    (_, ops), (action, params) = printed(manual)
    assert ops == {"ops": [add("During", "Before")], "scenePath": f"/{MAIN}"}
    assert (action, params["_persistenceMode"]) == ("particle-set", "manual")
    manual.kill_renderer()
    eventually(lambda: manual.state()["renderer"] is None)
    assert manual.mutate(set_trait("During", x=1)).ok()["route"] == "live"
    labels = [manual.act("undo", scenePath=MAIN).ok()["label"] for _ in range(3)]
    assert labels == ["Set Transform of During", "Add During", "Add Before"]


def test_both_performers_write_the_same_bytes(serve, tmp_path):
    lamp = {"op": "instantiatePrefab", "prefab": LAMP, "name": "Lamp"}
    results = []
    for name in ("daemon", "renderer"):
        daemon, seen = serve(root=write_project(tmp_path / name)), []
        if name == "renderer":
            daemon.connect_renderer()
        daemon.mutate(remove("Table"), add("Rug", "Kitchen")).ok()
        for x in (1, 2):
            daemon.mutate(set_trait("Rug", x=x), coalesceKey="drag").ok()
        daemon.act("asset-patch", path=OAK, patch={"color": 1}).ok()
        for action in ["undo"] * 4 + ["redo"] * 4:
            seen.append((daemon.act(action).ok()["did"], project_files(daemon.root)))
        daemon.mutate(lamp, set_trait({"instance": "Lamp", "member": "Bulb"}, y=5)).ok()
        results.append((seen, daemon.transform("Bulb", members=1)))
    assert results[0] == results[1]
    assert [action for action, _ in printed(daemon)].count("undo") == 2


def test_other_documents_and_proposals_work_while_the_renderer_stalls(daemon):
    daemon.connect_renderer().renderer.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as pool:
        try:
            stalled = pool.submit(daemon.mutate, add("Slow"))
            daemon.act("propose", name="Idea").ok()
            daemon.mutate(add("Proposed"), proposal="Idea").ok()
            assert daemon.mutate(add("Filed"), scenePath=OTHER).ok()["saved"]
            assert not stalled.done()
        finally:
            daemon.renderer.send_signal(signal.SIGCONT)
    assert stalled.result().ok()["saved"]
    daemon.act("accept-proposal", name="Idea").ok()
    assert daemon.mutate(set_trait("Proposed", x=1)).ok()["saved"]
    assert {"Slow", "Proposed"} <= daemon.rows().keys()
