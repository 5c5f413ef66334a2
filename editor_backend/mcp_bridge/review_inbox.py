"""How an agent hears what people say of its proposals: in its next result, or by waiting."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from editor_backend.contract.base import Json
from editor_backend.contract.queries import as_query
from editor_backend.errors import Refusal

# A long wait is made of requests of this length, which the daemon's client doesn't give up on.
_SECONDS_A_REQUEST = 30
_KINDS = ("comments", "decisions")


class ReviewInbox:
    """A result only mentions what is new. A wait still returns it, until the agent has answered."""

    def __init__(self, ask: Callable[..., Awaitable[Json]]) -> None:
        self._ask = ask
        self._mentioned_up_to = 0
        # How far the waits have read, by the proposal that they named. They return nothing twice.
        self._read_up_to: dict[str | None, int] = {}
        self._returned: set[int] = set()

    async def wait(self, actor: str, proposal: str | None, seconds: float) -> Json:
        end = time.monotonic() + seconds
        while True:
            left = max(0.0, end - time.monotonic())
            since = self._read_up_to.get(proposal, 0)
            news = await self._news(actor, proposal, since, min(left, _SECONDS_A_REQUEST))
            self._read_up_to[proposal] = latest = news.pop("latest")
            self._mentioned_up_to = max(self._mentioned_up_to, latest)
            news |= {kind: self._unread(news[kind]) for kind in _KINDS}
            self._returned.update(row["id"] for kind in _KINDS for row in news[kind])
            if any(news[kind] for kind in _KINDS):
                return news
            if latest == since and (not news["open"] or left <= _SECONDS_A_REQUEST):
                return news

    async def unmentioned(self, actor: str, proposal: str | None) -> Json:
        """The fields that tell of what is new since the last result. They fail no call."""
        with suppress(Refusal):
            news = await self._news(actor, proposal, self._mentioned_up_to, 0)
            self._mentioned_up_to = max(self._mentioned_up_to, news["latest"])
            fields = {"newComments": news["comments"], "newDecisions": news["decisions"]}
            return {name: rows for name, rows in fields.items() if rows}
        return {}

    def _unread(self, rows: list[Json]) -> list[Json]:
        return [row for row in rows if row["id"] not in self._returned]

    async def _news(self, actor: str, proposal: str | None, since: int, seconds: float) -> Json:
        query = {"actor": actor, "proposal": proposal, "since": since, "timeout": seconds}
        return await self._ask("wait-for-review", **as_query(query))
