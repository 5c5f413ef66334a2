"""Colliders are fitted where the engine finds them, and rays, walks and checks go by them."""

import pytest
from pytest import approx

from editor_backend.geometry.bounds import Bounds
from editor_backend.geometry.colliders import Colliders
from tests.geometry.support import boxes_model, instance, shape, table_model
from tests.support import MAIN, add, entity, scene, set_trait, write

RIG = "6b0c1c3e-52d1-4b7e-9d53-0d6a3f1f7a10"
FLOOR = shape("Floor", sx=10, sz=4, y=-0.5)


@pytest.fixture
def root(root):
    write(root / MAIN, scene(FLOOR))
    return root


@pytest.fixture
def table(manual):
    prefab = manual.request("POST", "/api/upload-asset?name=table.glb", table_model()).ok()[
        "prefab"
    ]
    manual.mutate({"op": "instantiatePrefab", "prefab": prefab, "name": "T"}).ok()
    return prefab


def felt(daemon, origin="0,9,0", direction="0,-1,0"):
    reply = daemon.get("raycast", origin=origin, direction=direction, against="colliders").ok()
    return {hit["name"]: approx(hit["distance"], abs=2e-3) for hit in reply["hits"]}


def advice(daemon, kind):
    return [row["name"] for row in daemon.get("checks").ok()["problems"] if row["kind"] == kind]


@pytest.mark.parametrize(
    ("collider", "halves"),
    [
        ({"halfW": 1}, (1, 1, 1.5)),
        ({"shape": "sphere"}, (1, 1, 1)),
        ({"shape": "cylinder", "radius": 1}, (2, 1, 2)),
        ({"shape": "capsule", "radius": 0.25, "halfHeight": 1}, (0.5, 2.5, 0.5)),
    ],
)
def test_sizes_follow_the_scale_as_in_the_engine_in_an_instance_too(project, collider, halves):
    scale = {"sx": 1, "sy": 2, "sz": 3}
    rows = [
        {"localId": 1, "traits": {"Transform": {}, "EntityAttributes": {"name": "P"}}},
        {"localId": 2, "traits": {"Collider3D": collider, "EntityAttributes": {"parentId": 1}}},
    ]
    project.put("/p.prefab.json", {"id": "p", "version": 2, "rootLocalId": 1, "entities": rows})
    hidden = entity("A", Transform=scale, Collider3D=collider, EntityAttributes={"isActive": False})
    for row in (hidden, instance("B", "p", **scale)):
        colliders = Colliders(project.shapes(row).view, project.models)
        assert Bounds(colliders).of_scene() == approx([*(-half for half in halves), *halves])
        (body,) = colliders.figure(colliders.view.scene.entities[1]).bodies()
        assert body.mesh.corners(body.matrix).max((0, 1)) == approx(halves)


def test_a_fit_reaches_the_mesh_and_a_refit_replaces_it(manual, table):
    assert felt(manual) == {}
    assert manual.act("fit-colliders").ok()["shapes"] == {"box": 1, "trimesh": 1}
    under_the_top = "-5,0.3,0", "1,0,0"
    assert (felt(manual), felt(manual, *under_the_top)) == ({"T": 8.25, "Floor": 9}, {})
    manual.mutate(set_trait({"instance": "T", "member": "Body"}, "Collider3D", friction=0.9)).ok()
    for _ in range(2):
        manual.act("fit-colliders", guids=["T"], shape="box").ok()
        assert felt(manual, *under_the_top) == {"T": 4}
        rows = manual.rows(members=1, trait="Collider3D")
        assert list(rows) == ["Floor", "Body Collider"]
        assert rows["Body Collider"]["traits"]["Transform"]["y"] == 0.375
    manual.act("fit-colliders", guids=["T"], shape="convex").ok()
    rows = manual.rows(members=1, trait="Collider3D")
    assert list(rows) == ["Floor", "Body"]
    assert rows["Body"]["traits"]["Collider3D"]["friction"] == 0.9
    assert (advice(manual, "collider_fit"), manual.get("validate-scene")["warnings"]) == ([], [])


def test_a_prefabs_colliders_reach_its_instances(manual, table):
    manual.act("fit-colliders", scenePath=table, shape="box", save=True).ok()
    assert felt(manual) == {"T": 8.25}


def test_a_moving_body_gets_colliders_as_its_direct_children(manual):
    wheel = {"Renderable3DPrimitive": {"mesh": "sphere"}, "Transform": {"x": 1}}
    axle = add("Axle", "Cart", Transform={"y": 2})
    manual.mutate(add("Cart", RigidBody3D={}), axle, add("Wheel", "Axle", **wheel)).ok()
    manual.act("fit-colliders", guids=["Cart"]).ok()
    (made,) = manual.rows(trait="Collider3D").values()
    assert (made["parentGuid"], made["traits"]["Collider3D"]["shape"]) == ("g-cart", "sphere")
    assert felt(manual, "1,9,0") == {"Wheel Collider": 6.5}
    manual.mutate(add("Nothing")).ok()
    manual.act("fit-colliders", guids=["Nothing"]).refused("invalid_op")


def test_what_the_engine_would_skip_is_refused_and_named_in_a_file(manual, table):
    refusal = manual.mutate(set_trait("T", "Collider3D", shape="trimesh")).refused("invalid_op")
    assert "would skip it" in refusal["error"]
    body = {"instance": "T", "member": "Body"}
    manual.mutate(set_trait(body, "Collider3D", shape="trimesh")).ok()
    manual.mutate({"op": "removeTrait", "entity": body, "trait": "Renderable3D"}).refused(
        "invalid_op"
    )

    write(manual.root / "rig.glb", boxes_model())
    write(manual.root / "rig.glb.meta.json", {"id": RIG, "rig": {"clips": ["Idle", "Cheer"]}})
    rigged = {"SkinnedModel": {"model": RIG}, "SkeletalAnimator": {"clip": "Chear"}}
    bad = entity("Hero", **rigged), entity("Ghost", Collider3D={"shape": "convex"})
    write(manual.root / "bad.scene.json", scene(*bad, id="s-bad"))
    problems = manual.get("checks", scenePath="bad.scene.json").ok()["problems"]
    faults = {row["name"]: row["message"] for row in problems if row["kind"] == "bad_value"}
    assert "no clip 'Chear'. Did you mean 'Cheer'?" in faults["Hero"]
    assert "would skip it" in faults["Ghost"]
    manual.mutate(add("Hero", **rigged)).refused("invalid_op")
    manual.mutate(add("Hero", **rigged), set_trait("Hero", "SkeletalAnimator", clip="Cheer")).ok()
    manual.mutate(set_trait("Ghost", "Collider3D", friction=1), scenePath="bad.scene.json").ok()


def test_a_walk_goes_by_colliders_once_the_level_has_some(manual):
    def walked(**query):
        reply = manual.get("walk", **{"from": "-4,0,0", "to": "4,0,0"}, **query).ok()
        return reply["against"], reply["reachable"]

    hedge = add("Hedge", Renderable3DPrimitive={}, Transform={"y": 0.5, "sz": 4})
    player = {"Collider3D": {}, "CharacterController3D": {}, "Transform": {"x": -4, "y": 1}}
    manual.mutate(hedge, add("Player", **player)).ok()
    assert walked() == ("shapes", False)
    manual.act("fit-colliders", guids=["Floor"]).ok()
    assert (walked(), walked(against="shapes")) == (("colliders", True), ("shapes", False))
    manual.act("fit-colliders", guids=["Hedge"]).ok()
    assert walked() == ("colliders", False)
    manual.mutate(set_trait("Hedge", "Collider3D", isSensor=True)).ok()
    assert walked() == ("colliders", True)


def test_advice_names_what_floats_is_sunk_or_has_the_wrong_collider(manual):
    def box(name, x, y, **traits):
        return add(name, Renderable3DPrimitive={}, Transform={"x": x, "y": y}, **traits)

    manual.mutate(
        box("Resting", -4, 0.5, Collider3D={}),
        box("Stacked", -4, 1.5),
        box("Hovering", -2, 0.8),
        box("Buried", 0, 0),
        box("Falling", 2, 3, RigidBody3D={}),
        box("Loose", 4, 0.5, Collider3D={"halfH": 2}),
        box("Beyond", 40, 3),
        set_trait("Floor", "Collider3D", halfW=0.05),
    ).ok()
    found = {kind: sorted(advice(manual, kind)) for kind in ("floating", "sunk", "collider_fit")}
    assert found == {
        "floating": ["Hovering"],
        "sunk": ["Buried"],
        "collider_fit": ["Floor", "Loose"],
    }
