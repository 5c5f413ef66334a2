"""A layer over a scene behaves as a copy of it would, and leaves it untouched."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import read_scene_file
from editor_backend.scene.indexes import Index
from tests.scene.strategies import all_ops, files, guids, run


def contents(scene):
    indexes = {name: index for name, index in vars(scene).items() if isinstance(index, Index)}
    return (
        scene.document(),
        len(scene.entities),
        {
            name: ({v: (set(index[v]), len(index[v])) for v in index}, set(index.shared()))
            for name, index in indexes.items()
        },
    )


@given(files, st.lists(st.lists(all_ops, min_size=1, max_size=3), max_size=6))
def test_layers_upon_layers_equal_a_copy(text, batches):
    scene = read_scene_file(text, "test").scene()
    before, layer, copy = contents(scene), scene, scene.copy()
    layer_guids, copy_guids = guids(), guids()
    for ops in batches:
        layer = layer.layered()
        for side, new_guid in ((layer, layer_guids), (copy, copy_guids)):
            try:
                run(side, ops, new_guid)
            except Refusal:
                continue
        assert contents(layer) == contents(copy)
    assert contents(scene) == before


@given(files, st.lists(st.tuples(st.booleans(), st.lists(all_ops, max_size=3)), max_size=6))
def test_a_snapshot_stays_as_the_scene_or_its_layer_was(text, batches):
    scene, new_guid, taken = read_scene_file(text, "test").scene(), guids(), []
    for on_layer, ops in batches:
        side = scene.layered() if on_layer else scene
        with suppress(Refusal):
            run(side, ops, new_guid)
        taken.append((side.snapshot(), contents(side)))
    assert [contents(snapshot) for snapshot, _ in taken] == [then for _, then in taken]
