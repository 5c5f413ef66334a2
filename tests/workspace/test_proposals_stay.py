"""Proposed work is never lost, stays with its document, and is accepted only as it was seen."""

import pytest

from tests.support import MAIN, OTHER, add, cube, scene, set_trait, write
from tests.workspace.test_own_work import git, names


def propose(daemon, name, *ops, **where):
    daemon.act("propose", name=name, **where).ok()
    daemon.mutate(*ops, proposal=name).ok()


def test_undoing_an_accept_proposes_it_again_and_redo_takes_it_again(daemon):
    propose(daemon, "Warm", set_trait("Sun", "Light", color=1), add("Candle"))
    propose(daemon, "Cool", set_trait("Sun", "Light", color=2))
    diff = daemon.get("diff", proposal="Warm")["diff"]
    daemon.act("accept-proposal", name="Warm").ok()
    daemon.crash_and_restart()
    assert daemon.act("undo").ok()["proposedAgain"] == "Warm"
    assert daemon.get("diff", proposal="Warm")["diff"] == diff
    daemon.act("redo").ok()
    assert list(daemon.proposals()) == ["Cool"] and "Candle" in daemon.rows()
    daemon.act("undo").ok()
    daemon.act("accept-proposal", name="Cool").ok()
    daemon.crash_and_restart()
    assert daemon.proposals()["Warm"]["conflicts"] == 1
    daemon.act("accept-proposal", name="Warm", onConflict="overwrite").ok()
    assert daemon.rows()["Sun"]["traits"]["Light"]["color"] == 1 and "Candle" in daemon.rows()


def test_an_undone_part_joins_the_rest_and_later_edits_outlast_a_redo(daemon):
    propose(daemon, "Two", add("A"), add("B"))
    daemon.act("accept-proposal", name="Two", entities=["g-a"]).ok()
    daemon.act("undo").ok()
    assert daemon.proposals()["Two"]["counts"]["added"] == 2
    daemon.mutate(set_trait("A", x=1), proposal="Two").ok()
    daemon.act("redo").ok()
    daemon.act("accept-proposal", name="Two").ok()
    assert names(daemon.stored())[7:] == ["A", "B"] and daemon.transform("A") == {"x": 1}


def test_only_the_revision_that_was_seen_is_accepted(daemon):
    propose(daemon, "Rug", add("Rug"))
    seen = daemon.proposals()["Rug"]["revision"]
    daemon.mutate(add("Unseen"), proposal="Rug").ok()
    daemon.act("accept-proposal", name="Rug", expectedProposal=seen).refused("revision_conflict")
    seen = daemon.proposals()["Rug"]["revision"]
    daemon.mutate(add("Elsewhere")).ok()
    daemon.act("accept-proposal", name="Rug", expectedProposal=seen).ok()


def test_rejected_proposals_of_one_name_each_come_back(daemon):
    for name in ("First", "Second"):
        propose(daemon, "Idea", add(name))
        daemon.act("reject-proposal", name="Idea").ok()
    restored = [daemon.act("restore-proposal", name="Idea").ok()["name"] for _ in range(2)]
    assert restored == ["Idea", "Idea (2)"]
    assert "Second" in daemon.rows(proposal="Idea") and "First" in daemon.rows(proposal="Idea (2)")


def test_a_rejected_proposal_outlasts_another_file_at_its_path(daemon, root):
    propose(daemon, "Barrel", add("Barrel"), scenePath=OTHER)
    daemon.act("reject-proposal", name="Barrel").ok()
    original = daemon.read(OTHER)
    daemon.post("delete-asset", path=OTHER).ok()
    daemon.post("create-asset", type="scene", path="third.scene.json").ok()
    daemon.post("move-file", **{"from": "third.scene.json", "to": OTHER}).ok()
    daemon.crash_and_restart().act("restore-proposal", name="Barrel").ok()
    daemon.act("accept-proposal", name="Barrel").refused("merge_conflict")
    write(root / "back.scene.json", original)
    daemon.act("accept-proposal", name="Barrel").ok()
    assert names(daemon.stored("back.scene.json")) == ["Crate", "Barrel"]
    assert b"Barrel" not in daemon.read(OTHER)


def test_a_proposal_stays_behind_at_a_save_as(daemon):
    propose(daemon, "Rug", add("Rug"), set_trait("Table", x=4))
    daemon.act("save-all", path="backup.scene.json").ok()
    assert daemon.crash_and_restart().proposals()["Rug"]["scenePath"] == f"/{MAIN}"
    assert daemon.act("undo", proposal="Rug")["did"] and daemon.act("redo", proposal="Rug")["did"]
    daemon.act("accept-proposal", name="Rug").ok()
    assert "Rug" in names(daemon.stored()) and b"Rug" not in daemon.read("backup.scene.json")


@pytest.mark.parametrize("path", [MAIN, OTHER])
def test_a_proposal_waits_while_another_scene_has_its_path(daemon, root, path):
    git(root, "init", "-b", "garden")
    first = daemon.stored(path)["entities"][-1]["name"]
    propose(daemon, "Rug", add("Rug"), set_trait(first, x=4), scenePath=path)
    assert daemon.proposals()["Rug"]["branch"] == "garden"
    original = daemon.read(path)
    write(root / path, scene(cube("Stranger"), id="s-stranger"))
    assert daemon.proposals()["Rug"]["conflicts"] == 1
    for choice in ({}, {"onConflict": "skip"}, {"onConflict": "overwrite"}):
        daemon.act("accept-proposal", name="Rug", **choice).refused("merge_conflict")
    state = daemon.crash_and_restart().state()
    assert not state["unsavedChanges"] and not state["unsavedScenes"]
    write(root / path, original)
    daemon.act("accept-proposal", name="Rug").ok()
    assert "Rug" in names(daemon.stored(path)) and daemon.transform(first, path=path)["x"] == 4


def test_a_proposal_on_a_missing_file_is_a_conflict_and_no_unsaved_work(daemon, root):
    propose(daemon, "Barrel", add("Barrel"), scenePath=OTHER)
    (root / OTHER).unlink()
    assert daemon.proposals()["Barrel"]["conflicts"] == 1 and not daemon.state()["unsavedScenes"]
    daemon.act("accept-proposal", name="Barrel").refused("merge_conflict")
    assert "Barrel" in daemon.proposals() and not (root / OTHER).exists()


def test_a_proposal_on_a_closed_untitled_scene_can_be_accepted(daemon):
    daemon.act("new-scene").ok()
    propose(daemon, "Rug", add("Rug", "Level"))
    daemon.act("close-document", path="").ok()
    daemon.act("accept-proposal", name="Rug").ok()
    assert "Rug" in daemon.rows(scenePath="") and list(daemon.documents()) == [None]


def test_accepting_or_reverting_nothing_is_refused(daemon):
    daemon.act("propose", name="Empty").ok()
    daemon.act("accept-proposal", name="Empty").refused("invalid_request")
    entry = daemon.mutate(add("Rug")).ok()["entry"]
    daemon.act("revert-edit", entry=entry, entities=[]).refused("invalid_request")
    daemon.act("revert-edit", entry=entry).ok()
    daemon.act("revert-edit", entry=entry).refused("invalid_request")
