"""`setup modoki`: lets a Modoki game show the live scene while it is being developed."""

import json
import re
from pathlib import Path

import click

from editor_backend.cli.common import FOLDER, print_json, reports, running_url
from editor_backend.cli.terminal import say
from editor_backend.errors import Refusal
from editor_backend.store.atomic import write_atomically
from editor_backend.store.config import allow_origins

_BUILT = Path(__file__).resolve().parent.parent / "page" / "modoki.js"
_NAME = "editor-backend-live"
# The module is JavaScript. Named .ts, it can be imported by a strict project with no types file.
_HEADER = b"// Written by `editor-backend setup modoki`. Run that again to update it.\n"
_UNCHECKED = b"// @ts-nocheck\n/* eslint-disable */\n"
# Vite's, as a browser and as the engine's editor spell it.
_USUAL_ORIGINS = ("http://localhost:5173", "http://127.0.0.1:5173")
_ORIGIN = re.compile(r"https?://[^/?#\s]+/?")


@click.command("modoki")
@click.argument("game", type=FOLDER, default=".")
@click.option(
    "--origin",
    "origins",
    multiple=True,
    metavar="URL",
    help=f"Where the game runs in development. Default: {' and '.join(_USUAL_ORIGINS)}.",
)
@reports
def setup_modoki(game: Path, origins: tuple[str, ...], as_json: bool) -> None:
    """Let a Modoki game show the live scene in development.

    GAME is the folder that holds game.ts and runtime/. This adds one module to runtime/, allows the
    game's origin in runtime/editor.toml, and prints the line that turns the module on.
    """
    if wrong := next((origin for origin in origins if not _ORIGIN.fullmatch(origin)), None):
        raise click.UsageError(f"{wrong!r} is no origin. Give one such as {_USUAL_ORIGINS[0]}.")
    root = game if game.name == "runtime" and not (game / "runtime").is_dir() else game / "runtime"
    if not root.is_dir():
        raise Refusal("not_found", f"{game} has no runtime folder. Give the game's own folder.")
    if not _BUILT.is_file():
        raise Refusal(
            "not_found",
            "This install was built without npm, so it lacks the module. Install Node.js 20 or "
            "later and reinstall editor-backend, or install a wheel.",
        )
    module = root / f"{_NAME}.ts"
    if module.exists() and _HEADER.strip() not in module.read_bytes():
        raise Refusal("already_exists", f"{module} is a file of yours. Rename it first.")
    added = allow_origins(root, origins or _USUAL_ORIGINS)
    write_atomically(module, _HEADER + _UNCHECKED + _BUILT.read_bytes())

    url = running_url(root)
    call = f"live.follow({json.dumps(url) if url else ''})"
    line = f'if (import.meta.env.DEV) import("./{_NAME}").then((live) => {call});'
    if as_json:
        print_json({"ok": True, "path": str(module), "originsAdded": added, "line": line})
        return
    say(f"Wrote {module}.")
    if added:
        say(f"Allowed {' and '.join(added)} in {root / 'editor.toml'}.")
    say(f"Add this line to {root / 'setup.ts'}:")
    say()
    say(f"  {line}", "cyan")
    say()
    if not url:
        say(f"Then start the daemon on {root}, and the game.")
    elif added:
        say("Then restart the daemon, which reads editor.toml only at its start.")
