"""Follows a document when its file is moved, by a call or by another program."""

import asyncio
import contextlib
import time

from editor_backend.errors import Refusal
from editor_backend.session.document import Document, Renamed
from editor_backend.session.session import Session
from editor_backend.store.disk import Disk
from editor_backend.workspace.workspace import Workspace

# For this long after a rename, any file at the old path is the document's. Later it needs its id.
RETURN_SECONDS = 60


def files_with_its_id(disk: Disk, document: Document) -> list[str]:
    return disk.catalog.with_guid(document.guid, document.kind)


def note_same_id_files(disk: Disk, document: Document) -> None:
    """Remembers the copies of its file, so that its deletion isn't taken for a rename to one."""
    if document.path in disk.catalog.files and not document.missing:
        same_id_files = sorted(
            key for key in files_with_its_id(disk, document) if key != document.path
        )
        # The catalog may have seen a rename's new name before its old one.
        if same_id_files != document.same_id_files and disk.signature_of(document.name):
            document.same_id_files = same_id_files
            document.needs_snapshot = True


def new_homes(disk: Disk, document: Document) -> list[str]:
    """The files that have its id now, and weren't copies of it before."""
    return [key for key in files_with_its_id(disk, document) if key not in document.same_id_files]


async def follow_rename(workspace: Workspace, document: Document) -> bool:
    """Moves a document whose file has gone to the one file that has its id, if there is one."""
    session, disk = workspace.session, workspace.disk
    await disk.catalog.rescan()
    candidates = [key for key in new_homes(disk, document) if not session.all_at(key)]
    if len(candidates) == 1:
        renamed = Renamed(document.name, time.time(), document.file)
        await follow_move(workspace, document, candidates[0], renamed)
    return len(candidates) == 1


async def return_to_old_path(workspace: Workspace, document: Document) -> None:
    """Moves a renamed document back if a file has appeared at its old path.

    An editor that keeps backups renames a file and then writes a new one, which is the document.
    """
    renamed, disk = document.renamed, workspace.disk
    if renamed is None or not disk.signature_of(renamed.path):
        return
    await disk.catalog.refresh([renamed.path])
    soon = time.time() - renamed.ts < RETURN_SECONDS
    if workspace.session.find(renamed.path) or not (
        soon or renamed.path in files_with_its_id(disk, document)
    ):
        document.renamed = None
        document.needs_snapshot = True
        return
    if renamed.file and renamed.file is not document.file:
        document.rebase(renamed.file)  # what was saved into the backup meanwhile is unsaved again
    document.same_id_files = [*document.same_id_files, document.name]
    await follow_move(workspace, document, renamed.path)


async def follow_move(
    workspace: Workspace, document: Document, path: str, renamed: Renamed | None = None
) -> None:
    """Gives a document its file's new path, and takes its checkpoints along."""
    old = document.name
    set_path(workspace, document, path)
    document.renamed = renamed
    # The checkpoints only lose their link to the scene if this fails.
    with contextlib.suppress(Refusal):
        if not document.is_asset:
            await asyncio.to_thread(workspace.disk.checkpoints.follow_move, old, path)


def set_path(workspace: Workspace, document: Document, path: str) -> None:
    workspace.session.move(document, path)
    workspace.disk.closed.forget(path)
    if document is workspace.session.last_active:
        workspace.startup.wanted_scene = workspace.startup.unopened = None


def made_by_us(session: Session, path: str) -> None:
    """Notes that a call made the file at `path`, so that no renamed document returns to it."""
    for document in session.documents.values():
        if document.renamed and document.renamed.path == path:
            document.renamed = None
            document.needs_snapshot = True
