"""A random walk of renames, moves and odd values. No step may break a pointer or store nonsense."""

import json
import random
from collections import Counter

import pytest

from tests.references.project import CREW_FILE, ROBOT_FILE, bindings, move, rename, write_rigs
from tests.support import MAIN, OTHER, add, project_files, set_trait, write

NAMES = ["Arm", "Leg", "Head", "Eye", "Wing", "Fin", "Tail", "a/b", "", None]
NUMBERS = [-7, -1, 0, 0.5, 1, 2.5, 3, 600, "-5", None]
TRAIT_FIELDS = [("Light", "intensity"), ("Camera", "near"), ("Camera", "far"), ("Loot", "gold")]
SMOKE, OAK = "smoke.particle.json", "oak.mat.json"


def nonsense_in(value):
    """Goes by the names of keys, wherever in a file they stand."""
    if value is None:
        yield "null"
    elif type(value) is list:
        for item in value:
            yield from nonsense_in(item)
    elif type(value) is dict:
        size = {"min": 0.1, "max": 0.2} | value.get("startSize", {})
        is_right = {
            "name": value.get("name") != "",
            "intensity": value.get("intensity", 1) >= 0,
            "near": value.get("near", 1) > 0 and value.get("far", 1) > 0,
            "near and far": value.get("near", 0) < value.get("far", 1000),
            "opacity": 0 <= value.get("opacity", 1) <= 1,
            "maxParticles": value.get("maxParticles", 0) in range(1000),
            "startSize": 0 <= size["min"] <= size["max"],
        }
        yield from (name for name, holds in is_right.items() if not holds)
        yield from nonsense_in(list(value.values()))


class Walk:
    def __init__(self, daemon, seed, is_live):
        self.daemon, self.chance, self.is_live = daemon, random.Random(seed), is_live
        self.outcomes = Counter()

    def scene_edit(self, number):
        pick = self.chance.choice
        path = pick([MAIN, MAIN, ROBOT_FILE, ROBOT_FILE, OTHER, CREW_FILE])
        rows = self.daemon.get("scene-state", scenePath=path, members=1).ok()["entities"]
        anyone = [row["guid"] for row in rows]
        entities = [row["guid"] for row in rows if not row.get("owner")]
        (trait, field), group = pick(TRAIT_FIELDS), f"Group{number}"
        ops = pick(
            [
                [rename(pick(anyone), pick(NAMES))],
                [rename(pick(entities), pick(NAMES)), rename(pick(entities), pick(NAMES))],
                [move(pick(entities), pick(entities))],
                [add(group, pick(entities)), move(pick(entities), group)],
                [set_trait(pick(anyone), trait, **{field: pick(NUMBERS)})],
            ]
        )
        where = {"scenePath": path}
        if not (self.is_live and self.chance.random() < 0.3):
            return self.daemon.mutate(*ops, **where), where
        name = f"P{number}"
        self.daemon.act("propose", name=name, **where).ok()
        reply = self.daemon.mutate(*ops, proposal=name, **where)
        if reply["ok"] and any(self.daemon.proposals()[name]["counts"].values()):
            reply = self.daemon.act("accept-proposal", name=name)
        return reply, where

    def asset_edit(self, number):
        value = self.chance.choice(NUMBERS)
        path, patch = self.chance.choice(
            [
                (OAK, {"opacity": value}),
                (SMOKE, {"maxParticles": value}),
                (SMOKE, {"startSize": {self.chance.choice(["min", "max"]): value}}),
            ]
        )
        if number % 2:
            return self.daemon.act("asset-patch", path=path, patch=patch), None
        kind, data = "material" if path == OAK else "particle", self.daemon.stored(path) | patch
        return self.daemon.post("asset-write", path=path, type=kind, data=data), None

    def step(self, number):
        root = self.daemon.root
        before, bound = project_files(root), bindings(root)
        edit = self.asset_edit if self.chance.random() < 0.2 else self.scene_edit
        reply, where = edit(number)
        after = project_files(root)
        changed = [path for path in after if after[path] != before[path]]
        if not reply["ok"]:
            assert reply["code"] in ("invalid_op", "invalid_asset", "in_use"), reply
            assert changed == [], reply
        assert bindings(root).items() >= bound.items(), (number, reply)
        assert list(nonsense_in([json.loads(after[path]) for path in changed])) == [], reply
        self.outcomes[reply.get("code") or ("carried" if len(changed) > 1 else "plain")] += 1
        if self.is_live and where and len(changed) > 1 and self.chance.random() < 0.5:
            self.daemon.act("undo", **where).ok()
            assert project_files(root) == before


@pytest.mark.parametrize(("seed", "is_live"), [(0, True), (1, True), (2, False)])
def test_no_edit_breaks_a_pointer_or_stores_nonsense(tmp_path, serve, seed, is_live):
    root = write_rigs(tmp_path / "rigs")
    write(root / SMOKE, {"id": "a-smoke", "duration": 2})
    write(root / OAK, {"id": "a-oak", "color": 1})
    daemon = serve(root=root) if is_live else serve("--headless", root=root)
    for path in (MAIN, OTHER, ROBOT_FILE, CREW_FILE) if is_live else ():
        daemon.act("open-document", path=path).ok()
    walk = Walk(daemon, seed, is_live)
    for number in range(100):
        walk.step(number)
    assert all(walk.outcomes[kind] >= 3 for kind in ("carried", "plain", "in_use", "invalid_op"))
