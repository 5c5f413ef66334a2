"""Whatever the session has been through, the recovery log gives it back."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from editor_backend.errors import Refusal
from editor_backend.session.document import Document
from editor_backend.store.recovery.opening import recover
from tests.scene.strategies import all_ops, files
from tests.session.desk import WIPES, Desk
from tests.support import set_trait

ops = st.lists(
    all_ops | st.just(set_trait("Table", "Loot", big="x" * 3000)), min_size=1, max_size=3
)
moves = st.sampled_from(["undo", "redo", "save", "rows", "undo proposed", "accept"]) | st.tuples(
    st.sampled_from(["edit", "drag", "propose"]), ops
)


def everything(session):
    document, (proposal,) = session.last_active, session.proposals.values()
    return (
        document.rendered().text(),
        document.file.text(),
        document.may_be_empty,
        [
            (entry.id, entry.summary, *map(texts, document.sides(entry)))
            for entry in document.history.entries()
        ],
        proposal.scene_of(document).document(),
        [entry.id for entry in proposal.history.entries()],
        list(session.journal.events),
        session.revision,
    )


def texts(patch):
    return {key: entity and entity.data for key, entity in patch.entities.items()}


def flush(recorder):
    recorder.stage()
    recorder.log.commit()


@settings(max_examples=60)
@given(files, st.lists(moves, max_size=15))
def test_recovery_gives_back_content_history_and_proposals(text, moves):
    with tempfile.TemporaryDirectory() as folder:
        session, recorder, _ = recover(Path(folder, "recovery.db"), WIPES)
        desk = Desk(text, session)
        proposal = desk.propose()
        for move in [*moves, "nothing"]:
            match move:
                case "undo" | "redo":
                    desk.step(move == "redo")
                case "save":
                    desk.save()
                case "rows":
                    desk.document.needs_snapshot = proposal.needs_snapshot = True
                case "undo proposed" if proposal.history.undo:
                    proposal.step(session.tick(), False)
                case "accept":
                    desk.accept(proposal)
                case ("propose", batch):
                    desk.edit_in(proposal, *batch)
                case (kind, batch):
                    desk.edit(*batch, gesture="g" if kind == "drag" else None)
            flush(recorder)
        recorder.log.close()
        recovered, again, notices = recover(recorder.log.file, WIPES)
        again.log.close()
        assert (everything(recovered), notices) == (everything(session), [])


@pytest.fixture
def log(tmp_path):
    session, recorder, _ = recover(tmp_path / "recovery.db", WIPES)
    desk = Desk(session=session)
    for x in (7, 8):
        desk.edit(set_trait("Table", x=x))
        flush(recorder)
    recorder.log.close()
    return recorder.log.file


def test_a_fault_in_replay_is_not_taken_for_damage(log, monkeypatch):
    with monkeypatch.context() as patched, pytest.raises(Refusal, match="is sound"):
        patched.setattr(Document, "replay", lambda *_: {}["a fault"])
        recover(log, WIPES)
    session, recorder, notices = recover(log, WIPES)
    recorder.log.close()
    assert (len(session.last_active.history.undo), notices) == (2, [])


def test_a_changed_byte_is_damage(log):
    with closing(sqlite3.connect(log)) as db, db:
        db.execute("UPDATE events SET body = CAST(replace(body, '8', '9') AS BLOB)")
    session, recorder, (notice,) = recover(log, WIPES)
    recorder.log.close()
    assert "checksum" in notice and not session.documents
