"""`mcp`: the bridge for agents."""

import os
import signal
import sys
from pathlib import Path

import click

from editor_backend.cli.common import root_argument

tools_option = click.option(
    "--tools",
    type=click.Choice(["all", "core"]),
    default="all",
    help="core is a short list, enough to read, edit, look, undo and save.",
)
review_option = click.option(
    "--review",
    is_flag=True,
    help="Put all of the agent's edits into a proposal, and give it no tool that saves.",
)


@click.command()
@root_argument
@tools_option
@review_option
@click.option(
    "--plain-pictures",
    is_flag=True,
    help="Send pictures without structured content, for a client that would drop them.",
)
def mcp(root: Path, tools: str, review: bool, plain_pictures: bool) -> None:
    """Serve the project to an agent over MCP.

    An MCP client runs this; see `setup mcp`. It speaks on standard input and output. It uses the
    project's daemon, and starts one if none is running.
    """
    # The bridge holds nothing to clean up, and a thread that reads the input can't be interrupted.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    import asyncio

    from editor_backend.mcp_bridge.server import serve_stdio
    from editor_backend.mcp_bridge.tools.tool_set import ToolSet

    tool_set = ToolSet(core=tools == "core", review=review, plain_pictures=plain_pictures)
    asyncio.run(serve_stdio(root, tool_set))
    # A normal exit would wait for any call still in flight, whose answer nobody is left to read.
    sys.stderr.flush()
    os._exit(0)
