"""Works out what an undo or a redo would do to each document that its entry changed."""

from typing import NamedTuple

from editor_backend.errors import Refusal
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.reordering import Reordered, moved_to_top
from editor_backend.session.session import Session
from editor_backend.session.steps import DocumentEntry


class UndoPlan(NamedTuple):
    """What an undo or a redo would do.

    `entries` has the entry's part in each document, and `patches` what to apply there. `reordered`
    is for the documents in which later entries lie on top of it.
    """

    redo: bool
    entries: dict[Document, DocumentEntry]
    patches: dict[Document, Patch]
    reordered: dict[Document, Reordered]
    warnings: list[str]

    def reorder(self) -> None:
        """Puts the entry on top of each history, which changes no content."""
        for document, reordered in self.reordered.items():
            document.history.reorder(reordered.entries)
            document.needs_snapshot = True


def plan_undo(session: Session, document: Document, entry: DocumentEntry, redo: bool) -> UndoPlan:
    """Works out an undo or a redo of the entry. It changes nothing."""
    plan = UndoPlan(redo, _parts(session, document, entry, redo), {}, {}, [])
    if len(plan.entries) < len(entry.spans):
        plan.warnings.append(
            "Its part in a document that was closed or replaced since stays as it is."
        )
    for owner, part in plan.entries.items():
        if part is owner.history.stack(redo)[-1]:
            plan.patches[owner] = owner.next_step(redo)
            continue
        reordered = plan.reordered[owner] = moved_to_top(owner, part)
        plan.patches[owner] = reordered.patch
        if reordered.kept:
            plan.warnings.append(
                f"{owner.name} has changed since in {reordered.kept} place(s) that the edit "
                "touched. Those keep their later values."
            )
    return plan


def _parts(
    session: Session, document: Document, entry: DocumentEntry, redo: bool
) -> dict[Document, DocumentEntry]:
    """The entry's part in each document that still has it. Refuses a redo that would lack one."""
    parts = {}
    for number in entry.spans or [document.id]:
        owner = session.documents.get(number)
        stack = owner.history.stack(redo) if owner else []
        part = next((other for other in reversed(stack) if other.id == entry.id), None)
        if owner and part:
            parts[owner] = part
        # Redoing only one part could drop a value that the other was to take over.
        if redo and not (part and part is stack[-1]):
            where = owner.name if owner else "a document that is closed now"
            advice = "Redo there first." if part else "Make the edit anew."
            raise Refusal(
                "merge_conflict",
                f"{entry.origin.label!r} also changed {where}, which has moved on since. {advice}",
                conflicts=[],
            )
    return parts
