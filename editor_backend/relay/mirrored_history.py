"""Knows which undo entries a renderer has too, and so who is to undo the next one."""

from editor_backend.contract.base import Json
from editor_backend.session.document import Document
from editor_backend.session.timeline import OwnedEntry


class MirroredHistory:
    """Tracks which undo entries the renderer has too.

    The daemon keeps an entry for every edit. The renderer has those since its last reload.
    """

    def __init__(self) -> None:
        self.shared_entries: set[int] = set()
        # Whether it has steps that the daemon's entries don't match, so only it can undo.
        self.diverged = False
        # What it last said of its own history.
        self.summary: Json = {}

    def note_own_change(self, document: Document) -> None:
        """Notes that the renderer can undo its newest edit, unless that spans documents."""
        newest = document.history.undo[-1] if document.history.undo else None
        if newest and newest.stamp == document.revision and not newest.spans:
            self.shared_entries.add(newest.id)

    def is_for_renderer(self, document: Document, top: OwnedEntry | None) -> bool:
        """Whether the renderer is to do an undo or a redo.

        `top` is the entry that the daemon would take.
        """
        if top is None:
            return self.diverged or not document.history
        return top.owner is document and (self.diverged or top.entry.id in self.shared_entries)
