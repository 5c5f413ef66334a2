"""Fixtures: a browser, and tabs that fail the test on any script error or policy violation."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import editor_backend
from tests.page.support import Tab
from tests.projects import REQUIRE_ALL

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"]

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package", autouse=True)
def chromium():
    missing = pytest.fail if REQUIRE_ALL else pytest.skip
    if not (Path(editor_backend.__file__).parent / "page" / "index.html").is_file():
        missing("The page is not built: run `npm ci && npm run build` in viewer/.")
    return next(filter(None, map(shutil.which, BROWSERS)), None) or missing(
        "No Chromium or Chrome is on PATH."
    )


# Playwright holds the thread's event loop, so it has to end before any asynchronous test begins.
@pytest.fixture(scope="package")
def browser(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def open_tab(browser):
    context = browser.new_context(viewport={"width": 1000, "height": 640})
    problems = []
    context.on("weberror", lambda error: problems.append(error.error.stack))
    context.on(
        "console",
        lambda line: (
            ("Content Security Policy" in line.text or "THREE." in line.text)
            and problems.append(line.text)
        ),
    )
    yield lambda daemon, query="": Tab(context.new_page(), daemon, query)
    context.close()
    assert problems == []


@pytest.fixture
def tab(open_tab, daemon):
    return open_tab(daemon)
