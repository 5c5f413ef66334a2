"""New things land on real floor, with room, in the sample project. So do aligning and grouping."""

import shutil

import pytest
from pytest import approx

from editor_backend.cli.init import sample_folder
from tests.support import Daemon, add, cube, entity, scene, write

ISLANDS = {"scenePath": "levels/sky-islands.scene.json"}
CUBE = {"kind": "primitive"}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    root = shutil.copytree(sample_folder(), tmp_path_factory.mktemp("landing") / "project")
    daemon = Daemon(root, "--mode", "manual", forked=True).start()
    daemon.act("open-document", path=ISLANDS["scenePath"]).ok()
    yield daemon
    daemon.stop()


@pytest.fixture
def house(samples):
    yield samples
    samples.act("revert-scene").ok()


def land(daemon, prefab, where=None, **params):
    """Adds it, checks that it goes into nothing, and returns the reply with its box."""
    where = where or {}
    reply = daemon.act("add-in-clear", prefab=f"prefabs/{prefab}.prefab.json", **params, **where)
    guid = reply.ok()["guid"]
    assert daemon.get("overlaps", guid=guid, tolerance=0.001, **where)["pairs"] == []
    (row,) = daemon.rows(guid=guid, bounds=1, **where).values()
    (parent,) = daemon.rows(guid=row["parentGuid"], **where)
    return row["bounds"] | {"on": reply["on"]["name"], "parent": parent}


def test_furniture_on_the_landing_stays_off_the_stairwell(house):
    for prefab in ("sofa", "chair", "lamp"):
        box = land(house, prefab, parent="Landing")
        (x0, y, z0), (x1, _, z1) = box["min"], box["max"]
        assert (box["on"], box["parent"], y) == ("Upper Slab", "Landing", approx(3))
        assert -6.5 < x0 < x1 < 0.4 and 0 < z0 < z1 < 3
        assert z1 <= 2 or x1 <= -4.3 or x0 >= -0.7


@pytest.mark.parametrize("prefab", ["tree", "chair"])
def test_what_is_added_to_the_garden_stands_on_the_lawn_outside_the_house(house, prefab):
    box = land(house, prefab, parent="Garden")
    x, _, z = ((low + high) / 2 for low, high in zip(box["min"], box["max"], strict=True))
    assert box["min"][1] == approx(0.03, abs=0.05)
    assert not (-6.7 < x < 4.7 and -5.2 < z < 3.2)


def test_an_island_takes_what_fits_and_refuses_the_rest(house):
    box = land(house, "tree", ISLANDS, parent="Bonus Island")
    assert (box["on"], box["min"][1]) == ("Bonus Island Turf", approx(1.6))
    bed = {"prefab": "prefabs/bed.prefab.json", **ISLANDS}
    refusal = house.act("add-in-clear", parent="Bonus Island", **bed).refused("no_room")
    assert "no clear floor in 'Bonus Island'" in refusal["error"]
    refusal = house.act("add-in-clear", at=[30, 0, 30], **bed).refused("no_room")
    assert "no floor there" in refusal["error"]


def test_what_is_dropped_on_or_near_a_wall_stands_on_that_side_of_it(house):
    inside = land(house, "lamp", at=[4.4, 1.5, -1.6])
    assert (inside["parent"], inside["min"][1]) == ("Kitchen", approx(0.2))
    assert inside["max"][0] == approx(4.42, abs=0.03)
    outside = land(house, "lamp", at=[4.6, 1.5, -1.6])
    assert (outside["parent"], outside["on"]) == ("Garden", "Lawn")
    assert outside["min"][0] > 4.58
    sofa = land(house, "sofa", at=[-3.2, 3, -0.2])
    assert sofa["parent"] == "Guest Room"
    assert sofa["max"][0] < -3.05 and sofa["max"][2] < -0.05


def test_things_dropped_on_one_point_stand_side_by_side(house):
    boxes = [land(house, "chair", at=[2.5, 3, 0]) for _ in range(3)]
    assert [box["min"][1] for box in boxes] == [approx(3)] * 3
    assert len({tuple(box["min"]) for box in boxes}) == 3


def test_a_table_takes_what_fits_on_it_and_the_floor_the_rest(house):
    top = [2.6, 1.13, -2.65]
    assert land(house, "chair", at=top)["on"] == "Island Top"
    assert land(house, "bed", at=top)["on"] == "Floor Slab"


def test_a_new_room_lands_beside_the_others_on_round_numbers(house):
    spec = {"kind": "room", "polygon": [[-2, -2], [2, -2], [2, 2], [-2, 2]]}
    guid = house.act("add-in-clear", spec=spec, parent="Studio", name="New").ok()["guid"]
    rows = house.rows()
    assert rows["New"]["parentGuid"] == rows["Upper Floor"]["guid"]
    (x, z), *_ = rows["New"]["traits"]["Zone"]["polygon"]
    assert x % 0.25 == z % 0.25 == 0
    assert x >= 4.5 or x <= -10.5 or z >= 3 or z <= -9
    assert house.get("overlaps", guid=guid)["pairs"] == []


def test_a_scene_with_no_ground_has_it_at_zero_and_a_parents_pose_bends_nothing(root, serve):
    shelf = entity("Shelf", Transform={"x": 9, "ry": 1, "sx": 2, "sy": 2, "sz": 2})
    write(root / "main.scene.json", scene(cube("Box"), shelf))
    daemon = serve()
    assert daemon.act("add-in-clear", spec=CUBE, name="A").ok()["on"] is None
    daemon.act("add-in-clear", spec=CUBE, name="B", parent="Shelf").ok()
    daemon.act("add-in-clear", spec={"kind": "light"}, name="C", at=[5, 0, 5]).ok()
    rows = daemon.rows(bounds=1, world=1)
    assert (rows["A"]["bounds"]["min"][1], daemon.get("overlaps")["pairs"]) == (0, [])
    assert rows["B"]["bounds"] == {"min": approx([8.5, 0, -0.5]), "max": approx([9.5, 1, 0.5])}
    assert [rows["C"]["world"][axis] for axis in "xyz"] == [5, 2, 5]
    daemon.act("add-in-clear", spec={"kind": "door"}).refused("invalid_op")
    daemon.act("add-in-clear").refused("invalid_request")


def test_align_group_and_ungroup_are_one_entry_each_in_a_proposal_and_in_a_file(root, serve):
    rows = entity("Shelf", Transform={"x": 10}), cube("A", "Shelf", x=1), cube("B", x=5, z=2, sx=4)
    write(root / "other.scene.json", scene(*rows, id="s-other"))
    daemon, other = serve(), {"scenePath": "other.scene.json"}
    daemon.act("propose", name="p", **other).ok()
    for where in ({"proposal": "p"}, other):

        def places(where=where):
            found = daemon.rows(world=1, **where).items()
            return {name: (row["world"]["x"], row["parentGuid"]) for name, row in found}

        daemon.act("align-entities", guids=["A", "B"], axis="x", side="max", **where).ok()
        aligned = places()
        assert aligned == {"Shelf": (10, None), "A": (11, "g-shelf"), "B": (9.5, None)}
        guid = daemon.act("group-entities", guids=["A", "B"], name="Both", **where).ok()["guid"]
        assert places() == aligned | {"A": (11, guid), "B": (9.5, guid), "Both": (9.5, None)}
        daemon.act("ungroup-entities", guids=["B"], **where).refused("invalid_op")
        assert daemon.act("ungroup-entities", guids=[guid], **where).ok()["changed"] == 2
        assert places() == aligned | {"A": (11, None)}
        labels = [entry["label"] for entry in daemon.history(**where)]
        assert labels == ["Ungroup Both", "Group 2 entities", "Align 2 entities"]


def test_groups_inside_each_other_are_ungrouped_together(daemon):
    daemon.mutate(add("Outer"), add("Inner", "Outer"), add("Leaf", "Inner")).ok()
    daemon.act("ungroup-entities", guids=["Inner", "Outer"]).ok()
    rows = daemon.rows()
    assert (rows["Leaf"]["parentGuid"], rows.keys() & {"Inner", "Outer"}) == (None, set())
