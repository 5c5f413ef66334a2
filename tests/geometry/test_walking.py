"""Who gets where: through gaps, over steps and slopes, and through the sample house."""

import math
import shutil
from itertools import pairwise

import pytest
import shapely
from pytest import approx

from editor_backend.cli.init import sample_folder
from editor_backend.errors import Refusal
from editor_backend.geometry.walking.footholds import Walker
from editor_backend.geometry.walking.walk import walk
from tests.geometry.support import shape
from tests.support import add

PERSON = Walker(0.3, 1.8, 0.35, 1.03)


def block(name, x0, y0, z0, x1, y1, z1):
    centre = {"x": (x0 + x1) / 2, "y": (y0 + y1) / 2, "z": (z0 + z1) / 2}
    return shape(name, **centre, sx=x1 - x0, sy=y1 - y0, sz=z1 - z0)


FLOOR = block("Floor", -3, -1, -2, 3, 0, 2)


def cross(project, *rows, start=(-2, 0, 0), to=(2, 0, 0), walker=PERSON, is_late=lambda: False):
    return walk(project.indexed(*rows), (start, to), walker, is_late)


def why_not(reply):
    assert not reply["reachable"]
    return reply["reason"], reply["blockedBy"] and reply["blockedBy"]["name"]


def test_open_ground_is_crossed_in_a_straight_line(project):
    reply = cross(project, FLOOR, start=(-2, 1, -1.5), to=(2, 0, 1.5))
    assert reply == {"reachable": True, "path": [[-2, 0, -1.5], [2, 0, 1.5]], "length": 5}


@pytest.mark.parametrize("shift", [0, 0.013, 0.07])
@pytest.mark.parametrize(("gap", "passes"), [(0.5, False), (0.54, False), (0.66, True)])
def test_a_gap_must_be_as_wide_as_the_walker(project, gap, passes, shift):
    walls = block("A", 0, 0, -2, 0.02, 3, 1 + shift), block("B", 0, 0, 1 + shift + gap, 0.02, 3, 2)
    reply = cross(project, FLOOR, *walls)
    assert reply["reachable"] == passes
    if passes:
        line = shapely.LineString([point[::2] for point in reply["path"]])
        assert line.distance(shapely.Point(0, 1 + shift)) > 0.25
        assert reply["length"] == approx(4.85, abs=0.2)
    else:
        assert why_not(reply) == ("obstacle", "A")
        assert reply["nearest"] == approx([-0.3, 0, 0], abs=0.051)


@pytest.mark.parametrize(
    ("obstacle", "expected"),
    [
        ((0, 0, -2, 1, 0.35, 2), None),
        ((0, 0, -2, 1, 0.37, 2), ("obstacle", "It")),
        ((0, 0, -2, 0.02, 0.45, 2), ("obstacle", "It")),
        ((0, 1.81, -2, 1, 2, 2), None),
        ((0, 1.78, -2, 1, 2, 2), ("obstacle", "It")),
    ],
)
def test_steps_and_lintels(project, obstacle, expected):
    reply = cross(project, FLOOR, block("It", *obstacle))
    assert (None if reply["reachable"] else why_not(reply)) == expected


def test_a_crack_is_stepped_over_and_a_pit_is_not(project):
    def across(width):
        return cross(project, block("A", -3, -1, -2, 0, 0, 2), block("B", width, -1, -2, 3, 0, 2))

    assert across(0.1)["path"] == [[-2, 0, 0], [2, 0, 0]]
    assert why_not(across(0.5)) == ("gap", None)


@pytest.mark.parametrize(
    ("degrees", "step", "passes"), [(40, 0.35, True), (40, 0, True), (52, 0.35, False)]
)
def test_a_ramp_is_climbed_up_to_the_slope(project, degrees, step, passes):
    angle = math.radians(degrees)
    top = 2 * math.tan(angle)
    ramp = shape("Ramp", y=top / 2, sx=2 / math.cos(angle), sy=0.001, sz=4, rz=angle)
    deck = block("Deck", 1, top - 0.1, -2, 3, top, 2)
    floor = block("Floor", -3, -1, -2, -1, 0, 2)
    reply = cross(project, floor, ramp, deck, to=(2, top, 0), walker=PERSON._replace(step=step))
    assert reply["reachable"] if passes else why_not(reply) == ("slope", "Ramp")


def test_ends_in_the_void_in_a_rock_and_overhead(project):
    rock = block("Rock", 1, 0, -1, 3, 3, 1)
    assert why_not(cross(project, FLOOR, start=(9, 0, 0))) == ("start", None)
    assert why_not(cross(project, FLOOR, to=(9, 0, 0))) == ("gap", None)
    assert why_not(cross(project, FLOOR, to=(2, 5, 0))) == ("height", None)
    assert why_not(cross(project, FLOOR, rock)) == ("obstacle", "Rock")
    assert cross(project, FLOOR, rock, to="Rock")["reachable"]
    assert cross(project, FLOOR, block("Pole", 1.95, 0, -0.05, 2.05, 3, 0.05))["reachable"]
    pane = block("Pane", 1.9, 0, -2, 1.94, 3, 2)
    assert why_not(cross(project, FLOOR, pane)) == ("obstacle", "Pane")


def test_a_search_on_endless_ground_ends(project):
    plain = block("Plain", -5000, -1, -5000, 5000, 0, 5000)
    sides = (1, -1, 1.1, 1), (3, -1, 3.1, 1), (1, -1, 3, -0.9), (1, 1, 3, 1.1)
    pen = [block(f"Side {n}", x0, 0, z0, x1, 2, z1) for n, (x0, z0, x1, z1) in enumerate(sides)]
    assert not cross(project, plain, *pen)["reachable"]
    with pytest.raises(Refusal, match="isn't known"):
        cross(project, plain, to=(900, 0, 0), is_late=lambda: True)


@pytest.mark.parametrize("kind", ["l", "u"])
def test_a_turning_stair_leads_upstairs(daemon, kind):
    floor = {"Slab": {"polygon": [[20, 0], [28, 0], [28, 8], [20, 8]]}}
    stair = {"kind": "stair", "shape": kind, "start": [22, 4], "end": [24, 4]}
    daemon.mutate(
        add("Upstairs", "Building", Level={"level": 1}, Transform={"y": 2.5}),
        add("Below", "Level", **floor),
        add("Above", "Upstairs", **floor),
    ).ok()
    ends = {"from": "21,0,1", "to": "27,2.5,1"}
    assert why_not(daemon.get("walk", **ends).ok()) == ("height", None)
    daemon.act("create-entity", spec=stair, parentGuid="g-level").ok()
    assert daemon.get("walk", **ends).ok()["reachable"]


@pytest.mark.slow
def test_the_sample_house_is_walked_through_its_doors_and_up_its_stair(serve, tmp_path):
    daemon = serve(root=shutil.copytree(sample_folder(), tmp_path / "samples"))
    reply = daemon.get("walk", **{"from": "0.5,0,6", "to": "Studio"}).ok()
    assert (reply["reachable"], reply["against"], reply["path"][-1][1]) == (True, "shapes", 3)
    legs = [shapely.LineString([a[::2], b[::2]]) for a, b in pairwise(reply["path"])]
    front_door, stair = shapely.box(0, 2.99, 1, 3.01), shapely.box(-2.6, 2, -2.4, 2.9)
    assert all(any(leg.intersects(way) for leg in legs) for way in (front_door, stair))
    indoors = {"from": "Kitchen", "to": "Bathroom"}
    assert daemon.get("walk", **indoors).ok()["reachable"]
    assert not daemon.get("walk", **indoors, radius=0.42).ok()["reachable"]
    daemon.get("walk", **{"from": "1,2", "to": "Studio"}).refused("invalid_request")
    daemon.get("walk", **{"from": "Nobody", "to": "Studio"}).refused("entity_not_found")
