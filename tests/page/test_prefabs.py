"""An instance's members, their overrides, and the prefab in a tab of its own."""

import pytest
from playwright.sync_api import expect

from tests.geometry.support import table_model
from tests.support import eventually, write

pytestmark = pytest.mark.unpainted

LAMP = "lamp.prefab.json"


@pytest.fixture
def lamps(daemon, tab):
    for name in ("Left", "Right"):
        daemon.act("prefab", prefabAction="instantiate", path=LAMP, name=name).ok()
    tab.select("Left")
    tab.press("ArrowRight")
    tab.select("Bulb")
    return daemon, tab


def intensities(daemon):
    rows = daemon.get("scene-state", members=1, full=1).ok()["entities"]
    return [row["traits"]["Light"].get("intensity", 1) for row in rows if row["name"] == "Bulb"]


def test_an_override_is_marked_reverted_and_applied(lamps):
    daemon, tab = lamps
    expect(tab.button("Revert all")).to_have_count(0)
    tab.enter("Intensity", "3")
    expect(tab.button("Revert Intensity")).to_be_visible()
    assert intensities(daemon) == [3, 1]
    tab.button("Revert Intensity").click()
    expect(tab.field("Intensity")).to_have_value("1")

    tab.enter("Intensity", "4")
    tab.button("Apply Intensity").click()
    expect(tab.button("Apply Intensity")).to_have_count(0)
    assert intensities(daemon) == [4, 4]
    expect(tab.document(LAMP).get_by_title("Unsaved")).to_be_visible()
    tab.press("Control+z")
    eventually(lambda: intensities(daemon) == [4, 1])


def test_delete_removes_the_member_and_never_the_instance(lamps):
    daemon, tab = lamps
    tab.press("Control+d")
    expect(tab.field("Name")).to_have_value("Bulb copy")
    tab.press("Delete")
    expect(tab.row("Bulb copy")).to_have_count(0)
    tab.select("Bulb")
    tab.press("Delete")
    expect(tab.row("Bulb")).to_have_count(0)
    assert intensities(daemon) == [1]
    tab.select("Left")
    tab.button("Revert Bulb").click()
    eventually(lambda: intensities(daemon) == [1, 1])


def test_a_double_click_opens_the_prefab_whose_edits_show_in_every_instance(lamps):
    daemon, tab = lamps
    tab.row("Left").dblclick()
    expect(tab.document(LAMP)).to_have_attribute("aria-selected", "true")
    tab.select("Lamp")
    expect(tab.field("Scale X")).to_be_visible()
    expect(tab.field("Position X")).to_have_count(0)
    tab.press("f")
    tab.drag(tab.centre(), 70, 0)
    expect(tab.button("Delete")).to_be_disabled()
    assert not daemon.state()["undo"]["canUndo"], "the root has no handles to move it by"
    tab.button("Scene").click()
    expect(tab.item("Clear scene…")).to_be_disabled()
    tab.press("Escape")
    tab.select("Bulb")
    tab.enter("Intensity", "7")
    tab.choose("Add entity", "Cone")
    expect(tab.row("Cone")).to_have_attribute("aria-level", "2")
    tab.document("main.scene.json").click()
    expect(tab.row("Cone")).to_be_visible()
    assert intensities(daemon) == [7, 7]

    tab.panel("Assets").get_by_role("button", name="oak").drag_to(tab.row("Left"))

    def in_oak():
        rows = daemon.get("scene-state", members=1, full=1).ok()["entities"]
        shapes = ((row["name"], row["traits"].get("Renderable3DPrimitive", {})) for row in rows)
        return {name for name, shape in shapes if shape.get("material") == "a-oak"}

    assert eventually(in_oak) == {"Left", "Bulb", "Cone"}


def test_a_new_prefab_does_not_go_among_those_of_imported_models(root, serve, open_tab):
    (root / LAMP).unlink()
    write(root / "models/desk.glb", table_model())
    daemon = serve()
    daemon.post("import-asset", path="models/desk.glb").ok()
    tab = open_tab(daemon)
    expect(tab.panel("Assets").locator('[title="models/desk.prefab.json"]')).to_be_visible()
    tab.row("Chair").click(button="right")
    tab.item("Make a prefab…").click()
    tab.answer("Create")
    expect(tab.text("Instance of")).to_be_visible()
    assert daemon.stored("prefabs/chair.prefab.json")["name"]
