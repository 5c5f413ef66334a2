"""Blender shows what the daemon has."""

import math
import shutil
from pathlib import Path

from PIL import Image

from tests.blender.support import IN_BLENDER, assert_equal_boxes, near, shown
from tests.support import LAMP, MAIN, OAK, add, cube, entity, remove, scene, set_trait, write

pytestmark = IN_BLENDER
SAMPLES = Path(__file__).parents[2] / "scenes"
HOUSE = ["Building", "Chair", "Kitchen", "Level", "Site", "Sun", "Table"]


def test_the_sample_house_has_the_daemons_boxes_through_edits_and_undo(blender, serve, tmp_path):
    root = shutil.copytree(SAMPLES, tmp_path / "house", ignore=shutil.ignore_patterns(".editor"))
    daemon = serve("--mode", "manual", root=root)
    blender("connect(project)", project=str(root))
    assert assert_equal_boxes(blender, daemon) > 30
    before = blender("boxes()")
    wall = daemon.get("scene-state", trait="Wall").ok()["entities"][0]["guid"]
    shown(blender, daemon.mutate(set_trait(wall, "Wall", height=4, thickness=0.5)))
    assert blender("boxes()")[wall] != before[wall]
    assert_equal_boxes(blender, daemon)
    shown(blender, daemon.act("undo"))
    assert blender("boxes()") == before
    assert blender("rest()") == "" and not daemon.state()["unsavedChanges"]


def test_axes_parents_shear_and_shared_meshes(linked, daemon):
    assert linked("names()") == HOUSE
    turned = {"x": 1, "y": 2, "z": 3, "rx": 0.3, "ry": 0.9, "rz": -0.5}
    box, cone = {"mesh": "cube"}, {"mesh": "cone", "size": 2}
    ops = [
        add("Rack", Transform=turned | {"sx": 3, "sz": -0.5}, Renderable3DPrimitive=box),
        add("Tray", "Rack", Transform=turned, Renderable3DPrimitive=box),
        add("Cup", "Tray", Transform=turned, Renderable3DPrimitive=cone),
        add("Eye", Transform=turned, Camera={}),
        add("Hood", "Eye", Transform=turned, Renderable3DPrimitive=box),
        add("Shade", "Sun", Transform=turned, Renderable3DPrimitive=box),
    ]
    shown(linked, daemon.mutate(*ops))
    assert linked("named('Rack').location") == [1, -3, 2]
    assert linked("named('Cup').parent.name") == "Tray"
    assert linked("named('Rack').data == named('Chair').data != named('Cup').data")
    assert_equal_boxes(linked, daemon)
    shown(linked, daemon.mutate(set_trait("Rack", sx=1, sy=4), set_trait("Sun", rx=-1, ry=0.5)))
    assert_equal_boxes(linked, daemon)

    # An object can't change its type, and a parent can become its child's child.
    swap = [
        {"op": "removeTrait", "entity": "Tray", "trait": "Renderable3DPrimitive"},
        {"op": "reparentEntity", "entity": "Chair", "parent": None},
        {"op": "reparentEntity", "entity": "Table", "parent": "Chair"},
        set_trait("Eye", "EntityAttributes", isActive=False),
    ]
    shown(linked, daemon.mutate(*swap))
    assert linked("named('Tray').type, named('Hood').hide_render") == ["EMPTY", True]
    assert_equal_boxes(linked, daemon, hidden=("Eye", "Hood"))
    shown(linked, daemon.act("undo"))
    assert_equal_boxes(linked, daemon)


def test_lights_and_cameras(linked, daemon):
    spot = {"lightType": "spot", "intensity": 10, "angle": 0.25, "color": 0xFF0000, "targetX": 4}
    ops = [
        add("Spot", Transform={"y": 3}, Light=spot),
        add("Eye", Transform={"ry": math.pi / 2}, Camera={"fov": 40}),
        {"op": "instantiatePrefab", "prefab": LAMP},
    ]
    shown(linked, daemon.mutate(*ops))
    light = "data = named('Spot').data; [data.energy, data.spot_size, *data.color]"
    assert linked(light) == near(40 * math.pi, 0.5, 1, 0, 0)
    assert linked("forward('Spot')") == near(0.8, 0, -0.6)
    assert linked("[*forward('Eye'), named('Eye').data.angle_y]") == near(
        -1, 0, 0, math.radians(40)
    )
    assert linked("[(o.name, o.type) for o in named('Bulb').children]") == [["Bulb Light", "LIGHT"]]
    shown(linked, daemon.act("undo"))
    assert linked("names()") == HOUSE


def test_unsaved_material_and_prefab_edits(linked, daemon):
    daemon.manual()
    oak = set_trait("Table", "Renderable3DPrimitive", material="a-oak")
    shown(linked, daemon.mutate(oak, {"op": "instantiatePrefab", "prefab": LAMP}))
    daemon.act("asset-patch", path=OAK, patch={"color": 0x00FF00, "roughness": 0.25}).ok()
    linked("until(lambda: shader_input('Table', 'Roughness').default_value == 0.25)")
    assert linked("shader_input('Table', 'Base Color').default_value") == [0, 1, 0, 1]
    daemon.act("open-document", path=LAMP).ok()
    daemon.mutate(set_trait("Bulb", y=5), scenePath=LAMP).ok()
    linked("until(lambda: named('Bulb').location.z == 5)")
    daemon.act("undo", scenePath=LAMP).ok()
    linked("until(lambda: named('Bulb').location.z == 2)")


def test_a_render_has_the_colours_and_an_upright_texture(linked, daemon, tmp_path):
    image = Image.new("RGB", (8, 8), "blue")
    image.paste("yellow", (0, 0, 8, 4))
    image.save(daemon.root / "flag.png")
    texture = daemon.post("import-asset", path="flag.png").ok()["guid"]
    patch = {"type": "unlit", "color": 0xFFFFFF, "texture": texture, "flipY": True}
    daemon.act("asset-patch", path=OAK, patch=patch).ok()
    flag, crate = {"mesh": "plane", "material": "a-oak"}, {"mesh": "cube", "color": 0xFF0000}
    ops = [
        add("Flag", Transform={"x": -0.5, "y": 50}, Renderable3DPrimitive=flag),
        add("Crate", Transform={"x": 0.5, "y": 50}, Renderable3DPrimitive=crate),
        add(
            "Eye",
            Transform={"y": 50, "z": 5},
            Camera={"projection": "orthographic", "orthoSize": 1},
        ),
    ]
    shown(linked, daemon.mutate(*ops))
    file = tmp_path / "render.png"
    linked("bpy.context.scene.camera = named('Eye'); render(file, 32, 32)", file=str(file))
    with Image.open(file) as picture:
        pixels = [picture.getpixel(at)[:3] for at in ((8, 12), (8, 20), (24, 16))]
    lit = [[channel > max(pixel) * 0.7 for channel in pixel] for pixel in pixels]
    assert lit == [[True, True, False], [False, False, True], [True, False, False]], pixels


def test_the_users_objects_are_left_alone(linked, daemon):
    linked("""
        mine = bpy.data.objects.new("Vase", None)
        bpy.data.collections["editor-backend"].objects.link(mine)
        mine.parent, mine.location.x = named("Table"), 7
        rest()
    """)
    shown(linked, daemon.mutate(add("Vase"), add("Cube"), remove("Table")))
    linked("ops.show(path='other.scene.json'); until(lambda: 'Crate' in names())")
    assert linked("names()") == ["Crate", "Vase"]
    assert linked("named('Vase') == mine and mine.matrix_world.translation") == [8, 0, 0.5]
    assert linked("[o.name for o in bpy.data.collections['Collection'].objects]") == [
        "Cube", "Light", "Camera",
    ]  # fmt: skip
    assert len(daemon.history()) == 1


def test_a_faulty_file_is_shown_as_far_as_it_goes(blender, serve, root):
    rows = [
        cube("Hen", "Egg"),
        cube("Egg", "Hen"),
        cube("Stray", "Nobody", x="far", sx=0, y=1e300),
        entity("Twin", guid="g-twin", Light=True, Camera={"fov": None}),
        entity("Other twin", guid="g-twin", Renderable3D={"mesh": "gone"}),
        entity("名前" * 200, guid="g-long", Renderable3DPrimitive={"mesh": "../blob"}),
    ]
    write(root / MAIN, scene(*rows))
    daemon = serve()
    blender("connect(project); select('Other twin')", project=daemon.url)
    assert len(blender("names()")) == 7
    assert "No mesh file has the GUID gone." in blender("drawn(panel.Panel)")
    assert blender("named('Other twin').location.x = 2; rest()") == ""
    assert (daemon.transform("Other twin"), daemon.transform("Twin")) == ({"x": 2}, {})


def test_the_panel_chooses_a_proposal_and_edits_go_there(linked, daemon):
    daemon.act("propose", name="Tidy").ok()
    daemon.mutate(add("Vase"), proposal="Tidy").ok()
    assert linked("drawn(panel.Choices)")[1:] == ["/main.scene.json", "/other.scene.json", "Tidy"]
    linked("ops.show(proposal='Tidy'); until(lambda: 'Vase' in names())")
    assert linked("named('Chair').location.z = 4; rest()") == ""
    assert daemon.transform("Chair", proposal="Tidy") == {"x": 2, "y": 4}
    assert daemon.transform("Chair") == {"x": 2}
    assert linked("drawn(panel.Panel)")[:4] == ["Connected", "Tidy", "Undo", "Redo"]
    daemon.act("reject-proposal", name="Tidy").ok()
    linked("until(lambda: 'is gone' in session.link.status)")
    linked("ops.show(); until(lambda: 'Vase' not in names())")


def test_it_finds_the_daemon_again_on_another_port(linked, daemon):
    linked("chair = named('Chair')")
    daemon.kill()
    linked("until(lambda: not session.link.mirror.connected)")
    assert "Waiting for the daemon" in linked("chair.location.x = 9; rest()")
    assert linked("chair.location.x") == 2
    daemon.start().mutate(set_trait("Chair", x=5)).ok()
    linked("until(lambda: chair.location.x == 5)")


def test_connecting_says_what_is_wrong(blender, serve, root):
    def refusal(project):
        code = "bpy.context.scene.editor_backend_project = project; refusal(ops.connect)"
        return blender(code, project=str(project))

    assert blender("drawn(panel.Panel)") == ["Project", "Token", "Connect"]
    assert "No daemon serves" in refusal(root)
    serve("--token", "sesame")
    assert "needs its token" in refusal(root)
    copy = shutil.copytree(root, root.with_name("copy"))
    blender("bpy.context.window_manager.editor_backend_token = 'sesame'")
    assert f"and not {copy}" in refusal(copy)
    assert blender("connect(project); names()", project=str(root)) == HOUSE


def test_turning_the_add_on_off_ends_the_link_and_leaves_the_objects(linked):
    linked(
        "bpy.ops.preferences.addon_disable(module=add_on)",
        add_on="bl_ext.user_default.editor_backend",
    )
    is_running = "bpy.app.timers.is_registered(session.step)"
    assert linked(f"session.link, {is_running}, names()") == [None, False, HOUSE]
    assert linked(f"bpy.ops.preferences.addon_enable(module=add_on); {is_running}")
