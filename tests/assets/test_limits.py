"""The values that no write of an asset may store."""

import pytest

from editor_backend.assets.edits import edit_data, merge_patch, replace_data
from editor_backend.assets.schemas import SCHEMAS, default_document, describe_fields
from editor_backend.contract import params as p
from editor_backend.contract.assets import AssetPatch
from editor_backend.errors import Refusal
from editor_backend.scene.library import Library

LIGHT_TRACK = {"trait": "Light", "field": "intensity"}
WRONG = [
    ("material", {"opacity": -7}, "invalid_op"),
    ("material", {"opacity": "-7"}, "invalid_op"),
    ("material", {"textureRepeat": [1, -1]}, "invalid_op"),
    ("material", {"transparent": 3}, "invalid_asset"),
    ("particle", {"maxParticles": 2.5}, "invalid_op"),
    ("particle", {"startSize": {"min": 2, "max": 1}}, "invalid_op"),
    ("particle", {"startSize": {"min": 2}}, "invalid_op"),
    ("particle", {"startRotation": {"min": 2, "max": -2}}, "invalid_op"),
    ("particle", {"startSize": 3}, "invalid_asset"),
    ("particle", {"emission": {"bursts": [{"time": 0, "count": 2.5}]}}, "invalid_op"),
    ("particle", {"sizeOverLife": {"points": [{"t": 2, "v": 1}]}}, "invalid_op"),
    ("animation", {"frameRate": 0}, "invalid_op"),
    ("animation", {"tracks": [LIGHT_TRACK | {"keys": [{"t": 0, "v": -5}]}]}, "invalid_op"),
    (
        "timeline",
        {"tracks": [{"type": "activation", "spans": [{"start": 2, "end": 1}]}]},
        "invalid_asset",
    ),
    ("spriteanim", {"clips": {"walk": {"fps": -1}}}, "invalid_op"),
]


def patched(kind, old, patch):
    return edit_data(AssetPatch(path="", patch=patch), kind, old, "it", Library())


def written(kind, old, patch):
    return replace_data(kind, old, merge_patch(old, patch), "it", Library())


@pytest.mark.parametrize("write", [patched, written])
@pytest.mark.parametrize(("kind", "wrong", "code"), WRONG)
def test_a_wrong_value_is_refused_unless_the_file_has_it(write, kind, wrong, code):
    with pytest.raises(Refusal) as refusal:
        write(kind, {"name": "Old"}, wrong)
    assert refusal.value.code == code
    assert write(kind, wrong, {"name": "New"})[0]["name"] == "New"


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("particle", p.ParticleSet(path="", **{"def": {"maxParticles": 2.5}})),
        ("animation", p.AnimSetClip(clipPath="", clip={"duration": -1})),
        ("animation", p.AnimAddKey(clipPath="", time=-1, value=1, **LIGHT_TRACK)),
        ("animation", p.AnimAddKey(clipPath="", time=0, value=-5, **LIGHT_TRACK)),
        ("timeline", p.TimelineSet(timelinePath="", timeline={"duration": -1})),
        (
            "timeline",
            p.TimelineAddClip(
                timelinePath="", trackType="audio", item={"t": 0, "clip": "a", "volume": -1}
            ),
        ),
    ],
)
def test_every_action_keeps_to_the_limits(kind, edit):
    with pytest.raises(Refusal) as refusal:
        edit_data(edit, kind, {"name": "Old"}, "it", Library())
    assert refusal.value.code == "invalid_op"


def test_null_in_a_whole_document_is_the_default():
    data = {"color": 1, "opacity": None}
    assert replace_data("material", {}, data, "it", Library()) == ({"color": 1}, [])


@pytest.mark.parametrize("kind", SCHEMAS)
def test_a_new_asset_passes_its_own_checks(kind):
    data = default_document(kind, "New")
    assert replace_data(kind, {}, data, "it", Library()) == (data, [])


def test_the_schema_gives_json_types_and_both_spellings_of_a_limit():
    fields = describe_fields("material")
    assert (fields["color"]["type"], fields["color"]["format"]) == ("number", "color")
    assert (fields["side"]["type"], fields["side"]["choices"][0]) == ("string", "front")
    assert fields["opacity"].items() >= {"min": 0, "minimum": 0, "max": 1, "maximum": 1}.items()
