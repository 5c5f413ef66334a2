"""A tab for each document, and copying between them."""

import asyncio
import re
import threading

import aiohttp
import pytest
from playwright.sync_api import expect

from tests.support import MAIN, add, cube, entity, eventually, scene, write

pytestmark = pytest.mark.unpainted

OTHER = "other.scene.json"


def test_each_document_has_a_tab_with_its_own_unsaved_work_and_history(daemon, tab):
    tab.select("Table")
    tab.enter("Name", "Desk")
    expect(tab.document(MAIN).get_by_title("Unsaved")).to_be_visible()
    tab.choose("Scene", OTHER)
    tab.select("Crate")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    expect(tab.document(OTHER).get_by_title("Unsaved")).to_have_count(0)
    expect(tab.button("Undo")).to_be_disabled()

    daemon.act("open-document", path="lamp.prefab.json").ok()
    expect(tab.document("lamp.prefab.json")).to_have_attribute("aria-selected", "false")
    tab.enter("Position X", "3")
    tab.document(MAIN).click()
    expect(tab.row("Desk")).to_be_visible()
    tab.button("Undo").click()
    expect(tab.row("Table")).to_be_visible()

    tab.button(f"Close {OTHER}").click()
    tab.answer("Save")
    expect(tab.document(OTHER)).to_have_count(0)
    assert daemon.stored(OTHER)["entities"][0]["traits"]["Transform"] == {"x": 3}


def test_entities_are_copied_and_moved_between_tabs_and_within_one(daemon, tab):
    tab.select("Table")
    tab.press("Control+c")
    tab.choose("Scene", OTHER)
    tab.select("Crate")
    tab.press("Control+v")
    expect(tab.field("Name")).to_have_value("Table")
    copies = daemon.rows()
    assert copies["Chair"]["parentGuid"] == copies["Table"]["guid"] != "g-table"
    assert copies["Table"]["parentGuid"] == copies["Crate"]["guid"]

    tab.select("Crate")
    tab.press("Meta+x")
    tab.document(MAIN).click()
    tab.select("Kitchen")
    tab.press("Meta+v")
    expect(tab.field("Name")).to_have_value("Crate")
    assert daemon.rows()["Crate"]["parentGuid"] == "g-kitchen"
    assert "Crate" not in daemon.rows(scenePath=OTHER)
    tab.press("Control+z")
    expect(tab.row("Crate")).to_have_count(0)
    assert "Table" in daemon.rows(scenePath=OTHER) and "Crate" in daemon.rows(scenePath=OTHER)

    tab.select("Sun")
    tab.press("Control+x")
    tab.select("Level")
    tab.press("Control+v")
    eventually(lambda: daemon.rows()["Sun"]["parentGuid"] == "g-level")
    assert daemon.rows()["Sun"]["guid"] == "g-sun"


def test_the_clipboard_holds_a_copy_and_pastes_where_it_is_told(start):
    daemon, tab = start(
        entity("Level", Level={}),
        entity("Bedroom", "Level", Zone={"polygon": [[6, 0], [9, 0], [9, 3], [6, 3]]}),
        cube("Sofa Window", "Level", x=-3),
        cube("Sofa", "Level", x=1, y=0.5),
        entity("North", "Level", Wall={"start": [0, -2], "end": [9, -2]}),
        entity("Pane", "North", Window={"at": 7, "width": 1}),
        entity("West", "Level", Wall={"start": [-5, 0], "end": [-5, 3]}),
    )

    def under(parent):
        rows = daemon.get("scene-state", full=1).ok()["entities"]
        return [row["traits"] for row in rows if row["parentGuid"] == parent]

    tab.page.get_by_role("searchbox", name="Search entities").fill("sofa")
    tab.press("Enter")
    expect(tab.field("Name")).to_have_value("Sofa")
    tab.press(*["Tab"] * 5)
    expect(tab.field("Position X")).to_be_focused()
    tab.page.get_by_role("checkbox", name="Is active").press("Backspace")
    tab.page.get_by_role("searchbox", name="Search entities").fill("")
    tab.page.get_by_role("tree").press("Control+a")
    expect(tab.text("7 selected").first).to_be_visible()
    tab.press("Control+c", "Control+v")
    expect(tab.row("Level")).to_have_count(2)
    tab.press("Control+z")
    expect(tab.row("Level")).to_have_count(1)

    tab.select("Sofa")
    tab.press("Control+c", "Delete", "Control+v", "Control+v")
    expect(tab.row("Sofa")).to_have_count(2)
    assert len(under("g-level")) == 6
    tab.select("Bedroom")
    tab.press("Control+v")
    assert 6.5 <= eventually(lambda: under("g-bedroom"))[0]["Transform"]["x"] <= 8.5

    tab.select("Pane")
    tab.enter("At", "20")
    expect(tab.page.get_by_role("alert")).to_contain_text("Its middle can be 0.5 m to 8.5 m from")
    tab.select("Pane")
    tab.press("Control+c")
    tab.select("West")
    tab.press("Control+v")
    assert eventually(lambda: under("g-west"))[0]["Window"]["at"] == 2.5

    daemon.mutate(add("Screen", "Level", Wall={"start": [0, 5], "end": [2, 5]})).ok()
    tab.select("Screen")
    tab.press("Control+x")
    tab.select("Bedroom")
    tab.press("Control+v")
    expect(tab.field("Name")).to_have_value("Screen")
    box = daemon.rows(bounds=1)["Screen"]["bounds"]
    assert 6 <= box["min"][0] < box["max"][0] <= 9 and 0 <= box["min"][2] < box["max"][2] <= 3


def test_tabs_tell_of_their_files_and_keep_their_level(manual, open_tab):
    manual.act("open-document", path=OTHER).ok()
    manual.act("checkpoint", name="Crated", scenePath=OTHER).ok()
    entry = manual.mutate(add("Barrel"), label="Add a barrel").ok()["entry"]
    manual.act("revert-edit", entry=entry).ok()
    manual.mutate(add("Keg")).ok()
    tab = open_tab(manual)
    row = tab.panel("History").get_by_role("listitem").filter(has_text="reverted")
    expect(row).to_contain_text(re.compile(f"Add a barrel.*{MAIN}"))

    tab.choose("Show one level", "Level")
    write(manual.root / OTHER, b"{ half written")
    expect(tab.document(OTHER).get_by_title("can't be read")).to_be_visible()
    tab.choose("Scene", "New scene")
    tab.choose("Add entity", "Cone")
    expect(tab.row("Cone")).to_be_visible()
    tab.press("Control+s")
    tab.enter("File name", "attic")
    expect(tab.document("attic.scene.json")).to_be_visible()
    assert b"Keg" in manual.read()
    tab.document(MAIN).click()
    expect(tab.button("Show one level")).to_have_text("Level")
    tab.press("Control+s")
    expect(tab.text(f"but {OTHER} is broken")).to_be_visible()

    manual.act("close-document", path=OTHER).ok()
    (manual.root / OTHER).unlink()
    tab.panel("Review").get_by_role("button", name="Crated").click()
    tab.answer("Bring it back")
    expect(tab.row("Crate")).to_be_visible()

    expect(tab.button("All open documents")).to_have_count(0)
    for number in range(6):
        write(manual.root / f"floor {number}.scene.json", scene(cube("Box"), id=f"s-{number}"))
        manual.act("open-document", path=f"floor {number}.scene.json").ok()
    tab.choose("All open documents", "floor 5.scene.json")
    expect(tab.document("floor 5")).to_be_in_viewport(ratio=1)


def test_a_new_scene_is_saved_under_a_plain_name(daemon, tab):
    tab.choose("Scene", "New scene")
    expect(tab.document("Untitled")).to_have_attribute("aria-selected", "true")
    expect(tab.document(MAIN)).to_be_visible()
    tab.choose("Add entity", "Cone")
    tab.document(MAIN).click()
    expect(tab.row("Table")).to_be_visible()
    tab.press("Control+s")
    tab.button("Name it").click()
    for name, words in [
        ("../attic", "out of the project"),
        ("a?", "can't hold ?"),
        ("con", "Windows"),
    ]:
        tab.enter("File name", name)
        expect(tab.page.get_by_role("dialog").get_by_role("alert")).to_contain_text(words)
    tab.enter("File name", "attic")
    expect(tab.document("attic.scene.json")).to_have_attribute("aria-selected", "true")
    assert daemon.stored("attic.scene.json")["entities"][-1]["name"] == "Cone"


def test_overwriting_touches_only_the_file_that_was_asked_about(manual, open_tab):
    manual.act("open-document", path=OTHER).ok()
    for path in (MAIN, OTHER):
        manual.mutate(add("Barrel"), scenePath=path).ok()
        write(manual.root / path, b"{ half written")
    tab = open_tab(manual)
    tab.press("Control+s")
    expect(tab.page.get_by_role("dialog")).to_contain_text(f"Overwrite {MAIN}?")
    expect(tab.page.get_by_role("dialog")).not_to_contain_text("save-all")
    tab.answer("Overwrite")
    expect(tab.document(MAIN).get_by_title("Unsaved")).to_have_count(0)
    assert b"Barrel" in manual.read()
    assert manual.read(OTHER) == b"{ half written"


async def agree_to_everything(daemon):
    """A third-party renderer. It ends when the daemon does."""
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(f"{daemon.url}/ws/renderer") as link,
    ):
        hello = {"protocol": 1, "name": "mine", "scenePath": f"/{MAIN}"}
        await link.send_json({"jsonrpc": "2.0", "id": 1, "method": "hello", "params": hello})
        async for message in link:
            if {"id", "method"} <= (request := message.json()).keys():
                await link.send_json({"jsonrpc": "2.0", "id": request["id"], "result": {}})


def test_under_a_renderer_of_one_world_a_scene_gives_way_to_the_next(serve, open_tab):
    daemon = serve("--headless")
    threading.Thread(target=asyncio.run, args=[agree_to_everything(daemon)], daemon=True).start()
    eventually(lambda: daemon.state()["rendererConnected"])
    tab = open_tab(daemon)
    tab.choose("Scene", OTHER)
    expect(tab.row("Crate")).to_be_visible()
    expect(tab.document(MAIN)).to_have_count(0)
