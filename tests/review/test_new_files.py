"""Materials, effects and prefabs that a proposal makes have no file until it is accepted."""

import json

import pytest

from tests.support import MAIN, OTHER, add, project_files, set_trait, write

SHAPE, TEAK, STOOL = "Renderable3DPrimitive", "mats/teak.mat.json", "stool.prefab.json"
IN = {"proposal": "idea"}


def furnish(daemon):
    """A new material, a new prefab that uses it, and two instances. Returns the material's GUID."""
    daemon.act("propose", name="idea").ok()
    teak = daemon.post("create-asset", type="material", path=TEAK, **IN).ok()["guid"]
    daemon.act("asset-patch", path=TEAK, patch={"roughness": 0.25}, **IN).ok()
    parts = add("Stool"), add("Seat", "Stool", **{SHAPE: {"material": teak}}), add("Rug")
    daemon.mutate(*parts, **IN).ok()
    daemon.act("prefab", prefabAction="create", entityGuid="g-stool", path=STOOL, **IN).ok()
    daemon.mutate({"op": "instantiatePrefab", "prefab": STOOL, "name": "Spare"}, **IN).ok()
    return teak


def listed(daemon, **query):
    return {row["path"][1:] for row in daemon.get("scan-assets", **query).ok()["assets"]}


def seats(daemon, **query):
    rows = daemon.get("scene-state", name="Seat", members=1, **query).ok()["entities"]
    return [row["traits"][SHAPE]["material"] for row in rows]


def accept(daemon, **params):
    return daemon.act("accept-proposal", name="idea", **params)


def test_they_are_used_inside_the_proposal_and_nobody_else_sees_them(daemon):
    before, faults = project_files(daemon.root), daemon.get("validate-scene")["warnings"]
    teak = furnish(daemon)
    daemon.mutate(set_trait("Seat", y=0.5), scenePath=STOOL, **IN).ok()
    for _ in ("as made", "after a kill"):
        assert seats(daemon, **IN) == [teak, teak]
        assert daemon.asset(teak, **IN)["roughness"] == 0.25
        assert listed(daemon, **IN) - listed(daemon) == {TEAK, STOOL}
        assert daemon.get("validate-scene", **IN)["warnings"] == faults
        daemon.get("asset-def", path=TEAK).refused("not_found")
        daemon.act("prefab", prefabAction="instantiate", path=STOOL).refused("not_found")
        assert (project_files(daemon.root), daemon.state()["unsavedChanges"]) == (before, False)
        daemon.crash_and_restart()
    diff = daemon.get("diff", rows=1, **IN).ok()
    files = [*diff["diff"]["assets"], *diff["documents"]]
    assert [row["path"][1:] for row in files if row["added"]] == [TEAK, STOOL]
    assert daemon.proposals()["idea"]["conflicts"] == 0
    daemon.post("create-asset", type="material", path=TEAK, **IN).refused("already_exists")
    daemon.act("reject-proposal", name="idea").ok()
    daemon.act("save-all").ok()
    assert project_files(daemon.root) == before


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_accept_undo_and_redo_bring_and_take_the_files_through_kills(serve, mode):
    daemon = serve("--mode", mode)
    before, teak = project_files(daemon.root), furnish(daemon)
    prefab, accepted = daemon.asset(STOOL, **IN), None
    for action in ("accept", "undo", "redo", "undo", "accept"):
        files = project_files(daemon.root)
        reply = (accept(daemon) if action == "accept" else daemon.act(action)).ok()
        assert (reply["saved"], reply["warnings"]) == (mode == "auto", []), action
        daemon.crash_and_restart()
        assert (TEAK in listed(daemon)) == (action != "undo")
        assert seats(daemon) == ([] if action == "undo" else [teak, teak])
        if mode == "manual":
            assert project_files(daemon.root) == files
            daemon.act("save-all").ok()
        assert not daemon.state()["unsavedChanges"]
        if action == "undo":
            assert project_files(daemon.root) == before
            assert (list(daemon.documents()), seats(daemon, **IN)) == ([f"/{MAIN}"], [teak, teak])
        else:
            assert project_files(daemon.root) == (
                accepted := accepted or project_files(daemon.root)
            )
            assert (daemon.stored(TEAK)["id"], daemon.stored(STOOL)) == (teak, prefab)


def test_a_part_brings_the_files_that_it_uses_and_no_others(daemon):
    before, teak = project_files(daemon.root), furnish(daemon)
    accept(daemon, entities=["g-rug"]).ok()
    assert project_files(daemon.root).keys() == before.keys()
    daemon.post("create-asset", type="particle", path="fog.particle.json", **IN).ok()
    accept(daemon, entities=["g-stool"]).ok()
    assert project_files(daemon.root).keys() - before.keys() == {TEAK, STOOL}
    assert (seats(daemon), seats(daemon, **IN)) == ([teak], [teak, teak])


def test_undo_inside_the_proposal_takes_a_new_file_back(daemon):
    daemon.act("propose", name="idea").ok()
    daemon.post("asset-write", type="material", path=TEAK, data={"color": "#ff0000"}, **IN).ok()
    assert daemon.history(**IN)[0]["summary"] == "Added teak.mat.json"
    daemon.act("undo", **IN).ok()
    assert TEAK not in listed(daemon, **IN)
    daemon.act("redo", **IN).ok()
    accept(daemon).ok()
    assert daemon.stored(TEAK)["color"] == 0xFF0000


@pytest.mark.parametrize("when", ["before the accept", "before the save", "before the redo"])
def test_a_file_that_takes_the_path_meanwhile_stays(manual, when):
    teak, theirs = furnish(manual), {"id": "a-theirs", "color": 5}
    if when != "before the accept":
        accept(manual).ok()
    if when == "before the redo":
        manual.act("undo").ok()
    write(manual.root / TEAK, theirs)
    if when == "before the accept":
        assert (manual.asset(TEAK, **IN)["id"], manual.asset(TEAK)) == (teak, theirs)
        manual.mutate(set_trait("Rug", SHAPE, material="a-theirs"), **IN).ok()
    if when != "before the save":
        reply = accept(manual) if when == "before the accept" else manual.act("redo")
        assert "/mats/teak-2.mat.json" in reply.ok()["warnings"][-1]
    manual.act("save-all").ok()
    assert (manual.stored(TEAK), manual.stored("mats/teak-2.mat.json")["id"]) == (theirs, teak)


def test_a_file_stays_while_it_is_used_or_has_been_changed(daemon):
    teak = furnish(daemon)
    entry = accept(daemon).ok()["entry"]
    accepted = project_files(daemon.root)
    daemon.mutate(set_trait("g-crate", SHAPE, material=teak), scenePath=OTHER).ok()
    assert OTHER in daemon.act("undo", scenePath=MAIN).refused("in_use")["error"]
    daemon.act("undo", scenePath=OTHER).ok()

    write(daemon.root / TEAK, daemon.stored(TEAK) | {"metalness": 0.5})
    daemon.act("undo", scenePath=MAIN).refused("merge_conflict")
    daemon.act("revert-edit", entry=entry, onConflict="skip").refused("merge_conflict")
    write(daemon.root / TEAK, accepted[TEAK])
    daemon.act("revert-edit", entry=entry).ok()
    assert not {TEAK, STOOL} & project_files(daemon.root).keys()
    daemon.act("undo").ok()
    assert project_files(daemon.root) == accepted


def test_a_saved_edit_that_uses_an_unsaved_new_file_takes_that_along(daemon):
    teak, before = furnish(daemon), project_files(daemon.root)
    accept(daemon, source="human").ok()
    assert not daemon.act("asset-patch", path=TEAK, patch={"metalness": 1}).ok()["saved"]
    assert daemon.mutate(set_trait("Table", x=9)).ok()["saved"]
    assert project_files(daemon.root).keys() == before.keys()
    assert daemon.mutate({"op": "instantiatePrefab", "prefab": STOOL, "name": "Mine"}).ok()["saved"]
    assert daemon.stored(TEAK)["id"] == teak and daemon.stored(STOOL)["entities"]
    assert "Rug" not in daemon.read().decode()


@pytest.mark.parametrize("removing", [False, True])
def test_a_crash_between_the_save_and_the_log_loses_and_repeats_nothing(manual, removing):
    furnish(manual)
    accept(manual).ok()
    text = json.dumps(manual.asset(TEAK), indent=2) + "\n"
    if removing:
        manual.act("save-all").ok()
        manual.act("undo").ok()
    manual.kill()
    (manual.root / TEAK).unlink() if removing else write(manual.root / TEAK, text.encode())
    manual.start()
    assert manual.state()["dirtyAssetPaths"] == []
    manual.act("save-all").ok()
    assert [path for path in project_files(manual.root) if "teak" in path] == (
        [] if removing else [TEAK]
    )


def test_a_proposed_thing_can_be_selected_and_reads_as_the_persons_selection(daemon):
    furnish(daemon)
    daemon.act("set-selection", guid="g-rug", source="human", **IN).ok()
    state = daemon.get("editor-state", **IN).ok()
    assert (state["selection"], state["selectedBy"]["source"]) == (["g-rug"], "human")
    assert daemon.state()["selection"] == []
