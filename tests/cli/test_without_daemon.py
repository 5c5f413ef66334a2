"""`apply` and `validate` on files alone."""

import codecs
import json
import subprocess

import pytest

from tests.projects import COMMAND, stored, write_scene
from tests.support import set_trait

BOTH = ("main.scene.json", "levels/two.scene.json")


def test_apply_edits_each_scene_once_from_a_file_as_windows_saves_it(root, run, tmp_path):
    ops = json.dumps({"ops": [set_trait("Box", x=3), {"op": "addEntity", "name": "Tür"}]}, indent=2)
    (tmp_path / "ops.json").write_bytes(codecs.BOM_UTF8 + ops.replace("\n", "\r\n").encode())
    result = run("apply", tmp_path / "ops.json", *BOTH, "./main.scene.json")
    assert result.stdout.splitlines() == [
        f"/{path}: 2 of 2 ops changed it (saved)" for path in BOTH
    ]
    for path in BOTH:
        assert stored(root / path)["Box"]["Transform"] == {"x": 3}
        assert (root / path).read_bytes().count('"Tür"'.encode()) == 2
    assert not (root / ".editor" / "daemon.json").exists()


def test_ops_that_fit_only_one_scene_change_neither(root, run):
    before = [(root / path).read_bytes() for path in BOTH]
    result = run("apply", "-", *BOTH, input=json.dumps([set_trait("Ball", x=1)]), exits=1)
    assert "/levels/two.scene.json" in result.stderr and "entity_not_found" in result.stderr
    missing = run("apply", "-", "nowhere.scene.json", input="[]", exits=1)
    assert missing.stderr.count("nowhere.scene.json") == 1
    preview = run("apply", "-", "--dry-run", input=json.dumps([set_trait("Ball", x=1)]))
    assert "Transform.x: (unset) -> 1" in preview.stdout
    assert [(root / path).read_bytes() for path in BOTH] == before


@pytest.mark.slow
def test_commands_run_at_once_take_turns(root):
    names = ["One", "Two", "Three"]
    for name in names:
        (root / name).write_text(json.dumps({"op": "addEntity", "name": name}))
    commands = [subprocess.Popen([*COMMAND, "apply", name]) for name in names]
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert stored(root / "main.scene.json").keys() == {"Box", "Ball", *names}


def test_scenes_are_found_from_any_folder(root, run, monkeypatch, tmp_path):
    places = [
        (root / "levels", ["two.scene.json"]),
        (tmp_path, [root / "levels" / "two.scene.json"]),
        (tmp_path, ["/levels/two.scene.json", "--root", root]),
    ]
    for x, (folder, arguments) in enumerate(places, 1):
        monkeypatch.chdir(folder)
        result = run("apply", "-", *arguments, "--json", input=json.dumps(set_trait("Cone", x=x)))
        assert json.loads(result.stdout)["scenes"][0]["scenePath"] == "/levels/two.scene.json"
        assert stored(root / "levels" / "two.scene.json")["Cone"]["Transform"] == {"x": x}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "it is empty"),
        (b'[\n{"op":}]', "line 2"),
        ("[]".encode("utf-16"), "not UTF-8"),
        (b"5", "a list of ops"),
        (b'[{"op":"setTriat"}]', "Did you mean 'setTrait'"),
    ],
)
def test_bad_ops_are_explained(root, run, text, cause):
    assert cause in run("apply", "-", input=text, exits=1).stderr


def test_validate_reports_every_scene_and_exits_by_the_worst(root, run):
    assert sorted(run("validate").stdout.splitlines()) == sorted(f"/{p}: ok" for p in BOTH)
    write_scene(root / "levels" / "odd.scene.json", ["Lamp"], Light={"intensity": "bright"})
    (root / "levels" / "torn.scene.json").write_text('{"entities": [')
    assert "intensity" in run("validate", exits=1).stdout
    report = json.loads(run("validate", "levels", "--json", exits=1).stdout)
    assert {scene["scenePath"]: (scene["ok"], scene.get("code")) for scene in report["scenes"]} == {
        "/levels/odd.scene.json": (False, None),
        "/levels/torn.scene.json": (False, "unreadable_file"),
        "/levels/two.scene.json": (True, None),
    }
    run("validate", "main.scene.json")
    run("validate", "missing.scene.json", exits=1)


def test_validating_nothing_is_not_a_pass(run, tmp_path):
    assert "no scene" in run("validate", tmp_path, exits=1).stderr
