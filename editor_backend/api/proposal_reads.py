"""What a proposal would change and what is in its way, worked out without stalling anyone."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TypeVar

from editor_backend.api.reviewing import missing_file_conflict
from editor_backend.contract.base import Json
from editor_backend.formats.defaults import defaults_for
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.laws_since import laws_since
from editor_backend.session.multi_document import CherryPick
from editor_backend.session.picking import Change, pick
from editor_backend.session.proposal import Proposal
from editor_backend.workspace.workspace import Workspace

Changes = dict[Document, Change]
T = TypeVar("T")

# Fewer changes than this take a few milliseconds. A thread would cost more: it needs snapshots,
# and an edit that comes meanwhile has to copy the scene's indexes.
_WORTH_A_THREAD = 100


def is_large(changes: Changes) -> bool:
    return sum(len(change.wanted.entities) for change in changes.values()) >= _WORTH_A_THREAD


async def run_work(work: Callable[[], T], *, in_thread: bool) -> T:
    return await asyncio.to_thread(work) if in_thread else work()


def snapshots(scenes: dict[Document, Scene], *, for_thread: bool) -> dict[Document, Scene]:
    return {d: scene.snapshot() for d, scene in scenes.items()} if for_thread else scenes


class ProposalAsOfNow:
    """A proposal and its documents. If it is `large`, a thread may read it while edits go on."""

    def __init__(
        self,
        workspace: Workspace,
        proposal: Proposal,
        also: Iterable[Document] = (),
        *,
        for_thread: bool = False,
    ) -> None:
        self.revision, self._since = proposal.revision, proposal.id
        self._changes = {o.document: _copied(o.change) for o in proposal.changing()}
        self._missing = [document for document in self._changes if document.missing]
        self.large = for_thread or is_large(self._changes)
        scenes = {document: document.scene for document in (*self._changes, *also)}
        self.scenes = snapshots(scenes, for_thread=self.large)
        self._library = workspace.libraries.contents().library
        self.proposed_library = workspace.libraries.contents(proposal).library

    def differences(self) -> Changes:
        """From each document as it is, to what the proposal shows."""
        found = {}
        for document, change in self._changes.items():
            scene, defaults = self.scenes[document], defaults_for(document.kind)
            laws = laws_since(document, self._since, self._library, insists=False)
            patch = pick(scene, change, overwrite=True, defaults=defaults, laws=laws).patch
            before = {key: scene.entities.get(key) for key in patch.entities}
            header = None if patch.header is None else scene.header
            found[document] = Change(Patch(before, header), patch)
        return found

    def conflicts(self, most: int) -> tuple[list[Json], int]:
        """The first rows that an accept would be refused with, and how many there are in all."""
        rows = [missing_file_conflict(document) for document in self._missing]
        present = [document for document in self._changes if document not in self._missing]
        picking = CherryPick(self._changes, self.scenes, self._library, since=self._since)
        picks = picking.take(dict.fromkeys(present))
        total = len(rows) + sum(len(picked.conflicts) for picked in picks.values())
        for document, picked in picks.items():
            path = {"path": document.path}
            rows += (c.describe_pick(self.scenes[document]) | path for c in picked.conflicts[:most])
        return rows[:most], total


def _copied(change: Change) -> Change:
    return Change(*(Patch(dict(side.entities), side.header) for side in change))
