"""A named set of changes that isn't in its documents yet."""

from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.history import History
from editor_backend.session.overlay import Overlay
from editor_backend.session.packing import pack, unpack
from editor_backend.session.picking import Change
from editor_backend.session.steps import (
    AcceptedProposal,
    Origin,
    Pairs,
    ProposalEntry,
    Proposed,
    Recoverable,
    Step,
    Stepped,
)


def packed_pairs(document: Document, change: Change) -> Pairs:
    return Pairs(document.id, pack(change.base), pack(change.wanted, change.base))


def unpacked_pairs(pairs: Pairs) -> Change:
    base = unpack(pairs.base)
    return Change(base, unpack(pairs.proposed, base))


class Proposal(Recoverable):
    """A named set of changes with its own history. It has an overlay for each document.

    `subject` is the document that its calls mean unless they name another.
    """

    def __init__(
        self,
        number: int,
        name: str,
        description: str | None,
        origin: Origin,
        subject: Document,
        branch: str | None = None,
    ) -> None:
        super().__init__(number)
        self.name = name
        self.description = description
        self.origin = origin
        self.subject = subject
        # The git branch on which it was made.
        self.branch = branch
        self.overlays = {subject.id: Overlay(subject, number)}
        self.history = History[ProposalEntry]()
        # The revision at which it was rejected.
        self.rejected: int | None = None

    def overlay(self, document: Document) -> Overlay:
        """Its overlay on a document, which is made on first use."""
        if document.id not in self.overlays:
            self.overlays[document.id] = Overlay(document, self.id)
            self.needs_snapshot = True
        return self.overlays[document.id]

    def scene_of(self, document: Document) -> Scene:
        """A document's content with this proposal on top."""
        overlay = self.overlays.get(document.id)
        return overlay.scene if overlay else document.scene

    def changing(self) -> list[Overlay]:
        """The overlays that hold a change, with that of its subject first."""
        found = (overlay for overlay in self.overlays.values() if overlay.change.wanted)
        return sorted(found, key=lambda overlay: overlay.document is not self.subject)

    def new_files(self) -> dict[Document, Json]:
        """The prefabs and assets that it makes, with their headers."""
        blank = (overlay for overlay in self.overlays.values() if overlay.document.is_blank)
        return {o.document: o.scene.header for o in blank if "id" in o.scene.header}

    def new_file(self, path: str) -> Document | None:
        """Inside the proposal the path means this one, even if another file has taken it since."""
        return next((document for document in self.new_files() if document.path == path), None)

    def edit(
        self, revision: int, patches: dict[Document, Patch], origin: Origin, summary: str
    ) -> int:
        """Makes one undo entry, and returns how many old ones had to go for its size."""
        changes = {doc.id: self.overlay(doc).edit(patch) for doc, patch in patches.items()}
        return self._enter(revision, changes, origin, summary, layered=True)

    def _enter(
        self, revision: int, changes: dict[int, Change], origin: Origin, summary: str, layered: bool
    ) -> int:
        """Stores the changes in their overlays as one undo entry. Returns what `edit` does."""
        self.unlogged.append(Proposed(revision, self._packed(changes), origin, summary))
        former = {n: self.overlays[n].swap(pairs, layered=layered) for n, pairs in changes.items()}
        earlier = self.history.continued_by(origin)
        if earlier and [pairs.document for pairs in earlier.other_side] != list(former):
            earlier = None
        for pairs in earlier.other_side if earlier else ():
            first = unpacked_pairs(pairs)
            first.base.absorb(former[pairs.document].base)
            first.wanted.absorb(former[pairs.document].wanted)
            former[pairs.document] = first
        self.revision, packed = revision, self._packed(former)
        number = earlier.id if earlier else revision
        entry = ProposalEntry(
            packed, id=number, stamp=revision, origin=origin, summary=summary, size=_size(packed)
        )
        return self.history.push(entry)

    def step(self, revision: int, redo: bool) -> None:
        """Undoes or redoes the proposal's top entry."""
        self.unlogged.append(Stepped(revision, redo))
        entry = self.history.stack(redo)[-1]
        packed = self._packed(
            {
                p.document: self.overlays[p.document].swap(unpacked_pairs(p))
                for p in entry.other_side
            }
        )
        self.revision = revision
        self.history.swap(
            redo, replace(entry, stamp=revision, other_side=packed, size=_size(packed))
        )

    def drop_accepted(self, revision: int, taken: dict[Document, set[int]]) -> int:
        """Drops the keys that were accepted, and returns how many changes remain."""
        for document, keys in taken.items():
            self.overlays[document.id].forget(keys)
        self.end_history(revision)
        return sum(len(overlay.change.keys) for overlay in self.overlays.values())

    def end_history(self, revision: int) -> None:
        """Clears its history, after a change from outside that its edits can't be undone past."""
        self.history = History()
        self.revision = revision
        self.needs_snapshot = True

    def as_accepted(self) -> AcceptedProposal:
        described = self.id, self.name, self.description, self.origin
        return AcceptedProposal(*described, self.subject.id, self.branch)

    def _packed(self, changes: dict[int, Change]) -> list[Pairs]:
        return [packed_pairs(self.overlays[n].document, change) for n, change in changes.items()]

    def replay(self, step: Step) -> None:
        """Repeats a step from the recovery log."""
        if isinstance(step, Proposed):
            changes = {pairs.document: unpacked_pairs(pairs) for pairs in step.pairs}
            self._enter(step.revision, changes, step.origin, step.summary, layered=False)
        elif isinstance(step, Stepped):
            self.step(step.revision, step.redo)


def _size(packed: list[Pairs]) -> int:
    return sum(pairs.base.size + pairs.proposed.size for pairs in packed)
