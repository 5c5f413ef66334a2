"""What the person does while the daemon has yet to answer is neither lost nor misplaced."""

from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from tests.geometry.support import table_model
from tests.page.test_review import choose, propose
from tests.support import MAIN, OTHER, add, eventually, house, remove, write

pytestmark = pytest.mark.unpainted


@contextmanager
def holding_back(tab, route):
    """The page's next call of that route reaches the daemon only when the block ends."""
    held = []
    tab.page.route(f"**/api/{route}*", lambda request: held.append(request), times=1)
    yield
    eventually(lambda: tab.centre() and held)[0].continue_()


def test_a_waiting_command_stays_out_of_a_document_that_is_opened_meanwhile(daemon, tab):
    write(daemon.root / OTHER, house(id="s-copy"))
    tab.select("Chair")
    with holding_back(tab, "scene-mutate"):
        tab.press("h", "Delete")
        daemon.act("open-document", path=OTHER, activate=True).ok()
        expect(tab.document(OTHER)).to_have_attribute("aria-selected", "true")
    expect(tab.text("A waiting command was left out")).to_be_visible()
    assert "Chair" in daemon.rows()

    # The refusal is still there when the page learns of another switch.
    daemon.act("open-document", path=MAIN, activate=True).ok()
    expect(tab.document(MAIN)).to_have_attribute("aria-selected", "true")
    expect(tab.text("Another document was opened in the meantime")).to_be_visible()


def test_a_dropped_model_stays_out_of_a_document_that_is_opened_during_its_upload(daemon, tab):
    with holding_back(tab, "upload-asset"):
        tab.drop_files({"table.glb": table_model()}, tab.centre())
        daemon.act("open-document", path=OTHER, activate=True).ok()
        expect(tab.document(OTHER)).to_have_attribute("aria-selected", "true")
    expect(tab.button("Add to the scene")).to_be_visible()
    assert list(daemon.rows()) == ["Crate"]


def test_waiting_edits_all_show_and_a_refusal_outlasts_the_edit_behind_it(daemon, tab):
    tab.select("Chair")
    with holding_back(tab, "scene-mutate"):
        tab.enter("Position X", "5")
        tab.enter("Position Z", "6")
        expect(tab.field("Position X")).to_have_value("5")
        tab.select("Table")
        tab.enter("Position Z", "7")
        daemon.mutate(remove("Chair")).ok()
    eventually(lambda: tab.centre() and daemon.transform("Table").get("z") == 7)
    expect(tab.panel("History")).to_contain_text("Set position Z of Table")
    expect(tab.text("That entity is gone")).to_be_visible()
    tab.enter("Position Z", "8")
    expect(tab.text("That entity is gone")).to_have_count(0, timeout=5000)


def test_a_failed_import_is_still_told_after_the_files_behind_it(tab):
    good = {f"table{number}.glb": table_model() for number in range(3)}
    tab.drop_files({"bad.glb": table_model()[:200], **good})
    expect(tab.text("Imported table2.glb")).to_be_visible()
    expect(tab.text("bad.glb wasn't imported")).to_be_visible()


def test_flipping_to_a_proposal_and_back_during_a_stall_does_not_end_it(daemon, tab):
    propose(daemon, "Shed", add("Shed"))
    panel = choose(tab, "Shed")
    expect(tab.row("Shed")).to_be_visible()
    process = psutil.Process(daemon.process.pid)
    process.suspend()
    try:
        for _ in range(2):
            tab.press("Escape")
            choose(tab, "Shed")
    finally:
        process.resume()
    daemon.mutate(add("Rake"), proposal="Shed").ok()
    expect(tab.row("Rake")).to_be_visible()
    expect(panel.get_by_role("heading")).to_contain_text("Shed")


def test_a_trait_that_a_restart_brings_gets_its_controls(daemon, tab):
    daemon.mutate(add("Orc", Army={"team": "red"})).ok()
    tab.select("Orc")
    expect(tab.field("Scale X")).to_have_value("1")
    daemon.stop()
    team = b'team = { type = "enum", default = "red", choices = ["red", "blue"] }'
    write(daemon.root / "editor.toml", b"[traits.Army]\n" + team)
    daemon.start("--port", str(daemon.port))
    expect(tab.page.get_by_role("combobox", name="Team")).to_be_visible()
