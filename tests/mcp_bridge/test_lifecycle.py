"""Starting, sharing, crashing and ending."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from editor_backend.client import connect, find
from tests.mcp_bridge.agents import python_agent
from tests.projects import COMMAND, kill_daemon, stored
from tests.support import set_trait


def test_five_bridges_started_at_once_share_one_daemon_that_outlives_them(root):
    def add(number):
        with python_agent(root) as agent:
            agent.ok("create_entity", spec={"kind": "empty"}, name=f"From {number}")
            return agent.ok("get_editor_state")["viewerUrl"]

    with ThreadPoolExecutor(5) as pool:
        assert len(set(pool.map(add, range(5)))) == 1
    with find(root) as client:
        assert client.state().entityCount == 7


def test_stdout_is_only_protocol_and_the_end_of_input_ends_the_bridge(root):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "by hand", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
        {"id": 3, "method": "tools/call", "params": {"name": "get_editor_state"}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "mcp"], cwd=root / "levels", **pipes) as bridge:
        lines = []
        for message in messages:
            bridge.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            bridge.stdin.flush()
            lines += [bridge.stdout.readline()] if "id" in message else []
        # This returns only if the daemon holds none of the bridge's pipes.
        rest, _ = bridge.communicate(timeout=60)
    assert (bridge.returncode, rest) == (0, b"")
    greeting, _, state = (json.loads(line)["result"] for line in lines)
    assert "get_diff" in greeting["instructions"]
    assert len(lines[1]) < 61_000
    assert state["structuredContent"]["scenePath"] == "/main.scene.json"


@contextmanager
def crash_before_the_reply(root, url):
    """Stands in front of the daemon, lets it apply one POST, then kills it and hangs up."""

    class Relay(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def forward(self):
            daemon = HTTPConnection(urlsplit(url).netloc)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            daemon.request(self.command, self.path, body)
            return daemon.getresponse().read()

        def do_GET(self):
            reply = self.forward()
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % len(reply) + reply)

        def do_POST(self):
            swallowed.append(json.loads(self.forward()))
            kill_daemon(root)
            self.close_connection = True
            threading.Thread(target=lambda: (relay.shutdown(), relay.socket.close())).start()

    swallowed = []
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        announcement = root / ".editor" / "daemon.json"
        address = {"url": f"http://127.0.0.1:{relay.server_port}"}
        announcement.write_text(json.dumps(json.loads(announcement.read_text()) | address))
        yield swallowed


def test_an_edit_whose_reply_a_crash_swallowed_applies_once(root):
    with connect(root) as client:
        client.set_mode("manual")
    with crash_before_the_reply(root, client.url) as swallowed, python_agent(root) as agent:
        agent.ok("get_editor_state")
        made = agent.ok("create_entity", spec={"kind": "empty"}, name="Once")
        assert [reply["guid"] for reply in swallowed] == [made["guid"]]
        assert agent.names() == ["Box", "Ball", "Once"]

        kill_daemon(root)
        assert agent.ok("undo")["did"]
        assert agent.names() == ["Box", "Ball"]


def test_a_daemon_that_cannot_start_is_a_refusal_until_the_cause_is_mended(root):
    (root / "editor.toml").write_text("not toml")
    with python_agent(root) as agent:
        assert "editor.toml" in agent.refusal("no_renderer", "get_editor_state")["error"]
        (root / "editor.toml").unlink()
        assert agent.ok("get_editor_state")["rendererConnected"]


def test_a_headless_daemon_with_a_token_is_used_as_it_is(root, serve):
    serve("--headless", "--token", "secret")
    with python_agent(root) as agent:
        assert agent.ok("get_editor_state")["scenePath"] is None
        assert agent.names() == ["Box", "Ball"]
        assert agent.ok("mutate_scene", ops=[set_trait("Box", x=1)])["route"] == "file"
        agent.refusal("no_renderer", "new_scene")
    assert stored(root / "main.scene.json")["Box"]["Transform"] == {"x": 1}
