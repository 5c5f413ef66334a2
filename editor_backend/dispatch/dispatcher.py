"""Runs any call: once only, by the right route, after outside changes, then logged and saved."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256

from editor_backend.contract.base import Json, Mutation, Params
from editor_backend.dispatch.call import Call, Direct, OnDocument, OnFiles, OnSession, PlansWrites
from editor_backend.dispatch.command import Command
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.parsing import parse_params
from editor_backend.dispatch.planned_writes import PlannedWrites, write_planned
from editor_backend.dispatch.replying import PendingReply, repeat, start_reply
from editor_backend.dispatch.route_choice import (
    file_route,
    leaves_renderer_alone,
    live_route,
    subject_path,
    takes_file_route,
)
from editor_backend.errors import Refusal, with_messages
from editor_backend.formats.codecs import document_of
from editor_backend.store.atomic import FileChanged
from editor_backend.store.recovery.request_ids import RequestId
from editor_backend.workspace.save_queue import SaveQueue
from editor_backend.workspace.saving import ATTEMPTS, keeps_changing
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.saves = workspace, SaveQueue(workspace)
        self._under_way: dict[str, asyncio.Event] = {}

    async def dispatch(self, call: Call, body: Json, content: bytes = b"") -> Json:
        """For callers in this process, which may be cancelled: a change once begun runs on."""
        params = parse_params(call, body)
        work = self.run(call, params, body, content)
        if isinstance(params, Mutation) and not call.cancellable:
            return await asyncio.shield(self.workspace.tasks.spawn(work))
        return await work

    async def run(self, call: Call, params: Params, body: Json, content: bytes = b"") -> Json:
        """Returns the reply, or raises `Refusal`. `body` is what `params` were parsed from."""
        try:
            if isinstance(call.handler, Direct):
                reply = await call.handler.run(self.workspace, params)
                return with_messages({"ok": True, **self._with_warnings(reply)})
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
            return with_messages(self._with_warnings(await self._once(command), of_log=True))
        except Refusal as refusal:
            refusal.details = self._with_warnings(refusal.details, of_log=True)
            raise

    def _with_warnings(self, reply: Json, *, of_log: bool = False) -> Json:
        """Adds what holds just now. It is no part of a receipt, which a repeat gets later."""
        workspace = self.workspace
        added = workspace.recovery_log.warnings if of_log else []
        if "warnings" in reply and "scenePath" in reply:
            added += workspace.relay.warnings(reply.get("from", reply["scenePath"]))
        if not added:
            return reply
        return reply | {"warnings": list(dict.fromkeys([*reply.get("warnings", ()), *added]))}

    async def _once(self, command: Command) -> Json:
        """Performs the call, unless its requestId says that it was performed before."""
        log, given_id = self.workspace.recovery_log, command.params.requestId
        log.locate()
        if given_id is None or command.body.get("dryRun"):
            reply = await (await self._perform(command)).reply()
        else:
            request_id = RequestId(log.recorder, given_id, command.call.name, command.body)
            async with self._alone(given_id, command.arrived):
                command.request_id, earlier = request_id, request_id.earlier()
                once = repeat(command, earlier, self.saves) if earlier else self._perform(command)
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

    async def _perform(self, command: Command) -> PendingReply:
        handler = command.call.handler
        if isinstance(handler, PlansWrites):
            return await self._plan_and_write(command, handler)
        if isinstance(handler, OnFiles):
            async with self._turn():
                return start_reply(command, await handler.run(command, command.params), self.saves)
        if isinstance(handler, OnSession):
            async with self._turn(shares_saves=True, beside_renderer=True):
                command.route, command.revision = "live", self.workspace.session.revision
                check_expectations(command, lambda: None, [command.revision])
                return start_reply(command, await handler.run(command, command.params), self.saves)
        assert isinstance(handler, OnDocument)
        return await self._on_document(command, handler)

    async def _on_document(self, command: Command, handler: OnDocument) -> PendingReply:
        workspace = self.workspace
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
                return start_reply(command, await file_route(command, handler, path), self.saves)
            route = await live_route(command, handler, path, self.saves)
            done = await handler.run(route, command.params)
            route.describe()
            return start_reply(command, done, self.saves)

    async def _plan_and_write(self, command: Command, handler: PlansWrites) -> PendingReply:
        """Cancelling it while it plans writes nothing. Once it writes, it runs to the end."""

        async def write(planned: PlannedWrites) -> PendingReply | None:
            async with self._turn():
                with suppress(FileChanged):
                    return start_reply(command, await write_planned(command, planned), self.saves)
            return None

        for _ in range(ATTEMPTS):
            planned = await handler.run(command, command.params)
            if pending := await asyncio.shield(self.workspace.tasks.spawn(write(planned))):
                return pending
        raise keeps_changing(planned.writes[0].path.key)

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
