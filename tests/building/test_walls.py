import math
import random

import pytest
from pytest import approx

from tests.building.support import Plot, box, change, make, room, wall


def ray(degrees, length=4):
    return [length * math.cos(math.radians(degrees)), length * math.sin(math.radians(degrees))]


def overlap(plot, *names):
    return sum(plot.solid(name).volume() for name in names) - plot.solid(*names).volume()


def test_a_room_is_a_ring_with_whole_corners():
    plot = Plot(room("R", box(0, 0, 4, 3), thickness=0.2))
    names = [f"R Wall {n}" for n in (1, 2, 3, 4)]
    assert plot.solid(*names).volume() == approx((4.2 * 3.2 - 3.8 * 2.8) * 2.5)
    assert overlap(plot, *names) == approx(0, abs=1e-9)


@pytest.mark.parametrize("degrees", [8, 30, 60, 90, 135, 172, 180, 250])
@pytest.mark.parametrize("thickness", [0.1, 0.3])
def test_a_corner_has_no_overlap_gap_or_spike(degrees, thickness):
    plot = Plot(wall("A", [0, 0], [4, 0]), wall("B", ray(degrees), [0, 0], thickness=thickness))
    assert overlap(plot, "A", "B") == approx(0, abs=1e-7)
    for around in range(0, 360, 20):
        x, z = ray(around, 0.045)
        assert plot.fills((x, 1, z), "A", "B")
    assert plot.solid("A", "B").bounding_box()[0] >= min(ray(degrees)[0], 0) - 2 * thickness - 1e-6


@pytest.mark.parametrize("degrees", [25, 90, 140])
def test_a_wall_ends_on_the_face_of_one_that_passes(degrees):
    plot = Plot(wall("Stub", [0, 0], ray(degrees)), wall("Long", [-4, 0], [4, 0], thickness=0.4))
    assert plot.solid("Long").volume() == approx(8 * 0.4 * 2.5)
    assert plot.solid("Stub").volume() == approx((4 - 0.2 / ray(degrees, 1)[1]) * 0.1 * 2.5)
    assert overlap(plot, "Stub", "Long") == approx(0, abs=1e-9)


def test_any_star_of_walls_fills_its_joint_once():
    for seed in range(25):
        dice = random.Random(seed)
        angles = dice.sample(range(0, 360, 30), dice.randint(3, 5))
        plot = Plot(*(wall(str(a), *dice.sample([[0, 0], ray(a)], 2)) for a in angles))
        names = list(map(str, angles))
        assert overlap(plot, *names) == approx(0, abs=1e-7), seed
        assert all(
            plot.fills((x, 1, z), *names) for x, z in (ray(a, 0.04) for a in (5, 125, 245))
        ), seed


def test_crossing_walls_fill_the_crossing_once():
    plot = Plot(wall("A", [-2, 0], [2, 0]), wall("B", [0, -2], [0, 2]))
    assert overlap(plot, "A", "B") == approx(0, abs=1e-9) and plot.fills((0, 1, 0), "A")


def test_above_a_low_neighbour_a_wall_ends_square():
    plot = Plot(wall("High", [0, 0], [4, 0]), wall("Low", [0, 0], [0, 3], height=1))
    assert plot.fills((-0.04, 0.5, -0.04), "High", "Low")
    assert plot.fills((0.01, 2, 0.04), "High") and not plot.fills((-0.02, 2, -0.04), "High")


def test_walls_meet_across_moved_rooms_but_not_across_levels():
    plot = Plot(wall("A", [0, 0], [4, 0]), make("empty", "Group", "Level"), make("level", "Up"))
    plot.do(make("wall", "Above", "Up", start=[0, 0], end=[0, 3]))
    plot.do(make("wall", "B", "Group", start=[0, 0], end=[3, 0]))
    plot.do(change("Group", "Transform", x=4, ry=math.pi / 2))
    assert plot.bounds("A") == (0, 0, -0.05, 4.05, 2.5, 0.05)


def test_a_door_cuts_a_hole_and_moves_with_its_wall():
    plot = Plot(wall("W", [0, 0], [4, 0], thickness=0.3), make("door", "D", "W"))
    assert plot["D"]["Door"] == {"at": 2}
    assert plot.solid("W").volume() == approx(2.433) == plot.measure("W")["volume"]
    assert [part.role for part in plot.shape("D").parts] == ["frame", "leaf"]
    assert plot.bounds("D") == (1.55, 0, -0.16, 2.45, 2.1, 0.16)
    plot.do(change("W", "Wall", start=[1, 1], end=[1, 7]), change("W", "Transform", x=10))
    assert plot.centre("D") == [11, 3] and not plot.fills((11, 1, 3), "W")


def test_a_window_stands_on_its_sill_whatever_its_transform():
    plot = Plot(wall("W", [0, 0], [4, 0]), make("window", "G", "W", at=1))
    assert "Set its `at`" in plot.refused(change("G", "Transform", x=3, ry=1))
    plot.hold("G", "Transform", x=3, ry=1)
    plot.do(change("G", "Window", color=1))
    assert plot.bounds("G") == (0.25, 0.9, -0.06, 1.75, 2.4, 0.06)
    assert plot.measure("W")["area"] == 10 - 2.25 and plot.solid("W").genus() == 1


def test_an_opening_that_does_not_fit_is_refused_with_the_range_that_does():
    plot = Plot(wall("W", [0, 0], [4, 0]))
    assert "0.45 to 3.55" in plot.refused(make("door", "D", "W", at=3.8))
    plot.do(make("door", "D", "W"))
    message = plot.refused(make("door", "E", "W", at=2.5))
    assert "overlaps 'D'" in message and "0.45 to 1.1 or 2.9 to 3.55" in message
    assert "between 0 and 2.5" in plot.refused(make("window", "G", "W", at=0.75, sill=1.2))
    assert "leaves the wall" in plot.refused(change("D", "Door", at=9))
    assert "above 0" in plot.refused(make("door", "E", "W", width=0))
    assert "Wall as its parent" in plot.refused(make("door", "E", "Level"))
    assert plot.do(make("window", "Transom", "W", sill=2.1, height=0.3, width=0.9)) == []


def test_stranding_an_opening_is_refused_unless_the_same_call_mends_it():
    plot = Plot(wall("W", [0, 0], [4, 0]), make("door", "D", "W", at=3))
    assert plot.do(change("W", "Wall", end=[2, 0]), change("D", "Door", at=1)) == []
    assert "'D'" in plot.refused(change("W", "Wall", end=[1, 0]))
    assert "between 0 and 2" in plot.refused(change("Level", "Level", height=2))
    plot.hold("W", "Wall", end=[1, 0])
    assert "leaves the wall" in plot.faults()[0]
    assert plot.do(change("D", "Door", color="#ff0000"), change("W", "Wall", thickness=0.2)) == []


def test_swapping_the_ends_leaves_the_openings():
    plot = Plot(wall("W", [0, 0], [6, 0]), make("door", "D", "W", at=1))
    plot.do(change("D", "Door", swing="left"))
    leaf = plot.shape("D").symbol[0]
    assert [*leaf[0], *leaf[1]] == approx([0.6, -0.05, 0.6, -0.85])
    assert plot.do(change("W", "Wall", start=[6, 0], end=[0, 0])) == []
    assert plot.centre("D") == [1, 0] and plot.shape("D").symbol[0][1] == approx(leaf[1])


def test_a_duplicated_opening_takes_the_nearest_free_place():
    plot = Plot(wall("W", [0, 0], [2, 0]), make("door", "D", "W", at=0.5))
    assert plot.do({"op": "duplicateEntity", "entity": "D", "name": "E"}) == []
    assert plot["E"]["Door"]["at"] == 1.4
    assert "No free stretch" in plot.refused({"op": "duplicateEntity", "entity": "D"})


def test_an_opening_can_change_walls():
    plot = Plot(wall("A", [0, 0], [4, 0]), wall("B", [0, 5], [4, 5]), make("door", "D", "A"))
    plot.do(change("B", "Transform", z=1))
    assert plot.do({"op": "reparentEntity", "entity": "D", "parent": "B"}) == []
    assert plot.centre("D") == [2, 6] and plot.solid("A").volume() == approx(1)


def test_a_games_own_door_is_stored_with_a_warning_and_not_drawn():
    plot = Plot(make("primitive", "Gate"))
    assert plot.do(change("Gate", "Door", width="wide", locked=True), change("Gate", "Root"))
    assert plot["Gate"]["Door"]["width"] == "wide" and plot.shape("Gate") is None
