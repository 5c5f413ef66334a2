"""Hints that files may have changed. An event's type is ignored: callers reread and compare.

The system's events make hints quick. Polling makes them certain: it always runs, slowly, and
speeds up once the events prove to be missing, as on network drives and some container mounts.
"""

import asyncio
import contextlib
import logging
import os
import threading
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import watchfiles

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 5
# The least pause between two polls, and the least pause as a multiple of the time that one takes.
_SLOW_POLL = (2.0, 200)
_QUICK_POLL = (0.5, 10)

# For each folder and each name in it: the inode and, of a file, its size and time.
_Survey = dict[Path, dict[str, tuple[int, ...]]]


async def hints(
    folders: Callable[[], set[Path]], warn: Callable[[str], None] = lambda _: None
) -> AsyncIterator[set[Path] | None]:
    """Yields changed paths, or None for "anything may have changed".

    `warn` is called once, if it comes to rely on polling.
    """
    watch = _Watch(folders, warn)
    tasks = [asyncio.create_task(watch.listen()), asyncio.create_task(watch.poll())]
    try:
        while True:
            await watch.due.wait()
            watch.due.clear()
            paths, watch.pending = watch.pending, set()
            yield paths
    finally:
        for task in tasks:
            task.cancel()


class _Watch:
    def __init__(self, folders: Callable[[], set[Path]], warn: Callable[[str], None]) -> None:
        self.pending: set[Path] | None = set()
        self.due = asyncio.Event()
        self._folders, self._warn = folders, warn
        self._relies_on_polling = False
        # The paths of the events since the last poll began. None if some may have been missed.
        self._heard: set[Path] | None = None

    def _hint(self, paths: set[Path] | None) -> None:
        self.pending = None if paths is None or self.pending is None else self.pending | paths
        self.due.set()

    def _fall_back(self, cause: str) -> None:
        if not self._relies_on_polling:
            self._relies_on_polling = True
            message = f"{cause}, so files are polled, and outside changes show a little later."
            logger.warning("%s", message)
            self._warn(message)

    async def listen(self) -> None:
        while True:
            wanted = self._folders()
            watched = _readable(wanted)
            try:
                await self._listen_to(wanted, watched)
            except (OSError, RuntimeError) as error:
                # The library reports a lack of watches as a missing file, so look for ourselves.
                if _readable(watched) == watched:
                    self._fall_back(f"Files can't be watched ({str(error).partition('. ')[0]})")
                    await asyncio.sleep(_RETRY_SECONDS)

    async def _listen_to(self, wanted: set[Path], watched: set[Path]) -> None:
        """Returns when the watches must be set anew.

        Folders are watched one by one. A recursive watch would wake on every write to the
        recovery log, and would spend the system's watches on node_modules.
        """
        stop, armed = threading.Event(), False
        try:
            async for changes in watchfiles.awatch(
                *watched,
                watch_filter=None,
                recursive=False,
                step=10,
                debounce=100,
                rust_timeout=200,
                yield_on_timeout=True,
                stop_event=stop,
                ignore_permission_denied=False,  # True hides every failure to watch
            ):
                paths = {Path(path) for _, path in changes}
                # A folder that was replaced is no longer watched, though its path is the same.
                folder_event = any(path in wanted or os.path.isdir(path) for path in paths)
                if folder_event or not armed:
                    self._heard = None
                    self._hint(None)
                elif paths:
                    self._hint(paths)
                if self._heard is not None:
                    self._heard |= paths
                armed = True
                if folder_event or self._folders() != wanted:
                    return
        finally:
            stop.set()

    async def poll(self) -> None:
        before: _Survey = {}
        heard_before: set[Path] | None = None
        unheard: set[Path] = set()
        while True:
            heard, self._heard = self._heard, set()
            now, cost = await asyncio.to_thread(_survey, self._folders())
            changed = _differences(before, now)
            # An event may come after the poll that saw its change, so each gets one more round.
            if heard is not None and self._heard is not None and unheard - heard - self._heard:
                self._fall_back("The system doesn't report changes to this project's files")
            missed = changed - (heard or set())
            unheard = set() if heard is None or heard_before is None else missed - heard_before
            if now.keys() != before.keys() or any(p in now or os.path.isdir(p) for p in missed):
                self._hint(None)
            elif hinted := changed if self._relies_on_polling else missed:
                self._hint(hinted)
            before, heard_before = now, heard
            least, factor = _QUICK_POLL if self._relies_on_polling else _SLOW_POLL
            await asyncio.sleep(max(least, factor * cost))


def _readable(folders: set[Path]) -> set[Path]:
    return {folder for folder in folders if os.access(folder, os.R_OK)}


def _survey(folders: set[Path]) -> tuple[_Survey, float]:
    """Also gives the processor time that it took."""
    found: _Survey = {}
    started = time.thread_time()
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            names = found[folder] = {}
            for entry in entries:
                with contextlib.suppress(OSError):
                    status = entry.stat(follow_symlinks=False)
                    is_folder = entry.is_dir(follow_symlinks=False)
                    content = () if is_folder else (status.st_size, status.st_mtime_ns)
                    names[entry.name] = (status.st_ino, *content)
    return found, time.thread_time() - started


def _differences(before: _Survey, now: _Survey) -> set[Path]:
    return {
        folder / name
        for folder in before.keys() & now.keys()
        if before[folder] != now[folder]
        for name, _ in before[folder].items() ^ now[folder].items()
    }
