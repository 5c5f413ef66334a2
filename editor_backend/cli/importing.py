"""`import`: brings models, images and environments into the project."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from editor_backend.cli.common import (
    FAILED,
    FOLDER,
    any_daemon,
    current_project,
    print_json,
    print_warnings,
    project_around,
    reports,
)
from editor_backend.cli.terminal import counted, say
from editor_backend.client import Client
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal

_CHUNK = 1 << 20


@click.command("import")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
)
@click.option("--root", type=FOLDER, help="The project. Default: the one around here or FILE.")
@click.option("--folder", help="Where in the project a file from outside it goes.")
@click.option("--overwrite", is_flag=True, help="Take it for a new version of a file of its name.")
@reports
def import_files(
    files: tuple[Path, ...], root: Path | None, folder: str | None, overwrite: bool, as_json: bool
) -> None:
    """Import models as prefabs, Pascal files as scenes, images and .hdr files.

    A FILE in the project stays where it is, and any other is copied in. Needs no daemon.
    """
    here = Path.cwd().resolve()
    root = root or project_around(here) or project_around(files[0].parent) or current_project()
    replies = []
    with any_daemon(root) as client:
        for number, file in enumerate(files, 1):
            say(f"[{number}/{len(files)}] Importing {file.name}", err=True)
            try:
                replies.append(_import(client, root, file, folder=folder, overwrite=overwrite))
            except Refusal as refusal:
                replies.append({"file": str(file)} | refusal.reply())
            if not as_json:
                _print_reply(replies[-1])
    succeeded = all(reply["ok"] for reply in replies)
    if as_json:
        print_json({"ok": succeeded, "imports": replies})
    if not succeeded:
        raise SystemExit(FAILED)


def _import(client: Client, root: Path, file: Path, **options: object) -> Json:
    if file.is_relative_to(root):
        return client.call("import-asset", path=file.relative_to(root).as_posix(), source="human")
    name, content = file.name, file.read_bytes()
    if file.suffix.lower() == ".gltf":
        name, content = f"{file.stem}.glb", _as_one_file(file)
    return client.upload(name, _with_progress(content), source="human", **options).model_dump()


def _as_one_file(file: Path) -> bytes:
    """A `.gltf` with the buffers and images in and below its folder."""
    from editor_backend.gltf.document import Gltf, interpreting
    from editor_backend.gltf.plain import as_one_file

    def read(path: str) -> bytes:
        if not (part := file.parent / path[1:]).resolve().is_relative_to(file.parent):
            raise Refusal("path_outside_root", f"{part} leads out of the model's folder.")
        if not part.is_file():
            raise Refusal("not_found", f"{part} is missing.")
        return part.read_bytes()

    with interpreting(file.name):
        return as_one_file(Gltf(f"/{file.name}", file.read_bytes(), read))


def _with_progress(content: bytes) -> Iterator[bytes]:
    hidden = not sys.stderr.isatty() or len(content) <= _CHUNK
    starts = range(0, len(content), _CHUNK)
    with click.progressbar(starts, label="Sending", file=sys.stderr, hidden=hidden) as bar:
        yield from (content[start : start + _CHUNK] for start in bar)


def _print_reply(reply: Json) -> None:
    if not reply["ok"]:
        say(f"Error: {reply['error']} [{reply['code']}]", err=True)
        return
    made = reply.get("prefab") or reply.get("scene") or f"GUID {reply['guid']}"
    facts = [f"{counted(len(reply['written']), 'file')} written"]
    if box := reply.get("bounds"):
        facts[:0] = [size_of(box), counted(reply["triangles"], "triangle")]
    say(f"{reply['path']}: {made} ({', '.join(facts)})")
    for node in reply.get("notDrawn") or ():
        say(f"  {node['name']}: {node['reason']}")
    print_warnings(reply)


def size_of(box: Json) -> str:
    sides = (high - low for low, high in zip(box["min"], box["max"], strict=True))
    return " x ".join(f"{round(side, 3):g}" for side in sides) + " m"
