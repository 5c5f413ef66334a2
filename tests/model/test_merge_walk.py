"""Two sides edit one scene at random, and every way of merging them must keep what each meant."""

import json
import random
from itertools import count

import pytest

from editor_backend.formats.codecs import read_file, reread_file
from editor_backend.formats.file_merge import merge_files
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.ops import apply_ops
from editor_backend.scene.ids import give_ids
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.merging.merge import merge, still_open, take_disk
from editor_backend.scene.merging.recorded import recorded_conflicts, resolve_recorded
from editor_backend.scene.prefabs.members import Expansion
from editor_backend.scene.schema.traits import TRAITS
from editor_backend.scene.transforms import IDENTITY, close, compose, multiply, pose_of
from editor_backend.scene.validation import structure_faults
from editor_backend.scene.view import View
from editor_backend.session.multi_document import CherryPick, library_after
from editor_backend.session.picking import Change, pick
from tests.model.engine_saves import renumber, spell_defaults
from tests.scene.strategies import LIBRARY, edited, guids, numbered
from tests.session.desk import Desk
from tests.support import add, as_text, cube, lamp_prefab, remove, scene, set_trait

SEEDS = range(150)
# Nobody moves the shelves, so a thing's world pose is wherever some side put it.
SHELVES = {
    "Flat": {},
    "Turned": {"x": 10, "ry": 1.5},
    "Big": {"z": -4, "rx": 0.3, "sx": 2, "sy": 2, "sz": 2},
}
THINGS = ["Vase", "Cup", "Lamp"]


def read(text, kind="scene"):
    return read_file(kind, text, "test").scene()


def rewritten(text, change):
    document = json.loads(text)
    change(document)
    return as_text(document)


def start(rng):
    """A file of one of the kinds that exist: with no ids, with ids, or with numeric parents too."""
    rows = [cube(name, **pose) for name, pose in SHELVES.items()]
    document = scene(*rows, cube("Vase", x=10), cube("Cup", "Turned", y=1))
    kind = rng.choice(["plain", "ids", "old"])
    text = as_text(numbered(document) if kind == "old" else document)
    text = edited(text, [{"op": "instantiatePrefab", "prefab": "p-lamp", "name": "Lamp"}], "lamp")
    return rewritten(text, upgrade) if kind == "ids" else text


# What other programs do to a file without changing what it means


def upgrade(document):
    numbering = read(as_text(document))
    give_ids(numbering)
    document["entities"] = numbering.document()["entities"]


def respelt(text, rng):
    for change in (upgrade, spell_defaults, renumber):
        text = rewritten(text, change) if rng.random() < 0.4 else text
    return text


def reparent(name, parent, keep_world=True):
    return {"op": "reparentEntity", "entity": name, "parent": parent, "keepWorld": keep_world}


def moves(rng, side, axis):
    """Each side sets a field of its own, so that no field conflicts by itself."""
    ops = []
    for number in range(rng.randint(1, 4)):
        thing, shelf = rng.choice(THINGS), rng.choice([*SHELVES, None])
        ops += rng.choices(
            [
                set_trait(thing, **{axis: rng.randint(1, 9)}),
                reparent(thing, shelf, rng.random() < 0.7),
                add(f"{side}{number}", shelf, Transform={axis: 2}),
                {"op": "instantiatePrefab", "prefab": "p-lamp", "name": f"{side}{number}"},
                set_trait(thing, "Renderable3DPrimitive", **{rng.choice(["size", "color"]): 3}),
                remove(rng.choice([*SHELVES, thing])),
            ],
            [5, 5, 2, 1, 1, 1],
        )
    return ops


# Every way in which two sides meet. Each yields the scenes that a user could end up with, and the
# conflicts that they were told of.


def aligned(base, ours, theirs):
    file = read_file("scene", base, "base")
    common = file.scene()
    live = reread_file(ours, "ours", file, common)[0].scene()
    return common, live, reread_file(theirs, "theirs", file, common, live)[0].scene()


def from_disk(base, ours, theirs, rng):
    common, mix, disk = aligned(base, ours, theirs)
    mix, conflicts = merge(common, mix, disk)
    told = list(conflicts)
    yield mix, told
    while conflicts:
        chosen = conflicts.pop(rng.randrange(len(conflicts)))
        if rng.random() < 0.7:
            mix = take_disk(mix, disk, [chosen])
            conflicts = still_open(conflicts, [], mix, disk)
            yield mix, told


def by_git(base, ours, theirs, rng):
    mix = read(merge_files(base, ours, theirs, "test")[0])
    told = recorded_conflicts(mix)
    yield mix, told
    while conflicts := recorded_conflicts(mix):
        mix = mix.copy()
        take = rng.choice(["live", "disk", "disk"])
        mix.apply(resolve_recorded(mix, [rng.choice(conflicts).id], take))
        yield mix, told


def by_picking(base, ours, theirs, rng):
    """An accept. A revert is the same with its sides swapped."""
    common, live, wanted = aligned(base, ours, theirs)
    patch = common.patch_to(wanted.header, wanted.entities.values())
    change = Change(common.layered().apply(patch), patch)
    for overwrite in (False, True):
        picked = pick(live, change, overwrite=overwrite)
        yield picked.layer, picked.conflicts
        rest = change.only(picked.left_out)
        yield pick(picked.layer, rest, overwrite=rng.random() < 0.5).layer, picked.conflicts


WAYS = [from_disk, by_git, by_picking]


def placements(one):
    """By name: the parent's name, its frame, and the local pose."""
    view, found = View(one, LIBRARY), {}
    for entity in one.ordered():
        parent = one.parent_of(entity)
        frame = view.world(parent) if parent else IDENTITY
        found[entity.name] = parent and parent.name, frame, pose_of(view.traits(entity))
    return found


def was_meant(placement, versions):
    """Whether a side put it just there, or each field is from a version in that very frame."""
    _, frame, pose = placement
    world = multiply(frame, compose(pose))
    if any(close(world, multiply(f, compose(p))) for _, f, p in versions[1:]):
        return True
    alike = [p for _, f, p in versions if close(f, frame)]
    fields_known = all(any(p[name] == pytest.approx(pose[name]) for p in alike) for name in pose)
    return len(alike) > 1 and fields_known and all(close(f, frame) for _, f, _ in versions[1:])


def assert_ids_are_right(one):
    ids = [entity.stored_id for entity in one.ordered()]
    assert set(ids) == {None} or (None not in ids and len(set(ids)) == len(ids)), ids
    for entity in one.ordered():
        if entity.prefab:
            root = entity.data["traits"]["PrefabInstance"]["rootInstanceId"]
            assert root in (entity.guid, entity.stored_id)


@pytest.mark.parametrize("way", WAYS)
def test_no_merge_gives_a_parent_or_a_world_pose_that_neither_side_meant(way):
    conflicted = 0
    for seed in SEEDS:
        rng = random.Random(seed)
        base = start(rng)
        ours = respelt(edited(base, moves(rng, "Ours", "x"), "a"), rng)
        theirs = respelt(edited(base, moves(rng, "Theirs", "z"), "b"), rng)
        sides = [placements(read(text)) for text in (base, ours, theirs)]
        for mix, conflicts in way(base, ours, theirs, rng):
            conflicted += bool(conflicts)
            assert not list(structure_faults(mix)), seed
            assert_ids_are_right(mix)
            for name, placement in placements(mix).items():
                versions = [sides[0].get(name, placement)]
                versions += [side[name] for side in sides[1:] if name in side]
                assert placement[0] in [parent for parent, _, _ in versions[1:]], (seed, name)
                assert was_meant(placement, versions), (seed, name)
            if not conflicts:
                added = (sides[1].keys() | sides[2].keys()) - sides[0].keys()
                kept = sides[1].keys() & sides[2].keys()
                assert placements(mix).keys() == added | kept, seed
    assert conflicted > 10


def meaning(one):
    view = View(one, LIBRARY)
    looks = {
        entity.name: TRAITS["Renderable3DPrimitive"].defaults
        | view.traits(entity).get("Renderable3DPrimitive", {})
        for entity in one.ordered()
    }
    return placements(one), looks


@pytest.mark.parametrize("way", WAYS)
def test_spelling_out_defaults_or_giving_ids_conflicts_with_nothing_and_loses_nothing(way):
    for seed in SEEDS[:60]:
        rng = random.Random(seed)
        base = start(rng)
        changed = edited(base, moves(rng, "New", rng.choice("xyz")), "a")
        sides = [changed, rewritten(respelt(base, rng), spell_defaults)]
        rng.shuffle(sides)
        for mix, conflicts in way(base, *sides, rng):
            assert conflicts == [], seed
            assert meaning(mix) == meaning(read(changed)), seed
            assert_ids_are_right(mix)


def anything(rng, shown, names):
    """An op on any entity, which may move, remove or build under what the other side uses."""
    one, other = (rng.choice(shown.ordered()).name for _ in range(2))
    ops = [
        set_trait(one, **{rng.choice("xz"): rng.randint(1, 9)}),
        add(f"N{next(names)}", rng.choice([other, None])),
        reparent(one, rng.choice([other, None]), rng.random() < 0.5),
        remove(one),
    ]
    return rng.choices(ops, [8, 4, 2, len(shown.entities) > 5])[0]


def without_ids(one):
    """A proposed entity whose id was taken meanwhile may show under any free one."""
    assert_ids_are_right(one)
    return [(e.key, e.guid, e.parent, e.data["traits"].get("Transform")) for e in one.ordered()]


def test_a_proposal_that_follows_each_edit_shows_what_accepting_it_would_give():
    for seed in SEEDS[:100]:
        rng, names = random.Random(seed), count()
        desk = Desk(start(rng))
        proposal = desk.propose()
        overlay = proposal.overlay(desk.document)
        for _ in range(20):
            if (turn := rng.random()) < 0.4:
                desk.edit_in(proposal, anything(rng, overlay.scene, names))
            elif turn < 0.9 and len(desk.document.scene.entities) > 1:
                held = desk.document.scene.snapshot() if rng.random() < 0.2 else None
                desk.edit(anything(rng, desk.document.scene, names))
                del held
            else:
                desk.step()
            if rng.random() < 0.3:
                continue
            shown, anew = overlay.scene, pick(desk.document.scene, overlay.change, overwrite=True)
            assert without_ids(shown) == without_ids(anew.layer), seed
            assert len(shown.entities) == len(shown.ordered())
            assert not list(structure_faults(shown)), seed
            rebuilt = desk.document.scene.layered()
            rebuilt.apply(overlay.difference().wanted)
            assert rebuilt.document() == shown.document(), seed
            if len(shown.entities) < 2:
                break


# An override belongs with its part


def with_part(prefab, name, by_engine):
    """The prefab's text with a new row. The engine's editor takes the next free localId."""
    if by_engine:
        data = json.loads(prefab)
        number = max(row["localId"] for row in data["entities"]) + 1
        traits = {"Transform": {}, "EntityAttributes": {"name": name, "parentId": 1}}
        row = {"localId": number, "name": name, "traits": traits}
        data["entities"].append(row | ({"nodeGuid": f"n-{name}"} if by_engine == "named" else {}))
        return as_text(data)
    file = read_file("prefab", prefab, "test")
    rows = file.scene()
    with rows.transaction() as inverse:
        apply_ops(Draft(rows, Library(), guids(name)), [add(name)])
    return file.patched(rows.changes_since(inverse), inverse).text()


def library_of(prefab):
    return Library({"p-lamp": Prefab("/lamp.prefab.json", json.loads(prefab))})


def with_override(text, prefab, instance, part):
    file = read_file("scene", text, "test")
    rows = file.scene()
    with rows.transaction() as inverse:
        op = set_trait({"instance": instance, "member": part}, x=7)
        apply_ops(Draft(rows, library_of(prefab), guids()), [op])
    return file.patched(rows.changes_since(inverse), inverse).text()


def overridden(one, library):
    return {
        (entity.name, member.name)
        for entity in one.ordered()
        for member in (Expansion(entity.data, library).all if entity.prefab else ())
        if pose_of(member.traits)["x"] == 7
    }


def two_sides_with_new_parts(rng):
    lamps = [{"op": "instantiatePrefab", "prefab": "p-lamp", "name": name} for name in "AB"]
    base = edited(as_text(scene(cube("Floor"))), lamps), as_text(lamp_prefab())
    sides, authors = [], [rng.choice([False, False, "named", "bare"]) for _ in range(2)]
    for instance, part, author in zip("AB", ("Arm", "Leg"), authors, strict=True):
        prefab = with_part(base[1], part, author)
        sides.append((with_override(base[0], prefab, instance, part), prefab))
    return base, *sides, all(authors)


MEANT = {("A", "Arm"), ("B", "Leg")}


def test_files_that_merge_cleanly_have_each_override_on_its_part():
    for seed in SEEDS[:30]:
        *versions, collide = two_sides_with_new_parts(random.Random(seed))
        scenes, prefabs = zip(*versions, strict=True)
        text, in_scene = merge_files(*scenes, "test")
        prefab, in_prefab = merge_files(*prefabs, "test", "prefab")
        assert not in_scene and bool(in_prefab) == collide, seed
        assert collide or overridden(read(text), library_of(prefab)) == MEANT, seed


def test_no_run_of_accepts_puts_an_override_on_another_part():
    for seed in SEEDS[:60]:
        rng = random.Random(seed)
        base, ours, theirs, collide = two_sides_with_new_parts(rng)
        session, changes, scenes = Desk().session, {}, {}
        for kind, *texts in zip(("scene", "prefab"), base, ours, theirs, strict=True):
            file = read_file(kind, texts[0], "test")
            document = session.new_document(f"/lamp.{kind}.json", file)
            common = file.scene()
            live = scenes[document] = reread_file(texts[1], "ours", file, common)[0].scene()
            # A proposal's new row has a key of its own, whatever its localId.
            taken = live.layered()
            for key in live.entities.keys() - common.entities.keys():
                taken.put(key, None)
            wanted = reread_file(texts[2], "theirs", file, common, taken)[0]
            patch = common.patch_to(wanted.header, wanted)
            changes[document] = Change(common.layered().apply(patch), patch)
        library = library_of(ours[1])
        for _ in range(3):
            chosen = dict.fromkeys(rng.sample(list(changes), rng.randint(1, 2)))
            picks = CherryPick(changes, scenes, library, rng.random() < 0.5).take(chosen)
            library = library_after(library, picks)
            for document, picked in picks.items():
                assert collide or not picked.conflicts, seed
                scenes[document].apply(picked.patch)
                left = set(changes[document].keys) - (picked.keys - picked.left_out)
                changes[document] = changes[document].only(left)
            found = overridden(next(iter(scenes.values())), library)
            assert found <= MEANT and ("A", "Arm") in found, seed
            assert collide or found == MEANT or next(iter(changes.values())).keys, seed
