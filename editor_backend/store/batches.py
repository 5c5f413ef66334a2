"""Puts several files in place, all or none, even across a crash. Everything here blocks."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from editor_backend.errors import Refusal
from editor_backend.store import atomic
from editor_backend.store.atomic import FileChanged, Signature
from editor_backend.store.paths import Project

# While this is in `.editor/`, the renames that it lists are due.
_DUE = "renames.json"


class Replacement(NamedTuple):
    """`over` is what the file holds now, or None if it is new."""

    file: Path
    content: bytes
    over: bytes | None


class _Rename(NamedTuple):
    """By paths from the root, which may be renamed before the next start."""

    source: str
    target: str
    replacing: Signature | None


class Batch:
    """Call `stage`, then `finish`, and whatever happens `clean_up`."""

    def __init__(self, project: Project, replacements: Sequence[Replacement]) -> None:
        self._project, self._replacements = project, replacements
        self._new_folders: list[Path] = []
        self._renames: list[_Rename] = []

    def stage(self) -> Path:
        """Returns the temporary file whose going shows that the batch has happened."""
        root = self._project.root
        for file, content, over in self._replacements:
            replacing = None if over is None else atomic.holding(file, [over])
            if replacing is None and (over is not None or os.path.lexists(file)):
                raise FileChanged
            for folder in reversed([folder for folder in file.parents if not folder.exists()]):
                folder.mkdir()
                self._new_folders.append(folder)
            places = (atomic.stage(file, [content]), file)
            source, target = (str(place.relative_to(root)) for place in places)
            self._renames.append(_Rename(source, target, replacing))
        return root / self._renames[0].source

    def finish(self) -> None:
        root, due, done = self._project.root, self._project.state / _DUE, 0
        atomic.write_atomically(due, msgspec.json.encode(self._renames))
        try:
            for source, target, replacing in self._renames:
                atomic.rename(root / source, root / target, replacing)
                done += 1
        finally:
            atomic.discard(due)
            if done < len(self._renames):
                self._take_back(self._replacements[:done])

    def _take_back(self, replacements: Sequence[Replacement]) -> None:
        for file, _, over in replacements:
            if over is None:
                file.unlink()
            else:
                atomic.write_atomically(file, over)

    def clean_up(self) -> None:
        for rename in self._renames:
            atomic.discard(self._project.root / rename.source)
        for folder in reversed(self._new_folders):
            with contextlib.suppress(OSError):
                folder.rmdir()


def finish_interrupted(project: Project) -> None:
    """Completes a batch that a crash cut short. A file that has changed since is left alone."""
    due = project.state / _DUE
    with contextlib.suppress(OSError, ValueError):
        for source, target, replacing in msgspec.json.decode(due.read_bytes(), type=list[_Rename]):
            with contextlib.suppress(OSError, FileChanged, Refusal):
                atomic.rename(project.resolve(source).file, project.resolve(target).file, replacing)
    atomic.discard(due)
