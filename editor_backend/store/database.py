"""Opens the daemon's SQLite files, each of which carries a format version."""

import shutil
import sqlite3
import time
from pathlib import Path

from editor_backend.errors import Refusal

_PARTS = ("-wal", "-shm", "")


def open_database(file: Path, schema: str, version: int, *, durable: bool) -> sqlite3.Connection:
    """Opens the file, and gives a new one its `schema`.

    A commit always survives a killed process. A `durable` one also survives a power cut, at the
    cost of flushing the drive.
    """
    connection = sqlite3.connect(file)
    try:
        if (found := version_of(connection)) > version:
            raise Refusal(
                "unreadable_file",
                f"{file} has format {found}, from a later release. Upgrade editor-backend.",
            )
        if found == 0:
            connection.execute("PRAGMA auto_vacuum = FULL")
        connection.executescript(
            "PRAGMA fullfsync = ON;"  # without it, a sync on macOS stops at the drive's cache
            "PRAGMA journal_mode = WAL;"
            f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'};"
            "PRAGMA journal_size_limit = 8388608;"
        )
        if found == 0:
            connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")
    except BaseException:
        connection.close()
        raise
    return connection


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def is_damage(error: sqlite3.Error) -> bool:
    """Whether the file is broken, and not just unusable for now, as on a full disk."""
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorname == "SQLITE_ERROR"
    return True


def advice_for(error: sqlite3.Error | OSError) -> str:
    """What the user can do about a failed write, as the start of a sentence."""
    name = getattr(error, "sqlite_errorname", "")
    if isinstance(error, PermissionError) or name.startswith(
        ("SQLITE_READONLY", "SQLITE_CANTOPEN")
    ):
        return "Make .editor/ and its files writable"
    if name.startswith(("SQLITE_IOERR_SHM", "SQLITE_IOERR_LOCK", "SQLITE_PROTOCOL")):
        return "Free some disk space or, if this is a network drive, move to a local one"
    return "Free some disk space"


def set_aside(file: Path, *, copy: bool = False) -> Path:
    """Moves or copies a damaged database to a new name, and returns that."""
    aside = file.with_name(f"{file.stem}.damaged-{time.time_ns() // 1_000_000}{file.suffix}")
    for suffix in _PARTS:
        if (part := Path(f"{file}{suffix}")).exists():
            (shutil.copyfile if copy else shutil.move)(part, f"{aside}{suffix}")
    return aside


def remove(file: Path, *, keep_main: bool = False) -> None:
    """Deletes a database. With `keep_main`, it deletes only the -wal and -shm files."""
    for suffix in _PARTS[:-1] if keep_main else _PARTS:
        Path(f"{file}{suffix}").unlink(missing_ok=True)
