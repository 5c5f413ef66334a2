"""Only the user who runs the daemon gets in without the token."""

import asyncio
import json
import os
import shutil
import socket
import struct
import subprocess
import sys

import psutil
import pytest

from editor_backend import client
from editor_backend.api.registry import CALLS
from editor_backend.server.owner import OwnerCheck
from tests.support import add, eventually, project_files

needs_second_user = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("curl"),
    reason="only root can run curl as the user nobody",
)
WEBSOCKET = [
    *("-H", "Connection: Upgrade", "-H", "Upgrade: websocket", "-H", "Sec-WebSocket-Version: 13"),
    *("-H", "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="),
]


def curl(user, *arguments):
    """The replies with their headers. Several URLs share one connection."""
    command = ["curl", "-q", "--silent", "--include", "--noproxy", "*", "-m", "60", *arguments]
    return subprocess.run(command, user=user, cwd="/", capture_output=True, text=True).stdout


def status(user, *arguments):
    return int(curl(user, *arguments).split()[1])


def cookie_in(reply):
    return reply.partition("Set-Cookie: ")[2].partition(";")[0]


def published_token(daemon):
    return json.loads(daemon.read(".editor/daemon.json"))["token"]


def command_lines(daemon):
    process = psutil.Process(daemon.process.pid)
    return [" ".join(each.cmdline()) for each in (process, *process.children(recursive=True))]


@needs_second_user
def test_another_user_needs_the_token_on_every_route_and_socket(daemon):
    url, token, before = daemon.url, published_token(daemon), project_files(daemon.root)
    routes = {
        "/",
        "/page/app.js",
        "/files/a.png",
        "/meshes/cube",
        "/openapi.json",
        "/mcp",
        "/nowhere",
    }
    urls = [url + route for route in routes | {call.url for call in CALLS}]
    edit = ["-d", json.dumps({"ops": [add("Theirs")]})]
    for how in ([], edit, [*WEBSOCKET, f"{url}/ws/watch", f"{url}/ws/renderer"]):
        replies = curl("nobody", *how, *urls)
        assert replies.count("HTTP/1.1 401") == replies.count("HTTP/1.1 ") >= len(urls)
        assert token not in replies and str(daemon.root) not in replies
    for nothing in (["-H", "Authorization: Bearer "], ["-b", f"editor-backend-{daemon.port}="]):
        assert status("nobody", *nothing, f"{url}/api/identity?token=") == 401
    assert project_files(daemon.root) == before

    assert status("root", f"{url}/api/identity") == 200
    bearer = ["-H", f"Authorization: Bearer {token}"]
    assert status("nobody", *bearer, *edit, f"{url}/api/scene-mutate") == 200
    cookie = cookie_in(curl("nobody", f"{url}/?token={token}"))
    assert status("nobody", "-b", cookie, f"{url}/api/identity") == 200
    assert "Theirs" in daemon.rows()
    assert (
        subprocess.run(
            ["cat", "daemon.json"], user="nobody", cwd=daemon.root / ".editor"
        ).returncode
        == 1
    )


@needs_second_user
def test_what_another_user_can_see_of_our_browsers_lets_them_in_nowhere(root, serve, tmp_path):
    """The browser here only notes its arguments."""
    browser, noted = tmp_path / "browser", tmp_path / "arguments"
    browser.write_text(f'#!/bin/sh\necho "$@" >> {noted}\n')
    browser.chmod(0o700)
    (root / "editor.toml").write_text(f'browser = "{browser}"')
    daemon = serve("--token", "sesame", "--open", env={"BROWSER": str(browser)}, forked=False)
    eventually(lambda: noted.exists() and noted.read_text())
    daemon.headers = {"Authorization": "Bearer sesame"}
    daemon.act("capture-view").refused("no_viewer")
    lines = noted.read_text().splitlines()
    assert not any("sesame" in line for line in lines + command_lines(daemon))
    for line in lines:
        assert "remote-debugging" not in line
        address = line.split()[-1]
        assert status("nobody", address) == 401
        # The owner's browser would send this cookie to any other port of the host too.
        with_cookie = ["-b", cookie_in(curl("root", address)), f"{daemon.url}/api/identity"]
        assert (status("root", *with_cookie), status("nobody", *with_cookie)) == (200, 401)


def test_each_start_makes_a_token_and_the_owner_gets_in_with_an_old_one(daemon):
    old = published_token(daemon)
    daemon.crash_and_restart()
    assert published_token(daemon) != old
    daemon.request("GET", "/api/identity", headers={"Authorization": f"Bearer {old}"}).ok()


def test_a_dead_daemons_token_is_not_sent_to_whoever_has_its_port(serve):
    daemon = serve("--headless", "--token", "sesame")
    daemon.kill()
    with socket.create_server(("127.0.0.1", daemon.port)) as successor:
        assert client.find(daemon.root) is None
        successor.setblocking(False)
        with pytest.raises(BlockingIOError):
            successor.accept()


@pytest.fixture
async def connect():
    """Gives the caller's socket and the server's transport of a new loopback connection."""
    opened = []

    async def connect(listen_on="127.0.0.1", call="127.0.0.1"):
        family = socket.AF_INET6 if ":" in listen_on else socket.AF_INET
        try:
            with socket.create_server((listen_on, 0), family=family) as listener:
                caller = socket.socket(socket.AF_INET6 if ":" in call else socket.AF_INET)
                opened.append(caller)
                caller.connect((call, listener.getsockname()[1]))
                accepted, _ = listener.accept()
        except OSError as error:
            pytest.skip(f"this machine can't connect to {call}: {error}")
        loop = asyncio.get_running_loop()
        transport, _ = await loop.connect_accepted_socket(asyncio.Protocol, accepted)
        transport.pause_reading()  # so that only the check can notice that the caller has gone
        opened.append(transport)
        return caller, transport

    yield connect
    for each in opened:
        each.close()


@pytest.mark.parametrize(
    "addresses", [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")]
)
async def test_the_owner_is_known_by_either_kind_of_address_and_looked_up_once(connect, addresses):
    check, (caller, transport) = OwnerCheck(), await connect(*addresses)
    assert await check.is_owner(transport)
    caller.close()
    assert await check.is_owner(transport)
    assert not await OwnerCheck().is_owner(transport)


async def test_a_caller_that_resets_during_the_look_is_not_the_owner(connect, monkeypatch):
    """What the look found may be a later connection from the same port."""
    caller, transport = await connect()
    listing = psutil.Process.net_connections

    def list_and_reset(process, kind):
        found = listing(process, kind)
        if process.pid == os.getpid():
            caller.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            caller.close()
        return found

    monkeypatch.setattr(psutil.Process, "net_connections", list_and_reset)
    assert not await OwnerCheck().is_owner(transport)


async def test_nobody_is_the_owner_when_the_system_does_not_say(connect, monkeypatch):
    def deny(process, kind):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "net_connections", deny)
    _, transport = await connect()
    assert not await OwnerCheck().is_owner(transport)
    assert not await OwnerCheck().is_owner(None)
