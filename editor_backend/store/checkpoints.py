"""Named copies of scenes. They have their own file, so a damaged log can't take them along."""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded, did_you_mean, listed_by
from editor_backend.store.database import advice_for, open_database
from editor_backend.store.paths import Project

FORMAT_VERSION = 1
KEPT_AUTOMATIC = 20
# SQLite holds no value over 1 GB, so a text near that is compressed.
_PLAIN_BYTES = 512 << 20
_ZLIB = b"\x78\x01"

_SCHEMA = """CREATE TABLE checkpoints (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE NOT NULL, ts INTEGER NOT NULL,
    scene_path TEXT, automatic INTEGER NOT NULL, text BLOB NOT NULL)"""


class Checkpoint(NamedTuple):
    """A scene's whole text, and the path that it had."""

    scene_path: str | None
    text: bytes


class Checkpoints:
    """The checkpoints in `.editor/checkpoints.db`.

    Each method blocks, and may run in any thread.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        # Rises with every change.
        self.revision = 0

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        file = self._project.state / "checkpoints.db"
        try:
            with closing(open_database(file, _SCHEMA, FORMAT_VERSION, durable=True)) as db, db:
                yield db
                self.revision += db.total_changes
        except sqlite3.Error as error:
            raise Refusal(
                "save_failed",
                f"The checkpoints in .editor/{file.name} can't be used ({error}). "
                f"{advice_for(error)} or, if the file is damaged, move it away.",
            ) from None

    def listed(self) -> list[Json]:
        columns = "name, ts, scene_path, automatic"
        with self._open() as db:
            rows = db.execute(f"SELECT {columns} FROM checkpoints ORDER BY seq DESC").fetchall()
        return [{"name": n, "ts": t, "scenePath": p, "automatic": bool(a)} for n, t, p, a in rows]

    def get(self, name: str) -> Checkpoint:
        with self._open() as db:
            query = "SELECT scene_path, text FROM checkpoints WHERE name = ?"
            if row := db.execute(query, (name,)).fetchone():
                path, text = row
                return Checkpoint(path, zlib.decompress(text) if text[:2] == _ZLIB else text)
        raise self._missing(name)

    def scene_of(self, name: str) -> str | None:
        return next((row["scenePath"] for row in self.listed() if row["name"] == name), None)

    def add(self, name: str, checkpoint: Checkpoint) -> None:
        with self._open() as db:
            added = _insert(db, name, checkpoint, automatic=False)
        if not added and self.get(name) != checkpoint:
            raise Refusal(
                "already_exists",
                coded(
                    "checkpoint_exists",
                    f"A checkpoint is named {brief(name)}. Use another name, or delete-checkpoint.",
                    name=name,
                ),
            )

    def add_automatic(self, reason: str, checkpoint: Checkpoint) -> str:
        """Adds a checkpoint under a new name, and returns that.

        The last `KEPT_AUTOMATIC` are kept.
        """
        with self._open() as db:
            (number,) = db.execute(
                "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence"
            ).fetchone()
            while not _insert(db, name := f"before-{reason}-{number}", checkpoint, automatic=True):
                number += 1
            db.execute(
                "DELETE FROM checkpoints WHERE seq IN (SELECT seq FROM checkpoints "
                "WHERE automatic ORDER BY seq DESC LIMIT -1 OFFSET ?)",
                (KEPT_AUTOMATIC,),
            )
        return name

    def delete(self, name: str) -> None:
        with self._open() as db:
            if db.execute("DELETE FROM checkpoints WHERE name = ?", (name,)).rowcount:
                return
        raise self._missing(name)

    def follow_move(self, old: str, new: str) -> None:
        with self._open() as db:
            db.execute("UPDATE checkpoints SET scene_path = ? WHERE scene_path = ?", (new, old))

    def _missing(self, name: str) -> Refusal:
        hint = did_you_mean(name, (row["name"] for row in self.listed()))
        return Refusal(
            "not_found", f"No checkpoint is {brief(name)}.{hint}" + listed_by("checkpoints")
        )


def _insert(db: sqlite3.Connection, name: str, checkpoint: Checkpoint, *, automatic: bool) -> bool:
    """Adds a checkpoint. Returns False if its name is taken."""
    path, text = checkpoint
    packs = len(text) > _PLAIN_BYTES or text[:2] == _ZLIB
    row = (
        name,
        time.time_ns() // 1_000_000,
        path,
        automatic,
        zlib.compress(text, 1) if packs else text,
    )
    return bool(
        db.execute("INSERT OR IGNORE INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?)", row).rowcount
    )
