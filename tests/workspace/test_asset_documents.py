"""An asset is a document too: patched live, undone, merged and recovered."""

import pytest

from tests.support import OAK, SMOKE, add, eventually, write
from tests.watching import watching


def patch(daemon, path=OAK, **fields):
    return daemon.act("asset-patch", path=path, patch=fields)


def test_a_patch_is_live_parked_validated_and_undoable(manual):
    original = manual.read(OAK)
    with watching(manual) as watcher:
        assert not patch(manual, color="#802020", roughness=0.5).ok()["saved"]
        assert watcher.next_of("asset")["data"]["color"] == 0x802020
    row = manual.documents()[f"/{OAK}"]
    assert (row["type"], row["unsavedChanges"], manual.read(OAK)) == ("material", True, original)
    patch(manual, roughness="very").refused("invalid_asset")
    assert "GUID" in patch(manual, texture="textures/oak.png").refused("invalid_asset")["error"]
    patch(manual, path="none.mat.json", color=1).refused("not_found")
    patch(manual, roughness=None).ok()
    patch(manual, id=None)
    assert manual.asset(OAK) == {"id": "a-oak", "color": 0x802020}
    manual.act("save-all").ok()
    assert f"/{OAK}" not in manual.documents()
    manual.mutate(add("Rug")).ok()
    while manual.act("undo", scenePath=OAK, save=True).ok()["did"]:
        pass
    assert manual.read(OAK) == original and "Rug" in manual.rows()


def test_a_patch_merges_objects_and_replaces_lists(daemon):
    write(daemon.root / SMOKE, {"id": "a-smoke", "extra": {"a": 1, "b": [1, 2], "c": 3}})
    assert patch(daemon, SMOKE, extra={"b": [3], "c": None, "d": {"e": None}}).ok()["saved"]
    assert daemon.stored(SMOKE)["extra"] == {"a": 1, "b": [3], "d": {}}


@pytest.mark.parametrize("keep", ["live", "disk"])
def test_an_outside_change_merges_key_by_key_with_conflicts(manual, keep):
    patch(manual, color=1, roughness=0.5).ok()
    write(manual.root / OAK, {"id": "a-oak", "color": 2, "metalness": 1})
    (row,) = eventually(lambda: manual.documents()[f"/{OAK}"]["conflicts"])
    assert (row["pointer"], row["base"], row["live"], row["disk"]) == ("/color", 0x996633, 1, 2)
    assert not manual.crash_and_restart().act("save-all")["saved"]
    assert manual.stored(OAK)["color"] == 2
    assert manual.act("resolve-conflicts", keep=keep, scenePath=OAK).ok()["resolved"] == 1
    manual.act("save-all").ok()
    color = {"live": 1, "disk": 2}[keep]
    assert manual.stored(OAK) == {"id": "a-oak", "color": color, "metalness": 1, "roughness": 0.5}


def test_a_save_never_overwrites_a_change_that_no_event_has_told_of(manual):
    for n in range(10):
        patch(manual, color=n).ok()
        write(manual.root / OAK, manual.stored(OAK) | {"name": f"n{n}"})
        manual.act("save-all").ok()
        assert manual.stored(OAK) == {"id": "a-oak", "color": n, "name": f"n{n}"}


def test_moving_an_asset_keeps_its_history(daemon):
    original = daemon.read(OAK)
    patch(daemon, color=1).ok()
    daemon.post("move-file", **{"from": OAK, "to": "wood/oak.mat.json"}).ok()
    assert daemon.crash_and_restart().act("undo", force=True).ok()["saved"]
    assert daemon.read("wood/oak.mat.json") == original and not (daemon.root / OAK).exists()


def test_without_a_renderer_a_patch_is_written(serve):
    daemon = serve("--headless")
    assert patch(daemon, color=1).ok()["route"] == "file" and daemon.stored(OAK)["color"] == 1
