import json

from hypothesis import given
from hypothesis import strategies as st

from editor_backend.formats.file_merge import merge_files
from editor_backend.formats.scene_file import read_scene_file, reread_scene_file
from editor_backend.scene.merging.merge import merge, take_disk
from editor_backend.scene.validation import structure_faults
from tests.scene.strategies import all_ops, edited, files, numbered, numbers
from tests.support import add, as_text, cube, house, remove, scene, set_trait, without_ids

edits = st.lists(all_ops, max_size=8)
HOUSE = as_text(house())


def merged(base, ours, theirs):
    """The merge, its conflicts, and the scene of their side."""
    file = read_scene_file(base, "base")
    common = file.scene()
    mine, my_match = reread_scene_file(ours, "ours", file, common)
    live = mine.scene()
    other, their_match = reread_scene_file(theirs, "theirs", file, common, live)
    disk = other.scene()
    return *merge(common, live, disk, my_match.doubtful | their_match.doubtful), disk


def merged_edits(ours, theirs, base=HOUSE):
    return merged(base, edited(base, ours, "ours"), edited(base, theirs, "theirs"))


def by_name(scene):
    return {entity.name: entity.data["traits"] for entity in scene.ordered()}


def places(conflicts):
    return [(conflict.name, "/".join(conflict.pointer)) for conflict in conflicts]


@given(files, edits)
def test_an_unchanged_side_yields_the_other(base, ops):
    changed = edited(base, ops)
    for sides in ((base, changed), (changed, base), (changed, changed)):
        mix, conflicts, _ = merged(base, *sides)
        assert (mix.document(), conflicts) == (json.loads(changed), [])


@given(files, numbers, numbers)
def test_disjoint_edits_both_survive(base, x, y):
    ours = [set_trait("Table", x=x), add("Mine", "Level"), remove("Vase")]
    theirs = [set_trait("Table", y=y), add("Theirs", "Kitchen")]
    text, conflicts = merge_files(base, edited(base, ours, "a"), edited(base, theirs, "b"), "test")
    mix = read_scene_file(text, "test").scene()
    found = by_name(mix)
    parents = {e.name: mix.parent_of(e).name for e in mix.ordered() if e.parent}
    assert (conflicts, list(structure_faults(mix))) == ([], [])
    assert found["Table"]["Transform"] == {"x": x, "y": y}
    assert (parents["Mine"], parents["Theirs"], "Vase" in found) == ("Level", "Kitchen", False)


@given(files, edits, edits, st.randoms())
def test_no_merge_or_resolution_yields_a_cycle_an_orphan_or_a_duplicate(base, ours, theirs, random):
    mix, conflicts, disk = merged_edits(ours, theirs, base)
    assert not list(structure_faults(mix))
    some = [conflict for conflict in conflicts if random.random() < 0.6]
    assert not list(structure_faults(take_disk(mix, disk, some)))


def test_the_same_field_conflicts_and_the_live_side_stays():
    mix, conflicts, disk = merged_edits([set_trait("Table", x=2, z=1)], [set_trait("Table", x=3)])
    row = conflicts[0].describe(mix)
    assert [row[key] for key in ("trait", "field", "base", "live", "disk")] == [
        "Transform",
        "x",
        1,
        2,
        3,
    ]
    assert by_name(take_disk(mix, disk, conflicts))["Table"]["Transform"] == {
        "x": 3,
        "y": 0.5,
        "z": 1,
    }


def test_building_under_what_the_other_side_deleted_conflicts_either_way():
    built, deleted = [add("Cup", "Table")], [remove("Table")]
    mix, conflicts, disk = merged_edits(built, deleted)
    assert places(conflicts) == [("Table", "")] and {"Table", "Cup"} <= by_name(mix).keys()
    assert not {"Table", "Cup"} & by_name(take_disk(mix, disk, conflicts)).keys()

    mix, conflicts, disk = merged_edits(deleted, built)
    assert places(conflicts) == [("Cup", "")] and "Table" not in by_name(mix)
    assert {"Table", "Cup"} <= by_name(take_disk(mix, disk, conflicts)).keys()


def test_moves_that_make_a_cycle_only_together_conflict():
    def move(child, parent):
        return [{"op": "reparentEntity", "entity": child, "parent": parent, "keepWorld": False}]

    _, conflicts, _ = merged_edits(move("Sun", "Table"), move("Table", "Sun"))
    assert places(conflicts) == [("Table", "traits/EntityAttributes/parentId")]


def test_twins_without_guids_or_ids_are_a_doubtful_match():
    def twins(first):
        rows = [{"name": "Twin", "traits": {"Transform": pose}} for pose in (first, {"x": 9})]
        return as_text(without_ids(scene(*rows)))

    _, conflicts, _ = merged(twins({}), twins({"y": 1}), twins({"z": 1}))
    assert places(conflicts) == [("Twin", "")]


def test_top_level_keys_merge_and_lists_are_single_values():
    def with_keys(**keys):
        return as_text(scene(cube("A"), **{"tags": [1], "sky": {"r": 0, "g": 0}} | keys))

    ours, theirs = (
        with_keys(tags=[1, 2], sky={"r": 1, "g": 0}),
        with_keys(tags=[3], sky={"r": 0, "g": 1}),
    )
    text, conflicts = merge_files(with_keys(), ours, theirs, "test")
    recorded = [{"pointer": "/tags", "base": [1], "ours": [1, 2], "theirs": [3]}]
    expected = json.loads(with_keys(tags=[1, 2], sky={"r": 1, "g": 1}))
    assert text == as_text(expected | {"mergeConflicts": recorded})
    assert [conflict["pointer"] for conflict in conflicts] == ["/tags"]


def test_colliding_numeric_ids_are_renumbered_with_their_children():
    def with_pair(name):
        document = house()
        document["entities"] += [cube(name), cube(f"{name} child", name)]
        return as_text(numbered(document))

    mix, conflicts, _ = merged(as_text(numbered(house())), with_pair("Ours"), with_pair("Theirs"))
    parents = {e.name: mix.parent_of(e).name for e in mix.ordered() if e.name.endswith("child")}
    assert parents == {"Ours child": "Ours", "Theirs child": "Theirs"}
    assert (conflicts, sorted(e.id for e in mix.ordered())) == ([], list(range(1, 12)))
