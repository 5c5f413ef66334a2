"""The renderer's own undo: a stack of the patches that take each edit back."""

import time
from dataclasses import dataclass, field

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.scene.model import Patch, Scene

KEPT_ENTRIES = 1000
COALESCE_SECONDS = 1


@dataclass
class Entry:
    """`author` is the call's `source` and `actor`. `patch` leads to the edit's other side."""

    label: str
    author: tuple[str, str | None]
    gesture: str | None
    patch: Patch
    made: float = field(default_factory=time.monotonic)

    def continues(self, last: "Entry") -> bool:
        same_hand = (self.gesture, self.author) == (last.gesture, last.author)
        return bool(self.gesture) and same_hand and self.made - last.made <= COALESCE_SECONDS


def author_of(params: Json) -> tuple[str, str | None]:
    return params.get("source") or "agent", params.get("actor")


class History:
    def __init__(self) -> None:
        self._undo: list[Entry] = []
        self._redo: list[Entry] = []

    def push(self, entry: Entry) -> None:
        """Quick edits with one gesture, such as the steps of a drag, become one entry."""
        last = self._undo[-1] if self._undo and not self._redo else None
        if last and entry.continues(last):
            last.patch.absorb(entry.patch)
            last.made = entry.made
            return
        self._undo = [*self._undo[1 - KEPT_ENTRIES :], entry]
        self._redo.clear()

    def step(self, scene: Scene, redo: bool, params: Json) -> Entry | None:
        """Undoes or redoes an entry, whose `patch` then holds what the scene had before."""
        source, target = (self._redo, self._undo) if redo else (self._undo, self._redo)
        if not source:
            return None
        entry, caller = source[-1], author_of(params)
        if caller[0] == "agent" and caller != entry.author and not params.get("force"):
            raise Refusal("not_your_edit", f"{entry.label!r} is someone else's. Pass force:true.")
        entry.patch = scene.apply(entry.patch)
        target.append(source.pop())
        return entry

    def summary(self) -> Json:
        return {
            "canUndo": bool(self._undo),
            "canRedo": bool(self._redo),
            "undoLabel": self._undo[-1].label if self._undo else None,
            "redoLabel": self._redo[-1].label if self._redo else None,
        }
