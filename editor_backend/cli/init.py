"""`init`: a new project from the samples."""

import shlex
import subprocess
import sys
from pathlib import Path

import click

from editor_backend.cli.common import print_json, reports
from editor_backend.cli.terminal import counted, say
from editor_backend.errors import Refusal

_PACKAGE = Path(__file__).resolve().parent.parent


def sample_folder() -> Path:
    """A wheel holds the samples inside the package; a checkout has them beside it."""
    packaged = _PACKAGE / "samples"
    return packaged if packaged.is_dir() else _PACKAGE.parent / "scenes"


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@reports
def init(folder: Path, as_json: bool) -> None:
    """Make a project with a sample house and game level.

    FOLDER is made if need be. No file in it is replaced.
    """
    samples = sample_folder()
    found = (file.relative_to(samples) for file in sorted(samples.rglob("*")) if file.is_file())
    names = [name for name in found if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise Refusal("not_found", f"The samples are missing from {samples}. Install again.")
    for name in names:
        blocked = (folder / p for p in name.parents if (folder / p).is_file())
        target = next(blocked, folder / name)
        if target.exists() or target.is_symlink():
            raise Refusal("already_exists", f"{target} is already there. Name a new folder.")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes((samples / name).read_bytes())

    if as_json:
        files = [f"/{name.as_posix()}" for name in names]
        print_json({"ok": True, "projectRoot": str(folder.resolve()), "files": files})
        return
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    say(f"Made a project of {counted(len(names), 'file')} in {folder.resolve()}. Next:")
    say(f"  {join(['editor-backend', 'setup', 'mcp', str(folder)])}")
    say(f"  {join(['editor-backend', 'serve', str(folder), '--open'])}")
