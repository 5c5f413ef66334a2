"""An L-shaped house of two storeys is built, renovated in two proposals and printed, by MCP."""

import csv
import io
from xml.etree import ElementTree

import ezdxf
import pytest

from tests.building.support import make
from tests.mcp_bridge.agents import python_agent
from tests.support import MAIN, entity, scene, write

L_SHAPE = [[0, 0], [10, 0], [10, 4], [6, 4], [6, 9], [0, 9]]


def split(room, start, end, name):
    return {"op": "splitRoom", "entity": room, "start": start, "end": end, "name": name}


def wall_at(agent, x, y, z):
    """The wall that stands there, found as an agent would."""
    rows = agent.ok("get_scene_state", trait="Wall", near=f"{x},{y},{z}", radius=0.02)["entities"]
    (wall,) = rows
    return wall["guid"]


def net_areas(root, path):
    rows = csv.DictReader(io.StringIO((root / path).read_text("utf-8-sig")))
    return {row["name"]: float(row["netArea"]) for row in rows if row["kind"] == "room"}


@pytest.mark.slow
def test_an_agent_builds_renovates_and_prints_a_house(root, serve):
    write(root / MAIN, scene(entity("House", Building={}), entity("Ground", "House", Level={})))
    serve()
    with python_agent(root) as agent:
        agent.ok("upgrade_scene")
        ops = [
            make("room", "Hall", "Ground", polygon=L_SHAPE, thickness=0.3),
            split("Hall", [6, 4], [6, 0], "Kitchen") | {"thickness": 0.1},
            split("Hall", [0, 4], [6, 4], "Living") | {"thickness": 0.1},
            make("slab", "Floor", "Ground"),
            make("level", "Upper", "House"),
            make("room", "Landing", "Upper", polygon=L_SHAPE, thickness=0.3),
            split("Landing", [6, 4], [6, 0], "Bath") | {"thickness": 0.1},
            split("Landing", [0, 4], [6, 4], "Bedroom") | {"thickness": 0.1},
            make("slab", "Upper Floor", "Upper"),
            make("stair", "Stair", "Ground", start=[3, 1.7], end=[0.3, 1.7], shape="u"),
            make("roof", "Roof", "Upper", shape="hip"),
        ]
        assert agent.ok("mutate_scene", ops=ops)["warnings"] == []
        openings = [
            make("door", "Front Door", wall_at(agent, 4, 1, 0), at=4.2),
            make("window", "Garden Window", wall_at(agent, 3, 1, 9), width=2.4),
            make("window", "Kitchen Window", wall_at(agent, 10, 1, 2)),
            *(make("door", "Door", wall_at(agent, 6, y, 2)) for y in (1, 3.5)),
            *(make("door", "Door", wall_at(agent, 3, y, 4), at=4) for y in (1, 3.5)),
        ]
        agent.ok("mutate_scene", ops=openings)
        assert agent.ok("check_scene")["problems"] == []

        agent.ok("propose", name="Longer kitchen")
        east = [wall_at(agent, 10, y, 0.6) for y in (1, 3.5)]
        agent.ok("mutate_scene", ops=[{"op": "moveWall", "entity": w, "by": [1, 0]} for w in east])
        agent.ok("export_scene", to="offer.svg", only="Ground")
        agent.ok("propose", name="Study")
        agent.ok("mutate_scene", ops=[split("Bedroom", [2.5, 4], [2.5, 9], "Study")])
        (problem,) = agent.ok("check_scene")["problems"]
        assert (problem["kind"], problem["name"], problem["new"]) == ("no_door", "Study", True)
        agent.ok("mutate_scene", ops=[make("door", "Study Door", wall_at(agent, 2.5, 3.5, 6))])
        proposals = agent.ok("list_proposals")["proposals"]
        assert [proposal["conflicts"] for proposal in proposals] == [0, 0]
        for name in ("Longer kitchen", "Study"):
            agent.ok("settle_proposal", name=name, decision="accept")

        assert agent.ok("check_scene")["problems"] == []
        assert (
            agent.ok("get_scene_state", name="Roof", bounds=True)["entities"][0]["bounds"]["max"][0]
            > 11
        )
        for level in ("Ground", "Upper"):
            assert agent.ok("export_scene", to=f"{level}.svg", only=level)["scale"] == 50
        agent.ok("export_scene", to="Ground.dxf", only="Ground")
        agent.ok("export_scene", to="schedule.csv")

    assert net_areas(root, "schedule.csv") == {
        "Hall": pytest.approx(5.8 * 3.8, abs=0.02),
        "Kitchen": pytest.approx(4.8 * 3.7),
        "Living": pytest.approx(5.7 * 4.8, abs=0.02),
        "Landing": pytest.approx(5.8 * 3.8, abs=0.02),
        "Bath": pytest.approx(4.8 * 3.7),
        "Bedroom": pytest.approx(3.3 * 4.8, abs=0.02),
        "Study": pytest.approx(2.3 * 4.8),
    }
    for path in ("offer.svg", "Ground.svg"):
        words = set(ElementTree.parse(root / path).getroot().itertext())
        assert {"Kitchen", "17.76 m²", "11.30", "9.30", "0.30", "0.10", "UP"} <= words
    dimensions = ezdxf.readfile(root / "Ground.dxf").modelspace().query("DIMENSION")
    assert max(one.get_measurement() for one in dimensions) == pytest.approx(11.3)
