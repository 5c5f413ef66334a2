"""Opens the daemon's SQLite files, which carry a format version."""

import sqlite3
import time
from pathlib import Path

from editor_backend.errors import Refusal

FORMAT_VERSION = 1


class LaterFormat(Refusal):
    """The file is sound and holds someone's work, so it must not be set aside."""


def open_database(file: Path, schema: str, *, durable: bool) -> sqlite3.Connection:
    """Either way a commit survives a killed process. `durable` adds power loss, at an fsync."""
    connection = sqlite3.connect(file)
    try:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise LaterFormat(
                "unreadable_file",
                f"{file} has format {version}, from a later release. Upgrade editor-backend.",
            )
        connection.executescript(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;"
            f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'};"
            "PRAGMA journal_size_limit = 8388608;"
        )
        if version == 0:
            connection.executescript(
                f"BEGIN; {schema}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
            )
    except BaseException:
        connection.close()
        raise
    return connection


def is_damage(error: Exception) -> bool:
    """As opposed to a sound file that can't be used just now, as on a full disk."""
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorname == "SQLITE_ERROR"
    return not isinstance(error, OSError)


def set_aside(file: Path) -> Path:
    aside = file.with_name(f"{file.stem}.damaged-{time.time_ns() // 1_000_000}{file.suffix}")
    for suffix in ("-wal", "-shm", ""):
        if (part := Path(f"{file}{suffix}")).exists():
            part.replace(f"{aside}{suffix}")
    return aside
