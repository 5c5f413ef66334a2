"""Instances are spelt so that engine 0.3.0 reads them right. The values are what it loaded."""

import pytest

from editor_backend.errors import Refusal
from editor_backend.scene.prefab_editing.old_engine import misreadings
from tests.prefabs.test_laws import SEEDS, edited
from tests.prefabs.workshop import BULB_FILE, LAMP_FILE, SCENE, Workshop, member
from tests.scene.lamps import BULB, LAMP, NEW, OLD, lamp, street
from tests.support import add, entity, remove, set_trait


def misread(shop, path=SCENE):
    view = shop.view(path)
    return [words for e in view.scene.ordered() for words in misreadings(view, e)]


def names(shop):
    return [e.name for e in shop.scenes[SCENE].ordered()]


@pytest.mark.parametrize(
    "ops",
    [
        [add("Tag", "A")],
        [add("Tag"), {"op": "reparentEntity", "entity": "Tag", "parent": "A"}],
        [add("Tag"), set_trait("Tag", "EntityAttributes", parentId="g-lamp")],
        [add("Tag", member("Pole")), {"op": "reparentEntity", "entity": "Tag", "parent": "A"}],
    ],
)
def test_a_plain_entity_under_an_instance_is_an_added_child(ops):
    shop = Workshop(OLD)
    shop.mutate(set_trait("A", "EntityAttributes", guid="g-lamp"))
    shop.mutate(*ops)
    shop.mutate(set_trait("Tag", y=4))
    (added,) = shop.stored("A")["added"]
    assert (added["parentLocalId"], added["guid"]) == (1, "g-tag")
    assert added["traits"]["Transform"]["y"] == 4 and "Tag" not in names(shop)


def test_an_instance_comes_after_the_instance_that_it_is_under():
    shop = Workshop(OLD)
    shop.mutate({"op": "instantiatePrefab", "prefab": BULB, "name": "C", "parent": "A"})
    before = shop.texts()
    shop.mutate({"op": "reparentEntity", "entity": "A", "parent": "B"})
    assert names(shop)[-3:] == ["B", "A", "C"] and "B/A/C/Glow" in shop.world()
    text = shop.texts()[SCENE]
    assert text.index(b'"name": "B"') < text.index(b'"name": "A"') < text.index(b'"name": "C"')
    shop.undo()
    assert shop.texts() == before


@pytest.mark.parametrize("path", ["Pole/Head/Bulb", "Pole"])
def test_a_removal_that_would_leave_nested_pieces_is_refused(path):
    with pytest.raises(Refusal, match="would go on drawing 'Glow'"):
        Workshop(OLD).mutate(remove(member(path)))


def test_an_added_instance_has_its_name_pose_and_guid_in_its_overrides():
    shop = Workshop(OLD)
    op = {"op": "instantiatePrefab", "prefab": BULB, "parent": member("Pole"), "name": "Spare"}
    (made,) = shop.mutate(op | {"transform": {"x": 2}})["created"]
    root = shop.stored("A")["added"][0]["overrides"]["1"]
    assert root["EntityAttributes"] == {"name": "Spare", "guid": made["guid"]}
    assert root["Transform"] == {"x": 2}


def test_root_instance_id_is_the_numeric_id_in_version_9():
    shop = Workshop(OLD)
    shop.open(SCENE, street(9, {"id": 4} | entity("Panel")))
    shop.mutate({"op": "instantiatePrefab", "prefab": LAMP, "name": "A"})
    shop.mutate({"op": "duplicateEntity", "entity": "A", "name": "B"})
    for entry in map(shop.stored, "AB"):
        assert entry["traits"]["PrefabInstance"]["rootInstanceId"] == entry["id"]


def test_references_that_are_spelt_out_are_no_overrides_to_the_user():
    shop = Workshop(OLD)
    stored = shop.stored("A")
    assert stored["overrides"]["1"]["Switch"] == {
        "target": dict(shop.targets()[1])["A/Pole/Head"].guid
    }
    assert shop.prefab("revert")["changed"] == shop.prefab("apply")["changed"] == 0
    assert shop.stored("A") == stored


def test_an_old_prefab_takes_no_reference_that_its_instances_would_lack():
    shop = Workshop(OLD)
    sign = dict(shop.targets(LAMP_FILE)[1])["Lamp/Pole/Sign"].guid
    with pytest.raises(Refusal, match=r"Wire\.to of 'Pole'"):
        shop.mutate(set_trait("Pole", "Wire", to=sign), path=LAMP_FILE)
    shop.mutate(set_trait("A", "Wire", to=dict(shop.targets()[1])["A/Pole"].guid))
    assert "can't pass on a reference" in shop.prefab("apply")["warnings"][0]
    assert shop.world()["A"]["Wire"] == {"to": "A/Pole"} and "Wire" not in shop.world()["B"]


def test_validation_names_what_earlier_releases_wrote_and_upgrade_mends_it():
    shop = Workshop(OLD)
    marker = {"PrefabInstance": {"source": LAMP, "localId": 1, "rootInstanceId": "g-a"}}
    entry = {"name": "Reading Lamp", "prefab": LAMP, "guid": "g-a", "traits": marker}
    shop.open(SCENE, street(9, entity("Tag", "A"), entry | {"removed": [7]}))
    world = shop.world()
    faults = " ".join(shop.faults())
    for fault in ("its parent", "the name 'Reading Lamp'", "rootInstanceId", "pieces", "Switch"):
        assert fault in faults
    shop.mutate(set_trait("g-a", x=1))
    assert " ".join(shop.faults()) == faults
    shop.undo()

    shop.upgrade()
    assert shop.faults() == [] and shop.upgrade()["upgraded"] == 0
    now = shop.world()
    assert now.pop("Reading Lamp/Pole/Head/Bulb")["EntityAttributes"]["isActive"] is False
    del now["Reading Lamp/Pole/Head/Bulb/Glow"]
    assert now == world


def test_upgrade_moves_a_nested_rows_name_and_pose_into_its_overrides():
    shop, data = Workshop(OLD), lamp(OLD)
    data["entities"][-1] |= {"name": "Spot"}
    data["entities"][-1]["traits"]["Transform"] = {"x": 3, "y": 3}
    shop.open(LAMP_FILE, data)
    world = shop.world()
    assert len(misread(shop, LAMP_FILE)) == 2
    shop.upgrade(LAMP_FILE)
    assert shop.world() == world and misread(shop, LAMP_FILE) == []
    assert shop.stored("Spot", LAMP_FILE)["overrides"] == {
        "1": {"Transform": {"x": 3, "y": -0.25}, "EntityAttributes": {"name": "Spot"}}
    }


def test_no_edit_or_action_leaves_anything_that_the_engine_misreads():
    for seed in SEEDS:
        shop, _ = edited((OLD, OLD), seed)
        assert misread(shop) == misread(shop, LAMP_FILE) == []
        for action, params in (("apply", {}), ("replace", {"path": BULB_FILE}), ("detach", {})):
            shop.prefab(action, **params)
            assert misread(shop) == misread(shop, LAMP_FILE) == []
            shop.undo()


def test_a_field_whose_override_is_skipped_goes_in_the_entrys_own_traits():
    shop = Workshop(OLD)
    shop.mutate(set_trait("A", "Animator", speed=2))
    shop.mutate(set_trait("A", "Animator", clip="Sway"))
    stored = shop.stored("A")
    assert stored["traits"]["Animator"] == {"speed": 2, "clip": "Sway"}
    assert "Animator" not in stored["overrides"]["1"] and misread(shop) == []
    shop.prefab("apply")
    assert shop.world()["B"]["Animator"] == {"speed": 2, "clip": "Sway"}
    assert "Animator" not in shop.stored("A")["traits"]


def test_such_a_field_is_refused_inside_an_instance_unless_the_engine_reads_the_same():
    shop = Workshop(OLD)
    shop.mutate(set_trait(member("Pole"), "Text3D", text="Stop", opacity=1))
    shop.mutate(set_trait("B", "Animator", clip="Sway"), add("Desk"))
    for op, path in (
        (set_trait(member("Pole"), "Text3D", opacity=0.5), SCENE),
        (set_trait(member("Pole/Head/Bulb/Glow"), "Renderable2D", orderInLayer=2), SCENE),
        ({"op": "reparentEntity", "entity": "B", "parent": member("Pole")}, SCENE),
        (set_trait("Bulb", "Animator", clip="Sway"), LAMP_FILE),
    ):
        with pytest.raises(Refusal, match="ignores the override of"):
            shop.mutate(op, path=path)
    shop.mutate({"op": "reparentEntity", "entity": "B", "parent": "Desk"})
    with pytest.raises(Refusal, match=r"Animator\.clip on 'B'"):
        shop.prefab("create", "Desk", path="/desk.prefab.json")
    newer = Workshop(NEW)
    newer.mutate(set_trait(member("Pole"), "Text3D", opacity=0.5))
    assert newer.world()["A/Pole"]["Text3D"] == {"opacity": 0.5}


def test_an_upgrade_names_the_override_that_it_cant_mend_and_edits_go_on():
    shop = Workshop(OLD, references=False)
    sway = {"Animator": {"clip": "Sway"}}
    shop.open(SCENE, street(OLD, shop.stored("A") | {"overrides": {"1": sway, "2": sway}}))
    warnings = shop.upgrade()["warnings"]
    assert [words.split()[0] for words in warnings if "Animator.clip" in words] == [
        "Mended",
        "Can't",
    ]
    shop.mutate(set_trait(member("Pole"), "EntityAttributes", name="Post"))
    (fault,) = misread(shop)
    assert "Animator.clip on 'Post'. Set it in the prefab" in fault


def test_a_child_that_a_prefab_adds_to_its_nested_instance_takes_no_reference():
    shop = Workshop(OLD)
    shop.mutate(add("Moth", member("Glow", "Bulb")), path=LAMP_FILE)
    moth = dict(shop.targets()[1])["A/Pole/Head/Bulb/Glow/Moth"].guid
    with pytest.raises(Refusal, match="can't follow the reference to 'Pole/Head/Bulb/Glow/Moth'"):
        shop.mutate(set_trait("Panel", "Wire", to=moth))


def test_a_members_light_is_turned_to_its_target_and_stays_so_when_the_instance_moves():
    shop, glow = Workshop(OLD), "Pole/Head/Bulb/Glow"
    shop.mutate(set_trait(member(glow), "Light", lightType="spot", targetX=0.5, targetY=-1))
    assert shop.world()[f"A/{glow}"]["Transform"] == {"rx": -1.570796}
    shop.mutate(set_trait("A", z=2.75))
    assert shop.world()[f"A/{glow}"]["Transform"] == {"rx": -0.785398}
    shop.mutate(add("Cart"), {"op": "reparentEntity", "entity": "A", "parent": "Cart"})
    shop.mutate(set_trait("Cart", z=-2.75))
    assert shop.world()[f"Cart/A/{glow}"]["Transform"] == {"rx": -1.570796}


def test_a_replace_names_the_reference_whose_guid_passes_to_another_member():
    shop = Workshop(OLD)
    shop.mutate(set_trait("Panel", "Wire", to=dict(shop.targets()[1])["A/Pole"].guid))
    (warning,) = shop.prefab("replace", path=BULB_FILE)["warnings"]
    assert "'Panel' (g-panel) referred to 'Pole'" in warning and "now means 'Glow'" in warning
