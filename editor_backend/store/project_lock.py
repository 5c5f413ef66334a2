"""The project's folder and `.editor/` in it, which others may rename or delete at any time."""

import json
import os
from contextlib import suppress
from pathlib import Path

import filelock

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode
from editor_backend.launch import ADDRESS_FILE
from editor_backend.store.atomic import write_atomically
from editor_backend.store.database import advice_for
from editor_backend.store.paths import Project
from editor_backend.store.recovery.log_file import FILE_NAME, LogFile


class ProjectLock:
    """One daemon's hold on a project: its lock, and the address that it publishes there.

    The system drops the lock when its holder dies.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notices: list[str] = []
        # Why nothing may be written into the project, while that is so.
        self.lost: str | None = None
        self._address: Json | None = None
        self._lock: filelock.BaseFileLock | None = None
        self._root = os.stat(project.root)

    def claim(self) -> None:
        """Makes `.editor/` and takes its lock. Refuses if another daemon has it."""
        project = self.project
        self._unlock()
        # A client takes the lock for an instant, to learn whether a daemon holds it.
        lock = filelock.FileLock(project.state / "daemon.lock", timeout=0.2)
        try:
            project.prepare()
            lock.acquire()
            self._lock = lock
            (project.root / ADDRESS_FILE).unlink(missing_ok=True)
        except filelock.Timeout:
            where = "; it is still starting, or is a command at work"
            with suppress(OSError, ValueError, KeyError):
                address = json.loads((project.root / ADDRESS_FILE).read_bytes())
                where = f" at {address['url']} (pid {address['pid']})"
            raise Refusal("in_use", f"A daemon already serves {project.root}{where}.") from None
        except OSError as error:
            raise _unwritable(project.state, error) from None

    def publish(self, address: Json | None = None) -> None:
        """Writes `daemon.json`. Without `address`, it writes the last one again."""
        self._address = address or self._address
        try:
            if self._address:
                write_atomically(self.project.root / ADDRESS_FILE, encode(self._address))
        except OSError as error:
            raise _unwritable(self.project.root / ADDRESS_FILE, error) from None

    def release(self) -> None:
        if self._lock and not self.lost:
            with suppress(OSError):
                (self.project.root / ADDRESS_FILE).unlink()
        self._unlock()

    def _unlock(self) -> None:
        if self._lock:
            with suppress(OSError):
                self._lock.release()
        self._lock = None

    def is_whole(self, log: LogFile) -> bool:
        """Whether the log and `daemon.json` are still where we put them."""
        published = not self._address or os.path.exists(self.project.root / ADDRESS_FILE)
        return published and log.is_in_place

    def keep(self, log: LogFile, *, thorough: bool = False) -> None:
        """Follows a renamed root with the lock and the log, and remakes a deleted `.editor/`.

        It never makes the root. Raises `Refusal`, `OSError` or `sqlite3.Error` while the log has
        nowhere to be.
        """
        project = self.project
        if log.is_in_place:
            self.lost = None
            if thorough and not self.is_whole(log):
                self.claim()
                self.publish()
            return
        was = project.root
        if not self._find_root(log):
            self.lost = (
                f"The project's folder {was} was moved or deleted. Put it back, or stop the "
                "daemon and serve the folder where it is now."
            )
            if log.is_deleted:
                raise Refusal("save_failed", self.lost)
            return
        self.lost = None
        self.claim()
        log.rewrite_at(project.state / FILE_NAME)
        self.publish()
        notice = f"The project's folder was renamed, and is now {project.root}."
        if was == project.root:
            notice = (
                ".editor/ was deleted and has been made anew. Unsaved work and history are whole, "
                "but the checkpoints and the trash that were in it are gone."
            )
        self.notices[:] = dict.fromkeys([*self.notices, notice])

    def _find_root(self, log: LogFile) -> bool:
        """Looks for the project's folder, under its name or another one in the same parent."""
        root = self.project.root
        with suppress(OSError):
            # If it was deleted, some unrelated folder may have its inode by now.
            for folder in (root, *(() if log.is_deleted else root.parent.glob("*"))):
                with suppress(OSError):
                    if os.path.samestat(os.lstat(folder), self._root):
                        self.project.move_to(folder)
                        return True
        if log.is_deleted and root.is_dir():
            self._root = os.stat(root)  # it was deleted, and cloned again
            return True
        return False


def _unwritable(path: Path, error: OSError) -> Refusal:
    return Refusal(
        "save_failed", f"{path} can't be written: {error.strerror}. {advice_for(error)}."
    )
