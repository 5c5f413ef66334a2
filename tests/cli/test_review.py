"""A person reviews from the terminal: several documents, history, proposals and checkpoints."""

import json

from tests.projects import stored, write_scene
from tests.support import set_trait, write

TWO = "/levels/two.scene.json"


def heights(file):
    return {name: traits["Transform"].get("y") for name, traits in stored(file).items()}


def test_status_diff_undo_and_save_cover_every_document(root, editor, run):
    write(root / "oak.mat.json", {"id": "a-oak", "color": 0x996633})
    editor.set_mode("manual")
    editor.open_document(TWO)
    editor.mutate([set_trait("Cone", y=2)], scenePath=TWO)
    assert run("diff", "--exit-code", exits=1).stdout.splitlines() == [
        f"{TWO}: 1 changed",
        "  Cone moved from (0, 0, 0) to (0, 2, 0)",
        "    Transform.y: (unset) -> 2",
    ]
    assert f"Open      {TWO}, unsaved" in run("status").stdout
    editor.mutate([set_trait("Box", y=1)])
    editor.patch_asset("oak.mat.json", {"color": "#802020"})
    assert run("diff").stdout.count("    color: #996633 -> #802020\n") == 1
    assert "Cone" not in run("diff", "--scene", "main.scene.json").stdout

    run("undo", "--scene", TWO)
    assert "Cone" not in run("diff").stdout
    run("redo", "--scene", TWO)
    write_scene(root / TWO[1:], ["Box", "Cone"], Transform={"y": 3})
    failed = run("save", exits=1)
    assert TWO in failed.stderr and heights(root / "main.scene.json")["Box"] == 1
    assert f"live 2, disk 3 (--scene {TWO})" in run("status").stdout
    run("resolve", "--keep", "live", "--scene", TWO)
    assert run("save", "--scene", TWO).stdout == f"Saved {TWO}\n"
    assert heights(root / TWO[1:]) == {"Box": 3, "Cone": 2}


def test_one_entry_is_shown_and_reverted_and_later_work_stays(root, editor, run):
    assert run("history").stdout == "No edits.\n"
    editor.mutate([set_trait("Box", y=1), set_trait("Ball", y=1)])
    editor.mutate([set_trait("Ball", y=2)])
    newest, first = run("history").stdout.splitlines()
    assert "robot" in newest and "Ball" in newest and "Box" in first
    assert run("history", "-n", 1).stdout.endswith("and 1 older\n")
    entry = first.split()[0]
    assert int(entry) == list(editor.history())[-1].entry
    assert run("show", entry).stdout.count("Transform.y: (unset) -> 1") == 2

    refused = run("revert", entry, exits=1).stderr
    assert "! Ball" in refused and "--on-conflict skip" in refused
    assert "Skipped 1 conflict" in run("revert", entry, "--on-conflict", "skip").stdout
    assert heights(root / "main.scene.json") == {"Box": None, "Ball": 2}
    run("undo")
    assert run("revert", entry, "--only", "Box").stdout.endswith("(saved)\n")
    assert heights(root / "main.scene.json") == {"Box": None, "Ball": 2}
    assert "not_found" in run("show", 999, exits=1).stderr


def test_a_proposal_is_read_accepted_in_part_rejected_and_brought_back(root, editor, run):
    assert run("proposals").stdout == "No proposals.\n"
    editor.propose("Lift", description="Off the floor")
    editor.mutate([set_trait("Box", y=1), set_trait("Ball", y=1)], proposal="Lift")
    revision = editor.proposals().proposals[0].revision
    row = f"Lift  revision {revision}  /main.scene.json  robot  2 changed  Off the floor\n"
    assert run("proposals").stdout == row
    assert "Proposed  Lift" in run("status").stdout
    assert "Ball moved from (0, 0, 0) to (0, 1, 0)" in run("diff", "--proposal", "Lift").stdout

    assert "Still proposed: 1 change" in run("accept", "Lift", "--only", "Box").stdout
    run("reject", "Lift")
    assert editor.proposals().proposals == [] and "Lift" in run("proposals", "--rejected").stdout
    assert heights(root / "main.scene.json") == {"Box": 1, "Ball": None}
    run("reject", "--undo", "Lift")

    editor.mutate([set_trait("Ball", y=5)])
    assert "1 conflict" in run("proposals").stdout
    assert "live 5, wanted 1" in run("diff", "--proposal", "Lift").stdout
    assert json.loads(run("accept", "Lift", "--json", exits=1).stdout)["code"] == "merge_conflict"
    accepted = run("accept", "Lift", "--on-conflict", "overwrite").stdout
    assert accepted.startswith("Accepted Lift (saved)\n") and "Transform.y: 5 -> 1" in accepted
    assert heights(root / "main.scene.json") == {"Box": 1, "Ball": 1}


def test_a_name_that_two_changed_entities_share_is_not_guessed(editor, run):
    editor.propose("Twins")
    made = editor.mutate([{"op": "addEntity", "name": "Twin"}] * 2, proposal="Twins").created
    refused = run("accept", "Twins", "--only", "Twin", exits=1).stderr
    assert all(twin.guid in refused for twin in made)
    run("accept", "Twins", "--only", made[1].guid)
    assert [row.guid for row in editor.entities(name="Twin")] == [made[1].guid]


def test_only_takes_a_name_from_any_document_that_the_diff_lists(root, editor, run):
    editor.propose("Lift")
    editor.mutate([set_trait("Cone", y=1)], proposal="Lift", scenePath="levels/two.scene.json")
    run("accept", "Lift", "--only", "Cone")
    assert heights(root / "levels/two.scene.json") == {"Box": None, "Cone": 1}


def test_a_cleared_scene_comes_back_from_its_checkpoint(root, editor, run):
    name = editor.call("clear-scene", reason="A slip")["checkpoint"]
    assert name in run("checkpoint", "list").stdout
    assert "(saved)" in run("checkpoint", "restore", name).stdout
    assert list(stored(root / "main.scene.json")) == ["Box", "Ball"]
    run("checkpoint", "delete", name)
    assert run("checkpoint", "list").stdout == "No checkpoints.\n"


def test_a_checkpoint_needs_no_daemon_and_goes_back_into_its_own_scene(root, run):
    run("checkpoint", "add", "Before", "--scene", TWO)
    run("apply", "-", TWO, input=json.dumps(set_trait("Cone", y=4)))
    run("checkpoint", "restore", "Before")
    assert heights(root / TWO[1:]) == {"Box": None, "Cone": None}
    assert list(stored(root / "main.scene.json")) == ["Box", "Ball"]
    assert "not_found" in run("checkpoint", "restore", "Nope", exits=1).stderr
