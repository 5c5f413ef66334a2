"""Undoing an accept proposes its changes again, and redoing it takes them again."""

from editor_backend.jsontext.values import same
from editor_backend.scene.building_rules.fitted import fitted_if_applied
from editor_backend.scene.entity import same_entity
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document
from editor_backend.session.overlay import Overlay
from editor_backend.session.picking import Change
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Session
from editor_backend.session.steps import AcceptedProposal, Origin

# For each document: what some keys were before the undo or redo, and what they are now.
Steps = dict[Document, Change]


def take_step(
    session: Session, patches: dict[Document, Patch], redo: bool, origin: Origin, route: str
) -> Proposal | None:
    """Undoes or redoes the documents' top entry. Returns the proposal that has come back."""
    accepted = next(iter(patches)).history.stack(redo)[-1].origin.accepted
    inverses = session.step(patches, redo, origin, route)
    steps = {document: Change(inverses[document], patch) for document, patch in patches.items()}
    if accepted and redo:
        _take_again(session, accepted, steps, origin)
    elif accepted and any(patches.values()):
        proposal = _propose_again(session, accepted, steps)
        session.decide(proposal, "proposed again", origin)
        return proposal
    return None


def _propose_again(session: Session, accepted: AcceptedProposal, steps: Steps) -> Proposal:
    """Proposes the undone changes again, in what is left of their proposal or in a new one."""
    proposal = _still_open(session, accepted)
    if proposal is None:
        number = session.tick() if accepted.id in session.proposals else accepted.id
        subject = session.documents.get(accepted.subject) or next(iter(steps))
        name = session.free_proposal_name(accepted.name)
        described = name, accepted.description, accepted.origin
        proposal = session.proposals[number] = Proposal(
            number, *described, subject, accepted.branch
        )
    for document, step in steps.items():
        _rebase(proposal.overlay(document), step, adding=True)
    proposal.end_history(session.tick())
    return proposal


def _take_again(session: Session, accepted: AcceptedProposal, steps: Steps, by: Origin) -> None:
    """Takes redone changes out of their proposal. What was edited in it since stays proposed."""
    if (proposal := _still_open(session, accepted)) is None:
        return
    for document, step in steps.items():
        if document.id in proposal.overlays:
            _rebase(proposal.overlays[document.id], step, adding=False)
    proposal.end_history(session.tick())
    if not proposal.changing():
        del session.proposals[proposal.id]
    session.decide(proposal, "partly accepted" if proposal.changing() else "accepted", by)


def _still_open(session: Session, accepted: AcceptedProposal) -> Proposal | None:
    """The accepted proposal, if it is open.

    It goes by its origin, as its name and id can change.
    """
    return next((p for p in session.listed_proposals() if p.origin == accepted.origin), None)


def _rebase(overlay: Overlay, step: Change, *, adding: bool) -> None:
    """Moves the base of an overlay's changes from before an undo or redo to after it.

    With `adding`, the keys that the overlay lacks are proposed as they were before the step.
    """
    (base, wanted), (before, after) = overlay.change, step
    pairs = Change(Patch(), Patch())
    for key, now in after.entities.items():
        if key not in wanted.entities and adding:
            pairs.base.entities[key], pairs.wanted.entities[key] = now, before.entities[key]
        elif key in wanted.entities and same_entity(base.entities[key], before.entities[key]):
            pairs.base.entities[key], pairs.wanted.entities[key] = now, wanted.entities[key]
    if after.header is not None:
        if wanted.header is None and adding:
            pairs.base.header = after.header
            pairs.wanted.header = before.header
        elif wanted.header is not None and same(base.header, before.header):
            pairs.base.header = after.header
            pairs.wanted.header = wanted.header
    if adding:
        fitted = fitted_if_applied(overlay.document.scene, pairs.wanted).entities
        pairs.base.entities |= {key: fitted[key] for key in fitted.keys() - wanted.entities.keys()}
    overlay.swap(pairs)
