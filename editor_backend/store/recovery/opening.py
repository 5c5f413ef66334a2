"""Opens a project's log: migrates an older format, and sets a damaged or shortened one aside."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from editor_backend.errors import Refusal
from editor_backend.session.session import Session
from editor_backend.session.wipes import WipePolicy
from editor_backend.store import database
from editor_backend.store.recovery.format1 import read_format_1
from editor_backend.store.recovery.log_file import LogFile, acknowledged_commits, forget_commits
from editor_backend.store.recovery.recorder import Recorder
from editor_backend.store.recovery.request_ids import judge_interrupted_rename


class Recovered(NamedTuple):
    """The session as the log had it, its recorder, and what to tell the user of any damage."""

    session: Session
    recorder: Recorder
    notices: list[str]


def recover(file: Path, wipes: WipePolicy) -> Recovered:
    """Brings the session back from the log. A damaged log is set aside, and a new one begun."""
    try:
        try:
            return _recover(file, wipes)
        except sqlite3.Error as error:
            if not database.is_damage(error):
                raise
            notice = (
                f"The recovery log was damaged ({error}) and is set aside as "
                f".editor/{database.set_aside(file).name}. Unsaved work in it was not recovered."
            )
        forget_commits(file)
        return _recover(file, wipes)._replace(notices=[notice])
    except (sqlite3.Error, OSError) as error:
        advice = database.advice_for(error)
        raise Refusal("save_failed", f"{file} can't be opened: {error}. {advice}.") from None
    except Exception as error:
        if isinstance(error, Refusal) and str(file) in error.message:
            raise
        raise Refusal(
            "internal_error",
            f"{file} is sound, but a fault in editor-backend kept it from being replayed "
            f"({error!r}). It is untouched. Please report this. To start without its unsaved "
            "work, move it away.",
        ) from error


def _recover(file: Path, wipes: WipePolicy) -> Recovered:
    acknowledged, notices = acknowledged_commits(file), []
    # SQLite takes an empty file for a new one, and deletes the -wal file beside it.
    if file.exists() and not file.stat().st_size and (acknowledged or _has_wal(file)):
        raise sqlite3.DatabaseError("it is empty")
    _migrate(file, wipes)
    log, session = LogFile(file), Session(wipes)
    try:
        if 0 < log.commits < acknowledged:
            notices.append(
                f"The recovery log is damaged: it lacks its last {acknowledged - log.commits} "
                "write(s), so the newest unsaved edits were not recovered. As it was found, it "
                f"is kept as .editor/{database.set_aside(file, copy=True).name}."
            )
        elif log.commits < acknowledged:
            raise sqlite3.DatabaseError(f"it has none of its {acknowledged} writes")
        recorder = Recorder(log, session)
        recorder.recover()
        judge_interrupted_rename(recorder)
    except BaseException:
        log.close()
        raise
    return Recovered(session, recorder, notices)


def _has_wal(file: Path) -> bool:
    wal = Path(f"{file}-wal")
    return wal.exists() and wal.stat().st_size > 0


def _migrate(file: Path, wipes: WipePolicy) -> None:
    """Converts a log of format 1. The old file stays until one rename puts the new in its place."""
    if not file.exists():
        return
    new = file.with_suffix(".new")
    # Read-only, so that closing it doesn't fold in a -wal file that may have to be set aside.
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as old:
        if database.version_of(old) != 1:
            return
        database.remove(new)
        with closing(LogFile(new)) as log:
            recorder = Recorder(log, session := Session(wipes))
            read_format_1(old, session, recorder)
            recorder.stage()
            log.commit()
    forget_commits(new)
    forget_commits(file)
    # The old -wal file must be folded in first, or it would be taken for the new one's.
    with closing(sqlite3.connect(file)) as old:
        old.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    database.remove(file, keep_main=True)
    os.replace(new, file)
