"""A person builds with the viewport's tools, seen from above."""

import pytest
from playwright.sync_api import expect

from tests.building.support import box, room
from tests.page.support import RED, share
from tests.support import entity, eventually

PLOT = [[-6, -4], [6, -4], [6, 4], [-6, 4]]
HOUSE = (
    entity("Site", Site={"polygon": PLOT}),
    entity("Building", "Site", Building={}),
    entity("Ground", "Building", Level={}),
)


class Plan:
    """Finds the plan's points on the screen, from the dots on the Site's corners."""

    def __init__(self, tab):
        self.tab, self.mouse = tab, tab.page.mouse
        self.sketch = tab.page.get_by_role("img", name="Sketch")
        tab.choose("Look from", "Top")
        tab.select("Site")
        tab.centre()
        boxes = [dot.bounding_box() for dot in self.sketch.locator("circle").all()]
        self.low, _, self.high, _ = (
            (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes
        )
        tab.select("Ground")

    def at(self, x, z):
        shares = (x + 6) / 12, (z + 4) / 8
        return [a + (b - a) * s for a, b, s in zip(self.low, self.high, shares, strict=True)]

    def click(self, *points):
        for point in points:
            self.mouse.click(*self.at(*point))

    def drag(self, start, end, release=True):
        self.tab.centre()
        (x0, y0), (x1, y1) = self.at(*start), self.at(*end)
        self.tab.drag((x0, y0), x1 - x0, y1 - y0, release)


@pytest.mark.unpainted
def test_rooms_walls_and_openings_are_drawn_and_dragged(start):
    daemon, tab = start(*HOUSE)
    plan = Plan(tab)

    def stored(name, trait):
        return daemon.rows().get(name, {}).get("traits", {}).get(trait, {})

    tab.button("Draw a room").click()
    plan.click((-4.04, -2.03))
    plan.mouse.move(*plan.at(0.03, -1.9))
    expect(plan.sketch.get_by_text("4 m", exact=True)).to_be_visible()
    plan.click((0.03, -1.9), (0, 1), (-4, 1), (-4, -2))
    expect(tab.field("Name")).to_have_value("Room 1")
    assert stored("Room 1", "Zone")["polygon"] == [[-4, -2], [0, -2], [0, 1], [-4, 1]]

    plan.click((0.1, -2.1), (3, -2), (3, 1), (0.1, 1.1))
    tab.press("Enter")
    expect(tab.field("Name")).to_have_value("Room 2")
    assert daemon.get("scene-state", trait="Wall")["totalCount"] == 7

    tab.button("Draw walls").click()
    plan.click((0, 1))
    plan.mouse.move(*plan.at(0, 3))
    tab.press("1", ",", "8", "3", "Enter", "Enter")
    assert eventually(lambda: stored("Wall 1", "Wall")) == {"start": [0, 1], "end": [0, 2.83]}

    # The camera is above the middle, so it sees the inner face of the far wall.
    tab.button("Put in a door").click()
    plan.click((-4.4, -0.5))
    expect(tab.field("Name")).to_have_value("Door 1")
    rows = daemon.rows()
    assert rows["Door 1"]["parentGuid"] == rows["Room 1 Wall 4"]["guid"]
    tab.press("Escape")
    dot = plan.sketch.locator("circle").bounding_box()
    tab.drag((dot["x"] + 5, dot["y"] + 5), 0, 120)
    eventually(lambda: stored("Door 1", "Door")["at"] == 0.5)

    tab.select("Room 1")
    before = daemon.document()
    plan.drag((0, 1), (1, 1.5), release=False)
    tab.press("Escape")
    plan.mouse.up()
    plan.drag((0, 1), (1, 1))
    eventually(lambda: stored("Room 1", "Zone")["polygon"][2] == [1, 1])
    assert stored("Room 2", "Zone")["polygon"][3] == [1, 1]
    # The loose wall still ends on the room's, so it stays.
    assert stored("Wall 1", "Wall")["start"] == [0, 1]
    assert daemon.get("scene-state", trait="Wall")["totalCount"] == 8
    assert daemon.get("validate-scene")["warnings"] == []
    daemon.act("undo", force=True).ok()
    assert daemon.document() == before


@pytest.mark.unpainted
def test_a_walls_arrow_moves_its_rooms_and_a_stair_lands_in_the_house(start):
    daemon, tab = start(*HOUSE)
    daemon.mutate(room("Hall", box(-5, -2, 0, 2)), room("Den", box(0, -2, 4, 2))).ok()
    plan = Plan(tab)
    tab.choose("Add entity", "Stair")
    stair = eventually(lambda: daemon.rows(bounds=1).get("Stair 1"))["bounds"]
    assert -5 < stair["min"][0] < stair["max"][0] < 0 and -2 < stair["min"][2] < stair["max"][2] < 2

    tab.select("Hall Wall 2")
    tab.centre()
    x, y = plan.at(0, 0)
    tab.drag((x + 35, y), 30, 0)
    moved = eventually(lambda: daemon.rows()["Den"]["traits"]["Zone"]["polygon"][0][0])
    rows = daemon.rows()
    assert moved > 0 and rows["Hall"]["traits"]["Zone"]["polygon"] == box(-5, -2, moved, 2)
    assert rows["Hall Wall 2"]["traits"]["Wall"]["start"] == [moved, -2]
    assert not rows["Hall Wall 2"]["traits"].get("Transform")


def test_one_level_is_shown_and_drawn_on_without_changing_the_scene(start):
    daemon, tab = start(
        *HOUSE,
        entity("Upper", "Building", Level={"level": 1}, Transform={"y": 2.5}),
        entity("Floor", "Upper", Slab={"polygon": PLOT, "color": RED}),
        entity("Lid", "Upper", Roof={"polygon": PLOT, "color": 0xFFFFFF}),
    )
    plan, before = Plan(tab), daemon.read()
    assert share(tab.picture(), RED) < 0.01
    tab.choose("Show one level", "Upper")
    assert share(tab.picture(), RED) > 0.1
    tab.choose("Show one level", "Ground")
    assert share(tab.picture(), RED) < 0.01 and daemon.read() == before
    tab.select("Floor")
    expect(tab.button("Show one level")).to_have_text("Upper")
    tab.button("Draw walls").click()
    plan.click((0, 0), (2, 0))
    assert eventually(lambda: daemon.rows().get("Wall 1"))["parentGuid"] == "g-upper"
