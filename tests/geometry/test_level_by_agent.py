"""An agent builds a small level from a kit with a few calls, and proves that it can be walked."""

import pytest

from tests.geometry.support import boxes_model
from tests.mcp_bridge.agents import python_agent
from tests.support import MAIN, scene, write

KIT = {
    "tile": [((-2, -0.5, -2), (4, 0.5, 4))],
    "fence": [((-2, 0, -0.1), (4, 2, 0.2))],
    # Its roots are under its pivot.
    "tree": [((-0.15, -0.4, -0.15), (0.3, 2.4, 0.3)), ((-0.6, 2, -0.6), (1.2, 2, 1.2))],
}
YARD = [[-1.5, -1.5], [13.5, -1.5], [13.5, 13.5], [-1.5, 13.5]]


@pytest.mark.slow
def test_a_kit_becomes_a_level_that_can_be_walked(serve, tmp_path):
    root = tmp_path / "game"
    write(root / MAIN, scene())
    for name, boxes in KIT.items():
        write(root / f"kit/{name}.glb", boxes_model(*boxes))
    serve(root=root)
    replies = []
    with python_agent(root) as agent:

        def call(tool, **arguments):
            replies.append(agent.ok(tool, **arguments))
            assert len(agent.content[0]["text"]) < 1000, tool
            return replies[-1]

        def place(model, **arguments):
            return call("place", prefabs=[f"kit/{model}.prefab.json"], **arguments)["count"]

        def marker(name, x, z):
            return {"op": "addEntity", "name": name, "traits": {"Transform": {"x": x, "z": z}}}

        call("import_asset", path="kit", colliders=True)
        call(
            "mutate_scene",
            ops=[marker("Ground", 0, 0), marker("Spawn", 0, 0), marker("Goal", 0, 12)],
        )
        assert place("tile", parent="Ground", grid={"origin": [0, 0], "count": [4, 4]}) == 16
        assert place("fence", on="Ground", along={"points": YARD, "closed": True}) == 16
        assert place("fence", on="Ground", along={"points": [[-1.3, 6], [10, 6]]}) == 3
        grove = {"polygon": [[2, 0], [12, 0], [12, 12], [2, 12]], "count": 8}
        assert place("tree", on="Ground", scatter=grove, randomTurn=True) == 8

        walk = call("walk", **{"from": "Spawn", "to": "Goal"})
        assert (walk["reachable"], walk["against"]) == (True, "colliders")
        assert 23.5 < walk["length"] < 27
        place("fence", name="Gate", on="Ground", along={"points": [[10, 6], [13.3, 6]]})
        shut = call("walk", **{"from": "Spawn", "to": "Goal"})
        assert (shut["reachable"], shut["blockedBy"]["name"]) == (False, "fence 17")

        problems = agent.ok("check_scene")["problems"]
        assert [row for row in problems if "fence" not in row["name"]] == []
