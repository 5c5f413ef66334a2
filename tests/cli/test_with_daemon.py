"""The commands that work on a running daemon."""

import json

import pytest

from editor_backend.client import connect, find
from tests.faults.system import full_disk, linux_only
from tests.projects import stored, write_scene
from tests.support import set_trait

NO_CONFLICT = "There is no conflict in /main.scene.json. For another file, give --scene.\n"


@pytest.mark.parametrize("command", ["status", "diff", "save", "undo", "redo", "log"])
def test_without_a_daemon_the_exit_code_is_3_and_none_is_started(root, run, command):
    assert "editor-backend serve" in run(command, exits=3).stderr
    assert json.loads(run(command, "--json", exits=3).stdout)["code"] == "no_daemon"
    assert not (root / ".editor").exists()


def test_a_daemon_in_a_folder_below_is_pointed_out(root, editor, run, monkeypatch):
    monkeypatch.chdir(root.parent)
    assert f"One serves {root}" in run("status", exits=3).stderr


def test_a_person_settles_conflicts_from_the_terminal(root, editor, run):
    file = root / "main.scene.json"
    editor.mutate([set_trait("Box", y=2), set_trait("Ball", y=2)], save=False)
    write_scene(file, ["Box", "Ball"], Transform={"y": 3})
    assert "editor-backend resolve" in run("save", exits=1).stderr
    first = editor.state().conflicts[0].id
    assert f"Conflict  {first} Box /traits/Transform/y: live 2, disk 3" in run("status").stdout
    assert "(1 left)" in run("resolve", "--keep", "disk", "--id", first).stdout
    kept = run("resolve", "--keep", "live")
    assert kept.stdout == "Kept the live side of 1 conflict (not saved yet)\n"
    assert "someone else's unsaved work" in kept.stderr
    run("save")
    assert [traits["Transform"]["y"] for traits in stored(file).values()] == [3, 2]
    assert run("resolve", "--keep", "live").stdout == NO_CONFLICT


def test_a_person_reviews_and_saves_an_agents_work(root, editor, run, monkeypatch):
    monkeypatch.chdir(root / "levels")
    editor.set_mode("manual")
    assert run("diff", "--exit-code").stdout == "/main.scene.json: no changes\n"
    assert run("save").stdout == "Nothing to save.\n"
    lamp = {"op": "addEntity", "name": "Lamp", "spec": {"kind": "light"}}
    editor.mutate(
        [set_trait("Box", y=2), {"op": "removeEntity", "entity": "Ball"}, lamp], label="Tidy"
    )

    assert run("diff", "--exit-code", exits=1).stdout.splitlines() == [
        "/main.scene.json: 1 added, 1 removed, 1 changed",
        "  Box moved from (0, 0, 0) to (0, 2, 0)",
        "    Transform.y: (unset) -> 2",
        "  Ball removed from (0, 0, 0)",
        "  Lamp, a light, added at (0, 0, 0)",
    ]
    assert "\x1b[32m  Lamp" in run("diff", color=True, env={"NO_COLOR": None}).stdout
    assert "\x1b" not in run("diff", color=True, env={"NO_COLOR": "1"}).stdout
    assert json.loads(run("diff", "--json").stdout)["diff"]["counts"]["added"] == 1
    assert {"Mode      manual", "Undo      Tidy"} < set(run("status").stdout.splitlines())
    assert json.loads(run("status", root, "--json").stdout)["unsavedChanges"] is True
    assert run("log", "--source", "agent").stdout.endswith("agent robot  Tidy\n")

    assert run("undo").stdout == "Undid: Tidy (not saved yet)\n"
    run("redo")
    assert list(stored(root / "main.scene.json")) == ["Box", "Ball"]
    assert "already_exists" in run("save", "--as", "levels/two.scene.json", exits=1).stderr
    assert run("save").stdout == "Saved /main.scene.json\n"
    assert list(stored(root / "main.scene.json")) == ["Box", "Lamp"]


def test_in_auto_mode_a_persons_undo_and_apply_reach_the_file(root, editor, run):
    file = root / "main.scene.json"
    original = file.read_bytes()
    assert "Nothing to undo" in run("undo", exits=1).stderr
    editor.mutate([set_trait("Box", y=2)])
    assert "(saved)" in run("undo").stdout and file.read_bytes() == original
    run("redo", "--no-save")
    assert file.read_bytes() == original

    run("apply", "-", "--label", "Lift", input=json.dumps(set_trait("Ball", y=1)))
    assert stored(file)["Ball"]["Transform"] == {"y": 1}
    assert editor.state().undo.undoLabel == "Lift"
    editor.set_mode("manual")
    assert "not saved" in run("apply", "-", file, input=json.dumps(set_trait("Ball", y=3))).stdout
    run("apply", "-", "--save", input=json.dumps(set_trait("Ball", y=4)))
    assert stored(file)["Ball"]["Transform"] == {"y": 4}


def test_names_cannot_act_on_the_terminal(editor, run):
    editor.mutate([{"op": "addEntity", "name": "Tür\x1b]0;title\x07\n\x9b2J\u202e"}], save=False)
    for command in ("diff", "log", "status"):
        assert r"Tür\x1b]0;title\x07\n\x9b2J\u202e" in run(command, color=True).stdout
        assert run(command, "--json").stdout.replace("\n", "").isprintable()


def test_stop_saves_nothing_and_the_work_comes_back(root, editor, run):
    editor.mutate([set_trait("Box", y=2)], save=False)
    assert "Unsaved work comes back" in run("stop").stdout
    assert find(root) is None and stored(root / "main.scene.json")["Box"]["Transform"] == {}
    assert json.loads(run("stop", "--json").stdout) == {"ok": True, "stopped": False}
    with connect(root) as again:
        assert again.state().unsavedChanges


@linux_only
def test_stop_needs_force_to_lose_an_edit(manual, run):
    with full_disk(manual):
        manual.mutate(set_trait("Box", y=1)).ok()
        assert "would lose" in run("stop", exits=1).stderr
        forced = run("stop", "--force")
    assert forced.stdout == "Stopped.\n" and "loses" in forced.stderr


def test_a_git_conflict_in_a_closed_scene_is_not_passed_over(root, editor, run, tmp_path):
    base, file, theirs = tmp_path / "base", root / "levels/garden.scene.json", tmp_path / "theirs"
    for version, color in ((base, 0xFF0000), (theirs, 0x0000FF), (file, 0x00FF00)):
        write_scene(file, ["Box"], Tint={"color": color})
        version.write_bytes(file.read_bytes())
    merged = run("merge-driver", base, file, theirs, "levels/garden.scene.json", exits=1)
    assert "Tint.color: base #ff0000, ours #00ff00, theirs #0000ff" in merged.stderr
    assert run("resolve", "--keep", "disk").stdout == NO_CONFLICT
    kept = run("resolve", "--keep", "disk", "--scene", "levels/garden.scene.json")
    assert kept.stdout == "Kept the disk side of 1 conflict (saved)\n"
    assert stored(file)["Box"]["Tint"]["color"] == 0x0000FF
    assert editor.state().scenePath == "/main.scene.json"
