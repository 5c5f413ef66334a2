"""The undo and redo stacks."""

import heapq
from dataclasses import dataclass

from editor_backend.scene.model import Patch
from editor_backend.session.steps import Origin

DEPTH = 1000
COALESCE_MS = 1000


@dataclass(slots=True)
class Entry:
    """Holds whatever leads to the other side of the edit, and swaps it at each undo or redo.

    That is a `patch` and the scene's `state`, or an `asset` and its `text`.
    """

    origin: Origin
    patch: Patch | None = None
    state: int = 0
    asset: str | None = None
    text: str = ""


class History:
    def __init__(self) -> None:
        self.undo: list[Entry] = []
        self.redo: list[Entry] = []

    def push(self, entry: Entry) -> None:
        """The one place where entries are made. A whole transaction arrives as one."""
        top = self.undo[-1] if self.undo and not self.redo else None
        self.redo.clear()
        if top and top.asset == entry.asset and _continues(top.origin, entry.origin):
            top.origin = entry.origin
            if top.patch is not None and entry.patch is not None:
                top.patch.absorb(entry.patch)
        else:
            self.undo.append(entry)
            del self.undo[:-DEPTH]

    def extract(self, asset: str | None) -> "History":
        """Takes out the entries of one asset, or with None those of the scene."""
        taken = History()
        for mine, theirs in ((self.undo, taken.undo), (self.redo, taken.redo)):
            theirs += [entry for entry in mine if entry.asset == asset]
            mine[:] = [entry for entry in mine if entry.asset != asset]
        return taken

    def insert(self, other: "History") -> None:
        """Takes back extracted entries, each at its place in time."""
        self.undo = list(heapq.merge(self.undo, other.undo, key=_time))[-DEPTH:]
        self.redo = list(heapq.merge(self.redo, other.redo, key=_time, reverse=True))

    def summary(self) -> dict[str, object]:
        return {
            "canUndo": bool(self.undo),
            "canRedo": bool(self.redo),
            "undoLabel": self.undo[-1].origin.label if self.undo else None,
            "redoLabel": self.redo[-1].origin.label if self.redo else None,
            "undoDepth": len(self.undo),
            "redoDepth": len(self.redo),
        }


def _time(entry: Entry) -> int:
    return entry.origin.ts


def _continues(earlier: Origin, later: Origin) -> bool:
    return (
        later.gesture is not None
        and (earlier.gesture, earlier.source, earlier.actor)
        == (later.gesture, later.source, later.actor)
        and 0 <= later.ts - earlier.ts <= COALESCE_MS
    )
