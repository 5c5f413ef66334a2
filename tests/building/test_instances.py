"""Rooms in a prefab's instance: making one, and editing its plan."""

import math

import pytest

from tests.building.support import box, change, make, room
from tests.building.test_over_http import PLOT
from tests.support import MAIN, scene, write


@pytest.fixture(params=[12, 20])
def site(root, serve, request):
    write(root / MAIN, scene(*PLOT, version=request.param))
    daemon = serve("--mode", "manual")
    daemon.mutate(
        room("Hall", box(0, 0, 4, 3)),
        room("Den", box(4, 0, 7, 3)),
        make("door", "Door", "Hall Wall 2"),
        make("furnishing", "Desk", "Den", width=1, height=1, depth=1),
        change("Desk", "Transform", x=6, z=1),
    ).ok()
    return daemon


def guid(site, name):
    return site.rows(members=1)[name]["guid"]


def areas(site, *names):
    return [site.get("measure", guid=guid(site, name)).ok()["area"] for name in names]


def centre(site, name):
    bounds = site.rows(members=1, bounds=1)[name]["bounds"]
    return pytest.approx([(bounds["min"][axis] + bounds["max"][axis]) / 2 for axis in (0, 2)])


def make_prefab(site, name):
    params = {"entityGuid": guid(site, name), "path": "made.prefab.json"}
    return site.act("prefab", prefabAction="create", **params).ok()


def faults(site, **where):
    return site.get("validate-scene", **where).ok()["warnings"]


def test_a_prefab_of_one_room_leaves_the_shared_wall_and_its_door_to_the_neighbour(site):
    door = guid(site, "Door")
    (warning,) = make_prefab(site, "Hall")["warnings"]
    assert "'Hall Wall 2'" in warning
    assert faults(site) == faults(site, scenePath="made.prefab.json") == []
    rows = site.get("scene-state", members=1, full=1).ok()["entities"]
    assert sum("Wall" in row["traits"] for row in rows) == 7
    assert [row["guid"] for row in rows if "Door" in row["traits"]] == [door]
    site.mutate(change("Hall", "Transform", z=9)).ok()
    assert (faults(site), centre(site, "Door")) == ([], [4, 1.5])


def test_the_plan_ops_work_on_the_members_of_a_turned_instance(site):
    site.mutate(make("roof", "Roof", overhang=0)).ok()
    site.act("group-entities", guids=["Hall", "Den", "Roof"], name="Flat").ok()
    make_prefab(site, "Flat")
    site.mutate(change("Flat", "Transform", ry=math.pi)).ok()
    site.mutate({"op": "moveWall", "entity": guid(site, "Hall Wall 2"), "by": [-1, 0]}).ok()
    assert (areas(site, "Hall", "Den"), centre(site, "Door")) == ([15, 6], [2, 1.5])

    cut = {"start": [2, 0], "end": [2, 3], "name": "Porch"}
    made = site.mutate({"op": "splitRoom", "entity": guid(site, "Hall"), **cut}).ok()["created"]
    assert made[0]["guid"] == guid(site, "Porch") and areas(site, "Hall", "Porch") == [9, 6]

    site.mutate({"op": "mergeRooms", "entities": [guid(site, "Hall"), guid(site, "Den")]}).ok()
    assert (areas(site, "Hall", "Level"), centre(site, "Desk")) == ([15, 21], [1, 2])
    site.mutate({"op": "moveWall", "entity": guid(site, "Den Wall 2"), "by": [-1, 0]}).ok()
    assert site.rows(members=1)["Roof"]["traits"]["Roof"]["coversLevel"] is True
    site.act("prefab", prefabAction="detach", entityGuid=guid(site, "Flat")).ok()
    assert (faults(site), centre(site, "Roof")) == ([], [3, 1.5]) and "Door" not in site.rows()
