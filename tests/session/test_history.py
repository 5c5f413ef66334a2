"""What an entry costs and says, and which states may be stored empty."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editor_backend.jsontext.values import encode
from editor_backend.session import history
from editor_backend.session.delta import delta_of, value_of
from tests.session.desk import Desk
from tests.support import add, remove, set_trait

values = st.recursive(
    st.sampled_from([0, 1, True, 1.5, None, "a"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("abc"), inner),
)


@given(values, values)
def test_a_delta_gives_back_its_value_exactly(value, other):
    assert encode(value_of(delta_of(value, other), other)) == encode(value)


def test_an_entry_costs_what_changed_and_undoes_to_the_same_bytes():
    desk = Desk()
    desk.edit(set_trait("Table", "Loot", note="x" * 2_000_000))
    desk.save()
    before = desk.text()
    assert max(desk.edit(set_trait("Table", z=n)).size for n in (1, 2, 3)) < 500
    desk.save()
    for _ in range(3):
        desk.step()
    assert desk.text() == before


def test_history_is_bounded_in_bytes_and_says_when_it_drops(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 25_000)
    desk = Desk()
    for letter in "abcd":
        desk.edit(set_trait("Table", "Loot", note=letter * 10_000))
    (warning,) = desk.commit(desk.document.reverting())
    assert "oldest 1 step" in warning
    summary = desk.session.timeline().summary()
    assert (summary["undoDepth"], summary["dropped"]) == (2, 3)


@pytest.mark.parametrize(
    ("ops", "summary"),
    [
        ([set_trait("Table", x=3)], "Moved Table"),
        ([set_trait("Table", "Renderable3DPrimitive", color=1)], "Recoloured Table"),
        ([set_trait("Table", "EntityAttributes", name="Desk")], "Renamed Table to Desk"),
        ([set_trait("Sun", "Light", intensity=1), remove("Chair")], "Changed Sun, removed Chair"),
        ([set_trait("Table", x=3), *map(add, "ABCD")], "Moved Table, added A and 3 more"),
    ],
)
def test_a_summary_is_in_plain_words(ops, summary):
    assert Desk().edit(*ops).summary == summary


def test_leave_to_be_empty_belongs_to_one_state():
    desk = Desk()
    document, wipes = desk.document, desk.document.wipes
    desk.edit(remove("Kitchen"))
    assert wipes.would_wipe(document)
    document.permit_empty()
    desk.edit(set_trait("Sun", x=1))
    assert not wipes.would_wipe(document)
    desk.edit(add("Rug"))
    desk.edit(remove("Rug"))
    assert wipes.would_wipe(document)
    desk.step()
    desk.step()
    assert not wipes.would_wipe(document)
    desk.edit(remove("Site"), remove("Sun"))
    assert wipes.would_wipe(document)
