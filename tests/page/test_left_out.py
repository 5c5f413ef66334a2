"""What an import or an export leaves out is said in the page's own words."""

import io
import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.exchange.pascal.support import document, node
from tests.geometry.support import Maker, json_of, table_model
from tests.support import cube, entity, scene

pytestmark = pytest.mark.unpainted


def notice(tab, title):
    return tab.page.locator(".notice", has_text=title)


def test_an_export_s_skips_are_worded_for_a_person(start):
    wall = entity("Side", Wall={"start": [0, 0], "end": [2, 0], "leftColor": 5})
    lost = entity("Statue", Renderable3D={"mesh": "gone"})
    _, tab = start(cube("Box"), entity("Mist", Fog={}), wall, lost)
    tab.choose("Scene", "Export…")
    tab.answer("As .glb")
    said = notice(tab, "Exported exports/main.glb")
    expect(said).to_contain_text("Mist: A .glb can't show its Fog.")
    expect(said).to_contain_text("Statue: That mesh is no longer in the project.")

    tab.choose("Scene", "Export…")
    tab.answer("For Pascal")
    said = notice(tab, "Exported exports/main.pascal.json")
    expect(said).to_contain_text("Box: It isn't a part of a building")
    expect(said).to_contain_text("Side: Pascal can't hold its left color.")


def test_an_import_s_losses_are_worded_for_a_person(tab):
    m = Maker()
    gem = m.add("materials", name="Gem", extensions={"KHR_materials_ior": {"ior": 2}})
    body = m.node(m.boxes(((0, 0, 0), (180, 1, 1)), material=gem))
    tab.drop_files({"ring.glb": m.glb(body, m.node(camera=0))})
    said = notice(tab, "Imported ring.glb")
    expect(said).to_contain_text("180 m long, so it may not be in metres. Set its Scale to 0.01")
    expect(said).to_contain_text("IOR as the model has it, so these materials may look different")
    expect(said).to_contain_text("things that weren't imported: cameras.")

    door = node("door_a", name="Front door", position=[9, 1.05, 0])
    level = node("level_a", node("wall_a", door, start=[0, 0], end=[4, 0]), node("guide_a"))
    tab.drop_files(
        {"hut.json": json.dumps(document(node("site_a", node("building_a", level)))).encode()}
    )
    said = notice(tab, "Imported hut.json")
    expect(said).to_contain_text("Front door: the door, 0.9 m wide,")
    expect(said).to_contain_text("Its middle can be 0.45 m to 3.55 m from the wall's start.")
    expect(said).to_contain_text("Guide 1 isn't drawn: This editor can't show Pascal's “guide”.")


def test_what_can_t_be_imported_is_named_with_what_to_do_instead(tab):
    level, desk = json.dumps(scene(cube("Box"))).encode(), json_of(table_model())
    desk["buffers"][0]["uri"] = "data/desk.bin"

    def zipped(files):
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
            for name, content in files.items():
                packed.writestr(name, content)
        return archive.getvalue()

    copy_it = "aren't imported: cave.scene.json. Copy them, and the files that they use, into"
    for name, content, said in [
        ("cave.scene.json", level, copy_it),
        ("Levels.zip", zipped({"cave.scene.json": level}), copy_it),
        ("Game.zip", zipped({"cave.scene.json": level, "a.glb": table_model()}), copy_it),
        ("desk.gltf", json.dumps(desk).encode(), "needs the file data/desk.bin, which didn't come"),
        ("notes.txt", b"Milk", "Only models (.glb, .gltf), images"),
    ]:
        tab.drop_files({name: content})
        told = notice(tab, re.compile(f"{name} wasn't imported|Imported {name}"))
        expect(told).to_contain_text(said)
