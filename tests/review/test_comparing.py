"""Two proposals against each other, and changes in plain words."""

import pytest

from editor_backend.scene.reading.words import many, one
from tests.support import OAK, add, remove, set_trait


def propose(daemon, name, *ops):
    daemon.act("propose", name=name).ok()
    daemon.mutate(*ops, proposal=name).ok()


def texts(daemon, **query):
    return [line["text"] for line in daemon.get("diff", **query).ok()["lines"]]


def lamp(name, **pose):
    return {"op": "instantiatePrefab", "prefab": "p-lamp", "name": name, "transform": pose}


def kitchen(width):
    return set_trait("Kitchen", "Zone", polygon=[[0, 0], [width, 0], [width, 3], [0, 3]])


def test_two_proposals_are_compared_with_the_numbers_that_differ(daemon):
    sun, box = set_trait("Sun", "Light", intensity=1), {"Renderable3DPrimitive": {}}
    propose(daemon, "Wide", kitchen(6), sun, add("Crate", **box), add("Bin", **box))
    propose(daemon, "Snug", kitchen(5), sun, remove("Chair"), add("Stool", **box))
    daemon.act("asset-patch", path=OAK, patch={"color": 1}, proposal="Snug").ok()
    reply = daemon.get("diff", proposal="Wide", against="Snug").ok()
    diff = reply["diff"]
    assert [row["name"] for row in diff["added"]] == ["Chair", "Crate", "Bin"]
    assert [row["name"] for row in diff["removed"]] == ["Stool"]
    (changed,) = diff["changed"]
    assert (changed["name"], changed["before"][1], changed["after"][1]) == (
        "Kitchen",
        [5, 0],
        [6, 0],
    )
    assert diff["assets"][0]["changes"] == [{"pointer": "/color", "before": 1, "after": 0x996633}]
    assert [(row["label"], row["before"], row["after"]) for row in reply["figures"]] == [
        ("Kitchen, area", 15, 18),
        ("Kitchen, area inside its walls", 15, 18),
        ("Triangles", 28, 52),
    ]
    same = daemon.get("diff", proposal="Wide", against="Wide").ok()
    assert same["lines"] == same["figures"] == []
    assert daemon.get("diff", against="Wide")["code"] == "invalid_request"
    assert daemon.get("diff", proposal="Wide", against="None")["code"] == "not_found"


def test_proposals_that_change_different_documents_are_compared(daemon):
    propose(daemon, "Lit", lamp("Lamp 1"))
    daemon.act("propose", name="Tall").ok()
    daemon.mutate(set_trait("Bulb", y=3), proposal="Tall", path="lamp.prefab.json").ok()
    query = {"proposal": "Lit", "against": "Tall"}
    assert [row["path"] for row in daemon.get("diff", **query)["documents"]] == [
        "/lamp.prefab.json"
    ]
    assert texts(daemon, **query, scenePath="lamp.prefab.json") == [
        "Bulb moved from (0, 3, 0) to (0, 2, 0)"
    ]


def test_a_change_reads_as_a_person_would_say_it(daemon):
    daemon.mutate(lamp("Lamp 0")).ok()
    propose(
        daemon,
        "All",
        set_trait("Sun", "EntityAttributes", name="Moon"),
        set_trait("Table", x=2, ry=1),
        {"op": "reparentEntity", "entity": "Chair", "parent": "Level"},
        set_trait({"instance": "Lamp 0", "member": "Bulb"}, "Light", color=255),
        lamp("Lamp 1", x=3, z=4),
        {
            "op": "addEntity",
            "name": "Back",
            "spec": {"kind": "wall", "start": [0, 0], "end": [1, 0]},
        },
    )
    assert texts(daemon, proposal="All") == [
        "Sun renamed to Moon",
        "Table moved from (1, 0.5, 0) to (2, 0.5, 0) and turned",
        "Chair moved from (3, 0.5, 0) to (3.081, 0.5, -1.683), turned and put under Level",
        "Bulb of Lamp 0 recoloured",
        "Lamp 1, a lamp, added at (3, 0, 4)",
        "Back, a wall, added to Level",
    ]


def test_many_like_things_are_one_line_and_no_entry_is_a_batch(daemon):
    trees = [add(f"Tree {n}", "Site", Transform={"x": n}) for n in range(200)]
    entry = daemon.mutate(*trees, remove("Chair")).ok()["entry"]
    chair, fold = daemon.get("diff", entry=entry, limit=3)["lines"]
    assert chair["text"] == "Chair, a cube, removed from (3, 0.5, 0) in Table"
    assert (fold["text"], fold["count"]) == ("200 trees added to Site", 200)
    assert [item["text"] for item in fold["items"]] == [
        "Tree 0 added at (0, 0, 0) in Site",
        "Tree 1 added at (1, 0, 0) in Site",
    ]
    newest = daemon.get("history")["entries"][0]
    assert newest["label"] == newest["summary"] == "Added 200 trees, removed Chair"
    assert daemon.state()["undo"]["undoLabel"] == newest["label"]


@pytest.mark.parametrize(
    ("noun", "single", "several"),
    [
        ("Oak tree", "an oak tree", "7 oak trees"),
        ("Chest of Drawers", "a chest of drawers", "7 chests of drawers"),
        ("Bench", "a bench", "7 benches"),
        ("Shelf", "a shelf", "7 shelves"),
        ("Cherry", "a cherry", "7 cherries"),
        ("Stairs", "a copy of Stairs", "7 copies of Stairs"),
        ("SM_Rock", "a copy of SM_Rock", "7 copies of SM_Rock"),
        ("灯", "a copy of 灯", "7 copies of 灯"),
    ],
)
def test_only_plain_words_are_bent(noun, single, several):
    assert (one(noun), many(7, noun)) == (single, several)
