"""`setup`: connects a project to agents and to git."""

import json
import sys
from pathlib import Path

import click

from editor_backend.cli.common import FOLDER, print_json, reports
from editor_backend.cli.git import setup_git
from editor_backend.cli.terminal import say
from editor_backend.contract.base import Json
from editor_backend.jsontext.spans import rewrite
from editor_backend.jsontext.style import Style, new_file
from editor_backend.jsontext.values import read_object, reading, unreadable
from editor_backend.store.atomic import write_atomically

_SERVER = "editor-backend"


@click.group()
def setup() -> None:
    """Connect a project to agents or to git."""


setup.add_command(setup_git)


@setup.command("mcp")
@click.argument("root", type=FOLDER, default=".")
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to add it to, if the agent starts in another folder. Default: ROOT/.mcp.json.",
)
@reports
def setup_mcp(root: Path, config: Path | None, as_json: bool) -> None:
    """Add the MCP server to the project's .mcp.json.

    Keeps what the file holds, and prints the same entry for Cursor, VS Code and Codex.
    """
    # Absolute paths, because an agent starts with a PATH and a working folder of its own.
    server = {"command": sys.executable, "args": ["-P", "-m", "editor_backend", "mcp", str(root)]}
    target = (config or root / ".mcp.json").resolve()
    changed = _add_server(target, server)
    if as_json:
        print_json({"ok": True, "path": str(target), "changed": changed, "server": server})
        return
    say(f"Added {_SERVER} to {target}." if changed else f"{target} has {_SERVER} already.")
    say("Claude Code reads that file. For other clients:")
    for client, lines in _other_clients(server).items():
        say()
        say(client, "cyan")
        for line in lines:
            say(f"  {line}")


def _add_server(target: Path, server: Json) -> bool:
    old = target.read_bytes() if target.exists() else b""
    if old.strip():
        document = read_object(old, str(target))
        servers = document.setdefault("mcpServers", {})
        if type(servers) is not dict or type(servers.get(_SERVER, {})) is not dict:
            raise unreadable(str(target), "mcpServers should be an object of objects")
        servers[_SERVER] = servers.get(_SERVER, {}) | server
        with reading(old, str(target)):
            new = rewrite(old, document, Style.of(old))
    else:
        new = new_file({"mcpServers": {_SERVER: server}})
    if new != old:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, new)
    return new != old


def _other_clients(server: Json) -> dict[str, list[str]]:
    def spelt(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    return {
        "Cursor, in .cursor/mcp.json": [spelt({"mcpServers": {_SERVER: server}})],
        "VS Code, in .vscode/mcp.json": [spelt({"servers": {_SERVER: {"type": "stdio"} | server}})],
        "Codex, in ~/.codex/config.toml": [
            f"[mcp_servers.{_SERVER}]",
            *(f"{key} = {spelt(value)}" for key, value in server.items()),
        ],
    }
