"""What was said and decided about each proposal. It outlives the proposal."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from editor_backend.errors import Refusal, listed_by
from editor_backend.session.steps import Origin

# Of proposals that are gone, this many discussions with comments are kept, and as many without.
KEPT_DISCUSSIONS = 200

Verdict = Literal["accepted", "partly accepted", "rejected", "proposed again"]


class Remark(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A comment or a decision.

    It names its proposal by who started that and when, since a name and an id can change.
    """

    id: int
    proposal: Origin
    proposal_name: str
    origin: Origin


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a comment is about. `entity` is a GUID, a watch key or the path of a changed file."""

    entity: str | None = None
    name: str | None = None
    path: str | None = None
    point: list[float] | None = None


class Comment(Remark, frozen=True, tag="comment"):
    """A comment on a proposal.

    A reply names the first comment of its thread, which alone says whether that is resolved.
    """

    text: str
    place: Place
    reply_to: int | None = None
    resolved: bool = False

    @property
    def thread(self) -> int:
        return self.reply_to or self.id


class Decision(Remark, frozen=True, tag="decision"):
    """What became of a proposal, and why."""

    verdict: Verdict
    reason: str | None = None
    # The undo entry of an accept.
    entry: int | None = None


@dataclass
class Discussion:
    """The remarks on one proposal. `name` is what it was called at the `latest` of them."""

    proposal: Origin
    name: str
    latest: int = 0
    comments: dict[int, Comment] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)

    def is_resolved(self, comment: Comment) -> bool:
        return self.comments[comment.thread].resolved

    def open_threads(self) -> int:
        return sum(not (c.reply_to or c.resolved) for c in self.comments.values())

    def involves(self, actor: str) -> bool:
        """Whether that actor made the proposal, or has commented on it."""
        origins = (self.proposal, *(comment.origin for comment in self.comments.values()))
        return any(origin.actor == actor for origin in origins)

    def news_for(self, actor: str | None, since: int) -> Iterator[Comment | Decision]:
        """What others added after `since`, but for comments that are resolved or answered."""
        mine = (c for c in self.comments.values() if actor and c.origin.actor == actor)
        answered = {comment.thread: comment.id for comment in mine}
        for comment in self.comments.values():
            is_new = comment.id > max(since, answered.get(comment.thread, 0))
            if is_new and not self.is_resolved(comment):
                yield comment
        for decision in self.decisions:
            if decision.id > since and not (actor and decision.origin.actor == actor):
                yield decision


class Discussions:
    """The discussions of all proposals, open or ended."""

    def __init__(self) -> None:
        self._by_proposal: dict[Origin, Discussion] = {}
        # The remarks that the recovery log has yet to take, by id. None is one that has gone.
        self.unlogged: dict[int, Comment | Decision | None] = {}
        # Rises with every change.
        self.revision = 0

    def __iter__(self) -> Iterator[Discussion]:
        return iter(self._by_proposal.values())

    def of(self, proposal: Origin, name: str) -> Discussion:
        """A proposal's discussion, or an empty one if it has none yet."""
        return self._by_proposal.get(proposal) or Discussion(proposal, name)

    def holding(self, comment_id: int) -> Discussion:
        """The discussion that has this comment."""
        for discussion in self:
            if comment_id in discussion.comments:
                return discussion
        raise Refusal("not_found", f"No comment has the id {comment_id}." + listed_by("comments"))

    def put(self, remark: Comment | Decision) -> None:
        """Adds a remark, or replaces the comment that has its id."""
        discussion = self.of(remark.proposal, remark.proposal_name)
        self._by_proposal[remark.proposal] = discussion
        if remark.id > discussion.latest:
            discussion.latest = remark.id
            discussion.name = remark.proposal_name
        if isinstance(remark, Comment):
            discussion.comments[remark.id] = remark
        else:
            discussion.decisions.append(remark)
        self.unlogged[remark.id] = remark
        self.revision += 1

    def resolve(self, comment_id: int, resolved: bool) -> Comment:
        """Closes or reopens a comment's thread, and returns its first comment."""
        comments = self.holding(comment_id).comments
        first = comments[comments[comment_id].thread]
        if first.resolved != resolved:
            self.put(msgspec.structs.replace(first, resolved=resolved))
        return first

    def forget_old(self, kept_proposals: Container[Origin]) -> None:
        """Drops the oldest discussions of proposals that are gone. See `KEPT_DISCUSSIONS`."""
        ended = sorted(
            (d for d in self if d.proposal not in kept_proposals), key=lambda d: d.latest
        )
        for kind in ([d for d in ended if d.comments], [d for d in ended if not d.comments]):
            for discussion in kind[:-KEPT_DISCUSSIONS]:
                del self._by_proposal[discussion.proposal]
                ids = (*discussion.comments, *(decision.id for decision in discussion.decisions))
                self.unlogged |= dict.fromkeys(ids)
