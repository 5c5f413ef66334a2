"""A daemon runs, with unsaved work and history, while its user pulls, rebases and stashes."""

import json
import subprocess

import pytest
from click.testing import CliRunner

from editor_backend.cli import main
from tests.support import LAMP, MAIN, OAK, add, eventually, remove, set_trait, write


@pytest.fixture
def git(root):
    def run(*arguments):
        who = ("-c", "user.name=t", "-c", "user.email=t@example.com")
        done = subprocess.run(["git", *who, *arguments], cwd=root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    run("init", "-b", "main")
    command_line("setup", "git", root)
    run("add", ".")
    run("commit", "-m", "House")
    return run


def command_line(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def stored_names(daemon):
    return [entity["name"] for entity in daemon.stored()["entities"][7:]]


@pytest.mark.slow
def test_a_rebase_over_thirty_commits_leaves_an_unsaved_deletion_unsaved(root, git, manual):
    git("branch", "draft")
    for number in range(30):
        manual.mutate(set_trait("Table", x=number + 2), save=True).ok()
        git("commit", "-am", f"Table at {number}")
    git("checkout", "draft")
    manual.mutate(add("Draft"), save=True).ok()
    git("commit", "-am", "Draft")
    manual.mutate(remove("Draft")).ok()
    # The daemon gets to see the state in which git has yet to apply Draft.
    git("-c", "sequence.editor=sed -i.bak '1s/^/break\\n/'", "rebase", "-i", "main")
    assert stored_names(manual) == [] and not manual.state()["unsavedChanges"]
    git("rebase", "--continue")
    state = manual.state()
    assert (state["unsavedChanges"], state["conflicts"], stored_names(manual)) == (
        True,
        [],
        ["Draft"],
    )
    assert "Draft" not in manual.rows() and manual.transform("Table")["x"] == 31


def test_a_stash_and_its_pop_leave_unsaved_work_and_undo_as_they_were(git, manual):
    manual.mutate(add("Draft"), add("Rug"), save=True).ok()
    manual.mutate(set_trait("Rug", x=4), save=True).ok()
    manual.mutate(remove("Draft")).ok()
    git("stash")
    assert list(manual.rows())[7:] == []
    manual.crash_and_restart()
    git("stash", "pop")
    assert list(manual.rows())[7:] == ["Rug"] and manual.state()["unsavedChanges"]
    assert manual.act("undo").ok()["warnings"] == [] and not manual.state()["unsavedChanges"]
    assert manual.act("undo").ok()["warnings"] == [] and manual.transform("Rug").get("x", 0) == 0
    assert manual.act("undo").ok()["warnings"] == [] and list(manual.rows())[7:] == []


def test_undo_on_the_command_line_keeps_what_was_pulled(root, git, serve):
    git("checkout", "-b", "theirs")
    daemon = serve()
    daemon.mutate(add("Pulled")).ok()
    daemon.act("asset-patch", path=OAK, patch={"name": "Pulled"}).ok()
    git("commit", "-am", "Theirs")
    git("checkout", "main")
    daemon.act("asset-patch", path=OAK, patch={"color": 1}).ok()
    daemon.mutate(set_trait("Table", x=5)).ok()
    git("commit", "-am", "Ours")
    git("pull", "--no-rebase", "--no-edit", ".", "theirs")
    assert "Undid: Set Transform of Table (saved)" in command_line("undo", root)
    command_line("undo", root)
    assert stored_names(daemon) == ["Pulled"] and daemon.transform("Table")["x"] == 1
    assert daemon.stored(OAK) == {"id": "a-oak", "color": 0x996633, "name": "Pulled"}


@pytest.mark.parametrize("way", ["pull", "merge"])
def test_an_override_stays_with_its_part_when_both_sides_add_one(git, manual, way):
    def add_part(name, instance):
        manual.mutate(add(name), scenePath=LAMP).ok()
        manual.mutate(set_trait({"instance": instance, "member": name}, x=7)).ok()

    def moved_parts():
        rows = manual.get("scene-state", members=1, full=1).ok()["entities"]
        names = {row["guid"]: row["name"] for row in rows}
        moved = (row for row in rows if row["traits"]["Transform"].get("x") == 7)
        return [(names[row["parentGuid"]], row["name"]) for row in moved]

    def commit():
        manual.act("save-all").ok()
        git("commit", "-am", "-")

    manual.act("open-document", path=LAMP).ok()
    manual.mutate(*({"op": "instantiatePrefab", "prefab": LAMP, "name": n} for n in "AB")).ok()
    commit()
    git("checkout", "-b", "theirs")
    add_part("Leg", "B")
    commit()
    git("checkout", "main")
    add_part("Arm", "A")
    if way == "merge":
        commit()
    git("merge", "--no-edit", "theirs")
    assert moved_parts() == [("A", "Arm"), ("B", "Leg")] and not manual.state()["conflicts"]
    manual.mutate(remove("Arm"), scenePath=LAMP).ok()
    assert moved_parts() == [("B", "Leg")]


def test_a_prefab_that_a_checkout_removes_is_not_planted_there(root, git, daemon):
    git("branch", "bare")
    write(root / "post.prefab.json", json.loads(daemon.read(LAMP)) | {"id": "p-post"})
    post = daemon.act("prefab", prefabAction="instantiate", path="post.prefab.json").ok()["guid"]
    daemon.mutate(set_trait({"instance": post, "member": "Bulb"}, y=9)).ok()
    daemon.act("prefab", prefabAction="apply", entityGuid=post).ok()
    git("add", ".")
    git("commit", "-m", "Post")
    git("checkout", "bare")
    eventually(lambda: daemon.documents()["/post.prefab.json"]["missing"])
    assert not daemon.state()["unsavedChanges"]
    daemon.act("save-all").ok()
    assert not (root / "post.prefab.json").exists() and b"p-post" not in daemon.read(MAIN)
