"""The Add menu and the inspector offer the parts of a building."""

import pytest

from tests.building.support import box, room
from tests.building.test_over_http import PLOT
from tests.support import eventually


@pytest.mark.unpainted
def test_each_part_is_added_from_the_menu_and_a_stair_is_turned_in_the_inspector(start):
    daemon, tab = start(*PLOT)
    daemon.mutate(room("Hall", box(0, 0, 12, 12))).ok()

    def stored(trait):
        rows = daemon.rows().values()
        return [row["traits"][trait] for row in rows if trait in row["traits"]]

    for near, item, trait in (
        ("Hall", "Railing", "Fence"),
        ("Hall", "Ceiling", "Ceiling"),
        ("Hall", "Furnishing", "Furnishing"),
        ("Hall Wall 1", "Wall mount", "WallMount"),
        ("Hall", "U stair", "Stair"),
    ):
        tab.select(near)
        tab.choose("Add entity", item)
        eventually(lambda trait=trait: stored(trait))
    assert stored("Ceiling")[0]["polygon"] == box(0, 0, 12, 12)
    assert (stored("Fence")[0]["style"], stored("Stair")[0]["shape"]) == ("railing", "u")
    tab.page.get_by_label("Turn", exact=True).select_option("left")
    eventually(lambda: stored("Stair")[0].get("turn") == "left")
