"""Keeps the reference renderer running as a child process."""

import asyncio
import logging
import os
import subprocess
import sys

from editor_backend.renderers.link import Link
from editor_backend.renderers.port import Port
from editor_backend.renderers.protocol import PASS_VARIABLE, TOKEN_VARIABLE

logger = logging.getLogger(__name__)

# After this many unanswered calls in a row the renderer counts as hung, and is replaced.
SILENCES = 3
_POLL_SECONDS = 0.05
_MAX_PAUSE_SECONDS = 5


async def supervise(port: Port, url: str, supervisor_pass: str, token: str | None) -> None:
    environment = os.environ | {PASS_VARIABLE: supervisor_pass, TOKEN_VARIABLE: token or ""}
    pause = 0.0
    while True:
        before = port.link
        # The child exits when its stdin closes. Its own session keeps a terminal's Ctrl-C from it.
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "renderer_stub", "--url", url],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
        ) as child:
            try:
                while child.poll() is None and not _hung(port.link, before):
                    await asyncio.sleep(_POLL_SECONDS)
            finally:
                child.kill()
        logger.warning("The renderer ended (%s) and is being restarted.", child.returncode)
        # Only one that never got as far as connecting is restarted ever more slowly.
        pause = min(pause * 2 + 0.05, _MAX_PAUSE_SECONDS) if port.link is before else 0
        await asyncio.sleep(pause)


def _hung(link: Link | None, before: Link | None) -> bool:
    return bool(link and link is not before and link.silences >= SILENCES)
