"""The undo and redo stacks, bounded in entries and in bytes."""

from typing import Generic, TypeVar

from editor_backend.session.steps import Entry, Origin

MAX_ENTRIES = 1000
MAX_BYTES = 64 << 20
COALESCE_MS = 1000

E = TypeVar("E", bound=Entry)


class History(Generic[E]):
    """The undo and redo stacks of one document or proposal.

    `edited_at` is the revision of the last edit. `dropped` counts the entries cut off by the
    limits.
    """

    def __init__(
        self,
        undo: list[E] | None = None,
        redo: list[E] | None = None,
        edited_at: int = 0,
        dropped: int = 0,
    ) -> None:
        self.undo = undo or []
        self.redo = redo or []
        self.edited_at = edited_at
        self.dropped = dropped
        self._bytes = sum(entry.size for entry in self.entries())

    def __bool__(self) -> bool:
        return bool(self.undo or self.redo)

    def entries(self) -> list[E]:
        """The entries of both stacks, oldest first."""
        return [*self.undo, *reversed(self.redo)]

    def stack(self, redo: bool) -> list[E]:
        return self.redo if redo else self.undo

    def next(self, redo: bool) -> E | None:
        """The entry that an undo or a redo would take."""
        stack = reversed(self.stack(redo))
        return next((entry for entry in stack if redo or entry.is_undoable), None)

    def continued_by(self, later: Origin) -> E | None:
        """The last entry, if this edit continues its gesture and so is to be merged into it."""
        if later.gesture is None or self.redo or not self.undo:
            return None
        last = self.undo[-1].origin
        same_hand = (last.gesture, last.author) == (later.gesture, later.author)
        return self.undo[-1] if same_hand and 0 <= later.ts - last.ts <= COALESCE_MS else None

    def push(self, entry: E) -> int:
        """Adds an entry and clears the redo stack.

        Returns how many old entries were dropped for its size. The newest always stays.
        """
        if self.undo and self.undo[-1].id == entry.id:
            self._bytes -= self.undo.pop().size
        self._bytes += entry.size - sum(undone.size for undone in self.redo)
        self.redo.clear()
        self.undo.append(entry)
        if not entry.origin.is_outside_change:  # which ends no other document's redo
            self.edited_at = entry.stamp
        if len(self.undo) > MAX_ENTRIES:
            self._drop_oldest()
        before = self.dropped
        while self._bytes > MAX_BYTES and len(self.undo) > 1:
            self._drop_oldest()
        return self.dropped - before

    def swap(self, redo: bool, turned: E) -> None:
        """Moves the top entry of one stack to the other, as `turned`."""
        self._bytes += turned.size - self.stack(redo).pop().size
        self.stack(not redo).append(turned)

    def reorder(self, newest: list[E]) -> None:
        """Puts these entries in the place of as many at the top of the undo stack."""
        self.undo[-len(newest) :] = newest
        self._bytes = sum(entry.size for entry in self.entries())

    def _drop_oldest(self) -> None:
        self._bytes -= self.undo.pop(0).size
        self.dropped += 1
