"""A project's files, through the parts that read and write them."""

import asyncio

from editor_backend.formats.stored import StoredFile
from editor_backend.store import atomic
from editor_backend.store.catalog import Catalog
from editor_backend.store.checkpoints import Checkpoint, Checkpoints
from editor_backend.store.closed_files import ClosedFiles
from editor_backend.store.config import read_config
from editor_backend.store.project_lock import ProjectLock
from editor_backend.store.writer import Writer


class Disk:
    """Holds the parts that read and write one project's files."""

    def __init__(self, project_lock: ProjectLock) -> None:
        self.project_lock = project_lock
        self.project = project_lock.project
        self.config = read_config(self.project.root)
        self.catalog = Catalog(self.project)
        self.closed = ClosedFiles()
        self.writer = Writer(project_lock)
        self.checkpoints = Checkpoints(self.project)

    def signature_of(self, key: str) -> atomic.Signature | None:
        """What `stat` says of a file, or None if it isn't there."""
        return atomic.signature(f"{self.project.root}{key}")  # in every edit, so with no `Path`

    async def holds(self, key: str, file: StoredFile) -> bool:
        """Whether the file on disk has exactly these bytes."""
        return bool(
            await asyncio.to_thread(
                atomic.signature_if_holds, self.project.file_of(key), file.pieces
            )
        )

    async def keep_checkpoint(self, reason: str, path: str | None, text: bytes) -> str:
        """Makes an automatic checkpoint, before a scene is replaced beyond undo.

        Returns its name.
        """
        return await asyncio.to_thread(
            self.checkpoints.add_automatic, reason, Checkpoint(path, text)
        )
