"""Writes documents to their files, and lets calls that arrive together share a save."""

import asyncio
from dataclasses import dataclass

from editor_backend import memory
from editor_backend.errors import Refusal
from editor_backend.session.document import Document
from editor_backend.session.wipes import wipe_refusal
from editor_backend.store import atomic
from editor_backend.store.writer import NO_WITNESS, Witness
from editor_backend.workspace.outside import take_in
from editor_backend.workspace.workspace import Workspace

UNTITLED = "The scene is untitled. To write it, give save-all a path such as house.scene.json."
_WORTH_TRIMMING = 20_000
ATTEMPTS = 5


@dataclass(frozen=True)
class Stored:
    """How a save ended. Without a `version` it had no need to write.

    `checkpoint` and `trash` name the copies of what it replaced beyond undo.
    """

    saved: bool = True
    version: int | None = None
    sha256: str | None = None
    warning: str | None = None
    checkpoint: str | None = None
    trash: str | None = None


def keeps_changing(path: str | None) -> Refusal:
    return Refusal("merge_conflict", f"Another program keeps changing {path}. Try again.")


async def write(
    workspace: Workspace,
    document: Document,
    *,
    over: bytes | None = None,
    unlock: bool = False,
    witness: Witness | None = None,
) -> Stored:
    """Raises `FileChanged` unless the file holds what was last seen, or else `over`."""
    if document.wipes.wipes(document):
        raise wipe_refusal(document.path)
    disk, file = workspace.disk, document.rendered()
    replaced = None if document.missing else document.file if over is None else over
    path = disk.project.resolve(document.name, document.kind)
    written = await disk.writer.write(
        path, file, replaced, unlock=unlock, witness=witness or NO_WITNESS
    )
    document.mark_saved(file)
    if len(file.rewritten) > _WORTH_TRIMMING:
        asyncio.get_running_loop().call_soon(memory.trim)  # by then the old version is freed
    document.seen = written.signature or object()
    return Stored(version=workspace.count_write(path.key), sha256=written.sha256)


async def save(
    workspace: Workspace, document: Document, *, create: bool = False, overwrite: bool = False
) -> Stored:
    """Saves an open document, merging first. `create` writes a scene whose file was deleted."""
    for attempt in range(ATTEMPTS):
        await take_in(workspace, document, thorough=attempt > 0)
        if not document.is_asset and (document.path is None or (document.missing and not create)):
            warning = f"{document.path} was deleted, so only save-all will write it."
            return Stored(saved=False, warning=warning if document.path else UNTITLED)
        if workspace.has_unreported(document):
            return Stored(saved=False)
        if not (document.dirty or (document.disk_error and not document.is_asset)):
            return Stored()
        if obstacle := _obstacle(document, overwrite):
            raise obstacle
        try:
            replaces = (
                overwrite and not document.missing and (document.disk_error or document.is_asset)
            )
            stored = await (
                _overwrite(workspace, document)
                if replaces
                else write(workspace, document, unlock=overwrite)
            )
        except atomic.FileChanged:
            continue
        if document.kind != "scene":
            workspace.safekeeping.flush()
            await workspace.disk.catalog.refresh([document.name])
        return stored
    raise keeps_changing(document.path)


def _obstacle(document: Document, overwrite: bool) -> Refusal | None:
    path, error = document.path, document.disk_error
    if error and "errno" in error.details:
        return Refusal("unreadable_file", f"{error} Mend its permissions.")
    if document.is_asset:
        if overwrite or not (document.conflicts or document.missing or error):
            return None
        merged = "resolve-conflicts to choose, " * bool(document.conflicts)
        return Refusal(
            "save_failed",
            f"{path} was changed or deleted on disk after it was edited here. Use {merged}"
            "save-all with overwrite to keep the edit, or discard-asset-edits to keep the file.",
        )
    if document.conflicts:
        return Refusal(
            "merge_conflict",
            f"{path} changed on disk in {len(document.conflicts)} place(s) that unsaved "
            "edits changed too. editor-state lists them; settle them with resolve-conflicts.",
        )
    if error and not overwrite:
        refusal = Refusal("unreadable_file", f"{error} Or save-all with overwrite.")
        refusal.details = error.details
        return refusal
    return None


async def _overwrite(workspace: Workspace, document: Document) -> Stored:
    disk = workspace.disk
    path = disk.project.resolve(document.name, document.kind)
    over = (await asyncio.to_thread(atomic.read, path))[0]
    kept = None if document.is_asset else await disk.keep_checkpoint("overwrite", path.key, over)
    trash = await disk.writer.keep_in_trash(path, over)
    stored = await write(workspace, document, over=over, unlock=True)
    return Stored(True, stored.version, stored.sha256, checkpoint=kept, trash=trash)


class SaveQueue:
    """A save queues behind the calls that are already waiting for the lock, so they share it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._due: dict[Document, asyncio.Future[Stored | Refusal]] = {}

    def __contains__(self, document: Document) -> bool:
        return document in self._due

    def request(self, document: Document) -> "asyncio.Future[Stored | Refusal]":
        if not self._due:
            self._workspace.tasks.spawn(self._drain_in_turn())
        return self._due.setdefault(document, asyncio.get_running_loop().create_future())

    async def _drain_in_turn(self) -> None:
        async with self._workspace.live_lock:
            await self.drain()

    async def drain(self) -> None:
        """It needs the live lock."""
        due, self._due = self._due, {}
        outcomes: dict[Document, Stored | Refusal] = {}
        try:
            for document in due:
                try:
                    outcomes[document] = await save(self._workspace, document)
                except Refusal as refusal:
                    outcomes[document] = refusal
        finally:
            if due:
                self._workspace.safekeeping.flush()
            cut_short = Refusal("save_failed", "The save was cut short.")
            for document, future in due.items():
                if not future.done():
                    future.set_result(outcomes.get(document, cut_short))
