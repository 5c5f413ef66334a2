"""Whole lists, nested structure, moves and the `@` step, which only newer engines write."""

import random

import pytest

from editor_backend.scene.prefabs.identity import derived_guid
from editor_backend.scene.reading.rows import watch_rows
from editor_backend.scene.view import MemberOf
from tests.prefabs.test_laws import SEEDS, holds_laws, random_edit, undoes_to
from tests.prefabs.workshop import LAMP_FILE, SCENE, Workshop, member
from tests.scene.lamps import BULB, LAMP, NEW, lamp, node, prefab, row, street
from tests.support import add, entity, remove, set_trait

POLE, HEAD, SIGN, BOLT, NEST = (f"/{node(n)}" for n in (2, 3, 4, 5, 7))
GLOW = "Pole/Head/Bulb/Glow"


def guid(steps):
    return derived_guid("g-a", steps)


def child(name, parent=0, **more):
    traits = {"Transform": {}, "EntityAttributes": {"name": name}}
    stored = {"parentLocalId": parent, "guid": f"g-{name}", "name": name, "traits": traits}
    return stored | {"children": []} | more


def holding(version=16, nested=None, header=None, **edits):
    """Lamp A with these edits. `nested` are the Lamp's edits of its Bulb."""
    shop, data = Workshop(NEW, version), lamp(NEW) | (header or {})
    data["entities"][-1] |= nested or {}
    shop.open(LAMP_FILE, data)
    entry = {"name": "A", "prefab": LAMP, "guid": "g-a", "traits": {}}
    other = entry | {"name": "B", "guid": "g-b"}
    shop.open(SCENE, street(version, entry | edits, other, entity("Panel", Transform={"z": 9})))
    return shop


def below(shop, top="A"):
    return {path[len(top) + 1 :] for path in shop.world(f"{top}/")} - {""}


def place(shop, path):
    view, found = shop.targets()
    return tuple(view.world(dict(found)[path])[3::4])


def test_a_rows_whole_lists_replace_those_of_the_inner_prefab():
    glow = f"/{node(2, BULB)}"
    inner = {
        "/": {"own": [child("Fly", guid="", key="fly")]},
        glow: {"traitRemovals": {"Light": True}},
    }
    rows = {
        NEST: {"added": [child("Moth")], "own": [child("Gnat")]},
        NEST + glow: {"removedTraits": []},
        HEAD: {"removedTraits": ["Loot"], "added": []},
    }
    shop = holding(nested={"members": inner}, members=rows, added=[child("Old", 3)])
    names = {path.rpartition("/")[2] for path in below(shop)}
    assert names == {"Pole", "Head", "Sign", "Bolt", "Bulb", "Glow", "Moth", "Gnat"}
    world = shop.world()
    assert "Light" in world[f"A/{GLOW}"] and "Light" not in world[f"B/{GLOW}"]
    assert "Loot" not in world["A/Pole/Head"]


@pytest.mark.parametrize(("version", "is_kept"), [(16, True), (20, False)])
def test_at_a_nested_root_the_older_keys_are_kept_beside_the_list_before_20(version, is_kept):
    shop = holding(version, members={NEST: {"added": []}}, added=[child("Old", 7)])
    assert ("Pole/Head/Bulb/Old" in below(shop)) == is_kept


def test_nested_structure_replaces_what_the_prefab_says_of_its_nested_instance():
    lamps = {"removed": [2], "added": [child("Fly", 1, guid="", key="fly")]}
    shop = holding(14, lamps, nestedStructure={"7": {"added": [child("Moth", 2)]}})
    assert {path for path in below(shop) if "Bulb/" in path} == {GLOW, f"{GLOW}/Moth"}
    assert {path for path in below(shop, "B") if "Bulb/" in path} == {"Pole/Head/Bulb/Fly"}
    shop.mutate(remove("Moth"), remove(member(GLOW)))
    assert shop.stored("A")["nestedStructure"] == {"7": {"added": [], "removed": [2]}}
    shop.prefab("revert", member=GLOW)
    assert {path for path in below(shop) if "Bulb/" in path} == {GLOW}
    shop.prefab("revert")
    assert below(shop) == below(shop, "B")


def test_an_override_of_a_nested_row_beats_one_of_the_nested_root():
    at_root = {"7": {"1": {"Transform": {"x": 2, "z": 2}}}}
    shop = holding(15, overrides={"7": {"Transform": {"x": 1}}}, nestedOverrides=at_root)
    assert shop.world()["A/Pole/Head/Bulb"]["Transform"] == {"x": 1, "y": -0.25, "z": 2}
    shop.mutate(set_trait(member("Pole/Head/Bulb"), x=7, z=7))
    assert shop.stored("A")["overrides"] == {"7": {"Transform": {"x": 7, "z": 7}}}
    assert "nestedOverrides" not in shop.stored("A")


def test_a_prefabs_override_of_a_nested_row_beats_the_scenes_of_that_rows_root():
    shop = holding(15)
    nested = {"localId": 2, "prefab": LAMP, "overrides": {"7": {"Transform": {"x": 1}}}}
    shop.open("/post.prefab.json", prefab("post", NEW, row(1, "Post", 0), nested))
    weak = {"2.7": {"1": {"Transform": {"x": 2, "z": 2}}}}
    entry = {"name": "A", "prefab": "post", "guid": "g-a", "nestedOverrides": weak}
    shop.open(SCENE, street(15, entry))
    assert shop.world()["A/Lamp/Pole/Head/Bulb"]["Transform"] == {"x": 1, "y": -0.25, "z": 2}
    shop.mutate(set_trait(member("Lamp/Pole/Head/Bulb"), x=7))
    assert shop.world()["A/Lamp/Pole/Head/Bulb"]["Transform"]["x"] == 7


@pytest.mark.parametrize(("version", "steps"), [(12, "2.3.7.9"), (15, "2.3.7.@.9")])
def test_a_row_under_a_nested_row_has_a_step_of_its_own_in_newer_engines(version, steps):
    shop = holding(version, header={"entities": [*lamp(NEW)["entities"], row(9, "Cord", 7)]})
    assert dict(shop.targets()[1])["A/Pole/Head/Bulb/Cord"].guid == guid(steps)
    assert shop.view().member_with(guid(steps)).name == "Cord"
    shop.mutate(set_trait("Pole", "Wire", to=shop.scenes[LAMP_FILE].linked(9).guid), path=LAMP_FILE)
    assert shop.stored("Pole", LAMP_FILE)["traits"]["Wire"] == {"to": "@member:2.3.7.@.9"}
    assert shop.world()["A/Pole"]["Wire"] == {"to": "A/Pole/Head/Bulb/Cord"}


MOVES = {
    "by row": ({"members": {SIGN: {"parent": guid("2.3")}}}, "A/Pole/Head/Sign/Bolt"),
    "by the older key": ({"moved": {"4": guid("2.3")}}, "A/Pole/Head/Sign/Bolt"),
    "a row beats that": (
        {"moved": {"4": guid("2.3")}, "members": {SIGN: {"parent": "g-a"}}},
        "A/Sign/Bolt",
    ),
    "by the prefab": ({"header": {"moved": {"2.4": "@member:2.3"}}}, "A/Pole/Head/Sign/Bolt"),
    "naming nothing cancels": (
        {"header": {"moved": {"2.4": "@member:2.3"}}, "moved": {"4": ""}},
        "A/Pole/Sign/Bolt",
    ),
    "out of a nested prefab": (
        {"nested": {"members": {f"/{node(2, BULB)}": {"parent": "@member:^.2.4"}}}},
        "A/Pole/Sign/Glow",
    ),
    "in nested structure": ({"nestedStructure": {"7": {"moved": {"2": "g-a"}}}}, "A/Glow"),
    "outlives its ancestor": ({"moved": {"5": guid("2.3")}, "removed": [4]}, "A/Pole/Head/Bolt"),
    "its target is gone": ({"moved": {"5": guid("2.3")}, "removed": [3, 4]}, "A/Pole/Bolt"),
    "into itself": ({"moved": {"4": guid("2.4.5")}}, "A/Pole/Sign/Bolt"),
    "one clears the way": ({"moved": {"4": guid("2.4.5"), "5": "g-a"}}, "A/Bolt/Sign"),
    "under an added child": (
        {"moved": {"4": "g-Moth"}, "added": [child("Moth", 1)]},
        "A/Moth/Sign/Bolt",
    ),
    "to another entity": ({"moved": {"4": "g-panel"}}, "Panel/Sign/Bolt"),
    "to another instance": ({"moved": {"5": derived_guid("g-b", "2")}}, "B/Pole/Bolt"),
}


@pytest.mark.parametrize("case", MOVES)
def test_a_moved_member_is_read_detached_and_copied_under_its_new_parent(case):
    edits, path = MOVES[case]
    shop = holding(**edits)
    world = shop.world()
    assert path in world
    shop.mutate({"op": "duplicateEntity", "entity": "A", "name": "C"})
    assert below(shop, "C") == {one[2:] for one in world if one.startswith("A/")} or path[0] != "A"
    shop.undo()
    shop.prefab("detach")
    assert shop.world() == world


def test_a_moved_members_pose_is_local_to_its_new_parent():
    shop = holding(moved={"4": "g-panel", "7": guid("2")})
    assert place(shop, "Panel/Sign/Bolt") == (0, 0, 9)
    assert place(shop, "A/Pole/Bulb") == (0, 0.75, 0)
    rows = {
        r["name"]: r
        for r in watch_rows(shop.view(), shop.scenes[SCENE].linked("g-a"), resolved=True)
    }
    assert (rows["Sign"]["parentKey"], rows["Sign"]["guid"]) == ("g-panel", guid("2.4"))


def test_a_prefabs_move_does_not_outlive_an_ancestor_unless_an_edit_removes_that():
    header = {"moved": {"2.4.5": "@member:2.3"}}
    assert "Pole/Head/Bolt" not in below(holding(header=header, removed=[4]))
    shop = holding(header=header)
    shop.mutate(remove(member("Pole/Sign")))
    assert "Pole/Head/Bolt" in below(shop)
    shop.mutate(remove(member("Pole/Head")))
    assert below(shop) == {"Pole"}


def tangled(chance):
    """An instance with a random choice of all that an entry can hold."""
    glow, members = f"/{node(2, BULB)}", ["2", "2.3", "2.4", "2.4.5", "2.3.7", "2.3.7.2"]

    def some(**options):
        return {key: value for key, value in options.items() if chance.random() < 0.4}

    def target():
        return chance.choice(["g-a", "g-gone", *map(guid, members)])

    lit = some(traitRemovals={"Light": True}, parent="@member:^.2.4")
    inner = {"/": some(own=[child("Fly", guid="", key="fly")]), glow: lit}
    bulbs = some(added=[child("Moth", 2)], removedTraits={"2": ["Light"]}, moved={"2": target()})
    edits = some(
        nestedStructure={"7": bulbs},
        moved={chance.choice("3457"): target()},
        added=[child("Old", 3)],
        removed=[4],
        overrides={"7": {"Transform": {"x": 1}}},
        nestedOverrides={"7": {"1": {"Transform": {"x": 2, "ry": 2}}}},
    )
    edits["members"] = {
        NEST: some(added=[child("Gnat")], removedTraits=[]),
        NEST + glow: some(removedTraits=[], parent=target()),
        HEAD: some(added=[child("Wasp")], removedTraits=["Loot"]),
        BOLT: some(parent=target(), guid="g-bolt"),
    }
    header = some(moved={"2.4.5": "@member:2.3"})
    return holding(chance.choice([16, 20]), {"members": inner}, header, **edits)


@pytest.mark.parametrize("batch", range(4))
def test_whatever_an_instance_holds_the_actions_keep_what_is_read(batch):
    for seed in SEEDS:
        shop = tangled(chance := random.Random(f"{batch} {seed}"))
        for number in range(chance.randint(0, 4)):
            random_edit(shop, chance, number)
        undoes_to(shop, holds_laws(shop, "detach"))
        undoes_to(shop, holds_laws(shop, "replace", path=LAMP_FILE))
        undoes_to(shop, holds_laws(shop, "apply", "A/"))

        world = shop.world("A/")
        shop.mutate({"op": "duplicateEntity", "entity": "g-a", "name": "C"})
        copy = {"A" + path[1:]: traits for path, traits in shop.world("C/").items()}
        assert {p: t.keys() for p, t in copy.items()} == {p: t.keys() for p, t in world.items()}
        assert len(set(guids := shop.guids())) == len(guids)

        shop.prefab("revert")
        shop.mutate({"op": "instantiatePrefab", "prefab": LAMP_FILE, "name": "Z"})
        inner = [(p[0], p[1:]) for p, t in shop.targets()[1] if isinstance(t, MemberOf)]
        assert {p for top, p in inner if top == "A"} >= {p for top, p in inner if top == "Z"}


@pytest.mark.parametrize("batch", range(3))
def test_an_edit_takes_effect_in_every_spelling(batch):
    for seed in SEEDS:
        shop = tangled(random.Random(f"edit {batch} {seed}"))
        world = shop.world()
        for path, target in shop.targets()[1]:
            if not path.startswith("A/"):
                continue
            shop.mutate(set_trait(target.guid, x=7), set_trait(target.guid, "Light", color=5))
            now = shop.world()[path]
            assert (now["Transform"]["x"], now["Light"]["color"]) == (7, 5)
            shop.mutate({"op": "removeTrait", "entity": target.guid, "trait": "Light"})
            shop.mutate(add("New", target.guid))
            assert "Light" not in (now := shop.world())[path]
            assert now.keys() == {*world, f"{path}/New"}
            shop.mutate(remove(target.guid))
            assert shop.world().keys() == {p for p in world if not f"{p}/".startswith(f"{path}/")}
            for _ in range(4):
                shop.undo()
