"""What other programs do to the files: an editor, the engine and git."""

from copy import deepcopy

from tests.model.engine_saves import renumber, spell_defaults
from tests.model.fields import assert_same_fields
from tests.model.laws import ASSETS, SCENES, guids
from tests.model.moves import move
from tests.support import by_guid, cube


def with_entities(document, *entities):
    """A copy with more entities, each with a numeric id of its own."""
    document = deepcopy(document)
    free = max((row.get("id", 0) for row in document["entities"]), default=0) + 1
    document["entities"] += [{"id": number, **row} for number, row in enumerate(entities, free)]
    return document


def _edited_by_someone(walk, path):
    document = with_entities(walk.now.stored(path), cube(f"o{walk.step}"))
    plain = [entity for entity in document["entities"] if "prefab" not in entity]
    for entity in walk.random.sample(plain, min(len(plain), 2)):
        entity["traits"].setdefault("Transform", {})["x"] = walk.random.randrange(3)
    return document


@move(2)
def edit_outside(walk):
    path = walk.pick(SCENES)
    walk.write_outside(path, document := _edited_by_someone(walk, path))
    before, now = walk.laws.before, walk.now
    assert now.stored(path) == document and f"g-o{walk.step}" in by_guid(now.content[path])
    assert before.unsaved(path) or not now.unsaved(path)
    assert guids(before.content[path]) <= guids(now.content[path])


@move(1)
def edit_an_asset_outside(walk):
    path = walk.pick(ASSETS)
    walk.write_outside(path, walk.now.stored(path) | {"note": walk.step})
    if walk.now.conflicts(path):
        walk.edit("resolve-conflicts", path, keep="disk", scenePath=path, save=False).ok()
    assert walk.now.live[path] == walk.laws.before.live[path] | {"note": walk.step}


@move(2)
def resolve(walk):
    (path, where), keep = walk.scene(), walk.pick(["live", "disk"])
    reply = walk.edit("resolve-conflicts", path, keep=keep, **where)
    assert not reply.get("remaining") and (keep == "disk" or not walk.laws.changed())


@move(0.7)
def the_engine_saves(walk):
    """It spells out every default and gives other numeric ids, which changes nothing."""
    path = walk.pick(SCENES)
    document = walk.now.stored(path)
    spell_defaults(document)
    if walk.chance():
        renumber(document)
    walk.write_outside(path, document)
    before, now = walk.laws.before, walk.now
    assert_same_fields(before.content[path], now.content[path])
    assert len(now.conflicts(path)) <= len(before.conflicts(path))
    for name, row in now.proposals.items():
        assert row["conflicts"] <= before.proposals[name]["conflicts"], name


@move(1.5)
def git_passes_through_other_states(walk):
    """As in a rebase, or a stash and its pop. Some of them happen to hold the unsaved edits."""
    path, start = walk.pick(SCENES), walk.now
    stored = start.stored(path)
    states = [
        start.content[path],
        _edited_by_someone(walk, path),
        stored | {"entities": []},
        *(past for of, past in walk.checkpoints.values() if of == path),
    ]
    for state in walk.random.choices(states, k=walk.pick([1, 2, 4])):
        walk.write_outside(path, state)
    walk.write_outside(path, start.files[path])
    assert_same_fields(start.content[path], walk.now.content[path])
    assert len(walk.now.conflicts(path)) <= len(start.conflicts(path))
    assert start.unsaved(path) or not walk.now.unsaved(path)
