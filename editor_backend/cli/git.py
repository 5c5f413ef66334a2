"""`editor-backend setup git`, and the merge driver that it registers."""

import glob
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from editor_backend.cli.conflicts import value_of
from editor_backend.contract.conflicts import BOTH_CHANGED
from editor_backend.errors import Refusal, brief

if TYPE_CHECKING:
    from editor_backend.scene.schema.traits import Trait

DRIVER = "editor-backend"
# What git runs. When a driver fails, git keeps our side alone with no markers, and `git add` then
# drops theirs. So the shell leaves the markers if the driver didn't even start, as when its Python
# has moved. It does what `_with_markers` does.
_COMMAND = (
    "before=$(git hash-object --no-filters %A); "
    "{python} -P -m editor_backend merge-driver -- %O %A %B %P && exit 0; "
    'test "$(git hash-object --no-filters %A)" = "$before" || exit 1; '
    "echo 'The scene merge driver failed. Run editor-backend setup git again.' >&2; "
    "git merge-file -p %A %O %B >/dev/null && : >%O; "
    "git merge-file -L ours -L base -L theirs %A %O %B; exit 1"
)

_File = click.Path(exists=True, dir_okay=False, path_type=Path)


def _git(root: Path, *arguments: str) -> None:
    try:
        subprocess.run(["git", "-C", root, *arguments], check=True, capture_output=True)
    except FileNotFoundError:
        raise click.ClickException("git is not installed.") from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()
        raise click.ClickException(f"git refused ({said}). Is {root} in a repository?") from None


@click.command("git")
@click.argument("root", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
def setup_git(root: Path) -> None:
    """Make git merge scenes, prefabs and assets by field instead of by line.

    Commit the .gitattributes that it writes, and run it once in every clone.
    """
    import asyncio

    from editor_backend.store.atomic import write_atomically
    from editor_backend.store.catalog import Catalog
    from editor_backend.store.paths import WRITABLE, Project

    command = _COMMAND.format(
        python=shlex.quote(Path(sys.executable).as_posix()).replace("%", "%%")
    )
    _git(root, "config", "--local", f"merge.{DRIVER}.name", "three-way merge of scenes")
    _git(root, "config", "--local", f"merge.{DRIVER}.driver", command)

    catalog = Catalog(Project(root))
    asyncio.run(catalog.rescan())
    # A scene may also be a plain .json in a scenes folder, beside files that aren't scenes.
    plain = [key for key, _ in catalog.of_kind("scene") if not key.endswith(".scene.json")]
    patterns = [f"*{suffix}" for suffix in WRITABLE.values()]
    patterns += [json.dumps(glob.escape(key), ensure_ascii=False) for key in plain]
    attributes = root / ".gitattributes"
    try:
        text = attributes.read_bytes() if attributes.exists() else b""
        newline = b"\r\n" if b"\r\n" in text else b"\n"
        lines = [f"{pattern} merge={DRIVER}".encode() for pattern in patterns]
        in_force = re.sub(rb"(?m)^[ \t]*#.*", b"", text)
        if missing := [line for line in lines if line not in in_force]:
            text += newline if text and not text.endswith(b"\n") else b""
            write_atomically(attributes, text + newline.join(missing) + newline)
    except OSError as error:
        raise click.ClickException(f"{attributes} can't be updated: {error.strerror}.") from None
    click.echo(f"Git now merges scenes by entity. Commit {attributes}, and run this in each clone.")


@click.command("merge-driver", hidden=True)
@click.argument("base", type=_File)
@click.argument("ours", type=_File)
@click.argument("theirs", type=_File)
@click.argument("name", default="scene")
def merge_driver(base: Path, ours: Path, theirs: Path, name: str) -> None:
    """Merge THEIRS into OURS. Git calls this."""
    from editor_backend.formats.file_merge import merge_files
    from editor_backend.scene.merging.recorded import RECORD_KEY
    from editor_backend.store.atomic import write_atomically
    from editor_backend.store.paths import WRITABLE

    kinds = (kind for kind, suffix in WRITABLE.items() if name.lower().endswith(suffix))
    try:
        versions = base.read_bytes(), ours.read_bytes(), theirs.read_bytes()
        try:
            text, conflicts = merge_files(*versions, name, next(kinds, "scene"), _traits_for(name))
        except Refusal as refusal:
            write_atomically(ours, _with_markers(base, ours, theirs))
            message = f"{refusal} {name} now holds both sides between git's conflict markers."
            raise click.ClickException(message) from None
        write_atomically(ours, text)
    except (Refusal, OSError) as error:
        raise click.ClickException(str(error)) from None
    for conflict in conflicts:
        place = ".".join(filter(None, (conflict["trait"], conflict["field"]))) or "the whole entity"
        was, mine, other = (value_of(conflict, side) for side in ("base", "live", "disk"))
        entity = brief(conflict["name"]) if conflict["name"] is not None else "top level"
        click.echo(
            f"CONFLICT in {name}: {entity}, {place}: base {was}, ours {mine}, theirs {other}",
            err=True,
        )
        if conflict["reason"] != BOTH_CHANGED:
            click.echo(f"  {conflict['reason']}", err=True)
    if conflicts:
        raise click.ClickException(
            f"{name} holds our side of each, and both sides under {RECORD_KEY}. With the daemon "
            "running, `editor-backend resolve --scene PATH` settles them: --keep live for ours, or "
            "--keep disk for theirs. Or edit the file and delete that key. Then git add it."
        )


def _traits_for(name: str) -> dict[str, "Trait"]:
    """The traits of the project that holds a file, whose defaults are no change when spelt out."""
    from editor_backend.store.config import Config, read_config

    for folder in Path(name).parents:
        if (folder / "editor.toml").is_file():
            # It may be in conflict itself. Without it there are only more conflicts to settle.
            with suppress(Refusal):
                return read_config(folder).schemas()
    return Config().schemas()


def _with_markers(base: Path, ours: Path, theirs: Path) -> bytes:
    """Git's merge by lines, always with markers: lines that merge cleanly can still be wrong."""
    labels = "-L", "ours", "-L", "base", "-L", "theirs"
    for ancestor in (base, Path(os.devnull)):
        command = ["git", "merge-file", "-p", *labels, "--", str(ours), str(ancestor), str(theirs)]
        merged = subprocess.run(command, capture_output=True, check=False)
        if 0 < merged.returncode < 128:
            return merged.stdout
    # Git takes some files for binary, such as one in UTF-16.
    sides = ours.read_bytes(), theirs.read_bytes()
    return b"<<<<<<< ours\n%b\n=======\n%b\n>>>>>>> theirs\n" % sides
