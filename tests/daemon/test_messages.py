"""Refusals and warnings carry codes and data beside their text."""

import re
from pathlib import Path

import pytest

import editor_backend
from editor_backend.api.registry import BY_NAME
from editor_backend.dispatch.parsing import parse_params
from editor_backend.errors import Refusal, coded, joined, sentence, with_messages
from tests.support import add, remove, set_trait

PACKAGE = Path(editor_backend.__file__).parent


def test_a_code_stays_with_its_text_when_texts_are_put_together():
    said = joined(["Saved.", "Op 1: " + sentence(coded("late", "it is late", hours=2))])
    assert with_messages({"warnings": [said, said, "Plain."]}) == {
        "warnings": ["Saved. Op 1: It is late.", "Saved. Op 1: It is late.", "Plain."],
        "messages": [{"code": "late", "text": "It is late", "data": {"hours": 2}}],
    }
    assert with_messages({"error": "Plain."}) == {"error": "Plain."}


def test_a_selection_is_not_searched_for_codes():
    """The state is sent after every edit, and a whole scene may be selected."""
    late = coded("late", "It is late.")
    row = {"selection": [coded("guid", "g")], "conflicts": [{"reason": late}]}
    assert [each["code"] for each in with_messages({"documents": [row]})["messages"]] == ["late"]


def test_replies_have_them_beside_the_text(manual):
    wall = add("Wall", "Level", Wall={"start": [0, 9], "end": [4, 9]})
    manual.mutate(wall, add("Pane", "Wall", Window={"at": 2, "width": 1})).ok()
    refused = manual.mutate(set_trait("Table", x=3), set_trait("Pane", "Window", at=9))
    (message,) = refused.refused("invalid_op")["messages"]
    assert (message["code"], message["data"]["free"]) == ("opening_misfit", [[0.5, 3.5]])
    assert message["text"] in refused["error"]

    call = remove("Wall"), remove("Kitchen")
    for reply in (manual.mutate(*call, requestId="once"), manual.mutate(*call, requestId="once")):
        assert [(m["code"], m["text"]) for m in reply["messages"]] == [
            ("scene_emptied", *reply["warnings"])
        ]


def grid(**more):
    return {"prefabs": ["a"], "grid": {"origin": [0, 0], "count": [2, 2]} | more}


@pytest.mark.parametrize(
    ("call", "given", "code", "data"),
    [
        ("place", grid(count=[2, 0]), "out_of_range", {"field": "grid.count.1", "minimum": 1}),
        ("place", grid(count=[2.5, 1]), "wrong_value", {"takes": "a whole number", "value": "2.5"}),
        ("place", grid(step=[1, 2e9]), "out_of_range", {"field": "grid.step.1", "maximum": 1e9}),
        ("place", grid(origin=[1]), "wrong_length", {"minimum": 2, "unit": "item"}),
        ("place", grid(stop=1), "unknown_parameter", {"known": ["origin", "count", "step"]}),
        ("place", grid() | {"randomSize": [0, 1]}, "out_of_range", {"above": 0}),
        (
            "place",
            grid() | {"randomSize": [2, 1]},
            "wrong_value",
            {"field": "randomSize", "takes": "the smaller scale first"},
        ),
        ("propose", {"name": "x" * 501}, "wrong_length", {"maximum": 500, "unit": "character"}),
        ("propose", {}, "missing_parameter", {"field": "name"}),
        ("history", {"limit": "many"}, "wrong_value", {"takes": "a whole number"}),
        ("persistence", {"mode": "x"}, "wrong_value", {"takes": "one of 'auto' or 'manual'"}),
        ("add-in-clear", {}, "parameters_at_odds", {"rule": "give either prefab or spec"}),
        ("scene-mutate", {"ops": [{}]}, "missing_parameter", {"field": "op"}),
        ("scene-mutate", {"ops": [{"op": "fly"}]}, "wrong_value", {"value": "'fly'"}),
        (
            "scene-mutate",
            {"ops": [{"op": "addEntity", "spec": {"width": None}}]},
            "wrong_value",
            {"field": "spec.width", "takes": "a number"},
        ),
    ],
)
def test_a_wrong_parameter_has_a_code_and_data(call, given, code, data):
    with pytest.raises(Refusal) as refused:
        parse_params(BY_NAME[call], given)
    reply = refused.value.reply()
    (message,) = reply["messages"]
    assert reply["code"] == ("invalid_op" if "ops" in given else "invalid_request")
    assert (message["code"], message["text"] + ".") == (code, reply["error"])
    assert {name: message["data"][name] for name in data} == data


def test_a_field_past_its_limit_has_a_code(manual):
    refused = manual.mutate(add("Bulb", Light={"intensity": -1})).refused("invalid_op")
    assert [(m["code"], m["data"]) for m in refused["messages"]] == [
        ("out_of_range", {"field": "Light.intensity", "value": "-1", "minimum": 0})
    ]


def test_the_page_has_words_for_every_code_and_no_others():
    sources = "".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.py"))
    page = (Path(__file__).parents[2] / "viewer/src/live/messages.ts").read_text("utf-8")
    worded = re.findall(r"^  (\w+): \(", page, re.MULTILINE)
    assert set(re.findall(r'\bcoded\(\s*"(\w+)"', sources)) == set(worded)
