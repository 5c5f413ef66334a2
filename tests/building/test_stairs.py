import math

import pytest
from pytest import approx

from editor_backend.scene.building.elements.stair import stairway_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.refs import find
from tests.building.support import Plot, box, change, make


def house(**spec):
    plot = Plot(make("level", "Up"), make("slab", "Floor", "Up", polygon=box(-9, -9, 9, 9)))
    assert plot.do(make("stair", "Stair", **{"start": [0, 0], "end": [3, 0]} | spec)) == []
    return plot


def stairway(plot):
    around = Neighbourhood(plot.view)
    return stairway_of(around.element(find(plot.scene, "Stair").key, "Stair"), around)


@pytest.mark.parametrize(
    ("shape", "turn", "bounds", "head", "opening"),
    [
        ("l", "right", (0, 0, -0.5, 3, 2.5, 2.5), (2.5, 2.5, 2.5), 5),
        ("l", "left", (0, 0, -2.5, 3, 2.5, 0.5), (2.5, 2.5, -2.5), 5),
        ("u", "right", (0, 0, -0.5, 3, 2.5, 1.5), (0, 2.5, 1), 6),
        ("u", "left", (0, 0, -1.5, 3, 2.5, 0.5), (0, 2.5, -1), 6),
    ],
)
def test_a_stair_turns_on_a_landing_at_its_end(shape, turn, bounds, head, opening):
    plot = house(shape=shape, turn=turn)
    way = stairway(plot)
    assert plot.bounds("Stair") == bounds and way.walking_line[-1] == approx(head)
    assert [tread.top for tread in way.treads] == approx([n * 2.5 / 14 for n in range(1, 15)])
    assert [tread.top for tread in way.treads if tread.is_landing] == approx([1.25])
    assert plot.measure("Floor")["area"] == approx(324 - opening)
    assert plot.measure("Stair")["area"] == approx(opening)


@pytest.mark.parametrize("shape", ["straight", "l", "u", "curved", "spiral"])
@pytest.mark.parametrize(("turn", "storey"), [("left", 2.4), ("right", 3.3)])
def test_there_is_a_tread_below_and_headroom_above_all_the_way_up(shape, turn, storey):
    plot = house(shape=shape, turn=turn, start=[1, 1], end=[3, 2.5], railing="both")
    plot.do(change("Level", "Level", height=storey))
    built, line = plot.solid("Stair", "Floor"), stairway(plot).walking_line
    assert line[-1][1] == approx(storey)
    for x, y, z in line[1:-1]:
        hits = built.ray_cast((x, y + 2, z), (x, y - 0.01, z))
        assert [hit.position[1] for hit in hits] == approx([y])


def test_the_upper_flight_opens_the_floor_however_long_it_is():
    plot = house(shape="l", end=[1.6, 0])
    plot.do(
        make("slab", "Far", "Up", polygon=box(0, 3.5, 3, 9)), change("Stair", "Stair", turnAt=2)
    )
    assert plot.bounds("Stair") == (0, 0, -0.5, 1.6, 2.5, 4.1)
    assert plot.measure("Far")["area"] == approx(16.5 - 0.6)


def test_a_railing_stands_on_the_side_that_is_named_whichever_way_the_stair_turns():
    for turn in ("left", "right"):
        plot = house(turn=turn, railing="left")
        _, _, z0, _, top, z1 = plot.solid("Stair", role="railing").bounding_box()
        assert -0.5 < z0 < z1 < -0.4 and top == approx(3.4)


def test_a_stair_with_no_room_for_its_steps_is_refused():
    plot, ends = Plot(), {"start": [0, 0], "end": [1, 0]}
    assert "no room for steps" in plot.refused(make("stair", "S", shape="u", **ends))
    assert "half its width" in plot.refused(make("stair", "S", shape="spiral", width=2, **ends))
    assert "'straight'" in plot.refused(make("stair", "S", shape="z", **ends))


@pytest.mark.parametrize("style", ["picket", "railing", "boards", "panel"])
def test_a_fence_is_one_solid_that_follows_its_line(style):
    plot = Plot(make("fence", "F", start=[0, 0], end=[5, 0], style=style))
    assert plot.bounds("F") == (-0.04, 0, -0.04, 5.04, 1.2, 0.04)
    assert len(plot.solid("F").decompose()) == 1 and plot.solid("F").volume() < 0.25
    plot.do(change("F", "Fence", curve=2.5))
    assert plot.measure("F")["length"] == approx(2.5 * math.pi, abs=0.01)
    assert plot.solid("F").bounding_box()[2] == approx(-2.5, abs=0.05)
    plot.do(change("F", "Fence", path=[[0, 0], [3, 0], [3, 4]]))
    assert plot.measure("F")["length"] == 7 and plot.fills((3, 0.02, 0), "F")


def test_a_railing_is_a_low_fence_of_bars():
    plot = Plot(make("railing", "R", start=[0, 0], end=[2, 0]))
    assert plot["R"]["Fence"]["style"] == "railing" and plot.solid("R").bounding_box()[4] == 1
    assert "differ" in plot.refused(make("fence", "F", start=[1, 1], end=[1, 1]))
