"""Files dropped on the page, and scenes exported from it."""

import json
import re
import struct

import pytest
from playwright.sync_api import expect

from tests.exchange.pascal.support import document, item, node
from tests.geometry.support import json_of, table_model
from tests.support import add, cube, entity, eventually, project_files, write

pytestmark = pytest.mark.unpainted


def test_a_dropped_model_is_imported_with_progress_and_stands_where_it_fell(start):
    daemon, tab = start(cube("Stage", y=1, sx=6, sz=6))
    tab.press("7")
    held = []
    tab.page.route("**/api/upload-asset?*", lambda route: held.append(route), times=1)
    tab.drop_files({"table.glb": table_model()}, tab.centre())
    expect(tab.page.get_by_role("progressbar", name="Importing table.glb")).to_be_visible()
    eventually(lambda: tab.centre() and held)[0].continue_()
    expect(tab.field("Name")).to_have_value("table")
    expect(tab.page.get_by_role("progressbar")).to_have_count(0)
    assert daemon.rows(bounds=1)["table"]["bounds"]["min"][1] == pytest.approx(1.5, abs=0.01)

    tab.drop_files({"table.glb": table_model()[:200]})
    tab.answer("Replace")
    expect(tab.page.get_by_role("alert")).to_contain_text("table.glb wasn't imported")
    assert daemon.read("models/table.glb") == table_model()


def test_a_gltf_is_picked_together_with_its_buffer(daemon, tab):
    model = table_model()
    described, buffer = json_of(model), model[28 + struct.unpack_from("<I", model, 12)[0] :]
    described["buffers"][0]["uri"] = "data/my%20desk.bin"
    files = {"desk.gltf": json.dumps(described).encode(), "my desk.bin": buffer}
    with tab.page.expect_file_chooser() as chooser:
        tab.choose("Scene", "Import…")
    chooser.value.set_files([{"name": n, "mimeType": "", "buffer": it} for n, it in files.items()])
    tab.button("Add to the scene").click()
    box = eventually(lambda: daemon.rows(bounds=1).get("desk"))["bounds"]
    assert box["max"][0] - box["min"][0] == pytest.approx(2)


def test_the_scene_or_a_part_is_exported_and_downloaded(start):
    daemon, tab = start(cube("Box"), cube("Ball"), entity("Sky", Light={"lightType": "ambient"}))
    tab.choose("Scene", "Export…")
    tab.answer("As .glb")
    expect(tab.page.locator(".notice", has_text="1 thing left out")).to_contain_text("Sky")
    with tab.page.expect_download() as download:
        tab.button("Download").click()
    assert download.value.path().read_bytes() == daemon.read("exports/main.glb")

    tab.row("Ball").click(button="right")
    tab.item("Export…").click()
    tab.enter("File name", "exports/main.glb")
    tab.answer("Overwrite")
    expect(tab.text("Exported exports/main.glb")).to_be_visible()
    assert [node["name"] for node in json_of(daemon.read("exports/main.glb"))["nodes"]] == ["Ball"]

    daemon.mutate(add("Site", Site={})).ok()
    tab.choose("Scene", "Export…")
    tab.answer("For Pascal")
    expect(tab.text("Exported exports/main.pascal.json")).to_be_visible()
    with tab.page.expect_download() as download:
        tab.button("Download").last.click()
    assert download.value.path().read_bytes() == daemon.read("exports/main.pascal.json")
    tab.drop_files({"copy.pascal.json": daemon.read("exports/main.pascal.json")})
    tab.button("Open it").click()
    expect(tab.document("copy")).to_have_attribute("aria-selected", "true")


def test_a_dropped_folder_brings_a_house_its_models_and_a_kit_its_prefabs(
    daemon, tab, tmp_path_factory
):
    names = [f"sofa{number}" for number in range(6)]
    items = [item(f"item_{name}", src=f"/items/{name}/model.glb") for name in names]
    house = document(node("site_a", node("building_a", node("level_a", *items))))
    tab.drop_files({"bare.json": json.dumps(house).encode(), "empty.glb": b""})
    expect(tab.text("grey boxes in place of 6 models")).to_be_visible()
    expect(tab.page.get_by_role("alert")).to_contain_text("The file is empty.")
    tab.page.get_by_role("button", name=re.compile(r"and \d+ more")).click()
    expect(tab.text("/items/sofa5/model.glb isn't in the project")).to_be_visible()

    outside = tmp_path_factory.mktemp("outside")
    write(outside / "Villa/house.json", house)
    for name in names:
        write(outside / f"Villa/items/{name}/model.glb", table_model())
    browser = tab.page.context.new_cdp_session(tab.page)
    data = {"items": [], "files": [str(outside / "Villa")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 20, "y": 300, "data": data})
    expect(tab.text("Imported Villa")).to_be_visible()
    assert sum("prefab" in row for row in daemon.stored("Villa/house.scene.json")["entities"]) == 6
    tiles = tab.panel("Assets").locator(".tile")
    expect(tiles.filter(has_text="sofa3")).to_have_count(2)
    expect(tiles.filter(has_text="model")).to_have_count(0)

    write(outside / "Kit/desk.glb", table_model())
    write(outside / "Kit/notes.txt", b"Not an asset")
    with tab.page.expect_file_chooser() as chooser:
        tab.choose("Scene", "Import a folder…")
    chooser.value.set_files(outside / "Kit")
    expect(tab.text("Imported Kit")).to_be_visible()
    assert daemon.stored("models/Kit/desk.prefab.json")["name"] == "desk"


def test_a_folder_that_is_cancelled_declined_or_broken_leaves_nothing(daemon, tab, tmp_path):
    write(daemon.root / "models/Kit/z.glb", table_model() + b"    ")
    write(tmp_path / "Kit/a.glb", table_model())
    write(tmp_path / "Kit/z.glb", table_model()[:200])
    before, progress = project_files(daemon.root), tab.page.get_by_role("progressbar")

    def pick():
        with tab.page.expect_file_chooser() as chooser:
            tab.choose("Scene", "Import a folder…")
        chooser.value.set_files(tmp_path / "Kit")

    # The upload is held back, as a slow one would be.
    tab.page.route("**/api/upload-asset?*", lambda route: None, times=1)
    pick()
    tab.button("Cancel").click()
    expect(progress).to_have_count(0)
    pick()
    expect(tab.page.get_by_role("dialog")).to_contain_text("z.glb, and any others that differ")
    tab.answer("Cancel")
    expect(tab.page.get_by_role("alert")).to_have_count(0)
    pick()
    tab.answer("Replace")
    expect(tab.page.get_by_role("alert")).to_contain_text("Kit wasn't imported")
    assert project_files(daemon.root) == before
