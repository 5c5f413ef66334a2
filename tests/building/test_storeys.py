import math

import numpy as np
import pytest
from pytest import approx

from tests.building.support import Plot, box, change, make, room, wall

BOW_TIE, STREAK = [[0, 0], [4, 3], [4, 0], [0, 3]], [[0, 0], [1, 1], [2, 2]]
ELL = [[0, 0], [6, 0], [6, 2], [3, 2], [3, 4], [0, 4]]


def floors(plot, *names):
    return [plot[name]["Transform"].get("y", 0) for name in names]


def test_levels_stay_stacked():
    plot = Plot(make("level", "First", height=3), make("level", "Second"))
    plot.do(change("Level", "Level", height=4))
    assert floors(plot, "Level", "First", "Second") == [0, 4, 7]
    plot.do(
        {"op": "setTrait", "select": {"trait": "Level"}, "trait": "Level", "fields": {"height": 2}}
    )
    plot.do({"op": "duplicateEntity", "entity": "Level", "name": "Top"})
    assert floors(plot, "Level", "First", "Second", "Top") == [0, 2, 4, 6]
    assert plot["Top"]["Level"]["level"] == 3


def test_a_slab_hangs_from_its_level_and_has_holes():
    plot = Plot(make("level", "Up"), make("slab", "S", "Up", polygon=ELL, holes=[box(1, 1, 2, 2)]))
    assert plot.bounds("S") == (0, 2.3, 0, 6, 2.5, 4) and plot.solid("S").volume() == approx(3.4)
    assert [plot.measure("S")[name] for name in ("area", "perimeter", "volume")] == [17, 20, 3.4]


def test_a_stair_reaches_the_next_level_and_opens_its_slab_alone():
    plot = Plot(make("level", "Up"), make("level", "Attic"))
    plot.do(
        *(make("slab", f"{n} Slab", n, polygon=box(0, 0, 6, 4)) for n in ("Level", "Up", "Attic"))
    )
    assert plot.do(make("stair", "Stair", start=[1, 1], end=[5, 1])) == []
    assert plot.bounds("Stair") == (1, 0, 0.5, 5, 2.5, 1.5)
    assert plot.fills((4.9, 2.4, 1), "Stair") and not plot.fills((1.1, 0.3, 1), "Stair")
    assert [plot.measure(f"{n} Slab")["area"] for n in ("Level", "Up", "Attic")] == [24, 20, 24]
    plot.do(change("Level", "Level", height=3))
    assert plot.bounds("Stair") == (1, 0, 0.5, 5, 3, 1.5)
    plot.do(change("Stair", "Stair", height=1))
    assert plot.fills((3, 2.9, 1), "Up Slab")


@pytest.mark.parametrize("turn", [0, 0.5, 2])
@pytest.mark.parametrize(("shape", "rise"), [("gable", 2), ("hip", 2), ("shed", 4), ("flat", 0)])
def test_a_roof_closes_the_house_at_any_angle(shape, rise, turn):
    cos, sin = math.cos(turn), math.sin(turn)
    outline = [[x * cos - z * sin, x * sin + z * cos] for x, z in box(0, 0, 4, 8)][
        :: 1 if turn else -1
    ]
    plot = Plot(room("R", outline, height=3), make("slab", "Floor", polygon=outline))
    assert plot.do(make("roof", "Roof", polygon=outline, shape=shape, pitch=math.pi / 4)) == []
    top = plot.solid("Roof").bounding_box()[4]
    assert top == approx(
        3 + rise + (0.1 if shape == "flat" else 0.02**0.5) + 0.3 * (shape == "shed")
    )
    house = plot.solid("Roof", "Floor", *(f"R Wall {n}" for n in (1, 2, 3, 4)))
    x, z = plot.centre("Floor")
    outward = np.random.default_rng(1).normal(size=(300, 3)) * 1000
    assert all(house.ray_cast((x, 2.9, z), tuple(far)) for far in outward)
    assert plot.measure("Roof")["area"] == approx(4.6 * 8.6 * (2**0.5 if rise else 1))


def test_a_roof_follows_the_height_of_its_walls():
    plot = Plot(
        room("R", box(0, 0, 4, 3)), make("roof", "Roof", polygon=box(0, 0, 4, 3), shape="flat")
    )
    plot.do(change("Level", "Level", height=3))
    assert plot.bounds("Roof") == (-0.3, 3, -0.3, 4.3, 3.1, 3.3)


def test_a_roof_on_absurd_walls_stops_nothing():
    plot = Plot(room("R", box(0, 0, 4, 4)), make("roof", "Roof", polygon=box(0, 0, 4, 4)))
    plot.hold("R Wall 1", "Transform", y=1e300)
    assert plot.shape("Roof") is not None and plot.measure("Roof")["perimeter"] == 16


def test_what_cannot_be_built_is_refused():
    plot = Plot()
    assert "radians" in plot.refused(make("roof", "R", polygon=box(0, 0, 4, 3), pitch=30))
    assert "'gable'" in plot.refused(make("roof", "R", polygon=box(0, 0, 4, 3), shape="dome"))
    assert "crosses itself" in plot.refused(make("slab", "S", polygon=BOW_TIE))
    assert "holes[0] has no area" in plot.refused(make("slab", "S", polygon=ELL, holes=[STREAK]))
    assert "above 0" in plot.refused(make("slab", "S", polygon=ELL, thickness=0))
    assert "needs a polygon" in plot.refused(make("slab", "S"))
    assert "differ" in plot.refused(make("stair", "S", start=[1, 1], end=[1, 1]))
    assert "differ" in plot.refused(wall("W", [1, 1], [1, 1]))
    assert "needs a polygon" in plot.refused(make("room", "R"))
    assert plot.do(make("roof", "R", polygon=ELL, shape="shed")) == []


@pytest.mark.parametrize(
    ("op", "word"),
    [
        (make("zone", "X", polygon=BOW_TIE), "crosses itself"),
        (make("room", "X", polygon=STREAK), "no area"),
    ],
)
def test_the_older_kinds_accept_it_with_a_warning(op, word):
    plot = Plot()
    assert word in plot.do(op)[0] and word in plot.faults()[0]
    assert plot.shape("X") is not None and plot.measure("X")["name"] == "X"


@pytest.mark.parametrize(
    ("fields", "word"),
    [({"thickness": 0}, "thickness"), ({"height": -1}, "height"), ({"end": [1e300, 0]}, "end")],
)
def test_a_senseless_wall_is_refused_but_may_be_in_a_file(fields, word):
    plot = Plot(wall("X", [0, 0], [1, 0]))
    assert word in plot.refused(make("wall", "Y", **{"start": [0, 1], "end": [1, 1]} | fields))
    plot.hold("X", "Wall", **fields)
    assert word in plot.faults()[0]
    assert plot.shape("X") is not None and plot.measure("X")["name"] == "X"


def test_measures_sum_the_zones_and_count_the_world_scale():
    plot = Plot(
        room("A", box(0, 0, 4, 3)), make("level", "Up"), make("zone", "B", "Up", polygon=ELL)
    )
    assert [plot.measure("A")[name] for name in ("area", "perimeter", "volume")] == [12, 14, 30]
    assert plot.measure("Up")["area"] == 18 and plot.measure("Building")["area"] == 30
    plot.do(change("Building", "Transform", sx=2, sy=3, ry=1))
    whole, side = plot.measure("Building"), plot.measure("A Wall 2")
    assert [(zone["name"], zone["area"]) for zone in whole["zones"]] == [("A", 24), ("B", 36)]
    assert (side["length"], side["area"], side["volume"]) == (3, 22.5, 4.5)
    plot.do(make("primitive", "Ball"))
    assert "no measures" in plot.measure("Ball")["warnings"][0]
