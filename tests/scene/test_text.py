"""Faithful files, and the two parsers under fuzzing."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import read_scene_file
from editor_backend.jsontext.spans import rewrite
from editor_backend.jsontext.style import Style
from editor_backend.jsontext.values import check_depth, same
from editor_backend.scene.reading.where import parse_where
from editor_backend.scene.schema.traits import TRAITS
from tests.scene.strategies import SPELLINGS, edited, files
from tests.support import add, as_text, cube, house, scene, set_trait

tricky = st.text(alphabet='[]{}",:\\ e1.0é\n', max_size=6) | st.just("entities")
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False).filter(lambda n: abs(n) < 2**53)
    | tricky,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(tricky, inner, max_size=3),
    max_leaves=8,
)
objects = st.dictionaries(tricky, values, max_size=4)
spellings = st.sampled_from(list(SPELLINGS.values()))


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_edit_is_spelled_as_its_file_is(spelling):
    def document(x):
        return scene(cube("Café", x=x), cube("家"))

    spell = SPELLINGS[spelling]
    assert edited(spell(document(1)), [set_trait("Café", x=2.0)]) == spell(document(2))


@pytest.mark.parametrize(
    ("number", "spelled"),
    [
        (1.0, "1"),
        (-0.0, "0"),
        (1e-6, "0.000001"),
        (1.5e-7, "1.5e-7"),
        (1e16, "10000000000000000"),
        (1e21, "1e+21"),
        (0.1, "0.1"),
        (2**70, str(2**70)),
        ("1.0", '"1.0"'),
    ],
)
def test_numbers_are_spelled_as_javascript_does(number, spelled):
    assert Style().spell([number]).decode() == f"[\n  {spelled}\n]"


def test_the_first_entity_of_an_empty_scene_is_indented():
    made = json.loads(text := edited(as_text(scene()), [add("A")]))
    assert text == as_text(made) and made["entities"][0]["id"] == 1


@given(objects, st.lists(objects, max_size=4), spellings)
def test_the_splitter_takes_apart_any_valid_scene(header, entities, spell):
    document = header | {"entities": entities}
    file = read_scene_file(spell(document), "test")
    assert file.text() == spell(document)
    assert file.scene().document() == document


@given(
    files, st.integers(0, 3000), st.integers(0, 9), st.binary(max_size=3) | tricky.map(str.encode)
)
def test_a_damaged_file_is_read_exactly_or_refused(text, at, cut, junk):
    damaged = text[: at % len(text)] + junk + text[at % len(text) + cut :]
    try:
        assert read_scene_file(damaged, "test").text() == damaged
    except Refusal as refusal:
        assert refusal.code == "unreadable_file"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "it is empty"),
        (b"[]", "object"),
        (b"{}", "a list named entities"),
        (b'{"entities":[3]}', "entities holds 3"),
        (b'{"entities":[],"entities":[]}', "a key twice"),
        (b'{\n "entities": [\n<<<<<<< HEAD\n', "line 3, column 1: it has git conflict markers"),
        (b'{\n "entities": [{},]}', "line 2, column 18"),
        (as_text(house()).decode().encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unreadable_file_says_why(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_scene_file(text, "test")


@given(objects, objects, spellings)
def test_a_rewritten_object_holds_the_new_value(old, new, spell):
    text = spell(old)
    assert same(json.loads(rewrite(text, old | new, Style.of(text))), old | new)
    assert same(json.loads(rewrite(text, new, Style.of(text))), new)
    assert rewrite(text, old, Style.of(text)) == text


@given(tricky)
def test_depth_counts_brackets_outside_strings_only(text):
    def nested(levels):
        return ("[" * levels + json.dumps(text) + "]" * levels).encode()

    check_depth(nested(128), "test")
    with pytest.raises(Refusal, match="128 levels"):
        check_depth(nested(129), "test")


@given(
    st.lists(
        st.sampled_from(
            ["Transform", "Light", "color", ".", "x", "=", "!", "<", "~", "1e999", "'", " "]
        )
        | st.text(max_size=2)
    ),
    objects,
)
def test_where_parses_or_refuses_anything(parts, fields):
    try:
        where = parse_where("".join(parts), TRAITS)
    except Refusal as refusal:
        assert refusal.code == "invalid_request"
    else:
        assert where.holds({where.trait: fields}) in (True, False)
        assert not where.holds({})


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Transform.y>3", True),
        ("Transform.sx = 1", True),
        ("Transform.y != 4", False),
        ("Light.color=#ffffff", True),
        ("Light.castShadow=false", True),
        ("Loot.kind~GOL", True),
        ("Loot.count='1'", False),
        ("Loot.count=true", False),
        ("Camera.fov>0", False),
    ],
)
def test_where_counts_defaults_and_minds_types(text, holds):
    traits = {"Transform": {"y": 4}, "Light": {}, "Loot": {"kind": "gold", "count": 1}}
    assert parse_where(text, TRAITS).holds(traits) is holds
