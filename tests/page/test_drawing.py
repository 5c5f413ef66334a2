"""What ends up in pixels: pictures, clips, effects, and scenes that are hard to draw."""

import json

from playwright.sync_api import expect

from tests.page.support import GREEN, RED, capture, share
from tests.support import MAIN, cube, entity, eventually, scene, set_trait, write


def ball(name, color, parent=None, **traits):
    return entity(name, parent, Renderable3DPrimitive={"mesh": "sphere", "color": color}, **traits)


def test_with_no_tab_open_a_picture_shows_an_unsaved_colour(root, serve):
    write(root / MAIN, scene(ball("Ball", RED)))
    daemon = serve("--mode", "manual")
    before = daemon.read()
    assert share(capture(daemon), RED) > 0.1

    daemon.mutate(set_trait("Ball", "Renderable3DPrimitive", color=GREEN)).ok()
    picture = capture(daemon, width=200, height=100)
    assert picture.size == (200, 100)
    assert share(picture, GREEN) > 0.05
    assert share(picture, RED) == 0
    assert daemon.read() == before


def test_a_tab_takes_pictures_without_its_selection_and_keeps_its_camera(root, serve, open_tab):
    eye = entity("Eye", Transform={"x": 3, "z": 3}, Camera={})
    write(root / MAIN, scene(ball("Red", RED), ball("Green", GREEN, Transform={"x": 3}), eye))
    daemon = serve()
    tab = open_tab(daemon)
    unselected = capture(daemon)
    tab.select("Red")
    assert capture(daemon) == unselected
    seen = tab.still_picture()

    for view in ("top", "front"):
        both = capture(daemon, view=view)
        assert min(share(both, RED), share(both, GREEN)) > 0.02
    for params in ({"only": "Green"}, {"focus": "Green", "view": "side"}, {"view": "camera"}):
        one = capture(daemon, **params)
        # The game's tone mapping, which the camera's view has, pales a pure color.
        purity = 0.6 if params.get("view") == "camera" else 2
        assert (share(one, GREEN, purity) > 0.1, share(one, RED, purity)) == (True, 0), params
    eventually(lambda: tab.picture() == seen)


def test_a_picture_needs_no_animation_frame(root, serve, open_tab):
    write(root / MAIN, scene(ball("Ball", RED)))
    daemon = serve()
    open_tab(daemon).page.evaluate("() => { window.requestAnimationFrame = () => 0 }")
    daemon.mutate(set_trait("Ball", "Renderable3DPrimitive", color=GREEN)).ok()
    assert share(capture(daemon), GREEN) > 0.1


def test_an_unsaved_clip_is_scrubbed_and_pictured(root, serve, open_tab):
    animator = {"clips": json.dumps([{"name": "spin", "clip": "a-spin"}]), "clip": "spin"}
    write(root / MAIN, scene(entity("Rig", Animator=animator), ball("Ball", RED, "Rig")))
    daemon = serve("--mode", "manual")
    tab = open_tab(daemon)
    track = {"path": "Ball", "trait": "Renderable3DPrimitive", "field": "color", "type": "color"}
    for time, value in ((0, RED), (1, GREEN)):
        daemon.act(
            "anim-add-key", clipPath="fx/spin.anim.json", time=time, value=value, **track
        ).ok()
    revision = daemon.state()["revision"]
    assert share(capture(daemon, time=1.5), GREEN) > 0.1

    tab.select("Rig")
    tab.page.get_by_role("slider", name="Clip time").fill("1.5")
    eventually(lambda: share(tab.picture(), GREEN) > 0.05)
    tab.button("End preview").click()
    eventually(lambda: share(tab.picture(), RED) > 0.05)
    assert daemon.state()["revision"] == revision


def test_an_unsaved_effect_plays(root, serve, open_tab):
    write(root / MAIN, scene(entity("Smoke", ParticleEmitter={"effect": "a-smoke"})))
    daemon = serve("--mode", "manual")
    tab = open_tab(daemon)
    effect = {"startColor": {"r": 0, "g": 1, "b": 0}, "startSize": {"min": 0.4, "max": 0.5}}
    daemon.act("particle-set", path="fx/smoke.particle.json", **{"def": effect}).ok()
    assert share(capture(daemon), GREEN) > 0.01
    first = eventually(lambda: share(tab.picture(), GREEN))
    eventually(lambda: share(tab.picture(), GREEN) != first)


def test_faulty_entities_leave_the_rest_drawn(root, serve, open_tab):
    wrong = {"Transform": {"x": "left", "sy": None}, "Wall": {"start": 3}, "Zone": {"polygon": [1]}}
    faulty = [
        cube("Hen", "Egg", sx=0),
        cube("Egg", "Hen", sy=0, sz=0),
        cube("Orphan", "Nobody", x=1e300),
        entity("Wrong", **wrong, Light={"intensity": []}, Animator={"clips": "{"}, Camera=4),
        entity("Teapot", Renderable3DPrimitive={"mesh": {}, "color": "red"}, constructor={"a": 1}),
    ]
    write(root / MAIN, scene(*faulty, ball("Ball", GREEN)))
    daemon = serve()
    tab = open_tab(daemon)
    for name in ("Hen", "Egg", "Orphan", "Wrong", "Teapot"):
        tab.select(name)
        tab.press("f")
    assert share(capture(daemon, time=1), GREEN) > 0.05


def test_a_chain_20000_deep_is_drawn_listed_and_searched(root, serve, open_tab):
    links = [entity(f"N{n}", f"N{n - 1}" if n else None) for n in range(20_000)]
    write(root / MAIN, scene(*links, ball("Tip", GREEN, "N19999")))
    daemon = serve()
    tab = open_tab(daemon)
    expect(tab.row("N0")).to_be_visible()
    assert tab.page.get_by_role("treeitem").count() < 200
    assert share(capture(daemon), GREEN) > 0.1

    tab.press("/")
    tab.page.keyboard.type("tip")
    tab.press("Enter")
    expect(tab.field("Name")).to_have_value("Tip")
    tab.page.get_by_role("searchbox").fill("")
    expect(tab.row("Tip")).to_be_in_viewport()
