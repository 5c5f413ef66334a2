"""The hierarchy, the Add menu and the inspector's steps, in cases that are easy to get wrong."""

import pytest
from playwright.sync_api import expect

from tests.geometry.support import picture
from tests.support import cube, entity, eventually, write

pytestmark = pytest.mark.unpainted


def test_a_window_that_grows_is_filled_with_rows(start):
    _, tab = start(*(cube(f"Box {number}") for number in range(79)))
    expect(tab.row("Box 0")).to_be_visible()
    tab.page.set_viewport_size({"width": 700, "height": 2000})
    expect(tab.row("Box 70")).to_be_in_viewport()


def test_an_image_is_offered_for_tracing(root, serve, open_tab):
    write(root / "scan.png", picture("red"))
    daemon = serve()
    image = daemon.post("import-asset", path="scan.png").ok()["guid"]
    open_tab(daemon).choose("Add entity", "Scan")
    (row,) = eventually(lambda: daemon.rows(trait="Underlay")).values()
    assert row["traits"]["Underlay"]["image"] == image


def test_a_value_beyond_its_limit_is_stepped_to_that_limit(start):
    daemon, tab = start(entity("Spot", Light={"lightType": "spot", "penumbra": 5}))
    tab.select("Spot")
    tab.field("Penumbra").press("ArrowDown")
    eventually(lambda: daemon.state()["undo"]["canUndo"])
    assert daemon.rows()["Spot"]["traits"]["Light"]["penumbra"] == 1
