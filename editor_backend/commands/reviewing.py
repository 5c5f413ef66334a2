"""Picking changes: reverting an entry of history, and the life of a proposal."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from editor_backend.commands.command import Done
from editor_backend.commands.prefabs import warn_of_fallout
from editor_backend.commands.routes import HistoryRoute, LiveRoute, Patches, Route
from editor_backend.commands.undoing import not_your_edit
from editor_backend.contract import review
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.scene.actions import Performed
from editor_backend.scene.editing.draft import MAX_WARNINGS
from editor_backend.scene.reading.validate import new_faults
from editor_backend.scene.view import View
from editor_backend.session.document import Document
from editor_backend.session.picking import Change
from editor_backend.session.picking_together import Picking, Picks, library_after
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Session
from editor_backend.session.timeline import Placed
from editor_backend.workspace.outside import take_in_all

_LISTED_CLASHES = 1000


def chosen_keys(
    changes: Mapping[Document, Change], names: list[str] | None
) -> dict[Document, set[int] | None]:
    """A name is an entity's GUID or watch key, or a document's path for all of its changes."""
    if names is None:
        return dict.fromkeys(changes)
    known: dict[str, list[tuple[Document, list[int]]]] = {}
    for document, change in changes.items():
        for spelling in (document.name, document.name[1:]):
            known[spelling] = [(document, change.keys)]
        for key in change.wanted.entities:
            sides = filter(None, (change.base.entities[key], change.wanted.entities[key]))
            for name in {f"#{key}", *(entity.guid for entity in sides if entity.guid)}:
                known.setdefault(name, []).append((document, [key]))
    chosen: dict[Document, set[int]] = {}
    for name in names:
        if name not in known:
            raise Refusal(
                "entity_not_found", f"Nothing in these changes is {brief(name)}. diff lists them."
            )
        for document, keys in known[name]:
            chosen.setdefault(document, set()).update(keys)
    return {document: chosen[document] for document in changes if document in chosen}


class _Picks(NamedTuple):
    picked: Picks
    fields: Json

    @property
    def patches(self) -> Patches:
        return {document: one.patch for document, one in self.picked.items()}


async def _pick(
    route: Route, changes: Mapping[Document, Change], params: review.Picking, *, reverting: bool
) -> _Picks:
    overwrite = params.onConflict == "overwrite"
    scenes = {document: route.scene_of(document) for document in changes}
    picking = Picking(changes, scenes, route.library, overwrite, guard_references=reverting)
    picked = picking.take(chosen_keys(changes, params.entities))
    rows = [
        clash.describe(scenes[document], changes[document]) | {"path": document.path}
        for document, one in picked.items()
        for clash in one.clashes[:_LISTED_CLASHES]
    ]
    if rows and params.onConflict is None:
        first = rows[0]
        place = ".".join(filter(None, (first["trait"], first["field"])))
        raise Refusal(
            "merge_conflict",
            f"Other work is in the way in {len(rows)} place(s), listed in conflicts. The first is "
            f"{brief(first['name'] or first['path'])}{f', {place}' if place else ''}: "
            f"{first['reason']} Pass onConflict as skip to leave those, or as overwrite.",
            conflicts=rows,
        )
    if rows:
        verb = "overwritten where that was possible" if overwrite else "skipped"
        route.command.warnings.append(f"{len(rows)} conflicting place(s) were {verb}.")
    await _warn_of_faults(route, picked)
    changed = sum(len(Change(one.patch, one.patch).keys) for one in picked.values())
    return _Picks(picked, {"changed": changed, "overwritten" if overwrite else "skipped": rows})


async def _warn_of_faults(route: Route, picks: Picks) -> None:
    """Changes that merge cleanly may still not fit what was done since, or what is left out."""
    before, after = route.library, library_after(route.library, picks)
    assets = {file.guid for file in route.workspace.disk.catalog.files.values() if file.guid}
    for document, picked in picks.items():
        if document.is_asset:
            continue
        then, now = View(route.scene_of(document), before), View(picked.layer, after)
        faults = new_faults(then, now, picked.patch, assets)
        route.command.warnings += islice(faults, MAX_WARNINGS)
        own = picks[route.document].patch if route.document in picks else None
        await warn_of_fallout(route, document, picked.patch, own)


def find_entry(session: Session, number: int) -> list[Placed]:
    """One for each document that the entry changed."""
    found = [
        Placed(entry, document, undone)
        for document in session.live()
        for undone in (False, True)
        for entry in document.history.stack(undone)
        if entry.id == number
    ]
    if not found:
        advice = "history lists them."
        for proposal in session.listed_proposals():
            if any(entry.id == number for entry in proposal.history.entries()):
                advice = f"It is in the proposal {proposal.name!r}: use that one's diff, or undo."
        raise Refusal("not_found", f"No open document has the entry {number}. {advice}")
    return found


async def revert_edit(route: HistoryRoute, params: review.RevertEdit) -> Done:
    command, session = route.command, route.workspace.session
    await take_in_all(route.workspace, [half.owner for half in find_entry(session, params.entry)])
    halves = find_entry(session, params.entry)
    entry, documents = halves[0].entry, [half.owner for half in halves]
    if halves[0].undone:
        raise Refusal("invalid_request", f"The entry {entry.id} is undone already.")
    if route.proposal is None and not command.may_take_back(entry.origin, params.force):
        raise not_your_edit(command, session.timeline(documents[0]), halves[0], "revert")
    changes = {}
    for half in halves:
        before, after = half.owner.sides(half.entry)
        changes[half.owner] = Change(after, before)
    route.document = next((d for d in documents if not d.is_asset), route.document)
    picks = await _pick(route, changes, params, reverting=True)
    label = f"Revert {entry.origin.label}"
    performed = Performed(picks.fields, label, "!revert", {"reverted": entry.id})
    newest = all(half.owner.history.undo[-1] is half.entry for half in halves)
    if isinstance(route, LiveRoute) and newest and params.entities is None:
        # As an undo would, it may go back to a state that was stored empty.
        return route.commit(performed, picks.patches, permitted=entry.may_be_empty or None)
    return route.commit(performed, picks.patches)


async def propose(route: LiveRoute, params: review.Propose) -> Done:
    session = route.workspace.session
    session.check_name_free(params.name)
    origin = route.command.origin(params.name)
    proposal = Proposal(session.tick(), params.name, params.description, origin, route.document)
    session.proposals[proposal.id] = proposal
    return Done({"name": params.name})


async def accept_proposal(route: LiveRoute, params: review.AcceptProposal) -> Done:
    session = route.workspace.session
    proposal = session.proposal(params.name)
    await take_in_all(route.workspace, [overlay.document for overlay in proposal.changing()])
    changes = {overlay.document: overlay.change for overlay in proposal.changing()}
    route.document = proposal.subject
    picks = await _pick(route, changes, params, reverting=False)
    payload = {"proposal": proposal.name, "proposedBy": proposal.origin.actor}
    performed = Performed(picks.fields, f"Accept {proposal.name}", "!accept", payload)
    done = route.commit(performed, picks.patches or None)
    taken = {}
    for document, picked in picks.picked.items():
        skipped = {clash.key for clash in picked.clashes if params.onConflict == "skip"}
        taken[document] = picked.keys - skipped
    remaining = proposal.drop_accepted(session.tick(), taken)
    if not remaining:
        del session.proposals[proposal.id]
    done.fields.update(name=proposal.name, remaining=remaining)
    return done


async def reject_proposal(route: LiveRoute, params: review.NamedProposal) -> Done:
    session = route.workspace.session
    session.reject(session.proposal(params.name))
    return Done({"name": params.name})


async def restore_proposal(route: LiveRoute, params: review.NamedProposal) -> Done:
    session = route.workspace.session
    proposal = session.proposal(params.name, rejected=True)
    session.check_name_free(params.name)
    proposal.rejected, proposal.reshaped = None, True
    return Done({"name": params.name})
