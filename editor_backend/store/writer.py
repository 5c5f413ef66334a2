"""The only code that changes project files, so that no guard can be bypassed."""

import asyncio
import hashlib
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from editor_backend.contract.base import MAX_FILE_BYTES
from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import SceneFile
from editor_backend.store import atomic
from editor_backend.store.atomic import FileChanged, Signature
from editor_backend.store.paths import STATE_FOLDER, WRITABLE, Project, ProjectPath
from editor_backend.store.wipe import Fill, WipeGuard, wipe_refusal


class Written(NamedTuple):
    signature: Signature | None
    sha256: str


class Witness:
    """Is told around the rename that makes a change real, which lets a call happen only once."""

    def about_to_rename(self, source: Path, sha256: str) -> None:
        pass

    def did_not_rename(self) -> None:
        pass


NO_WITNESS = Witness()


class Writer:
    """`over` is the bytes that a write replaces, or None for a new file.

    If the file holds anything else, the write raises `FileChanged` and does nothing.
    """

    def __init__(self, project: Project, guard: WipeGuard) -> None:
        self.project = project
        self.guard = guard

    async def write_scene(
        self,
        path: ProjectPath,
        scene: SceneFile,
        stored: SceneFile | None,
        over: Sequence[bytes] | None,
        *,
        allow_wipe: bool = False,
        witness: Witness = NO_WITNESS,
    ) -> Written:
        was = Fill.NOTHING if stored is None or over is None else self.guard.fill(stored)
        if not allow_wipe and self.guard.blocks(was, self.guard.fill(scene)):
            raise wipe_refusal(path.key)
        return await self._write(path, scene.pieces, over, lambda: scene.sha256(stored), witness)

    async def write_asset(
        self, path: ProjectPath, text: bytes, over: bytes | None, witness: Witness = NO_WITNESS
    ) -> Written:
        assert path.kind != "scene"
        pieces = None if over is None else [over]
        return await self._write(path, [text], pieces, hashlib.sha256(text).hexdigest, witness)

    async def _write(
        self,
        path: ProjectPath,
        pieces: Sequence[bytes],
        over: Sequence[bytes] | None,
        sha256: Callable[[], str],
        witness: Witness,
    ) -> Written:
        if sum(map(len, pieces)) > MAX_FILE_BYTES:
            raise Refusal("too_large", f"{path.key} would be over 512 MiB. Split it.")
        target = self._writable(path)

        def stage() -> Path:
            if over is None:
                target.parent.mkdir(parents=True, exist_ok=True)
            return atomic.stage(target, pieces)

        def check() -> tuple[str, Signature | None]:
            return sha256(), None if over is None else atomic.holding(target, over)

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
                return Written(await _rename(temporary, target, replacing, digest, witness), digest)
            except (OSError, FileChanged):
                atomic.discard(temporary)
                raise

    async def move(self, source: ProjectPath, target: ProjectPath, witness: Witness) -> None:
        await self._move(source, self._writable(target), witness)

    async def trash(self, path: ProjectPath, witness: Witness) -> str:
        """Returns where the file went."""
        place = _place_in_trash(path)
        await self._move(path, self.project.root / place, witness)
        return place

    async def keep_in_trash(self, path: ProjectPath, text: bytes) -> str:
        place = _place_in_trash(path)
        async with _reporting(path):
            (target := self.project.root / place).parent.mkdir(parents=True)
            await asyncio.to_thread(atomic.write_atomically, target, text)
        return place

    async def _move(self, source: ProjectPath, target: Path, witness: Witness) -> None:
        async with _reporting(source):
            target.parent.mkdir(parents=True, exist_ok=True)
            await _rename(self._writable(source), target, None, "", witness)

    def _writable(self, path: ProjectPath) -> Path:
        """Resolved again, because a symlink may have appeared since."""
        return self.project.resolve(path.key, *WRITABLE).file


def _place_in_trash(path: ProjectPath) -> str:
    return f"{STATE_FOLDER}/trash/{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}{path.key}"


async def _rename(
    source: Path, target: Path, replacing: Signature | None, sha256: str, witness: Witness
) -> Signature | None:
    witness.about_to_rename(source, sha256)
    try:
        return await asyncio.to_thread(atomic.rename, source, target, replacing)
    except (OSError, FileChanged):
        witness.did_not_rename()
        raise


@asynccontextmanager
async def _reporting(path: ProjectPath) -> AsyncIterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(
            "save_failed",
            f"{path.key} could not be written ({error.strerror}), and is as it was. "
            "Mend the cause and try again.",
        ) from None
