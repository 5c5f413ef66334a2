"""An export has GUIDs, game traits, skins and animations, and names what it leaves out."""

import json
import math

import numpy as np
import pytest
from pytest import approx

from editor_backend.exchange.export import export_glb
from editor_backend.gltf.model import Model
from editor_backend.scene.editing.specs import scaffold_entities
from tests.exchange.support import validated
from tests.geometry.support import Maker, instance, json_of, shape
from tests.support import entity


def exported(project, *rows):
    return export_glb([project.shapes(*rows)])


def reasons(result):
    return "\n".join(f"{row['name']}: {row['reason']}" for row in result.reply["skipped"])


def played(content, name, time):
    """The file as a model whose nodes are posed as an animation has them, between linear keys."""
    model = Model("/out.glb", content, None)
    gltf = model.gltf
    (animation,) = (each for each in gltf.all("animations") if each["name"] == name)
    for channel in animation["channels"]:
        sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
        times = gltf.values(sampler["input"])[:, 0]
        values = gltf.values(sampler["output"]).reshape(len(times), -1)
        now = [float(np.interp(time, times, column)) for column in values.T]
        gltf.json["nodes"][target["node"]][target["path"]] = now
    text = json.dumps(gltf.json).encode()
    text += b" " * (-len(text) % 4)
    body = len(text).to_bytes(4, "little") + b"JSON" + text
    body += content[20 + int.from_bytes(content[12:16], "little") :]
    return Model("/posed.glb", content[:8] + (12 + len(body)).to_bytes(4, "little") + body, None)


def place_of(model, guid):
    (node,) = (n for n in model.nodes if n.json.get("extras", {}).get("guid") == guid)
    return node.world[:3, 3].tolist()


def box_of(model):
    points = np.concatenate([m.positions for piece in model.pieces for m in model.posed(piece)])
    return (*points.min(0), *points.max(0))


def test_each_node_has_its_guid_and_game_traits(project):
    crate = shape("Crate")
    crate["traits"] |= {"RigidBody3D": {"bodyType": "static"}, "Loot": {"coins": 3}}
    wall = entity("Wall", Wall={"start": [0, 0], "end": [2, 0]})
    result = exported(project, crate, wall, entity("Gate", Door={"locked": True}))
    assert [node["extras"] for node in json_of(result.content)["nodes"]] == [
        {
            "guid": "g-crate",
            "traits": {"RigidBody3D": {"bodyType": "static"}, "Loot": {"coins": 3}},
        },
        {"guid": "g-wall"},
        {"guid": "g-gate", "traits": {"Door": {"locked": True}}},
    ]


def test_the_default_ground_sheet_is_left_out_but_a_planned_site_is_not(project):
    rows = [*scaffold_entities(iter("abc").__next__), shape("Hut")]
    result = exported(project, *rows)
    assert result.reply["bounds"]["max"] == [0.5] * 3 and "30 m" in reasons(result)
    rows[0]["traits"]["Site"] = {"polygon": [[0, 0], [9, 0], [9, 9]]}
    assert exported(project, *rows).reply["bounds"]["max"] == [9, 0.5, 9]


def test_a_long_list_of_what_is_skipped_still_has_every_reason(project):
    rows = [entity(f"Smoke {n}", ParticleEmitter={}) for n in range(250)]
    result = exported(project, *rows, entity("Ghost", Renderable3DPrimitive={"isVisible": False}))
    assert "Ghost: Its shape is invisible" in reasons(result)
    assert "200 of the 251" in result.reply["warnings"][0]


def animator(project, *tracks, duration=1, **row):
    project.put("/a.anim.json", {"id": "a", "duration": duration, "tracks": tracks})
    return {"clips": json.dumps([{"name": "Go", "clip": "a", **row}]), "speed": 1}


def track(field, *keys, path="", trait="Transform"):
    return {"path": path, "trait": trait, "field": field, "type": "number", "keys": keys}


@pytest.mark.parametrize(
    ("first", "last", "row", "time", "x"),
    [
        ({}, {}, {}, 0.25, 0.15625),
        ({"outTangent": None}, {}, {}, 0.25, 0.15625),
        ({"outTangent": 1}, {"inTangent": 1}, {}, 0.25, 0.25),
        ({"tangentMode": "constant"}, {}, {}, 0.999, 0),
        ({"tangentMode": "constant"}, {}, {}, 1, 1),
        # Both weights shrink to a half. A quarter along the Bézier, the time is 19/64.
        ({"outWeight": 0.9}, {"inWeight": 0.9}, {}, 19 / 64, 0.15625),
        ({}, {}, {"speed": 2}, 0.125, 0.15625),
        ({}, {}, {"speed": -1}, 0.75, 0.15625),
    ],
)
def test_a_clip_plays_as_in_the_engine(project, first, last, row, time, x):
    keys = {"t": 0, "v": 0, **first}, {"t": 1, "v": 1, **last}
    mover = entity("A", Transform={"y": 3}, Animator=animator(project, track("x", *keys), **row))
    model = played(exported(project, mover).content, "Go", time)
    assert place_of(model, "g-a") == approx([x, 3, 0], abs=1e-3)


def test_tracks_move_the_last_namesake_through_a_whole_turn_and_the_rest_is_named(
    project, tmp_path
):
    turn = {"t": 0, "v": 0, "outTangent": math.tau}, {"t": 1, "v": math.tau, "inTangent": math.tau}
    tracks = track("ry", *turn, path="Arm"), track("sx", {"t": 0, "v": 1}, path="Arm/Hand")
    tracks += track("x", *turn, path="Leg"), track("intensity", *turn, trait="Light")
    second = shape("Second", parent="Rig")
    second["traits"]["EntityAttributes"]["name"] = "Arm"
    result = exported(
        project,
        entity("Rig", Animator=animator(project, *tracks, loop=False)),
        shape("Arm", parent="Rig"),
        second,
        shape("Hand", parent="Second", x=5, size=2),
    )
    validated(tmp_path, result.content)
    model = played(result.content, "Go", 0.25)
    assert place_of(model, "g-hand") == approx([0, 0, -5], abs=1e-2)
    assert box_of(model) == approx((-1, -1, -6, 1, 1, 0.5), abs=1e-2)
    assert model.gltf.all("animations")[0]["extras"]["loop"] is False
    assert "'Leg'" in reasons(result) and "Light.intensity" in reasons(result)


def puppet():
    """A cube bound to the bone Hip at y 1. Rise lifts that by 2, and Swell doubles its width."""
    maker = Maker()
    body = maker.boxes()
    body["attributes"]["JOINTS_0"] = maker.accessor(np.zeros((8, 4), "u1"))
    body["attributes"]["WEIGHTS_0"] = maker.accessor(np.tile(np.eye(4, dtype="<f4")[0], (8, 1)))
    body["targets"] = [
        {"POSITION": maker.accessor(np.repeat([[0, 0, 0], [1, 0, 0]], 4, 0).astype("<f4"))}
    ]
    hip = maker.node(name="Hip", translation=[0, 1, 0])
    bind = np.eye(4, dtype="<f4")
    bind[3, 1] = -1
    skin = maker.add("skins", joints=[hip], inverseBindMatrices=maker.accessor(bind[None]))
    mesh = maker.node(body, name="Body", skin=skin)
    times = maker.accessor(np.array([0, 1], "<f4"))
    for name, node, path, values in (
        ("Rise", hip, "translation", [[0, 1, 0], [0, 3, 0]]),
        ("Swell", mesh, "weights", [0, 1]),
    ):
        sampler = {"input": times, "output": maker.accessor(np.array(values, "<f4"))}
        channel = {"sampler": 0, "target": {"node": node, "path": path}}
        maker.add("animations", name=name, samplers=[sampler], channels=[channel])
    return maker.glb(hip, mesh)


def unscaled(name, prefab, **pose):
    return instance(name, prefab, sx=1, sy=1, sz=1, **pose)


def test_a_skinned_model_keeps_its_skin_and_clips_and_carries_what_is_attached(project, tmp_path):
    rows = [
        entity("Hat", Transform={"z": 1}, BoneAttachment={"target": "g-p", "bone": "Hip"}),
        unscaled("P", project.prefab("/p.glb", puppet()), x=10),
    ]
    result = exported(project, *rows)
    validated(tmp_path, result.content)
    assert result.reply["skipped"] == [] and result.reply["animations"] == 2
    assert box_of(Model("/out.glb", result.content, None)) == approx(project.bounds(*rows))
    risen = played(result.content, "Rise", 0.5)
    assert box_of(risen) == approx((10, 1, 0, 11, 2, 1))
    assert place_of(risen, "g-hat") == approx([10, 2, 1])
    (hip,) = (node for node in risen.nodes if node.name == "Hip")
    assert hip.json["extras"]["guid"]
    assert box_of(played(result.content, "Swell", 1)) == approx((10, 0, 0, 12, 1, 1))


def test_two_of_a_model_share_its_data_and_each_has_clips_of_its_own(project, tmp_path):
    prefab = project.prefab("/p.glb", puppet())
    rows = [unscaled("A", prefab), unscaled("B", prefab, x=5)]
    rows[1]["overrides"]["1"]["SkeletalAnimator"] = {"clip": "Swell"}
    one, two = exported(project, rows[0]).content, exported(project, *rows).content
    validated(tmp_path, two)
    assert len(json_of(two)["accessors"]) == len(json_of(one)["accessors"])
    names = [animation["name"] for animation in json_of(two)["animations"]]
    assert names == ["A: Rise", "A: Swell", "B: Swell", "B: Rise"]
    assert box_of(played(two, "B: Rise", 1)) == approx((0, 0, 0, 6, 3, 1))


def test_a_library_s_clips_play_on_bones_of_the_same_name_at_the_set_s_speed(project):
    content = puppet()
    source = project.bring("/moves.glb", content).guid
    bare = content.replace(b'"animations"', b'"unanimated"')
    row = entity("P", SkinnedModel={"model": project.bring("/bare.glb", bare).guid})
    row["traits"]["AnimationLibrary"] = {"animSets": ["set", "gone"]}
    project.put(
        "/s.anim.json", {"id": "set", "source": source, "clips": [{"name": "Rise", "speed": 4}]}
    )
    result = exported(project, row)
    assert box_of(played(result.content, "Rise", 0.125))[1] == approx(1)
    assert "'gone'" in reasons(result) and "'Swell' moves nothing" in reasons(result)


def test_a_member_that_is_moved_out_of_its_instance_stands_under_its_new_parent(project):
    m = Maker()
    prefab = project.prefab("/a.glb", m.glb(m.node(m.boxes(), name="Cup", translation=[1, 0, 0])))
    moved = instance("A", prefab, z=5) | {"moved": {"2": "g-shelf"}}
    shapes = project.shapes(moved, entity("Shelf", Transform={"x": 20, "y": 3}))
    for only, parent in ((None, "Shelf"), (shapes.view.scene.linked("g-a"), None)):
        model = Model("/out.glb", export_glb([shapes], only).content, None)
        (cup,) = model.pieces
        assert box_of(model) == approx((21, 3, 0, 22, 4, 1))
        assert (cup.node.parent and cup.node.parent.name) == parent
