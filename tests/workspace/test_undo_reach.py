"""Undo takes back what its caller did: past outside changes, and on the file route."""

import pytest

from tests.support import LAMP, MAIN, OAK, OTHER, add, by_guid, cube, remove, set_trait, write
from tests.workspace.test_own_work import names, overridden_lamp


def pull(daemon, name, **table):
    document = daemon.stored()
    document["entities"][5]["traits"]["Transform"] |= table
    document["entities"].append(cube(name))
    write(daemon.root / MAIN, document)
    return daemon.history()[0]["entry"]


def test_undo_passes_over_outside_changes_and_keeps_them(daemon):
    daemon.mutate(add("Rug")).ok()
    daemon.mutate(set_trait("Table", x=5)).ok()
    first, _ = pull(daemon, "One", z=1), pull(daemon, "Two")
    assert daemon.state()["undo"]["undoLabel"] == "Set Transform of Table"
    assert daemon.act("undo").ok()["saved"]
    assert by_guid(daemon.stored())["g-table"]["Transform"] == {"x": 1, "y": 0.5, "z": 1}
    daemon.crash_and_restart()
    assert [daemon.act("undo").ok()["did"] for _ in range(2)] == [True, False]
    assert names(daemon.stored())[7:] == ["One", "Two"]
    assert [daemon.act("redo").ok()["did"] for _ in range(3)] == [True, True, False]
    daemon.act("revert-edit", entry=first, force=True).ok()
    assert names(daemon.stored())[7:] == ["Rug", "Two"]
    assert daemon.transform("Table") == {"x": 5, "y": 0.5}


def test_a_field_that_an_outside_change_set_later_keeps_that_value(daemon):
    daemon.mutate(set_trait("Table", x=5, y=5)).ok()
    pull(daemon, "One", x=6)
    assert "keep their later values" in daemon.act("undo").ok()["warnings"][0]
    assert daemon.transform("Table") == {"x": 6, "y": 0.5}


def test_an_asset_keeps_its_history_through_an_outside_change(daemon, root):
    daemon.act("asset-patch", path=OAK, patch={"color": 1}).ok()
    write(root / OAK, daemon.stored(OAK) | {"name": "Theirs"})
    assert daemon.act("undo").ok()["did"]
    assert daemon.stored(OAK) == {"id": "a-oak", "color": 0x996633, "name": "Theirs"}


@pytest.mark.parametrize("flags", [(), ("--headless",)])
@pytest.mark.parametrize("where", [{}, {"scenePath": OTHER}])
def test_file_route_edits_can_be_undone_and_redone(serve, flags, where):
    daemon = serve(*flags)
    daemon.mutate(add("Rug")).ok()
    main, versions = daemon.read(), [daemon.read(OTHER)]
    for op in (add("Barrel"), remove("Crate")):
        assert daemon.mutate(op, scenePath=OTHER).ok()["route"] == "file"
        versions.append(daemon.read(OTHER))
    daemon.crash_and_restart()
    for action, version in [("undo", 1), ("undo", 0), ("redo", 1), ("redo", 2)]:
        reply = daemon.act(action, **where).ok()
        assert (reply["route"], reply["saved"], reply["scenePath"]) == ("file", True, f"/{OTHER}")
        assert (daemon.read(), daemon.read(OTHER)) == (main, versions[version])


def test_a_file_route_edit_can_be_reverted_or_undone_once_the_scene_is_open(daemon):
    entry = daemon.mutate(add("Barrel"), scenePath=OTHER).ok()["entry"]
    daemon.mutate(add("Sack"), scenePath=OTHER).ok()
    assert daemon.act("revert-edit", entry=entry).ok()["route"] == "file"
    assert names(daemon.stored(OTHER)) == ["Crate", "Sack"]
    daemon.act("open-document", path=OTHER).ok()
    assert f"/{OTHER}" in daemon.act("undo").refused("invalid_request")["error"]
    assert daemon.act("undo", scenePath=OTHER).ok()["route"] == "live"
    assert names(daemon.stored(OTHER)) == ["Crate", "Barrel", "Sack"]


def test_a_failed_file_route_undo_changes_nothing(daemon, root):
    daemon.mutate(add("Barrel"), scenePath=OTHER).ok()
    (root / OTHER).chmod(0o444)
    daemon.act("undo").refused("save_failed")
    (root / OTHER).chmod(0o644)
    assert daemon.act("undo").ok()["did"] and names(daemon.stored(OTHER)) == ["Crate"]


def test_an_apply_can_be_undone_after_its_prefab_was_edited(daemon):
    original = daemon.read()
    daemon.act("prefab", **overridden_lamp(daemon)).ok()
    daemon.mutate(set_trait("Bulb", y=3), scenePath=LAMP).ok()
    assert daemon.act("undo", scenePath=MAIN).ok()["saved"]
    bulb = daemon.stored(LAMP)["entities"][1]["traits"]
    assert bulb["Transform"] == {"y": 3} and "color" not in bulb["Renderable3DPrimitive"]
    assert b'"color": 255' in daemon.read()
    daemon.mutate(set_trait("Bulb", y=4), scenePath=LAMP).ok()
    daemon.act("redo", scenePath=MAIN).refused("merge_conflict")
    while daemon.act("undo", scenePath=MAIN).ok()["did"]:
        pass
    assert daemon.read() == original
