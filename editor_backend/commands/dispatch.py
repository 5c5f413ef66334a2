"""Runs any call: once only, by the right route, after outside changes, then logged and saved."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256

from editor_backend.commands.command import Command, Done
from editor_backend.commands.concluding import Conclusion, conclude, repeat
from editor_backend.commands.handlers import FILE_CALLS, HANDLERS, LONG_CALLS, READS, Handler
from editor_backend.commands.prepared import Prepared, write_prepared
from editor_backend.commands.routing import file_route, live_route, subject_path
from editor_backend.contract.base import Json, Mutation, Params
from editor_backend.contract.parsing import parse_params
from editor_backend.contract.registry import Call
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import document_of
from editor_backend.renderers.link import unknown_outcome
from editor_backend.store.atomic import FileChanged
from editor_backend.store.paths import ProjectPath
from editor_backend.store.recovery.receipts import Ticket
from editor_backend.workspace.opening import catch_up
from editor_backend.workspace.saving import ATTEMPTS, SaveQueue, keeps_changing
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

logger = logging.getLogger(__name__)


class Dispatcher:
    """`reads` also takes the calls of those who build on this, such as pictures and `stop`."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.saves = workspace, SaveQueue(workspace)
        self.reads = dict(READS)
        self._under_way: dict[str, asyncio.Event] = {}

    async def dispatch(self, call: Call, body: Json, content: bytes = b"") -> Json:
        """For callers in this process, which may be cancelled: a change once begun runs on."""
        params = parse_params(call, body)
        work = self.run(call, params, body, content)
        if isinstance(params, Mutation) and call.name not in LONG_CALLS:
            return await asyncio.shield(self.workspace.tasks.spawn(work))
        return await work

    async def run(self, call: Call, params: Params, body: Json, content: bytes = b"") -> Json:
        """Returns the reply, or raises `Refusal`. `body` is what `params` were parsed from."""
        try:
            if call.name in self.reads:
                return {"ok": True, **await self.reads[call.name](self.workspace, params)}
            assert isinstance(params, Mutation)
            if call.takes_file:
                # So that a requestId tells another file from a repeat.
                body = body | {"": (await asyncio.to_thread(sha256, content)).hexdigest()}
            return await self._mutate(Command(self.workspace, call, params, body, content))
        except Refusal:
            raise
        except Exception as error:
            logger.exception("%s failed", call.name)
            raise Refusal.of_fault(error) from None

    async def _mutate(self, command: Command) -> Json:
        try:
            return self._with_state_of_log(await self._once(command))
        except Refusal as refusal:
            refusal.details = self._with_state_of_log(refusal.details)
            raise

    def _with_state_of_log(self, reply: Json) -> Json:
        """It is no part of a receipt, since a repeat must say how the log stands by then."""
        error = self.workspace.safekeeping.error
        return reply | {"warnings": [*reply.get("warnings", ()), error]} if error else reply

    async def _once(self, command: Command) -> Json:
        safekeeping, request_id = self.workspace.safekeeping, command.params.requestId
        safekeeping.locate()
        if request_id is None or command.body.get("dryRun"):
            reply = await (await self._perform(command)).reply()
        else:
            ticket = Ticket(safekeeping.recorder, request_id, command.call.name, command.body)
            async with self._alone(request_id, command.arrived):
                command.ticket, receipt = ticket, ticket.earlier()
                once = repeat(command, receipt, self.saves) if receipt else self._perform(command)
                reply = await (await once).reply()
        return await self._with_scene(command, reply) if command.body.get("returnScene") else reply

    @asynccontextmanager
    async def _alone(self, request_id: str, arrived: float) -> AsyncIterator[None]:
        """A repeat waits for the first try, even for one that a renderer has yet to answer."""
        seat = self.workspace.seat
        while first := self._under_way.get(request_id):
            await first.wait()
        done = self._under_way[request_id] = asyncio.Event()
        try:
            while seat.port.is_answering(request_id):
                if time.monotonic() > arrived + seat.timeout:
                    raise unknown_outcome("has not yet answered the first try")
                await asyncio.sleep(0.02)
            yield
        finally:
            del self._under_way[request_id]
            done.set()

    async def _perform(self, command: Command) -> Conclusion:
        workspace, name = self.workspace, command.call.name
        if name in LONG_CALLS:
            return await self._prepare_and_write(command)
        if name in FILE_CALLS:
            async with self._turn(shares_saves=False), workspace.file_lock:
                return conclude(
                    command, await FILE_CALLS[name](command, command.params), self.saves
                )
        handler = HANDLERS[name]
        path = await subject_path(command, handler)
        # A document may open or close while the call waits for a lock.
        while True:
            if self._takes_file_route(command, handler, path):
                async with workspace.file_lock:
                    if self._takes_file_route(command, handler, path):
                        return await self._on_file(command, handler, path)
                continue
            sharing = handler.shares_saves and command.saves and not command.params.expectedHash
            async with self._turn(shares_saves=sharing):
                if not self._takes_file_route(command, handler, path):
                    route = await live_route(command, handler, path, self.saves)
                    done = await handler.run(route, command.params)
                    route.describe()
                    return conclude(command, done, self.saves)

    async def _prepare_and_write(self, command: Command) -> Conclusion:
        """Cancelling it while it prepares writes nothing. Once it writes, it runs to the end."""

        async def write(prepared: Prepared) -> Conclusion | None:
            async with self._turn(shares_saves=False), self.workspace.file_lock:
                with suppress(FileChanged):
                    return conclude(command, await write_prepared(command, prepared), self.saves)
            return None

        for _ in range(ATTEMPTS):
            prepared = await LONG_CALLS[command.call.name](command, command.params)
            if conclusion := await asyncio.shield(self.workspace.tasks.spawn(write(prepared))):
                return conclusion
        raise keeps_changing(prepared.writes[0].path.key)

    async def _on_file(
        self, command: Command, handler: Handler, path: ProjectPath | None
    ) -> Conclusion:
        try:
            done: Done = await file_route(command, handler, path)
        except Refusal:
            self.workspace.safekeeping.flush()
            raise
        return conclude(command, done, self.saves)

    def _takes_file_route(
        self, command: Command, handler: Handler, path: ProjectPath | None
    ) -> bool:
        session, params = self.workspace.session, command.params
        if params.proposal is not None or not (handler.on_file or handler.closed):
            return False
        if path is None:
            return session.active is None and command.call.headless and params.subject != ""
        if path.kind in ("scene", "prefab"):
            return session.live_at(path.key) is None
        return session.active is None

    @asynccontextmanager
    async def _turn(self, *, shares_saves: bool) -> AsyncIterator[None]:
        workspace = self.workspace
        async with workspace.live_lock:
            await catch_up(workspace, self.saves)
            if not shares_saves:
                await self.saves.drain()
            try:
                yield
            except BaseException:
                workspace.session.prune()
                workspace.safekeeping.flush()
                raise

    async def _with_scene(self, command: Command, reply: Json) -> Json:
        """The call has taken effect, so nothing here may fail it."""
        try:
            subject = await find_subject(
                self.workspace, reply["scenePath"] or "", command.params.proposal
            )
            return reply | {"scene": document_of(subject.document.kind, subject.scene)}
        except Refusal as refusal:
            return reply | {
                "warnings": [*reply["warnings"], f"The scene can't be returned. {refusal}"]
            }
