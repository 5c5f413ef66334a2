"""Patterns of instances, snapping, aiming, and reading the result."""

import math
from itertools import combinations

import pytest
from pytest import approx

from editor_backend.client import find
from tests.geometry.support import boxes_model, shape
from tests.support import MAIN, Daemon, add, entity, scene, set_trait, write, write_project

MODELS = {
    # Its pivot is at a corner.
    "tile": ((0, -0.1, 0), (2, 0.1, 2)),
    "fence": ((-1, 0, -0.05), (2, 1, 0.1)),
    "tree": ((-0.3, 0, -0.3), (0.6, 3, 0.6)),
    "wardrobe": ((-0.6, 0, -0.3), (1.2, 2, 0.6)),
}
TILE, FENCE, TREE, WARDROBE = (f"models/{name}.prefab.json" for name in MODELS)
FIELD = [[-9, -9], [9, -9], [9, 9], [-9, 9]]
RAMP = shape("Ramp", sx=30, sy=0.2, sz=30, rz=math.atan(0.5), y=-0.1 * math.hypot(1, 0.5))


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    root = write_project(tmp_path_factory.mktemp("placing"))
    ground = shape("Ground", sx=20, sz=20, y=0.5)
    write(root / MAIN, scene(ground, entity("Things", Transform={"x": 3, "y": 5, "ry": 1})))
    write(root / "hill.scene.json", scene(RAMP, id="s-hill"))
    daemon = Daemon(root, "--mode", "manual", forked=True).start()
    for name, box in MODELS.items():
        daemon.request("POST", f"/api/upload-asset?name={name}.glb", boxes_model(box)).ok()
    yield daemon
    daemon.stop()


@pytest.fixture
def level(kit):
    yield kit
    kit.act("revert-scene").ok()


def poses(daemon, name, **query):
    rows = daemon.get("scene-state", name=name, fields="pose", limit=1000, **query).ok()["entities"]
    return [row["pose"] for row in rows]


def box_of(daemon, name):
    box = daemon.rows(bounds=1)[name]["bounds"]
    return approx(box["min"] + box["max"], abs=1e-4)


def test_tiles_fill_their_cells_however_they_are_turned(level):
    depth, grid = level.state()["undo"]["undoDepth"], {"origin": [20, 0], "count": [3, 2]}
    reply = level.act("place", prefabs=[TILE], grid=grid, name="T", randomTurn=True, seed=3).ok()
    assert (reply["count"], reply["first"], reply["last"]) == (6, "T 1", "T 6")
    assert reply["bounds"] == {"min": [20, -0.1, 0], "max": [26, 0, 4]}
    assert "created" not in reply and level.state()["undo"]["undoDepth"] == depth + 1
    assert box_of(level, "T 5") == [22, -0.1, 2, 24, 0, 4]
    assert len({pose[4] for pose in poses(level, "T ")}) > 1
    assert level.act("place", prefabs=[TILE], grid=grid, name="T").ok()["first"] == "T 7"


def test_points_are_in_the_world_and_those_off_the_surface_are_left_out(level):
    grid = {"origin": [6, 0], "count": [4, 1], "step": 2}
    reply = level.act("place", prefabs=[TREE], grid=grid, parent="Things", on="Ground").ok()
    assert "Only 3 of 4" in reply["warnings"][0]
    assert poses(level, "tree") == [approx([x, 1, 0, 0, 0, 0, 1, 1, 1]) for x in (6, 8, 10)]
    far = grid | {"origin": [50, 0]}
    level.act("place", prefabs=[TREE], grid=far, on="Ground").refused("no_room")
    level.act("place", prefabs=[TREE], grid=far | {"count": [999, 999]}).refused("too_large")
    level.act("place", prefabs=[TREE]).refused("invalid_request")


def test_a_fence_runs_end_to_end_into_each_corner(level):
    along = {"points": [[0, 0], [6, 0], [6, 4.4], [0, 4.4]], "closed": True}
    assert level.act("place", prefabs=[FENCE], along=along, name="F").ok()["count"] == 10
    assert box_of(level, "F 3") == [4, 0, -0.05, 6, 1, 0.05]
    assert box_of(level, "F 4") == [5.95, 0, 0, 6.05, 1, 2.2]
    assert box_of(level, "F 10") == [-0.05, 0, 0, 0.05, 1, 2.2]


def test_posts_keep_their_spacing_and_a_smooth_line_is_round(level):
    posts = {"points": [[0, 0], [0, 6]], "spacing": 1.5}
    level.act("place", prefabs=[TREE], along=posts, name="P").ok()
    assert [pose[2] for pose in poses(level, "P ")] == [0, 1.5, 3, 4.5, 6]
    circle = [[8 * math.cos(n * math.pi / 4), 8 * math.sin(n * math.pi / 4)] for n in range(8)]
    ring = {"points": circle, "closed": True, "smooth": True}
    assert level.act("place", prefabs=[FENCE], along=ring).ok()["count"] == 25
    assert all(math.hypot(x, z) == approx(7.92, abs=0.06) for x, _, z, *_ in poses(level, "fence"))


def test_a_scatter_is_apart_clear_and_the_same_for_the_same_seed(level):
    level.mutate(
        add("Hut", Renderable3DPrimitive={}, Transform={"y": 2, "sx": 6, "sy": 2, "sz": 6})
    )
    scatter = {"polygon": FIELD, "count": 40, "spacing": 1.5}
    call = {"prefabs": [TREE, WARDROBE], "scatter": scatter, "on": "Ground", "name": "S"}
    call |= {"randomTurn": True, "randomSize": [0.5, 1]}
    levels = []
    for seed in (1, 2, 1):
        assert level.act("place", **call, seed=seed).ok()["count"] == 40
        assert level.get("overlaps")["pairs"] == []
        levels.append(poses(level, "S "))
        level.act("undo").ok()
    assert levels[0] == levels[2] != levels[1]
    assert min(math.dist(a[:3], b[:3]) for a, b in combinations(levels[0], 2)) >= 1.5
    assert all(pose[1] == 1 and 0.5 <= pose[6] <= 1 for pose in levels[0])
    crowded = level.act("place", **call | {"scatter": scatter | {"spacing": 8}}).ok()
    assert 4 <= crowded["count"] <= 9 and "no room for more" in crowded["warnings"][0]


def test_what_was_scattered_under_the_ground_entity_is_not_ground(level):
    level.mutate(add("Land"), {"op": "reparentEntity", "entity": "Ground", "parent": "Land"}).ok()
    call = {"prefabs": [TREE], "scatter": {"polygon": FIELD, "count": 80}}
    for _ in range(2):
        level.act("place", **call, on="Land", parent="Land").ok()
    assert [pose[1] for pose in poses(level, "tree")] == [1] * 160
    assert level.get("overlaps")["pairs"] == []


def test_things_follow_a_slope_on_request_in_a_closed_scene(level):
    hill, grid = {"scenePath": "hill.scene.json"}, {"origin": [4, 0], "count": [1, 1]}
    for name, follows in (("Upright", False), ("Leaning", True)):
        level.act(
            "place", prefabs=[TREE], grid=grid, on="Ramp", name=name, followSlope=follows, **hill
        ).ok()
    assert poses(level, "Upright", **hill) == [approx([4, 2, 0, 0, 0, 0, 1, 1, 1])]
    assert poses(level, "Leaning", **hill) == [approx([4, 2, 0, 0, 0, 0.4636, 1, 1, 1])]


def test_a_drop_on_the_ground_passes_other_things_and_comes_up_from_below(level):
    cubes = [
        add(n, Renderable3DPrimitive={}, Transform={"y": y})
        for n, y in {"A": -4, "B": 3, "C": 6}.items()
    ]
    level.mutate(*cubes).ok()
    dropped = level.act("drop-entities", guids=[*"ABC"], on="Ground").ok()["dropped"]
    assert [(row["on"]["name"], row["moved"]) for row in dropped] == [
        ("Ground", 5.5),
        ("Ground", -1.5),
        ("Ground", -4.5),
    ]


def put(prefab, name, **pose):
    return {"op": "instantiatePrefab", "prefab": prefab, "name": name, "transform": pose}


def test_a_tile_snaps_beside_a_tile_and_a_thing_onto_the_ground(level):
    level.mutate(
        put(TILE, "A", x=20), put(TILE, "B", x=25, y=1, z=0.7, ry=0.2), put(TREE, "C", x=2)
    )
    assert level.act("snap", guid="B", to="A").ok()["side"] == "right"
    assert box_of(level, "B") == [22, -0.1, 0, 24, 0, 2]
    level.act("snap", guid="B", to="A", side="back").ok()
    assert box_of(level, "B") == [20, -0.1, -2, 22, 0, 0]
    assert level.act("snap", guid="C", to="Ground", side="top").ok()["position"] == [2, 1, 0]
    level.act("snap", guid="A", to="A").refused("invalid_op")
    level.act("snap", guid="A", to="Things").refused("invalid_op")


def test_a_wardrobe_turns_its_back_to_a_wall_and_a_picture_keeps_its_height(level):
    wall = add("Wall", Wall={"start": [30, 0], "end": [30, 6], "thickness": 0.2, "height": 2.5})
    flat = {"x": 28, "y": 1.5, "z": 2, "sy": 0.6, "sz": 0.04}
    picture = add("Picture", Renderable3DPrimitive={}, Transform=flat)
    level.mutate(wall, picture, put(WARDROBE, "W", x=32, y=0.3, z=7, ry=2.5)).ok()
    for name in ("W", "Picture"):
        level.act("snap", guid=name, to="Wall").ok()
    assert box_of(level, "W") == [30.1, 0, 4.8, 30.7, 2, 6]
    assert poses(level, "W", trait="ModelSource")[0][3:6] == approx([0, math.pi / 2, 0], abs=1e-4)
    assert box_of(level, "Picture") == [29.86, 1.2, 1.5, 29.9, 1.8, 2.5]


def test_a_camera_a_light_and_a_prop_each_face_their_target_in_their_own_way(level):
    at = {"Transform": {"x": 3, "y": 4}}
    made = (
        add("Eye", Camera={}, **at),
        add("Spot", Light={"lightType": "spot"}, **at),
        add("Prop", **at),
    )
    level.mutate(*made, set_trait("Ground", y=0)).ok()
    for name in ("Eye", "Spot", "Prop"):
        level.act("look-at", guid=name, target="Ground").ok()
    rx, ry, _ = poses(level, "Eye")[0][3:6]
    forward = -math.sin(ry), math.sin(rx) * math.cos(ry), -math.cos(rx) * math.cos(ry)
    assert forward == approx((-0.6, -0.8, 0), abs=1e-3)
    assert poses(level, "Spot")[0][3:5] == approx([-math.asin(0.8), math.pi / 2], abs=1e-3)
    assert poses(level, "Prop")[0][3:6] == approx([0, -math.pi / 2, 0], abs=1e-4)
    level.act("look-at", guid="Prop", target=[3, 9, 0]).refused("invalid_op")


def test_fields_cut_rows_down(level):
    reply = level.get(
        "scene-state", fields="name,Transform.y,Transform.z,Renderable3DPrimitive"
    ).ok()
    assert reply["entities"][1] == {"name": "Things", "traits": {"Transform": {"y": 5, "z": 0}}}
    assert reply["entities"][0]["traits"]["Renderable3DPrimitive"]["mesh"] == "cube"
    assert level.get("scene-state", fields="bounds")["entities"][0]["bounds"]["max"] == [10, 1, 10]
    assert "'name'" in level.get("scene-state", fields="nme").refused("invalid_request")["error"]


def test_a_select_reaches_members_on_request(level):
    level.act("place", prefabs=[TREE], grid={"origin": [0, 0], "count": [3, 1]}).ok()
    op = {"op": "setTrait", "trait": "Transform", "fields": {"y": 7}, "space": "world"}
    assert level.mutate(op | {"select": {"trait": "Renderable3D"}}).ok()["changed"] == 0
    level.mutate(op | {"select": {"where": "Transform.y>=0", "name": "o", "members": True}}).ok()
    raised = level.get("scene-state", members=1, where="Transform.y=7", fields="name")["entities"]
    assert [row["name"] for row in raised] == ["Ground", "Body", "Body", "Body"]


def test_the_python_client_lays_out_a_level_through_a_renderer(daemon):
    daemon.request("POST", "/api/upload-asset?name=tile.glb", boxes_model(MODELS["tile"])).ok()
    daemon.connect_renderer()
    with find(daemon.root) as editor:
        assert editor.place(TILE, name="T", grid={"origin": [40, 0], "count": [2, 1]}).count == 2
        assert (
            editor.add_in_clear(spec={"kind": "primitive"}, name="C", at=[41, 0, 1]).on.name
            == "T 1"
        )
        assert editor.snap("T 2", "T 1", side="front").position == [40, 0, 2]
        assert editor.align("C", "T 1", axis="x", side="min").changed == 1
        assert editor.look_at("C", [40.5, 0, 9]).target == [40.5, 0, 9]
        assert editor.fit_colliders(editor.group("T 1", "T 2").guid).fitted == 2
        assert editor.ungroup("Group").changed == 2
        assert editor.walk([41, 0, 0.5], "T 2").length == 2.5
        assert list(editor.fields("pose", name="T 2")) == [{"pose": [40, 0, 2, 0, 0, 0, 1, 1, 1]}]
    assert "instantiatePrefab" in daemon.printed_by_renderer.read_text()
