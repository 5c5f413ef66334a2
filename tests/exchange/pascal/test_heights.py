"""What Pascal works out by itself is worked out on the way in, and undone on the way out."""

import json

import pytest
from pytest import approx

from editor_backend.exchange.pascal.exporting import export_pascal
from tests.building.support import Plot, box, change, remove
from tests.exchange.pascal.support import Imported, document, item, node

THINGS = ("slab_a", "wall_a", "door_a", "item_a", "item_shelf", "sseg_a")


def on_a_slab(**level):
    ground = node(
        "level_0",
        node("slab_a", polygon=box(0, 0, 4, 4), elevation=0.4),
        node(
            "wall_a",
            node("door_a", position=[2, 0.9, 0], height=1.8),
            item("item_shelf", asset={"attachTo": "wall"}, position=[1, 1, 0]),
            start=[0, 0], end=[4, 0], height=2,
        ),
        item("item_a", position=[2, 0, 2]),
        item("item_outside", position=[4.5, 0, 2]),
        node("stair_a", node("sseg_a", kind="stair-segment", height=2.5), position=[1, 0, 0.5]),
        **level,
    )  # fmt: skip
    upper = node("level_1", item("item_up"), level=1, height=3)
    return document(node("building_a", ground, upper))


def spans(imported, *names):
    return [height for name in names for height in imported.box(name)[1::3]]


def test_things_stand_on_the_slab_under_them_and_a_stair_reaches_the_next_floor():
    imported = Imported(on_a_slab(height=3))
    assert spans(imported, *THINGS, "item_outside") == approx(
        [0, 0.4, 0.4, 2.4, 0.4, 2.2, 0.4, 0.9, 1.4, 1.9, 0.4, 3, 0, 0.5]
    )
    assert imported.exported() == on_a_slab(height=3)


def test_a_level_with_no_height_is_as_high_as_its_highest_wall():
    imported = Imported(on_a_slab())
    assert spans(imported, "item_up") == approx([2.4, 2.9])
    assert imported.exported() == on_a_slab()


def test_an_export_takes_the_lift_off_again():
    imported = Imported(on_a_slab(height=3))
    imported.do(change("item_a", "Transform", x=3))
    assert imported.exported()["nodes"]["item_a"]["position"] == [3, 0, 2]


@pytest.mark.parametrize("level", [{}, {"height": 3}])
@pytest.mark.parametrize(
    "edit",
    [
        change("slab_a", "Transform", y=0.7),
        change("slab_a", "Slab", polygon=box(9, 9, 12, 12)),
        change("wall_a", "Wall", height=2.1),
        change("wall_a", "Transform", y=-0.2),
        change("item_a", "Transform", x=9),
        change("sseg_a", "Stair", height=1),
        change("level_0", "Level", height=4),
        remove("item_outside"),
    ],
)
def test_after_any_edit_pascal_works_out_the_heights_that_the_scene_has(edit, level):
    imported = Imported(on_a_slab(**level))
    imported.do(edit)
    back = Imported(imported.exported())
    assert spans(back, *THINGS, "item_up") == approx(spans(imported, *THINGS, "item_up"))


def test_a_scene_that_was_imported_without_these_heights_is_exported_as_it_came():
    source = on_a_slab(height=3)
    source["nodes"]["door_a"]["hingesSide"] = "right"
    entities = Imported(source).project.json("/plans/house.scene.json")["entities"]
    for entity in entities:
        origin = json.loads(entity["pascal"])
        del origin["version"]
        if origin["guid"] == "item_a":
            del entity["traits"]["Transform"]["y"], origin["read"]["position"]
        entity["traits"].get("Door", {}).pop("hinge", None)
        entity["pascal"] = json.dumps(origin)
    nodes = export_pascal(Plot(entities=entities).view).document["nodes"]
    assert nodes == source["nodes"]
