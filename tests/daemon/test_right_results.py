"""Calls that once gave a wrong result without a word."""

import json
import math

import pytest

from tests.support import MAIN, add, cube, entity, remove, scene, set_trait, write

OAK, CLIP, INTRO, IMAGE, SPRITE = (f"0a0a0a0a-0000-4000-8000-00000000000{n}" for n in range(5))


def faults(daemon):
    return " ".join(daemon.get("validate-scene").ok()["warnings"])


def said(reply):
    return " ".join(reply.ok()["warnings"])


def test_poses_come_out_as_asked(manual):
    def family(number, parent, child):
        manual.mutate(
            add(f"P{number}", Transform=parent), add(f"C{number}", f"P{number}", Transform=child)
        )
        return f"C{number}"

    def turn(name, ry):
        return manual.mutate(set_trait(name, ry=ry) | {"space": "world"}).ok()["changed"]

    def move(name, parent=None):
        manual.mutate({"op": "reparentEntity", "entity": name, "parent": parent}).ok()
        return manual.transform(name)

    turn(child := family(1, {"ry": math.pi / 2}, {"ry": 1}), 0.3)
    assert manual.transform(child) == {"ry": pytest.approx(-1.2708, abs=1e-4)}
    child = family(2, {"sx": 4}, {})
    assert [turn(child, 0.5) for _ in range(4)] == [1, 0, 0, 0]
    assert manual.transform(child).keys() == {"ry"}
    assert [manual.rows(world=1)[name]["world"]["ry"] for name in ("C1", "C2")] == [0.3, 0.5]
    assert move(family(3, {"sx": 4, "sz": 0.5, "ry": 0.6}, {"ry": 0.7})).keys() == {
        "ry",
        "sx",
        "sz",
    }
    assert move(family(4, {"ry": 1}, {"ry": 1})) == {"ry": 2}
    move(child := family(5, {"sx": 3, "sy": 3, "sz": 3}, {}))
    manual.mutate(set_trait(child, x=1, sx=1, sy=1, sz=1))
    move(child, "P5")
    assert move(child) == {"x": 1, "sx": 1, "sy": 1, "sz": 1}


def test_round_shapes_are_measured_tightly_and_with_the_projects_defaults(root, serve):
    write(root / "editor.toml", b"[traits.Renderable3DPrimitive]\nsize = 3\n")
    daemon, turned = serve(), {"ry": math.pi / 4}
    for mesh, size, half in (("sphere", {"size": 1}, 0.5), ("cylinder", {}, 1.5)):
        daemon.mutate(add(mesh, Transform=turned, Renderable3DPrimitive={"mesh": mesh} | size)).ok()
        assert daemon.rows(bounds=1)[mesh]["bounds"]["max"] == pytest.approx([half] * 3, abs=1e-3)
    reply = daemon.mutate(set_trait("sphere", "Renderable3DPrimitive", size=-2))
    assert "size is -2" in reply.refused("invalid_op")["error"]


def test_tracks_follow_a_rename_and_a_removal_names_those_that_it_breaks(root, serve):
    track = {"path": "Table/Chair", "trait": "Transform", "field": "y", "keys": []}
    write(root / "hop.anim.json", {"id": CLIP, "tracks": [track]})
    write(root / "a.timeline.json", {"id": INTRO, "tracks": [{"name": "Show", "target": "Table"}]})
    daemon, clips = serve(), json.dumps([{"name": "hop", "clip": CLIP}])
    daemon.mutate(
        set_trait("Kitchen", "Animator", clips=clips),
        set_trait("Kitchen", "Director", timeline=INTRO),
    )
    assert said(daemon.mutate(set_trait("Kitchen", "EntityAttributes", name="Den"))) == ""
    daemon.mutate(set_trait("Table", "EntityAttributes", name="Desk")).ok()
    assert daemon.stored("hop.anim.json")["tracks"][0]["path"] == "Desk/Chair"
    assert daemon.stored("a.timeline.json")["tracks"][0]["target"] == "Desk"
    assert "/hop.anim.json" in said(daemon.mutate(remove("Chair"), dryRun=True))
    assert faults(daemon) == ""
    for text in (said(daemon.mutate(remove("Desk"))), faults(daemon)):
        assert "'Show' of /a.timeline.json" in text and "'Desk/Chair'" in text


def test_a_copy_refers_to_its_own_child_however_the_guid_is_held(manual):
    def holding(guid):
        return {"by": {guid: 1}, "list": [[guid]], "text": json.dumps({guid: [guid]})}

    manual.mutate(set_trait("Table", "Loot", **holding("g-chair"))).ok()
    copy = manual.act("duplicate-entity", guid="g-table").ok()
    (chair,) = manual.rows(parent=copy["guid"]).values()
    assert manual.rows()[copy["name"]]["traits"]["Loot"] == holding(chair["guid"])


def test_a_colour_under_a_material_names_the_material(root, serve):
    write(root / "oak.mat.json", {"id": OAK, "color": 1})
    daemon = serve()
    daemon.mutate(set_trait("Table", "Renderable3DPrimitive", material=OAK)).ok()
    assert "/oak.mat.json" in said(
        daemon.mutate(set_trait("Table", "Renderable3DPrimitive", color=5))
    )


def test_a_senseless_value_is_refused_in_a_core_trait_and_warned_of_in_another(manual):
    for trait, field, value in (
        ("Renderable3DPrimitive", "size", -2),
        ("Light", "intensity", -5),
        ("Camera", "fov", -400),
        ("Transform", "x", 1e300),
        ("EntityAttributes", "name", ""),
    ):
        reply = manual.mutate(set_trait("g-table", trait, **{field: value}))
        assert f"{trait}.{field}" in reply.refused("invalid_op")["error"]
    for trait, field, value in (
        ("Collider3D", "friction", -1),
        ("Collider3D", "shape", "blob"),
        ("Collider3D", "radius", "wide"),
        ("RigidBody3D", "bodyType", "heavy"),
        ("ParticleEmitter", "effect", "a-smoke"),
    ):
        place = f"{trait}.{field}"
        assert place in said(manual.mutate(set_trait("g-table", trait, **{field: value})))
        assert place in faults(manual)
    size = manual.get("trait-schema")["traits"]["Renderable3DPrimitive"]["fields"]["size"]
    assert (size["above"], len(manual.get("trait-schema")["traits"]) >= 65) == (0, True)


def test_what_the_engine_takes_is_taken(root, serve):
    write(
        root / "sheet.png.meta.json", {"id": IMAGE, "sprites": [{"guid": SPRITE, "name": "Hero"}]}
    )
    write(root / "scenes/one.level.json", {"waves": 3})
    odd = json.dumps(scene(cube("Table"), entity("Note", Loot={"text": "\ud83d"}))).encode()
    write(root / MAIN, odd)
    daemon = serve()
    reply = daemon.mutate(
        set_trait("Table", "Bone", name="Hip"),
        set_trait("Table", "Renderable2D", sprite=SPRITE),
        set_trait("Table", "UIElement", imageSrc="https://example.com/a.png"),
        set_trait("Table", "Renderable3D", mesh="https://example.com/a.mesh.json"),
    )
    assert said(reply) == faults(daemon) == "" and b"\\ud83d" in daemon.read()
    assert not any("level" in row["path"] for row in daemon.get("scenes")["scenes"])
    assert "UUID" in said(daemon.get("validate-scene", path="lamp.prefab.json"))


def test_a_written_material_is_one_that_the_engine_reads(daemon):
    data = {
        "id": "teak",
        "color": "#802020",
        "texture": "art/teak.png",
        "opacity": 0.5,
        "shader": "unlit",
    }
    warned = said(daemon.post("asset-write", path="teak.mat.json", type="material", data=data))
    assert daemon.stored("teak.mat.json")["color"] == 0x802020
    for words in ("not the path", "transparent", "type chooses", "UUID"):
        assert words in warned


@pytest.mark.parametrize("path", [MAIN, "other.scene.json"])
def test_a_batch_that_is_too_much_work_is_refused_and_blocks_nothing(root, serve, path):
    write(root / path, scene(*(cube(f"n{n}", x=n) for n in range(10_000)), id="s-big"))
    daemon = serve("--scene", MAIN)
    before = daemon.read(path)
    for select in (lambda n: {"where": f"Transform.x>{n}"}, lambda n: {"trait": "Transform"}):
        ops = ({"op": "setTrait", "select": select(n), "trait": "Tag"} for n in range(20_000))
        daemon.mutate(*ops, path=path).refused("too_large")
    assert daemon.read(path) == before
    daemon.mutate(set_trait("n1", y=1), path=path).ok()
