"""Puts a daemon's parts together, from its options and its recovery log."""

import logging
import os
import socket
from dataclasses import dataclass
from pathlib import Path

from editor_backend.contract.base import Mode
from editor_backend.errors import Refusal
from editor_backend.session.wipes import WipePolicy
from editor_backend.store.batches import finish_interrupted
from editor_backend.store.catalog import Catalog, Listing
from editor_backend.store.disk import Disk
from editor_backend.store.project_lock import ProjectLock
from editor_backend.store.recovery.log_file import FILE_NAME
from editor_backend.store.recovery.opening import recover
from editor_backend.store.recovery.recorder import Recorder
from editor_backend.workspace.file_edits import finish_interrupted_edit
from editor_backend.workspace.file_watch import FileWatch
from editor_backend.workspace.opening import open_default_scene, release_active, resume
from editor_backend.workspace.workspace import Workspace

logger = logging.getLogger(__name__)
DEFAULT_PORT = 7420
_HOLDER = "holder/"


@dataclass(frozen=True)
class Options:
    """How to run a daemon. With `port` None it takes the default port, or else any free one."""

    root: Path
    port: int | None = None
    host: str = "127.0.0.1"
    token: str | None = None
    mode: Mode | None = None
    scene: str | None = None
    headless: bool = False
    wipe_guard: bool = True


def listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return listen(host, 0)
        raise Refusal(
            "in_use", f"Can't listen on {host}, port {port}: {error.strerror}. Try --port 0."
        ) from None


def assemble(project_lock: ProjectLock, options: Options) -> Workspace:
    """Builds the workspace, with the session that the recovery log holds."""
    disk = Disk(project_lock)
    finish_interrupted(project_lock.project)
    wipes = WipePolicy(disk.config.structure, options.wipe_guard)
    session, recorder, notices = recover(project_lock.project.state / FILE_NAME, wipes)
    for notice in notices:
        logger.warning("%s", notice)
    project_lock.notices += notices
    # The mode comes back as it was, unless the daemon was stopped with nothing unsaved.
    afresh = recorder.at_rest or not recorder.log.commits
    recorder.left_in = session.mode if recorder.log.commits else None
    recorder.at_rest = False
    session.mode = options.mode or ((disk.config.mode or "auto") if afresh else session.mode)
    session.set_liveness("none" if options.headless else "all")
    _remember_holders(disk.catalog, recorder)
    return Workspace(session, disk, recorder)


def _remember_holders(catalog: Catalog, recorder: Recorder) -> None:
    """Keeps in the log which file each GUID means.

    So a copy that is made while no daemon runs doesn't take over from the file in use.
    """

    def remember(changed: dict[str, Listing]) -> None:
        for guid in {listing.guid for listing in changed.values() if listing.guid}:
            recorder.remember(_HOLDER + guid, next(iter(catalog.with_guid(guid)), None))

    catalog.formerly_in_use = lambda guid: recorder.facts.get(_HOLDER + guid)
    catalog.listeners.append(remember)


async def open_project(workspace: Workspace, options: Options) -> None:
    """Finishes what a crash cut short, opens the first scene, and starts watching the files."""
    session, disk = workspace.session, workspace.disk
    if options.scene is not None:
        path = disk.project.resolve(options.scene, "scene")
        if not (session.find(path.key) or os.path.exists(path.file)):
            raise Refusal("not_found", f"{path.key} doesn't exist in {disk.project.root}.")
        workspace.startup.wanted_scene = path.key
    # The verdict on an interrupted rename must be safe before its evidence is swept away.
    with workspace.transaction():
        finish_interrupted_edit(workspace)
    await disk.catalog.rescan(sweep=True)
    async with workspace.turn():
        if options.headless:
            release_active(workspace)
        else:
            await open_default_scene(workspace)
        await resume(workspace)
    if workspace.startup.unopened:
        logger.warning("%s An untitled scene is open instead.", workspace.startup.unopened[1])
    FileWatch(workspace).start()
    workspace.tasks.spawn(workspace.recovery_log.keep_trying())
