"""The log's file: named rows, and for each stream the events since its rows were written."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from zlib import crc32

from editor_backend.store import database

FORMAT_VERSION = 3
FILE_NAME = "recovery.db"
# A little over the promised 10,000, since a failed write leaves a gap in the numbering.
KEPT_REQUESTS = 10_500
# A longer value is stored as several rows of one name, since SQLite holds none over 1 GB.
_PART_BYTES = 16 << 20
# An event's number starts with its commit's, so that an edit needs to write only one page.
_EVENT_BITS = 24
_SCHEMA = """
CREATE TABLE rows (name TEXT NOT NULL, crc INTEGER NOT NULL, value BLOB NOT NULL);
CREATE INDEX rows_by_name ON rows (name);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, stream INTEGER NOT NULL, crc INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE requests (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE commits (count INTEGER NOT NULL);
INSERT INTO commits VALUES (0)"""


class LogFile:
    """The recovery log's SQLite file.

    Changes wait in memory until `commit` writes them as one. If it fails, they keep waiting.
    Commits are counted in a second file too, which shows if the log ever comes back shorter.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self._connection: sqlite3.Connection | None = None
        self._counter: int | None = None
        self._identity: tuple[int, ...] = ()
        self._rows: dict[str, Sequence[bytes]] = {}
        self._requests: dict[str, bytes | None] = {}
        self._events: list[tuple[int, bytes]] = []
        # For each stream to be cut: how many of its stored events stay.
        self._cuts: dict[int, int] = {}
        try:
            counted, last_event = self._db.execute(
                "SELECT total(count), (SELECT max(seq) FROM events) FROM commits"
            ).fetchone()
            self.commits: int = max(int(counted), (last_event or 0) >> _EVENT_BITS)
        except BaseException:
            self.close()
            raise

    @property
    def _db(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = database.open_database(
                self.file, _SCHEMA, FORMAT_VERSION, durable=False
            )
            if database.version_of(self._connection) < FORMAT_VERSION:
                # Its rows are read as they are. The number keeps an earlier release from trying.
                self._connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            self._connection.execute("SELECT 1 FROM commits").fetchall()  # makes the -wal file
            self._identity = self._found()
        return self._connection

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        if self._counter is not None:
            os.close(self._counter)
        self._connection = self._counter = None

    # Where it is

    def _found(self) -> tuple[int, ...]:
        """The inodes of the files that are at the log's path now."""
        try:
            return os.stat(self.file).st_ino, os.stat(f"{self.file}-wal").st_ino
        except OSError:
            return ()

    @property
    def is_in_place(self) -> bool:
        """Whether the files at its path are still the ones that it has open."""
        return bool(self._identity) and self._found() == self._identity

    @property
    def is_deleted(self) -> bool:
        return self._counter is None or not os.fstat(self._counter).st_nlink

    def rewrite_at(self, file: Path) -> None:
        """Makes the file anew from the open connection, which outlives a deletion or a move."""
        if self._connection:
            copy = file.with_suffix(".new")
            database.remove(copy)
            with closing(sqlite3.connect(copy)) as target:
                self._connection.backup(target)
            self.close()
            database.remove(file, keep_main=True)
            copy.replace(file)
        self.file = file
        self._db.commit()
        self._count()

    # Reading

    def check(self) -> None:
        """Raises if any page is damaged, even one that recovery wouldn't read."""
        (verdict,) = self._db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict)

    def rows(self) -> dict[str, bytes]:
        parts: dict[str, list[bytes]] = {}
        for name, crc, value in self._db.execute("SELECT * FROM rows ORDER BY rowid"):
            parts.setdefault(name, []).append(_checked(value, crc))
        return {name: b"".join(parts.pop(name)) for name in list(parts)}

    def events(self) -> Iterator[tuple[int, bytes]]:
        for stream, crc, body in self._db.execute("SELECT stream, crc, body FROM events"):
            yield stream, _checked(body, crc)

    def request(self, name: str) -> bytes | None:
        """The reply that is stored under a requestId."""
        if name in self._requests:
            return self._requests[name]
        row = self._db.execute("SELECT value FROM requests WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    # Writing

    def put(self, name: str, *pieces: bytes) -> None:
        """Sets a row to the pieces, joined. With no pieces it deletes the row."""
        self._rows[name] = pieces

    def put_request(self, name: str, value: bytes | None) -> None:
        self._requests[name] = value

    def append(self, stream: int, event: bytes) -> None:
        self._events.append((stream, event))

    def cut(self, stream: int, kept: int = 0) -> None:
        """Drops all but the last `kept` events of a stream.

        With none kept, rows in the same commit must stand in for the events.
        """
        self._cuts[stream] = kept
        if not kept:
            self._events = [event for event in self._events if event[0] != stream]

    @property
    def is_behind(self) -> bool:
        """Whether any change waits to be committed."""
        return bool(self._events or self._rows or self._requests or self._cuts)

    def commit(self) -> None:
        """Writes all that waits, in one SQLite transaction. Raises `sqlite3.Error`."""
        number = self.commits + 1
        with self._db as db:
            for stream, kept in self._cuts.items():
                db.execute(
                    "DELETE FROM events WHERE seq IN (SELECT seq FROM events WHERE stream = ? "
                    "ORDER BY seq DESC LIMIT -1 OFFSET ?)",
                    (stream, kept),
                )
            for seq, (stream, body) in enumerate(self._events, number << _EVENT_BITS):
                db.execute(
                    "INSERT INTO events VALUES (?, ?, ?, ?)", (seq, stream, crc32(body), body)
                )
            for name, pieces in self._rows.items():
                db.execute("DELETE FROM rows WHERE name = ?", (name,))
                for part in _parts(pieces):
                    db.execute("INSERT INTO rows VALUES (?, ?, ?)", (name, crc32(part), part))
            for name, value in self._requests.items():
                _store_request(db, name, value)
            if not self._events:
                db.execute("UPDATE commits SET count = ?", (number,))
        self.commits = number
        self._events = []
        self._rows = {}
        self._requests = {}
        self._cuts = {}
        self._count()

    def _count(self) -> None:
        """Writes the number of commits to the second file."""
        # A count that lags only misses a fault; it never reports a false one.
        with suppress(OSError):
            if self._counter is None:
                self._counter = os.open(_counter_of(self.file), os.O_WRONLY | os.O_CREAT, 0o600)
            os.lseek(self._counter, 0, os.SEEK_SET)
            os.write(self._counter, b"%020d" % self.commits)


def acknowledged_commits(file: Path) -> int:
    """How many commits the log should have, by the count that is kept beside it."""
    try:
        return int(_counter_of(file).read_bytes())
    except (OSError, ValueError):
        return 0


def _counter_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.count")


def forget_commits(file: Path) -> None:
    _counter_of(file).unlink(missing_ok=True)


def _parts(pieces: Sequence[bytes]) -> Iterator[memoryview]:
    for piece in pieces:
        for start in range(0, len(piece), _PART_BYTES):
            yield memoryview(piece)[start : start + _PART_BYTES]


def _checked(value: object, crc: int) -> bytes:
    if not isinstance(value, bytes) or crc32(value) != crc:
        raise sqlite3.DatabaseError("a row doesn't match its checksum")
    return value


def _store_request(db: sqlite3.Connection, name: str, value: bytes | None) -> None:
    if value is None:
        db.execute("DELETE FROM requests WHERE name = ?", (name,))
        return
    db.execute(
        "INSERT INTO requests VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
        (name, value),
    )
    db.execute(
        "DELETE FROM requests WHERE rowid <= (SELECT max(rowid) FROM requests) - ?",
        (KEPT_REQUESTS,),
    )
