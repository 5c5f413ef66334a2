"""Undo restores, redo repeats, and a failed batch leaves no trace."""

import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.errors import Refusal
from editor_backend.formats import scene_file
from editor_backend.formats.scene_file import read_scene_file
from editor_backend.scene.indexes import Index
from editor_backend.scene.validation import structure_faults
from tests.scene.strategies import all_ops, files, guids, run

batches = st.lists(st.lists(all_ops, min_size=1, max_size=3), max_size=10)


def indexes(scene):
    return {
        name: {value: sorted(index[value]) for value in index}
        for name, index in vars(scene).items()
        if isinstance(index, Index)
    }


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
