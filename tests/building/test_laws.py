"""Each law of a building, on ops, pastes and the edits of an instance's members."""

from functools import partial

import pytest
from pytest import approx

from editor_backend.errors import Refusal
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.actions import paste_entities
from editor_backend.scene.editing.copying import copy_out
from editor_backend.scene.editing.transaction import transact
from editor_backend.scene.library import Library, Prefab
from tests.building.support import Plot, box, change, make, remove, room, wall

HALL, DEN = room("Hall", box(0, 0, 4, 3)), room("Den", box(4, 0, 7, 3))


def areas(plot, *names):
    return [plot.measure(name)["area"] for name in names]


def reparent(entity, parent):
    return {"op": "reparentEntity", "entity": entity, "parent": parent}


def paste(plot, name, under):
    edit = partial(paste_entities, copy_out(plot.view, [name]), under)
    return transact(Draft(plot.scene, plot.library), edit).fields["created"][0]["guid"]


def test_neighbours_share_one_wall_by_default():
    assert len(Plot(HALL, DEN).walls()) == 7


def test_moving_a_room_by_its_transform_leaves_its_neighbour_closed():
    plot = Plot(HALL, DEN, change("Hall", "Transform", x=-2))
    assert [[4, 0], [4, 3]] in plot.walls() and len(plot.walls()) == 8 and plot.faults() == []
    plot.do(change("Hall", "Transform", x=0))
    assert len(plot.walls()) == 7 and areas(plot, "Hall", "Den") == [12, 9]


@pytest.mark.parametrize("order", [1, -1])
def test_a_tall_room_beside_a_low_one_is_closed_to_its_own_height(order):
    rooms = [room("Shed", box(4, 0, 7, 3), height=2), room("Hall", box(0, 0, 4, 3), height=4)]
    plot, shared = Plot(*rooms[::order]), "Shed Wall 4" if order == 1 else "Hall Wall 2"
    assert plot.fills((4, 3, 1.5), shared) and plot.measure("Hall")["volume"] == 48
    assert "lower than" in plot.refused(change(shared, "Wall", height=3))
    plot.do(change("Hall", "Zone", height=3))
    assert plot[shared]["Wall"]["height"] == 3
    plot.do(remove("Hall"))
    assert plot[shared]["Wall"]["height"] == 2 and plot.faults() == []


@pytest.mark.parametrize(
    "op",
    [
        change("Hall Wall 2", "Wall", start=[5, 0], end=[5, 3]),
        change("Hall Wall 2", "Transform", x=1),
        {"op": "moveWall", "entity": "Hall Wall 2", "by": [1, 0]},
        change("Hall", "Zone", polygon=box(0, 0, 5, 3)),
        change("Den", "Zone", polygon=box(5, 0, 7, 3)),
    ],
)
def test_the_outlines_are_where_the_shared_wall_is_and_floor_is_counted_once(op):
    plot = Plot(HALL, DEN, make("door", "Door", "Hall Wall 2", at=1), op)
    assert areas(plot, "Hall", "Den", "Level") == [15, 6, 21] and plot.centre("Door") == [5, 1]
    assert [plot.measure(f"{name} Wall 1")["length"] for name in ("Hall", "Den")] == [5, 2]
    assert len(plot.walls()) == 7 and plot.faults() == []


def test_a_room_that_would_cut_another_in_two_is_refused():
    assert "overlaps" in Plot(HALL).refused(room("Across", box(1, -1, 2, 5)))


def test_removing_a_middle_level_brings_the_top_one_down():
    plot = Plot(make("level", "Middle"), make("level", "Top"), remove("Middle"))
    assert plot["Top"]["Transform"]["y"] == 2.5


@pytest.mark.parametrize(
    "raising", [change("Up", "Transform", y=3), change("Level", "Level", height=3)]
)
def test_a_raised_level_takes_its_stair_and_the_levels_above(raising):
    stair = make("stair", "Stair", start=[0, 0], end=[4, 0], height=2.5)
    plot = Plot(make("level", "Up"), make("level", "Top"), stair, raising)
    assert plot["Level"]["Level"]["height"] == plot.solid("Stair").bounding_box()[4] == 3
    assert [plot[name]["Transform"]["y"] for name in ("Up", "Top")] == [3, 5.5]


def test_a_door_stays_when_its_walls_start_slides():
    plot = Plot(wall("W", [0, 0], [6, 0]), make("door", "D", "W", at=3))
    plot.do(make("wallmount", "Shelf", "W", at=5), change("W", "Wall", start=[-2, 0]))
    assert plot.centre("D") == [3, 0] and plot["Shelf"]["Transform"]["x"] == 5


@pytest.mark.parametrize("handing", [[], [reparent("D", "Other")]])
def test_a_door_passes_to_the_other_half_of_a_split_wall(handing):
    plot = Plot(wall("W", [0, 0], [6, 0]), make("door", "D", "W", at=5))
    assert plot.do(change("W", "Wall", end=[3, 0]), wall("Other", [3, 0], [6, 0]), *handing) == []
    assert (plot.parent("D"), plot["D"]["Door"]["at"], plot.centre("D")) == ("Other", 2, [5, 0])


def test_a_door_that_is_handed_to_a_wall_in_its_place_stays():
    plot = Plot(wall("W", [0, 0], [6, 0]), make("door", "D", "W", at=5))
    plot.do(wall("Other", [6, 0], [3, 0]), reparent("D", "Other"))
    assert plot["D"]["Door"] == {"at": 1, "hinge": "end", "swing": "left"}


def test_a_door_may_not_be_behind_the_side_wall():
    plot = Plot(room("R", box(0, 0, 4, 3), thickness=0.4))
    assert "0.65 to 3.35" in plot.refused(make("door", "D", "R Wall 1", at=0.45))


def test_grouping_or_pasting_takes_no_opening_out_of_its_wall():
    plot = Plot(HALL, make("window", "W", "Hall Wall 1", at=1), make("empty", "Group", "Level"))
    assert "leave its wall" in plot.refused(reparent("W", "Group"))
    with pytest.raises(Refusal, match="belongs in a wall"):
        paste(plot, "W", "Hall")
    assert plot.centre(paste(plot, "W", "Hall Wall 1")) == [2.5, 0]


def test_a_pasted_room_lands_clear_and_is_closed():
    plot = Plot(HALL, DEN)
    paste(plot, "Den", "Level")
    assert areas(plot, "Level") == [30] and len(plot.walls()) == 11 and plot.faults() == []


@pytest.mark.parametrize("parent", ["Level", "Hall"])
def test_a_widened_room_takes_its_roof_and_its_slab(parent):
    roof = make("roof", "Roof", parent, polygon=box(0, 0, 4, 3))
    plot = Plot(HALL, roof, make("slab", "Slab", parent, polygon=box(-0.05, -0.05, 4.05, 3.05)))
    plot.do(make("slab", "Yard", polygon=box(0, 0, 9, 9)))
    for wider in (box(0, 0, 6, 3), box(0, 0, 3, 3)):
        assert plot.do(change("Hall", "Zone", polygon=wider)) == []
        assert plot["Roof"]["Roof"]["polygon"] == wider
    assert plot["Slab"]["Slab"]["polygon"] == box(-0.05, -0.05, 3.05, 3.05)
    assert plot["Yard"]["Slab"]["polygon"] == box(0, 0, 9, 9)


def test_a_roof_with_no_polygon_covers_the_rooms_that_come_and_go():
    plot = Plot(HALL, make("roof", "Roof"), make("slab", "Slab", polygon=box(0, 0, 4, 3)))
    plot.do(room("Far", box(7, 0, 9, 3)), DEN)
    assert plot["Roof"]["Roof"]["polygon"] == box(0, 0, 9, 3)
    plot.do(remove("Far"))
    assert plot["Roof"]["Roof"]["polygon"] == box(0, 0, 7, 3)
    assert plot["Slab"]["Slab"]["polygon"] == box(0, 0, 4, 3)


def test_the_volumes_of_walls_in_a_t_are_those_of_their_solids():
    plot = Plot(wall("A", [0, 0], [4, 0], thickness=0.2), wall("B", [2, 0], [2, 3], thickness=0.2))
    assert plot.measure("A")["volume"] + plot.measure("B")["volume"] == approx(3.45)


def test_what_a_file_breaks_is_named_and_blocks_nothing():
    plot = Plot(HALL, DEN, make("level", "Up"))
    plot.hold("Den Wall 2", "Wall", end=[7, 1])
    plot.hold("Up", "Transform", y=5)
    named = [fault.split(": ")[1].split(".")[0] for fault in plot.faults()]
    assert named[0] == "the room is open from [7,1] to [7,3]" and "floor is at y 5" in named[1]
    plot.do(change("Den", "Zone", polygon=box(4, 0, 8, 3)), change("Level", "Level", height=3))
    assert plot["Up"]["Transform"]["y"] == 5.5 and len(plot.faults()) == 2


@pytest.fixture
def flat():
    """An instance of Hall and Den, with a door between them."""
    built = Plot(make("empty", "Flat"), *(r | {"parent": "Flat"} for r in (HALL, DEN)))
    built.do(make("door", "Door", "Hall Wall 2", at=1))
    entities = built.scene.ordered()[3:]
    ids = {entity.guid: number for number, entity in enumerate(entities, 1)}
    rows = []
    for entity in entities:
        attributes = {"name": entity.name, "parentId": ids.get(entity.parent, 0)}
        traits = entity.data["traits"] | {"EntityAttributes": attributes}
        rows.append({"localId": ids[entity.guid], "name": entity.name, "traits": traits})
    prefab = Prefab("/flat", {"id": "flat", "rootLocalId": 1, "entities": rows})
    plot = Plot(library=Library({"flat": prefab}))
    plot.do({"op": "instantiatePrefab", "prefab": "flat", "parent": "Level", "name": "Flat"})
    return plot


def member(name):
    return {"instance": "Flat", "member": name}


def test_the_members_of_an_instance_follow_each_other(flat):
    assert flat.do(change(member("Hall/Hall Wall 2"), "Wall", start=[5, 0], end=[5, 3])) == []
    assert areas(flat, member("Hall"), member("Den"), "Level") == [15, 6, 21]
    flat.do(change(member("Hall"), "Transform", x=-2))
    assert flat.measure(member("Den/Den Wall 4"))["length"] == 3
    assert "is open" in flat.refused(remove(member("Den/Den Wall 2")))
    assert "leaves the wall" in flat.refused(change(member("Hall/Hall Wall 2/Door"), "Door", at=9))
