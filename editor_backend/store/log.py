"""The recovery log: named values, and the events since the last snapshot."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args

from editor_backend.store.database import open_database

Table = Literal["state", "requests", "versions", "shelved", "shelved_files"]

# A little over the promised 10,000, since a failed write leaves a gap in the numbering.
KEPT_REQUESTS = 10_500

_SCHEMA = ";".join(
    [
        "CREATE TABLE events (seq INTEGER PRIMARY KEY, body BLOB NOT NULL)",
        *(
            f"CREATE TABLE {t} (name TEXT PRIMARY KEY, value BLOB NOT NULL)"
            for t in get_args(Table)
        ),
    ]
)


class RecoveryLog:
    """Changes wait in memory until `commit` writes them as one. If it fails, they keep waiting."""

    def __init__(self, file: Path) -> None:
        self._db = open_database(file, _SCHEMA, durable=False)
        self._values: dict[tuple[Table, str], bytes | None] = {}
        self._events: list[bytes] = []
        self._drop_events = False
        self.event_bytes = 0

    def close(self) -> None:
        self._db.close()

    def check(self) -> None:
        """Raises if any page is damaged, even one that recovery wouldn't read."""
        (verdict,) = self._db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict)

    def get(self, table: Table, name: str) -> bytes | None:
        if (table, name) in self._values:
            return self._values[table, name]
        row = self._db.execute(f"SELECT value FROM {table} WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def items(self, table: Table) -> Iterator[tuple[str, bytes]]:
        """As committed."""
        yield from self._db.execute(f"SELECT name, value FROM {table}")

    def events(self) -> Iterator[bytes]:
        for (body,) in self._db.execute("SELECT body FROM events ORDER BY seq"):
            self.event_bytes += len(body)
            yield body

    def put(self, table: Table, name: str, value: bytes | None) -> None:
        self._values[table, name] = value

    def append(self, event: bytes) -> None:
        self._events.append(event)
        self.event_bytes += len(event)

    def drop_events(self) -> None:
        """For when a snapshot in the same commit stands in for them."""
        self._events.clear()
        self._drop_events = True
        self.event_bytes = 0

    def commit(self) -> None:
        """Raises `sqlite3.Error`."""
        with self._db as db:
            if self._drop_events:
                db.execute("DELETE FROM events")
            for event in self._events:
                db.execute("INSERT INTO events (body) VALUES (?)", (event,))
            for (table, name), value in self._values.items():
                _store(db, table, name, value)
        self._events.clear()
        self._values.clear()
        self._drop_events = False


def _store(db: sqlite3.Connection, table: Table, name: str, value: bytes | None) -> None:
    if value is None:
        db.execute(f"DELETE FROM {table} WHERE name = ?", (name,))
        return
    db.execute(
        f"INSERT INTO {table} VALUES (?, ?) "
        "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
        (name, value),
    )
    if table == "requests":
        db.execute(
            "DELETE FROM requests WHERE rowid <= (SELECT max(rowid) FROM requests) - ?",
            (KEPT_REQUESTS,),
        )
