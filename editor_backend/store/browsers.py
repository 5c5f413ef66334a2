"""Finds a browser of the Chromium family, which can draw pictures without a window."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
)
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_browser(named: str | None = None) -> str | None:
    """The browser's path, or None. If the user has `named` one, no other is tried."""
    return next(filter(None, map(shutil.which, [named] if named else _candidates())), None)


def _candidates() -> Iterator[str]:
    yield from _COMMANDS
    for app in _MAC_APPS:
        for folder in ("/Applications", os.path.expanduser("~/Applications")):
            yield f"{folder}/{app}.app/Contents/MacOS/{app}"
    for program in _WINDOWS_PROGRAMS:
        for folder in filter(None, map(os.environ.get, _WINDOWS_FOLDERS)):
            yield str(Path(folder, program))
