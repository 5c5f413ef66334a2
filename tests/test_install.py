"""Installed outside the checkout, from a wheel or a git URL, `init`, `serve` and `mcp` work."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from mcp import StdioServerParameters

from editor_backend.client import find
from tests.mcp_bridge.agents import python_agent_of
from tests.projects import REQUIRE_ALL, kill_daemon

CHECKOUT = Path(__file__).resolve().parent.parent

pytestmark = pytest.mark.skipif(
    not REQUIRE_ALL, reason="Installs from a registry. Set EDITOR_BACKEND_REQUIRE_ALL=1."
)


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, timeout=900)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
    return result.stdout


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The working tree as a fresh clone would have it, so that a build touches no shared file."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    copy = tmp_path / "source"
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    )
    for name in map(os.fsdecode, listed.split(b"\0")):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    return copy


def built_wheel(source):
    (source / "scenes" / ".editor").mkdir()
    (source / "scenes" / ".editor" / "daemon.json").write_text("{}")
    run(sys.executable, "-m", "build", cwd=source)
    (wheel,) = (source / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "/.editor/" in name]
    return str(wheel)


def git_url(source):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "All", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_an_installed_copy_works(source, tmp_path, package):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    scripts = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    run(scripts / "python", "-m", "pip", "install", "--no-compile", package(source), cwd=tmp_path)
    source.rename(tmp_path / "gone")
    command, root = scripts / "editor-backend", tmp_path.resolve() / "project"

    assert json.loads(run(command, "init", root, "--json", cwd=tmp_path))["files"]
    serve = [command, "serve", root, "--port", "0"]
    with subprocess.Popen(serve, cwd=tmp_path, stdout=subprocess.PIPE) as daemon:
        try:
            daemon.stdout.readline()
            with find(root) as client, build_opener(ProxyHandler({})).open(client.url) as page:
                assert client.state().rendererConnected and b"<script" in page.read()
            run(command, "stop", root, cwd=tmp_path)
            assert daemon.wait(60) == 0
        finally:
            daemon.kill()

    server = json.loads(run(command, "setup", "mcp", root, "--json", cwd=tmp_path))["server"]
    try:
        with python_agent_of(StdioServerParameters(**server, cwd=tmp_path)) as agent:
            assert agent.ok("create_entity", spec={"kind": "primitive"})["saved"]
    finally:
        kill_daemon(root)
