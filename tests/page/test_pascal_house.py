"""A person drops the folder of a house from Pascal on the page, and works in it."""

import io
import json
import zipfile

import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.exchange.pascal.support import document, item, node, pane_model
from tests.geometry.support import Maker
from tests.support import eventually

pytestmark = pytest.mark.unpainted


def pane(name, at):
    """Its hole is 0.4 m wide."""
    asset = {"id": "pane", "attachTo": "wall", "offset": [0, 0.5, 0]}
    place = {"name": name, "position": [at, 1, 0]}
    return item(f"item_{name.lower()}", src="/items/pane/model.glb", asset=asset, **place)


def house():
    ground = node(
        "level_0",
        node("slab_a", name="Deck", polygon=[[0, 1], [4, 1], [4, 5], [0, 5]]),
        node("wall_a", pane("First", 1), name="North", start=[0, 0], end=[4, 0]),
        node("wall_b", pane("Second", 1.1), name="South", start=[0, 8], end=[4, 8]),
        node("wall_c", pane("Third", 0.4), name="Stub", start=[8, 0], end=[8.8, 0]),
        item("item_stool", src="/items/stool/model.glb", name="Stool", position=[4.6, 0, 3]),
        node("guide_a"),
        level=0,
    )
    roof = node("roof_a", position=[2, 0, 3], length=4, height=2, leftWidth=2, rightWidth=2)
    upper = node("level_1", roof, name="Attic", level=1)
    return document(node("site_a", node("building_a", ground, upper)))


@pytest.fixture
def tab(tab):
    maker, archive = Maker(), io.BytesIO()
    shiny = maker.add("materials", name="Lacquer", extensions={"KHR_materials_clearcoat": {}})
    stool = maker.node(maker.boxes(((-0.2, 0, -0.2), (0.4, 0.5, 0.4)), material=shiny))
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("house.json", json.dumps(house()))
        packed.writestr("items/pane/model.glb", pane_model())
        packed.writestr("items/stool/model.glb", maker.glb(stool))
    tab.drop_files({"Villa.zip": archive.getvalue()})
    return tab


def open_house(tab):
    tab.button("Open it").click()
    expect(tab.document("house")).to_have_attribute("aria-selected", "true")


def paste_on(daemon, tab, parent):
    """The new entity's box."""

    def rows():
        return {row["guid"]: row for row in daemon.get("scene-state", bounds=1).ok()["entities"]}

    before = rows()
    tab.select(parent)
    tab.press("Control+v")
    (made,) = eventually(lambda: [row for guid, row in rows().items() if guid not in before])
    expect(tab.field("Name")).to_have_value(made["name"])
    return made["bounds"]["min"], made["bounds"]["max"]


def test_what_is_missing_is_told_before_what_only_looks_different(tab):
    expect(tab.page.locator(".notice", has_text="Imported Villa").locator("p")).to_contain_text(
        ["Guide 1 isn't drawn", "it is drawn as a gable roof", "can't show clearcoat as the model"]
    )


def test_a_pasted_window_slides_clear_and_neither_it_nor_a_deletion_warns(daemon, tab):
    open_house(tab)
    tab.select("First")
    tab.press("Control+c")
    low, high = paste_on(daemon, tab, "South")
    assert ((low[0] + high[0]) / 2, (low[2] + high[2]) / 2) == approx((0.7, 8))

    tab.select("Second")
    tab.press("Delete")
    expect(tab.row("Second")).to_have_count(0)
    tab.select("Stub")
    tab.press("Control+v")
    expect(tab.text("No free stretch of 'Stub' is as wide as 'First'")).to_be_visible()
    expect(tab.text("with a warning")).to_have_count(0)


def test_furniture_goes_onto_a_slab_and_not_onto_a_storey_without_a_floor(daemon, tab):
    open_house(tab)
    tab.select("Stool")
    tab.press("Control+c")
    low, high = paste_on(daemon, tab, "Deck")
    assert 0 <= low[0] < high[0] <= 4 and 1 <= low[2] < high[2] <= 5

    tab.select("Attic")
    tab.press("Control+v")
    expect(tab.text("There is no clear floor in 'Attic' for Stool.")).to_be_visible()
    tab.panel("Assets").get_by_role("button", name="stool", exact=True).first.press("Enter")
    expect(tab.text("in 'Attic' for stool, which takes 0.4 by 0.4 m")).to_be_visible()
