"""History's entries, and the steps that move a document or a proposal.

The recovery log stores these, so a change to one is a new format of the log.
"""

import time

import msgspec

from editor_backend.session.packing import Packed


class AcceptedProposal(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an accept remembers of its proposal, so that undoing it can bring that back."""

    id: int
    name: str
    description: str | None
    origin: "Origin"
    subject: int
    branch: str | None = None


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """Who made an edit, and when in ms. Edits coalesce only if their `gesture` is equal."""

    label: str
    source: str
    ts: int
    actor: str | None = None
    gesture: str | None = None
    accepted: AcceptedProposal | None = None

    @classmethod
    def now(
        cls, label: str, source: str, actor: str | None = None, gesture: str | None = None
    ) -> "Origin":
        return cls(label, source, time.time_ns() // 1_000_000, actor, gesture)

    @classmethod
    def from_disk(cls, label: str = "Change on disk") -> "Origin":
        """The origin of what another program did to a file."""
        return cls.now(label, "disk")

    @property
    def author(self) -> str:
        return f"{self.source} {self.actor!r}" if self.actor else self.source

    @property
    def is_outside_change(self) -> bool:
        return self.source == "disk"


class Entry(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One step of undo.

    `id` is the revision that it made. `stamp` is the revision at which it was last made, undone or
    redone.
    """

    id: int
    stamp: int
    origin: Origin
    summary: str
    size: int
    # It followed an edit in another document, whose history has ended since.
    is_left_over: bool = False

    @property
    def is_undoable(self) -> bool:
        """Whether undo may take it. Undo skips the others, which can still be reverted."""
        return not (self.origin.is_outside_change or self.is_left_over)


class DocumentEntry(Entry, frozen=True):
    """An entry in a document's history.

    `other_side` is the patch that undoes it, or once it is undone, the patch that redoes it.

    An edit that `spans` documents has an entry in each, under one id. The first is the document
    that was edited, and the others followed it.
    """

    other_side: Packed
    may_be_empty: bool = False
    spans: tuple[int, ...] = ()


class Pairs(msgspec.Struct, frozen=True, array_like=True):
    """What a proposal holds for some keys of a document. An equal pair means that it holds none."""

    document: int
    base: Packed
    proposed: Packed


class ProposalEntry(Entry, frozen=True):
    """An entry in a proposal's history. `other_side` is the pairs that an undo or redo swaps in."""

    other_side: list[Pairs]


class Edited(msgspec.Struct, frozen=True, tag="edited", omit_defaults=True):
    """An edit of a document."""

    revision: int
    patch: Packed
    origin: Origin
    summary: str
    spans: tuple[int, ...] = ()


class Proposed(msgspec.Struct, frozen=True, tag="proposed"):
    """An edit in a proposal."""

    revision: int
    pairs: list[Pairs]
    origin: Origin
    summary: str


class Stepped(msgspec.Struct, frozen=True, tag="stepped", omit_defaults=True):
    """An undo or a redo. Only logs of format 2 have a `patch`: what a renderer said it did."""

    revision: int
    redo: bool = False
    patch: Packed | None = None
    author: str | None = None
    spans: tuple[int, ...] | None = None


class Saved(msgspec.Struct, frozen=True, tag="saved", omit_defaults=True):
    """A save. If it wrote only some of the unsaved work, `part` is what it did to the file."""

    part: Packed | None = None


class Selected(msgspec.Struct, frozen=True, tag="selected"):
    """A change of the selection."""

    keys: list[int]


Step = Edited | Proposed | Stepped | Saved | Selected


class Recoverable:
    """A document or a proposal, as the recovery log sees it.

    The log has yet to take the `unlogged` steps or, if `needs_snapshot`, the whole state.
    """

    def __init__(self, number: int) -> None:
        self.id = number
        self.revision = number
        self.unlogged: list[Step] = []
        self.needs_snapshot = True
