"""For any edited instance, in old and new versions: what is drawn stays, and undo is exact."""

import os
import random
from contextlib import suppress

import pytest

from editor_backend.errors import Refusal
from editor_backend.scene.view import MemberOf
from tests.prefabs.workshop import BULB_FILE, LAMP_FILE, SCENE, Workshop
from tests.scene.lamps import NEW, OLD
from tests.support import set_trait

VERSIONS = [(OLD, OLD), (NEW, NEW), (OLD, NEW), (NEW, 16)]
SEEDS = range(int(os.environ.get("EDITOR_BACKEND_SEEDS", 6)))


def random_edit(shop, chance, number, path=SCENE):
    targets = [target for _, target in shop.targets(path)[1]]
    inner = [target for target in targets if isinstance(target, MemberOf)] or targets

    def ref(among):
        target = chance.choice(among)
        if isinstance(target, MemberOf):
            return {"instance": target.instance.guid, "member": target.spelling}
        return target.guid

    name, subject = f"n{number}", ref(chance.choice([inner, inner, targets]))
    trait = chance.choice(["Light", "Loot", "Renderable3DPrimitive"])
    edits = [
        set_trait(subject, **{chance.choice(["x", "ry", "sx"]): chance.randint(1, 4)}),
        set_trait(subject, "Light", intensity=chance.randint(1, 3)),
        set_trait(subject, "Loot", gold=number),
        set_trait(subject, "EntityAttributes", name=name, sortOrder=number),
        {"op": "removeTrait", "entity": subject, "trait": trait},
        {"op": "removeEntity", "entity": ref(inner)},
        {"op": "addEntity", "name": name, "parent": subject, "spec": {"kind": "primitive"}},
        {"op": "addEntity", "name": name, "parent": subject},
        {"op": "instantiatePrefab", "prefab": BULB_FILE, "name": name, "parent": subject},
        {"op": "duplicateEntity", "entity": subject, "name": name},
        {"op": "reparentEntity", "entity": ref(targets), "parent": subject, "keepWorld": False},
    ]
    edits += [set_trait(subject, "Link", to=chance.choice(inner).guid)] * 2
    op, before = chance.choice(edits), shop.texts()
    try:
        shop.mutate(op, path=path)
    except Refusal:
        assert shop.texts() == before
        return
    paths = [name for name, _ in shop.targets()[1]]
    dangles = any(
        "dangling" in f or "no longer has" in f for p in {path, SCENE} for f in shop.faults(p)
    )
    if len(set(paths)) < len(paths) or dangles or not {"A", "B"} <= {*paths}:
        shop.undo()


def edited(versions, seed):
    shop, chance = Workshop(*versions), random.Random(seed)
    for number in range(16):
        random_edit(shop, chance, number, LAMP_FILE if number < 4 and seed % 2 else SCENE)
        assert len(set(guids := shop.guids())) == len(guids)
    return shop, chance


def holds_laws(shop, action, under="", **params):
    world, texts, guids = shop.world(under), shop.texts(), shop.guids()
    faults = shop.faults()
    shop.prefab(action, **params)
    assert shop.world(under) == world
    assert len(set(now := shop.guids())) == len(now)
    if not under:
        assert len(shop.faults()) <= len(faults), shop.faults()
        if shop.scenes[SCENE].header["version"] == NEW:
            assert sorted(now) == sorted(guids)
    return texts


def undoes_to(shop, texts):
    shop.undo()
    assert {path: shop.texts()[path] for path in texts} == texts


@pytest.mark.parametrize("versions", VERSIONS)
def test_detach_and_create_keep_the_expanded_world(versions):
    for seed in SEEDS:
        shop, _ = edited(versions, seed)
        undoes_to(shop, holds_laws(shop, "detach"))
        holds_laws(shop, "detach")
        undoes_to(shop, holds_laws(shop, "create", path="/again.prefab.json"))
        holds_laws(shop, "create", path="/more.prefab.json")
        holds_laws(shop, "detach")


@pytest.mark.parametrize("versions", VERSIONS)
def test_apply_keeps_the_instance_as_it_was_whole_or_in_parts(versions):
    for seed in SEEDS:
        shop, chance = edited(versions, seed)
        undoes_to(shop, holds_laws(shop, "apply", "A/"))
        for _ in range(3):
            members = [t for p, t in shop.targets()[1] if isinstance(t, MemberOf) and p[0] == "A"]
            paths = ["", *(m.spelling for m in members if m.instance.name == "A")]
            trait = chance.choice([None, None, "Light", "Transform"])
            with suppress(Refusal):
                holds_laws(shop, "apply", "A/", member=chance.choice(paths), trait=trait)
        holds_laws(shop, "apply", "A/")


@pytest.mark.parametrize("versions", VERSIONS)
def test_revert_leaves_a_fresh_instance_and_replacing_with_itself_changes_nothing(versions):
    for seed in SEEDS:
        shop, _ = edited(versions, seed)
        undoes_to(shop, holds_laws(shop, "replace", path=LAMP_FILE))
        shop.prefab("revert")
        shop.mutate({"op": "instantiatePrefab", "prefab": LAMP_FILE, "name": "Z"})
        view = shop.view()
        reverted, fresh = (
            [(m.spelling, m.member.traits.keys(), m.member.traits.get("Transform")) for m in found]
            for found in (view.members(view.scene.ordered(view.scene.by_name[n])[0]) for n in "AZ")
        )
        assert reverted == fresh
