"""Puts several files in place, all or none, even across a crash. Everything here blocks."""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from editor_backend.errors import Refusal
from editor_backend.store import atomic, trash
from editor_backend.store.atomic import FileChanged, Signature
from editor_backend.store.paths import Project

# While this is in `.editor/`, the renames that it lists are due.
_DUE = "renames.json"


class Replacement(NamedTuple):
    """A file's new content. `over` is what the file holds now, or None if it is new."""

    file: Path
    content: bytes
    over: bytes | None


class _Rename(NamedTuple):
    """A planned rename. Its paths start at the root, which may move before the next start."""

    source: str
    target: str
    replacing: Signature | None

    @classmethod
    def of(cls, project: Project, source: Path, target: Path, replacing: Signature | None) -> Self:
        root = project.root
        return cls(str(source.relative_to(root)), str(target.relative_to(root)), replacing)


class Batch:
    """Writes files, and then moves files. Raises `FileChanged` if a move's target exists.

    Call `stage`, then `finish`, and whatever happens `clean_up`.
    """

    def __init__(
        self,
        project: Project,
        replacements: Sequence[Replacement],
        moves: Sequence[tuple[Path, Path]] = (),
    ) -> None:
        self._project = project
        self._replacements = replacements
        self._moves = moves
        self._new_folders: list[Path] = []
        self._renames: list[_Rename] = []

    def stage(self) -> Path:
        """Writes the temporary files, and returns the first file to be renamed.

        After a crash, the batch has happened if that file is gone.
        """
        for file, content, over in self._replacements:
            replacing = None if over is None else atomic.signature_if_holds(file, [over])
            if replacing is None and (over is not None or os.path.lexists(file)):
                raise FileChanged
            self._make_folders(file)
            temporary = atomic.stage(file, [content])
            self._renames.append(_Rename.of(self._project, temporary, file, replacing))
        for source, target in self._moves:
            self._make_folders(target)
            self._renames.append(_Rename.of(self._project, source, target, None))
        return self._project.root / self._renames[0].source

    def _make_folders(self, file: Path) -> None:
        for folder in reversed([folder for folder in file.parents if not folder.exists()]):
            folder.mkdir()
            self._new_folders.append(folder)

    def finish(self) -> None:
        """Does the renames. If one fails, it takes the earlier ones back."""
        _rename_all(self._project, self._renames, self._take_back)

    def _take_back(self, number: int) -> None:
        if number >= len(self._replacements):
            source, target = self._moves[number - len(self._replacements)]
            atomic.rename(target, source, None)
            return
        file, _, over = self._replacements[number]
        if over is None:
            file.unlink()
        else:
            atomic.write_atomically(file, over)

    def clean_up(self) -> None:
        """Removes the temporary files that are left, and the new folders that stayed empty."""
        for rename in self._renames[: len(self._replacements)]:
            atomic.discard(self._project.root / rename.source)
        for folder in reversed(self._new_folders):
            with contextlib.suppress(OSError):
                folder.rmdir()


def _rename_all(
    project: Project, renames: Sequence[_Rename], take_back: Callable[[int], object]
) -> None:
    """Does the renames, with their list on disk meanwhile for `finish_interrupted`."""
    root, due, done = project.root, project.state / _DUE, 0
    if len(renames) > 1:
        atomic.write_atomically(due, msgspec.json.encode(renames))
    try:
        for source, target, replacing in renames:
            atomic.rename(root / source, root / target, replacing)
            done += 1
    finally:
        atomic.discard(due)
        if done < len(renames):
            _take_back_all(renames[:done], take_back)


def _take_back_all(renames: Sequence[_Rename], take_back: Callable[[int], object]) -> None:
    stuck = []
    for number, rename in reversed(list(enumerate(renames))):
        try:
            take_back(number)
        except (OSError, FileChanged):
            stuck.append(rename.target)
    if stuck:
        message = f"A write failed, and these could not be put back: {', '.join(stuck[:20])}."
        raise Refusal("save_failed", message, applied=True)


def finish_interrupted(project: Project) -> None:
    """Completes a batch that a crash cut short. A file that has changed since is left alone."""
    due = project.state / _DUE
    with contextlib.suppress(OSError, ValueError):
        for source, target, replacing in msgspec.json.decode(due.read_bytes(), type=list[_Rename]):
            with contextlib.suppress(OSError, FileChanged, Refusal):
                atomic.rename(project.resolve(source).file, _target(project, target), replacing)
    atomic.discard(due)


def _target(project: Project, spelling: str) -> Path:
    """Resolves a rename's target, which must be in the project or in its trash."""
    file = Path(os.path.realpath(project.root / spelling))
    return (
        file if file.is_relative_to(project.root / trash.FOLDER) else project.resolve(spelling).file
    )
