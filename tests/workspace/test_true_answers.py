"""Preconditions, predictions and limits mean the same on every route."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from editor_backend.errors import CODES
from tests.support import MAIN, OAK, OTHER, SMOKE, add, cube, remove, scene, write

ROUTES = pytest.mark.parametrize("flags", [(), ("--headless",)], ids=["live", "file"])


@ROUTES
def test_a_call_with_too_much_work_is_refused_while_others_are_answered(serve, root, flags):
    write(root / MAIN, scene(*(cube(f"c{n}", x=n) for n in range(10_000))))
    daemon, stored = serve(*flags), (root / MAIN).read_bytes()
    op = {"op": "setTrait", "select": {"where": "Transform.x=5"}, "trait": "Tag"}
    with ThreadPoolExecutor(1) as pool:
        heavy = pool.submit(daemon.mutate, *[op] * 20_000)
        while not heavy.done():
            daemon.get("identity").ok()
    assert "again" not in heavy.result().refused("too_large")["error"]
    assert daemon.read() == stored and not daemon.state()["unsavedChanges"]
    assert daemon.mutate(op).ok()["saved"]


@ROUTES
def test_expected_hash_on_an_asset_edit_is_that_of_the_assets_file(serve, flags):
    daemon = serve(*flags)

    def edit(hash_of):
        expected = hashlib.sha256(daemon.read(hash_of)).hexdigest()
        return daemon.act(
            "particle-set", path=SMOKE, expectedHash=expected, **{"def": {"duration": 9}}
        )

    edit(OAK).refused("revision_conflict")
    assert edit(SMOKE).ok()["saved"]


def test_a_dry_run_predicts_what_the_call_does_when_the_file_is_gone(daemon):
    (daemon.root / MAIN).unlink()
    for dry in (True, False):
        reply = daemon.mutate(remove("Site"), dryRun=dry).ok()
        assert not reply["saved"] and not any("wipe" in line for line in reply["warnings"])


def test_the_code_of_our_own_faults_is_documented():
    assert CODES["internal_error"].status == 500


def test_a_new_name_that_windows_cannot_hold_gets_a_warning(daemon):
    for reply in (
        daemon.post("create-asset", type="material", path="con.mat.json"),
        daemon.post("create-asset", type="scene", path="a:b.scene.json"),
        daemon.post("asset-write", type="material", path="q?/a.mat.json", data={"color": 1}),
        daemon.post("move-file", **{"from": OTHER, "to": "aux.scene.json"}),
        daemon.act("prefab", prefabAction="create", entityGuid="g-table", path="a*.prefab.json"),
        daemon.act("save-all", path="nul.scene.json"),
    ):
        assert any("Windows" in warning for warning in reply.ok()["warnings"]), reply
    assert daemon.mutate(add("Rug")).ok()["warnings"] == []


def test_a_file_can_be_renamed_in_case_alone(serve, root):
    # Makes this file system answer the daemon's probe as one that ignores case does.
    (root / ".EDITOR").mkdir()
    (root / ".EDITOR/.gitignore").touch()
    daemon = serve()
    for old, new in ((OAK, "Oak.mat.json"), (MAIN, "Main.scene.json")):
        assert daemon.post("move-file", **{"from": old, "to": new}).ok()["to"] == f"/{new}"
        assert {old, new} & {file.name for file in root.iterdir()} == {new}
    assert daemon.mutate(add("Rug")).ok()["scenePath"] == "/Main.scene.json"
    assert b"Rug" in daemon.read("Main.scene.json")
