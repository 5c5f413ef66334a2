"""The page says what has become of the file, the daemon and the mode, and in a person's words."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.page.support import middle
from tests.support import MAIN, add, eventually, house, write

pytestmark = pytest.mark.unpainted

OTHER = "other.scene.json"


def test_a_deleted_file_is_reported_until_it_is_back(daemon, tab):
    (daemon.root / MAIN).unlink()
    expect(tab.text("has been deleted from the disk")).to_be_visible()
    tab.button("Write it again").click()
    expect(tab.text("has been deleted from the disk")).to_have_count(0)
    assert len(daemon.stored()["entities"]) == 7


def test_a_question_ends_when_its_document_is_no_longer_shown(daemon, tab):
    for question, path in [("Clear scene…", OTHER), ("Save as…", MAIN)]:
        tab.choose("Scene", question)
        expect(tab.page.get_by_role("dialog")).to_be_visible()
        daemon.act("load-scene", path=path).ok()
        expect(tab.page.get_by_role("dialog")).to_have_count(0)


def test_a_suspended_daemon_is_not_called_live(daemon, tab):
    process = psutil.Process(daemon.process.pid)
    process.suspend()
    try:
        expect(tab.text("Not answering")).to_be_visible()
    finally:
        process.resume()
    expect(tab.page.get_by_text("Live", exact=True)).to_be_visible()
    expect(tab.text("doesn't answer")).to_have_count(0)


def test_a_change_of_mode_is_told_and_the_mode_can_be_kept(daemon, tab):
    tab.button("Manual").click()
    expect(tab.button("Always start in Manual")).to_be_visible()
    daemon.stop()
    daemon.start("--port", str(daemon.port))
    expect(tab.text("The mode was Manual, but the daemon has started in Auto")).to_be_visible()
    tab.button("Always use Manual").click()
    expect(tab.text("The mode was Manual")).to_have_count(0)
    daemon.stop()
    assert daemon.start().state()["persistenceMode"] == "manual"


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
