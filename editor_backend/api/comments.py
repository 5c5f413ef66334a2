"""Comments on a proposal: writing, resolving and listing them, and waiting for the next."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from editor_backend.api.query_values import cursor_number
from editor_backend.contract import comments as c
from editor_backend.contract.base import Json, Ref
from editor_backend.dispatch.call import CHANGES_NO_DOCUMENT, OnSession, action, get
from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.errors import Refusal, brief
from editor_backend.scene.entity import Entity
from editor_backend.scene.refs import locate
from editor_backend.scene.view import View
from editor_backend.session.discussions import Comment, Decision, Discussion, Place
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Observer, Session
from editor_backend.workspace.subjects import Subject, find_subject
from editor_backend.workspace.workspace import Workspace

_MOST_NEWS = 50


def _open_proposal(session: Session, discussion: Discussion) -> Proposal | None:
    return next((p for p in session.listed_proposals() if p.origin == discussion.proposal), None)


def _discussion_named(session: Session, name: str) -> Discussion:
    """An open proposal's, or else that of the last one that had the name."""
    if session.free_proposal_name(name) == name:
        rejected = map(session.discussion, session.listed_proposals(rejected=True))
        if settled := [d for d in (*session.discussions, *rejected) if d.name == name]:
            return max(settled, key=lambda d: d.decisions[-1].id if d.decisions else 0)
    return session.discussion(session.proposal(name))


async def _place_of(command: Command, discussion: Discussion, ref: Ref) -> Place:
    """Finds the entity or the file that a comment is about.

    It looks in the proposal first, and then in its documents for what the proposal removes.
    """
    workspace = command.workspace
    proposal = _open_proposal(workspace.session, discussion)
    changed = [overlay.document for overlay in proposal.changing()] if proposal else []
    for document in changed:
        if ref in (document.name, document.name[1:]):
            return Place(document.name, document.name.rpartition("/")[2], document.path)
    name = proposal.name if proposal else None
    first = await find_subject(workspace, command.params.scenePath, name)
    others = [] if command.params.scenePath else [d for d in changed if not d.is_asset]
    refusals = []
    for document in dict.fromkeys([first.document, *others]):
        for side in (proposal, None):
            subject = Subject(workspace, document, side)
            try:
                found = _keyed(subject, ref) or locate(View(subject.scene, subject.library), ref)
            except Refusal as refusal:
                if refusal.code != "entity_not_found":
                    raise
                refusals.append(refusal)
            else:
                return Place(found.guid or f"#{found.key}", found.name, document.path)
    raise refusals[0]


def _keyed(subject: Subject, ref: Ref) -> Entity | None:
    """An entity that has no GUID goes by its watch key."""
    is_key = type(ref) is str and ref[:1] == "#" and ref[1:].isdecimal() and len(ref) < 20
    return subject.scene.entities.get(int(ref[1:])) if is_key else None


@action("comment", c.Commented, CHANGES_NO_DOCUMENT, headless=True, names_its_subject=True)
@OnSession
async def comment(command: Command, params: c.AddComment) -> HandlerResult:
    """Comment on a proposal, or answer a comment."""
    session = command.workspace.session
    if not params.text.strip():
        raise Refusal("invalid_request", "A comment needs some text.")
    if params.replyTo is not None:
        discussion = session.discussions.holding(params.replyTo)
        if params.proposal not in (None, discussion.name):
            raise Refusal(
                "invalid_request", f"The comment {params.replyTo} is on {brief(discussion.name)}."
            )
        answered = discussion.comments[params.replyTo]
        thread, place = answered.thread, answered.place
    elif params.proposal is None or params.resolve:
        needed = "replyTo to resolve a thread" if params.resolve else "proposal, or replyTo"
        raise Refusal("invalid_request", f"comment: give {needed}.")
    else:
        discussion, thread, place = _discussion_named(session, params.proposal), None, Place()
    if params.entity is not None:
        place = await _place_of(command, discussion, params.entity)
    made = Comment(
        id=session.tick(),
        proposal=discussion.proposal,
        proposal_name=discussion.name,
        origin=command.origin(""),
        text=params.text,
        place=replace(place, point=params.point or place.point),
        reply_to=thread,
    )
    session.discussions.put(made)
    # An answer opens a resolved thread again, or nobody would hear of it.
    session.discussions.resolve(made.id, params.resolve)
    return HandlerResult({"id": made.id})


@action(
    "resolve-comment",
    c.Commented,
    CHANGES_NO_DOCUMENT,
    tool="comment",
    headless=True,
    names_its_subject=True,
)
@OnSession
async def resolve_comment(command: Command, params: c.ResolveComment) -> HandlerResult:
    """Close a comment's thread."""
    first = command.workspace.session.discussions.resolve(params.id, params.resolved)
    return HandlerResult({"id": first.id})


def _rows(session: Session, remarks: list[Comment | Decision]) -> Json:
    rows: Json = {"comments": [], "decisions": []}
    for remark in remarks:
        discussion = session.discussions.of(remark.proposal, remark.proposal_name)
        who = {"source": remark.origin.source, "actor": remark.origin.actor, "ts": remark.origin.ts}
        row: Json = {"id": remark.id, "proposal": discussion.name, **who}
        if isinstance(remark, Decision):
            said = {"decision": remark.verdict, "reason": remark.reason, "entry": remark.entry}
            rows["decisions"].append(row | said)
            continue
        place = remark.place
        row |= {"text": remark.text, "entity": place.entity, "entityName": place.name}
        row |= {"path": place.path, "point": place.point, "replyTo": remark.reply_to}
        rows["comments"].append(row | {"resolved": discussion.is_resolved(remark)})
    return rows


@get("comments", c.Comments, tool="list_proposals")
async def comments(workspace: Workspace, query: c.ListComments) -> Json:
    """A proposal's comments and what was decided on it, oldest first."""
    session, start = workspace.session, cursor_number(query.cursor)
    if query.entry is not None:
        chosen = [
            discussion
            for discussion in session.discussions
            if any(decision.entry == query.entry for decision in discussion.decisions)
        ]
    elif query.proposal is not None:
        chosen = [_discussion_named(session, query.proposal)]
    else:
        chosen = [session.discussion(proposal) for proposal in session.listed_proposals()]
    every = sorted((one for d in chosen for one in d.comments.values()), key=lambda one: one.id)
    decisions = (decision for discussion in chosen for decision in discussion.decisions)
    end = start + query.limit
    return _rows(session, [*every[start:end], *decisions]) | {
        "totalCount": len(every),
        "nextCursor": str(end) if end < len(every) else None,
    }


class _UpdateSignal(Observer):
    def __init__(self) -> None:
        self.happened = asyncio.Event()

    def updated(self) -> None:
        self.happened.set()


def _news(session: Session, query: c.WaitForReview, named: Discussion | None) -> Json:
    def is_followed(discussion: Discussion) -> bool:
        if named and discussion.proposal == named.proposal:
            return True
        return discussion.involves(query.actor) if query.actor else named is None

    changed = (d for d in session.discussions if d.latest > query.since and is_followed(d))
    found = (remark for d in changed for remark in d.news_for(query.actor, query.since))
    remarks = sorted(found, key=lambda remark: remark.id)[:_MOST_NEWS]
    return _rows(session, remarks) | {
        "open": [p.name for p in session.listed_proposals() if is_followed(session.discussion(p))],
        "latest": remarks[-1].id if remarks else query.since,
        "timedOut": False,
    }


@get("wait-for-review", c.ReviewNews, tool="wait_for_review", cancellable=True)
async def wait_for_review(workspace: Workspace, query: c.WaitForReview) -> Json:
    """Wait for a comment or a decision. It returns at once if no proposal is left to decide."""
    session, updates = workspace.session, _UpdateSignal()
    named = None if query.proposal is None else _discussion_named(session, query.proposal)
    stopping = asyncio.ensure_future(workspace.stopping.wait())
    stopping.add_done_callback(lambda _: updates.updated())
    session.observers.append(updates)
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(query.timeout):
                while _is_quiet(news := _news(session, query, named)):
                    if workspace.stopping.is_set():
                        raise Refusal("no_renderer", "The daemon was stopped while you waited.")
                    updates.happened.clear()
                    await updates.happened.wait()
        return news | {"timedOut": _is_quiet(news)}
    finally:
        stopping.cancel()
        with suppress(ValueError):  # a daemon that stops has dropped its observers
            session.observers.remove(updates)


def _is_quiet(news: Json) -> bool:
    return bool(news["open"]) and not (news["comments"] or news["decisions"])
