"""What an instance expands to, and how each version stores an edit of a member."""

import json

import pytest

from editor_backend.errors import Refusal
from editor_backend.scene.editing.copying import copy_out
from editor_backend.scene.prefabs.identity import derived_guid, may_be_derived
from editor_backend.scene.reading.diff import diff_rows
from editor_backend.scene.reading.rows import instance_rows, watch_rows
from tests.prefabs.workshop import BULB_FILE, LAMP_FILE, SCENE, Workshop, member
from tests.scene.lamps import BULB, LAMP, NEW, OLD, bulb, lamp, node, prefab, row, street
from tests.support import add, entity, remove, set_trait

GLOW = "Pole/Head/Bulb/Glow"
either = pytest.mark.parametrize("version", [OLD, NEW])
EDITS = (
    set_trait(member(GLOW), "Light", intensity=5),
    {"op": "removeTrait", "entity": member("Pole/Head"), "trait": "Loot"},
    remove(member("Pole/Sign")),
    add("Moth", member("Pole/Head")),
)
MOTH = {
    "guid": "g-moth",
    "name": "Moth",
    "traits": {"Transform": {}, "EntityAttributes": {"name": "Moth"}},
    "children": [],
}


def holding(version, **entry):
    shop = Workshop(version)
    entry = {"name": "A", "prefab": LAMP, "guid": "g-a", "traits": {}} | entry
    shop.open(SCENE, street(version, entry, entity("Panel")))
    if version == OLD:
        shop.upgrade()
    return shop


def guid_at(shop, path):
    return dict(shop.targets()[1])[path].guid


def test_the_old_version_stores_edits_by_local_id():
    shop = Workshop(OLD)
    shop.mutate(*EDITS)
    entry = shop.stored("A")
    assert {key: entry[key] for key in entry.keys() - {"name", "prefab", "guid", "traits"}} == {
        "overrides": {
            "1": {
                "EntityAttributes": {"name": "A"},
                "Switch": {"target": guid_at(shop, "A/Pole/Head")},
            },
            "7": {"Dimmer": {"of": guid_at(shop, f"A/{GLOW}")}},
        },
        "nestedOverrides": {"7": {"2": {"Light": {"intensity": 5}}}},
        "removedTraits": {"3": ["Loot"]},
        "removed": [4],
        "added": [{"parentLocalId": 3} | MOTH],
    }
    with pytest.raises(Refusal, match="version 12 has no way to remove 'Glow'"):
        shop.mutate(remove(member(GLOW)))


def test_the_new_version_stores_edits_by_node_guid():
    shop = Workshop(NEW)
    shop.mutate(*EDITS, set_trait("A", "EntityAttributes", sortOrder=3))
    assert shop.stored("A")["traits"] == {"EntityAttributes": {"sortOrder": 3}}
    assert shop.stored("A")["members"] == {
        "/": {"traits": {"EntityAttributes": {"name": "A"}}},
        f"/{node(7)}/{node(2, BULB)}": {"traits": {"Light": {"intensity": 5}}},
        f"/{node(3)}": {"traitRemovals": {"Loot": True}, "own": [{"parentLocalId": 0} | MOTH]},
        f"/{node(4)}": {"removed": True},
    }


def test_edits_apply_in_the_engines_order():
    own = {"Transform": {"x": 1, "y": 1}, "Loot": {"gold": 1}, "EntityAttributes": {"layer": "2d"}}
    overrides = {"1": {"Transform": {"x": 2}, "Loot": {"gold": 2, "gems": 2}}, "3": {"Loot": {}}}
    stray = [{"parentLocalId": 99} | MOTH]
    shop = holding(OLD, traits=own, overrides=overrides, removedTraits={"3": ["Loot"]}, added=stray)
    world = shop.world()
    assert (world["A"]["Transform"], world["A"]["Loot"]) == (
        {"x": 2, "y": 1},
        {"gold": 1, "gems": 2},
    )
    assert "layer" not in world["A"]["EntityAttributes"] and "Loot" not in world["A/Pole/Head"]
    assert "A/Moth" in world and "row 99" in shop.faults()[0]
    shop.mutate(set_trait("A", "Loot", gold=3))
    assert shop.world()["A"]["Loot"]["gold"] == 3


def test_an_outer_instance_can_undo_an_inner_removal():
    shop = Workshop(NEW)
    inner = member("Glow", "Bulb")
    shop.mutate({"op": "removeTrait", "entity": inner, "trait": "Light"}, path=LAMP_FILE)
    shop.mutate(set_trait(member(GLOW), "Light", color=1))
    assert shop.world()[f"A/{GLOW}"]["Light"] == {"intensity": 2, "color": 1}
    assert "Light" not in shop.world()[f"B/{GLOW}"]


def test_guids_are_derived_as_the_engine_does_it():
    root = "dddddddd-0000-4000-8000-000000000002"
    assert guid_at(holding(OLD, guid=root), f"A/{GLOW}") == "9d6da06f-6775-c2ce-6a91-346590b2e50c"
    assert all(may_be_derived(derived_guid(f"r{n}", str(n))) for n in range(200))


@either
def test_a_copy_has_guids_of_its_own_and_refers_to_its_own_members(version):
    pins = {"members": {f"/{node(3)}": {"guid": node(99)}}} if version == NEW else {}
    shop = holding(version, **pins)
    head = guid_at(shop, "A/Pole/Head")
    shop.mutate(add("Wire", "A", Wire={"to": head, "by": {guid_at(shop, "A/Pole"): 1}}), *EDITS)
    shop.mutate({"op": "duplicateEntity", "entity": "A", "name": "B"})
    assert shop.world()["B/Wire"]["Wire"] == {"to": "B/Pole/Head", "by": {"B/Pole": 1}}
    assert len(set(shop.guids())) == len(shop.guids()) and shop.faults() == []
    with pytest.raises(Refusal, match="taken"):
        shop.mutate({"op": "addEntity", "traits": {"EntityAttributes": {"guid": head}}})
    shop.mutate(set_trait("Panel", "Wire", to=(moth := guid_at(shop, "B/Pole/Head/Moth"))))
    (warning,) = shop.mutate(remove(moth))["warnings"]
    assert "still refers" in warning and "dangling" in shop.faults()[0]


@either
def test_a_reference_to_a_child_becomes_one_to_each_instances_own(version):
    shop = Workshop(version)
    shop.mutate(add("Desk", Switch={"target": "g-led"}), add("Led", "Desk"))
    shop.mutate(set_trait("Panel", "Wire", to="g-led"), add("Inner", "Desk"))
    shop.mutate({"op": "reparentEntity", "entity": "A", "parent": "Desk"}, *EDITS)
    shop.prefab("create", "Desk", path="/desk.prefab.json")
    assert b"g-led" not in shop.texts()["/desk.prefab.json"]
    shop.mutate({"op": "instantiatePrefab", "prefab": "/desk.prefab.json", "name": "Second"})
    shop.prefab("detach", "Second")
    world = shop.world()
    assert (world["Second"]["Switch"], world["Panel"]["Wire"]) == (
        {"target": "Second/Led"},
        {"to": "Desk/Led"},
    )
    assert len(set(shop.guids())) == len(shop.guids())


@either
def test_a_value_that_was_set_stays_when_the_prefab_changes(version):
    shop = Workshop(version)
    shop.mutate(set_trait(member(GLOW), "Light", intensity=2), set_trait("A", sx=1))
    shop.mutate(set_trait("Glow", "Light", intensity=5), path=BULB_FILE)
    shop.mutate(set_trait("Lamp", sx=3), path=LAMP_FILE)
    world = shop.world()
    assert [world[f"{name}/{GLOW}"]["Light"]["intensity"] for name in "AB"] == [2, 5]
    assert [world[name]["Transform"]["sx"] for name in "AB"] == [1, 3]


@either
def test_each_namesake_has_a_spelling_of_its_own(version):
    shop = Workshop(version)
    for name in ("Sign", "Sign/Bolt", "Nameless", "Sign#4"):
        shop.mutate({"op": "addEntity", "name": name, "parent": "Pole"}, path=LAMP_FILE)
    shop.open(LAMP_FILE, json.loads(shop.texts()[LAMP_FILE].replace(b"Nameless", b"")))
    with pytest.raises(Refusal, match=r"Pole/Sign#4, Pole/Sign#\d+") as refusal:
        shop.mutate(remove(member("Pole/Sign")))
    assert refusal.value.code == "ambiguous_entity"
    view = shop.view()
    spellings = [m.spelling for m in view.members(dict(shop.targets()[1])["A"])]
    shop.mutate(*(set_trait(member(path), z=n) for n, path in enumerate(spellings)))
    found = shop.view().members(dict(shop.targets()[1])["A"])
    assert [m.member.traits["Transform"]["z"] for m in found] == list(range(10))


@either
def test_apply_and_revert_take_a_member_a_trait_or_a_field(version):
    shop, pole = Workshop(version), member("Pole")
    shop.mutate(set_trait("A", x=3, sy=2), set_trait(pole, x=1, z=2), set_trait(pole, "Loot", a=1))
    shop.mutate(*EDITS)
    shop.prefab("apply", member="Pole", trait="Transform", field="x")
    shop.prefab("revert", member="Pole", trait="Transform")
    shop.prefab("revert", member="Pole/Sign")
    shop.prefab("apply", member="Pole/Head/Moth")
    shop.prefab("apply", member="")
    world = shop.world()
    assert world["A/Pole"]["Transform"] == world["B/Pole"]["Transform"] == {"x": 1, "y": 1}
    assert "Loot" in world["A/Pole"] and "Loot" not in world["B/Pole"]
    assert {"A/Pole/Sign", "B/Pole/Head/Moth"} <= world.keys()
    assert (world["B"]["Transform"], shop.stored("Lamp", LAMP_FILE)["name"]) == ({"sy": 2}, "Lamp")
    assert "stay its own" in shop.prefab("apply", member="")["warnings"][0]
    shop.prefab("apply")
    assert shop.prefab("revert")["changed"] == 0 and shop.world("B/").keys() == {
        "B" + path[1:] for path in shop.world("A/")
    }


@either
def test_replace_keeps_what_fits_by_name_and_names_the_rest(version):
    shop, other = Workshop(version), "aaaaaaaa-0000-4000-8000-000000000009"
    rows = row(1, "Post", 0, Transform={"y": 8}), row(5, "Pole", 1), row(6, "Head", 5)
    shop.open("/post.prefab.json", prefab(other, version, *rows))
    pole, guid = guid_at(shop, "A/Pole"), guid_at(shop, "A")
    shop.mutate(
        {"op": "reparentEntity", "entity": "A", "parent": "Street", "keepWorld": False},
        add("Tag", "A", Wire={"to": pole}),
        add("Nest", member("Pole/Sign")),
        set_trait("A", x=3),
        set_trait(member("Pole"), z=1),
        set_trait(member("Pole"), "Renderable3DPrimitive", size=2),
        *EDITS[:2],
    )
    warnings = shop.prefab("replace", path="/post.prefab.json")["warnings"]
    world = shop.world("Street/A/")
    assert {path[9:] for path in world} == {"", "Tag", "Nest", "Pole", "Pole/Head"}
    assert guid_at(shop, "Street/A") == guid and world["Street/A"]["Transform"] == {"x": 3, "y": 0}
    assert world["Street/A/Pole"]["Transform"] == {"z": 1}
    assert world["Street/A/Tag"]["Wire"] == {"to": "Street/A/Pole"}
    for lost in (
        "'Pole/Sign/Nest'",
        "Primitive.size on 'Pole'",
        "Loot of 'Pole/Head'",
        "Light.int",
    ):
        assert sum(lost in warning for warning in warnings) == 1, (lost, warnings)
    assert len(warnings) == 4


@either
def test_a_prefab_keeps_one_root_and_never_reuses_a_local_id(version):
    shop = Workshop(version)
    shop.mutate(remove("Bulb"), path=LAMP_FILE)
    shop.mutate(
        add("Flag"), {"op": "reparentEntity", "entity": "Sign", "parent": None}, path=LAMP_FILE
    )
    flag, sign = shop.stored("Flag", LAMP_FILE), shop.stored("Sign", LAMP_FILE)
    assert flag["localId"] > 7 and sign["localId"] == 4
    assert [r["traits"]["EntityAttributes"]["parentId"] for r in (flag, sign)] == [1, 1]
    assert sign["traits"]["Transform"] == {"y": 1}
    for refused in (
        remove("Lamp"),
        {"op": "reparentEntity", "entity": "Lamp", "parent": "Pole"},
        set_trait("Pole", "EntityAttributes", guid="other"),
        {"op": "instantiatePrefab", "prefab": LAMP},
    ):
        with pytest.raises(Refusal):
            shop.mutate(refused, path=LAMP_FILE)


@either
def test_apply_cannot_put_a_prefab_inside_itself(version):
    shop = Workshop(version, references=False)
    shop.mutate({"op": "instantiatePrefab", "prefab": LAMP, "parent": member("Pole")})
    before = shop.texts()
    with pytest.raises(Refusal, match="can't contain itself"):
        shop.prefab("apply")
    assert shop.texts() == before


def test_a_reference_into_a_nested_instance_follows_a_moved_row():
    shop = Workshop(NEW)
    glow = dict(shop.targets(LAMP_FILE)[1])[f"Lamp/{GLOW}"].guid
    shop.mutate(set_trait("Pole", "Wire", to=glow), path=LAMP_FILE)
    assert shop.stored("Pole", LAMP_FILE)["traits"]["Wire"] == {"to": "@member:2.3.7.2"}
    shop.mutate({"op": "reparentEntity", "entity": "Bulb", "parent": "Sign"}, path=LAMP_FILE)
    assert shop.world()["B/Pole"]["Wire"] == {"to": "B/Pole/Sign/Bulb/Glow"}
    world = shop.world()
    shop.prefab("create", "Sign", LAMP_FILE, path="/sign.prefab.json")
    for name in ("Sign", "Bulb"):
        assert shop.world() == world
        shop.prefab("detach", name, LAMP_FILE)
    assert shop.world() == world


@either
def test_replacing_a_missing_prefab_keeps_the_place_and_the_added_children(version):
    shop = Workshop(version)
    shop.mutate(set_trait("A", x=3), *EDITS)
    shop.open(SCENE, street(version, shop.stored("A") | {"prefab": "gone"}))
    assert "dangling" in shop.faults()[0]
    assert "Light" in " ".join(shop.prefab("replace", path=BULB_FILE)["warnings"])
    assert shop.world().keys() == {"A", "A/Glow", "A/Moth"}
    assert shop.world()["A"]["Transform"] == {"x": 3}


def test_validation_lists_prefabs_that_cannot_be_expanded():
    shop, broken = Workshop(NEW), bulb(NEW)
    broken["entities"] += [broken["entities"][1], {"localId": 9, "prefab": "gone", "traits": {}}]
    broken["entities"].append({"localId": 10, "prefab": LAMP, "traits": {}})
    shop.open(BULB_FILE, broken)
    faults = " ".join(shop.faults())
    for fault in ("repeats the localId 2", "missing prefab 'gone'", "contains itself"):
        assert fault in faults


@either
def test_a_changed_prefab_sends_exactly_the_rows_that_differ(version):
    shop = Workshop(version)
    plain = lamp(version)
    del plain["entities"][0]["traits"]["Switch"], plain["entities"][-1]
    shop.open(LAMP_FILE, plain)
    shop.mutate(*({"op": "instantiatePrefab", "prefab": LAMP, "name": n} for n in "CD"))
    shop.mutate(set_trait(member("Pole", "C"), x=5), set_trait("D", sy=1))

    def rows():
        view = shop.view()
        return {
            r["key"]: r for e in view.scene.ordered() for r in watch_rows(view, e, resolved=True)
        }

    for op in (set_trait("Pole", x=2), set_trait("Lamp", sy=2), remove("Sign"), add("Flag")):
        was, earlier = rows(), shop.library
        shop.mutate(op, path=LAMP_FILE)
        sent, now = instance_rows(shop.scenes[SCENE], earlier, shop.library, resolved=True), rows()
        assert sent["upsert"] == [row for key, row in now.items() if was.get(key) != row]
        assert sent["remove"] == sorted(was.keys() - now.keys())


@either
def test_the_diff_names_the_member(version):
    shop = Workshop(version)
    shop.mutate(*EDITS[:1], *EDITS[2:])
    before = shop.history[-1][SCENE]
    rows = [
        row for _, row in diff_rows(before, shop.scenes[SCENE].changes_since(before), shop.library)
    ]
    assert {(row["member"], row["trait"], row["field"], row["after"]) for row in rows} == {
        (GLOW, "Light", "intensity", 5),
        ("Pole/Sign", None, "removed", True),
        ("Pole/Head/Moth", None, "added", True),
    }


@pytest.mark.parametrize("paths", [("Pole", "Pole/Head"), ("Pole/Head", "Pole")])
def test_a_member_that_is_copied_with_its_parent_stays_under_it(paths):
    copied = copy_out(Workshop(NEW).view(), [member(path) for path in paths])
    assert [root.name for root in copied.roots.values()] == ["Pole"]
