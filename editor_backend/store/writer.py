"""The only code that changes project files, so that no guard can be bypassed."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from editor_backend.contract.base import MAX_FILE_BYTES
from editor_backend.errors import Refusal, coded
from editor_backend.formats.codecs import StoredFile
from editor_backend.store import atomic, trash
from editor_backend.store.atomic import FileChanged, Signature
from editor_backend.store.batches import Batch, Replacement
from editor_backend.store.paths import ProjectPath
from editor_backend.store.project_lock import ProjectLock

_TRIM_TRASH_SECONDS = 60 * 60


class WriteResult(NamedTuple):
    """The signature and the hash of a file that was just written."""

    signature: Signature | None
    sha256: str


class NewContent(NamedTuple):
    """A file to write. `over` is what it holds now, or None if it is new."""

    path: ProjectPath
    content: bytes
    over: bytes | None


class BeforeRename:
    """Is told just before the rename that makes a change real, and again if that failed.

    The recovery log notes this, so that after a crash it knows whether a call happened.
    """

    def about_to_rename(self, source: Path, sha256: str) -> None:
        pass

    def did_not_rename(self) -> None:
        pass


NOTHING_TO_LOG = BeforeRename()


class Writer:
    """Writes, moves and deletes project files, and never over a change that it hasn't seen.

    `over` is the bytes that a write expects to replace, or None for a new file. If the file holds
    anything else, the write raises `FileChanged` and does nothing.
    """

    def __init__(self, project_lock: ProjectLock) -> None:
        self._project_lock = project_lock
        self.project = project_lock.project
        # The live and the file route may race for a file. Only one passes the check and renames.
        self._renaming = asyncio.Lock()
        self._next_trim = 0.0

    async def write(
        self,
        path: ProjectPath,
        file: StoredFile,
        over: StoredFile | bytes | None,
        *,
        unlock: bool = False,
        before_rename: BeforeRename = NOTHING_TO_LOG,
    ) -> WriteResult:
        """Writes a temporary file, checks that the target still holds `over`, and renames.

        With `unlock` it replaces a read-only file too.
        """
        _check_write(
            path, sum(map(len, file.pieces)), may_be_locked=over is not None and not unlock
        )
        earlier = over if isinstance(over, StoredFile) else None
        expected = [over] if isinstance(over, bytes) else earlier.pieces if earlier else None
        target = self._writable(path)

        def stage() -> Path:
            if over is None:
                target.parent.mkdir(parents=True, exist_ok=True)
            return atomic.stage(target, file.pieces)

        def check() -> tuple[str, Signature | None]:
            return file.sha256(earlier), None if expected is None else atomic.signature_if_holds(
                target, expected
            )

        async with _reporting(path):
            # Hashing and comparing release the GIL, so they hide behind the write.
            checking = asyncio.get_running_loop().run_in_executor(None, check)
            try:
                temporary = await asyncio.to_thread(stage)
            finally:
                digest, replacing = await checking
            try:
                if over is not None and replacing is None:
                    raise FileChanged
                async with self._renaming:
                    signature = await _rename(temporary, target, replacing, digest, before_rename)
                return WriteResult(signature, digest)
            except (OSError, FileChanged):
                atomic.discard(temporary)
                raise

    async def write_all(
        self,
        files: Sequence[NewContent],
        before_rename: BeforeRename,
        moves: Mapping[ProjectPath, ProjectPath] = {},
        trashed: Sequence[ProjectPath] = (),
    ) -> None:
        """Writes files of any kind and then moves files, some to the trash: all or none."""
        for target in moves.values():
            self._writable(target)
        targets = {path: to.file for path, to in moves.items()}
        for path in trashed:
            targets[path] = self.project.root / await self._place_in_trash(path.key)
        await self._run(files, targets, before_rename)

    async def trash(self, paths: Sequence[ProjectPath], before_rename: BeforeRename) -> str:
        """Moves files to one folder of the trash, all or none. Returns that folder."""
        place = await self._place_in_trash("")
        moves = {path: self.project.root / (place + path.key) for path in paths}
        await self._run((), moves, before_rename)
        return place

    async def _run(
        self,
        files: Sequence[NewContent],
        moves: Mapping[ProjectPath, Path],
        before_rename: BeforeRename,
    ) -> None:
        """Writes and moves files as one `Batch`."""
        for path, content, over in files:
            _check_write(path, len(content), may_be_locked=over is not None)
        targets = [
            Replacement(self._writable(path), content, over) for path, content, over in files
        ]
        batch = Batch(self.project, targets, [(self._writable(p), to) for p, to in moves.items()])
        async with _reporting(files[0].path if files else next(iter(moves))):
            try:
                before_rename.about_to_rename(await asyncio.to_thread(batch.stage), "")
                await asyncio.to_thread(batch.finish)
            except (OSError, FileChanged, Refusal):
                before_rename.did_not_rename()
                raise
            finally:
                await asyncio.to_thread(batch.clean_up)

    async def keep_in_trash(self, path: ProjectPath, text: bytes) -> str:
        """Keeps the bytes that a write is about to replace. Returns where they went."""
        place = await self._place_in_trash(path.key)
        self._writable(path)
        async with _reporting(path):
            (target := self.project.root / place).parent.mkdir(parents=True)
            await asyncio.to_thread(atomic.write_atomically, target, text)
        return place

    async def _place_in_trash(self, key: str) -> str:
        """A new place in the trash.

        It also trims the trash, but only now and then, as that is slow.
        """
        if time.time() >= self._next_trim:
            self._next_trim = time.time() + _TRIM_TRASH_SECONDS
            await asyncio.to_thread(trash.trim, self.project.root)
        return trash.new_place(key)

    def _writable(self, path: ProjectPath) -> Path:
        """The file to write. The path is resolved again, because it may be a symlink by now."""
        if self._project_lock.lost or not self.project.root.is_dir():
            cause = self._project_lock.lost or "The project's folder was moved."
            raise Refusal("save_failed", f"{path.key} was not written. {cause}")
        now = self.project.resolve(path.key)
        if now.file.suffix.lower() != path.file.suffix.lower():
            raise Refusal("wrong_kind", f"{path.key} has become a link to {now.key}.")
        return now.file


def _check_write(path: ProjectPath, size: int, *, may_be_locked: bool) -> None:
    """Refuses a file that is too large, or that would replace a read-only one."""
    if may_be_locked and atomic.is_read_only(path.file):
        words = f"{path.key} is read-only, so nothing was written. Check it out or make it writable"
        advice = "or for an open document use save-all with overwrite."
        raise Refusal("save_failed", coded("read_only", f"{words}, {advice}", path=path.key))
    if size > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES >> 20
        raise Refusal("too_large", f"{path.key} would be over {limit:,} MiB. Split it.")


async def _rename(
    source: Path,
    target: Path,
    replacing: Signature | None,
    sha256: str,
    before_rename: BeforeRename,
) -> Signature | None:
    before_rename.about_to_rename(source, sha256)
    try:
        return await asyncio.to_thread(atomic.rename, source, target, replacing)
    except (OSError, FileChanged):
        before_rename.did_not_rename()
        raise


@asynccontextmanager
async def _reporting(path: ProjectPath) -> AsyncIterator[None]:
    """Turns an `OSError` into a refusal that names the file."""
    try:
        yield
    except OSError as error:
        raise Refusal(
            "save_failed",
            f"{path.key} could not be written ({error.strerror}), and is as it was. "
            "Mend the cause and try again.",
        ) from None
