"""The laws of review, over seeded random edits of a hierarchy and a material."""

import random
from itertools import count

import pytest

from tests.support import (
    MAIN,
    OAK,
    add,
    assert_sound,
    by_guid,
    project_files,
    remove,
    set_trait,
)
from tests.watching import watching

ROUNDS = 30


class Editor:
    """Makes edits that give the same result wherever they are sent."""

    def __init__(self, daemon, seed):
        self.daemon, self.random, self.numbers = daemon, random.Random(seed), count()

    def content(self, **where):
        document = self.daemon.document(**where)
        assert_sound(document)
        return by_guid(document), self.daemon.asset(OAK, **where)

    def call(self, guids):
        pick, value = self.random.choice, self.random.randrange(3)
        one, other, new = pick(guids), pick([*guids, None]), f"n{next(self.numbers)}"
        ops = [
            [add(new, other)],
            [add(new, other), {"op": "reparentEntity", "entity": one, "parent": new}],
            [{"op": "reparentEntity", "entity": one, "parent": other, "keepWorld": False}],
            [set_trait(one, **{pick("xyz"): value})],
            [set_trait(one, "Loot", gold=value, owner=other)],
            [{"op": "removeTrait", "entity": one, "trait": "Loot"}],
            [remove(one), add(new)],
        ]
        if self.random.random() < 0.15:
            patch = {pick(["roughness", "metalness"]): pick([None, 0, 1])}
            return "editor-action", {"action": "asset-patch", "path": OAK, "patch": patch}
        return "scene-mutate", {"ops": pick(ops)}

    def edit(self, most, **where):
        """Returns the calls that applied."""
        applied = []
        for _ in range(self.random.randint(1, most)):
            route, body = self.call(sorted(self.content(**where)[0]))
            reply = self.daemon.post(route, **body, **where)
            assert reply["ok"] or reply["code"] == "invalid_op", reply
            applied += [(route, body)] * reply["ok"]
        return applied

    def propose(self, most=6):
        name = f"p{next(self.numbers)}"
        self.daemon.act("propose", name=name).ok()
        return name, self.edit(most, proposal=name)

    def reset(self):
        self.daemon.act("discard-asset-edits", all=True).ok()
        self.daemon.act("load-scene", path=MAIN, force=True).ok()


@pytest.fixture
def editor(manual, request):
    return Editor(manual, request.node.name)


def test_accepting_on_an_unchanged_document_equals_making_the_edits(manual, editor):
    for _ in range(ROUNDS):
        name, calls = editor.propose()
        before, shown = editor.content(), editor.content(proposal=name)
        manual.act("accept-proposal", name=name).ok()
        accepted, document = editor.content(), manual.document()
        if accepted != before:
            manual.act("undo").ok()
        assert editor.content() == before
        for route, body in calls:
            manual.post(route, **body).ok()
        assert editor.content() == accepted == shown and manual.document() == document


def test_accepting_in_parts_equals_accepting_whole(manual, editor):
    for _ in range(ROUNDS):
        name, _ = editor.propose()
        whole = editor.content(proposal=name)
        while name in manual.proposals():
            diff = manual.get("diff", proposal=name).ok()["diff"]
            parts = [row["guid"] for kind in ("added", "removed", "changed") for row in diff[kind]]
            parts += [row["path"] for row in diff["assets"]]
            before, some = editor.content(), [editor.random.choice(parts)] if parts else None
            manual.act("accept-proposal", name=name, entities=some).ok()
            assert editor.content() != before or not parts
            assert name not in manual.proposals() or editor.content(proposal=name) == whole
        assert editor.content() == whole


def test_rejecting_leaves_no_trace(manual, editor):
    def everything():
        state = {name: manual.state()[name] for name in ("undo", "unsavedChanges", "documents")}
        return manual.document(), manual.asset(OAK), manual.history(), state

    files = project_files(manual.root)
    for _ in range(ROUNDS // 3):
        editor.edit(2)
        before = everything()
        manual.act("reject-proposal", name=editor.propose()[0]).ok()
        assert everything() == before and not manual.proposals()
    assert project_files(manual.root) == files


def test_reverting_the_newest_entry_equals_undo(manual, editor):
    for _ in range(ROUNDS):
        before = editor.content()
        editor.edit(1)
        if editor.content() != before:
            manual.act("undo").ok()
            undone = manual.document(), manual.asset(OAK)
            manual.act("redo").ok()
            manual.act("revert-edit", entry=manual.history()[0]["entry"]).ok()
            assert (manual.document(), manual.asset(OAK)) == undone
            manual.act("undo").ok()


@pytest.mark.parametrize("choice", [None, "skip", "overwrite"])
def test_no_pick_among_crossing_edits_breaks_the_hierarchy(manual, editor, choice):
    """`content` checks the hierarchy. Each pick is also all or nothing, and one undo entry."""
    changes = 0
    for turn in range(ROUNDS):
        name, _ = editor.propose()
        editor.edit(4)
        editor.edit(2, proposal=name)
        before = editor.content()
        guids = sorted(before[0] | editor.content(proposal=name)[0])
        some = editor.random.choice([None, editor.random.sample(guids, len(guids) // 2 + 1)])
        entries = [row["entry"] for row in manual.history() if not row["undone"]]
        if turn % 2 or not entries:
            reply = manual.act("accept-proposal", name=name, entities=some, onConflict=choice)
        else:
            entry = editor.random.choice(entries)
            reply = manual.act("revert-edit", entry=entry, entities=some, onConflict=choice)
        after = editor.content()
        if not reply["ok"]:
            assert after == before, reply
            if choice and reply["code"] == "merge_conflict":
                assert reply["error"].startswith("There is nothing to"), reply
        elif after != before:
            changes += 1
            assert manual.act("undo").ok()["did"] and editor.content() == before
            assert manual.act("redo").ok()["did"] and editor.content() == after
        for name in manual.proposals():
            editor.content(proposal=name)
        if turn % 5 == 4:
            for name in manual.proposals():
                manual.act("reject-proposal", name=name).ok()
            editor.reset()
    assert changes > 3


@pytest.mark.parametrize("resolved", [0, 1])
def test_a_watcher_of_a_proposal_holds_what_a_new_one_is_sent(manual, editor, resolved):
    name, _ = editor.propose()
    with watching(manual, proposal=name, resolved=resolved) as watcher:
        for turn in range(ROUNDS):
            where = editor.random.choice([{}, {"proposal": name}])
            editor.edit(2, **where)
            manual.act(editor.random.choice(["undo", "redo"]), **where).ok()
            added = manual.get("diff", proposal=name)["diff"]["added"]
            if turn % 5 == 4 and len(added) > 2:
                part = {"entities": [added[-1]["guid"]], "onConflict": "skip"}
                manual.act("accept-proposal", name=name, **part).ok()
            manual.mutate(add(marker := f"marker{turn}"), proposal=name).ok()
            watcher.until(lambda rows, marker=marker: marker in rows)
            with watching(manual, proposal=name, resolved=resolved) as fresh:
                assert watcher.rows == fresh.rows
