import json
import shutil
import subprocess
import sys
import time

import pytest

from editor_backend.workspace import disk_sync
from tests.forking import CAN_FORK
from tests.scene.strategies import SPELLINGS
from tests.support import (
    MAIN,
    add,
    as_text,
    cube,
    eventually,
    house,
    remove,
    scene,
    set_trait,
    write,
)


def with_table_at(**pose):
    document = house(installedPlugins=["trees"])
    document["entities"][5]["traits"]["Transform"] |= pose
    return document


def test_every_way_of_saving_reaches_a_clean_world_unasked(daemon):
    file = daemon.root / MAIN

    def delete_then_create(text):
        file.unlink()
        eventually(lambda: daemon.state()["unsavedChanges"])
        file.write_bytes(text)

    def half_then_whole(text):
        file.write_bytes(text[:100])
        eventually(lambda: daemon.state()["diskError"])
        file.write_bytes(text)

    for x, save in enumerate(
        (lambda text: write(file, text), file.write_bytes, delete_then_create, half_then_whole), 2
    ):
        save(as_text(with_table_at(x=x)))
        eventually(lambda x=x: daemon.transform("Table")["x"] == x)
        state = daemon.state()
        assert (state["unsavedChanges"], state["diskError"]) == (False, None)
        assert [entry["source"] for entry in daemon.history()] == ["disk"] * (x - 1)
    assert daemon.act("undo").ok()["did"] is False


def test_unsaved_work_is_merged_and_conflicts_block_saving_until_resolved(manual):
    manual.mutate(set_trait("Table", x=5, z=5), add("Rug"))
    write(manual.root / MAIN, with_table_at(x=6, y=6))
    manual.act("save-all").refused("merge_conflict")
    assert manual.transform("Table") == {"x": 5, "y": 6, "z": 5}
    write(manual.root / MAIN, with_table_at(x=6, y=7))
    manual.mutate(set_trait("Chair", x=0), save=True).refused("merge_conflict", applied=True)
    (conflict,) = manual.crash_and_restart().state()["conflicts"]
    assert [conflict[key] for key in ("guid", "field", "base", "live", "disk")] == [
        "g-table",
        "x",
        1,
        5,
        6,
    ]
    manual.act("resolve-conflicts", keep="disk", ids=[conflict["id"]]).ok()
    manual.act("save-all").ok()
    assert manual.transform("Table") == {"x": 6, "y": 7, "z": 5} and b"Rug" in manual.read()


@pytest.mark.parametrize("others", [[], [add("Rug")]])
@pytest.mark.parametrize("way", ["resolve", "revert", "edit"])
def test_a_conflict_comes_back_when_the_step_that_ended_it_is_undone(manual, way, others):
    manual.mutate(set_trait("Table", x=5), *others)
    write(manual.root / MAIN, with_table_at(x=6))
    manual.act("save-all").refused("merge_conflict")
    conflicts = manual.state()["conflicts"]
    {
        "resolve": lambda: manual.act("resolve-conflicts", keep="disk"),
        "revert": lambda: manual.act("revert-scene"),
        "edit": lambda: manual.mutate(set_trait("Table", x=6)),
    }[way]().ok()
    manual.mutate(set_trait("Table", x=7)).ok()
    assert manual.crash_and_restart().state()["conflicts"] == []

    manual.act("undo").ok()
    for _ in range(2):
        assert manual.state()["conflicts"] == []
        manual.act("undo").ok()
        assert manual.crash_and_restart().state()["conflicts"] == conflicts
        manual.act("save-all").refused("merge_conflict")
        manual.act("redo").ok()
    assert manual.act("save-all").ok()["saved"] and manual.transform("Table")["x"] == 6


def test_keeping_the_live_side_outlasts_undo(manual):
    manual.mutate(set_trait("Table", x=5))
    write(manual.root / MAIN, with_table_at(x=6))
    manual.mutate(add("Rug")).ok()
    assert manual.act("resolve-conflicts", keep="live").ok()["resolved"] == 1
    manual.act("undo").ok()
    assert manual.act("save-all").ok()["saved"] and manual.transform("Table")["x"] == 5


def test_an_unreadable_file_is_never_saved_over_unasked(daemon):
    write(daemon.root / MAIN, b"{\n<<<<<<< HEAD\n")
    assert daemon.mutate(add("Rug")).refused("unreadable_file", applied=True)["line"] == 2
    assert daemon.read() == b"{\n<<<<<<< HEAD\n"
    assert daemon.act("save-all", overwrite=True).ok()["checkpoint"]
    assert daemon.stored() == daemon.document()


def test_a_deleted_file_comes_back_only_on_save_all_and_a_renamed_one_is_followed(serve, root):
    shutil.copy(root / MAIN, root / "copy.scene.json")
    daemon = serve()
    (root / MAIN).unlink()
    assert not daemon.mutate(add("Rug")).ok()["saved"] and not (root / MAIN).exists()
    daemon.act("save-all").ok()
    (root / "new folder").mkdir()
    (root / MAIN).rename(root / "new folder/home.scene.json")
    assert daemon.mutate(add("Mat")).ok()["scenePath"] == "/new folder/home.scene.json"
    assert b"Rug" not in daemon.read("copy.scene.json")


def test_a_scene_that_is_unreadable_at_the_start_opens_once_it_is_mended(serve, root):
    write(root / MAIN, b"{")
    daemon = serve()
    assert MAIN in daemon.state()["diskError"]
    write(root / MAIN, house())
    eventually(lambda: daemon.state()["scenePath"] == f"/{MAIN}")


def git(root, *arguments, check=True):
    identity = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "pull.rebase=false",
    ]
    return subprocess.run(
        ["git", "-C", root, *identity, *arguments], check=check, capture_output=True, text=True
    )


def commit(root, document):
    write(root / MAIN, document)
    git(root, "add", "-A")
    git(root, "commit", "-m", "Edit")


def with_cube(document, name):
    return document | {"entities": [*document["entities"], cube(name)]}


def test_git_merges_branches_by_field_and_names_a_true_conflict(root):
    git(root, "init", "-b", "main")
    subprocess.run([sys.executable, "-m", "editor_backend", "setup", "git", root], check=True)
    commit(root, with_table_at())
    for branch, document in (
        ("theirs", with_cube(with_table_at(y=9), "Theirs")),
        ("clash", with_table_at(x=3)),
    ):
        git(root, "checkout", "-b", branch, "main")
        commit(root, document)
    git(root, "checkout", "main")
    commit(root, with_cube(with_table_at(x=8), "Ours"))
    git(root, "merge", "theirs")
    assert (root / MAIN).read_bytes() == as_text(
        with_cube(with_cube(with_table_at(x=8, y=9), "Ours"), "Theirs")
    )
    clash = git(root, "merge", "clash", check=False)
    assert clash.returncode and "'Table', Transform.x: base 1, ours 8, theirs 3" in clash.stderr


def test_checkout_after_a_save_and_pull_under_unsaved_work(serve, root, tmp_path):
    git(root, "init", "-b", "main")
    commit(root, with_table_at())
    git(tmp_path, "clone", root, "clone")
    daemon = serve(root=tmp_path / "clone")
    daemon.mutate(set_trait("Table", x=7)).ok()
    git(daemon.root, "checkout", ".")
    assert daemon.transform("Table")["x"] == 1

    daemon.manual().mutate(set_trait("Table", z=3), add("Mine")).ok()
    commit(root, with_cube(with_table_at(y=9), "Theirs"))
    git(daemon.root, "pull")
    assert git(daemon.root, "status", "--porcelain").stdout == ""
    daemon.act("save-all").ok()
    assert (
        daemon.transform("Table") == {"x": 1, "y": 9, "z": 3}
        and {"Mine", "Theirs"} <= daemon.rows().keys()
    )


def test_a_new_entity_is_never_taken_for_one_that_a_conflict_holds_back(manual):
    manual.mutate(remove("Table"))
    document = with_table_at()
    document["entities"].append(cube("Vase", "Table"))
    write(manual.root / MAIN, document)
    manual.mutate(add("Mine")).ok()
    manual.act("resolve-conflicts", keep="disk").ok()
    assert {"Mine", "Vase", "Table"} <= manual.rows().keys()


def test_a_save_keeps_an_outside_reordering_of_keys(manual):
    manual.mutate(set_trait("Table", x=4))
    write(manual.root / MAIN, SPELLINGS["sorted keys"](with_table_at()))
    manual.act("save-all").ok()
    assert json.dumps(manual.stored()["entities"][:5]) == json.dumps(
        with_table_at()["entities"][:5], sort_keys=True
    )


def test_leaving_a_scene_whose_file_is_unreadable_keeps_a_checkpoint(daemon):
    write(daemon.root / MAIN, b"")
    daemon.mutate(set_trait("Table", x=1)).refused("unreadable_file", applied=False)
    name = daemon.act("load-scene", path="other.scene.json").ok()["checkpoint"]
    daemon.act("restore-checkpoint", name=name, path=MAIN).ok()
    assert daemon.stored() == with_table_at()


def test_a_scene_renamed_while_the_daemon_is_down_is_followed(daemon):
    daemon.mutate(add("Rug")).ok()
    daemon.kill()
    (daemon.root / MAIN).rename(daemon.root / "z.scene.json")
    assert daemon.start().act("undo").ok()["scenePath"] == "/z.scene.json"


def test_a_read_waits_for_a_merge_that_the_watcher_has_begun(daemon):
    crowd = [cube(f"Extra {n}") for n in range(3000)]
    for run in range(12):
        write(daemon.root / MAIN, scene(*crowd[: 3000 - run]))
        time.sleep(run * 0.01)  # so that some reads come before the watcher, and some after
        assert daemon.state()["entityCount"] == 3000 - run


@pytest.mark.skipif(not CAN_FORK, reason="the daemon must inherit the slow merge")
def test_a_read_has_a_change_that_came_during_a_merge(serve, root, tmp_path, monkeypatch):
    merge_file, begun = disk_sync._merge_file, tmp_path / "merging"

    def slow_merge(*arguments):
        begun.touch()
        time.sleep(0.6)
        return merge_file(*arguments)

    monkeypatch.setattr(disk_sync, "_merge_file", slow_merge)
    daemon = serve()
    write(root / MAIN, with_table_at(x=7))
    eventually(begun.exists)
    write(root / MAIN, with_table_at(x=8))
    assert daemon.transform("Table")["x"] == 8


def test_validation_names_a_prefab_that_cant_be_read(daemon):
    write(daemon.root / "broken.prefab.json", b'{"entities": [],\n}')
    (warning,) = daemon.get("validate-scene")["warnings"]
    assert warning.startswith("/broken.prefab.json can't be read at line 2")
    write(daemon.root / "broken.prefab.json", {"entities": []})
    assert daemon.get("validate-scene")["warnings"] == []
