"""`mcp`: the bridge for agents."""

import os
import signal
import sys
from pathlib import Path

import click

from editor_backend.cli.common import root_argument


@click.command()
@root_argument
def mcp(root: Path) -> None:
    """Serve the project to an agent over MCP.

    An MCP client runs this; see `setup mcp`. It speaks on standard input and output. It uses the
    project's daemon, and starts one if none is running.
    """
    # The bridge holds nothing to clean up, and a thread that reads the input can't be interrupted.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    import asyncio

    from editor_backend.mcp_bridge.server import serve_stdio

    asyncio.run(serve_stdio(root))
    # A normal exit would wait for any call still in flight, whose answer nobody is left to read.
    sys.stderr.flush()
    os._exit(0)
