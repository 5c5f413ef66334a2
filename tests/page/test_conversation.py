"""A review as a conversation in the page: comments, adjusting, ticks and problems."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from mcp.types import Implementation
from PIL import Image
from playwright.sync_api import expect

from tests.mcp_bridge.agents import python_agent
from tests.page.support import Tab, middle
from tests.page.test_review import SHAPE, choose, propose
from tests.projects import COMMAND
from tests.support import MAIN, add, cube, entity, eventually, remove, scene, set_trait, write

SAMPLES = Path(__file__).parents[2] / "scenes"
MARKUP = '<img src=x onerror="throw 1"> **left** & wider'
# With this set to a PNG's path, the whole story's test takes the README's picture.
PICTURE = os.environ.get("EDITOR_BACKEND_REVIEW_PICTURE")
PAINTS_LATER = """const gl = WebGL2RenderingContext.prototype;
for (const name of Object.keys(gl)) {
  if (!/^(draw(Arrays|Elements)|blit|clear$)/.test(name)) continue;
  const paint = gl[name];
  gl[name] = function (...given) { if (window.paints) paint.apply(this, given); };
}"""


@pytest.fixture
def yard(start):
    return start(cube("Floor", y=-1, sx=20, sz=20), cube("Post", x=6))


def lantern(name="Lantern", parent=None, **transform):
    return add(name, parent, Transform=transform, **{SHAPE: {}})


def comments(daemon, name):
    return daemon.get("comments", proposal=name).ok()["comments"]


def click_on(tab, panel, name):
    """Frames a change, and clicks it in the viewport."""
    panel.get_by_role("listitem", name=name).get_by_role("button", name=name).first.click()
    tab.page.mouse.click(*tab.centre())


def ticked(panel):
    boxes = panel.get_by_role("checkbox", name="Include", checked=True).all()
    return {box.get_attribute("aria-label").removeprefix("Include ") for box in boxes}


@pytest.mark.unpainted
def test_a_click_selects_a_proposed_thing_and_what_is_typed_is_a_comment_on_it(yard):
    daemon, tab = yard
    propose(daemon, "Light", lantern(), remove("Post"))
    panel = choose(tab, "Light")
    click_on(tab, panel, "Lantern")
    tab.page.keyboard.type(f"h{MARKUP}\n")
    (first,) = eventually(lambda: comments(daemon, "Light"))
    assert (first["text"], first["entity"], first["source"]) == (f"h{MARKUP}", "g-lantern", "human")
    assert max(map(abs, first["point"])) == pytest.approx(0.5, abs=0.01)
    assert daemon.get("editor-state", proposal="Light")["selection"] == ["g-lantern"]
    thread = panel.get_by_role("listitem", name="Lantern").get_by_role("region", name="Thread 1")
    expect(thread).to_contain_text(MARKUP)
    pin = tab.button("Pin 1")
    assert middle(pin) == pytest.approx(tab.centre(), abs=20)

    pin.click()
    expect(tab.field("Comment")).to_be_focused()
    tab.page.keyboard.type("And taller.\n")
    eventually(lambda: comments(daemon, "Light")[-1]["replyTo"] == first["id"])
    thread.get_by_role("button", name="Resolve").click()
    expect(pin).to_have_count(0)

    click_on(tab, panel, "Post")
    tab.page.keyboard.type("Keep this.\n")
    eventually(lambda: comments(daemon, "Light")[-1]["entity"] == "g-post")
    expect(tab.field("Comment")).to_have_value("")
    tab.field("Comment").fill("Not now.")
    tab.button("Reject with reason").click()
    expect(tab.row("Lantern")).to_have_count(0)
    expect(tab.row("Post")).to_be_visible()
    assert daemon.get("proposals")["rejected"][0]["reason"] == "Not now."


@pytest.mark.unpainted
def test_a_person_adjusts_a_proposal_and_sees_what_the_agent_changed_since(yard):
    daemon, tab = yard
    before = daemon.document()
    propose(daemon, "Light", lantern(), lantern("Spare", x=3), lantern("Odd", x=-3))
    panel = choose(tab, "Light")
    tab.button("Adjust").click()
    tab.select("Lantern")
    tab.enter("Position X", "2")
    eventually(lambda: daemon.transform("Lantern", proposal="Light") == {"x": 2})
    tab.select("Spare")
    tab.press("Delete")
    expect(tab.row("Spare")).to_have_count(0)
    tab.button("Undo").click()
    expect(tab.row("Spare")).to_be_visible()
    tab.button("Comment").click()
    expect(panel.get_by_role("listitem")).to_have_count(3)
    expect(tab.button("Accept")).to_be_enabled()
    assert daemon.document() == before and "Since you" not in panel.inner_text()

    tab.button("End the review").click()
    changes = set_trait("Spare", x=4), remove("Odd"), lantern("Third", z=3)
    daemon.mutate(*changes, proposal="Light", actor="bot").ok()
    expect(tab.panel("Review")).to_contain_text("updated")
    choose(tab, "Light")
    expect(panel).to_contain_text("Since you last looked: 2 things changed; no longer in it: Odd")
    expect(panel.get_by_role("listitem", name="Spare")).to_contain_text("Position X3 m4 m")

    daemon.crash_and_restart("--port", str(daemon.port))
    daemon.mutate(lantern("Late", z=-3), proposal="Light").ok()
    expect(tab.row("Late")).to_be_visible()
    daemon.act("accept-proposal", name="Light").ok()
    expect(tab.text("was accepted or rejected elsewhere")).to_be_visible()
    daemon.mutate(remove("Late")).ok()
    expect(tab.row("Late")).to_have_count(0)


@pytest.mark.unpainted
def test_ticks_tell_the_truth(yard):
    daemon, tab = yard
    propose(daemon, "Other", remove("Post"))
    propose(daemon, "Light", add("Stand"), lantern(parent="Stand"), lantern("Spare", x=3))
    glass = daemon.post("create-asset", type="material", path="glass.mat.json", proposal="Light")
    daemon.mutate(set_trait("Lantern", SHAPE, material=glass["guid"]), proposal="Light").ok()
    panel = choose(tab, "Light")
    panel.get_by_role("checkbox", name="Include Stand").uncheck()
    assert ticked(panel) == {"Spare", "glass"}
    panel.get_by_role("checkbox", name="All changes").check()
    panel.get_by_role("checkbox", name="All changes").uncheck()
    panel.get_by_role("checkbox", name="Include Lantern").check()
    expect(tab.button("Accept 3")).to_be_enabled()
    assert ticked(panel) == {"Stand", "Lantern", "glass"}

    choose(tab, "Other")
    expect(tab.button("Accept")).to_be_enabled()
    choose(tab, "Light")
    expect(tab.button("Accept 3")).to_be_enabled()
    tab.button("Accept 3").focus()
    tab.press("Enter", "Enter")
    expect(panel.get_by_role("listitem")).to_have_count(1)
    tab.press("Enter")
    expect(tab.button("Accept 0")).to_be_disabled()
    assert set(daemon.rows()) == {"Floor", "Post", "Stand", "Lantern"}
    tab.button("Undo").click()
    expect(panel.get_by_role("listitem")).to_have_count(4)


@pytest.mark.unpainted
def test_a_click_on_a_problem_frames_its_place(start):
    broken = entity("Broken", Transform={"x": 40}, **{SHAPE: {"size": "huge"}})
    daemon, tab = start(cube("Box"), cube("Other", x=3), broken)
    tab.panel("Problems").get_by_role("button", name="Size takes a number").click()
    tab.row("Box").click()
    tab.page.mouse.click(*tab.centre())
    expect(tab.field("Name")).to_have_value("Broken")
    daemon.mutate(remove("Broken")).ok()
    expect(tab.text("The checks found no problems.")).to_be_visible()


def git(root, *arguments):
    who = ["-c", "user.name=Ana", "-c", "user.email=ana@example.org"]
    subprocess.run(["git", *who, *arguments], cwd=root, check=True, capture_output=True)


def furniture(name, x, z, turns=0.0):
    prefab = f"prefabs/{name.lower().replace(' ', '-')}.prefab.json"
    placed = {
        "name": name,
        "parent": "Bedroom",
        "transform": {"x": x, "z": z, "ry": turns * 1.5708},
    }
    return {"op": "instantiatePrefab", "prefab": prefab, **placed}


@pytest.mark.slow
@pytest.mark.unpainted
def test_the_whole_story(tmp_path, serve, open_tab, browser):
    root = tmp_path / "flat"
    for folder in ("prefabs", "materials", "models"):
        shutil.copytree(SAMPLES / folder, root / folder)
    write(root / MAIN, scene(entity("Ground floor", Transform={}, Level={})))
    daemon = serve(root=root)
    room = {"kind": "room", "polygon": [[0, 0], [4.6, 0], [4.6, 3.8], [0, 3.8]]}
    daemon.act("create-entity", name="Bedroom", spec=room).ok()
    for kind, wall, at in (("door", 1, 3.7), ("window", 4, 1.9)):
        op = {"op": "addEntity", "name": kind.title(), "parent": f"Bedroom Wall {wall}"}
        daemon.mutate(op | {"spec": {"kind": kind, "at": at}}).ok()
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "A bare room"]):
        git(root, *step)
    git(root, "switch", "-c", "furnish")

    name = Implementation(name="claude", version="1")
    with python_agent(root, "--review", client_info=name) as agent:
        agent.ok("propose", name="Furnish the bedroom", description="A bed, and room for clothes.")
        pieces = [
            furniture("Bed", 1.6, 1.15),
            furniture("Bedside table", 0.4, 0.35),
            furniture("Wardrobe", 3.7, 0.65),
            furniture("Chest of drawers", 0.35, 3.1, 1),
        ]
        agent.ok("mutate_scene", ops=pieces)
        found = agent.ok("check_scene")["problems"]
        assert [(one["kind"], one["new"]) for one in found] == [("door_blocked", True)]
        waiting = agent.begin("wait_for_review")

        tab = open_tab(daemon)
        panel = choose(tab, "Furnish the bedroom")
        problems = panel.get_by_role("region", name="New problems")
        expect(problems).to_contain_text(["1 new problem"])
        expect(problems).to_contain_text("Wardrobe")
        click_on(tab, panel, "Wardrobe")
        tab.page.keyboard.type(
            "This blocks the door. Put it by the right wall; the rest is fine.\n"
        )

        (asked,) = waiting.result(30).structured_content["comments"]
        assert asked["entityName"] == "Wardrobe"
        assert agent.ok("get_editor_state")["selection"] == [asked["entity"]]
        if PICTURE:
            agent.ok("comment", replyTo=asked["id"], text="You're right. I'll move it there.")
            take_picture(browser, daemon)
        pose = {"position": [4.2, 0, 2.6], "rotation": [0, -1.5708, 0]}
        agent.ok("set_transform", entity=asked["entity"], **pose)
        agent.ok("comment", replyTo=asked["id"], text="Moved. The door opens fully now.")
        waiting = agent.begin("wait_for_review")

        wardrobe = panel.get_by_role("listitem", name="Wardrobe")
        expect(wardrobe).to_contain_text("The door opens fully now.")
        expect(wardrobe).to_contain_text("Changed since you last looked")
        expect(problems).to_contain_text("No new problems")
        tab.button("Accept").click()
        assert waiting.result(30).structured_content["decisions"][0]["decision"] == "accepted"
    tab.button("Save").click()
    eventually(lambda: "Wardrobe" in daemon.read().decode())
    assert daemon.transform("Wardrobe")["z"] == 2.6 and daemon.get("checks")["problems"] == []

    git(root, "commit", "-am", "Furnish the bedroom")
    out = tmp_path / "report"
    made = subprocess.check_output([*COMMAND, "report", "main", "--out", out, "--json"], cwd=root)
    (reported,) = json.loads(made)["documents"]
    assert (reported["path"], reported["newProblems"]) == (f"/{MAIN}", [])
    assert "Wardrobe" in (out / "report.md").read_text()
    pictures = {row["side"]: row["file"] for row in reported["pictures"]}
    before, after = (Image.open(out / pictures[side]) for side in ("before", "after"))
    assert before.size == after.size and before.tobytes() != after.tobytes()


def take_picture(browser, daemon):
    """In a larger tab of its own, which paints only once everything is in place."""
    with browser.new_context(viewport={"width": 1360, "height": 820}) as context:
        context.set_default_timeout(200_000)
        context.add_init_script(f"localStorage.setItem('tab', 'Review'); {PAINTS_LATER}")
        tab = Tab(context.new_page(), daemon)
        panel = choose(tab, "Furnish the bedroom")
        expect(panel).to_contain_text(["I'll move it there."])
        expect(panel).to_contain_text("can't open")
        tab.row("Bedroom").click()
        tab.press("f")
        tab.drag(tab.centre(), 40, 45)
        tab.page.mouse.move(*tab.centre())
        tab.page.mouse.wheel(0, -750)
        tab.row("Wardrobe").click()
        tab.button("Before").click()
        tab.page.evaluate("window.paints = true")
        tab.button("After").click()
        tab.centre()
        tab.page.screenshot(path=PICTURE)
