"""`--help`, `init` and `setup mcp`."""

import codecs
import json
import os
import subprocess
import sys
import tomllib

import pytest
from mcp import StdioServerParameters

from editor_backend import __version__
from editor_backend.cli import init
from tests.mcp_bridge.agents import python_agent_of


def test_help_version_and_wrong_usage(run):
    assert __version__ in run("--version").stdout
    listed = run("--help").stdout.partition("Commands:\n")[2].splitlines()
    commands = [line.split()[0] for line in listed]
    assert {"init", "serve", "mcp", "apply"} < set(commands) and "merge-driver" not in commands
    for command in commands:
        assert "Usage:" in run(command, "-h").stdout
    assert "Did you mean 'status'" in run("staus", exits=2).stderr
    assert "does not exist" in run("status", "no such folder", exits=2).stderr


def test_no_command_imports_the_mcp_sdk_before_it_is_needed():
    script = (
        "import sys; from editor_backend.cli import main;"
        "main(['--help'], standalone_mode=False); sys.exit('mcp' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_init_copies_the_samples_but_no_daemon_state_and_replaces_nothing(
    root, run, tmp_path, monkeypatch
):
    assert init.sample_folder().is_dir()
    monkeypatch.setattr(init, "sample_folder", lambda: root)
    (root / ".editor").mkdir()
    (root / ".editor" / "daemon.json").write_text("{}")
    new = tmp_path / "a" / "new"
    made = json.loads(run("init", new, "--json").stdout)
    assert made["files"] == ["/levels/two.scene.json", "/main.scene.json"]
    assert (new / "main.scene.json").read_bytes() == (root / "main.scene.json").read_bytes()

    (new / "levels" / "two.scene.json").unlink()
    assert "already there" in run("init", new, exits=1).stderr
    assert not (new / "levels" / "two.scene.json").exists()
    run("init", new / "main.scene.json" / "below", exits=1)


def test_a_new_project_passes_the_strictest_check(run, tmp_path, monkeypatch):
    run("init", tmp_path / "new")
    monkeypatch.chdir(tmp_path / "new")
    lines = run("check", "--strict").stdout.splitlines()
    assert lines == ["/levels/sky-islands.scene.json: ok", "/main.scene.json: ok"]


def test_the_entry_that_setup_writes_works_and_each_client_gets_the_same(root, run, tmp_path):
    lines = [line.strip() for line in run("setup", "mcp").stdout.splitlines()]
    server = json.loads((root / ".mcp.json").read_bytes())["mcpServers"]["editor-backend"]
    cursor, code = (json.loads(line) for line in lines if line.startswith("{"))
    codex = tomllib.loads("\n".join(lines[-3:]))
    assert cursor["mcpServers"] == {"editor-backend": server}
    plain = server | {"args": [*server["args"], "--plain-pictures"]}
    assert codex["mcp_servers"] == {"editor-backend": plain}
    assert "http://127.0.0.1:7420/mcp" in lines and any("Claude Desktop" in line for line in lines)
    assert code["servers"]["editor-backend"] == {"type": "stdio", **server}
    with python_agent_of(
        StdioServerParameters(**server, cwd=tmp_path, env=dict(os.environ))
    ) as agent:
        assert agent.names() == ["Box", "Ball"]


def test_setup_passes_review_on_to_the_entry_and_the_running_daemons_url(daemon, run):
    made = json.loads(run("setup", "mcp", "--review", "--tools", "core", "--json").stdout)
    assert made["server"]["args"][-3:] == ["--review", "--tools", "core"]
    assert made["url"] == f"{daemon.url}/mcp?review=1&tools=core"


def test_setup_keeps_what_the_file_holds(root, run):
    file = root / ".mcp.json"
    other = b'{\r\n\t"mcpServers": {\r\n\t\t"other": {"command":   "x"},\r\n'
    ours = b'\t\t"editor-backend": {"command": "old", "env": {"A": "1"}}\r\n\t}\r\n}'
    file.write_bytes(codecs.BOM_UTF8 + other + ours)
    run("setup", "mcp")
    assert file.read_bytes().startswith(codecs.BOM_UTF8 + other)
    server = json.loads(file.read_bytes())["mcpServers"]["editor-backend"]
    assert (server["command"], server["env"]) == (sys.executable, {"A": "1"})
    assert json.loads(run("setup", "mcp", "--json").stdout)["changed"] is False


@pytest.mark.parametrize("text", ["{ // a comment\n}", "[]", '{"mcpServers": []}'])
def test_setup_leaves_a_file_that_it_cannot_read(root, run, text):
    (root / ".mcp.json").write_text(text)
    assert ".mcp.json can't be read" in run("setup", "mcp", exits=1).stderr
    assert (root / ".mcp.json").read_text() == text
