"""The page tells what uses an asset, and which assets nothing uses."""

import pytest
from playwright.sync_api import expect

from tests.exchange.test_models_as_one import place, write_kit

pytestmark = pytest.mark.unpainted


def test_an_asset_lists_its_users_and_a_shelf_has_the_unused(daemon, tab):
    write_kit(daemon.root / "kit", "arch", "bench")
    daemon.post("import-asset", path="kit").ok()
    place(daemon, "kit/arch.prefab.json", "Gate")
    page = tab.page
    page.get_by_role("tab", name="Assets").click()
    page.locator('.tile[title$="Kit.mat.json"]').click()
    users = page.get_by_role("region", name="Used by").get_by_role("button")
    expect(users).to_have_text(
        ["main.scene.jsonGate", "kit/arch.prefab.jsonarch", "kit/bench.prefab.jsonbench"]
    )
    page.get_by_role("button", name="Unused").click()
    expect(page.locator('.tile[title$="bench.prefab.json"]')).to_be_visible()
    expect(page.locator('.tile[title$="arch.prefab.json"]')).to_have_count(0)
