"""Runs a call from its parameters to its reply: at most once, in its turn, logged and saved."""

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
    """Runs every call, whether it came over HTTP or MCP. `run` is the place to start reading."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.saves = SaveQueue(workspace)
        self._running_requests: dict[str, asyncio.Event] = {}

    async def dispatch(self, call: Call, body: Json, content: bytes = b"") -> Json:
        """Checks a body and runs the call, for callers in this process.

        If the caller is cancelled, a change that has begun still runs to its end.
        """
        params = parse_params(call, body)
        work = self.run(call, params, body, content)
        if isinstance(params, Mutation) and not call.cancellable:
            return await asyncio.shield(self.workspace.tasks.spawn(work))
        return await work

    async def run(self, call: Call, params: Params, body: Json, content: bytes = b"") -> Json:
        """Runs a call and returns its reply, or raises `Refusal`.

        `body` is what `params` were parsed from, and `content` an uploaded file.
        """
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
        """Runs a call that can change something. Its reply or refusal gets the current warnings."""
        try:
            return with_messages(
                self._with_warnings(await self._perform_once(command), of_log=True)
            )
        except Refusal as refusal:
            refusal.details = self._with_warnings(refusal.details, of_log=True)
            raise

    def _with_warnings(self, reply: Json, *, of_log: bool = False) -> Json:
        """Adds the current warnings about the renderer and, with `of_log`, the recovery log.

        They stay out of the stored reply, since they may no longer hold when a retry gets that.
        """
        workspace = self.workspace
        added = workspace.recovery_log.warnings if of_log else []
        if "warnings" in reply and "scenePath" in reply:
            added += workspace.relay.warnings(reply.get("from", reply["scenePath"]))
        if not added:
            return reply
        return reply | {"warnings": list(dict.fromkeys([*reply.get("warnings", ()), *added]))}

    async def _perform_once(self, command: Command) -> Json:
        """Performs the call, unless its requestId says that it was performed before."""
        log = self.workspace.recovery_log
        given_id = command.params.requestId
        log.locate()
        if given_id is None or command.body.get("dryRun"):
            pending = await self._perform(command)
            reply = await pending.reply()
        else:
            request_id = RequestId(log.recorder, given_id, command.call.name, command.body)
            async with self._one_at_a_time(given_id, command.arrived):
                stored_reply = request_id.earlier()
                command.request_id = request_id
                if stored_reply:
                    pending = await repeat(command, stored_reply, self.saves)
                else:
                    pending = await self._perform(command)
                reply = await pending.reply()
        return await self._with_scene(command, reply) if command.body.get("returnScene") else reply

    @asynccontextmanager
    async def _one_at_a_time(self, request_id: str, arrived: float) -> AsyncIterator[None]:
        """Lets one call at a time run under a requestId.

        A retry waits for the first try, even for one that a renderer has yet to answer.
        """
        while first := self._running_requests.get(request_id):
            await first.wait()
        finished = self._running_requests[request_id] = asyncio.Event()
        try:
            await self.workspace.relay.await_late_answer(request_id, arrived)
            yield
        finally:
            del self._running_requests[request_id]
            finished.set()

    async def _perform(self, command: Command) -> PendingReply:
        """Runs the handler in the way that its kind asks for. Any save comes afterwards."""
        handler = command.call.handler
        if isinstance(handler, PlansWrites):
            return await self._plan_and_write(command, handler)
        if isinstance(handler, OnFiles):
            async with self._turn():
                return start_reply(command, await handler.run(command, command.params), self.saves)
        if isinstance(handler, OnSession):
            async with self._turn(shares_saves=True, beside_renderer=True):
                command.route = "live"
                command.revision = self.workspace.session.revision
                check_expectations(command, lambda: None, [command.revision])
                return start_reply(command, await handler.run(command, command.params), self.saves)
        assert isinstance(handler, OnDocument)
        return await self._on_document(command, handler)

    async def _on_document(self, command: Command, handler: OnDocument) -> PendingReply:
        """Finds the call's document and route, and runs the handler in a turn."""
        workspace = self.workspace
        path = await subject_path(command, handler)
        if (
            path
            and takes_file_route(command, handler, path)
            and not workspace.session.find(path.key)
        ):
            with suppress(Refusal):
                # Parse the file before taking the lock, so that no other edit waits for that.
                await workspace.disk.closed.get(path)
        sharing = handler.shares_saves and command.saves and not command.params.expectedHash
        beside = leaves_renderer_alone(command, handler, path)
        async with self._turn(shares_saves=sharing, beside_renderer=beside):
            if takes_file_route(command, handler, path):
                return start_reply(command, await file_route(command, handler, path), self.saves)
            route = await live_route(command, handler, path, self.saves)
            result = await handler.run(route, command.params)
            route.describe()
            return start_reply(command, result, self.saves)

    async def _plan_and_write(self, command: Command, handler: PlansWrites) -> PendingReply:
        """Lets the handler work out files, then writes them. If they changed meanwhile, it retries.

        Cancelling it while it plans writes nothing. Once it writes, it runs to the end.
        """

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
        """Takes a turn. The saves that are due are made first, unless this call `shares_saves`."""
        async with self.workspace.turn(beside_renderer=beside_renderer):
            if not shares_saves:
                await self.saves.drain()
            yield

    async def _with_scene(self, command: Command, reply: Json) -> Json:
        """Adds the whole scene to a reply. The call has taken effect, so a failure only warns."""
        try:
            subject = await find_subject(
                self.workspace, reply["scenePath"] or "", command.params.proposal
            )
            return reply | {"scene": document_of(subject.document.kind, subject.scene)}
        except Refusal as refusal:
            warning = "The scene can't be returned. " + refusal.message
            return reply | {"warnings": [*reply["warnings"], warning]}
