"""A headless daemon inside a command, so that it edits through the same code and guards."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path

from editor_backend.daemon.running import running
from editor_backend.daemon.startup import Options


@contextmanager
def embedded(root: Path) -> Iterator[str]:
    """Runs a daemon in a thread, and yields its URL.

    Raises `Refusal` with `in_use` if another daemon holds the project.
    """
    started: Future[tuple[str, Callable[[], object]]] = Future()

    async def serve() -> None:
        try:
            async with running(Options(root, port=0, headless=True), publish=False) as daemon:
                loop = asyncio.get_running_loop()
                started.set_result(
                    (
                        daemon.workspace.url,
                        lambda: loop.call_soon_threadsafe(daemon.workspace.stopping.set),
                    )
                )
                await daemon.workspace.stopping.wait()
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    url, stop = started.result()
    try:
        yield url
    finally:
        stop()
        thread.join()
