"""The page among others: more tabs, outside changes, refusals, restarts and hostile text."""

import pytest
from playwright.sync_api import expect

from tests.support import MAIN, add, cube, eventually, house, scene, write

pytestmark = pytest.mark.unpainted


def test_two_tabs_agree(daemon, tab, open_tab):
    other = open_tab(daemon)
    tab.select("Table")
    tab.enter("Position X", "4")
    expect(other.field("Position X")).to_have_value("4")

    other.button("Manual").click()
    expect(tab.button("Manual")).to_have_attribute("aria-pressed", "true")
    other.press("Control+z")
    expect(tab.field("Position X")).to_have_value("1")
    other.select("Chair")
    expect(tab.field("Name")).to_have_value("Chair")


def test_conflicts_are_resolved_one_by_one(daemon, tab):
    tab.select("Table")
    tab.enter("Position X", "5")
    tab.enter("Position Y", "6")
    eventually(lambda: daemon.transform("Table") == {"x": 5, "y": 6})
    outside = house(installedPlugins=["trees"])
    outside["entities"][5]["traits"]["Transform"] = {"x": 8, "y": 9}
    write(daemon.root / MAIN, outside)

    conflicts = tab.page.get_by_role("tabpanel", name="Conflicts").get_by_role("listitem")
    expect(conflicts.filter(has_text="Table")).to_have_count(2)
    tab.press("Control+s")
    expect(tab.page.get_by_role("alert")).to_contain_text("the file changed too")
    conflicts.filter(has_text="Position X").get_by_role("button", name="Keep mine").dblclick()
    expect(conflicts.filter(has_text="Table")).to_have_count(1)
    tab.button("Keep disk").click()
    expect(tab.field("Position Y")).to_have_value("9")

    tab.press("Control+s")
    eventually(lambda: daemon.stored()["entities"][5]["traits"]["Transform"] == {"x": 5, "y": 9})


def test_the_page_recovers_from_a_restart(daemon, tab):
    tab.select("Table")
    tab.enter("Name", "Desk")
    expect(tab.row("Desk")).to_be_visible()
    daemon.kill()
    expect(tab.page.get_by_text("Disconnected from the daemon")).to_be_visible()

    daemon.start("--port", str(daemon.port))
    daemon.mutate(add("Later"), save=False).ok()
    expect(tab.row("Later")).to_be_visible()
    expect(tab.page.get_by_text("Disconnected")).to_have_count(0)
    tab.press("Control+z", "Control+z")
    expect(tab.row("Table")).to_be_visible()


def test_a_refused_wipe_offers_to_clear_the_scene(daemon, tab):
    before = daemon.read()
    tab.select("Kitchen")
    tab.press("Delete", "Control+s")
    expect(tab.page.get_by_role("alert")).to_contain_text("would have emptied the scene")
    expect(tab.row("Kitchen")).to_be_visible()
    assert daemon.read() == before

    tab.button("Clear scene").click()
    tab.answer("Clear scene")
    expect(tab.row("Kitchen")).to_have_count(0)
    eventually(lambda: len(daemon.stored()["entities"]) == 3)

    tab.panel("Review").get_by_role("region", name="Checkpoints").get_by_role(
        "button"
    ).first.click()
    tab.button("Restore").click()
    expect(tab.row("Kitchen")).to_be_visible()


def test_markup_in_names_stays_text(root, serve, open_tab):
    name = "<img src=x onerror=document.title='owned'>"
    write(root / MAIN, scene(cube("Box")))
    daemon = serve("--mode", "manual")
    tab = open_tab(daemon)
    daemon.mutate(add(name, **{name: {name: name}}), actor=name, label=name).ok()
    tab.select(name)
    expect(tab.row(name)).to_have_text(name)
    for panel in ("History", "Changes", "Review"):
        expect(tab.panel(panel)).to_contain_text(name)
        expect(tab.page.locator("img[src=x]")).to_have_count(0)


def test_the_policy_is_strict_and_forbids_framing(browser, daemon):
    page = browser.new_page()
    policy = page.goto(daemon.url + "/?capture=1").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "'unsafe" not in policy
    page.evaluate(
        """() => document.head.append(
            Object.assign(document.createElement("script"), {textContent: "window.ran = true"}))"""
    )
    assert page.evaluate("window.ran") is None

    # A document of the daemon's own origin: if that can't frame the page, none can.
    host = daemon.url + "/host.html"
    page.route(host, lambda it: it.fulfill(content_type="text/html", body='<iframe src="/">'))
    with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
        page.goto(host)
    page.close()


def test_a_token_in_the_address_is_enough(serve, open_tab):
    tab = open_tab(serve("--token", "sesame"), "/?token=sesame")
    tab.choose("Add entity", "Cone")
    expect(tab.row("Cone")).to_be_visible()
