"""Works out which project and which files a command's arguments mean."""

from collections.abc import Sequence
from pathlib import Path

import click

from editor_backend.cli.common import FOLDER, current_project, project_around
from editor_backend.errors import Refusal

root_option = click.option(
    "--root", type=FOLDER, help="The project. Default: the one around the first scene."
)


def locate(arguments: Sequence[str], root: Path | None) -> tuple[Path, list[str]]:
    """An argument is a file as the shell sees it, or failing that a path inside the project."""
    files = [Path(text).resolve() if Path(text).exists() else None for text in arguments]
    root = root or _project_of(next(filter(None, files), None))
    paths = []
    for text, file in zip(arguments, files, strict=True):
        if file and file.is_relative_to(root):
            paths.append("/" + "/".join(file.relative_to(root).parts))
        elif file and not (root / text.lstrip("/")).resolve().is_relative_to(root):
            raise click.UsageError(f"{text!r} is outside the project {str(root)!r}. See --root.")
        else:
            paths.append("/" + Path(text).as_posix().lstrip("/"))
    return root, list(dict.fromkeys(paths))


def files_at(root: Path, paths: list[str], listed: list[str]) -> list[str]:
    """The paths, with each folder replaced by its `listed` files. No path means all of those."""
    found = []
    for path in paths or ["/"]:
        if not (root / path.lstrip("/")).is_dir():
            found.append(path)
        elif inside := [scene for scene in listed if scene.startswith(path.rstrip("/") + "/")]:
            found += inside
        else:
            raise Refusal("not_found", f"There is no scene in {root / path.lstrip('/')}.")
    return list(dict.fromkeys(found))


def in_project(to: Path, root: Path) -> str:
    """The project path of a file to write. From outside the project, it starts at the root."""
    if (file := to.resolve()).is_relative_to(root):
        return file.relative_to(root).as_posix()
    if to.is_absolute() or Path.cwd().resolve().is_relative_to(root):
        raise click.UsageError(f"{str(to)!r} is outside the project {str(root)!r}.")
    return to.as_posix()


def _project_of(file: Path | None) -> Path:
    if file is None:
        return current_project()
    folder, here = file if file.is_dir() else file.parent, Path.cwd().resolve()
    below_here = file.is_file() and folder.is_relative_to(here) and here != Path.home()
    return project_around(folder) or (here if below_here and here.name else folder)
