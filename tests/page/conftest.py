"""Fixtures: a browser, and tabs that fail the test on any script error or policy violation."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import editor_backend
from tests.page.probe import Probe
from tests.page.support import Tab
from tests.projects import REQUIRE_ALL
from tests.support import MAIN, scene, write

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"]

# Without a GPU, painting is most of what a test costs. Placing and picking don't need it.
UNPAINTED = """const gl = WebGL2RenderingContext.prototype;
for (const name of Object.keys(gl)) {
  if (/^(draw(Arrays|Elements)|blit|clear$)/.test(name)) gl[name] = () => {};
}"""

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


# One for all the tests: it caches shaders, which take seconds to compile without a GPU.
@pytest.fixture(scope="package")
def context(browser):
    context = browser.new_context(viewport={"width": 1000, "height": 640}, device_scale_factor=0.5)
    # The same start for every test, and no thumbnails to draw unless it asks for them.
    context.add_init_script("localStorage.clear(); localStorage.setItem('tab', 'History')")
    return context


@pytest.fixture
def open_tab(context, request):
    problems = []

    def note(line):
        if "Content Security Policy" in line.text or "THREE." in line.text:
            problems.append(line.text)

    def open_tab(daemon, query=""):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", note)
        if request.node.get_closest_marker("unpainted"):
            page.add_init_script(UNPAINTED)
        return Tab(page, daemon, query)

    yield open_tab
    for page in context.pages:
        page.close()
    assert problems == []


@pytest.fixture
def probe_of(context, root, serve):
    """Serves a scene of these entities, and gives a probe on it."""

    def probe_of(*entities):
        write(root / MAIN, scene(*entities))
        return Probe(context.new_page(), serve("--mode", "manual"))

    yield probe_of
    for page in context.pages:
        page.close()


@pytest.fixture
def tab(open_tab, daemon):
    return open_tab(daemon)


@pytest.fixture
def start(root, serve, open_tab):
    """Serves a scene of these entities, and gives the daemon and a tab on it."""

    def start(*entities):
        write(root / MAIN, scene(*entities))
        daemon = serve()
        return daemon, open_tab(daemon)

    return start
