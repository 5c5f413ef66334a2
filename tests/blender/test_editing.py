"""What the user does in Blender reaches the daemon once, and nothing else does."""

import math

import pytest

from tests.blender.support import IN_BLENDER, assert_equal_boxes, near, shown
from tests.support import LAMP, OAK, add, remove, set_trait

pytestmark = IN_BLENDER


def test_a_drag_is_one_unsaved_human_entry_and_is_not_echoed(linked, daemon):
    stored = daemon.read()
    linked("""
        for n in range(1, 11):
            named("Table").location.y = n / 10
            bpy.context.view_layer.update()
            frame()
        rest()
    """)
    assert daemon.transform("Table") == {"x": 1, "y": 0.5, "z": -1}
    assert [(e["source"], e["actor"]) for e in daemon.history()] == [("human", "blender")]
    revision = daemon.state()["revision"]
    linked("rest()")
    assert (daemon.state()["revision"], daemon.read()) == (revision, stored)
    linked("ops.act(action='undo'); until(lambda: named('Table').location.y == 0)")
    linked("ops.act(action='redo'); ops.act(action='save-all')")
    assert b'"z": -1' in daemon.read()


def test_a_grab_is_sent_when_it_ends_and_keeps_what_others_did_meanwhile(linked, daemon):
    # Without a window no operator is ever modal, so the test says when one would be.
    grab = "real, links.is_dragging = links.is_dragging, lambda: True"
    linked(f"{grab}; named('Chair').location.x = 6; rest()")
    shown(linked, daemon.mutate(set_trait("Chair", y=3)))
    assert (linked("named('Chair').location"), len(daemon.history())) == ([6, 0, 0], 1)
    assert linked("links.is_dragging = real; frame(); named('Chair').location") == [6, 0, 3]
    assert daemon.transform("Chair") == {"x": 6, "y": 3}

    linked(f"{grab}; named('Chair').location.x = 7; rest()")
    linked("named('Chair').location.x = 6; links.is_dragging = real; rest()")
    assert len(daemon.history()) == 2, "a cancelled grab is no edit"


def test_turning_scaling_parenting_and_aiming_stay_as_the_user_left_them(linked, daemon):
    shown(linked, daemon.mutate(add("Eye", Camera={}), add("Spot", Light={"targetY": -1})))
    note = linked("""
        named("Table").rotation_euler.z, named("Table").scale = 7, (2, 2, 2)
        named("Chair").rotation_mode = "QUATERNION"
        named("Chair").rotation_quaternion = 0.5, 0.5, 0.1, 0.7
        for name in ("Eye", "Spot"):
            named(name).rotation_euler = 1, 0.3, 2
        select("Table", "Eye")
        bpy.ops.object.parent_set()
        before = {n: np.array(named(n).matrix_world) for n in ("Table", "Chair", "Eye")}
        aim = forward("Spot")
        rest()
    """)
    assert note == ""
    assert (
        linked("max(abs(m - named(n).matrix_world).max().item() for n, m in before.items())") < 1e-4
    )
    assert linked("forward('Spot')") == near(*linked("aim"))
    rows = daemon.rows()
    table = {"x": 1, "y": 0.5, "ry": 7, "sx": 2, "sy": 2, "sz": 2}
    assert (rows["Table"]["traits"]["Transform"], rows["Eye"]["parentGuid"]) == (table, "g-table")
    assert_equal_boxes(linked, daemon)


def test_renaming_duplicating_and_deleting(linked, daemon):
    linked("named('Chair').name = 'Stool'; rest()")
    assert daemon.rows()["Stool"]["guid"] == "g-chair"
    note = linked("""
        select("Table", "Stool")
        bpy.ops.object.duplicate()
        named("Table.001").location.x = 4
        rest()
    """)
    assert note == ""
    assert (daemon.transform("Table.001"), daemon.transform("Table")["x"]) == (
        {"x": 4, "y": 0.5},
        1,
    )
    assert daemon.state()["entityCount"] == len(linked("names()")) == 9
    assert linked("[o.name for o in bpy.context.selected_objects]") == ["Table.001"]
    assert linked("named('Table.001').data == named('Table').data")
    assert linked("select('Table'); bpy.ops.object.delete(); rest()") == ""
    assert daemon.state()["entityCount"] == len(linked("names()")) == 7
    assert len(daemon.history()) == 3
    shown(linked, daemon.act("undo", source="human"))
    assert_equal_boxes(linked, daemon)


def test_a_members_edits_are_overrides(linked, daemon):
    shown(linked, daemon.mutate({"op": "instantiatePrefab", "prefab": LAMP}))
    assert linked("named('Bulb').location.z = 3; rest()") == ""
    assert daemon.rows(members=1)["Bulb"]["overridden"] == {"Transform": ["y"]}
    copy = "select('Bulb'); bpy.ops.object.duplicate(); bpy.context.object.location.x = 1; rest()"
    assert linked(copy) == ""
    assert daemon.transform("Bulb.001", members=1) == {"x": 1, "y": 3}
    assert linked("select('Bulb'); bpy.ops.object.delete(); rest()") == ""
    assert daemon.rows(members=1)["Lamp"]["removedMembers"] == ["Bulb"]
    assert_equal_boxes(linked, daemon)


def test_a_refused_edit_snaps_back_and_says_why(linked, daemon):
    wall = add("Wall", "Level", Wall={"start": [0, 0], "end": [4, 0]})
    shown(linked, daemon.mutate(wall, add("Door", "Wall", Door={"at": 2})))
    why = daemon.mutate(set_trait("Door", x=1)).refused("invalid_op")["error"]
    assert linked("named('Door').location.x = 1; named('Chair').name = 'Seat'; rest()") == why
    assert linked("named('Door').location.x, 'Chair' in names()") == [0, True]
    assert why == " ".join(linked("drawn(panel.Panel)")[2:-5])
    assert "another entity" in linked("named('Chair').parent = named('Cube'); rest()")
    assert linked("named('Chair').parent.name") == "Table"
    assert len(daemon.history()) == 1


def test_applied_transforms_and_keyframes_are_no_moves(linked, daemon):
    shown(
        linked,
        daemon.mutate(add("Cone", Transform={"x": 3}, Renderable3DPrimitive={"mesh": "cone"})),
    )
    assert "mesh of Cone" in linked("select('Cone'); bpy.ops.object.transform_apply(); rest()")
    assert_equal_boxes(linked, daemon)
    linked("""
        for number in (1, 9):
            named("Chair").location.z = number
            named("Chair").keyframe_insert("location", frame=number)
        bpy.context.scene.frame_set(5)
        rest()
    """)
    shown(linked, daemon.mutate(set_trait("Chair", x=4)))
    linked("rest()")
    assert (daemon.transform("Cone"), daemon.transform("Chair")) == ({"x": 3}, {"x": 4})


def test_tidying_collections_deletes_nothing(linked, daemon):
    linked("""
        ours, chair = bpy.data.collections["editor-backend"], named("Chair")
        bpy.data.collections["Collection"].objects.link(chair)
        ours.objects.unlink(chair)
        rest()
        assert "Chair" in names()
        bpy.data.batch_remove([*ours.objects, ours])
        bpy.context.view_layer.update()
        until(lambda: not session.link)
    """)
    assert "collection was deleted" in linked("session.why_disconnected")
    assert daemon.history() == []


def test_blenders_undo_sends_nothing(linked, daemon):
    shown(linked, daemon.mutate(set_trait("Table", "Renderable3DPrimitive", material="a-oak")))
    linked("""
        bpy.ops.ed.undo_push(message="Connected")
        named("Cube").location.x = named("Table").location.x = 3
        bpy.ops.ed.undo_push(message="Move")
        rest()
        select("Chair")
        bpy.ops.object.duplicate()
        bpy.ops.ed.undo_push(message="Duplicate")
        rest()
        select("Sun")
        bpy.ops.object.delete()
        bpy.ops.ed.undo_push(message="Delete")
        rest()
    """)
    ball = add("Ball", Renderable3DPrimitive={"mesh": "sphere"})
    cone = set_trait("Table", "Renderable3DPrimitive", mesh="cone")
    shown(linked, daemon.mutate(ball, cone, set_trait("Chair", y=2)))
    daemon.act("asset-patch", path=OAK, patch={"roughness": 0.25}).ok()
    linked("until(lambda: shader_input('Table', 'Roughness').default_value == 0.25)")
    revision, names = daemon.state()["revision"], linked("names()")
    for step, cube_x in (("undo", 3), ("undo", 3), ("undo", 0), ("redo", 3), ("redo", 3)):
        assert "Use the panel's Undo" in linked(f"bpy.ops.ed.{step}(); rest()")
        assert (daemon.state()["revision"], linked("names()")) == (revision, names)
        assert linked("named('Cube').location.x") == cube_x
        assert linked("shader_input('Table', 'Roughness').default_value") == 0.25
        assert_equal_boxes(linked, daemon)
    linked("named('Ball').location.z = 1; rest()")
    assert daemon.transform("Ball") == {"y": 1}


def test_adjusting_a_duplication_leaves_one_copy(linked, daemon):
    again = "select('Chair'); bpy.ops.object.duplicate(); bpy.context.object.location.x = x"
    linked("bpy.ops.ed.undo_push(message='Connected')")
    linked(f"{again}; bpy.ops.ed.undo_push(message='Duplicate'); rest()", x=5)
    linked(f"bpy.ops.ed.undo(); {again}; rest()", x=6)
    assert (daemon.state()["entityCount"], daemon.transform("Chair.001")) == (8, {"x": 6})


def test_a_saved_blend_sends_nothing_and_catches_up(linked, daemon, tmp_path):
    linked("bpy.ops.wm.save_mainfile(filepath=file)", file=str(tmp_path / "house.blend"))
    daemon.mutate(set_trait("Table", x=8), remove("Chair"), add("Vase")).ok()
    assert linked("bpy.ops.wm.open_mainfile(filepath=file); frame(); session.link") is None
    linked("""
        table = named("Table")
        table.location.z = 9
        select("Table")
        bpy.ops.object.duplicate()
        ops.connect()
        until(lambda: "Vase" in names())
        rest()
    """)
    assert linked("table.location, named('Table.001').location") == [[8, 0, 0.5], [1, 0, 9]]
    assert "Chair" not in linked("names()") and len(daemon.history()) == 1


def test_sending_a_model_again_keeps_guids_and_overrides(linked, daemon):
    linked("""
        bpy.ops.mesh.primitive_cone_add(location=(0, 1, 2))
        named("Cone").parent = named("Cube")
        select("Cube", "Cone")
        ops.send_model(model="Hut")
    """)
    prefab = "models/Hut.prefab.json"
    daemon.mutate({"op": "instantiatePrefab", "prefab": prefab, "name": "Hut"}).ok()
    cone = daemon.rows(members=1)["Cone"]["guid"]
    shown(linked, daemon.mutate(set_trait(cone, ry=math.pi)))
    assert linked("boxes()")[cone] == near(-1, 1, -2, 1, 3, 0)
    guid = daemon.stored(prefab)["id"]
    for top in (2, 4):
        linked("named('Cone').data.vertices[-1].co.z = top; ops.send_model()", top=top)
        linked("until(lambda: boxes().get(cone, [0] * 6)[4] == top + 2)", cone=cone)
        assert daemon.stored(prefab)["id"] == guid
        assert daemon.transform("Cone", members=1)["ry"] == pytest.approx(math.pi)
        assert_equal_boxes(linked, daemon)

    assert "in the project already" in linked("select('Table'); refusal(ops.send_model)")
    linked("start_over(); connect(project); select('Cube')")
    assert "Replace" in linked("refusal(ops.send_model, model='Hut')")
    assert linked("ops.send_model(model='Hut', replace=True)") == ["FINISHED"]
