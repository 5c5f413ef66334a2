"""Reads of what changed: the diff, history, the proposals and the journal."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from editor_backend.api.checkpoints import checkpoint_for
from editor_backend.api.new_problems import count_new_problems
from editor_backend.api.proposal_reads import (
    Changes,
    ProposalAsOfNow,
    frozen,
    is_large,
    worked_out,
)
from editor_backend.api.review_rows import review_rows
from editor_backend.api.reviewing import find_entry
from editor_backend.api.scene_reads import offset_of
from editor_backend.contract import queries as q
from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import (
    get,
)
from editor_backend.errors import Refusal
from editor_backend.formats.restoring import restoring
from editor_backend.jsontext.values import differences, or_null, spell_pointer
from editor_backend.scene.drafting.trials import inverse_of
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.diff import Row, diff_page, diff_rows
from editor_backend.session.document import Document
from editor_backend.session.picking import Change
from editor_backend.session.proposal import Proposal
from editor_backend.session.timeline import OwnedEntry, Timeline
from editor_backend.store.paths import WRITABLE
from editor_backend.workspace.subjects import Subject, find_subject, sync_if_stale
from editor_backend.workspace.workspace import Workspace

_LISTED_VALUES = 200


def _unsaved(document: Document) -> Change:
    if document.has_file or document.is_asset:
        return Change(document.reverting(), document.edits())
    entities = document.scene.entities
    return Change(Patch(dict.fromkeys(entities)), Patch(dict(entities)))


def _rows(document: Document, change: Change, library: Library) -> list[Row]:
    if not document.is_asset:
        return list(diff_rows(*change, library))
    values = [
        {"pointer": spell_pointer(pointer), "before": or_null(was), "after": or_null(now)}
        for pointer, was, now in differences(change.base.header or {}, change.wanted.header or {})
    ]
    row: Json = {"path": document.path, "type": document.kind, "changed": len(values)}
    row |= {"pointers": [v["pointer"] for v in values[:20]], "changes": values[:_LISTED_VALUES]}
    return [("assets", row)] if values else []


def _counts(changes: Changes, library: Library) -> Json:
    rows = [row for document, change in changes.items() for row in _rows(document, change, library)]
    return dict(diff_page(rows, 0, 0)["counts"])


async def _compared(subject: Subject, query: q.Diff) -> tuple[Subject, Changes | None]:
    """The document that the diff is of, and its changes. None stands for those of the proposal."""
    workspace, document = subject.workspace, subject.document
    session = workspace.session
    if query.entry is not None:
        if subject.proposal:
            raise Refusal("invalid_request", "Give either entry or proposal.")
        halves = find_entry(session, query.entry)
        changes = {half.owner: Change(*half.owner.sides(half.entry)) for half in halves}
        if query.subject is None and document not in changes:
            document = next((other for other in changes if not other.is_asset), document)
        return Subject(workspace, document), changes
    if query.checkpoint is not None:
        text = (await checkpoint_for(workspace.disk, query.checkpoint, document.kind)).text
        scene, current = subject.scene, document.rendered()
        if subject.proposal and document.id in subject.proposal.overlays:
            difference = subject.proposal.overlays[document.id].difference()
            current = current.patched(difference.wanted, difference.base)
        before, _ = restoring(scene, current, text, query.checkpoint)
        return subject, {document: Change(before, inverse_of(scene, before))}
    if subject.proposal:
        return subject, None
    unsaved = {*session.unsaved(), *([document] if subject.live else [])}
    return subject, {other: _unsaved(other) for other in sorted(unsaved, key=lambda d: d.name)}


@get("diff", r.Diff, tool="get_diff", core=True)
async def diff(workspace: Workspace, query: q.Diff) -> Json:
    """What save-all would change, or what an entry or a proposal does. `documents` counts the
    changes elsewhere: give scenePath to see one.
    """
    # It takes what it needs now, and then a large diff is worked out in a thread.
    start = offset_of(query.cursor)
    subject = await find_subject(workspace, query.subject, query.proposal, tuple(WRITABLE))
    subject, changes = await _compared(subject, query)
    document, library = subject.document, subject.library
    large, proposed = is_large(changes or {}), None
    if subject.proposal:
        proposed = ProposalAsOfNow(workspace, subject.proposal, [document], for_thread=large)
        large = proposed.large
    scenes: dict[Document, Scene] = {}
    if proposed and changes is None:
        scenes = proposed.scenes
    elif query.rows:
        shown = {
            d: Subject(workspace, d, subject.proposal).scene for d in (document, *(changes or ()))
        }
        scenes = frozen(shown, for_thread=large)

    def work() -> Json:
        compared = proposed.differences() if proposed and changes is None else changes or {}
        reply = _diff_page(document, compared, library, start, query.limit)
        if proposed:
            reply["conflicts"], _ = proposed.conflicts(_LISTED_VALUES)
            reply["proposalRevision"] = proposed.revision
        if query.rows:
            reply["rows"] = review_rows(document, scenes, compared, library)
        return reply

    return await worked_out(work, in_thread=large)


def _diff_page(
    document: Document, changes: Changes, library: Library, start: int, limit: int
) -> Json:
    listed = [d for d in changes if d is document or (d.is_asset and not document.is_asset)]
    rows = [
        row
        for d in sorted(listed, key=lambda d: d.is_asset)
        for row in _rows(d, changes[d], library)
    ]
    return {
        "scenePath": document.path,
        "diff": diff_page(rows, start, limit),
        "documents": [
            {"path": other.path, "type": other.kind, "counts": _counts({other: change}, library)}
            for other, change in changes.items()
            if other is not document and not other.is_asset
        ],
        "nextCursor": str(start + limit) if start + limit < len(rows) else None,
    }


@get("history", r.History, tool="get_history")
async def history(workspace: Workspace, query: q.History) -> Json:
    """The undo entries, newest first."""
    session, before = workspace.session, offset_of(query.cursor)
    subject = await find_subject(workspace, query.subject, query.proposal, tuple(WRITABLE))
    document = subject.document
    if subject.proposal:
        timeline = Timeline([subject.proposal])
    else:
        timeline = session.timeline(None if query.subject is None and subject.live else document)
    entries = timeline.entries()
    older = [placed for placed in entries if not before or placed.entry.id < before]
    page = older[: query.limit]
    return {
        "scenePath": document.path,
        "entries": [_entry_row(workspace, placed) for placed in page],
        "totalCount": len(entries),
        "dropped": timeline.dropped,
        "nextCursor": str(page[-1].entry.id) if len(page) < len(older) else None,
    }


def _entry_row(workspace: Workspace, placed: OwnedEntry) -> Json:
    entry, origin, documents = placed.entry, placed.entry.origin, workspace.session.documents
    if isinstance(placed.owner, Proposal):
        changed = [pairs.document for pairs in entry.other_side]
    else:
        changed = entry.spans or [placed.owner.id]
    return {
        "entry": entry.id,
        "label": origin.label,
        "summary": entry.summary,
        "source": origin.source,
        "actor": origin.actor,
        "ts": origin.ts,
        "undone": placed.undone,
        "paths": [documents[number].path for number in changed if number in documents],
    }


class _Tally(NamedTuple):
    """A proposal's counts, which hold while `stamp` and `library` are the same."""

    stamp: object
    library: Library
    fields: Json


_tallies = WeakKeyDictionary[Proposal, _Tally]()


async def _proposal_row(workspace: Workspace, proposal: Proposal) -> Json:
    discussion = workspace.session.discussion(proposal)
    rejections = (d for d in reversed(discussion.decisions) if d.verdict == "rejected")
    row = {
        "id": proposal.id,
        "name": proposal.name,
        "description": proposal.description,
        "scenePath": proposal.subject.path,
        "branch": proposal.branch,
        "actor": proposal.origin.actor,
        "ts": proposal.origin.ts,
        "revision": proposal.revision,
        "openThreads": discussion.open_threads(),
        "reason": next((d.reason for d in rejections), None) if proposal.rejected else None,
    }
    stamp = proposal.revision, [(o.stamp(), o.document.missing) for o in proposal.changing()]
    library, tally = workspace.libraries.contents().library, _tallies.get(proposal)
    if not (tally and tally.stamp == stamp and tally.library is library):
        proposed = ProposalAsOfNow(workspace, proposal)

        def count() -> Json:
            counts = _counts(proposed.differences(), proposed.proposed_library)
            return {"counts": counts, "conflicts": proposed.conflicts(0)[1]}

        fields = await worked_out(count, in_thread=proposed.large)
        tally = _tallies[proposal] = _Tally(stamp, library, fields)
    return row | tally.fields


@get("proposals", r.Proposals, tool="list_proposals", advice="get_diff with proposal shows one.")
async def proposals(workspace: Workspace, _: q.NoQuery) -> Json:
    """The open and the rejected proposals."""
    await sync_if_stale(workspace)
    session = workspace.session
    open_ones, rejected = session.listed_proposals(), session.listed_proposals(rejected=True)
    problems = await count_new_problems(workspace, open_ones)
    return {
        "proposals": [
            await _proposal_row(workspace, proposal) | {"newProblems": count}
            for proposal, count in zip(open_ones, problems, strict=True)
        ],
        "rejected": [await _proposal_row(workspace, proposal) for proposal in reversed(rejected)],
    }


@get("editor-journal", r.Journal, tool="get_journal")
async def journal(workspace: Workspace, query: q.Journal) -> Json:
    """Who did what, in order."""
    await sync_if_stale(workspace)
    events = [
        event
        for event in workspace.session.journal.events
        if event["seq"] > (query.since or 0)
        and query.type in (None, event["type"], event["type"][1:])
        and query.source in (None, event["source"])
    ]
    page = events[-query.limit :] if query.since is None else events[: query.limit]
    return {"editor": page, "totalCount": len(events)}
