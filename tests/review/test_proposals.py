"""A proposal is seen only by those who name it, until it is accepted."""

import pytest

from tests.support import (
    LAMP,
    MAIN,
    OAK,
    OTHER,
    add,
    cube,
    eventually,
    project_files,
    remove,
    scene,
    set_trait,
    write,
)
from tests.watching import watching

P = {"proposal": "cosy"}


@pytest.fixture
def proposing(daemon):
    daemon.act("propose", name="cosy", description="Warmer", actor="ann").ok()
    return daemon


def test_nothing_of_a_proposal_is_saved_or_seen_by_others(proposing):
    daemon = proposing
    files, live = project_files(daemon.root), daemon.document()
    daemon.act("propose", name="cosy", scenePath=OTHER).refused("already_exists")
    for reply in (
        daemon.mutate(add("Rug"), set_trait("Table", x=5), remove("Chair"), **P),
        daemon.act("create-entity", spec={"kind": "light"}, name="Spot", **P),
        daemon.act("asset-patch", path=OAK, patch={"color": 1}, **P),
        daemon.mutate(set_trait("Bulb", y=3), scenePath=LAMP, **P),
    ):
        assert (reply.ok()["saved"], reply["unsavedChanges"]) == (False, False)
    daemon.act("save-all").ok()
    assert (project_files(daemon.root), daemon.document(), daemon.history()) == (files, live, [])
    assert daemon.asset(OAK)["color"] != 1 == daemon.asset(OAK, **P)["color"]
    assert list(daemon.rows(**P))[5:] == ["Table", "Rug", "Spot"]
    assert daemon.get("validate-scene", **P).ok()["warnings"] == []
    row = daemon.proposals()["cosy"]
    assert (row["description"], row["scenePath"], row["actor"]) == ("Warmer", f"/{MAIN}", "ann")
    assert row["counts"] == {"added": 2, "removed": 1, "changed": 2, "assets": 1}

    wanted = daemon.document(**P)
    assert daemon.act("accept-proposal", name="cosy").ok()["saved"]
    assert daemon.stored() == wanted and daemon.stored(OAK)["color"] == 1
    assert daemon.stored(LAMP)["entities"][1]["traits"]["Transform"] == {"y": 3}
    assert not daemon.proposals() and len(daemon.history()) == 1
    assert daemon.crash_and_restart().act("undo").ok()["saved"]
    assert project_files(daemon.root) == files


def test_a_call_that_can_only_write_a_file_is_refused(proposing):
    files = project_files(proposing.root)
    for reply in (
        proposing.post("create-asset", path="a.scene.json", type="scene", **P),
        proposing.post("move-file", **{"from": OAK, "to": "b.mat.json"}, **P),
        proposing.post("delete-asset", path=OAK, **P),
        proposing.act("save-all", **P),
        proposing.act("load-scene", path=OTHER, **P),
        proposing.mutate(add("Rug"), proposal="nobody's"),
    ):
        assert reply.get("mutationApplied") is False, reply
    proposing.mutate(add("Rug"), save=True, **P)
    proposing.post("asset-write", path=OAK, type="material", data={"color": 1}, **P).ok()
    proposing.act("prefab", prefabAction="create", entityGuid="g-table", path=f"a{LAMP}", **P).ok()
    proposing.mutate({"op": "setBaseScene", "baseScene": "s-other"}, **P)
    proposing.act("clear-scene", reason="test", **P)
    assert project_files(proposing.root) == files and not proposing.state()["unsavedChanges"]


def test_it_lies_on_the_document_as_it_now_is_and_has_its_own_undo(proposing):
    daemon = proposing
    daemon.mutate(set_trait("Table", x=5), **P).ok()
    daemon.mutate(add("Rug"), **P).ok()
    daemon.mutate(set_trait("Table", z=7), add("Mat")).ok()
    assert daemon.transform("Table", **P) == {"x": 5, "y": 0.5, "z": 7}
    assert len({row["id"] for row in daemon.rows(**P).values()}) == 9
    for _ in range(2):
        assert daemon.act("undo", **P).ok()["did"]
    assert daemon.document(**P) == daemon.document() and not daemon.act("undo", **P)["did"]
    assert daemon.crash_and_restart().act("redo", **P).ok()["did"]
    (change,) = daemon.get("diff", **P).ok()["diff"]["changed"]
    assert (change["field"], change["before"], change["after"]) == ("x", 1, 5)


@pytest.mark.parametrize(("choice", "x"), [("skip", 6), ("overwrite", 5)])
def test_a_change_that_the_document_has_overtaken_conflicts(proposing, choice, x):
    daemon = proposing
    daemon.mutate(set_trait("Table", x=5), add("Rug"), **P).ok()
    daemon.mutate(set_trait("Table", x=6)).ok()
    daemon.mutate(set_trait("Table", z=2), **P).ok()  # which must not hide the conflict
    assert daemon.proposals()["cosy"]["conflicts"] == 1 == len(daemon.get("diff", **P)["conflicts"])
    (row,) = daemon.act("accept-proposal", name="cosy").refused("merge_conflict")["conflicts"]
    assert (row["base"], row["live"], row["wanted"]) == (1, 6, 5) and "Rug" not in daemon.rows()
    daemon.act("accept-proposal", name="cosy", onConflict=choice).ok()
    assert daemon.transform("Table") == {"x": x, "y": 0.5, "z": 2} and "Rug" in daemon.rows()


def test_removing_what_someone_has_since_built_on_conflicts(proposing):
    proposing.mutate(remove("Table"), **P).ok()
    proposing.mutate(add("Vase", "Table")).ok()
    proposing.act("accept-proposal", name="cosy").refused("merge_conflict")


def test_a_part_is_accepted_with_what_it_needs_and_the_rest_stays(proposing):
    daemon = proposing
    daemon.mutate(add("Shelf"), add("Book", "Shelf"), add("Rug"), **P).ok()
    daemon.act("asset-patch", path=OAK, patch={"color": 1}, **P).ok()
    assert daemon.act("accept-proposal", name="cosy", entities=["g-book"]).ok()["remaining"] == 2
    assert list(daemon.rows())[7:] == ["Shelf", "Book"] and daemon.stored(OAK)["color"] != 1
    daemon.act("accept-proposal", name="cosy", entities=[f"/{OAK}"]).ok()
    assert daemon.stored(OAK)["color"] == 1
    assert [row["name"] for row in daemon.get("diff", **P)["diff"]["added"]] == ["Rug"]


def test_accepting_follows_the_mode_and_the_wipe_guard(proposing):
    daemon, stored = proposing, proposing.read()
    daemon.mutate(remove("Site"), **P).ok()
    daemon.act("accept-proposal", name="cosy").refused("scene_wipe_blocked")
    assert daemon.proposals()["cosy"]["counts"]["removed"] == 6 and len(daemon.rows()) == 7
    reply = daemon.manual().act("accept-proposal", name="cosy", requestId="r").ok()
    assert (reply["saved"], reply["unsavedChanges"], daemon.read()) == (False, True, stored)
    assert daemon.act("accept-proposal", name="cosy", requestId="r").ok()["repeated"]


def test_it_survives_kills_saves_outside_changes_moves_and_closing(daemon):
    daemon.act("open-document", path=OTHER).ok()
    daemon.act("propose", name="cosy", scenePath=OTHER).ok()
    daemon.mutate(add("Box", "Crate"), set_trait("Crate", x=5), **P).ok()
    daemon.mutate(add("Bag"), scenePath=OTHER).ok()
    daemon.act("close-document", path=OTHER).ok()
    document = daemon.stored(OTHER)
    document["entities"].reverse()
    document["entities"][1]["traits"]["Transform"]["z"] = 3
    write(daemon.root / OTHER, document)
    daemon.post("move-file", **{"from": OTHER, "to": "moved.scene.json"}).ok()
    row = daemon.crash_and_restart().proposals()["cosy"]
    assert (row["scenePath"], row["conflicts"]) == ("/moved.scene.json", 0)
    assert daemon.transform("Crate", **P) == {"x": 5, "z": 3}
    assert daemon.act("accept-proposal", name="cosy").ok()["saved"]
    assert daemon.rows(path="moved.scene.json")["Box"]["parentGuid"] == "g-crate"
    assert b"Box" in daemon.read("moved.scene.json") and "Box" not in daemon.rows()


@pytest.mark.parametrize("way", ["branch", "clear"])
def test_it_still_fits_an_entity_that_left_and_came_back(proposing, way):
    daemon, stored = proposing, proposing.read()
    daemon.mutate(set_trait("Table", x=5), remove("Chair"), **P).ok()
    if way == "branch":
        write(daemon.root / MAIN, scene(cube("Elsewhere")))
        eventually(lambda: daemon.proposals()["cosy"]["conflicts"])
        write(daemon.root / MAIN, stored)
    else:
        name = daemon.act("clear-scene", reason="a new plan").ok()["checkpoint"]
        daemon.act("restore-checkpoint", name=name).ok()
    daemon.act("accept-proposal", name="cosy").ok()
    assert daemon.transform("Table")["x"] == 5 and "Chair" not in daemon.rows()


def test_calls_that_overlook_it_are_told_of_it(proposing):
    proposing.mutate(add("Mat")).ok()
    proposing.act("asset-patch", path=OAK, patch={"color": 1}, **P).ok()
    assert "cosy" in proposing.act("undo").refused("invalid_request")["error"]
    assert "cosy" in proposing.act("undo", force=True).ok()["warnings"][0]
    assert "cosy" in proposing.post("delete-asset", path=OAK).ok()["warnings"][0]


def test_a_rejected_proposal_does_not_hold_on_to_its_file(daemon):
    daemon.act("propose", name="cosy", scenePath=OTHER).ok()
    daemon.mutate(add("Box"), **P).ok()
    daemon.act("reject-proposal", name="cosy").ok()
    daemon.post("delete-asset", path=OTHER).ok()
    assert daemon.state()["unsavedScenes"] == []
    daemon.act("save-all", path=OTHER).ok()
    assert "Table" in daemon.crash_and_restart().rows(scenePath=OTHER)


def test_accepting_never_opens_a_second_untitled_scene(daemon):
    daemon.act("new-scene").ok()
    daemon.act("propose", name="cosy").ok()
    daemon.mutate(add("Box"), **P).ok()
    daemon.act("new-scene").ok()
    daemon.mutate(add("In use")).ok()
    daemon.act("accept-proposal", name="cosy").refused("already_exists")
    daemon.act("load-scene", path=MAIN, force=True).ok()
    daemon.act("accept-proposal", name="cosy").ok()
    assert "Box" in daemon.rows(scenePath="")


def test_the_last_twenty_rejected_can_be_brought_back(daemon):
    for n in range(22):
        daemon.act("propose", name=f"p{n}").ok()
        daemon.mutate(add(f"n{n}"), proposal=f"p{n}").ok()
        daemon.act("reject-proposal", name=f"p{n}").ok()
    assert len(daemon.crash_and_restart().get("proposals")["rejected"]) == 20
    daemon.act("restore-proposal", name="p1").refused("not_found")
    daemon.act("restore-proposal", name="p2").ok()
    assert "n2" in daemon.rows(proposal="p2")
    daemon.act("propose", name="p3").ok()
    daemon.mutate(add("Newer"), proposal="p3").ok()
    daemon.act("restore-proposal", name="p3")
    assert "Newer" in daemon.rows(proposal="p3")


def test_a_watcher_of_a_proposal_sees_both_sides_and_others_see_neither(proposing):
    daemon = proposing
    with watching(daemon, **P) as own, watching(daemon, review=1) as plain:
        daemon.mutate(add("Rug"), set_trait("Table", x=5), **P).ok()
        daemon.act("asset-patch", path=OAK, patch={"color": 1}, **P).ok()
        assert own.next_of("asset")["data"]["color"] == 1
        plain.next_of("review")
        daemon.mutate(add("Mat"), set_trait("Table", z=7)).ok()
        rows = own.until(lambda rows: {"Rug", "Mat"} <= rows.keys())
        assert rows["Table"]["traits"]["Transform"] == {"x": 5, "y": 0.5, "z": 7}
        assert "Rug" not in plain.until(lambda rows: "Mat" in rows)
        assert not any(message["type"] == "asset" for message in plain.seen)
        daemon.act("reject-proposal", name="cosy").ok()
        own.next_of("closed")


def test_a_dry_run_says_what_a_part_would_take_and_takes_nothing(daemon):
    daemon.act("propose", name="part").ok()
    daemon.mutate(add("Shelf"), add("Book", "Shelf"), add("Rug"), proposal="part").ok()
    daemon.act("checkpoint", name="bare").ok()
    trial = daemon.act("accept-proposal", name="part", entities=["g-book"], dryRun=True).ok()
    assert (trial["taken"], trial["remaining"]) == (["/main.scene.json", "g-shelf", "g-book"], 1)
    assert "Book" not in daemon.rows() and daemon.proposals()["part"]["counts"]["added"] == 3
    entry = daemon.act("accept-proposal", name="part").ok()["entry"]
    for action, which in (
        ("revert-edit", {"entry": entry}),
        ("restore-checkpoint", {"name": "bare"}),
    ):
        trial = daemon.act(action, entities=["g-shelf"], dryRun=True, **which).ok()
        assert trial["taken"][1:] == ["g-shelf", "g-book"] and "Book" in daemon.rows()
