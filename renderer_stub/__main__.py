"""`python -m renderer_stub --url URL [--scene PATH]`."""

import asyncio
import contextlib
import os
import sys
import threading

import click

from editor_backend.renderers.protocol import PASS_VARIABLE, TOKEN_VARIABLE
from renderer_stub.connection import TurnedAway, run


def _exit_with_the_daemon() -> None:
    # The daemon holds the other end of stdin, so this returns however the daemon ends.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


@click.command()
@click.option("--url", required=True, help="The daemon's URL.")
@click.option("--scene", help="The scene to open. Default: the one that the daemon would.")
@click.option("--token", envvar=TOKEN_VARIABLE, help="The daemon's token, if it has one.")
def main(url: str, scene: str | None, token: str | None) -> None:
    """Hold the live world of an editor-backend daemon, reconnecting if the socket drops."""
    supervisor_pass = os.environ.get(PASS_VARIABLE)
    if supervisor_pass:
        threading.Thread(target=_exit_with_the_daemon, daemon=True).start()
    try:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(run(url, scene, token, supervisor_pass))
    except TurnedAway as reason:
        raise click.ClickException(str(reason)) from None


main()
