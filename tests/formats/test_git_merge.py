"""Merges as git asks for them: recorded conflicts, criss-crosses, prefabs and assets."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.formats.codecs import read_file
from editor_backend.formats.file_merge import merge_files
from editor_backend.scene.library import Library
from editor_backend.scene.merging.recorded import recorded_conflicts, resolve_recorded
from editor_backend.scene.validation import all_faults, structure_faults
from editor_backend.scene.view import View
from tests.scene.lamps import NEW, lamp
from tests.scene.strategies import all_ops, edited, files
from tests.support import add, as_text, house, remove, set_trait, write

HOUSE = as_text(house())


def conflicted(ours, theirs, base=HOUSE):
    return merge_files(base, edited(base, ours, "a"), edited(base, theirs, "b"), "test")[0]


def resolved(text, take, kind="scene", first=None):
    file = read_file(kind, text, "test")
    scene = file.scene()
    patch = resolve_recorded(scene, [c.id for c in recorded_conflicts(scene)[:first]], take)
    return file.patched(patch, scene.apply(patch)).text()


def names(text):
    return {entity["name"] for entity in json.loads(text)["entities"]}


def test_a_conflict_is_recorded_fails_validation_and_resolves_to_either_side():
    ours, theirs = [set_trait("Table", x=2, y=2)], [set_trait("Table", x=3, y=3)]
    text = conflicted(ours, theirs)
    scene = read_file("scene", text, "test").scene()
    row = recorded_conflicts(scene)[0].describe(scene)
    assert [row[k] for k in ("name", "field", "base", "live", "disk")] == ["Table", "x", 1, 2, 3]
    assert "mergeConflicts" in next(all_faults(View(scene, Library()), ()))
    assert resolved(text, "live") == edited(HOUSE, ours)
    assert resolved(text, "disk") == edited(HOUSE, theirs)
    half = resolved(text, "disk", first=1)
    assert resolved(half, "live") == edited(HOUSE, [set_trait("Table", x=3, y=2)])


@pytest.mark.parametrize(
    "use", [add("Cup", "Table"), set_trait("Sun", "Follow", target="g-table")], ids=repr
)
def test_using_what_the_other_branch_deleted_conflicts_and_either_side_can_be_had(use):
    for ours, theirs in (([use], [remove("Table")]), ([remove("Table")], [use])):
        text = conflicted(ours, theirs)
        assert b"mergeConflicts" in text
        for take, ops in (("live", ours), ("disk", theirs)):
            settled = resolved(text, take)
            assert ("Table" in names(settled)) is (ops == [use])
            assert ops != [use] or b'"Cup"' in settled or b'"target": "g-table"' in settled


@given(files, st.lists(all_ops, max_size=6), st.lists(all_ops, max_size=6), st.integers(0, 3))
def test_resolving_recorded_conflicts_leaves_a_sound_scene(base, ours, theirs, first):
    text = resolved(resolved(conflicted(ours, theirs, base), "disk", first=first), "live")
    assert b"mergeConflicts" not in text
    assert not list(structure_faults(read_file("scene", text, "test").scene()))


def test_prefabs_merge_by_field_and_a_local_id_that_both_gave_out_is_a_conflict():
    def version(x, y, added):
        data = lamp(NEW)
        data["entities"][2]["traits"]["Transform"] = {"x": x, "y": y}
        for name in added:
            row = json.loads(json.dumps(data["entities"][4]).replace("Bolt", name))
            data["entities"].append(row | {"localId": data["nextLocalId"], "nodeGuid": f"n-{name}"})
            data["nextLocalId"] += 1
        return as_text(data)

    sides = version(0, 0, ""), version(1, 0, "A"), version(0, 1, "BC")
    text, conflicts = merge_files(*sides, "test", "prefab")
    data = json.loads(text)
    assert data["entities"][2]["traits"]["Transform"] == {"x": 1, "y": 1}
    assert [(row["name"], row["field"], row["disk"]) for row in conflicts] == [("B", "id", 8)]
    for take, building_rules, other in (("live", "A", "B"), ("disk", "B", "A")):
        data = json.loads(resolved(text, take, "prefab"))
        ids = {row["name"]: row["localId"] for row in data["entities"][6:]}
        assert (ids[building_rules], ids["C"]) == (8, 9) and 9 < ids[other] < data["nextLocalId"]


def test_assets_merge_by_key():
    sides = ({"a": 0, "b": 0, "c": 0}, {"a": 1, "b": 0, "c": 1}, {"a": 0, "b": 2, "c": 2})
    text, _ = merge_files(*map(as_text, sides), "test", "material")
    assert resolved(text, "disk", "material") == as_text({"a": 1, "b": 2, "c": 2})


@pytest.mark.parametrize("theirs", [set_trait("Chair", x=6), remove("Chair")], ids=["set", "gone"])
def test_a_criss_cross_that_was_settled_two_ways_is_a_conflict(tmp_path, theirs):
    def git(*arguments):
        who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
        return subprocess.run(["git", *who, *arguments], cwd=tmp_path, capture_output=True)

    def commit(text):
        write(file, text)
        git("add", ".")
        assert git("commit", "-m", "-").returncode == 0

    file, sides = tmp_path / "a.scene.json", {"left": set_trait("Chair", x=5), "right": theirs}
    git("init", "-b", "base")
    subprocess.run([sys.executable, "-m", "editor_backend", "setup", "git", tmp_path], check=True)
    commit(HOUSE)
    for branch, op in sides.items():
        git("checkout", "-b", branch, "base")
        commit(edited(HOUSE, [op]))
        git("tag", f"first-{branch}")
    for branch, other in (("left", "right"), ("right", "left")):
        git("checkout", branch)
        assert git("merge", f"first-{other}").returncode == 1
        commit(resolved(file.read_bytes(), "live"))
    assert git("merge", "left").returncode == 1
    assert names(resolved(file.read_bytes(), "disk")) == names(HOUSE)
    assert b'"x": 5' in resolved(file.read_bytes(), "disk")
