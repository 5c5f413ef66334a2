"""An automatic save writes the caller's own work, and nobody else's."""

import subprocess

import pytest

from tests.support import LAMP, MAIN, OAK, add, by_guid, eventually, remove, set_trait, write

PERSON = {"source": "human"}


def names(document):
    return [entity["name"] for entity in document["entities"]]


def test_an_agents_edit_leaves_a_persons_deletion_unsaved(daemon):
    stored = names(daemon.stored())
    daemon.mutate(remove("Site"), **PERSON).ok()
    reply = daemon.mutate(add("Cube")).ok()
    assert reply["saved"] and reply["unsavedChanges"] and reply["warnings"] == []
    assert names(daemon.stored()) == [*stored, "Cube"]
    daemon.crash_and_restart()
    assert list(daemon.rows()) == ["Sun", "Cube"]
    assert daemon.act("undo").ok()["saved"] and names(daemon.stored()) == stored
    daemon.mutate(add("Ball"), save=True).ok()
    assert names(daemon.stored()) == ["Sun", "Ball"] and not daemon.state()["unsavedChanges"]


def test_only_the_callers_fields_of_a_shared_entity_or_asset_are_written(daemon):
    daemon.mutate(set_trait("Table", x=5), **PERSON).ok()
    daemon.act("asset-patch", path=OAK, patch={"color": 1}, **PERSON).ok()
    assert daemon.mutate(set_trait("Table", z=2)).ok()["saved"]
    assert daemon.act("asset-patch", path=OAK, patch={"roughness": 0.5}).ok()["saved"]
    for _ in range(2):
        assert by_guid(daemon.stored())["g-table"]["Transform"] == {"x": 1, "y": 0.5, "z": 2}
        assert daemon.stored(OAK) == {"id": "a-oak", "color": 0x996633, "roughness": 0.5}
        assert daemon.transform("Table") == {"x": 5, "y": 0.5, "z": 2}
        daemon.crash_and_restart()
    daemon.act("save-all").ok()
    assert daemon.stored() == daemon.document() and daemon.stored(OAK)["color"] == 1


@pytest.mark.parametrize(
    "op",
    [
        add("Cup", "Shelf"),
        set_trait("Shelf", x=1),
        set_trait("Chair", "Links", to="g-shelf"),
        set_trait("Table", x=5),
        remove("Kitchen"),
    ],
)
def test_work_that_rests_on_someone_elses_is_not_saved_and_says_why(daemon, op):
    original = daemon.read()
    daemon.mutate(add("Shelf"), set_trait("Table", x=5), **PERSON).ok()
    reply = daemon.mutate(op).ok()
    assert not reply["saved"] and "Someone else has unsaved work" in " ".join(reply["warnings"])
    assert daemon.read() == original
    assert daemon.mutate(add("Apart")).ok()["saved"]
    assert names(daemon.stored())[6:] == ["Chair", "Apart"] and b"g-shelf" not in daemon.read()


def test_a_callers_earlier_edits_go_along_and_another_agents_do_not(daemon):
    daemon.mutate(add("Mine"), actor="ann", save=False).ok()
    daemon.mutate(add("Theirs"), actor="bob", save=False).ok()
    daemon.mutate(add("Now"), actor="ann").ok()
    assert names(daemon.stored())[7:] == ["Mine", "Now"]
    daemon.mutate(add("Typed"), actor="cli", autoSave=True, **PERSON).ok()
    assert names(daemon.stored())[7:] == ["Mine", "Now", "Typed"]


def test_restoring_a_checkpoint_does_not_save_what_a_person_left_unsaved_in_it(daemon):
    original = daemon.read()
    daemon.mutate(remove("Chair"), **PERSON).ok()
    daemon.act("checkpoint", name="before").ok()
    daemon.mutate(add("Try")).ok()
    assert daemon.act("restore-checkpoint", name="before").ok()["saved"]
    assert daemon.read() == original


def git(root, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], cwd=root, check=True, capture_output=True)


@pytest.mark.parametrize("restarting", [False, True])
def test_states_that_git_passes_through_leave_unsaved_edits_as_they_were(manual, root, restarting):
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "House")
    manual.mutate(add("Draft"), set_trait("Table", x=2), save=True).ok()
    manual.mutate(remove("Draft"), set_trait("Table", x=1)).ok()
    git(root, "stash")
    assert not manual.state()["unsavedChanges"]
    if restarting:
        manual.crash_and_restart()
    passing = manual.stored()
    passing["entities"][5]["traits"]["Transform"] |= {"x": 3, "z": 3}
    write(root / MAIN, passing)
    assert manual.state()["conflictCount"] == 1
    git(root, "checkout", MAIN)
    git(root, "stash", "pop")
    state = manual.state()
    assert state["unsavedChanges"] and not state["conflicts"]
    assert "Draft" not in manual.rows() and manual.transform("Table") == {"x": 1, "y": 0.5}


def test_an_edit_that_the_file_has_too_is_settled_by_saving(manual, root):
    original = manual.read()
    manual.mutate(set_trait("Table", x=2)).ok()
    write(root / MAIN, manual.document())
    manual.act("save-all").ok()
    write(root / MAIN, original)
    assert manual.transform("Table")["x"] == 1 and not manual.state()["unsavedChanges"]


def overridden_lamp(daemon):
    guid = daemon.act("prefab", prefabAction="instantiate", path=LAMP).ok()["guid"]
    bulb = {"instance": guid, "member": "Bulb"}
    daemon.mutate(set_trait(bulb, "Renderable3DPrimitive", color=255)).ok()
    return {"prefabAction": "apply", "entityGuid": guid}


def test_the_two_parts_of_an_apply_are_saved_together_or_not_at_all(daemon, root):
    applying = overridden_lamp(daemon)
    files = daemon.read(), daemon.read(LAMP)
    (root / LAMP).chmod(0o444)
    daemon.act("prefab", **applying).refused("save_failed", applied=True)
    daemon.crash_and_restart()
    daemon.mutate(add("Later")).refused("save_failed", applied=True)
    daemon.act("save-all").refused("save_failed")
    assert (daemon.read(), daemon.read(LAMP)) == files
    (root / LAMP).chmod(0o644)
    saved = daemon.act("save-all", scenePath=MAIN).ok()["documents"]["saved"]
    assert sorted(saved) == [f"/{LAMP}", f"/{MAIN}"]
    assert b"255" in daemon.read(LAMP) and b'"color": 255' not in daemon.read()


def test_a_prefab_that_apply_opened_is_not_planted_on_another_branch(daemon, root):
    daemon.act("prefab", **overridden_lamp(daemon)).ok()
    (root / LAMP).unlink()
    eventually(lambda: daemon.documents()[f"/{LAMP}"]["missing"])
    assert not daemon.state()["unsavedChanges"]
    daemon.act("save-all").ok()
    assert not (root / LAMP).exists()
