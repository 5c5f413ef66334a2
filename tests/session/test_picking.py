"""The laws of proposals and of reverting, and what counts as being in the way."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.scene.validation import structure_faults
from editor_backend.session.picking import pick
from tests.scene.strategies import all_ops, files
from tests.session.desk import Desk
from tests.support import add, remove, set_trait

batches = st.lists(st.lists(all_ops, min_size=1, max_size=3), max_size=6)


def reparent(name, parent):
    return {"op": "reparentEntity", "entity": name, "parent": parent, "keepWorld": False}


@given(files, batches)
def test_accepting_on_an_unchanged_document_equals_editing_it(text, batches):
    direct, reviewed = Desk(text), Desk(text)
    for ops in batches:
        direct.edit(*ops)
    proposal = reviewed.propose(*batches)
    assert reviewed.text() == text
    assert proposal.scene_of(reviewed.document).document() == direct.document.scene.document()
    assert reviewed.accept(proposal) == []
    assert reviewed.text() == direct.text()


@given(files, batches, st.randoms())
def test_accepting_in_parts_equals_accepting_whole(text, batches, random):
    whole, parts = Desk(text), Desk(text)
    whole.accept(whole.propose(*batches))
    proposal = parts.propose(*batches)
    while keys := proposal.overlay(parts.document).change.keys:
        assert parts.accept(proposal, [random.choice(keys)]) == []
        assert not list(structure_faults(parts.document.scene))
    assert parts.text() == whole.text()


@given(files, batches)
def test_undoing_all_of_a_proposal_leaves_nothing_and_redo_brings_it_back(text, batches):
    desk = Desk(text)
    proposal = desk.propose(*batches)
    proposed = proposal.scene_of(desk.document).document()
    for redo, expected in ((False, desk.document.scene.document()), (True, proposed)):
        while proposal.history.stack(redo):
            proposal.step(desk.session.tick(), redo)
        assert proposal.scene_of(desk.document).document() == expected
        assert redo or not proposal.changing()


@given(files, batches)
def test_reverting_the_newest_entry_equals_undo(text, batches):
    undone, reverted = Desk(text), Desk(text)
    for ops in batches:
        undone.edit(*ops)
        reverted.edit(*ops)
    if reverted.document.history.undo:
        undone.step()
        assert reverted.revert(reverted.document.history.undo[-1], guard_references=True) == []
    assert reverted.text() == undone.text()


@given(files, batches, batches, batches, st.booleans(), st.randoms())
def test_no_mix_makes_an_orphan_a_cycle_or_a_duplicate(text, first, later, more, overwrite, random):
    desk = Desk(text)
    proposal = desk.propose(*first)
    for ops in later:
        desk.edit(*ops)
    for ops in more:
        desk.edit_in(proposal, *ops)
    assert not list(structure_faults(proposal.scene_of(desk.document)))
    keys = proposal.overlay(desk.document).change.keys
    desk.accept(proposal, random.sample(keys, len(keys) // 2), overwrite=overwrite)
    assert not list(structure_faults(desk.document.scene))
    desk.accept(proposal, overwrite=overwrite)
    for entry in random.sample(desk.document.history.undo, len(desk.document.history.undo)):
        assert not list(structure_faults(desk.document.scene))
        desk.revert(entry, overwrite=overwrite)
    assert not list(structure_faults(desk.document.scene))


def test_a_revert_keeps_later_work_on_other_fields():
    desk = Desk()
    entry = desk.edit(set_trait("Table", x=5))
    desk.edit(set_trait("Table", y=7))
    assert desk.revert(entry) == []
    assert desk.traits("Table")["Transform"] == {"x": 1, "y": 7}


def test_reverting_an_instances_first_override_keeps_a_later_one():
    desk = Desk()
    desk.edit({"op": "instantiatePrefab", "prefab": "p-lamp"})
    entry = desk.edit(set_trait("Lamp", x=5))
    desk.edit(set_trait("Lamp", y=7))
    assert desk.revert(entry) == []
    root = {"EntityAttributes": {"name": "Lamp"}, "Transform": {"y": 7}}
    assert desk.document.data()["entities"][-1]["overrides"] == {"1": root}


@pytest.mark.parametrize(
    ("first", "later", "reason"),
    [
        ([set_trait("Table", x=5)], [set_trait("Table", x=6)], "changed since"),
        ([set_trait("Chair", x=5)], [remove("Chair")], "removed since"),
        ([add("Rug")], [add("Mat", "Rug")], "is under it"),
        ([add("Rug")], [set_trait("Sun", "Follow", target="g-rug")], "refers to it"),
        ([remove("Chair")], [remove("Table")], "parent was removed"),
        ([remove("Chair")], [add("Chair")], "has its GUID"),
        ([reparent("Chair", None)], [reparent("Table", "Chair")], "is under it now"),
    ],
)
def test_work_that_builds_on_an_entry_is_in_the_way_and_stays(first, later, reason):
    desk = Desk()
    entry = desk.edit(*first)
    desk.edit(*later)
    before = desk.text()
    (conflict,) = desk.revert(entry, guard_references=True)
    assert reason in conflict.reason and desk.text() == before


def test_a_conflict_outlasts_edits_of_other_fields_and_ends_with_an_edit_of_its_own():
    desk = Desk()
    proposal = desk.propose([set_trait("Table", x=5)])
    overlay = proposal.overlay(desk.document)
    desk.edit(set_trait("Table", x=6, y=6))
    desk.edit_in(proposal, set_trait("Table", y=0.5))
    conflicts = pick(desk.document.scene, overlay.change).conflicts
    assert [conflict.pointer[-1] for conflict in conflicts] == ["x"]
    assert desk.traits("Table", overlay.scene)["Transform"] == {"x": 5, "y": 0.5}
    desk.edit_in(proposal, set_trait("Table", x=1))
    assert desk.accept(proposal) == [] and desk.traits("Table")["Transform"] == {"x": 1, "y": 0.5}
