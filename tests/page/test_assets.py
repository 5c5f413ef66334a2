"""The Assets panel, and materials and effects in the inspector."""

import json
import math

import pytest
from playwright.sync_api import expect

from tests.support import SMOKE, SPIN, cube, entity, eventually, lamp_prefab

SHAPE, INTRO = "Renderable3DPrimitive", "fx/intro.timeline.json"


@pytest.mark.unpainted
def test_a_material_is_dropped_on_a_shape_and_a_prefab_on_its_surface(start):
    daemon, tab = start(cube("Stage", y=1, sx=6, sz=6))
    panel = tab.panel("Assets")
    expect(panel.get_by_role("button", name="oak").locator("img")).to_be_visible()
    tab.select("Stage")
    tab.press("7")
    x, y = tab.centre()
    tab.drag_onto(panel.get_by_role("button", name="oak"), (x + 30, y + 30))
    eventually(lambda: daemon.rows()["Stage"]["traits"][SHAPE].get("material") == "a-oak")
    expect(tab.text("Overridden by the material oak")).to_be_visible()

    tab.drag_onto(panel.get_by_role("button", name="Lamp"), (x + 30, y + 30))
    lamp = eventually(lambda: daemon.rows(bounds=1).get("Lamp"))["bounds"]
    assert lamp["min"][1] == pytest.approx(1.5, abs=0.01)
    assert 0.2 < (lamp["min"][0] + lamp["max"][0]) / 2 < 3


@pytest.mark.unpainted
def test_materials_and_effects_are_edited_live_and_undoably(start):
    daemon, tab = start(entity("Box", **{SHAPE: {"material": "a-oak"}}))
    before = daemon.read("oak.mat.json")
    tab.select("Box")
    tab.button("Edit oak").click()
    tab.enter("Roughness", "2")
    expect(tab.page.get_by_role("alert")).to_contain_text("at most 1")
    tab.enter("Roughness", "0,25")
    tab.enter("Color", "red")
    eventually(lambda: daemon.asset("oak.mat.json")["color"] == 0xFF0000)
    tab.press("Control+z")
    expect(tab.field("Color")).to_have_value("#996633")
    assert daemon.asset("oak.mat.json")["roughness"] == 0.25
    assert daemon.read("oak.mat.json") == before

    tab.panel("Assets").get_by_role("button", name="Smoke").click()
    tab.enter("Start color", "#00ff00")
    tab.enter("Gravity Y", "-9")
    tab.press("Control+s")
    stored = eventually(
        lambda: (it := daemon.stored("fx/smoke.particle.json")).get("gravity") and it
    )
    assert (stored["gravity"], stored["startColor"]) == ([0, -9, 0], {"r": 0, "g": 1, "b": 0})


@pytest.mark.unpainted
def test_assets_are_made_found_renamed_and_deleted(start):
    daemon, tab = start(entity("Box", **{SHAPE: {"material": "a-oak"}}))
    tiles = tab.panel("Assets").locator(".tile")
    tab.choose("New asset", "New material")
    tab.enter("File name", "oak")
    expect(tab.page.get_by_role("dialog")).to_contain_text("That name is taken")
    tab.enter("File name", "teak")
    expect(tab.field("Roughness")).to_be_visible()

    tab.page.get_by_role("searchbox", name="Search assets").fill("ak")
    expect(tiles).to_have_text(["oak", "teak"])
    tab.press("Enter", "ArrowRight", "F2")
    tab.enter("File name", "flake")
    expect(tiles).to_have_text(["flake", "oak"])

    tiles.last.press("Delete")
    tab.answer("Delete")
    expect(tab.page.get_by_role("dialog")).to_contain_text("main.scene.json")
    tab.answer("Delete anyway")
    expect(tiles).to_have_text(["flake"])
    assert [file.name for file in daemon.root.glob("*.mat.json")] == ["flake.mat.json"]


@pytest.mark.unpainted
def test_effects_timelines_and_clips_can_be_edited_whole_and_renamed(daemon, tab):
    tiles = tab.panel("Assets")
    tiles.get_by_role("button", name="Smoke").click()
    for label, text in (("Shape radius", "30 cm"), ("Shape angle", "40°"), ("Start color", "red")):
        tab.enter(label, text)
    eventually(lambda: "startColor" in daemon.asset(SMOKE))
    assert daemon.asset(SMOKE)["shape"] == {"radius": 0.3, "angle": 40}
    tab.enter("Start color", "")
    eventually(lambda: "startColor" not in daemon.asset(SMOKE))

    tiles.get_by_role("button", name="intro").click()
    tab.choose("Add track", "Activation")
    tab.enter("Target", "Table")
    eventually(lambda: daemon.asset(INTRO)["tracks"][0]["target"])
    tab.choose("Add to the track", "A time in which it shows")
    tab.enter("End", "3")
    eventually(lambda: daemon.asset(INTRO)["tracks"][0]["spans"] == [{"start": 0, "end": 3}])
    tab.choose("Add track", "Control")
    second = tab.page.get_by_role("region", name="Track 2")
    second.get_by_role("button", name="Add to the track").click()
    tab.item("Play its effect").click()
    second.get_by_role("textbox", name="Duration").fill("")
    tab.press("Enter")
    plays = [{"start": 0, "particle": True}]
    eventually(lambda: daemon.asset(INTRO)["tracks"][-1].get("clips") == plays)

    tiles.get_by_role("button", name="spin").click()
    tab.choose("Add track", "Rotation Y")
    tab.enter("Value", "180")
    (track,) = eventually(lambda: daemon.asset(SPIN)["tracks"])
    assert (track["field"], track["keys"][0]["v"]) == ("ry", pytest.approx(math.pi))

    daemon.act("save-all").ok()
    for old, new in (("Smoke", "Steam"), ("Lamp", "Lantern")):
        tiles.get_by_role("button", name=old).press("F2")
        tab.enter("File name", new)
        expect(tiles.get_by_role("button", name=new)).to_be_visible()
    renamed = json.loads(json.dumps(lamp_prefab()).replace('"Lamp"', '"Lantern"'))
    assert daemon.stored("Lantern.prefab.json") == renamed
