"""Runs any call: once only, by the right route, after outside changes, then logged and saved."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256

from editor_backend.commands.command import Command
from editor_backend.commands.concluding import Conclusion, conclude, repeat
from editor_backend.commands.handlers import FILE_CALLS, HANDLERS, LONG_CALLS, READS
from editor_backend.commands.prepared import Prepared, write_prepared
from editor_backend.commands.routing import (
    file_route,
    leaves_renderer_alone,
    live_route,
    subject_path,
    takes_file_route,
)
from editor_backend.contract.base import Json, Mutation, Params
from editor_backend.contract.parsing import parse_params
from editor_backend.contract.registry import Call
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import document_of
from editor_backend.store.atomic import FileChanged
from editor_backend.store.recovery.receipts import Ticket
from editor_backend.workspace.save_queue import SaveQueue
from editor_backend.workspace.saving import ATTEMPTS, keeps_changing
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
                reply = await self.reads[call.name](self.workspace, params)
                return {"ok": True, **self._with_warnings(reply)}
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
            return self._with_warnings(await self._once(command), of_log=True)
        except Refusal as refusal:
            refusal.details = self._with_warnings(refusal.details, of_log=True)
            raise

    def _with_warnings(self, reply: Json, *, of_log: bool = False) -> Json:
        """Adds what holds just now. It is no part of a receipt, which a repeat gets later."""
        workspace = self.workspace
        added = workspace.safekeeping.warnings if of_log else []
        if "warnings" in reply and "scenePath" in reply:
            added += workspace.relay.warnings(reply.get("from", reply["scenePath"]))
        if not added:
            return reply
        return reply | {"warnings": list(dict.fromkeys([*reply.get("warnings", ()), *added]))}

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
        while first := self._under_way.get(request_id):
            await first.wait()
        done = self._under_way[request_id] = asyncio.Event()
        try:
            await self.workspace.relay.await_late_answer(request_id, arrived)
            yield
        finally:
            del self._under_way[request_id]
            done.set()

    async def _perform(self, command: Command) -> Conclusion:
        workspace, name = self.workspace, command.call.name
        if name in LONG_CALLS:
            return await self._prepare_and_write(command)
        if name in FILE_CALLS:
            async with self._turn():
                done = await FILE_CALLS[name](command, command.params)
                return conclude(command, done, self.saves)
        handler = HANDLERS[name]
        path = await subject_path(command, handler)
        if (
            path
            and takes_file_route(command, handler, path)
            and not workspace.session.find(path.key)
        ):
            with suppress(Refusal):
                await workspace.disk.closed.get(path)  # so that no other edit waits for the parsing
        sharing = handler.shares_saves and command.saves and not command.params.expectedHash
        beside = leaves_renderer_alone(command, handler, path)
        async with self._turn(shares_saves=sharing, beside_renderer=beside):
            if takes_file_route(command, handler, path):
                return conclude(command, await file_route(command, handler, path), self.saves)
            route = await live_route(command, handler, path, self.saves)
            done = await handler.run(route, command.params)
            route.describe()
            return conclude(command, done, self.saves)

    async def _prepare_and_write(self, command: Command) -> Conclusion:
        """Cancelling it while it prepares writes nothing. Once it writes, it runs to the end."""

        async def write(prepared: Prepared) -> Conclusion | None:
            async with self._turn():
                with suppress(FileChanged):
                    return conclude(command, await write_prepared(command, prepared), self.saves)
            return None

        for _ in range(ATTEMPTS):
            prepared = await LONG_CALLS[command.call.name](command, command.params)
            if conclusion := await asyncio.shield(self.workspace.tasks.spawn(write(prepared))):
                return conclusion
        raise keeps_changing(prepared.writes[0].path.key)

    @asynccontextmanager
    async def _turn(
        self, *, shares_saves: bool = False, beside_renderer: bool = False
    ) -> AsyncIterator[None]:
        """A call that doesn't share saves comes after those that are due."""
        async with self.workspace.turn(beside_renderer=beside_renderer):
            if not shares_saves:
                await self.saves.drain()
            yield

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
