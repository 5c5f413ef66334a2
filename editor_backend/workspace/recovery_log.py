"""Gets each change into the recovery log before anyone is told of it, or says why it can't."""

import asyncio
import logging
import sqlite3
from contextlib import suppress

from editor_backend import memory
from editor_backend.errors import Refusal, coded
from editor_backend.session.session import Session
from editor_backend.store.database import advice_for
from editor_backend.store.project_lock import ProjectLock
from editor_backend.store.recovery.recorder import Recorder

logger = logging.getLogger(__name__)
RETRY_SECONDS = 0.5
_WORTH_TRIMMING = 16 << 20
_FAILURES = (sqlite3.Error, OSError, Refusal)


class RecoveryLog:
    """Writes the session's changes to `.editor/recovery.db`.

    A failed write fails no call. It is kept in `error` for replies to warn of, and tried again.
    """

    def __init__(self, project_lock: ProjectLock, recorder: Recorder, session: Session) -> None:
        self.recorder = recorder
        self._project_lock = project_lock
        self._session = session
        self.error: str | None = None

    def locate(self) -> None:
        """Finds the project again if its folder was renamed.

        Call it before using a project's path.
        """
        if not self.recorder.log.is_in_place:
            self.commit()

    @property
    def warnings(self) -> list[str]:
        return [self.error] if self.error else []

    def commit(self, *, thorough: bool = False) -> None:
        """Writes all that is new to the log, as one. `Workspace.transaction` ends with this."""
        log = self.recorder.log
        written = self.recorder.stage()
        try:
            self._project_lock.keep(log, thorough=thorough)
            if log.is_behind:
                log.commit()
            self.error = None
        except _FAILURES as error:
            advice = "" if isinstance(error, Refusal) else f" {advice_for(error)}, or save."
            was_sound = self.error is None
            self.error = coded(
                "no_recovery_log",
                f"The recovery log can't be written ({error}). Until it can, a crash would lose "
                f"unsaved edits and forget requestIds.{advice}",
                cause=str(error),
                advice=advice.strip(),
            )
            if was_sound:
                logger.warning("%s", self.error)
        if written > _WORTH_TRIMMING:
            memory.trim()

    async def keep_trying(self) -> None:
        """Runs in the background: retries a failed write, and restores a deleted `.editor/`."""
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            if self.error or not self._project_lock.is_whole(self.recorder.log):
                self.commit(thorough=True)
                for observer in self._session.observers:
                    observer.updated()

    def close(self) -> None:
        """Writes the log a last time, noting whether any work is unsaved."""
        self.recorder.at_rest = not any(d.dirty for d in self._session.documents.values())
        self._session.observers.clear()
        self.commit()
        with suppress(sqlite3.Error):
            self.recorder.log.close()

    def at_risk(self) -> str | None:
        """The work that is in neither the log nor a file, in words."""
        if self.error is None:
            return None
        session = self._session
        names = [document.name for document in session.documents.values() if document.dirty]
        names += [f"the proposal {proposal.name!r}" for proposal in session.listed_proposals()]
        return f"the latest unsaved edits of {', '.join(names[:20])}" if names else None
