"""The page says what has become of the file, the daemon and the mode, and in a person's words."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.page.support import middle
from tests.support import MAIN, add, eventually, house, remove, write

pytestmark = pytest.mark.unpainted

OTHER = "other.scene.json"
A_MINUTE_LATER = """() => {
  const now = performance.now.bind(performance);
  performance.now = () => now() + 60_000;
}"""


def test_a_deleted_file_is_reported_until_it_is_back(daemon, tab):
    (daemon.root / MAIN).unlink()
    expect(tab.text("has been deleted from the disk")).to_be_visible()
    tab.button("Write it again").click()
    expect(tab.text("has been deleted from the disk")).to_have_count(0)
    assert len(daemon.stored()["entities"]) == 7


def test_a_question_stays_with_its_document_when_an_agent_opens_another(daemon, tab):
    tab.choose("Scene", "Save as…")
    tab.field("File name").fill("att")
    daemon.act("open-document", path=OTHER, activate=True).ok()
    expect(tab.page.get_by_role("dialog")).to_contain_text(f"{OTHER} was opened meanwhile")
    tab.press("i", "c", "Enter")
    expect(tab.document("attic.scene.json")).to_have_attribute("aria-selected", "true")
    assert len(daemon.stored("attic.scene.json")["entities"]) == 7


def test_edits_wait_for_a_stalled_daemon_and_outlast_its_restart(daemon, tab):
    tab.select("Chair")
    # This one is applied, but its reply is lost.
    tab.page.route("**/api/scene-mutate", lambda it: (it.fetch(), it.abort()), times=1)
    tab.press("Control+d")
    expect(tab.field("Name")).to_have_value("Chair copy")

    psutil.Process(daemon.process.pid).suspend()
    try:
        tab.enter("Position X", "5")
        tab.enter("Position Z", "6")
        expect(tab.page.get_by_text("Busy", exact=True)).to_be_visible()
        expect(tab.text("answer")).to_have_count(0)
    finally:
        daemon.kill()
    expect(tab.text("2 edits will be sent")).to_be_visible()
    daemon.start("--port", str(daemon.port))
    eventually(lambda: tab.centre() and daemon.transform("Chair copy") == {"x": 5, "z": 6})
    expect(tab.page.get_by_text("Live", exact=True)).to_be_visible()
    assert len(daemon.history()) == 3


def test_a_daemon_is_busy_for_a_minute_before_it_is_said_not_to_answer(daemon, tab):
    process, status = psutil.Process(daemon.process.pid), tab.page.locator(".connection")
    process.suspend()
    try:
        expect(status).to_have_text("Busy")
        expect(tab.text("answer")).to_have_count(0)
        tab.page.evaluate(A_MINUTE_LATER)
        expect(status).to_have_text("Not answering")
        expect(tab.text("hasn't answered for a minute")).to_be_visible()
    finally:
        process.resume()
    expect(status).to_have_text("Live")
    expect(tab.text("answer")).to_have_count(0)


def test_warnings_and_conflicts_are_in_a_persons_words(daemon, tab):
    tab.select("Table")
    tab.enter("Position X", "5")
    eventually(lambda: daemon.state()["unsavedChanges"])
    outside = house(installedPlugins=["trees"])
    del outside["entities"][5:]
    write(daemon.root / MAIN, outside)
    said = "You changed its Position X, but the file on the disk has deleted it."
    expect(tab.page.get_by_role("tabpanel", name="Conflicts")).to_contain_text(said)
    tab.button("Keep all disk").click()
    expect(tab.row("Table")).to_have_count(0)

    tab.select("Kitchen")
    tab.press("Delete")
    expect(tab.text(f"{MAIN} is empty now, and won't be saved")).to_be_visible()
    tab.choose("Scene", OTHER)
    tab.select("Crate")
    tab.press("Control+z")
    expect(tab.text(f"work on the tab in front. Your last edit was in {MAIN}.")).to_be_visible()


def test_the_reason_of_a_conflict_is_in_a_persons_words(daemon, tab):
    daemon.act("propose", name="Clear").ok()
    daemon.mutate(remove("Table"), proposal="Clear").ok()
    daemon.mutate(add("Vase", "Table"), save=False).ok()
    outside = house()
    outside["entities"] = [row for row in outside["entities"] if row["name"] != "Table"]
    write(daemon.root / MAIN, outside)
    said = "It would be deleted, but Vase is under it now."
    expect(tab.page.get_by_role("tabpanel", name="Conflicts")).to_contain_text(f"Table{said}")
    (message,) = daemon.state()["messages"]
    assert (message["code"], message["data"]) == ("has_child", {"name": "Vase"})

    tab.panel("Review").get_by_role("button", name="Clear").click()
    expect(tab.page.get_by_role("complementary", name="Inspector")).to_contain_text(
        f"Table: {said}"
    )


def test_a_change_of_mode_is_told_and_the_mode_can_be_kept(daemon, tab, open_tab):
    tab.button("Manual").click()
    expect(tab.button("Always start in Manual")).to_be_visible()
    daemon.stop()
    daemon.start("--port", str(daemon.port))
    expect(tab.text("The mode was Manual, but the daemon has started in Auto")).to_be_visible()
    tab.button("Always use Manual").click()
    expect(tab.text("The mode was Manual")).to_have_count(0)
    daemon.stop()
    assert daemon.start().state()["persistenceMode"] == "manual"

    daemon.stop()
    daemon.start("--mode", "auto")
    tab = open_tab(daemon)
    tab.button("Keep Auto").click()
    expect(tab.text("The mode was Manual")).to_have_count(0)
    tab.page.reload()
    expect(tab.row("Table")).to_be_visible()
    expect(tab.button("Keep Auto")).to_have_count(0)


def test_history_shows_a_write_of_a_file_in_manual_mode(manual, open_tab):
    tab = open_tab(manual)
    manual.mutate(add("Barrel"), path=OTHER, actor="bot").ok()
    expect(tab.panel("History").get_by_role("listitem").first).to_contain_text(f"botWrote {OTHER}")


def test_a_long_conflict_can_be_read_and_its_message_goes_with_it(daemon, tab):
    mine, theirs = "mine " * 40 + "end", "theirs " * 40 + "end"
    tab.select("Table")
    tab.enter("Editor folder", mine)
    eventually(lambda: daemon.state()["unsavedChanges"])
    outside = house(installedPlugins=["trees"])
    outside["entities"][5]["traits"]["EntityAttributes"]["editorFolder"] = theirs
    write(daemon.root / MAIN, outside)

    panel = tab.page.get_by_role("tabpanel", name="Conflicts")
    expect(panel).to_contain_text(theirs)
    low = panel.bounding_box()["height"]
    tab.drag(middle(tab.page.get_by_role("separator", name="Resize the dock")), 0, -200)
    eventually(lambda: panel.bounding_box()["height"] > low + 190)
    expect(panel.get_by_text(theirs)).to_be_in_viewport(ratio=1)

    tab.press("Control+s")
    expect(tab.page.get_by_role("alert")).to_contain_text("the file changed too")
    daemon.act("resolve-conflicts", keep="disk").ok()
    expect(tab.page.get_by_role("alert")).to_have_count(0)
