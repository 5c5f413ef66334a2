"""What the daemon refuses or finds wrong reaches a person in the page's words."""

import pytest
from playwright.sync_api import expect

from tests.support import entity

pytestmark = pytest.mark.unpainted


def test_a_wrong_value_in_a_dialog_is_named_as_the_dialog_names_it(tab):
    tab.select("Table")
    tab.press("Shift+A")
    tab.item("Scattered…").click()
    tab.page.get_by_label("Prefabs").select_option(label="Lamp")
    fault = tab.page.get_by_role("dialog").get_by_role("alert")
    for label, typed, said in [
        ("How many", "0", "How many must be at least 1."),
        ("How many", "2.5", "How many takes a whole number."),
        ("Corners x, z", "0, 0; 1, 1", "Corners x, z takes at least 3 points."),
        (
            "Corners x, z",
            "0 0 1 1 2 2",
            "The corners enclose no area, or the outline crosses itself.",
        ),
        ("Scale from, to", "2, 1", "Scale from, to takes the smaller scale first."),
        ("Scale from, to", "0, 1", "Scale from, to must be above 0."),
    ]:
        before = tab.field(label).input_value()
        tab.field(label).fill(typed)
        tab.answer("Place")
        expect(fault).to_have_text(f"That didn't work. {said}")
        tab.field(label).fill(before)


def test_a_wrong_value_in_a_file_or_a_field(start):
    _, tab = start(
        entity("Bulb", Light={"intensity": None, "distance": -2}),
        entity("Top", Roof={"polygon": [[0, 0], [4, 0], [4, 3], [0, 3]]}),
    )
    problems = tab.panel("Problems")
    expect(problems).to_contain_text("'Bulb': Intensity takes a number.")
    expect(problems).to_contain_text("'Bulb': Distance must be at least 0.")
    tab.select("Top")
    tab.enter("Pitch", "89°")
    expect(tab.text("the pitch must be above 0° and at most")).to_be_visible()
