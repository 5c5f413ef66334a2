"""One agent's line to the daemon: its name on every edit, and each edit applied at most once."""

import secrets
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from editor_backend.api.registry import BY_NAME
from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.queries import as_query
from editor_backend.dispatch.call import Call
from editor_backend.errors import Refusal
from editor_backend.mcp_bridge.review_inbox import ReviewInbox
from editor_backend.mcp_bridge.target import Target

# The last argument is the file, for a call that takes one.
Dispatch = Callable[[Call, Json, bytes], Awaitable[Json]]

_MOST_REPEATABLE = 1000
# An agent makes one of these reads before it hands a proposal over.
_BEFORE_HANDING_OVER = ("diff", "editor-state")


class AgentConnection:
    def __init__(self, dispatch: Dispatch, *, review: bool) -> None:
        self._dispatch = dispatch
        self._target = Target(self._ask, review=review)
        self._inbox = ReviewInbox(self._ask)
        self._actor = ""
        # Whether anyone could have something to tell it, which is worth a request on each call.
        self._is_in_a_review = False
        # What was added to each call whose id the agent knows: a repeat needs the same body.
        self._repeatable: dict[str, Json] = {}

    def introduce(self, client_name: str) -> None:
        """The first name stays, and the suffix keeps two agents of one kind apart."""
        self._actor = self._actor or f"{client_name[:60]}-{secrets.token_hex(3)}"

    async def send(self, call: Call, params: Json) -> Json:
        added = self._repeatable.get(str(params.get("requestId")))
        added = added or await self._additions(call, params)
        try:
            reply = await self._deliver(call, params, added)
        except Refusal as refusal:
            if refusal.code != "not_found" or "proposal" in params:
                raise
            if not await self._target.outlives_proposal(call, added):
                raise
            outside = {"proposal": ""} if call.scope == "read" else {}
            added = await self._additions(call, params | outside)
            reply = await self._deliver(call, params, added)
        reply = self._target.follow(call, params, _merged(params, added), reply)
        self._is_in_a_review |= call.name == "comment"
        if call.name in _BEFORE_HANDING_OVER and "proposal" in reply:
            await self._add_new_problems(reply)
        return reply

    async def wait_for_review(self, proposal: str | None, seconds: float) -> Json:
        return await self._inbox.wait(self._actor, proposal or self._target.proposal, seconds)

    async def review_news(self) -> Json:
        """The comments and decisions that no result has mentioned yet."""
        self._is_in_a_review |= self._target.proposal is not None
        if not self._is_in_a_review:
            return {}
        return await self._inbox.unmentioned(self._actor, self._target.proposal)

    async def _add_new_problems(self, reply: Json) -> None:
        with suppress(Refusal):
            rows = {row["name"]: row for row in (await self._ask("proposals"))["proposals"]}
            reply["newProblems"] = count = rows.get(reply["proposal"], {}).get("newProblems")
            if count:
                said = f"The proposal brings {count} new problem(s). check_scene lists them."
                reply["warnings"] = [*reply.get("warnings", ()), said]

    async def _ask(self, name: str, /, **params: Any) -> Json:
        return await self._dispatch(BY_NAME[name], params, b"")

    async def _additions(self, call: Call, params: Json) -> Json:
        added = await self._target.aim(call, params, self._actor)
        if issubclass(call.params, Mutation):
            added |= {"requestId": params.get("requestId", uuid.uuid4().hex), "actor": self._actor}
        return added

    async def _deliver(self, call: Call, params: Json, added: Json) -> Json:
        if "requestId" in params:
            self._remember(added)
        try:
            body = _merged(params, added)
            content = body.pop("content") if call.takes_file else b""
            return await self._dispatch(call, as_query(body) if call.uses_query else body, content)
        except Refusal as refusal:
            if refusal.applied is None and "requestId" in added:
                self._remember(added)
                refusal.details["requestId"] = added["requestId"]
                refusal.message += " To retry safely, repeat the call with this requestId."
            elif refusal.applied is False:
                # It never applied, so a repeat is aimed afresh.
                self._repeatable.pop(str(added.get("requestId")), None)
                refusal.message += self._target.advice(call, added, refusal)
            raise

    def _remember(self, added: Json) -> None:
        self._repeatable[str(added["requestId"])] = added
        if len(self._repeatable) > _MOST_REPEATABLE:
            del self._repeatable[next(iter(self._repeatable))]


def _merged(params: Json, added: Json) -> Json:
    kept = {name: value for name, value in params.items() if name not in added}
    return kept | {name: value for name, value in added.items() if value is not None}
