"""`python -m renderer_stub --url URL [--scene PATH]`."""

import asyncio
import contextlib

import click

from renderer_stub.connection import TurnedAway, run


@click.command()
@click.option("--url", required=True, help="The daemon's URL.")
@click.option("--scene", help="The scene to load. Default: the one that the daemon has open.")
@click.option("--token", envvar="EDITOR_BACKEND_TOKEN", help="The daemon's --token, if any.")
def main(url: str, scene: str | None, token: str | None) -> None:
    """Perform the edits of one scene for an editor-backend daemon, and print each that it sends.

    It reconnects if the socket drops.
    """
    try:
        with contextlib.suppress(KeyboardInterrupt):
            asyncio.run(run(url, scene, token))
    except TurnedAway as reason:
        raise click.ClickException(str(reason)) from None


main()
