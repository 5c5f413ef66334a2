"""Keeps proposals with their document's `id` when another file takes its place or its path."""

from msgspec.structs import replace

from editor_backend.scene.entity import Entity, same_data
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.picking import Change
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Session


def leave_proposals_behind(session: Session, document: Document) -> Document | None:
    """Moves a document's proposals to a copy of it, and returns that copy.

    Call it before the document becomes another file.
    """
    if not (proposals := session.proposals_on(document)):
        return None
    copy = session.new_document(document.path, document.file)
    copy.scene.reserve(document.scene.next_key, document.scene.next_rank)
    copy.same_id_files = document.same_id_files
    session.add(copy, opened=False)
    for proposal in proposals:
        _move(proposal, document, copy, proposal.overlays[document.id].change)
        for stack in (proposal.history.undo, proposal.history.redo):
            for at, entry in enumerate(stack):
                parts = [
                    replace(pairs, document=copy.id) if pairs.document == document.id else pairs
                    for pairs in entry.other_side
                ]
                stack[at] = replace(entry, other_side=parts)
    return copy


def hand_proposals_over(session: Session, old: Document, new: Document) -> None:
    """Moves the proposals to the document that has the id now, whose entities have other keys."""
    for proposal in session.proposals_on(old):
        _move(proposal, old, new, _rekeyed(proposal.overlays[old.id].change, new.scene))
        proposal.end_history(session.tick())


def _move(proposal: Proposal, old: Document, new: Document, change: Change) -> None:
    del proposal.overlays[old.id]
    proposal.overlay(new).swap(change)
    if proposal.subject is old:
        proposal.subject = new
    proposal.needs_snapshot = True


def _rekeyed(change: Change, scene: Scene) -> Change:
    """The same change, under the keys that its entities have in another scene."""
    moved = Change(Patch(header=change.base.header), Patch(header=change.wanted.header))
    for old_key, base in change.base.entities.items():
        found = base and _counterpart(base, scene)
        if found and found.key not in moved.base.entities:
            key, rank = found.key, found.rank
        else:
            key, rank = scene.next_key, scene.next_rank
            scene.reserve(key + 1, rank + 1)
        for side, original in zip(moved, change, strict=True):
            if old_key in original.entities:
                entity = original.entities[old_key]
                side.entities[key] = entity and entity.placed(key, rank)
    return moved


def _counterpart(entity: Entity, scene: Scene) -> Entity | None:
    """The same entity in another scene: by GUID or id, or else by name and content."""
    if link := entity.guid or entity.stored_id:
        return scene.linked(link)
    namesakes = scene.ordered(scene.by_name[entity.name])
    return next((other for other in namesakes if same_data(other, entity)), None)
