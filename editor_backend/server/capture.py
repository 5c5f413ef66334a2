"""`capture-view`: asks an open tab for a picture, or else starts a headless browser."""

import asyncio
import contextlib
import os
import subprocess
import sys
import threading
from itertools import count
from urllib.parse import urlencode

from pydantic import ValidationError
from yarl import URL

from editor_backend.contract.base import Json
from editor_backend.contract.pictures import Drawing
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode
from editor_backend.server.feed import Watcher
from editor_backend.server.guards import Guards
from editor_backend.server.page import has_page
from editor_backend.server.stream import Stream
from editor_backend.store.browsers import find_browser
from editor_backend.workspace.subjects import Subject
from editor_backend.workspace.workspace import Workspace

IDLE_SECONDS = 120
START_SECONDS = 30
TAB_SECONDS = 10
DRAW_SECONDS = 120
# A viewer that doesn't report its camera may have ignored any parameter beyond these.
_BASICS = {"view", "focus", "only", "width", "height", "time"}

_FLAGS = (
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}",
)


class BrowserPictures:
    """Takes one picture at a time. A browser that it started is closed once it has been idle."""

    def __init__(self, workspace: Workspace, stream: Stream, guards: Guards) -> None:
        self._workspace = workspace
        self._stream = stream
        self._guards = guards
        self._ids = count(1)
        self._browser: subprocess.Popen[bytes] | None = None
        self._headless_tab: Watcher | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._lock = asyncio.Lock()

    async def capture(self, subject: Subject, request: Json) -> Json:
        """`request` is the message that a tab gets, as `api.pictures` makes it."""
        async with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            try:
                # A tab that the browser has frozen is passed over.
                for tab in [w for w in self._viewers() if self._shows(w, subject)][-1:]:
                    seconds = DRAW_SECONDS if tab is self._headless_tab else TAB_SECONDS
                    if picture := await self._ask(tab, subject, request, seconds):
                        return picture
                    if tab is self._headless_tab:
                        self.close()
                if self._headless_tab not in self._viewers():
                    self._headless_tab = await self._start_browser()
                assert self._headless_tab
                if not self._shows(self._headless_tab, subject):
                    self._stream.show(self._headless_tab, subject.document, subject.proposal)
                if picture := await self._ask(self._headless_tab, subject, request, DRAW_SECONDS):
                    return picture
                raise Refusal("no_viewer", "The browser did not draw the picture. Try again.")
            finally:
                self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.close)

    def _viewers(self) -> list[Watcher]:
        """The connected tabs that can take pictures."""
        return [w for w in self._stream.watchers if w.captures is not None and not w.sender.closed]

    def _shows(self, watcher: Watcher, subject: Subject) -> bool:
        feed = self._stream.watchers[watcher]
        return feed.document is subject.document and feed.proposal is subject.proposal

    async def _ask(
        self, watcher: Watcher, subject: Subject, request: Json, seconds: float
    ) -> Json | None:
        """Asks one tab for the picture. Returns None if it gives no usable one in time."""
        assert watcher.captures is not None
        number, revision = next(self._ids), subject.revision
        watcher.sender.send(encode({"type": "capture", "id": number, **request}))
        answer = watcher.captures[number] = asyncio.get_running_loop().create_future()
        try:
            said = await asyncio.wait_for(answer, seconds)
        except TimeoutError:
            return None
        finally:
            del watcher.captures[number]
        if said.get("error"):
            raise Refusal("no_viewer", f"The page could not draw that: {said['error']}")
        try:
            drawing = Drawing.model_validate(said)
        except ValidationError:
            return None
        if drawing.camera is None and _asks_for_more(request):
            return None
        return drawing.model_dump(include=set(Drawing.model_fields)) | {"revision": revision}

    async def _start_browser(self) -> Watcher:
        """Starts a headless browser on the page, and waits until its tab has connected."""
        url, named = self._workspace.url, self._workspace.disk.config.browser
        advice = f"Open {url}/ in a browser, or"
        if not has_page():
            raise Refusal("no_viewer", f"This install has no page. {url}/ says how to get it.")
        browser = find_browser(named)
        if browser is None:
            raise Refusal(
                "no_viewer",
                f"No tab is open and {named or 'Chromium or Chrome'} was not found. {advice} "
                "install Chromium, or name it as browser in editor.toml.",
            )
        self.close()
        known = self._viewers()
        flags = [flag.format(host=URL(url).host) for flag in _FLAGS]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium refuses to run as root with it
        address = f"{url}/?{urlencode({'capture': 1, **self._guards.page_query()})}"
        process = self._browser = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-m",
                "editor_backend.server.headless_browser",
                browser,
                *flags,
                address,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                while process.poll() is None:
                    if new := [watcher for watcher in self._viewers() if watcher not in known]:
                        return new[0]
                    await asyncio.sleep(0.05)
        self.close()
        raise Refusal("no_viewer", f"{browser} did not open the page. {advice} check that it runs.")

    def close(self) -> None:
        if self._browser and self._browser.stdin:
            self._browser.stdin.close()
            threading.Thread(target=self._browser.wait, daemon=True).start()
        self._browser = self._headless_tab = None


def _asks_for_more(request: Json) -> bool:
    asked = (
        name for name, value in request.items() if value is not False and value not in (None, [])
    )
    return not _BASICS.issuperset(asked)
