"""The calls with which people and agents talk about a proposal, and their replies."""

from typing import Literal

from pydantic import Field

from editor_backend.contract.base import Mutation, Name, Number, Params, Ref, optional, required
from editor_backend.contract.queries import Paged
from editor_backend.contract.results import Changed, Shape, Success

MAX_TEXT = 10_000
MAX_WAIT_SECONDS = 1200


class AddComment(Mutation):
    proposal: str | None = optional("The proposal that it is about. A reply needs none.")
    text: str = required("Plain text.", min_length=1, max_length=MAX_TEXT)
    entity: Ref = optional("What it is about: an entity, or the path of a changed file.")
    point: list[Number] | None = optional("[x,y,z] for its pin.", min_length=3, max_length=3)
    replyTo: int | None = optional("The id of a comment to answer.")
    resolve: bool = Field(default=False, description="With replyTo: also close that thread.")


class ResolveComment(Mutation):
    id: int = required("Any comment of the thread.")
    resolved: bool = Field(default=True, description="False opens the thread again.")


class ListComments(Paged):
    proposal: str | None = optional("Open, rejected or accepted. Default: all the open ones.")
    entry: int | None = optional("Instead: the proposal that this entry of history accepted.")


class WaitForReview(Params):
    proposal: str | None = optional("The proposal to wait on.")
    actor: Name | None = optional(
        "Who waits. It also hears of what it proposed or commented on, but not of its own words."
    )
    since: int = Field(default=0, description="`latest` of the reply before.")
    timeout: Number = Field(default=50, ge=0, le=MAX_WAIT_SECONDS, description="Seconds.")


class ListedRemark(Shape):
    id: int
    proposal: str
    source: str
    actor: str | None
    ts: int


class ListedComment(ListedRemark):
    text: str
    entity: str | None
    entityName: str | None
    path: str | None
    point: list[float] | None
    replyTo: int | None
    resolved: bool


class ListedDecision(ListedRemark):
    decision: Literal["accepted", "partly accepted", "rejected", "proposed again"]
    reason: str | None
    entry: int | None


class Commented(Changed):
    id: int


class Comments(Success):
    comments: list[ListedComment]
    decisions: list[ListedDecision]
    totalCount: int
    nextCursor: str | None


class ReviewNews(Success):
    comments: list[ListedComment]
    decisions: list[ListedDecision]
    # The names of the proposals waited on that are still undecided.
    open: list[str]
    latest: int
    timedOut: bool
