"""The page's main flows in Firefox, with Ctrl and with a Mac's Cmd."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.page.firefox import firefox, until, x_display
from tests.projects import REQUIRE_ALL
from tests.support import add, eventually


@pytest.fixture
def display():
    if not (shutil.which("firefox-esr") and shutil.which("Xvfb")):
        (pytest.fail if REQUIRE_ALL else pytest.skip)("firefox-esr and Xvfb are not both on PATH.")
    with x_display() as display:
        yield display


async def work(window, daemon):
    await window.open(daemon.url)
    for modifier, text, stored in [("Control", "2,5m", 2.5), ("Meta", "40cm", 0.4)]:
        await window.click('[role=treeitem][aria-label="Table"]')
        await window.enter("Position X", text)
        await window.press("Escape", f"{modifier}+d", "Delete", f"{modifier}+s")
        eventually(lambda x=stored: daemon.stored()["entities"][5]["traits"]["Transform"]["x"] == x)
        assert len(daemon.stored()["entities"]) == 7

    await window.click('[role=treeitem][aria-label="Chair"]')
    await window.press("f")
    await window.click("Viewport", drag=60)
    eventually(lambda: daemon.transform("Chair")["x"] != 2)
    await window.click("[class='handle y']", drag=-20)
    eventually(lambda: daemon.transform("Chair").get("sy") == 0.6)
    await window.click('[role=treeitem][aria-label="Chair"]', button=2)
    await window.click("Duplicate")
    eventually(lambda: daemon.state()["entityCount"] == 8)
    await window.press("Meta+z", "a")
    await window.click("Cone")
    eventually(lambda: "Cone" in daemon.rows() and daemon.state()["entityCount"] == 8)

    await window.click("[class=tile][aria-label=oak]")
    await window.enter("Color", "red")
    eventually(lambda: daemon.get("asset-def", path="oak.mat.json")["data"]["color"] == 0xFF0000)

    await window.click('[role=treeitem][aria-label="Cone"]')
    await window.press("Meta+c")
    await window.click("Scene")
    await window.click("other.scene.json")
    await window.click("Crate")
    await window.press("Meta+v")
    eventually(lambda: set(daemon.rows()) == {"Crate", "Cone"})

    daemon.act("propose", name="Idea").ok()
    daemon.mutate(add("Barrel"), proposal="Idea").ok()
    await window.click("[aria-label=Panels] :nth-child(4)")
    await window.click("Idea")
    await window.find("Include Barrel")
    await window.click("[class=verdict] .primary")
    await window.find('[role=treeitem][aria-label="Barrel"]')
    await until(lambda: window.evaluate("document.activeElement.role == 'tree'"))
    assert window.errors == []


def test_a_person_edits_saves_pastes_and_reviews(display, daemon, tmp_path):
    async def session():
        async with firefox(tmp_path / "profile", display) as window:
            await work(window, daemon)

    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, session()).result()
