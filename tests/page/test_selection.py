"""Whose selection it is, what several selected entities do, and where rows and the focus go."""

import pytest
from playwright.sync_api import expect

from tests.page.support import middle
from tests.support import cube, entity, eventually

pytestmark = pytest.mark.unpainted


def test_escape_abandons_the_drag_of_a_letter(daemon, tab):
    tab.select("Table")
    tab.drag(middle(tab.page.locator(".handle.x").first), 50, 0, release=False)
    expect(tab.field("Position X")).to_have_value("2")
    tab.press("Escape")
    tab.page.mouse.up()
    expect(tab.field("Position X")).to_have_value("1")
    assert not daemon.state()["undo"]["canUndo"]

    tab.drag(middle(tab.page.locator(".handle.x").first), 50, 0)
    eventually(lambda: daemon.transform("Table")["x"] == 2)


def test_an_edit_changes_just_that_value_in_every_selected_entity(start):
    daemon, tab = start(
        entity("North", Wall={"start": [0, 0], "end": [4, 0]}, Transform={"x": 1}),
        entity("South", Wall={"start": [0, 3], "end": [6, 3]}, Transform={"x": 2}),
    )

    def each(trait, field):
        return [row["traits"].get(trait, {}).get(field) for row in rows()]

    def rows():
        return daemon.get("scene-state", full=1).ok()["entities"]

    tab.select("North", "South")
    expect(tab.field("Position X")).to_have_attribute("placeholder", "Mixed")
    tab.enter("End Z", "5")
    eventually(lambda: each("Wall", "end") == [[4, 5], [6, 5]])
    tab.enter("Position X", "2")
    eventually(lambda: each("Transform", "x") == [2, 2])
    tab.enter("Name", "Side")
    eventually(lambda: [row["name"] for row in rows()] == ["Side", "Side"])
    tab.button("Remove Wall").click()
    eventually(lambda: each("Wall", "end") == [None, None])


def test_an_agents_selection_takes_neither_the_focus_nor_the_keys(daemon, tab):
    daemon.act("set-selection", guid="g-sun", actor="bot").ok()
    expect(tab.field("Name")).to_have_value("Sun")
    tab.press("Delete")
    expect(tab.text("An agent made this selection")).to_be_visible()

    with tab.page.expect_response("**/api/editor-action"):  # or it could overtake the agent's
        tab.select("Table")
    tab.field("Name").fill("Desks")
    daemon.act("set-selection", guid="g-chair", actor="bot").ok()
    expect(tab.text("bot selected Chair")).to_be_visible()
    tab.press("Backspace", "Enter")
    eventually(lambda: {"Desk", "Chair", "Sun"} <= set(daemon.rows()))
    tab.button("Select it").click()
    expect(tab.field("Name")).to_have_value("Chair")


def test_delete_right_after_duplicate_removes_the_copy(daemon, tab):
    before = daemon.document()
    tab.select("Chair")
    held = []
    tab.page.route("**/api/scene-mutate", lambda route: held.append(route), times=1)
    tab.press("Control+d", "Delete")
    eventually(lambda: tab.centre() and held)[0].continue_()
    eventually(lambda: tab.centre() and "Delete" in (daemon.state()["undo"]["undoLabel"] or ""))
    assert daemon.document() == before
    expect(tab.page.get_by_role("tree")).to_be_focused()


def test_rows_are_where_a_person_looks_for_them(start):
    many = [cube(f"Box {number}") for number in range(40)]
    daemon, tab = start(entity("Shelf"), cube("First", "Shelf"), cube("Second", "Shelf"), *many)

    tab.select("First")
    tab.press("Delete", "Control+z")
    eventually(lambda: daemon.state()["undo"]["canRedo"])
    eventually(lambda: tab.names()[:3] == ["Shelf", "First", "Second"])

    tab.row("Box 3").drag_to(tab.row("Box 1"), target_position={"x": 60, "y": 2})
    eventually(lambda: tab.names()[3:8] == [f"Box {number}" for number in (0, 3, 1, 2, 4)])

    tab.row("First").hover()
    tab.page.mouse.down()
    tab.page.mouse.move(*middle(tab.row("Box 5")), steps=2)
    tab.page.mouse.move(*middle(tab.text("Drop here for the top level")), steps=2)
    tab.page.mouse.up()
    eventually(lambda: daemon.rows()["First"]["parentGuid"] is None)
    tab.page.get_by_role("tree").press("End")
    expect(tab.field("Name")).to_have_value("First")

    tab.page.get_by_role("searchbox", name="Search entities").fill("shelf")
    tab.choose("Add entity", "Cone")
    expect(tab.row("Cone")).to_be_in_viewport()
