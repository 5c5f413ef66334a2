"""Reads of what changed: history, the proposals and the journal."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from editor_backend.api.comparing import counts_of
from editor_backend.api.new_problems import count_new_problems
from editor_backend.api.proposal_reads import ProposalAsOfNow, run_work
from editor_backend.api.query_values import cursor_number
from editor_backend.contract import queries as q
from editor_backend.contract import reads
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import get
from editor_backend.scene.library import Library
from editor_backend.session.proposal import Proposal
from editor_backend.session.timeline import OwnedEntry, Timeline
from editor_backend.store.paths import WRITABLE
from editor_backend.workspace.subjects import find_subject, sync_if_stale
from editor_backend.workspace.workspace import Workspace


@get("history", reads.History, tool="get_history")
async def history(workspace: Workspace, query: q.History) -> Json:
    """The undo entries, newest first."""
    session, before = workspace.session, cursor_number(query.cursor)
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
        "source": proposal.origin.source,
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
            counts = counts_of(proposed.differences(), proposed.proposed_library)
            return {"counts": counts, "conflicts": proposed.conflicts(0)[1]}

        fields = await run_work(count, in_thread=proposed.large)
        tally = _tallies[proposal] = _Tally(stamp, library, fields)
    return row | tally.fields


@get(
    "proposals", reads.Proposals, tool="list_proposals", advice="get_diff with proposal shows one."
)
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


@get("editor-journal", reads.Journal, tool="get_journal")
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
