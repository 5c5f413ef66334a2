"""Agents that reach the bridge over real stdio, through either official SDK."""

import json
import os
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from tests.projects import COMMAND, REQUIRE_ALL

TYPESCRIPT = Path(__file__).parent / "typescript"
# Each tool of the first release: its arguments (! is required), and the fields of its result.
RELEASED = json.loads(Path(__file__).with_name("released_tools.json").read_bytes())
# With one of these newer arguments, a tool gives another kind of result.
ASK_FOR_ANOTHER_READ = {"usersOf", "stats"}


class Agent:
    """Holds every result to what all results promise, and notes which tools it has called."""

    def __init__(self, send):
        self._send = send
        self.succeeded, self.refused = set(), set()
        self.content = []

    def call(self, tool, /, **arguments):
        result = self._send(tool, arguments)
        self.content, structured = result["content"], result["structuredContent"]
        assert len(self.content[0]["text"]) < 25_000
        assert json.loads(self.content[0]["text"]) == structured
        assert result.get("isError", False) is not structured["ok"]
        is_other_read = arguments.keys() & ASK_FOR_ANOTHER_READ
        if structured["ok"] and tool in RELEASED and "cut" not in structured and not is_other_read:
            assert set(RELEASED[tool][1].split()) <= structured.keys()
        (self.succeeded if structured["ok"] else self.refused).add(tool)
        return structured

    def ok(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result["ok"], result
        return result

    def refusal(self, code, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result.get("code") == code, result
        return result

    def names(self, **filters):
        return [row["name"] for row in self.ok("get_scene_state", **filters)["entities"]]


@contextmanager
def python_agent(root, *flags, **options):
    arguments = [*COMMAND[1:], "mcp", str(root), *flags]
    server = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
    with python_agent_of(server, **options) as agent:
        yield agent


@contextmanager
def python_agent_of(server, **options):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(
            Client(server, read_timeout_seconds=120, **options)
        ) as client,
    ):

        def send(tool, arguments):
            result = portal.call(client.call_tool, tool, arguments)
            return result.model_dump(mode="json", by_alias=True)

        agent = Agent(send)
        agent.sdk = lambda method, *arguments: portal.call(getattr(client, method), *arguments)
        agent.begin = lambda tool, **options: portal.start_task_soon(
            partial(client.call_tool, tool, {}, **options)
        )
        yield agent


@contextmanager
def typescript_agent(root=None, url=None):
    if not (TYPESCRIPT / "node_modules").is_dir():
        (pytest.fail if REQUIRE_ALL else pytest.skip)(f"Run `npm ci` in {TYPESCRIPT}.")
    command = ["node", TYPESCRIPT / "relay.js", *([url] if url else [*COMMAND, "mcp", root])]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as relay:

        def send(tool, arguments):
            print(json.dumps({"name": tool, "arguments": arguments}), file=relay.stdin, flush=True)
            line = relay.stdout.readline()
            assert line, f"The TypeScript client threw on {tool}; see its stderr."
            return json.loads(line)

        yield Agent(send)
    assert relay.returncode == 0
