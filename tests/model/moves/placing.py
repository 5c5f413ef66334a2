"""The edits that go by where things are."""

from tests.model.laws import PREFAB
from tests.model.moves import example, move


@move(0.7)
def add_in_clear(walk):
    path, where = walk.scene()
    if walk.has_room(path):
        params = {"prefab": PREFAB, "parent": walk.entity(path), **where}
        walk.edit("add-in-clear", path, ("entity_not_found", "invalid_op", "no_room"), **params)


@example
def align(walk, path):
    return "align-entities", {"guids": [walk.entity(path), walk.entity(path)], "axis": "x"}


@move(0.7)
def group_and_perhaps_ungroup(walk):
    (path, where), refusals = walk.scene(), ("entity_not_found", "invalid_op")
    if walk.has_room(path):
        guids = [walk.entity(path), walk.entity(path)]
        reply = walk.edit("group-entities", path, refusals, guids=guids, **where)
        if reply["ok"] and walk.pick([True, False]):
            walk.edit("ungroup-entities", path, refusals, guids=[reply["guid"]], **where)


@example
def place(walk, path):
    grid = {"origin": [walk.step, 0], "count": [2, 1]}
    return "place", {"prefabs": [PREFAB], "grid": grid, "parent": walk.entity(path)}


@example
def snap(walk, path):
    return "snap", {"guid": walk.entity(path), "to": walk.entity(path)}


@example
def look_at(walk, path):
    return "look-at", {"guid": walk.entity(path), "target": [walk.step, 0, 7]}


@example
def fit_colliders(walk, path):
    return "fit-colliders", {"guids": [walk.entity(path)]}
