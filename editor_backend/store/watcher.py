"""Says when files may have changed. Callers then read and compare them, whatever the event was."""

import asyncio
import logging
import os
import sys
import threading
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path

from watchfiles import Change, awatch

logger = logging.getLogger(__name__)

# Network drives and some container mounts send no events, so everything is looked at this often.
RESCAN_SECONDS = 5.0
# On Windows nobody can rename a folder above a watched one, so only the root is watched, with all
# that is in it. macOS watches whole trees anyway. Linux spends one of a limited number of watches
# on each folder of a tree, so there we name the folders, and leave out such as node_modules.
WATCHES_TREES = sys.platform != "linux"


async def hints(folders: Callable[[], set[Path]]) -> AsyncGenerator[set[Path] | None]:
    """Yields the paths that changed directly in `folders()`, or None for "anything may have"."""
    while True:
        try:
            async with aclosing(_watch(folders)) as watch:
                async for paths in watch:
                    yield paths
        except (OSError, RuntimeError) as error:
            logger.debug("Watching failed, and starts again: %s", error)
            yield None
            await asyncio.sleep(RESCAN_SECONDS)


async def _watch(folders: Callable[[], set[Path]]) -> AsyncGenerator[set[Path] | None]:
    """Ends when a folder has come or gone, since the watches must then be set again."""
    watched, stop = folders(), threading.Event()
    events = awatch(
        *filter(os.path.isdir, _outermost(watched) if WATCHES_TREES else watched),
        recursive=WATCHES_TREES,
        watch_filter=None,
        ignore_permission_denied=True,
        step=10,
        debounce=100,
        rust_timeout=200,
        yield_on_timeout=True,
        stop_event=stop,
    )
    # The first rescan is due at once. It finds what changed before the watches were set.
    next_rescan = 0.0
    try:
        async for batch in events:
            changes = [(change, Path(path)) for change, path in batch]
            changes = [(change, p) for change, p in changes if p in watched or p.parent in watched]
            if changes:
                yield {path for _, path in changes}
            # Windows reports a folder as modified with each write in it, which moves no folder.
            moved = (path for change, path in changes if change != Change.modified)
            folder_moved = any(path in watched or os.path.isdir(path) for path in moved)
            if folder_moved or time.monotonic() >= next_rescan:
                yield None
                next_rescan = time.monotonic() + RESCAN_SECONDS
            if folder_moved or folders() != watched:
                return
    finally:
        stop.set()
        await events.aclose()


def _outermost(folders: set[Path]) -> set[Path]:
    return {folder for folder in folders if folders.isdisjoint(folder.parents)}
