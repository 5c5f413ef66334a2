"""`editor-backend serve`."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import sys
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import click

from editor_backend.errors import Refusal

if TYPE_CHECKING:
    from editor_backend.daemon.startup import Options
    from editor_backend.workspace.recovery_log import RecoveryLog

STOP_SECONDS = 1.5
# A short call waits this long for a working thread several times, and Python's own is 5 ms.
SWITCH_SECONDS = 0.001


@click.command()
@click.argument("root", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: 7420, or any if that is taken."
)
@click.option(
    "--mode", type=click.Choice(["auto", "manual"]), help="Whether edits are saved at once."
)
@click.option("--scene", metavar="PATH", help="The scene to open, relative to ROOT.")
@click.option("--headless", is_flag=True, help="Start no renderer, so that edits go to the files.")
@click.option("--no-wipe-guard", is_flag=True, help="Allow writes that empty a scene.")
@click.option("--host", default="127.0.0.1", help="Any but a loopback address needs --token.")
@click.option(
    "--token", envvar="EDITOR_BACKEND_TOKEN", show_envvar=True, help="Require it even of the owner."
)
@click.option("--open", "open_page", is_flag=True, help="Open the page in a browser.")
def serve(no_wipe_guard: bool, open_page: bool, token: str | None, **settings: Any) -> None:
    """Serve the project in ROOT until stopped. Stopping never saves."""
    if token:
        _hide_command_line(settings["root"])
    from editor_backend.daemon.startup import Options

    logging.basicConfig(format="%(message)s")
    sys.setswitchinterval(SWITCH_SECONDS)
    # Decoded JSON has no cycles, and looking for them at Python's usual rate slows big batches.
    gc.set_threshold(50_000)
    # numpy would start a spinning thread for each core, and our matrices are small.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    options = Options(token=token or None, wipe_guard=not no_wipe_guard, **settings)
    try:
        raise SystemExit(asyncio.run(_serve(options, open_page)))
    except Refusal as refusal:
        raise click.ClickException(refusal.message) from None


def _hide_command_line(root: Path) -> None:
    """Takes `--token` out of the process list, which every user of the machine can read."""
    from setproctitle import setproctitle

    setproctitle(f"editor-backend serve {root}")


async def _serve(options: "Options", open_page: bool) -> int:
    from editor_backend.daemon.running import running

    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task
    started: list[RecoveryLog] = []

    def report_losses() -> int:
        """Returns the exit code."""
        if not (started and (at_risk := started[0].at_risk())):
            return 0
        click.echo(f"Stopping has lost {at_risk}. {started[0].error}", err=True)
        return 1

    def stop() -> None:
        if not task.cancelling():
            task.cancel()

    def on_signal(*_: object) -> None:
        # A huge batch may be holding the loop. Ending abruptly is safe: a crash loses nothing.
        backstop = threading.Timer(STOP_SECONDS, lambda: os._exit(report_losses()))
        backstop.daemon = True
        backstop.start()
        if not loop.is_closed():
            loop.call_soon_threadsafe(stop)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, on_signal)
    with contextlib.suppress(asyncio.CancelledError):
        async with running(options) as daemon:
            started.append(daemon.workspace.recovery_log)
            click.echo(url := daemon.workspace.url)
            if open_page:
                page = f"{url}/?{urlencode(daemon.guards.page_query())}".removesuffix("?")
                loop.run_in_executor(None, webbrowser.open, page)
            await daemon.workspace.stopping.wait()
    return report_losses()
