"""Hints that files may have changed. An event's type is ignored: callers reread and compare."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import watchfiles

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 1


async def hints(folders: Callable[[], set[Path]]) -> AsyncIterator[set[Path] | None]:
    """Yields changed paths, or None for "anything may have changed".

    Folders are watched one by one. A recursive watch would wake on every write to the recovery
    log, and would spend the system's watches on node_modules.
    """
    warned = False
    while True:
        watched, stop, armed = folders(), threading.Event(), False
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
                ignore_permission_denied=True,
            ):
                paths = {Path(path) for _, path in changes}
                # A folder that was replaced is no longer watched, though its path is the same.
                folder_event = any(path in watched or path.is_dir() for path in paths)
                if folder_event or not armed:
                    yield None
                elif paths:
                    yield paths
                armed = True
                if folder_event or folders() != watched:
                    break
        except (OSError, RuntimeError) as error:
            if not warned and not isinstance(error, FileNotFoundError):
                logger.warning("Files can't be watched (%s), so they are polled.", error)
                warned = True
            await asyncio.sleep(_RETRY_SECONDS)
            yield None
        finally:
            stop.set()
