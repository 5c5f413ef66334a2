"""`import`: brings models, images and environments into the project."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from editor_backend.cli.common import (
    FOLDER,
    any_daemon,
    finish_all,
    print_failure,
    print_warnings,
    project_around,
    reports,
)
from editor_backend.cli.terminal import counted, say, size_of
from editor_backend.client import Client
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.store.catalog import files_below
from editor_backend.store.paths import Project, ProjectPath

_CHUNK = 1 << 20
# After these refusals, nothing of a folder has been imported.
_FAULTS_OF_A_FOLDER = (
    "invalid_asset", "invalid_request", "not_found", "path_outside_root", "too_large",
    "unreadable_file",
)  # fmt: skip


@click.command("import")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
)
@click.option("--root", type=FOLDER, help="The project. Default: the one around here or FILE.")
@click.option("--folder", help="Where in the project a file from outside it goes.")
@click.option("--overwrite", is_flag=True, help="Take it for a new version of a file of its name.")
@click.option("--colliders/--no-colliders", default=None, help="Make each mesh solid in the game.")
@reports
def import_files(
    files: tuple[Path, ...],
    root: Path | None,
    folder: str | None,
    overwrite: bool,
    colliders: bool | None,
    as_json: bool,
) -> None:
    """Import models as prefabs, Pascal files as scenes, images and .hdr files.

    A FILE in the project stays where it is, and any other is copied in. A folder or a .zip is
    imported whole, or not at all. Needs no daemon.
    """
    here = Path.cwd().resolve()
    root = root or project_around(here) or project_around(files[0].parent) or here
    replies = []
    options: Json = {"source": "human"} | ({} if colliders is None else {"colliders": colliders})
    with any_daemon(root) as client:
        for number, file in enumerate(files, 1):
            say(f"[{number}/{len(files)}] Importing {file.name}", err=True)
            try:
                replies.append(_import(client, root, file, folder, overwrite, options))
            except Refusal as refusal:
                replies.append({"file": str(file)} | refusal.reply())
            if not as_json:
                _print_reply(replies[-1])
    finish_all(replies, as_json, "imports")


def _import(
    client: Client, root: Path, file: Path, folder: str | None, overwrite: bool, options: Json
) -> Json:
    is_archive = file.suffix.lower() == ".zip" and file.is_file()
    if file.is_relative_to(root) and not is_archive:
        return client.call("import-asset", path=file.relative_to(root).as_posix(), **options)
    if file.is_dir():
        usual = "assets/models" if (root / "assets").is_dir() else "models"
        with _copied_in(file, root, f"{usual if folder is None else folder}/{file.name}") as key:
            return client.call("import-asset", path=key, **options)
    name, content = file.name, file.read_bytes()
    if file.suffix.lower() == ".gltf":
        name, content = f"{file.stem}.glb", _as_one_file(file)
    sent = _with_progress(content)
    return client.upload(name, sent, folder=folder, overwrite=overwrite, **options).model_dump()


@contextmanager
def _copied_in(folder: Path, root: Path, spelling: str) -> Iterator[str]:
    """Copies a folder into the project, and takes the copy away again if the block is refused."""
    target = Project(root).resolve(spelling)
    if target.file.exists():
        advice = "Choose another --folder, or copy the new files there and import that folder."
        raise Refusal("already_exists", f"{target.key} exists. {advice}")
    if root.is_relative_to(folder):
        raise Refusal("invalid_request", f"{folder} holds the project itself.")
    outermost = next(p for p in (*reversed(target.file.parents), target.file) if not p.exists())
    try:
        for key in files_below(ProjectPath("/", folder, None)):
            (copy := target.file / key[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / key[1:], copy)
    except OSError as error:
        shutil.rmtree(outermost, ignore_errors=True)
        raise Refusal("save_failed", f"{folder} could not be copied in: {error}.") from None
    try:
        yield target.key
    except Refusal as refusal:
        # Any other refusal, such as that of a lost connection, may come after the import.
        if refusal.code in _FAULTS_OF_A_FOLDER:
            shutil.rmtree(outermost, ignore_errors=True)
        raise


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
        print_failure(reply)
        return
    if reply["type"] == "folder":
        for row in reply["imported"]:
            sides = " x ".join(f"{side:g}" for side in row.get("size", ()))
            say(f"  {row['prefab']} ({sides} m)" if sides else f"  {row['path']}")
        written = counted(reply["writtenCount"], "file")
        say(f"{reply['path']}: {reply['importedCount']} imported ({written} written)")
        print_warnings(reply)
        return
    made = reply.get("prefab") or reply.get("scene") or f"GUID {reply['guid']}"
    facts = [f"{counted(len(reply['written']), 'file')} written"]
    if box := reply.get("bounds"):
        facts[:0] = [size_of(box), counted(reply["triangles"], "triangle")]
    say(f"{reply['path']}: {made} ({', '.join(facts)})")
    if clips := reply.get("clips"):
        say(f"  Clips: {', '.join(clips)}")
    for node in reply.get("notDrawn") or ():
        say(f"  {node['name']}: {node['reason']}")
    print_warnings(reply)
