"""`upgrade`, and the ids and version of new scenes."""

import json

import pytest

from editor_backend.cli.common import any_daemon
from tests.support import as_text, cube, house, scene, set_trait, without_ids, write


@pytest.fixture
def root(root):
    for file in root.rglob("*.scene.json"):
        write(file, without_ids(json.loads(file.read_bytes())))
    return root


def ids_in(file):
    return [row.get("id") for row in json.loads(file.read_bytes())["entities"]]


def test_upgrade_needs_no_daemon_and_mends_what_validate_names(root, run):
    newer = without_ids(house(id="s-new", version=20))
    write(root / "main.scene.json", without_ids(house()))
    write(root / "new.scene.json", newer)
    assert "7 entities have no numeric id" in run("validate", exits=1).output
    assert "/main.scene.json: upgraded 7 entities (saved)" in run("upgrade").output
    assert ids_in(root / "main.scene.json") == [1, 2, 3, 4, 5, 6, 7]
    assert ids_in(root / "levels/two.scene.json") == [1, 2]
    assert (root / "new.scene.json").read_bytes() == as_text(newer)
    run("validate")
    assert run("upgrade").output == "3 files needed no upgrade.\n"


def test_upgrade_keeps_unsaved_edits_unsaved_and_can_be_undone(root, editor, run):
    main = root / "main.scene.json"
    before = main.read_bytes()
    editor.call("persistence", mode="manual")
    editor.mutate([set_trait("Box", x=4), {"op": "addEntity", "name": "New"}])
    assert "/main.scene.json: upgraded 3 entities (not saved yet)" in run("upgrade").output
    assert main.read_bytes() == before and ids_in(root / "levels/two.scene.json") == [1, 2]
    editor.save()
    assert ids_in(main) == [1, 2, 3]
    assert json.loads(main.read_bytes())["entities"][0]["traits"]["Transform"] == {"x": 4}
    editor.undo(save=True, force=True)
    assert ids_in(main) == [None, None, None]
    assert "upgraded 3 entities (saved)" in run("upgrade", "main.scene.json").output


@pytest.mark.parametrize(
    ("versions", "expected"), [([], 12), ([9], 9), ([8, 9], 9), ([9, 20], 12), ([3], 8)]
)
def test_a_new_scene_has_ids_and_the_version_of_older_files(root, versions, expected):
    for version in versions:
        write(root / f"{version}.scene.json", scene(cube("A"), id=f"s-{version}", version=version))
    with any_daemon(root) as client:
        client.call("create-asset", type="scene", path="new.scene.json")
        client.mutate([{"op": "addEntity", "name": "Box"}], path="new.scene.json")
    assert json.loads((root / "new.scene.json").read_bytes())["version"] == expected
    assert ids_in(root / "new.scene.json") == [1, 2, 3, 4]
