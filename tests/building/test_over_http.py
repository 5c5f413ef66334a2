"""A house through a real daemon, on both routes."""

import subprocess
import sys

import aiohttp
import pytest

from tests.building.support import box, change, make, remove, room, wall
from tests.support import MAIN, entity, scene, write

PLOT = (
    entity("Site", Site={}),
    entity("Building", "Site", Building={}),
    entity("Level", "Building", Level={}),
)


@pytest.mark.parametrize("path", [MAIN, "other.scene.json"], ids=["live", "file"])
def test_the_rules_and_the_measures_hold_on_each_route(root, serve, path):
    write(root / path, scene(*PLOT, id="s-plot"))
    daemon = serve()

    def do(*ops):
        return daemon.mutate(*ops, path=path)

    built = do(
        room("A", box(0, 0, 4, 3), thickness=0.3),
        room("B", box(4, 0, 7, 3)),
        make("door", "Door", "A Wall 1"),
    ).ok()
    assert (built["route"], built["warnings"]) == ("live" if path == MAIN else "file", [])
    side = daemon.get("measure", guid="A Wall 1", scenePath=path).ok()
    assert (side["length"], side["area"], side["volume"]) == (4, 8.11, 2.404875)
    assert "0.6 to 1.1" in do(make("door", "Second", "A Wall 1")).refused("invalid_op")["error"]
    do(change("B", "Zone", polygon=box(4, 0, 8, 3)), remove("A")).ok()
    level = daemon.get("measure", guid="g-level", scenePath=path).ok()
    assert level["area"] == 12 and [zone["name"] for zone in level["zones"]] == ["B"]
    assert sum("Wall" in row["traits"] for row in daemon.stored(path)["entities"]) == 4
    assert daemon.get("measure", guid="Door", scenePath=path)["code"] == "entity_not_found"


def test_a_plan_that_follows_edits_is_the_one_that_a_new_daemon_draws(root, serve):
    write(root / MAIN, scene(*PLOT))
    daemon, plans = serve(), []
    for ops in (
        [room("A", box(0, 0, 4, 3)), room("B", box(4, 0, 7, 3)), make("door", "Door", "A Wall 2")],
        [make("zone", "Rug", polygon=box(1, 1, 2, 2))],
        [change("A Wall 2", "Wall", thickness=0.4)],
        [change("B Wall 2", "Wall", curve=0.5)],
        [change("Door", "Door", at=1)],
    ):
        daemon.mutate(*ops).ok()
        plans.append(daemon.get("paper", format="svg").ok()["text"])
    assert len(set(plans)) == 5
    assert daemon.crash_and_restart().get("paper", format="svg").ok()["text"] == plans[-1]


def test_each_new_element_is_content_to_the_wipe_guard(root, serve):
    write(root / MAIN, scene(*PLOT))
    daemon = serve()
    for kind, spec in {
        "slab": {"polygon": box(0, 0, 4, 3)},
        "roof": {"polygon": box(0, 0, 4, 3)},
        "stair": {"start": [0, 0], "end": [3, 0]},
    }.items():
        daemon.mutate(make(kind, "Only", **spec)).ok()
        daemon.mutate(remove("Only")).refused("scene_wipe_blocked")
        daemon.act("undo").ok()


async def test_a_watcher_gets_the_shape_of_a_wall_that_a_door_was_cut_into(manual):
    manual.mutate(wall("W", [0, 9], [4, 9])).ok()
    async with aiohttp.ClientSession() as http:
        socket = await http.ws_connect(f"{manual.url}/ws/watch?resolved=1")
        await socket.receive_json(timeout=20)
        manual.mutate(make("door", "D", "W")).ok()
        while (message := await socket.receive_json(timeout=20))["type"] != "change":
            pass
    parts = {row["name"]: row["shape"]["parts"] for row in message["upsert"]}
    assert 2.1 in parts["W"][0]["positions"][1::3]
    assert [part["role"] for part in parts["D"]] == ["frame", "leaf"]


def test_a_plain_edit_loads_no_geometry_library():
    script = """
import sys
from renderer_stub.edits import edit_scene
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
spec = {"kind": "wall", "start": [0, 0], "end": [4, 0]}
edit_scene(Scene(), Library(), "create-entity", {"spec": spec})
print({"numpy", "manifold3d", "shapely"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
