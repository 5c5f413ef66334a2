"""A long call reports progress, and stops in the daemon when its caller gives up."""

import http.client
import json

import pytest

from tests.mcp_bridge.agents import python_agent, python_agent_of
from tests.support import eventually

ENDLESS_PICTURES = """
import asyncio, pathlib, sys
from editor_backend.cli import main
from editor_backend.server.capture import BrowserPictures

async def capture(*_):
    mark = pathlib.Path(sys.argv[2], "drawing")
    mark.touch()
    try:
        await asyncio.Event().wait()
    finally:
        mark.unlink()

BrowserPictures.capture = capture
main()
"""


@pytest.fixture
def slow(serve):
    return serve(launcher=("-c", ENDLESS_PICTURES))


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_agent_sees_progress_cancels_and_goes_on(root, slow, transport):
    progress = []

    async def note(done, total, message):
        progress.append(done)

    with (
        python_agent(root) if transport == "stdio" else python_agent_of(f"{slow.url}/mcp") as agent
    ):
        call = agent.begin("capture_view", progress_callback=note)
        eventually(lambda: (root / "drawing").exists() and len(progress) > 1)
        assert progress == sorted(set(progress))
        call.cancel()
        eventually(lambda: not (root / "drawing").exists())
        assert agent.names() == ["Box", "Ball"]


def test_an_http_caller_cancels_by_hanging_up(root, slow):
    connection = http.client.HTTPConnection("127.0.0.1", slow.port)
    connection.request("POST", "/api/editor-action", json.dumps({"action": "capture-view"}))
    eventually((root / "drawing").exists)
    connection.close()
    eventually(lambda: not (root / "drawing").exists())
