"""Claims a project for one daemon, and brings back what its recovery log holds."""

import contextlib
import json
import logging
import os
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import filelock

from editor_backend.contract.base import Mode
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.requests import settle_interrupted_rename
from editor_backend.daemon.workspace import Workspace
from editor_backend.errors import Refusal
from editor_backend.launch import ADDRESS_FILE
from editor_backend.store.catalog import Catalog
from editor_backend.store.checkpoints import Checkpoints
from editor_backend.store.config import read_config
from editor_backend.store.database import LaterFormat, is_damage, set_aside
from editor_backend.store.log import RecoveryLog
from editor_backend.store.paths import Project
from editor_backend.store.wipe import WipeGuard
from editor_backend.store.writer import Writer

logger = logging.getLogger(__name__)

DEFAULT_PORT = 7420


@dataclass(frozen=True)
class Options:
    """`port` None is the default port, or any free one if that is taken."""

    root: Path
    port: int | None = None
    host: str = "127.0.0.1"
    token: str | None = None
    mode: Mode | None = None
    scene: str | None = None
    headless: bool = False
    wipe_guard: bool = True


@contextlib.contextmanager
def claim(project: Project) -> Iterator[None]:
    """The system drops the lock when its holder dies, so a crash never blocks a start."""
    lock = filelock.FileLock(project.state / "daemon.lock", blocking=False)
    try:
        project.prepare()
        lock.acquire()
    except filelock.Timeout:
        where = "; it is still starting, or is a command at work"
        with contextlib.suppress(OSError, ValueError, KeyError):
            address = json.loads((project.root / ADDRESS_FILE).read_bytes())
            where = f" at {address['url']} (pid {address['pid']})"
        raise Refusal("in_use", f"A daemon already serves {project.root}{where}.") from None
    except OSError as error:
        raise Refusal("save_failed", f"{project.state} can't be made: {error.strerror}.") from None
    try:
        (project.root / ADDRESS_FILE).unlink(missing_ok=True)
        yield
    finally:
        (project.root / ADDRESS_FILE).unlink(missing_ok=True)
        lock.release()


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


def _recover(file: Path, guard: WipeGuard) -> Workspace:
    log = RecoveryLog(file)
    try:
        workspace = Workspace(log, guard)
        workspace.recover()
        settle_interrupted_rename(log)
    except BaseException:
        log.close()
        raise
    return workspace


def recover_editor(project: Project, options: Options) -> Editor:
    config = read_config(project.root)
    guard, file = WipeGuard(config.structure, options.wipe_guard), project.state / "recovery.db"
    notices = []
    try:
        workspace = _recover(file, guard)
    except LaterFormat:
        raise
    except Exception as error:
        if not is_damage(error):
            raise Refusal("save_failed", f"{file} can't be opened: {error}.") from None
        notices.append(
            f"The recovery log was damaged ({error}) and is set aside as "
            f".editor/{set_aside(file).name}. Unsaved work in it was not recovered."
        )
        logger.warning(notices[0])
        workspace = _recover(file, guard)
    if options.mode:
        workspace.set_mode(options.mode)
    # The verdict on an interrupted rename must be safe before its evidence is swept away.
    workspace.flush()

    editor = Editor(
        project,
        config,
        workspace,
        Writer(project, guard),
        Catalog(project, config.schemas()),
        Checkpoints(project.state / "checkpoints.db"),
        supervised=not options.headless,
        notices=notices,
    )
    if options.scene is not None:
        path, opened = project.resolve(options.scene, "scene"), workspace.open
        known = path.key in workspace.shelved or (opened and opened.path == path.key)
        if not (known or os.path.exists(path.file)):
            workspace.log.close()
            raise Refusal("not_found", f"{path.key} doesn't exist in {project.root}.")
        editor.wanted_scene = path.key
    return editor
