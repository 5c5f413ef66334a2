"""A project's files by their keys, for the code that reads models. Everything here blocks."""

import os

from editor_backend.errors import Refusal
from editor_backend.store import atomic
from editor_backend.store.paths import Project


class ProjectFiles:
    """Reads a project's files by path."""

    def __init__(self, project: Project) -> None:
        self.project = project

    def read(self, path: str) -> bytes:
        try:
            return atomic.read(self.project.resolve(path))[0]
        except Refusal as refusal:
            if refusal.code == "not_found":
                raise Refusal("not_found", f"{path} is not in the project.") from None
            raise

    def stamp(self, path: str) -> atomic.Signature | None:
        """A value that changes when the file does. None if there is no such file."""
        return None if "\0" in path else atomic.signature(f"{self.project.root}{path}")

    def names_in(self, folder: str) -> list[str]:
        try:
            return os.listdir(f"{self.project.root}{folder}")
        except (OSError, ValueError):
            return []

    def changed_at(self, path: str) -> int:
        signature = self.stamp(path)
        return signature.modified if signature else 0


class RememberedFiles(ProjectFiles):
    """Reads each file once, so that a write can check that it replaces what was read."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.seen: dict[str, bytes] = {}

    def read(self, path: str) -> bytes:
        if path not in self.seen:
            self.seen[path] = super().read(path)
        return self.seen[path]
