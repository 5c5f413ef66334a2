"""Grouping, aligning and parenting, and where new things land."""

import pytest
from playwright.sync_api import expect

from tests.page.support import GREEN, share
from tests.support import cube, entity, eventually

KITCHEN = [[10, 10], [14, 10], [14, 13], [10, 13]]


def places(daemon):
    rows = daemon.rows(world=1).items()
    return {name: [round(row["world"][axis], 3) for axis in "xyz"] for name, row in rows}


@pytest.mark.parametrize("modifier", ["Control", "Meta"])
@pytest.mark.unpainted
def test_a_group_is_one_step_under_the_same_parent_with_its_pivot_in_the_middle(start, modifier):
    daemon, tab = start(
        entity("Shelf", Transform={"x": 10}), cube("A", "Shelf", x=1), cube("B", "Shelf", x=5, z=2)
    )
    before, document = places(daemon), daemon.document()
    tab.select("A")
    tab.press("Shift+ArrowDown", f"{modifier}+g")
    expect(tab.field("Name")).to_have_value("Group")
    assert places(daemon) == before | {"Group": [13, 0, 1]}
    assert daemon.rows()["Group"]["parentGuid"] == "g-shelf"

    tab.press(f"{modifier}+Shift+g")
    expect(tab.row("Group")).to_have_count(0)
    assert places(daemon) == before
    assert daemon.rows()["B"]["parentGuid"] == "g-shelf"
    tab.press(f"{modifier}+z", f"{modifier}+z")
    eventually(lambda: daemon.document() == document)


@pytest.mark.unpainted
def test_align_drop_and_parent_work_from_the_keyboard_and_the_context_menu(start):
    daemon, tab = start(cube("A", x=1), cube("B", x=5, y=3, sx=4), entity("Shelf"))
    tab.select("A", "B")
    tab.press("m")
    tab.item("Align…").click()
    expect(tab.item("Left")).to_be_focused()
    tab.press("Enter")
    eventually(lambda: places(daemon)["B"] == [2.5, 3, 0])
    tab.press("g")
    eventually(lambda: places(daemon)["B"] == [2.5, 1, 0])

    tab.button("Parent").press("Enter")
    expect(tab.item("A")).to_have_count(0)
    tab.press("ArrowDown", "Enter")
    eventually(lambda: {daemon.rows()[name]["parentGuid"] for name in "AB"} == {"g-shelf"})
    tab.button("Delete").press("Enter")
    expect(tab.row("A")).to_have_count(0)
    expect(tab.page.get_by_role("tree")).to_be_focused()


@pytest.mark.unpainted
def test_new_things_land_in_the_selected_room_and_a_new_room_beside_it(start):
    daemon, tab = start(
        entity("Level", Level={}, Transform={"y": 3}),
        entity("Kitchen", "Level", Zone={"polygon": KITCHEN}),
        cube("Island", "Kitchen", x=12, y=0.5, z=11.5),
    )
    tab.select("Kitchen")
    tab.choose("Add entity", "Lamp")
    expect(tab.field("Name")).to_have_value("Lamp")
    lamp = daemon.rows(bounds=1)["Lamp"]
    x, _, z = places(daemon)["Lamp"]
    assert lamp["parentGuid"] == "g-kitchen"
    assert lamp["bounds"]["min"][1] == pytest.approx(3)
    assert 10 < x < 14
    assert 10 < z < 13
    assert max(abs(x - 12), abs(z - 11.5)) >= 1

    tab.choose("Add entity", "Room")
    expect(tab.field("Name")).to_have_value("Room")
    room = daemon.rows(bounds=1)["Room"]
    (left, _, back), (right, _, front) = room["bounds"]["min"], room["bounds"]["max"]
    assert room["parentGuid"] == "g-level"
    assert right <= 10 or left >= 14 or front <= 10 or back >= 13


@pytest.mark.unpainted
def test_a_rooms_handles_are_in_the_room_and_it_turns_about_them(start):
    daemon, tab = start(entity("Kitchen", Zone={"polygon": KITCHEN}))
    tab.select("Kitchen")
    tab.press("f", "r")
    x, y = tab.centre()
    tab.drag((x + 4, y), 60, 0)
    assert eventually(lambda: daemon.transform("Kitchen"))["sx"] > 1
    bounds = daemon.rows(bounds=1)["Kitchen"]["bounds"]
    assert bounds["min"][0] + bounds["max"][0] == pytest.approx(24, abs=0.01)


def test_one_far_entity_does_not_take_the_rest_out_of_view(start):
    green = {"Renderable3DPrimitive": {"color": GREEN}}
    near = [entity(f"Box {x}", Transform={"x": x}, **green) for x in range(5)]
    _, tab = start(*near, cube("Stray", x=100_000))
    eventually(lambda: share(tab.picture(), GREEN) > 0.01)


def test_a_thing_that_lands_indoors_is_brought_into_sight(start):
    floor = {"Slab": {"polygon": [[4, 4], [20, 4], [20, 20], [4, 20]]}}
    _, tab = start(
        entity("Ground", Level={}),
        entity("Kitchen", "Ground", Zone={"polygon": KITCHEN}),
        entity("Front", "Ground", Wall={"start": [8, 13], "end": [16, 13]}),
        entity("Side", "Ground", Wall={"start": [14, 8], "end": [14, 13]}),
        entity("Upstairs", Level={"level": 1}, Transform={"y": 2.5}),
        entity("Floor", "Upstairs", **floor),
    )
    tab.select("Kitchen")
    tab.choose("Add entity", "Cube")
    expect(tab.field("Name")).to_have_value("Cube")
    tab.enter("Color", "#00ff00")
    eventually(lambda: share(tab.picture(), GREEN) > 0.01)


@pytest.mark.unpainted
def test_a_level_is_scattered_snapped_aimed_given_colliders_and_walked(start):
    daemon, tab = start(
        cube("Ground", y=-0.5, sx=12, sz=6),
        cube("Start", x=-5, y=0.5),
        cube("Goal", x=5, y=0.5),
        cube("Crate", x=3, y=2),
        cube("Hedge", y=0.5, sz=6),
    )

    def command(*labels):
        tab.press("m")
        for label in labels:
            tab.item(label).click()

    tab.select("Crate", "Goal")
    command("Snap the first to the second…", "Top")
    eventually(lambda: places(daemon)["Crate"] == [5, 1.5, 0])
    tab.select("Crate", "Start")
    command("Aim the first at the second")
    assert eventually(lambda: daemon.transform("Crate").get("ry")) == pytest.approx(-1.5708, 1e-4)

    tab.select("Start", "Goal")
    command("Check the walk between them")
    expect(tab.text("Hedge is in the way.")).to_be_visible()
    tab.select("Ground")
    command("Fit colliders…", "The best fit")
    expect(tab.text("Fitted 1 collider")).to_be_visible()
    tab.select("Start", "Goal")
    command("Check the walk between them")
    expect(tab.text("The walk is 10 m. This goes by colliders.")).to_be_visible()

    tab.select("Ground")
    tab.press("Shift+A")
    tab.item("Scattered…").click()
    tab.page.get_by_label("Prefabs").select_option(label="Lamp")
    tab.field("How many").fill("few")
    tab.answer("Place")
    expect(tab.text("How many takes 1 number.")).to_be_visible()
    tab.field("How many").fill("3")
    tab.press("Enter")
    expect(tab.row("Lamp 3")).to_be_visible()
    assert [places(daemon)[f"Lamp {n}"][1] for n in (1, 2, 3)] == [0, 0, 0]
