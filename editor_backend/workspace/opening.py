"""Brings documents into the session: by name, for the file route, and at the start."""

from contextlib import suppress

from editor_backend.errors import Refusal
from editor_backend.scene.drafting.draft import random_guid
from editor_backend.session.document import Document
from editor_backend.session.steps import Origin
from editor_backend.store.paths import ASSET_KINDS, ProjectPath
from editor_backend.workspace.disk_sync import (
    documents_to_sync,
    merge_all_from_disk,
    merge_from_disk,
)
from editor_backend.workspace.loading import add_to_session, load_document
from editor_backend.workspace.scene_choice import default_scene, empty_scene_file, new_scene_file
from editor_backend.workspace.workspace import Startup, Workspace


async def read_document(workspace: Workspace, path: ProjectPath | None) -> Document:
    """Makes a document from its file, or for None an untitled scene.

    It isn't in the session yet.
    """
    session, disk = workspace.session, workspace.disk
    if path is None:
        return session.new_document(None, await empty_scene_file(disk, random_guid()))
    document = await load_document(workspace, path)
    disk.closed.forget(path.key)
    return document


async def held_document(workspace: Workspace, path: ProjectPath) -> Document:
    """The session's document for a file, up to date and with any unsaved work. It opens nothing."""
    document = await _up_to_date(workspace, workspace.session.find(path.key), path)
    return add_to_session(workspace, document)


async def stored_document(workspace: Workspace, path: ProjectPath) -> Document:
    """The document of a file just as it is stored. Call `add_to_session` before changing it."""
    return await _up_to_date(workspace, workspace.session.stored_at(path.key), path)


async def _up_to_date(workspace: Workspace, known: Document | None, path: ProjectPath) -> Document:
    """`known` with outside changes merged, or else a new document from the file."""
    if known:
        await merge_from_disk(workspace, known)
    if known is None or known.path != path.key:
        return await load_document(workspace, path)
    # An open scene carries on without its file. Any other has nothing to offer in its place.
    in_use = known.dirty or known in workspace.session.tabs()
    if not in_use and known.missing:
        return await load_document(workspace, path)  # which refuses in the usual words
    if not in_use and known.disk_error:
        raise known.disk_error
    return known


async def hold_unmerged(workspace: Workspace) -> None:
    """Adds to the session the assets in which git left conflicts, so that those are listed."""
    disk = workspace.disk
    for key in disk.catalog.unmerged():
        with suppress(Refusal):
            await held_document(workspace, disk.project.resolve(key, *ASSET_KINDS))


def replace_active(workspace: Workspace, document: Document) -> None:
    """Makes a document the active one. The one before is closed, and keeps its unsaved work."""
    session = workspace.session
    if session.last_active and session.last_active is not document:
        session.set_aside(session.last_active)
    session.activate(document)
    workspace.startup = Startup()


async def kept_or_read(workspace: Workspace, key: str | None) -> Document:
    """The session's document at a path, or else a new one from the file. None is untitled."""
    kept = workspace.session.find(key)
    if kept and (kept.open or kept.dirty or (key and not (kept.missing or kept.disk_error))):
        return kept
    path = workspace.disk.project.resolve(key, "scene", "prefab") if key else None
    return await read_document(workspace, path)


def empty_document(workspace: Workspace, key: str | None) -> Document:
    """An empty scene, to stand in for one that can't be read."""
    return workspace.session.new_document(key, new_scene_file([], random_guid()))


async def open_default_scene(workspace: Workspace) -> None:
    """Opens the scene that a daemon starts with.

    If that can't be read, it opens an untitled one.
    """
    key = default_scene(workspace, live=True)
    try:
        document = await kept_or_read(workspace, key)
        if document is workspace.session.active:
            workspace.startup = Startup()  # it carries on at the revision that it had
        else:
            replace_active(workspace, document)
    except Refusal as refusal:
        try:
            stand_in = await kept_or_read(workspace, None)
        except Refusal:
            stand_in, key = empty_document(workspace, None), key or workspace.session.last_path
        replace_active(workspace, stand_in)
        workspace.startup.unopened = key or "", refusal.message


async def retry_unopened(workspace: Workspace) -> None:
    """Opens the scene that was unreadable at the start, unless work has begun in its stand-in."""
    unopened, active = workspace.startup.unopened, workspace.session.active
    if unopened and active and not (active.dirty or active.history):
        with suppress(Refusal):
            replace_active(workspace, await kept_or_read(workspace, unopened[0] or None))


async def resume(workspace: Workspace) -> None:
    """Merges what happened to the files while no daemon or renderer was following them.

    A document with nothing unsaved whose file has gone, as in a change of branch, is closed.
    """
    session = workspace.session
    saved = [d for d in session.tabs() if not (d.dirty or d is session.active)]
    await merge_all_from_disk(workspace, documents_to_sync(session))
    await hold_unmerged(workspace)
    for document in saved:
        if document.missing:
            session.close(document, Origin.from_disk())


def release_active(workspace: Workspace) -> None:
    """Closes the active document when nothing is live, unless it has unsaved work or history."""
    session = workspace.session
    if (document := session.last_active) and not (document.dirty or document.history):
        session.set_aside(document)
