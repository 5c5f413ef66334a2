"""What Modoki 0.3.0 needs of a scene. The expected numbers are the ones that it gave."""

import json
import math
from pathlib import Path

import pytest

from editor_backend.formats.scene_file import read_scene_file
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.lights import direction_of
from editor_backend.scene.editing.transaction import transact
from editor_backend.scene.editing.upgrading import engine_faults, upgrade_scene
from editor_backend.scene.ids import numbered
from editor_backend.scene.library import Library
from editor_backend.scene.refs import find
from editor_backend.scene.transforms import as_drawn, compose, pose_of
from editor_backend.scene.view import View
from renderer_stub.edits import edit_asset, edit_scene
from tests.support import as_text, cube, entity, house, scene, set_trait, without_ids

SAMPLES = Path(__file__).parents[2] / "scenes"
LIBRARY = Library()


def loaded(*entities, **header):
    return read_scene_file(as_text(scene(*numbered(list(entities)), **header)), "a").scene()


def run(live, *ops):
    return edit_scene(live, LIBRARY, "apply-scene-ops", {"ops": list(ops)}).fields


def faults(live):
    return [fault.message for fault in engine_faults(View(live, LIBRARY))]


def upgraded(text):
    file = read_scene_file(text, "a")
    live = file.scene()
    with live.transaction() as inverse:
        patch = transact(Draft(live, LIBRARY), upgrade_scene).patch
    assert faults(live) == []
    after = file.patched(patch, inverse)
    assert after.patched(inverse, patch).text() == text
    return after.text()


def traits_of(live, name):
    return find(live, name).data["traits"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b'{"name":"A","x":1.50}', b'{"id":1,"name":"A","x":1.50}'),
        (b'{"name": "\\u00e9", "x": [1,2]}', b'{"id": 1, "name": "\\u00e9", "x": [1,2]}'),
        (b'{\r\n\t"name" : "A"\r\n}', b'{\r\n\t"id" : 1,\r\n\t"name" : "A"\r\n}'),
        (b"{}", b'{"id":1}'),
    ],
)
def test_an_upgrade_adds_the_id_and_keeps_every_other_byte(before, after):
    frame = b'\xef\xbb\xbf{ "version": 12,\n "entities": [ %b ] }'
    assert upgraded(frame % before) == frame % after


def test_an_upgrade_parts_shared_ids_and_gives_no_orphan_a_parent():
    child = entity("Child", EntityAttributes={"parentId": 2})
    orphan = entity("Orphan", EntityAttributes={"parentId": 7})
    rows = {"id": 2} | cube("A"), {"id": 2} | cube("B"), cube("C"), child, orphan
    live = read_scene_file(upgraded(as_text(scene(*rows))), "a").scene()
    ids = [row.stored_id for row in live.ordered()]
    assert ids[0] == 2 and len(set(ids) - {None, 7}) == 5
    assert live.parent_of(find(live, "Child")).name == "A"


@pytest.mark.parametrize(
    ("document", "is_named"),
    [(house(), True), (house(version=20), False), (scene(cube("A"), cube("B")), False)],
)
def test_only_a_scene_that_would_be_scrambled_is_named(document, is_named):
    assert bool(faults(read_scene_file(as_text(without_ids(document)), "a").scene())) == is_named


@pytest.mark.parametrize("name", ["main.scene.json", "levels/sky-islands.scene.json"])
def test_the_samples_need_no_upgrade(name):
    text = (SAMPLES / name).read_bytes()
    assert all(type(row["id"]) is int for row in json.loads(text)["entities"])
    assert upgraded(text) == text


def sheared():
    return loaded(
        cube("Parent", sx=3, x=1),
        cube("Child", "Parent", ry=math.pi / 4, y=1),
        cube("Tilted", "Parent", rx=0.4, ry=2.2, rz=-0.7, sy=-2),
        cube("Grandchild", "Child", x=1, ry=-math.pi / 4),
    )


@pytest.mark.parametrize(
    ("name", "drawn"),
    [
        ("Child", {"x": 1, "y": 1, "ry": 0.6847, "sx": 2.2361, "sz": 2.2361}),
        (
            "Tilted",
            {
                "x": 1,
                "rx": -2.6794,
                "ry": 0.841,
                "rz": -0.8769,
                "sx": -1.6189,
                "sy": 2.9325,
                "sz": 2.4959,
            },
        ),
        ("Grandchild", {"x": 3.1213, "y": 1, "z": -0.7071, "sx": 3}),
    ],
)
def test_a_turned_child_of_an_uneven_parent_is_drawn_without_shear(name, drawn):
    view = View(sheared(), LIBRARY)
    placed = view.placed(find(view.scene, name))
    wanted = pytest.approx(compose(pose_of({"Transform": drawn})), abs=1e-3)
    assert as_drawn(placed.matrix) == wanted and compose(placed.pose) == wanted


def test_a_world_turn_under_an_uneven_parent_is_the_one_that_is_drawn():
    live = sheared()
    run(live, set_trait("Child", rx=0.3, ry=0.5, rz=-0.2) | {"space": "world"})
    pose = View(live, LIBRARY).placed(find(live, "Child")).pose
    assert [pose["rx"], pose["ry"], pose["rz"]] == pytest.approx([0.3, 0.5, -0.2])


def by_rotation(live):
    """Where the light would shine without its target, as it does in 0.3.0."""
    run(layer := live.layered(), aim(targetX=0, targetY=0, targetZ=0))
    return direction_of(View(layer, LIBRARY), find(layer, "Sun"))


def aim(**target):
    return {"op": "setTrait", "entity": "Sun", "trait": "Light", "fields": target}


def sun(parent=None, **transform):
    return entity("Sun", parent, Transform=transform, Light={})


def test_a_light_takes_rx_as_its_pitch_and_ry_as_its_heading():
    assert by_rotation(loaded(sun(rx=-1, ry=0.5))) == pytest.approx(
        (-0.2590, -0.8415, -0.4742), abs=1e-4
    )


@pytest.mark.parametrize("parent", [None, "Turned"])
@pytest.mark.parametrize("offset", [(2, -2, 1), (-2, -1, -2), (0, -3, 0), (3, 0, 0), (0, 0, 3)])
def test_a_light_is_turned_to_face_the_target_that_it_is_given(parent, offset):
    live = loaded(cube("Turned", rx=0.3, ry=2, sx=2, sy=2, sz=2), sun(parent))
    run(live, aim(targetX=offset[0], targetY=offset[1], targetZ=offset[2]))
    assert by_rotation(live) == pytest.approx([part / 3 for part in offset], abs=1e-3)


def test_a_light_keeps_facing_its_target_until_it_is_turned():
    live = loaded(sun(y=5))
    run(live, aim(targetY=1))
    run(live, set_trait("Sun", z=3))
    assert by_rotation(live) == pytest.approx((0, -0.8, -0.6), abs=1e-5)
    assert "target is cleared" in run(live, set_trait("Sun", rx=0))["warnings"][0]
    assert direction_of(View(live, LIBRARY), find(live, "Sun")) == pytest.approx((0, 0, -1))


@pytest.mark.parametrize("boxes", [0, 5])
def test_a_light_keeps_facing_its_target_when_what_is_above_it_moves(boxes):
    """With few boxes the subtree is searched, and with more the lights are."""
    filling = (cube(f"Box {n}", "Rig") for n in range(boxes))
    others = (entity(f"Lamp {n}", Transform={"y": 5}, Light={"targetY": 1}) for n in range(3))
    live = loaded(
        cube("Hill", z=-3), cube("Rig"), *filling, cube("Arm", "Rig"), sun("Arm", y=5), *others
    )
    run(live, aim(targetY=1))
    under_hill = {"op": "reparentEntity", "entity": "Rig", "parent": "Hill", "keepWorld": False}
    for op, direction in (
        (set_trait("Rig", x=3), (-0.6, -0.8, 0)),
        (set_trait("Rig", x=0, ry=1), (0, -1, 0)),
        (under_hill, (0, -0.8, 0.6)),
    ):
        edited = edit_scene(live.layered(), LIBRARY, "apply-scene-ops", {"ops": [op]})
        assert {changed.name for changed in edited.patch.entities.values()} == {"Rig", "Sun"}
        live.apply(edited.patch)
        assert by_rotation(live) == pytest.approx(direction, abs=1e-4)


def test_a_light_in_a_file_of_a_later_engine_is_not_turned():
    live = loaded(sun(y=5), version=20)
    run(live, aim(targetY=1))
    assert traits_of(live, "Sun")["Transform"] == {"y": 5}


def test_an_upgrade_turns_a_light_that_misses_its_target():
    rows = numbered([entity("Sun", Transform={"y": 5}, Light={"targetY": 1})])
    assert "isn't turned to face its target" in faults(loaded(*rows))[0]
    after = json.loads(upgraded(as_text(scene(*rows))))["entities"][0]["traits"]
    assert after["Transform"] == {"y": 5, "rx": -1.570796}


def test_a_timeline_takes_a_video_track():
    timeline = {"type": "timeline", "path": "/a.timeline.json", "data": {"id": "t", "tracks": []}}
    item = {"start": 1, "clip": "aaaaaaaa-0000-4000-8000-000000000009"}
    call = {"timelinePath": timeline["path"], "trackType": "video", "item": item}
    (track,) = edit_asset(timeline, LIBRARY, "timeline-add-clip", call).patch.header["tracks"]
    assert (track["type"], track["clips"]) == ("video", [item])
