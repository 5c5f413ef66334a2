"""Real `git merge`s: a driver that fails loses no side, and one that works keeps what was meant."""

import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from editor_backend.cli.git import setup_git
from editor_backend.formats.codecs import read_file
from editor_backend.scene.view import View
from tests.scene.strategies import LIBRARY, edited
from tests.support import MAIN, add, as_text, cube, house, lamp_prefab, scene, set_trait, write

HOUSE = as_text(house())


@pytest.fixture
def git(tmp_path):
    def run(*arguments):
        who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
        command = ["git", *who, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    run("init", "-b", "ours")
    assert CliRunner().invoke(setup_git, [str(tmp_path)]).exit_code == 0
    return run


@pytest.fixture
def merged(git, tmp_path):
    """Commits three versions of a file, and returns git's exit status and the merged bytes."""

    def merge(base, ours, theirs, name=MAIN):
        for text, branch in ((base, ("-b", "theirs")), (theirs, ("ours",)), (ours, ("ours",))):
            write(tmp_path / name, text)
            git("add", ".")
            assert git("commit", "-m", "-").returncode == 0
            git("checkout", *branch)
        return git("merge", "theirs").returncode, (tmp_path / name).read_bytes()

    return merge


def assert_both_sides_are_marked(status, text):
    assert status == 1 and b"<<<<<<< ours" in text and b">>>>>>> theirs" in text
    assert b'"x": 71' in text and b'"x": 72' in text


@pytest.mark.parametrize("theirs", ["Table", "Sun"], ids=["same lines", "other lines"])
@pytest.mark.parametrize("fault", ["invalid JSON", "moved Python"])
def test_a_driver_that_fails_leaves_gits_own_markers(git, merged, fault, theirs):
    text = edited(HOUSE, [set_trait(theirs, x=72)])
    if fault == "moved Python":
        setting = "merge.editor-backend.driver"
        command = git("config", setting).stdout.strip()
        git("config", setting, command.replace(shlex.quote(sys.executable), "'/moved away/python'"))
    else:
        text = text.replace(b'"x": 72', b'"x": 72,,')
    assert_both_sides_are_marked(*merged(HOUSE, edited(HOUSE, [set_trait("Table", x=71)]), text))


def test_a_side_that_git_takes_for_binary_is_kept_too(merged):
    theirs = HOUSE.decode().encode("utf-16")
    status, text = merged(HOUSE, edited(HOUSE, [set_trait("Table", x=71)]), theirs)
    assert status == 1 and text.startswith(b"<<<<<<<") and theirs in text and b'"x": 71' in text


def test_a_recorded_conflict_is_left_as_json(merged):
    status, text = merged(HOUSE, *(edited(HOUSE, [set_trait("Table", x=x)]) for x in (71, 72)))
    assert status == 1 and json.loads(text)["mergeConflicts"][0]["theirs"] == 72


def test_a_move_and_a_new_parent_leave_the_vase_where_it_was_moved(merged):
    base = as_text(scene(cube("Shelf", x=10, ry=1.5707963267948966), cube("Vase", x=10)))
    shelved = {"op": "reparentEntity", "entity": "Vase", "parent": "Shelf"}
    status, text = merged(base, edited(base, [set_trait("Vase", z=3)]), edited(base, [shelved]))
    found = read_file("scene", text, "test").scene()
    vase = found.linked("g-vase")
    assert (status, vase.parent) == (0, "g-shelf")
    assert View(found, LIBRARY).world(vase)[3::4] == pytest.approx((10, 0, 3))


def test_branches_that_give_out_the_same_ids_merge_cleanly(merged):
    def with_lamp(name, text):
        lamp = {"op": "instantiatePrefab", "prefab": "p-lamp", "name": f"{name} lamp"}
        document = json.loads(edited(text, [add(name), lamp | {"parent": name}], name))
        holder, instance = document["entities"][-2:]
        instance["traits"]["EntityAttributes"]["parentId"] = holder["id"]
        instance["traits"]["PrefabInstance"]["rootInstanceId"] = instance["id"]
        return as_text(document)

    base = as_text(scene({"id": 1} | cube("Floor")))
    status, text = merged(base, with_lamp("Ours", base), with_lamp("Theirs", base))
    rows = {row["name"]: row for row in json.loads(text)["entities"]}
    assert (status, sorted(row["id"] for row in rows.values())) == (0, [1, 2, 3, 4, 5])
    for name in ("Ours", "Theirs"):
        lamp = rows[f"{name} lamp"]
        assert lamp["traits"]["EntityAttributes"]["parentId"] == rows[name]["id"]
        assert lamp["traits"]["PrefabInstance"]["rootInstanceId"] == lamp["id"]


def test_rows_that_the_engine_gave_one_local_id_fail_the_merge_and_both_stay(merged):
    def with_row(name):
        prefab, traits = lamp_prefab(), {"EntityAttributes": {"name": name, "parentId": 1}}
        row = {"localId": 6, "nodeGuid": f"n-{name}", "name": name, "traits": traits}
        prefab["entities"].append(row)
        return as_text(prefab)

    sides = as_text(lamp_prefab()), with_row("Arm"), with_row("Leg")
    status, text = merged(*sides, name="lamp.prefab.json")
    prefab = json.loads(text)
    assert (status, [row["name"] for row in prefab["entities"][-2:]]) == (1, ["Arm", "Leg"])
    assert "localId 6" in prefab["mergeConflicts"][0]["reason"]


def test_the_defaults_of_the_projects_own_traits_are_no_change(merged, tmp_path):
    def version(**fields):
        chest = cube("Chest")
        chest["traits"]["Loot"] = fields
        return as_text(scene(chest))

    write(tmp_path / "editor.toml", b"[traits.Loot]\ngold = 5\n")
    assert merged(version(), version(gold=5), version(gold=9)) == (0, version(gold=9))


def test_a_materials_default_spelt_out_is_no_change(merged):
    sides = {"id": "a"}, {"id": "a", "roughness": 0.2}, {"id": "a", "roughness": 1}
    assert merged(*map(as_text, sides), name="oak.mat.json") == (0, as_text(sides[1]))
