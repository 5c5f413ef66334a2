"""A renovator works in the Plan."""

import csv
import io

import pytest
from PIL import Image
from playwright.sync_api import expect
from pytest import approx

from tests.building.support import box, make, room
from tests.support import entity, eventually

pytestmark = pytest.mark.unpainted
HOUSE = entity("House", Building={}), entity("Ground", "House", Level={})
L_SHAPE = [(-5, -4), (5, -4), (5, 0), (1, 0), (1, 5), (-5, 5)]
ON_SCREEN = """(svg, [x, y]) => {
  const at = new DOMPoint(x, y).matrixTransform(svg.getScreenCTM());
  return [at.x, at.y];
}"""


class Plan:
    def __init__(self, daemon, tab):
        self.daemon, self.tab, self.mouse = daemon, tab, tab.page.mouse
        tab.page.set_viewport_size({"width": 1400, "height": 1000})
        tab.button("Plan").click()
        self.svg = tab.page.get_by_role("img", name="Plan of")
        expect(self.svg).to_have_attribute("aria-busy", "false")

    def at(self, x, z):
        return self.svg.evaluate(ON_SCREEN, [x, z])

    def click(self, *points):
        for point in points:
            self.mouse.click(*self.at(*point))

    def use(self, tool, *points):
        if self.tab.button(tool).get_attribute("aria-pressed") != "true":
            self.tab.button(tool).click()
        self.click(*points)

    def drag(self, start, end, release=True):
        (x0, y0), (x1, y1) = self.at(*start), self.at(*end)
        self.tab.drag((x0, y0), x1 - x0, y1 - y0, release)

    def shows(self, *texts):
        for text in texts:
            expect(self.svg.get_by_text(text, exact=True).first).to_be_visible()

    def name_it(self, name):
        """Renames what was just made."""
        expect(self.tab.field("Name")).to_have_value("Room 1")
        self.tab.enter("Name", name)
        self.shows(name)

    def download(self, item):
        with self.tab.page.expect_download() as started:
            self.tab.choose("Download", item)
        return started.value.suggested_filename, started.value.path().read_text("utf-8-sig")

    def layout(self):
        rows = self.daemon.rows().items()
        return {name: [row["traits"].get(t) for t in ("Zone", "Wall")] for name, row in rows}

    def stored(self, name, trait):
        return self.daemon.rows().get(name, {}).get("traits", {}).get(trait, {})


def build_storey(plan, names):
    """Outer walls of 300 mm, split twice by walls of 100 mm that each have a door."""
    plan.use("Draw walls")
    plan.tab.enter("Wall thickness", "300mm")
    plan.click(*L_SHAPE, L_SHAPE[0])
    plan.name_it(names[0])
    plan.use("Split a room", (1, 0), (1, -4))
    plan.name_it(names[1])
    plan.use("Split a room", (-5, 0), (1, 0))
    plan.name_it(names[2])
    plan.use("Put in a door", (1, -2))
    plan.shows("D1")
    plan.click((-1, 0))
    plan.shows("D2")


def start_proposal(tab, name):
    tab.panel("Review")
    tab.button("New proposal").click()
    tab.enter("Proposal name", name)
    expect(tab.page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.slow
def test_a_house_is_built_renovated_and_printed_in_the_page(start):
    daemon, tab = start(*HOUSE)
    plan = Plan(daemon, tab)
    build_storey(plan, ("Hall", "Kitchen", "Living"))
    plan.click((-1, -4))
    plan.shows("D3")
    plan.use("Put in a window", (-2, 5))
    plan.use("Draw a stair")
    tab.button("U").click()
    plan.click((-2, -2.3), (-4.7, -2.3))
    plan.shows("UP", "W1", "14.06 m²", "10.30")
    tab.choose("Add entity", "Level")
    expect(plan.svg.get_by_text("Kitchen")).to_have_count(0)
    build_storey(plan, ("Landing", "Bath", "Bedroom"))
    tab.press("Escape")
    plan.click((4, 4))
    tab.choose("Add entity", "Slab")
    tab.choose("Add entity", "Roof")
    tab.page.get_by_role("combobox", name="Shape").select_option("hip")
    eventually(lambda: plan.stored("Roof 1", "Roof").get("shape") == "hip")
    plan.shows("DN")
    built = daemon.document()

    start_proposal(tab, "Study")
    plan.use("Split a room", (-2.5, 0), (-2.5, 5))
    plan.name_it("Study")
    plan.use("Put in a door", (-2.5, 2))
    plan.shows("D3")
    tab.press("Escape")
    start_proposal(tab, "Longer kitchen")
    tab.choose("Show one level", "Ground")
    plan.shows("Kitchen")
    plan.drag((5, -2), (6, -2))
    plan.shows("17.76 m²")
    name, svg = plan.download("Plan as SVG")
    assert name == "main - Ground - Longer kitchen.svg" and "17.76 m²" in svg
    assert daemon.document() == built
    for name in ("Longer kitchen", "Study"):
        tab.panel("Review").get_by_role("button", name=name, exact=True).click()
        plan.click((4, 4))
        tab.button("Accept").click()
        expect(tab.text(f"Accepted “{name}”")).to_be_visible()
    assert [p for p in daemon.get("checks")["problems"] if p["kind"] != "needs_upgrade"] == []

    tab.choose("Show one level", "Ground")
    name, svg = plan.download("Plan as SVG")
    assert name == "main - Ground.svg" and "11.30" in svg and "1:50 on A3" in svg
    assert "DIMENSION" in plan.download("Plan as DXF")[1]
    rows = csv.DictReader(io.StringIO(plan.download("Schedule as CSV")[1]))
    areas = {row["name"]: row["netArea"] for row in rows if row["kind"] == "room"}
    assert (len(areas), areas["Kitchen"], areas["Study"]) == (7, "17.76", "11.04")


def test_walls_corners_and_rooms_are_edited_by_one_gesture_each(start):
    daemon, tab = start(*HOUSE)
    rooms = room("Hall", box(0, 0, 4, 3), thickness=0.3), room("Den", box(4, 0, 7, 3))
    daemon.mutate(*rooms, make("level", "Upper")).ok()
    plan, before = Plan(daemon, tab), daemon.document()

    def undo():
        # The edit must show first, or the old label would be taken for the undo's.
        expect(plan.svg.get_by_text("9.99 m²", exact=True)).to_have_count(0)
        tab.press("ControlOrMeta+z")
        eventually(lambda: daemon.document() == before)
        plan.shows("9.99 m²")

    plan.drag((4, 1), (5.02, 1.2))
    eventually(lambda: plan.stored("Den", "Zone")["polygon"] == box(5, 0, 7, 3))
    assert plan.stored("Hall", "Zone")["polygon"] == box(0, 0, 5, 3)
    undo()
    plan.drag((4, 1), (3, 1), release=False)
    tab.press(*"35cm", "Enter")
    plan.mouse.up()
    eventually(lambda: plan.stored("Den", "Zone")["polygon"] == box(3.65, 0, 7, 3))
    undo()

    tab.select("Hall")
    plan.drag((4, 3), (5, 3))
    eventually(lambda: plan.stored("Hall", "Zone")["polygon"][2] == [5, 3])
    dragged = plan.layout()
    undo()
    tab.enter("Polygon 3 X", "500cm")
    eventually(lambda: plan.layout() == dragged)
    tab.field("Polygon 3 X").press("Escape")
    undo()

    plan.use("Merge two rooms", (4, 1))
    eventually(lambda: "Den" not in daemon.rows())
    assert daemon.get("measure", guid="Hall")["area"] == 21
    undo()

    # The outer corner of a wall of the storey below, and a length with its unit.
    tab.choose("Show one level", "Upper")
    plan.use("Draw walls", (-0.15, -0.15))
    plan.mouse.move(*plan.at(1, 0))
    tab.press(*"250cm", "Enter", "Enter")
    wall = eventually(lambda: plan.stored("Wall 1", "Wall"))
    assert (wall["start"], wall["end"]) == ([0, 0], [2.5, 0])


def test_a_scan_is_scaled_by_two_points_and_a_length(start, tmp_path):
    daemon, tab = start(*HOUSE)
    plan = Plan(daemon, tab)
    Image.new("RGB", (200, 100), "grey").save(tmp_path / "scan.png")
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Trace a scanned plan").click()
    chooser.value.set_files(tmp_path / "scan.png")
    expect(plan.svg.locator("image")).to_be_visible()
    # It comes 10 m wide, in the middle. From its left edge to its middle is to be 2 m.
    plan.click((-5, 0), (0, 0))
    tab.page.get_by_role("dialog").get_by_label("Length").fill("200 cm")
    tab.answer("Scale")
    eventually(lambda: plan.stored("Underlay 1", "Underlay")["length"] == 2)
    (left, top), (right, bottom) = plan.at(-5, -1), plan.at(-1, 1)
    wanted = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    eventually(lambda: plan.svg.locator("image").bounding_box() == approx(wanted, abs=2))
