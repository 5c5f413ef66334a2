"""Pictures show what the game shows: poses, 2D, UI, text and fog. What they can't show is named."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFont
from playwright.sync_api import expect
from pytest import approx

from editor_backend.scene.schema.traits import TRAITS
from tests.geometry.support import Maker
from tests.page.support import GREEN, RED, capture, share
from tests.support import cube, entity, eventually, set_trait, write

BLUE = 0x0000FF


def write_arm(root):
    """A skinned bar from x 0 to 2. In one second, Raise turns its bone from flat to upright."""
    m = Maker()
    bar = m.boxes(((0, -0.1, -0.1), (2, 0.2, 0.2)))
    bar["attributes"]["JOINTS_0"] = m.accessor(np.zeros((8, 4), "<u1"))
    bar["attributes"]["WEIGHTS_0"] = m.accessor(np.tile(np.array([1, 0, 0, 0], "<f4"), (8, 1)))
    hand = m.node(name="hand", translation=[2, 0, 0])
    bone = m.node(name="arm", children=[hand])
    skin = m.add("skins", joints=[bone, hand])
    times = m.accessor(np.array([0, 1], "<f4"))
    for name, end in (("Rest", [0, 0, 0, 1]), ("Raise", [0, 0, 0.5**0.5, 0.5**0.5])):
        turns = m.accessor(np.array([[0, 0, 0, 1], end], "<f4"))
        channel = {"sampler": 0, "target": {"node": bone, "path": "rotation"}}
        m.add(
            "animations",
            name=name,
            samplers=[{"input": times, "output": turns}],
            channels=[channel],
        )
    write(root / "arm.glb", m.glb(bone, m.node(bar, name="Bar", skin=skin)))
    write(root / "arm.glb.meta.json", {"id": "m-arm"})


def arm(name, **traits):
    return entity(name, SkinnedModel={"model": "m-arm"}, **traits)


def test_a_skin_follows_its_clip_or_its_bones_and_carries_things(root, probe_of):
    write_arm(root)
    slow = {"id": "slow", "source": "m-arm", "clips": [{"name": "Raise", "speed": 0.5}]}
    write(root / "slow.animset.json", slow)
    track = {"type": "animation", "target": "Cued", "clips": [{"start": 1, "clip": "Raise"}]}
    write(root / "cue.timeline.json", {"id": "cue", "tracks": [track]})
    speck = {"Renderable3DPrimitive": {"size": 0.2}}
    probe = probe_of(
        entity("Torch", BoneAttachment={"target": "g-once", "bone": "hand"}, **speck),
        arm(
            "Once", SkeletalAnimator={"clip": "Raise", "loop": False}, Transform={"sy": 2, "sx": 2}
        ),
        arm("Looped", SkeletalAnimator={"clip": "Raise", "speed": 1.25}),
        entity("Bone", "Looped", Bone={"name": "arm"}),
        entity("Ring", "Bone", Transform={"x": 3}, **speck),
        arm("Slow", SkeletalAnimator={"clip": "Raise", "animSet": "slow"}),
        arm("Wrong", SkeletalAnimator={"clip": "Dance"}),
        arm("Puppet"),
        entity("String", "Puppet", Bone={"name": "arm"}),
        entity("Show", Director={"timeline": "cue"}),
        arm("Cued", parent="Show", SkeletalAnimator={}),
    )
    probe.run("vertexBoxes()")
    probe.daemon.mutate(set_trait("String", rz=np.pi / 2)).ok()
    probe.run("stage.update(poseAll(world, 2))")
    tops = {name: box[4] for name, box in probe.run("vertexBoxes()").items()}
    expected = {"Once": 4, "Torch": 4.1, "Looped": 3.2 * 0.5**0.5, "Slow": 2, "Wrong": 0.1}
    assert tops == approx(expected | {"Puppet": 2, "Show": 2}, abs=0.002)
    said = probe.run("stage.problems().map(({node, reason}) => [node.row.name, reason])")
    assert said == [["Wrong", 'It has no clip "Dance", so "Rest" plays.']]


def test_every_trait_is_drawn_named_or_invisible(root, probe_of):
    switched_on = {
        "MaterialInstance": {"overrides": [{}]},
        "ModelSource": {"postprocessor": "toon"},
        "TextAnimation": {"effect": "wave"},
        "UIBinding": {"textBinding": "score"},
        "UIFocusable": {"autoFocus": True},
        "GroupAlpha": {"alpha": 0.5},
    } | {name: {"enabled": True} for name in TRAITS if name.endswith("PostFX")}
    probe = probe_of(*(entity(f"N{name}", **{name: switched_on.get(name, {})}) for name in TRAITS))
    drawn, named, invisible = (
        set(probe.run(f"coverage.{k}")) for k in ("drawn", "named", "invisible")
    )
    assert set(TRAITS) - drawn - named - invisible == set()
    assert invisible & (drawn | named) == set()

    said = set(
        probe.run("(stage.update(), stage.problems().map(({node}) => node.row.name.slice(1)))")
    )
    physics = {f"{kind}{n}D" for kind in ("RigidBody", "CharacterController") for n in (2, 3)}
    assert said - drawn == (named - drawn - physics) & set(TRAITS)


def write_art(root):
    """A sheet that is red on the left and blue on the right, and a font."""
    sheet, file = Image.new("RGB", (8, 4), "red"), io.BytesIO()
    sheet.paste("blue", (4, 0, 8, 4))
    sheet.save(file, "PNG")
    write(root / "sheet.png", file.getvalue())
    right = {"guid": "s-right", "rect": {"x": 4, "y": 0, "w": 4, "h": 4}}
    write(root / "sheet.png.meta.json", {"id": "s-sheet", "sprites": [right]})
    write(root / "plain.ttf", ImageFont.load_default(10).font_bytes)
    write(root / "plain.ttf.meta.json", {"id": "f-plain"})


def widget(name, anchor, parent=None, **values):
    return entity(name, parent, RenderableUI=True, UIElement=values, UIAnchor=anchor)


def game_2d():
    def sprite(name, x, y, **values):
        shape = {"width": 20, "height": 20, **values}
        return entity(name, "Canvas", Transform={"x": x, "y": y}, Renderable2D=shape)

    canvas = widget("Canvas", {"anchor": "stretch"})
    canvas["traits"]["Canvas2D"] = {"referenceWidth": 320, "referenceHeight": 240}
    words = {"text": "HH", "font": "f-plain", "fontSize": 100, "color": GREEN}
    corner = {"anchor": "bottom-right", "pivotX": 1, "pivotY": 1}
    return [
        canvas,
        sprite("Front", 40, 40, sprite="square", color=GREEN, orderInLayer=1),
        sprite("Back", 60, 40, sprite="square", color=RED),
        sprite("Flipped", 140, 40, sprite="s-sheet", flipX=True, keepAspect=True),
        sprite("Slice", 220, 40, sprite="s-right"),
        entity("Words", "Canvas", Transform={"x": 90, "y": 150}, Text2D=words),
        widget("Button", corner, width=25, height=25, imageSrc="s-right", text="<b>Go\x01"),
    ]


def test_2d_and_ui_are_pictured_and_measured_and_the_page_shows_them(root, start):
    write_art(root)
    daemon, tab = start(*game_2d())
    shown = capture(daemon)
    red, green, blue, black = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
    seen = {(25, 20): green, (35, 20): red, (64, 20): blue, (76, 20): red, (70, 12): black}
    seen |= {(110, 20): blue, (155, 117): blue, (115, 117): black}
    assert {at: shown.getpixel(at) for at in seen} == seen
    assert daemon.act("capture-view", width=16, height=16).ok()["notDrawn"] == []

    bounds = {name: row["bounds"] for name, row in daemon.rows(bounds=1).items()}
    assert bounds["Flipped"] == {"min": [120, 30, 0], "max": [160, 50, 0], "units": "px"}
    assert (bounds["Canvas"]["min"][:2], bounds["Canvas"]["max"][0]) == (
        [bounds["Words"]["min"][0], 20],
        240,
    )
    block = [round(value / 2) for end in ("min", "max") for value in bounds["Words"][end][:2]]
    letters = share(shown.crop(block), GREEN) * (block[2] - block[0]) * (block[3] - block[1])
    assert (
        letters == approx(share(shown.crop((0, 40, 160, 120)), GREEN) * 160 * 80) and letters > 300
    )

    assert share(capture(daemon, focus="Front"), GREEN) > 0.3
    expect(tab.text("<b>Go")).to_be_visible()
    eventually(lambda: share(tab.picture(), RED) > 0.002)
    tab.button("Show the game's UI").click()
    expect(tab.text("<b>Go")).to_be_hidden()


def test_fog_text_colliders_and_a_path_in_a_3d_scene(root, start):
    write_art(root)
    write(root / "unlit.mat.json", {"id": "a-unlit", "type": "unlit", "color": BLUE})
    wall = {"Renderable3DPrimitive": {"material": "a-unlit", "size": 20}, "Transform": {"z": -20}}
    words = {"text": "HH", "font": "f-plain", "color": GREEN, "billboard": True}
    daemon, tab = start(
        entity("Eye", Camera={"fov": 90}),
        entity("Wall", **wall),
        *(
            entity(f"Lamp {n}", Light={"lightType": "ambient", "renderingLayerMask": 2})
            for n in (1, 2)
        ),
        entity(
            "Mist", Fog={"enabled": True, "mode": "height", "height": 0, "density": 1, "color": RED}
        ),
        entity("Sign", Transform={"z": -2, "y": 1, "ry": np.pi / 2}, Text3D=words),
        entity("Ball", Transform={"z": -3}, Collider3D={}, RigidBody3D={}),
    )
    plain = capture(daemon, view="camera")
    (*_, blue), fog = plain.getpixel((40, 50)), plain.getpixel((40, 100))
    assert blue > 200 and share(plain, GREEN, 0.6) > 0.005
    # Pure red, once the game's tone mapping has been laid over it.
    assert fog == approx((255, 41, 26), abs=2)

    def count(color, **params):
        pixels = np.asarray(capture(daemon, view="camera", **params)).astype(int)
        return (abs(pixels - color).max(axis=2) < 90).sum()

    assert (
        count((43, 245, 196), colliders=True, hide=["Sign"])
        > 20
        > count((43, 245, 196), hide=["Sign"])
    )
    assert count((255, 63, 210), path=[[-1, -1, -3], [1, -1, -3]]) > 60
    later = daemon.act("capture-view", time=1, width=16, height=16).ok()["notDrawn"]
    assert [(row["name"], row["reason"][:7]) for row in later] == [
        ("Lamp 1", "Only th"),
        ("Ball", "Physics"),
    ]
    assert later[0]["reason"].endswith("renderingLayerMask. Entities with one: 2.")

    without = tab.still_picture()
    tab.button("Show colliders").click()
    tab.page.mouse.move(0, 0)
    below_toolbar = (0, 40, *without.size)
    eventually(lambda: tab.picture().crop(below_toolbar) != without.crop(below_toolbar))


@pytest.mark.unpainted
def test_a_skeleton_s_clips_can_be_previewed(root, start):
    write_arm(root)
    _, tab = start(arm("Arm", SkeletalAnimator={"clip": "Raise"}), cube("Box"))
    clips = tab.page.get_by_role("combobox", name="Clip to preview")
    tab.select("Arm")
    expect(clips.get_by_role("option")).to_have_text(["Raise", "Rest"])
