"""Two sides whose changes only mean something together, met in each way that merges them."""

import math

import pytest

from tests.model.laws import PREFAB, SCENES
from tests.model.moves import move
from tests.model.moves.history import NOT_PICKED, ON_CONFLICT, step
from tests.model.moves.outside import with_entities
from tests.model.moves.review import accept, edit_in, propose
from tests.support import add, by_guid, cube, set_trait

_MOST_ROWS = 8


def _scene_to_try_in(walk):
    """An open one that has a file, room and no conflict."""
    paths = [path for path in SCENES if path in walk.now.live and walk.has_room(path)]
    return walk.pick([path for path in paths if not walk.now.conflicts(path)] or [None])


@move(1)
def move_a_vase_and_shelve_it(walk):
    """A pose belongs with its parent."""
    if not (path := _scene_to_try_in(walk)):
        return
    vase, shelf, z = f"vase{walk.step}", f"shelf{walk.step}", walk.random.randrange(1, 9)
    things = cube(shelf, x=10, ry=math.pi / 2), cube(vase, x=10)
    walk.write_outside(path, with_entities(walk.now.stored(path), *things))
    shelving = {"op": "reparentEntity", "entity": vase, "parent": shelf}
    ops, unsaved = [set_trait(vase, z=z), shelving], {"save": False}
    way, y = walk.pick(["accept", "outside change", "revert", "undo"]), 0
    if way == "accept":
        walk.random.shuffle(ops)
        name = propose(walk, path, ops[0])
        walk.mutate(path, ops[1], **unsaved).ok()
        accept(walk, name, **unsaved).ok()
    elif way == "outside change":
        y = walk.pick([0, 2])  # the vase goes along with its shelf
        walk.mutate(path, shelving, set_trait(shelf, y=y), **unsaved).ok()
        document = walk.now.stored(path)
        by_guid(document)[f"g-{vase}"]["Transform"]["z"] = z
        walk.write_outside(path, document)
    elif way == "revert":
        entry = walk.mutate(path, ops[0], **unsaved).ok()["entry"]
        walk.mutate(path, shelving, **unsaved).ok()
        walk.edit("revert-edit", path, entry=entry, **unsaved).ok()
        z = 0
    else:
        walk.mutate(path, shelving, **unsaved).ok()
        document = walk.now.stored(path)
        by_guid(document)[f"g-{vase}"]["Transform"]["z"] = z
        walk.write_outside(path, document)
        step(walk, "undo", path, **unsaved).ok()
    row = walk.daemon.rows(scenePath=path, name=vase, world=1)[vase]
    assert [row["world"][axis] for axis in "xyz"] == pytest.approx([10, y, z], abs=1e-9), way
    assert bool(row["parentGuid"]) == (way != "undo")


@move(0.7)
def add_a_part_on_each_side(walk):
    """An override belongs with its part, even if the engine's editor gives its number away."""
    path, prefab = _scene_to_try_in(walk), walk.now.stored(PREFAB)
    if not path or walk.now.unsaved(PREFAB) or len(prefab["entities"]) >= _MOST_ROWS:
        return
    lamp, arm, leg = (f"{name}{walk.step}" for name in ("lamp", "arm", "leg"))
    x = 1000 + walk.step
    name = propose(walk, path, {"op": "instantiatePrefab", "prefab": PREFAB, "name": lamp})
    edit_in(walk, name, "scene-mutate", ops=[add(arm)], scenePath=PREFAB).ok()
    override = set_trait({"instance": lamp, "member": arm}, x=x)
    edit_in(walk, name, "scene-mutate", ops=[override]).ok()
    number = walk.daemon.rows(scenePath=PREFAB, proposal=name)[arm]["id"] + walk.pick([0, 1])
    traits = {"Transform": {}, "EntityAttributes": {"name": leg, "parentId": 1, "guid": ""}}
    prefab["entities"].append({"localId": number, "name": leg, "traits": traits})
    walk.write_outside(PREFAB, prefab)
    for _ in range(3):
        if name in walk.now.proposals:
            accept(walk, name, NOT_PICKED, onConflict=walk.pick(ON_CONFLICT), save=False)
        rows = walk.daemon.get("scene-state", scenePath=path, members=1, full=1).ok()["entities"]
        moved = [row["name"] for row in rows if row["traits"].get("Transform", {}).get("x") == x]
        assert moved == ([arm] if any(row["name"] == lamp for row in rows) else [])
