"""The project's daemon from another process: found, or started again when it goes away."""

from functools import partial
from pathlib import Path

from anyio import get_cancelled_exc_class, to_thread

from editor_backend.client import Client, NoDaemon, connect
from editor_backend.contract.base import Json, Mutation
from editor_backend.dispatch.call import Call
from editor_backend.errors import Refusal

_ATTEMPTS = 3


class RemoteDaemon:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._client: Client | None = None

    async def dispatch(self, call: Call, params: Json, content: bytes) -> Json:
        """Repeats are safe: a mutation carries its requestId, and the rest are idempotent."""
        sent, cause = False, ""
        for _ in range(_ATTEMPTS):
            try:
                return await self._attempt(call, params, content)
            except NoDaemon as error:
                sent, cause = sent or error.sent, str(error)
                lost, self._client = self._client, None
                if lost is None:
                    break
                lost.close()
                if isinstance(error.__cause__, TimeoutError):
                    break
        if sent and issubclass(call.params, Mutation):
            raise Refusal("renderer_timeout", cause, applied=None)
        raise Refusal("no_renderer", cause)

    async def _attempt(self, call: Call, params: Json, content: bytes) -> Json:
        if self._client is None:
            self._client = await to_thread.run_sync(connect, self._root, abandon_on_cancel=True)
        client = self._client
        try:
            send = partial(_send, client, call, params, content)
            return await to_thread.run_sync(send, abandon_on_cancel=True)
        except get_cancelled_exc_class():
            client.hang_up()
            raise


def _send(client: Client, call: Call, params: Json, content: bytes) -> Json:
    if call.takes_file:
        return client.upload(content=content, **params).model_dump(exclude_unset=True)
    return client.call(call.name, **params)
