"""Moving walls, splitting and merging rooms, and where new things land."""

import pytest
from pytest import approx

from tests.building.support import Plot, box, change, make, room, wall

ELL = [[0, 0], [6, 0], [6, 3], [3, 3], [3, 6], [0, 6]]


def move(entity, *by):
    return {"op": "moveWall", "entity": entity, "by": list(by)}


def split(entity, start, end, name, **more):
    return {"op": "splitRoom", "entity": entity, "start": start, "end": end, "name": name, **more}


def merge(*entities):
    return {"op": "mergeRooms", "entities": list(entities)}


def outline(plot, name, trait="Zone"):
    return plot[name][trait]["polygon"]


def thing(name, parent, x, z):
    return {
        "op": "addEntity",
        "name": name,
        "parent": parent,
        "traits": {"Transform": {"x": x, "z": z}},
    }


@pytest.fixture
def house():
    return Plot(
        room("Hall", box(0, 0, 4, 3)),
        room("Den", box(4, 0, 7, 3)),
        make("door", "Door", "Hall Wall 2", at=1),
        make("window", "Window", "Den Wall 1", at=2.2, width=1),
        make("slab", "Slab", polygon=box(0, 0, 7, 3)),
        make("roof", "Roof"),
    )


def test_a_moved_partition_takes_both_rooms_and_its_door(house):
    assert house.do(move("Hall Wall 2", 1, 0.4)) == []
    assert (outline(house, "Hall"), outline(house, "Den")) == (box(0, 0, 5, 3), box(5, 0, 7, 3))
    assert (house.centre("Door"), house.centre("Window")) == ([5, 1], [6.2, 0])
    assert len(house.walls()) == 7 and outline(house, "Roof", "Roof") == box(0, 0, 7, 3)
    assert "'Window'" in house.refused(move("Hall Wall 2", 1, 0))
    assert "across" in house.refused(move("Hall Wall 2", 3, 0))


def test_a_moved_outer_wall_takes_the_slab_and_the_roof(house):
    assert house.do(move("Den Wall 2", 2, 0), move("Hall Wall 1", 0, -1)) == []
    stepped = [[0, -1], [4, -1], [4, 0], [9, 0], [9, 3], [0, 3]]
    assert outline(house, "Slab", "Slab") == outline(house, "Roof", "Roof") == stepped
    assert (outline(house, "Hall"), outline(house, "Den")) == (box(0, -1, 4, 3), box(4, 0, 9, 3))
    assert house.centre("Door") == [4, 1] and house.faults() == []


def test_free_walls_stay_joined_at_corners_and_in_a_t():
    corners = box(0, 0, 6, 4)
    plot = Plot(*(wall(f"W{n}", corners[n], corners[(n + 1) % 4]) for n in range(4)))
    plot.do(wall("Stem", [3, 0], [3, 4]), make("door", "D", "Stem", at=1), make("slab", "Slab"))
    assert plot.do(move("W0", 0, -1), move("Stem", 1, 5)) == []
    assert plot.walls() == [
        [[0, -1], [0, 4]], [[0, -1], [6, -1]], [[0, 4], [6, 4]],
        [[4, -1], [4, 4]], [[6, -1], [6, 4]]
    ]  # fmt: skip
    assert plot.centre("D") == [4, 1] and outline(plot, "Slab", "Slab") == box(0, -1, 6, 4)


def test_a_screen_stays_joined_to_the_wall_of_a_room(house):
    house.do(wall("Screen", [2, 3], [2, 2]), move("Hall Wall 3", 0, 1))
    assert house["Screen"]["Wall"] == {"start": [2, 4], "end": [2, 2]}


def test_a_split_adds_a_thin_partition_and_leaves_the_outer_walls():
    plot = Plot(
        room("Hall", box(0, 0, 7, 3), thickness=0.3), make("window", "W", "Hall Wall 1", at=5.5)
    )
    plot.do(thing("Sofa", "Hall", 1, 1), thing("Desk", "Hall", 6, 1), make("roof", "Roof"))
    outer = plot.walls()
    assert plot.do(split("Hall", [4, 3], [4, 0], "Den")) == []
    assert (outline(plot, "Hall"), outline(plot, "Den")) == (box(0, 0, 4, 3), box(4, 0, 7, 3))
    assert plot.walls() == sorted([*outer, [[4, 0], [4, 3]]]) and plot.centre("W") == [5.5, 0]
    assert (plot.parent("Sofa"), plot.parent("Desk")) == ("Hall", "Den")
    assert plot.measure("Den")["netArea"] == approx(2.8 * 2.7) and plot.faults() == []
    plot.do(change("Hall", "Zone", polygon=box(0, 0, 4, 5)))
    thin = [
        e.name for e in plot.scene.ordered() if plot[e.name].get("Wall", {}).get("thickness") == 0.1
    ]
    assert thin == ["Den Wall 4"] and plot.measure("Den Wall 4")["length"] == 3
    assert plot.measure("Hall")["area"] == 20 and plot.faults() == []


def test_a_split_cuts_only_the_wing_that_the_line_is_in():
    plot = Plot(room("L", ELL), make("window", "W", "L Wall 1", at=4.5))
    assert "'W'" in plot.refused(split("L", [4.5, 0], [4.5, 3], "X"))
    assert "in two" in plot.refused(split("L", [0, 0], [6, 0], "X"))
    assert "in two" in plot.refused(split("L", [9, 0], [9, 3], "X"))
    plot.do(split("L", [0.2, 3], [2.9, 3], "Wing"))
    assert [plot.measure(name)["area"] for name in ("L", "Wing")] == [18, 9]
    assert len(plot.walls()) == 7


def test_merging_removes_what_divides_and_keeps_the_furniture(house):
    house.do(thing("Desk", "Den", 6, 1))
    assert house.do(merge("Hall", "Den")) == []
    assert outline(house, "Hall") == box(0, 0, 7, 3) and house.parent("Desk") == "Hall"
    assert not (house.scene.by_name["Den"] or house.scene.by_name["Door"])
    assert len(house.walls()) == 6 and house.centre("Window") == [6.2, 0] and house.faults() == []
    house.do(room("Shed", box(9, 0, 11, 3)))
    assert "share walls" in house.refused(merge("Hall", "Shed"))
    assert "two or more" in house.refused(merge("Hall", "Hall"))


def test_a_closed_loop_of_walls_becomes_a_room():
    plot = Plot(*(wall(f"W{n}", ELL[n - 1], ELL[n], thickness=0.3) for n in range(6)))
    assert "No closed loop" in plot.refused(make("room", "R", inside=[5, 5]))
    assert plot.do(make("room", "R", inside=[1, 1])) == []
    assert outline(plot, "R") == ELL and len(plot.walls()) == 6 and plot.parent("W3") == "R"


def test_a_duplicated_room_lands_beside_the_others_and_is_closed(house):
    assert house.do({"op": "duplicateEntity", "entity": "Den", "name": "Copy"}) == []
    assert house["Copy"]["Transform"] == {"x": 4} and house.measure("Level")["area"] == 30
    assert len(house.walls()) == 11 and house.faults() == []


@pytest.mark.parametrize("shape", ["straight", "l", "u", "spiral"])
@pytest.mark.parametrize(
    ("parent", "limits"), [("Small", (20, 0, 25, 4)), ("Level", (9, 0, 15, 5))]
)
def test_a_stair_with_no_place_lands_in_its_room(shape, parent, limits):
    plot = Plot(
        room("Small", box(20, 0, 25, 4)), room("Large", box(9, 0, 15, 5)), make("level", "Up")
    )
    assert plot.do(make("stair", "Stair", parent, shape=shape)) == []
    x0, _, z0, x1, top, z1 = plot.solid("Stair", role="stair").bounding_box()
    assert limits[0] < x0 and limits[1] < z0 and x1 < limits[2] and z1 < limits[3] and top == 2.5


def test_a_stair_that_fits_nowhere_is_refused():
    assert "no free place" in Plot(room("Tiny", box(0, 0, 2, 2))).refused(
        make("stair", "S", "Tiny")
    )


def test_a_split_that_would_stop_short_of_a_curved_wall_is_refused():
    plot = Plot(room("Hall", box(0, 0, 4, 3)), change("Hall Wall 1", "Wall", curve=1))
    split, area = {"op": "splitRoom", "entity": "Hall"}, plot.measure("Level")["area"]
    assert "curved wall 'Hall Wall 1'" in plot.refused(split | {"start": [2, 3], "end": [2, 0]})
    plot.do(split | {"start": [0, 1], "end": [4, 1]})
    assert plot.measure("Level")["area"] == approx(area)
