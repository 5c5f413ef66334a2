"""Lets calls that arrive together share a save."""

import asyncio
from typing import NamedTuple

from editor_backend.errors import Refusal
from editor_backend.session.document import Document
from editor_backend.session.own_work import OwnWork
from editor_backend.workspace.saving import SaveResult, save
from editor_backend.workspace.workspace import Workspace

SaveOutcome = SaveResult | Refusal


class _DueSave(NamedTuple):
    """One document's next save. `wanted` has each caller's own work, or None for everything."""

    wanted: list[OwnWork | None]
    outcome: "asyncio.Future[SaveOutcome]"


class SaveQueue:
    """The saves that calls have asked for.

    A save queues behind the calls that already wait for their turn, so those share it.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._due: dict[Document, _DueSave] = {}

    def __contains__(self, document: Document) -> bool:
        return document in self._due

    def request(self, document: Document, work: OwnWork | None) -> "asyncio.Future[SaveOutcome]":
        """Asks for a save of one caller's own work, or with None of everything."""
        if not self._due:
            self._workspace.tasks.spawn(self._drain_in_turn())
        if document not in self._due:
            self._due[document] = _DueSave([], asyncio.get_running_loop().create_future())
        self._due[document].wanted.append(work)
        return self._due[document].outcome

    async def _drain_in_turn(self) -> None:
        async with self._workspace.turn(beside_renderer=True):
            await self.drain()

    async def drain(self) -> None:
        """Makes the saves that are due. The caller has the turn."""
        if not self._due:
            return
        due = self._due
        self._due = {}
        outcomes: dict[Document, SaveOutcome] = {}
        try:
            with self._workspace.transaction():
                for document, (wanted, _) in due.items():
                    only = None if None in wanted else list(filter(None, wanted))
                    try:
                        results = await save(self._workspace, document, only=only)
                    except Refusal as refusal:
                        outcomes.setdefault(document, refusal)
                    else:
                        # One that was written along with an earlier one keeps that result.
                        written = {d: o for d, o in outcomes.items() if _was_written(o)}
                        outcomes |= {**results, **written}
        finally:
            cut_short = Refusal("save_failed", "The save was cut short.")
            for document, (_, outcome) in due.items():
                if not outcome.done():
                    outcome.set_result(outcomes.get(document, cut_short))


def _was_written(outcome: SaveOutcome) -> bool:
    return isinstance(outcome, SaveResult) and outcome.version is not None
