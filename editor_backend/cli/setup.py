"""`setup`: connects a project to agents, to git and to other programs."""

import json
import sys
from pathlib import Path

import click

from editor_backend.cli.common import FOLDER, print_json, reports, running_url
from editor_backend.cli.git import setup_git
from editor_backend.cli.mcp import review_option, tools_option
from editor_backend.cli.setup_blender import setup_blender
from editor_backend.cli.setup_modoki import setup_modoki
from editor_backend.cli.terminal import say
from editor_backend.contract.base import Json
from editor_backend.jsontext.spans import rewrite
from editor_backend.jsontext.style import Style, new_file
from editor_backend.jsontext.values import read_object, reading, unreadable
from editor_backend.store.atomic import write_atomically

_SERVER = "editor-backend"
_DEFAULT_ADDRESS = "http://127.0.0.1:7420"


@click.group()
def setup() -> None:
    """Connect a project to agents, to git or to another program."""


setup.add_command(setup_blender)
setup.add_command(setup_git)
setup.add_command(setup_modoki)


@setup.command("mcp")
@click.argument("root", type=FOLDER, default=".")
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to add it to, if the agent starts in another folder. Default: ROOT/.mcp.json.",
)
@tools_option
@review_option
@reports
def setup_mcp(root: Path, config: Path | None, tools: str, review: bool, as_json: bool) -> None:
    """Add the MCP server to the project's .mcp.json.

    Keeps what the file holds, and prints the same entry for Cursor, Claude Desktop, VS Code and
    Codex, and the URL for a client that can't start a program.
    """
    arguments, query = ["mcp", str(root)], []
    if review:
        arguments.append("--review")
        query.append("review=1")
    if tools == "core":
        arguments += ["--tools", "core"]
        query.append("tools=core")
    url = f"{running_url(root) or _DEFAULT_ADDRESS}/mcp?{'&'.join(query)}".removesuffix("?")
    # Absolute paths, because an agent starts with a PATH and a working folder of its own.
    server = {"command": sys.executable, "args": ["-P", "-m", "editor_backend", *arguments]}
    target = (config or root / ".mcp.json").resolve()
    changed = _add_server(target, server)
    if as_json:
        print_json(
            {"ok": True, "path": str(target), "changed": changed, "server": server, "url": url}
        )
        return
    say(f"Added {_SERVER} to {target}." if changed else f"{target} has {_SERVER} already.")
    say("Claude Code reads that file. For other clients:")
    for client, lines in _other_clients(server, url).items():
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


def _other_clients(server: Json, url: str) -> dict[str, list[str]]:
    def spelt(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    for_codex = server | {"args": [*server["args"], "--plain-pictures"]}
    return {
        "By URL, while `editor-backend serve` runs (add any --token as a Bearer header)": [url],
        "Cursor, in .cursor/mcp.json, and Claude Desktop, in claude_desktop_config.json": [
            spelt({"mcpServers": {_SERVER: server}})
        ],
        "VS Code, in .vscode/mcp.json": [spelt({"servers": {_SERVER: {"type": "stdio"} | server}})],
        "Codex, in ~/.codex/config.toml": [
            f"[mcp_servers.{_SERVER}]",
            *(f"{key} = {spelt(value)}" for key, value in for_codex.items()),
        ],
    }
