"""Undo restores, redo repeats, a failed batch leaves no trace, and steps replay."""

import hashlib
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.errors import Refusal
from editor_backend.formats import scene_file
from editor_backend.formats.scene_file import read_scene_file
from editor_backend.scene.editing.ops import apply_ops
from editor_backend.scene.indexes import Index
from editor_backend.scene.reading.validate import structure_faults
from editor_backend.session.snapshot import Snapshot, restore_session, take_snapshot
from editor_backend.session.state import Effect, Session
from editor_backend.session.steps import Step
from renderer_stub.turn import Turn
from renderer_stub.world import World
from tests.scene.strategies import LIBRARY, all_ops, files, guids, run
from tests.support import add, as_text, house

batches = st.lists(st.lists(all_ops, min_size=1, max_size=3), max_size=10)


def indexes(scene):
    return {name: index.keys for name, index in vars(scene).items() if isinstance(index, Index)}


@given(files, batches, st.sampled_from([1, 2, 512]))
def test_undo_gives_back_each_saved_file_and_redo_repeats_it(text, batches, block):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(scene_file, "BLOCK_ENTITIES", block)
        file, new_guid = read_scene_file(text, "test"), guids()
        scene, texts, undo = file.scene(), [text], []
        assert file.text() == text
        for ops in batches:
            before = scene.document()
            try:
                patch, inverse = run(scene, ops, new_guid)
            except Refusal:
                assert scene.document() == before
                continue
            earlier, file = file, file.patched(patch, inverse)
            assert json.loads(file.text()) == scene.document()
            assert not list(structure_faults(scene))
            assert file.sha256(earlier) == hashlib.sha256(file.text()).hexdigest()
            texts.append(file.text())
            undo.append(inverse)
        assert indexes(scene) == indexes(scene.copy())

        redo = []
        for patch, expected in zip(reversed(undo), texts[-2::-1], strict=True):
            redo.append(scene.apply(patch))
            file = file.patched(patch, redo[-1])
            assert file.text() == expected
        for patch, expected in zip(reversed(redo), texts[1:], strict=True):
            file = file.patched(patch, scene.apply(patch))
            assert file.text() == expected


def world_of(text):
    world = World()
    world.library, world.session.scene = LIBRARY, read_scene_file(text, "test").scene()
    return world


@given(
    files,
    st.lists(
        st.sampled_from(["undo", "redo", "snapshot"]) | st.lists(all_ops, max_size=3), max_size=20
    ),
)
def test_a_replica_that_replays_the_steps_agrees_with_the_renderer(text, calls):
    world, replica = world_of(text), Session()
    replica.scene = world.session.scene.copy()
    for call in calls:
        if call == "snapshot":
            snapshot = msgspec.json.encode(take_snapshot(replica))
            replica = restore_session(
                msgspec.json.decode(snapshot, type=Snapshot), replica.scene.copy()
            )
            continue
        try:
            report = (
                world.act(call, {})
                if isinstance(call, str)
                else world.act("apply-scene-ops", {"ops": call})
            )
        except Refusal:
            continue
        for step in msgspec.json.decode(msgspec.json.encode(report.steps), type=list[Step]):
            replica.apply(step, Effect())
        assert replica.scene.document() == world.session.scene.document()
        assert replica.history.summary() == world.session.history.summary()
        assert replica.journal == world.session.journal


def test_composites_nest_into_one_entry_and_an_inner_failure_costs_only_itself():
    session = world_of(as_text(house())).session
    turn = Turn(session, LIBRARY, {})
    with turn.composite() as outer:
        apply_ops(outer.draft, [add("A")])
        with turn.composite() as inner:
            apply_ops(inner.draft, [add("B")])
        with pytest.raises(Refusal), turn.composite() as inner:
            apply_ops(inner.draft, [add("C"), add("C")])
    assert [entity.name for entity in session.scene.ordered()[-3:]] == ["Chair", "A", "B"]
    (entry,) = session.history.undo
    session.scene.apply(entry.patch)
    assert session.scene.document() == house()
