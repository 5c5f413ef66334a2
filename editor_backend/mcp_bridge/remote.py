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
        # A call has a client to itself, so that cancelling it hangs up on no other call.
        self._idle: list[Client] = []

    async def dispatch(self, call: Call, params: Json, content: bytes) -> Json:
        """Sends a call, again if the daemon went away meanwhile.

        That is safe, since a mutation carries its requestId and the rest are idempotent.
        """
        sent, cause = False, ""
        for _ in range(_ATTEMPTS):
            client = None
            try:
                client = await self._take_client()
                return await self._attempt(client, call, params, content)
            except NoDaemon as error:
                sent, cause = sent or error.sent, str(error)
                while self._idle:
                    self._idle.pop().close()
                if client is None or isinstance(error.__cause__, TimeoutError):
                    break
        if sent and issubclass(call.params, Mutation):
            raise Refusal("renderer_timeout", cause, applied=None)
        raise Refusal("no_renderer", cause)

    async def _take_client(self) -> Client:
        if self._idle:
            return self._idle.pop()
        return await to_thread.run_sync(connect, self._root, abandon_on_cancel=True)

    async def _attempt(self, client: Client, call: Call, params: Json, content: bytes) -> Json:
        try:
            send = partial(_send, client, call, params, content)
            return await to_thread.run_sync(send, abandon_on_cancel=True)
        except get_cancelled_exc_class():
            client.hang_up()
            raise
        finally:
            self._idle.append(client)


def _send(client: Client, call: Call, params: Json, content: bytes) -> Json:
    if call.takes_file:
        return client.upload(content=content, **params).model_dump(exclude_unset=True)
    return client.call(call.name, **params)
