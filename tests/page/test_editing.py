"""A person's edits on the page, and what they do to the live scene and the file."""

import pytest
from playwright.sync_api import expect

from tests.page.support import GREEN, share
from tests.support import MAIN, add, cube, eventually, scene, set_trait, write


def stored_traits(daemon, name):
    return next(row["traits"] for row in daemon.stored()["entities"] if row["name"] == name)


@pytest.fixture
def boxes(root, serve):
    write(root / MAIN, scene(cube("Box"), cube("Far", x=-6, z=4)))
    return serve()


def test_a_batch_appears_without_a_reload_and_one_undo_reverts_all_of_it(daemon, tab):
    before = daemon.document()
    green = {"color": GREEN, "size": 2}
    ops = add("Crate", Renderable3DPrimitive=green), add("Lid", "Crate"), set_trait("Chair", y=1)
    daemon.mutate(*ops, actor="builder", label="Add a crate").ok()
    expect(tab.row("Lid")).to_be_visible()
    expect(tab.panel("History").get_by_role("listitem").first).to_contain_text("builderAdd a crate")
    eventually(lambda: share(tab.picture(), GREEN, purity=1) > 0.01)

    tab.press("Control+z")
    expect(tab.row("Crate")).to_have_count(0)
    assert daemon.document() == before
    eventually(lambda: share(tab.picture(), GREEN, purity=1) == 0)

    tab.press("Control+Shift+z")
    expect(tab.row("Lid")).to_be_visible()


@pytest.mark.unpainted
def test_a_gizmo_drag_is_one_entry_and_reaches_the_file_only_on_save(boxes, open_tab):
    tab, before = open_tab(boxes), boxes.read()
    tab.select("Box")
    tab.press("f")
    tab.drag(tab.centre(), 70, 0, release=False)
    expect(tab.field("Position X")).not_to_have_value("0")
    assert boxes.transform("Box") == {}
    tab.page.mouse.up()
    moved = eventually(lambda: boxes.transform("Box"))
    assert moved["x"] > 0
    assert boxes.read() == before

    tab.press("Control+s")
    eventually(lambda: stored_traits(boxes, "Box")["Transform"] == moved)

    tab.press("Control+z")
    eventually(lambda: boxes.transform("Box") == {})
    assert not boxes.state()["undo"]["canUndo"]


@pytest.mark.unpainted
def test_a_drag_moves_the_whole_selection_unless_it_is_abandoned(boxes, open_tab):
    tab = open_tab(boxes)
    tab.page.mouse.click(*tab.centre())
    tab.select("Box")
    tab.press("f")
    tab.drag(tab.centre(), 70, 0, release=False)
    expect(tab.field("Position X")).not_to_have_value("0")
    tab.press("Escape")
    tab.page.mouse.up()
    expect(tab.field("Position X")).to_have_value("0")
    assert not boxes.state()["undo"]["canUndo"]

    tab.select("Far")
    tab.row("Box").click(modifiers=["ControlOrMeta"])
    tab.drag(tab.centre(), 70, 0)
    moved = eventually(lambda: boxes.transform("Box"))
    assert boxes.transform("Far")["x"] == pytest.approx(moved["x"] - 6, abs=1e-3)


@pytest.mark.parametrize(("key", "prefix"), [("e", "r"), ("r", "s")])
@pytest.mark.unpainted
def test_the_other_gizmos_change_only_their_own_fields(boxes, open_tab, key, prefix):
    tab = open_tab(boxes)
    tab.select("Box")
    tab.press("f", key)
    x, y = tab.centre()
    tab.drag((x + 4, y), 30, 0)
    assert {field[0] for field in eventually(lambda: boxes.transform("Box"))} == {prefix}


@pytest.mark.unpainted
def test_an_inspector_edit_reaches_the_file_only_on_save(daemon, tab):
    before = daemon.read()
    tab.select("Table")
    tab.enter("Rotation Y", "90")
    changes = tab.panel("Changes")
    expect(changes).to_contain_text("Rotation Y")
    assert daemon.transform("Table")["ry"] == pytest.approx(1.570796)
    assert daemon.read() == before

    tab.field("Color").fill("#00ff00")
    tab.press("Control+s")
    expect(changes).to_contain_text("Everything is saved")
    eventually(
        lambda: stored_traits(daemon, "Table")["Renderable3DPrimitive"].get("color") == GREEN
    )
    assert "ry" in stored_traits(daemon, "Table")["Transform"]


@pytest.mark.unpainted
def test_add_duplicate_reparent_delete_and_revert(daemon, tab):
    before = daemon.document()
    tab.choose("Add entity", "Torus")
    expect(tab.field("Name")).to_have_value("Torus")
    tab.enter("Name", "Ring")
    tab.row("Ring").drag_to(tab.row("Chair"))
    eventually(lambda: daemon.rows()["Ring"]["parentGuid"] == "g-chair")
    tab.choose("Add trait", "Wall")
    eventually(lambda: "Wall" in daemon.rows()["Ring"]["traits"])

    tab.select("Chair")
    tab.press("Control+d")
    expect(tab.row("Ring")).to_have_count(2)
    tab.select("Table")
    tab.press("Delete")
    expect(tab.row("Ring")).to_have_count(0)

    tab.panel("Changes")
    tab.button("Revert").click()
    expect(tab.row("Table")).to_be_visible()
    assert daemon.document() == before


@pytest.mark.unpainted
def test_a_click_on_a_prefab_member_selects_its_instance(root, serve, open_tab):
    write(root / MAIN, scene())
    daemon = serve()
    tab = open_tab(daemon)
    made = daemon.act("prefab", prefabAction="instantiate", path="lamp.prefab.json").ok()
    tab.select("Lamp")
    tab.press("1", "Escape")
    eventually(lambda: daemon.state()["selection"] == [])
    x, y = tab.centre()
    tab.page.mouse.click(x + 20, y - tab.viewport.bounding_box()["height"] * 0.18)
    eventually(lambda: daemon.state()["selection"] == [made["guid"]])


@pytest.mark.unpainted
def test_an_entity_without_a_guid_can_be_edited(root, serve, open_tab):
    write(root / MAIN, scene({"id": 7, "name": "Old", "traits": {"Transform": {}}}, version=9))
    daemon = serve()
    tab = open_tab(daemon)
    tab.select("Old")
    tab.enter("Position X", "3")
    eventually(lambda: daemon.transform("Old") == {"x": 3})
