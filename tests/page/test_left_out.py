"""What an import or an export leaves out is said in the page's own words."""

import json

import pytest
from playwright.sync_api import expect

from tests.exchange.pascal.support import document, node
from tests.geometry.support import Maker
from tests.support import cube, entity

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
