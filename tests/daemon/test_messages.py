"""Refusals and warnings carry codes and data beside their text."""

import re
from pathlib import Path

import editor_backend
from editor_backend.errors import coded, joined, sentence, with_messages
from tests.support import add, remove, set_trait

PACKAGE = Path(editor_backend.__file__).parent


def test_a_code_stays_with_its_text_when_texts_are_put_together():
    said = joined(["Saved.", "Op 1: " + sentence(coded("late", "it is late", hours=2))])
    assert with_messages({"warnings": [said, said, "Plain."]}) == {
        "warnings": ["Saved. Op 1: It is late.", "Saved. Op 1: It is late.", "Plain."],
        "messages": [{"code": "late", "text": "It is late", "data": {"hours": 2}}],
    }
    assert with_messages({"error": "Plain."}) == {"error": "Plain."}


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


def test_the_page_has_words_for_every_code_and_no_others():
    sources = "".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.py"))
    page = (Path(__file__).parents[2] / "viewer/src/live/messages.ts").read_text("utf-8")
    worded = re.findall(r"^  (\w+): \(", page, re.MULTILINE)
    assert set(re.findall(r'\bcoded\(\s*"(\w+)"', sources)) == set(worded)
