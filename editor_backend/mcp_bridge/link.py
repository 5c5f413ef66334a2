"""One agent's line to the daemon: its name on every edit, and each edit applied at most once."""

import secrets
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.registry import BY_NAME, Call
from editor_backend.errors import Refusal
from editor_backend.mcp_bridge.target import Target

Dispatch = Callable[[Call, Json], Awaitable[Json]]

_MOST_REPEATABLE = 1000


class Link:
    def __init__(self, dispatch: Dispatch) -> None:
        self._dispatch = dispatch
        self._target = Target(self._ask)
        self._actor: str | None = None
        # What was added to each call whose id the agent knows: a repeat needs the same body.
        self._repeatable: dict[str, Json] = {}

    def introduce(self, client_name: str) -> None:
        """The first name stays, and the suffix keeps two agents of one kind apart."""
        self._actor = self._actor or f"{client_name[:60]}-{secrets.token_hex(3)}"

    async def send(self, call: Call, params: Json) -> Json:
        if issubclass(call.params, Mutation):
            reply = await self._mutate(call, params)
        else:
            reply = await self._dispatch(call, await self._target.aim(call, params) | params)
        return self._target.follow(call, params, reply)

    async def _ask(self, name: str, /, **params: Any) -> Json:
        return await self._dispatch(BY_NAME[name], params)

    async def _mutate(self, call: Call, params: Json) -> Json:
        request_id = params.get("requestId", uuid.uuid4().hex)
        added = self._repeatable.get(str(request_id))
        if added is None:
            added = await self._target.aim(call, params)
            added |= {"requestId": request_id, "actor": self._actor}
        if "requestId" in params:
            self._remember(added)
        try:
            return await self._dispatch(call, added | params)
        except Refusal as refusal:
            if refusal.applied is None:
                self._remember(added)
                refusal.details["requestId"] = request_id
                refusal.message += " To retry safely, repeat the call with this requestId."
            elif refusal.code == "revision_conflict":
                # It never applied, so a repeat is aimed afresh.
                self._repeatable.pop(str(request_id), None)
                refusal.message += self._target.advice(call)
            raise

    def _remember(self, added: Json) -> None:
        self._repeatable[str(added["requestId"])] = added
        if len(self._repeatable) > _MOST_REPEATABLE:
            del self._repeatable[next(iter(self._repeatable))]
