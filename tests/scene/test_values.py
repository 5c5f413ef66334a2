"""Which values an op stores, which it refuses, and what null does."""

import pytest

from editor_backend.errors import Refusal
from editor_backend.scene.library import Library
from editor_backend.scene.refs import locate
from editor_backend.store.config import Config
from tests.building.support import Plot, change, make, wall
from tests.prefabs.workshop import LAMP_FILE, Workshop, member
from tests.support import add, entity, set_trait

either = pytest.mark.parametrize("version", [12, 20])


def traits_of(shop, ref):
    return shop.view().traits(locate(shop.view(), ref))


def refused(shop, *ops):
    before = shop.texts()
    with pytest.raises(Refusal) as refusal:
        shop.mutate(*ops)
    assert refusal.value.code == "invalid_op" and shop.texts() == before
    return refusal.value


@pytest.mark.parametrize(
    ("trait", "fields"),
    [
        ("Light", {"intensity": -5}),
        ("Light", {"intensity": "-5"}),
        ("Light", {"shadowMapSize": 0}),
        ("Camera", {"near": -1}),
        ("Camera", {"near": 0}),
        ("Camera", {"near": 600}),
        ("Camera", {"near": 2, "far": 2}),
        ("Camera", {"far": 0.01}),
        ("Slab", {"thickness": -1}),
        ("Stair", {"steps": 2.5}),
        ("EntityAttributes", {"name": " "}),
    ],
)
def test_a_value_past_its_limits_is_refused_on_every_kind_of_target(trait, fields):
    shop = Workshop(12)
    for target in ("Panel", "A", member("Pole")):
        refused(shop, set_trait(target, trait, **fields))
    for parent in (None, member("Pole")):
        refused(shop, {"op": "addEntity", "traits": {trait: fields}, "parent": parent})


def test_nothing_is_made_with_an_empty_name_or_out_of_reach():
    shop, lamp = Workshop(12), {"op": "instantiatePrefab", "prefab": LAMP_FILE}
    for op in ({"op": "addEntity"}, {"op": "duplicateEntity", "entity": "Panel"}, lamp):
        assert "name is empty" in refused(shop, op | {"name": ""}).message
    refused(shop, lamp | {"transform": {"x": 1e12}})


def test_near_and_far_are_compared_when_the_batch_ends():
    shop, near = Workshop(12), set_trait("Panel", "Camera", near=600)
    assert refused(shop, add("X"), near, add("Y")).details["opIndex"] == 1
    shop.mutate(near, set_trait("Panel", "Camera", far=900))
    refused(shop, set_trait("Panel", "Camera", far=None))
    shop.mutate(set_trait("Panel", "Camera", near=0, projection="orthographic"))
    refused(shop, set_trait("Panel", "Camera", projection="perspective"))


def test_a_negative_scale_is_a_mirror():
    shop = Workshop(12)
    assert shop.mutate(set_trait("Panel", sx=-1))["warnings"] == []


def test_the_limits_of_editor_toml_hold():
    number = {"type": "number", "default": 1}
    declared = {"Health": {"hp": number | {"min": 0, "atMost": "most"}, "most": 9}}
    declared["Fog"] = {"density": number | {"max": 2}}
    plot = Plot(library=Library(traits=Config(traits=declared).schemas()))
    assert "minimum" in plot.refused(change("Level", "Health", hp=-1))
    assert "at most most, 9" in plot.refused(change("Level", "Health", hp=10))
    assert "maximum" in plot.refused(change("Level", "Fog", density=3))


def test_what_a_file_holds_blocks_nothing():
    odd = {"Light": {"intensity": -5}, "Camera": {"near": 9, "far": 1}}
    plot = Plot(entities=[entity("Odd", **odd), entity("", guid="g-blank")])
    plot.do(change("Odd", "Light", intensity=-5, color=1), change("Odd", "Camera", fov=50))
    plot.do({"op": "duplicateEntity", "entity": "Odd"}, change("g-blank", "Transform", x=1))
    assert "below far" in " ".join(plot.faults())
    assert "minimum" in plot.refused(change("Odd", "Light", intensity=-6))


def test_a_door_that_a_file_misplaces_can_still_be_edited():
    plot = Plot(wall("W", [0, 0], [4, 0]), make("door", "D", "W"))
    plot.hold("D", "Door", at=3.9)
    plot.do(change("D", "Door", height=2))
    assert "leaves the wall" in plot.refused(change("D", "Door", at=5))


def test_a_door_takes_no_transform():
    plot = Plot(wall("W", [0, 0], [4, 0]), make("door", "D", "W"))
    window = make("window", "G", "W", at=0.6, width=0.5)
    for op in (
        change("D", "Transform", x=1),
        change("D", "Transform", x=1) | {"space": "world"},
        window | {"traits": {"Transform": {"ry": 1}}},
    ):
        assert "Set its `at`" in plot.refused(op)
    plot.do(change("D", "Transform", x=0), window, add("Own", Door={}, Transform={"x": 1}))


def test_a_door_in_an_instance_takes_no_transform():
    shop = Workshop(12)
    shop.mutate(wall("W", [0, 0], [4, 0]), make("door", "D", "W"), path=LAMP_FILE)
    assert "Set its `at`" in refused(shop, set_trait(member("W/D"), x=1)).message


@either
@pytest.mark.parametrize("target", ["Panel", "A", member("Pole"), member("Pole/Moth")])
@pytest.mark.parametrize(
    ("trait", "field", "value"),
    [
        ("Transform", "rz", 2),
        ("EntityAttributes", "isActive", False),
        ("EntityAttributes", "sortOrder", 7),
        ("Light", "lightType", "spot"),
        ("Collider3D", "radius", 4),
        ("Loot", "gold", 3),
    ],
)
def test_null_takes_back_what_was_set(version, target, trait, field, value):
    shop = Workshop(version)
    shop.mutate(add("Moth", member("Pole")))
    before = traits_of(shop, target).get(trait, {})
    shop.mutate(set_trait(target, trait, **{field: value}))
    for changed in (1, 0):
        assert shop.mutate(set_trait(target, trait, **{field: None}))["changed"] == changed
        assert traits_of(shop, target)[trait] == before
    assert b"null" not in b"".join(shop.texts().values())


@either
def test_null_gives_a_member_its_prefabs_value_and_leaves_no_override(version):
    shop = Workshop(version)
    shop.mutate(set_trait("Pole", z=3), path=LAMP_FILE)
    before, pole = shop.texts(), locate(shop.view(), member("Pole")).guid
    for z, name in ((8, "Mast"), (None, None)):
        shop.mutate(set_trait(pole, z=z), set_trait(pole, "EntityAttributes", name=name))
    assert shop.texts() == before and traits_of(shop, pole)["Transform"]["z"] == 3


@either
def test_null_for_a_name_a_parent_or_a_guid(version):
    shop = Workshop(version)
    shop.mutate(add("Kid", "Panel", Light={"color": None}), set_trait("Panel", y=2))
    shop.mutate(set_trait("Kid", y=None) | {"space": "world"})
    assert traits_of(shop, "Kid")["Transform"] == {"y": -2}
    shop.mutate(
        set_trait("Kid", "EntityAttributes", parentId=None),
        set_trait("A", "EntityAttributes", name=None),
    )
    assert locate(shop.view(), "Kid").parent == "" and traits_of(shop, "Kid")["Light"] == {}
    assert locate(shop.view(), "Lamp").prefab
    refused(shop, set_trait("Kid", "EntityAttributes", name=None))
    refused(shop, set_trait("Kid", "EntityAttributes", guid=None))


def test_null_is_refused_for_what_a_part_of_a_building_cannot_do_without():
    plot = Plot(wall("W", [0, 0], [4, 0], height=2))
    assert "Wall.start has no default" in plot.refused(change("W", "Wall", start=None))
    assert plot.do(change("W", "Wall", height=None)) == []


def test_references_follow_a_new_guid():
    shop = Workshop(12)
    pole = locate(shop.view(), member("Pole")).guid
    shop.mutate(set_trait("Street", "Loot", of="g-panel", text=f'["{pole}"]'))
    reply = shop.mutate(
        set_trait("Panel", "EntityAttributes", guid="g-new"),
        set_trait("A", "EntityAttributes", guid="g-lamp"),
    )
    moved = locate(shop.view(), member("Pole")).guid
    assert traits_of(shop, "Street")["Loot"] == {"of": "g-new", "text": f'["{moved}"]'}
    assert moved != pole and reply["warnings"] == []
