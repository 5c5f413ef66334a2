"""Takes in what others did to a document's file. All of it runs under the live lock."""

import asyncio
import contextlib
import time
from collections.abc import Iterable

from editor_backend.errors import Refusal
from editor_backend.formats.codecs import StoredFile, reread_file
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.scene.merging.merge import merge, still_open
from editor_backend.scene.model import Patch, Scene, patch_between
from editor_backend.session.document import Document, Renamed
from editor_backend.session.session import Session
from editor_backend.session.steps import Origin
from editor_backend.store import atomic
from editor_backend.store.disk import Disk
from editor_backend.workspace.workspace import Workspace

# For this long after a rename, any file at the old path is the document's. Later it needs its id.
RETURN_SECONDS = 60


def followed(session: Session) -> list[Document]:
    """The documents that keep up with their files. Others merge when they are opened."""
    documents = session.documents.values()
    return [d for d in documents if d.is_asset or session.is_live(d) or session.is_proposed_on(d)]


def _signature(disk: Disk, path: str) -> atomic.Signature | None:
    return atomic.signature(f"{disk.project.root}{path}")


def looks_changed(disk: Disk, document: Document) -> bool:
    if document.path is None or disk.home.lost:
        return False
    returned = document.renamed and _signature(disk, document.renamed.path)
    return bool(returned) or _signature(disk, document.path) != document.seen


async def take_in_all(workspace: Workspace, documents: Iterable[Document]) -> None:
    async with workspace.merge_lock:
        for document in documents:
            await take_in(workspace, document)


async def take_in(workspace: Workspace, document: Document, *, thorough: bool = False) -> None:
    """`thorough` compares content even if the file's signature is as it was."""
    disk = workspace.disk
    if document.path is None or not (thorough or looks_changed(disk, document)):
        return None
    workspace.safekeeping.locate()
    if disk.home.lost:
        return None
    await _return_to_old_path(workspace, document)
    seen, was_missing = _signature(disk, document.path), document.missing
    try:
        text, seen = await asyncio.to_thread(atomic.read, disk.project.resolve(document.path))
        await _take_in_text(workspace, document, text)
        document.missing, document.disk_error = False, None
    except Refusal as refusal:
        gone = refusal.code == "not_found"
        if gone and await _follow_rename(workspace, document):
            return await take_in(workspace, document, thorough=True)
        document.missing, document.disk_error = gone, None if gone else refusal
        if document.is_asset and not document.unsaved:
            workspace.session.reset(document, Patch(), _from_disk())
    document.seen = seen
    if was_missing != document.missing:
        document.reshaped = True
        workspace.session.library_revision += document.kind != "scene"
    workspace.safekeeping.flush()
    return None


def _from_disk() -> Origin:
    return Origin.now("Change on disk", "disk")


async def _take_in_text(workspace: Workspace, document: Document, text: bytes) -> None:
    session = workspace.session
    if document.file.holds(text):
        return
    if document.unsaved and (rendered := document.rendered()).holds(text):
        # Our own save, which a crash kept out of the log.
        document.mark_saved(rendered)
        workspace.count_write(document.name)
        return
    awaited = session.awaited(document)
    file, patch, conflicts = await asyncio.to_thread(_merge_file, document, text, awaited)
    was_clean = not document.unsaved
    if was_clean and (document.is_asset or not document.open):
        # Nobody is working on it, so undo must not bring back what another hand replaced.
        session.reset(document, patch, _from_disk())
    else:
        counts = {"count": len(patch.entities), "conflicts": len(conflicts)}
        session.commit({document: patch}, _from_disk(), "!disk", counts)
    document.conflicts = conflicts
    document.rebase(file, Patch() if was_clean else None)


def _merge_file(
    document: Document, text: bytes, awaited: Scene
) -> tuple[StoredFile, Patch, list[Conflict]]:
    stored, live = document.file, document.scene
    file, alignment = reread_file(text, document.name, stored, live, awaited)
    conflicts: list[Conflict] = []
    if document.unsaved:
        theirs = file.scene()
        mix, found = merge(stored.scene(), live, theirs, alignment.doubtful)
        conflicts = still_open(document.conflicts, found, mix, theirs)
        patch = live.patch_to(mix.header, mix.entities.values())
    else:
        # The two files share their untouched entities, which spares comparing them.
        patch = patch_between(stored.header, {e.key: e for e in stored}, file.header, file)
    if file.layout.style == stored.layout.style:
        for entity in stored:
            if entity.key in patch.entities:
                file.remember(entity)
    return file, patch, conflicts


# Renames


def _same_id(disk: Disk, document: Document) -> list[str]:
    return disk.catalog.with_guid(document.file.header.get("id"), document.kind)


def note_twins(disk: Disk, document: Document) -> None:
    if document.path in disk.catalog.files and not document.missing:
        twins = sorted(key for key in _same_id(disk, document) if key != document.path)
        # The catalog may have seen a rename's new name before its old one.
        if twins != document.twins and _signature(disk, document.name):
            document.twins, document.reshaped = twins, True


async def _follow_rename(workspace: Workspace, document: Document) -> bool:
    session, disk = workspace.session, workspace.disk
    await disk.catalog.rescan()
    taken = {*document.twins, *(other.path for other in session.documents.values())}
    candidates = [key for key in _same_id(disk, document) if key not in taken]
    if len(candidates) == 1:
        renamed = Renamed(document.name, time.time(), document.file)
        await follow_move(workspace, document, candidates[0], renamed)
    return len(candidates) == 1


async def _return_to_old_path(workspace: Workspace, document: Document) -> None:
    """A backup renames a file and then writes a new one. The new one is the document."""
    renamed, disk = document.renamed, workspace.disk
    if renamed is None or not _signature(disk, renamed.path):
        return
    await disk.catalog.refresh([renamed.path])
    soon = time.time() - renamed.ts < RETURN_SECONDS
    if workspace.session.find(renamed.path) or not (
        soon or renamed.path in _same_id(disk, document)
    ):
        document.renamed, document.reshaped = None, True
        return
    if renamed.file and renamed.file is not document.file:
        document.rebase(renamed.file)  # what was saved into the backup meanwhile is unsaved again
    document.twins = [*document.twins, document.name]
    await follow_move(workspace, document, renamed.path)


async def follow_move(
    workspace: Workspace, document: Document, path: str, renamed: Renamed | None = None
) -> None:
    old = document.name
    set_path(workspace, document, path)
    document.renamed = renamed
    workspace.safekeeping.flush()
    # The checkpoints only lose their link to the scene if this fails.
    with contextlib.suppress(Refusal):
        if not document.is_asset:
            await asyncio.to_thread(workspace.disk.checkpoints.follow_move, old, path)


def set_path(workspace: Workspace, document: Document, path: str) -> None:
    workspace.session.move(document, path)
    workspace.disk.closed.forget(path)
    if document is workspace.session.chosen:
        workspace.startup.wanted_scene = workspace.startup.unopened = None


def made_by_us(session: Session, path: str) -> None:
    """A file that a call puts at a document's old path is a new one, and no return."""
    for document in session.documents.values():
        if document.renamed and document.renamed.path == path:
            document.renamed, document.reshaped = None, True
