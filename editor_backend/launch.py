"""Starts a project's daemon as a process that outlives the one that asked for it."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

# Where, below its root, a running daemon publishes its address.
ADDRESS_FILE = ".editor/daemon.json"

_MOST_LOG_BYTES = 1 << 20
_TRIES = 2


class LaunchFailed(Exception):
    pass


def is_served(root: Path) -> bool:
    """Whether a daemon holds the root, be it starting, running or stopping."""
    lock = root / ".editor" / "daemon.lock"
    try:
        if lock.exists():
            with FileLock(lock, timeout=0):
                return False
    except Timeout:
        return True
    return False


@contextmanager
def only_starter(root: Path, seconds: float) -> Iterator[None]:
    """Clients that start together wait for one daemon, rather than each starting its own."""
    (root / ".editor").mkdir(mode=0o700, exist_ok=True)
    with FileLock(root / ".editor" / "start.lock", timeout=seconds):
        yield


class Launch:
    """One client's attempts to get a daemon running. It calls `keep_going` until one answers."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._log = root / ".editor" / "daemon.log"
        self._log_start = 0
        self._tries = 0
        self._process: subprocess.Popen[bytes] | None = None

    def keep_going(self) -> None:
        """Starts a daemon unless one is on its way. Raises if ours keep exiting."""
        if (self._process and self._process.returncode is None) or is_served(self._root):
            return
        # The first may only have lost to a daemon that has gone since.
        if self._tries == _TRIES:
            output = self._log.read_bytes()[self._log_start :].decode(errors="replace")
            raise LaunchFailed(output.strip()[-1500:] or "it exited without a message.")
        self._tries += 1
        self._process = self._spawn()
        threading.Thread(target=self._process.wait, daemon=True).start()

    def _spawn(self) -> subprocess.Popen[bytes]:
        if self._log.is_symlink() or (
            self._log.exists() and self._log.stat().st_size > _MOST_LOG_BYTES
        ):
            self._log.unlink()
        # -P: a project's own .py files must not be imported in place of ours.
        command = [sys.executable, "-P", "-m", "editor_backend", "serve", str(self._root)]
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            return _detached(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def _detached(command: list[str], **streams: Any) -> subprocess.Popen[bytes]:
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # An MCP client may end its whole job object, and may not let us leave it.
        with suppress(PermissionError):
            free = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
            return subprocess.Popen(command, creationflags=free, **streams)
        return subprocess.Popen(command, creationflags=flags, **streams)
    return subprocess.Popen(command, start_new_session=True, **streams)
