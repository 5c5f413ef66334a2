import random
from contextlib import suppress

import pytest

from editor_backend.errors import Refusal
from renderer_stub.edits import edit_scene
from tests.building.support import Plot, box, change, make, remove, room, wall


def reshape(name, polygon):
    return change(name, "Zone", polygon=polygon)


def length(plot):
    return sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in plot.walls())


@pytest.fixture
def pair():
    """Two rooms, and a door in the wall of A that B shares."""
    door = make("door", "D", "A Wall 2", at=1)
    return Plot(room("A", box(0, 0, 4, 3)), door, room("B", box(4, 0, 7, 3)))


def test_neighbours_share_a_wall(pair):
    assert len(pair.walls()) == 7 and pair.faults() == []


def test_walls_are_numbered_by_their_edges_and_the_reply_names_them():
    plot = Plot(room("A", box(0, 0, 4, 3)))
    spec = room("B", box(0, 3, 6, 6))["spec"]
    made = edit_scene(plot.scene, plot.library, "create-entity", {"name": "B", "spec": spec}).fields
    assert [(wall["edge"], wall["name"]) for wall in made["walls"]] == [
        (1, "A Wall 3"),
        *((n, f"B Wall {n}") for n in (1, 2, 3, 4)),
    ]
    plot.do(room("C", box(4, 0, 6, 3)), room("D", box(6, 0, 9, 3)), room("E", box(6, 3, 9, 6)))
    assert not plot.scene.by_name["E Wall 1"] and plot["E Wall 2"]["Wall"]["start"] == [9, 3]


def test_part_of_an_edge_is_shared():
    plot = Plot(room("A", box(0, 0, 4, 3)), room("B", box(4, -1, 6, 5)))
    on_the_line = [ends for ends in plot.walls() if ends[0][0] == ends[1][0] == 4]
    assert on_the_line == [[[4, -1], [4, 0]], [[4, 0], [4, 3]], [[4, 3], [4, 5]]]


def test_a_doubled_wall_warns_and_blocks_no_door():
    plot = Plot(room("A", box(0, 0, 4, 3)), make("door", "D", "A Wall 2", at=1))
    (warning,) = plot.do(room("B", box(4, 0, 7, 3), shareWalls=False))
    assert "shareWalls" in warning and len(plot.walls()) == 8
    assert not plot.fills((4, 1, 1), "A Wall 2", "B Wall 4") and plot.fills((4, 1, 2), "B Wall 4")


def test_a_door_makes_way_even_for_a_room_that_shares_nothing():
    plot = Plot(room("A", box(0, 0, 4, 4)), make("door", "D", "A Wall 2", at=1.9))
    plot.do(room("B", box(4, 2, 7, 6), shareWalls=False))
    assert plot.centre("D") == [4, 1.5] and not any("runs into" in f for f in plot.faults())


def test_a_door_makes_way_for_a_neighbours_corner():
    plot = Plot(room("A", box(0, 0, 4, 4)), make("door", "D", "A Wall 2", at=1.9))
    (warning,) = plot.do(room("B", box(4, 2, 7, 6)))
    assert "'D'" in warning and plot.centre("D") == [4, 1.5] and plot.faults() == []
    assert "runs into the door" in plot.refused(wall("Screen", [4, 1.5], [5, 1.5]))


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
@pytest.mark.parametrize("first", range(4))
def test_walls_follow_the_polygon_however_it_is_listed(first, order):
    plot = Plot(room("A", box(0, 0, 4, 3), shareWalls=False))
    plot.do(make("door", "East", "A Wall 2", at=1), make("window", "South", "A Wall 3", at=3))
    wider = box(0, 0, 6, 3)
    assert plot.do(reshape("A", (wider[first:] + wider[:first])[order])) == []
    assert plot.walls() == Plot(room("A", wider)).walls()
    assert (plot.centre("East"), plot.centre("South")) == ([6, 1], [1, 3])
    plot.do(reshape("A", box(2, 0, 8, 3)))
    assert (plot.centre("East"), plot.centre("South")) == ([8, 1], [3, 3])


def test_corners_can_be_added_and_taken_away():
    plot = Plot(room("A", box(0, 0, 6, 4), thickness=0.2), make("door", "D", "A Wall 1", at=5))
    shaped = [[0, 0], [3, 0], [6, 0], [6, 2], [3, 2], [3, 4], [0, 4]]
    assert plot.do(reshape("A", shaped)) == []
    assert length(plot) == 20 and plot.centre("D") == [5, 0] and plot.faults() == []
    walls = (plot.view.traits(entity).get("Wall") for entity in plot.scene.ordered())
    assert {wall["thickness"] for wall in walls if wall} == {0.2}
    triangle = reshape("A", [[0, 0], [3, 4], [0, 4]])
    assert "'D'" in plot.refused(triangle)
    plot.do(remove("D"), triangle)
    assert len(plot.walls()) == 3


def test_a_plain_zone_gets_no_walls():
    plot = Plot(make("zone", "Z", polygon=box(0, 0, 4, 3)), reshape("Z", box(0, 0, 5, 3)))
    assert plot.walls() == []


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_partition_moves_whichever_room_is_changed_first(pair, order):
    assert pair.do(*[reshape("A", box(0, 0, 5, 3)), reshape("B", box(5, 0, 7, 3))][order]) == []
    assert length(pair) == 23 and pair.centre("D") == [5, 1] and pair.faults() == []


def test_a_neighbour_gains_what_a_room_gives_up_along_their_wall(pair):
    assert pair.do(reshape("A", box(0, 0, 3, 3))) == []
    assert pair["B"]["Zone"]["polygon"] == box(3, 0, 7, 3) and pair.centre("D") == [3, 1]


def test_removing_a_room_leaves_the_wall_that_another_needs(pair):
    before = pair.scene.document()
    assert pair.do(remove("A")) == []
    assert pair.walls() == Plot(room("B", box(4, 0, 7, 3))).walls()
    assert pair.parent("A Wall 2") == "B" and pair.centre("D") == [4, 1]
    pair.scene.apply(pair.inverse)
    assert pair.scene.document() == before
    guid = pair["A"]["EntityAttributes"]["guid"]
    done = edit_scene(pair.scene, pair.library, "delete-entities", {"guids": [guid]})
    assert len(pair.walls()) == 4 and done.fields["deleted"] == 4


def test_a_wall_that_two_rooms_need_is_divided_between_them():
    plot = Plot(
        room("Hall", box(0, 0, 2, 9)), room("B", box(2, 0, 5, 3)), room("C", box(2, 6, 5, 9))
    )
    plot.do(*(make("door", f"At {at}", "Hall Wall 2", at=at) for at in (1, 4.5, 8)))
    assert plot.do(remove("Hall")) == []
    assert length(plot) == 24 and plot.centre("At 8") == [2, 8] and plot.faults() == []
    assert not plot.scene.by_name["At 4.5"]


def test_only_an_outdoor_room_may_lose_a_wall(pair):
    assert "open from [7,0] to [7,3]" in pair.refused(remove("B Wall 2"))
    pair.do(change("B", "Zone", outdoor=True), remove("B Wall 2"))
    assert len(pair.walls()) == 6


@pytest.mark.slow
def test_whatever_is_done_to_sharing_rooms_each_edge_has_one_wall():
    def unit_steps(a, b):
        (x0, z0), (x1, z1) = sorted([[round(n) for n in a], [round(n) for n in b]])
        return [(x, z0, "x") for x in range(x0, x1)] + [(x0, z, "z") for z in range(z0, z1)]

    for seed in range(60):
        dice, plot, rooms = random.Random(seed), Plot(), {}
        for _ in range(10):
            name, (x, z) = dice.choice("ABCD"), dice.choices(range(4), k=2)
            polygon = box(x, z, x + dice.randint(1, 3), z + dice.randint(1, 3))
            if name in rooms and dice.random() < 0.3:
                plot.do(remove(name))
                del rooms[name]
            else:
                with suppress(Refusal):
                    plot.do(reshape(name, polygon) if name in rooms else room(name, polygon))
                    rooms[name] = polygon
            rooms = {name: plot[name]["Zone"]["polygon"] for name in rooms}
            built = [step for ends in plot.walls() for step in unit_steps(*ends)]
            sides = [(p[i - 1], p[i]) for p in rooms.values() for i in range(len(p))]
            wanted = {step for side in sides for step in unit_steps(*side)}
            assert sorted(built) == sorted(wanted), seed


@pytest.mark.parametrize("height", [3, 2.8])
def test_a_room_that_loses_its_height_leaves_the_shared_wall_as_high_as_its_neighbour(height):
    plot = Plot(room("A", box(0, 0, 4, 3)), room("B", box(4, 0, 7, 3)))
    plot.do(change("A", "Zone", height=3), change("B", "Zone", height=height))
    assert plot.do(change("A", "Zone", height=None)) == []
    assert [plot[f"A Wall {n}"]["Wall"].get("height") for n in (1, 2)] == [None, height]


def shelf(name, on, at):
    return make("wallmount", name, on, at=at, width=1, height=0.1, depth=0.3)


def test_what_hangs_on_a_divided_wall_stays_with_its_own_stretch():
    plot = Plot(
        room("Long", box(0, 0, 9, 3)),
        room("West", box(0, 3, 3, 6)),
        room("East", box(6, 3, 9, 6)),
        *(shelf(f"At {at}", "Long Wall 3", at) for at in (1, 4.5, 8)),
    )
    assert plot.do(remove("Long")) == []
    assert [plot.centre(name) for name in ("At 1", "At 8")] == [[8, 2.8], [1, 2.8]]
    assert [plot.parent(name) for name in ("At 1", "At 8")] == ["Long Wall 3", "Long Wall 3 (2)"]
    assert not plot.scene.by_name["At 4.5"]


def test_what_hangs_on_a_wall_that_gives_way_passes_to_the_wall_that_stays():
    plot = Plot(room("A", box(0, 0, 4, 3)), room("B", box(5, 0, 8, 3)), shelf("S", "B Wall 4", 1))
    assert plot.do(change("B", "Transform", x=-1)) == []
    assert (plot.parent("S"), plot.centre("S")) == ("A Wall 2", [4.2, 2])


def test_what_hung_on_a_stretch_that_is_merged_away_is_kept_and_named():
    plot = Plot(room("A", box(0, 0, 9, 3)), room("B", box(0, 3, 3, 6)), shelf("S", "A Wall 3", 8))
    (warning,) = plot.do({"op": "mergeRooms", "entities": ["A", "B"]})
    assert "needs a Wall" in warning and (plot.parent("S"), plot.centre("S")) == ("A", [1, 2.8])
