"""The laws of a building hold on accepts, reverts, undo past later work, and a file's changes."""

import json

import pytest

from editor_backend.formats.file_merge import merge_files
from tests.building.support import Plot, box, change, make, remove, room, wall
from tests.building.test_over_http import PLOT
from tests.support import MAIN, eventually, scene, write

HALL, DEN = room("Hall", box(0, 0, 4, 3)), room("Den", box(4, 0, 7, 3))
P = {"proposal": "p"}


@pytest.fixture
def site(root, serve):
    write(root / MAIN, scene(*PLOT))
    return serve("--mode", "manual")


def plot_of(daemon, **where):
    return Plot(entities=daemon.document(**where)["entities"])


def sound(daemon, **where):
    plot = plot_of(daemon, **where)
    assert plot.faults() == []
    return plot


def reshape(name, *corners):
    return change(name, "Zone", polygon=box(*corners))


def edit(daemon, *ops, **params):
    """Returns its entry."""
    daemon.mutate(*ops, **params).ok()
    return daemon.history()[0]["entry"]


def propose(daemon, *ops, name="p"):
    daemon.act("propose", name=name).ok()
    daemon.mutate(*ops, proposal=name).ok()


def test_reverting_a_room_leaves_its_neighbour_closed(site):
    hall = edit(site, HALL, make("door", "Door", "Hall Wall 2"))
    edit(site, DEN)
    site.act("revert-edit", entry=hall).ok()
    plot = sound(site)
    assert plot.walls() == Plot(DEN).walls() and plot.centre("Door") == [4, 1.5]


def test_an_undo_past_the_files_new_room_leaves_that_closed(site):
    edit(site, HALL)
    site.act("save-all").ok()
    outside = plot_of(site)
    outside.do(DEN)
    write(site.root / MAIN, site.stored() | {"entities": outside.scene.document()["entities"]})
    eventually(lambda: "Den" in site.rows())
    assert site.act("undo").ok()["did"]
    assert sound(site).walls() == Plot(DEN).walls()
    site.act("redo").ok()
    assert len(sound(site).walls()) == 7


def test_reverting_a_levels_height_brings_a_later_level_down(site):
    taller = edit(site, change("Level", "Level", height=3))
    edit(site, make("level", "Up"))
    site.act("revert-edit", entry=taller).ok()
    assert sound(site)["Up"]["Transform"]["y"] == 2.5


def test_a_proposed_room_is_shown_and_accepted_closed_after_its_neighbour_shrank(site):
    edit(site, HALL)
    propose(site, DEN)
    edit(site, reshape("Hall", 0, 0, 3, 3))
    assert len(sound(site, **P).walls()) == 8
    site.mutate(make("door", "Door", "Den Wall 4"), **P).ok()
    edit(site, make("window", "Window", "Hall Wall 1"))
    shown = site.document(**P)
    site.act("accept-proposal", name="p").ok()
    plot = sound(site)
    assert plot.walls() == Plot(entities=shown["entities"]).walls() and len(plot.walls()) == 8
    assert plot.centre("Door") == [4, 1.5]


@pytest.mark.parametrize("chosen", ["Hall", "Hall Wall 2"])
def test_accepting_only_a_room_or_only_its_wall_takes_both(site, chosen):
    edit(site, HALL, DEN, make("roof", "Roof"))
    propose(site, reshape("Hall", 0, 0, 5, 3), make("primitive", "Ball"))
    reply = site.act("accept-proposal", name="p", entities=[site.rows()[chosen]["guid"]]).ok()
    plot = sound(site)
    assert [plot.measure(name)["area"] for name in ("Hall", "Den")] == [15, 6]
    assert [[5, 0], [5, 3]] in plot.walls() and reply["remaining"] == 1


def test_accepting_only_the_room_that_a_merge_keeps_takes_the_whole_merge(site):
    edit(site, HALL, DEN, make("door", "Door", "Hall Wall 2"), make("window", "Pane", "Den Wall 1"))
    propose(site, {"op": "mergeRooms", "entities": ["Hall", "Den"]}, make("primitive", "Ball"))
    reply = site.act("accept-proposal", name="p", entities=[site.rows()["Hall"]["guid"]]).ok()
    plot = sound(site)
    assert (plot.measure("Hall")["area"], plot.centre("Pane")) == (21, [5.5, 0])
    assert [[4, 0], [4, 3]] not in plot.walls() and reply["remaining"] == 1


def test_two_proposals_widen_two_rooms_under_one_roof(site):
    edit(site, HALL, DEN, make("roof", "Roof"))
    propose(site, reshape("Hall", -1, 0, 4, 3), name="west")
    propose(site, reshape("Den", 4, 0, 9, 3), name="east")
    for name in ("west", "east"):
        site.act("accept-proposal", name=name).ok()
    assert sound(site)["Roof"]["Roof"]["polygon"] == box(-1, 0, 9, 3)


def test_a_roof_that_a_proposal_put_back_stays_and_a_later_door_keeps_its_place(site):
    edit(site, HALL, make("roof", "Roof", polygon=box(0, 0, 4, 3)))
    propose(site, reshape("Hall", -2, 0, 4, 3), change("Roof", "Roof", polygon=box(0, 0, 4, 3)))
    edit(site, make("door", "Door", "Hall Wall 1", at=3))
    site.act("accept-proposal", name="p").ok()
    plot = sound(site)
    assert plot["Roof"]["Roof"]["polygon"] == box(0, 0, 4, 3) and plot.centre("Door") == [3, 0]


SLIDE = change("W", "Wall", start=[-2, 0])


def test_a_proposed_door_stays_where_its_author_saw_it_though_its_wall_slides(site):
    edit(site, wall("W", [0, 0], [6, 0]))
    propose(site, make("door", "Early", "W", at=3), make("primitive", "Ball"))
    edit(site, SLIDE)
    assert sound(site, **P).centre("Early") == [3, 0]
    site.mutate(make("door", "Late", "W", at=1), **P).ok()
    edit(site, change("W", "Wall", start=[-3, 0]))
    ball = site.rows(**P)["Ball"]["guid"]
    assert site.act("accept-proposal", name="p", entities=[ball]).ok()["remaining"] == 2
    site.crash_and_restart()
    site.act("accept-proposal", name="p").ok()
    assert [sound(site).centre(name) for name in ("Early", "Late")] == [[3, 0], [-1, 0]]
    site.act("undo").ok()
    edit(site, change("W", "Wall", start=[-4, 0]))
    site.act("accept-proposal", name="p").ok()
    assert [sound(site).centre(name) for name in ("Early", "Late")] == [[3, 0], [-1, 0]]


def test_a_removed_door_and_roof_come_back_fitted_to_the_room_as_it_is_now(site):
    roof = make("roof", "Roof", polygon=box(0, 0, 4, 3))
    edit(site, HALL, roof, make("door", "Door", "Hall Wall 1", at=3))
    removal = edit(site, remove("Door"), remove("Roof"))
    edit(site, reshape("Hall", -2, 0, 4, 3))
    site.act("revert-edit", entry=removal).ok()
    plot = sound(site)
    assert (plot.centre("Door"), plot["Roof"]["Roof"]["polygon"]) == ([3, 0], box(-2, 0, 4, 3))


def test_a_proposed_roof_stair_and_shelf_catch_up_with_what_they_were_made_for(site):
    edit(site, room("Hall", box(0, 0, 7, 3)), make("level", "Up"))
    propose(
        site,
        make("roof", "Roof", polygon=box(0, 0, 7, 3)),
        make("stair", "Stair", start=[0.2, 2], end=[3.8, 2], height=2.5),
        make("wallmount", "Shelf", "Hall Wall 1", at=2, width=1, height=0.1, depth=0.3),
    )
    edit(
        site,
        {"op": "moveWall", "entity": "Hall Wall 1", "by": [0, -1]},
        {"op": "splitRoom", "entity": "Hall", "start": [4, 3], "end": [4, -1]},
        change("Level", "Level", height=3),
    )
    site.act("accept-proposal", name="p").ok()
    plot = sound(site)
    assert plot["Roof"]["Roof"]["polygon"] == box(0, -1, 7, 3)
    assert (plot["Stair"]["Stair"]["height"], plot.centre("Shelf")) == (3, [2, -0.8])


def test_accepting_a_door_in_the_other_half_of_a_wall_takes_both_halves(site):
    edit(site, wall("W", [0, 0], [6, 0]), make("door", "Door", "W", at=3))
    hand_over = {"op": "reparentEntity", "entity": "Door", "parent": "Half"}
    propose(site, change("W", "Wall", end=[2, 0]), wall("Half", [2, 0], [6, 0]), hand_over)
    site.act("accept-proposal", name="p", entities=[site.rows()["Door"]["guid"]]).ok()
    assert sound(site).walls() == [[[0, 0], [2, 0]], [[2, 0], [6, 0]]]


def test_a_proposed_door_where_a_wall_has_come_is_a_conflict(site):
    edit(site, HALL)
    propose(site, make("door", "Door", "Hall Wall 1", at=2), make("primitive", "Ball"))
    edit(site, wall("Screen", [2, 0], [2, 2]))
    (conflict,) = site.act("accept-proposal", name="p").refused("merge_conflict")["conflicts"]
    assert conflict["name"] == "Door" and "'Screen'" in conflict["reason"]
    site.mutate(change("Door", "Door", at=3), **P).ok()
    site.act("accept-proposal", name="p").ok()
    assert sound(site).centre("Door") == [3, 0]


def test_a_files_change_meets_unsaved_work(site):
    edit(site, HALL)
    site.act("save-all").ok()
    outside = plot_of(site)
    outside.do(reshape("Hall", 0, 0, 3, 3), make("window", "Window", "Hall Wall 1", at=2))
    edit(site, DEN)
    write(site.root / MAIN, site.stored() | {"entities": outside.scene.document()["entities"]})
    eventually(lambda: "Window" in site.rows())
    assert len(sound(site).walls()) == 8

    site.act("save-all").ok()
    outside = plot_of(site)
    outside.do(make("door", "Door", "Den Wall 1"))
    edit(site, wall("Screen", [5.5, 0], [5.5, 2]))
    write(site.root / MAIN, site.stored() | {"entities": outside.scene.document()["entities"]})
    eventually(lambda: site.state()["conflicts"])
    assert "'Screen'" in site.act("resolve-conflicts", keep="disk").refused("invalid_op")["error"]
    edit(site, {"op": "removeEntity", "entity": "Screen"})
    site.act("resolve-conflicts", keep="disk").ok()
    assert sound(site).centre("Door") == [5.5, 0]


def merged_by_git(base, ours, theirs):
    texts = [json.dumps(plot.scene.document()).encode() for plot in (base, ours, theirs)]
    text, conflicts = merge_files(*texts, MAIN)
    return Plot(entities=json.loads(text)["entities"]), conflicts


def branch(plot, *ops):
    return Plot(*ops, entities=plot.scene.document()["entities"])


def test_git_stacks_the_levels_and_joins_the_rooms_of_two_branches():
    base = Plot(HALL)
    ours = branch(base, make("level", "Ours"), DEN)
    theirs = branch(base, make("level", "Theirs"), room("Porch", box(0, 3, 7, 5)))
    plot, conflicts = merged_by_git(base, ours, theirs)
    assert (conflicts, plot.faults(), plot["Theirs"]["Transform"]["y"]) == ([], [], 5)


@pytest.mark.parametrize("order", [1, -1])
def test_git_keeps_one_branchs_door_in_place_when_the_other_slid_its_wall(order):
    base = Plot(wall("W", [0, 0], [6, 0]))
    edits = change("W", "Wall", start=[-2, 0]), make("door", "D", "W", at=3)
    plot, conflicts = merged_by_git(base, *(branch(base, op) for op in edits[::order]))
    assert (conflicts, plot.centre("D")) == ([], [3, 0])


def test_git_takes_a_fault_that_a_branch_has_as_it_is():
    base = Plot(HALL)
    ours, theirs = branch(base, room("Shed", box(9, 0, 11, 2))), branch(base)
    theirs.hold("Hall", "Zone", polygon=box(0, 0, 5, 3))
    plot, conflicts = merged_by_git(base, ours, theirs)
    assert (conflicts, plot.faults(), plot.walls()) == ([], theirs.faults(), ours.walls())
