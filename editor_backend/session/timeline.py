"""The histories of several documents, read as one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.steps import Entry


class OwnedEntry(NamedTuple):
    """An entry, with the document or the proposal whose history holds it."""

    entry: Any
    owner: Any
    undone: bool


class Timeline:
    """Reads several histories as one, so that undo takes the newest entry of any of them.

    A new edit in one ends the redo of all, as it would in a single history.
    """

    def __init__(self, owners: Sequence[Document | Proposal]) -> None:
        self._owners = owners
        self._edited_at = max((owner.history.edited_at for owner in owners), default=0)

    def _stack(self, owner: Document | Proposal, redo: bool) -> Sequence[Entry]:
        """An owner's undo or redo entries, without the redos that a later edit has ended."""
        stack: Sequence[Entry] = owner.history.stack(redo)
        return [entry for entry in stack if entry.stamp > self._edited_at] if redo else stack

    def next(self, redo: bool) -> OwnedEntry | None:
        """The entry that an undo or a redo would take."""
        tops = [OwnedEntry(e, o, redo) for o in self._owners if (e := o.history.next(redo))]
        top = max(tops, key=lambda placed: placed.entry.stamp, default=None)
        return top if top and (not redo or top.entry.stamp > self._edited_at) else None

    def entries(self) -> list[OwnedEntry]:
        """All entries, newest first. One that spans documents is there once."""
        found = {
            entry.id: OwnedEntry(entry, owner, undone)
            for owner in reversed(self._owners)
            for undone in (False, True)
            for entry in self._stack(owner, undone)
        }
        return [found[number] for number in sorted(found, reverse=True)]

    @property
    def dropped(self) -> int:
        return sum(owner.history.dropped for owner in self._owners)

    def summary(self) -> Json:
        """What undo and redo would do, as `editor-state` gives it."""
        undo, redo = self.next(False), self.next(True)
        done = (entry for owner in self._owners for entry in owner.history.undo)
        return {
            "canUndo": undo is not None,
            "canRedo": redo is not None,
            "undoLabel": undo.entry.origin.label if undo else None,
            "redoLabel": redo.entry.origin.label if redo else None,
            # An entry that changed several documents is in the history of each, and counts once.
            "undoDepth": len({e.id for e in done if e.is_undoable}),
            "redoDepth": len({e.id for owner in self._owners for e in self._stack(owner, True)}),
            "dropped": self.dropped,
        }
