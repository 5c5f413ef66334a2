"""What a write or a patch makes of an asset's data."""

import pytest

from editor_backend.assets.edits import edit_data, merge_patch, replace_data
from editor_backend.contract.assets import AssetPatch
from editor_backend.errors import Refusal
from editor_backend.scene.library import Asset, Library

GRAIN = "0a0a0a0a-0000-4000-8000-000000000001"
LIBRARY = Library(assets={GRAIN: Asset("/art/grain.png.meta.json", "meta", {"id": GRAIN})})
OAK = {"id": "a-oak", "color": 1, "roughness": 0.5, "side": "double"}


def patched(**patch):
    return edit_data(AssetPatch(path="", patch=patch), "material", OAK, "oak", LIBRARY)


def written(data, old=OAK):
    data, warnings = replace_data("material", old, data, "oak", LIBRARY)
    return data, " ".join(warnings)


@pytest.mark.parametrize(
    ("target", "patch", "result"),
    [
        ({"a": {"b": 1, "c": 2}}, {"a": {"b": 3, "c": None}}, {"a": {"b": 3}}),
        ({"a": [{"b": 1}]}, {"a": [None]}, {"a": [None]}),
        ({"a": None}, {"b": 1}, {"a": None, "b": 1}),
        ({"a": [1]}, {"a": {"b": {"c": None}}}, {"a": {"b": {}}}),
    ],
)
def test_a_patch_merges_objects_and_replaces_the_rest(target, patch, result):
    assert merge_patch(target, patch) == result


def test_a_patch_converts_a_colour_and_keeps_the_id_and_the_other_keys():
    expected = {"id": "a-oak", "color": 0x802020, "roughness": 0.5}
    assert patched(color="#802020", side=None, id=None) == (expected, [])


@pytest.mark.parametrize(
    ("patch", "said"),
    [
        ({"texture": "art/grain.png"}, GRAIN),
        ({"color": "red"}, "colour"),
        ({"side": "up"}, "front"),
        ({"roughness": 2}, "maximum"),
    ],
)
def test_a_patch_is_refused_what_the_engine_could_not_read(patch, said):
    with pytest.raises(Refusal, match=said):
        patched(**patch)


@pytest.mark.parametrize(
    ("patch", "said"),
    [
        ({"opacity": 0.5}, "transparent"),
        ({"shader": "unlit"}, "type chooses"),
        ({"type": "toon"}, "the game defines"),
        ({"colour": 2}, "Did you mean 'color'"),
    ],
)
def test_a_patch_warns_of_what_would_not_show(patch, said):
    data, (warning,) = patched(**patch)
    assert data == OAK | patch and said in warning


def test_a_write_converts_colours_and_names_dropped_keys_and_paths():
    data, said = written({"color": "#802020", "texture": "/art/grain.png"})
    assert (data["color"], data["id"]) == (0x802020, "a-oak")
    assert "dropped: roughness, side." in said and GRAIN in said


def test_a_new_id_that_the_engine_would_not_find_is_named():
    assert "UUID" in written({"id": "oak"}, {})[1]
    assert written({"id": GRAIN}, {})[1] == ""
