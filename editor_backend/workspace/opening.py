"""Brings documents into the session: by name, at the start, and for a renderer that arrives."""

import asyncio
from contextlib import suppress

from editor_backend.errors import Refusal
from editor_backend.renderers.link import Link
from editor_backend.scene.editing.draft import random_guid
from editor_backend.session.document import Document
from editor_backend.session.session import Capacity
from editor_backend.session.steps import Origin
from editor_backend.store.closed_files import load
from editor_backend.store.paths import ASSET_KINDS, ProjectPath
from editor_backend.workspace.outside import followed, note_twins, take_in, take_in_all
from editor_backend.workspace.saving import SaveQueue
from editor_backend.workspace.scene_choice import default_scene, new_scene_file, scaffold
from editor_backend.workspace.workspace import Startup, Workspace


async def read_document(workspace: Workspace, path: ProjectPath | None) -> Document:
    """Afresh from its file, or for None as an untitled scaffold. It isn't in the session yet."""
    session, disk = workspace.session, workspace.disk
    if path is None:
        return session.new_document(None, new_scene_file(await scaffold(disk), random_guid()))
    disk.closed.forget(path.key)
    loaded = await asyncio.to_thread(load, path)
    document = session.new_document(path.key, loaded.file, loaded.scene)
    document.seen = loaded.signature
    note_twins(disk, document)
    return document


async def held_document(workspace: Workspace, path: ProjectPath) -> Document:
    """The session's document for a file, up to date. It needs the live lock, and opens nothing."""
    if document := workspace.session.find(path.key):
        await take_in(workspace, document)
    else:
        workspace.session.add(document := await read_document(workspace, path), opened=False)
    if document.is_asset and not document.unsaved:
        if document.missing:
            await read_document(workspace, path)  # refuses in the usual words
        if document.disk_error:
            raise document.disk_error
    return document


async def hold_unmerged(workspace: Workspace) -> None:
    """So that the conflicts which git left in assets are listed. It needs the live lock."""
    disk = workspace.disk
    for key in disk.catalog.unmerged():
        with suppress(Refusal):
            await held_document(workspace, disk.project.resolve(key, *ASSET_KINDS))


def replace_active(workspace: Workspace, document: Document) -> None:
    session = workspace.session
    if session.chosen and session.chosen is not document:
        session.set_aside(session.chosen)
    session.activate(document)
    session.prune()
    workspace.startup = Startup()


async def _kept_or_read(workspace: Workspace, key: str | None) -> Document:
    kept = workspace.session.find(key)
    if kept and (key or kept.open or kept.dirty):
        return kept
    path = workspace.disk.project.resolve(key, "scene", "prefab") if key else None
    return await read_document(workspace, path)


async def choose_active(workspace: Workspace, key: str | None, capacity: Capacity) -> None:
    """Never fails, whatever state the file is in. With no `key` it opens the default scene."""
    session = workspace.session
    async with workspace.file_lock:
        # A renderer of one world names the scene that it has, and there no name means untitled.
        key = key or (None if capacity == "one" else default_scene(workspace, live=True))
        try:
            document = await _kept_or_read(workspace, key)
            if document is not session.chosen:
                replace_active(workspace, document)
            workspace.startup = Startup()
        except Refusal as refusal:
            # It says that it has this scene open, so calls must not go to the file.
            held = key if capacity == "one" else None
            stand_in = session.new_document(held, new_scene_file([], random_guid()))
            try:
                stand_in = stand_in if held else await _kept_or_read(workspace, None)
            except Refusal:
                key = key or session.last_path
            replace_active(workspace, stand_in)
            workspace.startup.unopened = None if held else (key or "", refusal.message)


async def retry_unopened(workspace: Workspace) -> None:
    """Opens the scene that was unreadable at the start, unless work has begun in its stand-in."""
    unopened, active = workspace.startup.unopened, workspace.session.active
    if unopened and active and not (active.dirty or active.history):
        async with workspace.file_lock:
            try:
                replace_active(workspace, await _kept_or_read(workspace, unopened[0] or None))
            except Refusal:
                return
        workspace.safekeeping.flush()


async def resume(workspace: Workspace) -> None:
    """Takes in what happened to the files while their documents weren't followed.

    One with nothing unsaved whose file has gone, as in a change of branch, is closed.
    """
    session = workspace.session
    saved = [d for d in session.live() if not (d.dirty or d.is_asset or d is session.active)]
    await take_in_all(workspace, followed(session))
    await hold_unmerged(workspace)
    for document in saved:
        if document.missing:
            session.close(document, Origin.now("Change on disk", "disk"))
    session.prune()


def release_active(workspace: Workspace) -> None:
    """With no renderer, the active document stays only if it holds more than its file does."""
    session = workspace.session
    if (chosen := session.chosen) and not (chosen.dirty or chosen.history):
        session.set_aside(chosen)
        session.prune()
    workspace.safekeeping.flush()


async def catch_up(workspace: Workspace, saves: SaveQueue) -> None:
    """Takes in what the renderer did unasked, leaving included. It needs the live lock."""
    seat, before = workspace.seat, workspace.session.clock
    seat.port.catch_up()
    if workspace.session.clock != before:
        workspace.safekeeping.flush()
    if seat.is_deserted:
        await saves.drain()
        seat.vacate()
        release_active(workspace)


async def admit(workspace: Workspace, saves: SaveQueue, link: Link, key: str | None) -> None:
    """Gives the seat to a renderer whose hello the seat has checked."""
    seat = workspace.seat
    if seat.own:
        seat.own.connect(link)  # without the lock, whose holder may be waiting for this
    else:
        port = seat.port_for(link, lambda: wake(workspace, saves))
        async with workspace.live_lock:
            await catch_up(workspace, saves)
            await choose_active(workspace, key, port.capacity)
            seat.take(port)
            workspace.safekeeping.flush()
            await resume(workspace)
    workspace.safekeeping.flush()


def wake(workspace: Workspace, saves: SaveQueue) -> None:
    async def in_turn() -> None:
        async with workspace.live_lock:
            await catch_up(workspace, saves)
            workspace.safekeeping.flush()

    workspace.tasks.spawn(in_turn())
