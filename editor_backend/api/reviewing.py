"""Picking changes: reverting an entry of history, and the life of a proposal."""

import asyncio
from collections.abc import Mapping
from itertools import chain, islice
from typing import NamedTuple

from editor_backend.api.undoing import file_to_undo_in, not_your_edit
from editor_backend.contract import results as r
from editor_backend.contract import review
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import (
    CHANGES_NO_DOCUMENT,
    action,
    destructive,
    edits,
    on_document,
)
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.consequences import with_consequences
from editor_backend.dispatch.file_route import FileRoute
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.dispatch.routes import Patches, Route
from editor_backend.errors import Refusal, brief, coded, listed_by
from editor_backend.scene.drafting.draft import MAX_WARNINGS
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.validation import new_faults
from editor_backend.scene.view import View
from editor_backend.session.discussions import Verdict
from editor_backend.session.document import Document
from editor_backend.session.multi_document import CherryPick, Picks, library_after
from editor_backend.session.picking import Change
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Session
from editor_backend.session.taking_back import taking_back
from editor_backend.session.timeline import OwnedEntry
from editor_backend.store.git import current_branch
from editor_backend.store.paths import WRITABLE
from editor_backend.workspace.disk_sync import merge_all_from_disk

_LISTED_CONFLICTS = 1000
_SETTINGS = "#settings"


def chosen_keys(
    changes: Mapping[Document, Change], names: list[str] | None
) -> dict[Document, set[int] | None]:
    """The keys that `names` choose in each document. None chooses all.

    A name is an entity's GUID or watch key, or a document's path for all of its changes.
    The path with `#settings` after it is only what the document holds beside its entities.
    """
    if names is None:
        return dict.fromkeys(changes)
    known: dict[str, list[tuple[Document, list[int]]]] = {}
    for document, change in changes.items():
        for spelling in (document.name, document.name[1:]):
            known[spelling] = [(document, change.keys)]
            known[spelling + _SETTINGS] = [(document, [HEADER])]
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


def names_of(document: Document, change: Change, keys: set[int]) -> list[str]:
    """How `chosen_keys` knows these keys, after the path of their document."""
    names = [document.name]
    for key in sorted(keys):
        entity = change.wanted.entities.get(key) or change.base.entities.get(key)
        names.append(entity.guid or f"#{key}" if entity else document.name + _SETTINGS)
    return names


class _Picks(NamedTuple):
    picked: Picks
    patches: Patches
    fields: Json


async def _pick(
    route: Route,
    changes: Mapping[Document, Change],
    params: review.PickChanges,
    since: int,
    *,
    reverting: bool,
) -> _Picks:
    """Works out the patches that take the chosen changes, or refuses if other work is in the way.

    `since` is the revision at which the changes were made, or 0 if that says nothing.
    """
    overwrite = params.onConflict == "overwrite"
    scenes = {document: route.scene_of(document) for document in changes}
    chosen = chosen_keys(changes, params.entities)
    # A revert may go on in a scene that lives without its file. A proposal waits for that file.
    missing = [document for document in chosen if document.missing and not reverting]
    picking = CherryPick(
        changes, scenes, route.library, overwrite, guard_references=reverting, since=since
    )
    picked = picking.take({d: keys for d, keys in chosen.items() if d not in missing})
    rows = [missing_file_conflict(document) for document in missing] + [
        conflict.describe_pick(scenes[document]) | {"path": document.path}
        for document, one in picked.items()
        for conflict in one.conflicts[:_LISTED_CONFLICTS]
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
    patches = {document: one.patch for document, one in picked.items()}
    if not any(patches.values()):
        raise _nothing_to_take(rows, reverting)
    if rows:
        verb = "overwritten where that was possible" if overwrite else "skipped"
        route.command.warnings.append(f"{len(rows)} conflicting place(s) were {verb}.")
    changed = sum(len(Change(one.patch, one.patch).keys) for one in picked.values())
    _warn_of_faults(route, picked)
    patches = await with_consequences(route, patches)
    fields = {"changed": changed, "overwritten" if overwrite else "skipped": rows}
    if params.dryRun:
        names = (names_of(d, changes[d], one.keys) for d, one in picked.items())
        fields |= {"dryRun": True, "taken": list(chain.from_iterable(names))}
    return _Picks(picked, patches, fields)


def missing_file_conflict(document: Document) -> Json:
    nowhere = dict.fromkeys(("guid", "name", "trait", "field", "base", "live", "wanted"))
    reason = coded(
        "file_gone_since",
        "The file is missing, or is another one now. It may be on another git branch.",
    )
    return nowhere | {"pointer": "", "path": document.path, "reason": reason}


def _nothing_to_take(conflicts: list[Json], reverting: bool) -> Refusal:
    verb = "revert" if reverting else "accept"
    if conflicts:
        return Refusal(
            "merge_conflict",
            f"There is nothing to {verb} but the {len(conflicts)} place(s) listed in conflicts. "
            f"The first: {conflicts[0]['reason']}",
            conflicts=conflicts,
        )
    return Refusal("invalid_request", f"There is nothing to {verb}: it would change nothing.")


def _warn_of_faults(route: Route, picks: Picks) -> None:
    """Changes that merge cleanly may still not fit what was done since, or what is left out."""
    before, after = route.library, library_after(route.library, picks)
    assets = {file.guid for file in route.workspace.disk.catalog.files.values() if file.guid}
    for document, picked in picks.items():
        if document.is_asset:
            continue
        then, now = View(route.scene_of(document), before), View(picked.layer, after)
        faults = new_faults(then, now, picked.patch, assets)
        route.command.warnings += islice(faults, MAX_WARNINGS)


def find_entry(session: Session, number: int) -> list[OwnedEntry]:
    """One for each document that the entry changed."""
    found = [
        OwnedEntry(entry, document, undone)
        for document in session.documents.values()
        for undone in (False, True)
        for entry in document.history.stack(undone)
        if entry.id == number
    ]
    if not found:
        advice = listed_by("history")
        for proposal in session.listed_proposals():
            if any(entry.id == number for entry in proposal.history.entries()):
                advice = f" It is in the proposal {proposal.name!r}: use that one's diff, or undo."
        raise Refusal("not_found", f"No document has the entry {number}." + advice)
    return found


@action(
    "revert-edit",
    r.Picked,
    destructive("It takes work back, though undo restores that."),
    headless=True,
    names_its_subject=True,
)
@edits(kinds=tuple(WRITABLE), default_path=file_to_undo_in)
async def revert_edit(route: Route, params: review.RevertEdit) -> HandlerResult:
    """Take back one entry of history, or part of it, and keep all later work."""
    command, session = route.command, route.workspace.session
    await merge_all_from_disk(
        route.workspace, [half.owner for half in find_entry(session, params.entry)]
    )
    halves = find_entry(session, params.entry)
    entry, documents = halves[0].entry, [half.owner for half in halves]
    if halves[0].undone:
        raise Refusal("invalid_request", f"The entry {entry.id} is undone already.")
    if route.proposal is None and not command.may_take_back(entry.origin, params.force):
        raise not_your_edit(command, session.timeline(documents[0]), halves[0], "revert")
    changes = {half.owner: taking_back(half.owner, half.entry) for half in halves}
    if not isinstance(route, FileRoute):
        route.document = next((d for d in documents if not d.is_asset), route.document)
    since = 0 if route.proposal else entry.stamp
    picks = await _pick(route, changes, params, since, reverting=True)
    if params.dryRun:
        return HandlerResult(picks.fields)
    label = f"Revert {entry.origin.label}"
    edit_result = EditResult(picks.fields, label, "!revert", {"reverted": entry.id})
    newest = all(half.owner.history.undo[-1] is half.entry for half in halves)
    if newest and params.entities is None:
        # As an undo would, it may go back to a state that was stored empty.
        return route.commit(edit_result, picks.patches, permitted=entry.may_be_empty or None)
    return route.commit(edit_result, picks.patches)


@action(
    "propose",
    r.Changed,
    CHANGES_NO_DOCUMENT,
    core=True,
    advice="Your later edits, reads and pictures go to it. It starts from the real document.",
)
@on_document(reaches_closed=True, beside_renderer=True)
async def propose(route: LiveRoute, params: review.Propose) -> HandlerResult:
    """Start a proposal: changes that nobody else sees until they are accepted."""
    session = route.workspace.session
    if session.free_proposal_name(params.name) != params.name:
        raise Refusal(
            "already_exists", f"A proposal is named {brief(params.name)}. Choose another name."
        )
    branch = await asyncio.to_thread(current_branch, route.workspace.disk.project.root)
    described = params.name, params.description, route.command.origin(params.name)
    proposal = Proposal(session.tick(), *described, route.document, branch)
    session.proposals[proposal.id] = proposal
    return HandlerResult({"name": params.name})


@action(
    "accept-proposal",
    r.Accepted,
    destructive("Its changes can remove entities."),
    scope="scene",
    tool="settle_proposal",
    names_its_subject=True,
)
@on_document(reaches_closed=True)
async def accept_proposal(route: LiveRoute, params: review.AcceptProposal) -> HandlerResult:
    """Merge a proposal, or part of it, as one undo entry."""
    session = route.workspace.session
    proposal = session.proposal(params.name)
    if params.expectedProposal not in (None, proposal.revision):
        raise Refusal(
            "revision_conflict",
            f"Nothing was accepted: {brief(proposal.name)} has changed since revision "
            f"{params.expectedProposal}, and is at {proposal.revision}. Look at it again.",
        )
    await merge_all_from_disk(
        route.workspace, [overlay.document for overlay in proposal.changing()]
    )
    if any(overlay.document.missing for overlay in proposal.changing()):
        await route.workspace.disk.catalog.rescan()  # its file may have come back elsewhere
        await merge_all_from_disk(
            route.workspace, [overlay.document for overlay in proposal.changing()]
        )
    changes = {overlay.document: overlay.change for overlay in proposal.changing()}
    route.document = proposal.subject
    picks = await _pick(route, changes, params, proposal.id, reverting=False)
    taken = {document: one.keys - one.left_out for document, one in picks.picked.items()}
    if params.dryRun:
        left = sum(len(set(c.keys) - taken.get(d, set())) for d, c in changes.items())
        return HandlerResult(picks.fields | {"name": proposal.name, "remaining": left})
    payload = {"proposal": proposal.name, "proposedBy": proposal.origin.actor}
    edit_result = EditResult(picks.fields, f"Accept {proposal.name}", "!accept", payload)
    done = route.commit(edit_result, picks.patches, accepted=proposal.as_accepted())
    remaining = proposal.drop_accepted(session.tick(), taken)
    if not remaining:
        del session.proposals[proposal.id]
    verdict: Verdict = "partly accepted" if remaining else "accepted"
    session.decide(proposal, verdict, route.command.origin(""), entry=done.fields.get("entry"))
    done.fields.update(name=proposal.name, remaining=remaining)
    return done


@action(
    "reject-proposal",
    r.Changed,
    destructive("Only the last 20 can be brought back."),
    tool="settle_proposal",
    names_its_subject=True,
)
@on_document(reaches_closed=True)
async def reject_proposal(route: LiveRoute, params: review.RejectProposal) -> HandlerResult:
    """Drop a proposal."""
    session = route.workspace.session
    session.reject(proposal := session.proposal(params.name))
    session.decide(proposal, "rejected", route.command.origin(""), reason=params.reason or None)
    return HandlerResult({"name": params.name})


@action(
    "restore-proposal",
    r.Changed,
    CHANGES_NO_DOCUMENT,
    tool="settle_proposal",
    names_its_subject=True,
)
@on_document(reaches_closed=True)
async def restore_proposal(route: LiveRoute, params: review.RestoreProposal) -> HandlerResult:
    """Bring back a rejected proposal."""
    # If its name is taken it comes back under another, which the reply gives.
    session = route.workspace.session
    proposal = session.proposal(params.name, rejected=True, number=params.id)
    proposal.name = session.free_proposal_name(proposal.name)
    proposal.rejected, proposal.needs_snapshot = None, True
    session.decide(proposal, "proposed again", route.command.origin(""))
    return HandlerResult({"name": proposal.name})
