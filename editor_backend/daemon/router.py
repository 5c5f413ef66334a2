"""Sequences a mutating call: once only, by the right route, after outside changes, then saved."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.registry import CALLS, Call
from editor_backend.daemon import basic, file_calls, file_route, live_actions, live_edits
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.opening import release_departed, switch_scene
from editor_backend.daemon.outside import take_in_scene
from editor_backend.daemon.references import scene_at
from editor_backend.daemon.relay import unknown_outcome
from editor_backend.daemon.replies import check_expectations, warn
from editor_backend.daemon.requests import Receipt, Ticket
from editor_backend.daemon.save_all import save_all
from editor_backend.daemon.saving import owe, settle
from editor_backend.errors import Refusal
from editor_backend.store.paths import ProjectPath

Handler = Callable[[Editor, Job[Any]], Awaitable[Json]]


async def _mutate_open_scene(editor: Editor, job: Job[p.SceneMutate]) -> Json:
    if job.params.dryRun:
        return await live_actions.dry_run(editor, job)
    if any(op["op"] == "setBaseScene" for op in job.params.ops):
        await settle(editor)
        return await live_actions.write_through(editor, job)
    return await live_edits.scene_mutate(editor, job)


# With a renderer. An action that isn't named here is simply relayed.
_LIVE: dict[str, Handler] = {
    "scene-mutate": _mutate_open_scene,
    "prefab": live_edits.prefab,
    "undo": live_edits.undo_or_redo,
    "redo": live_edits.undo_or_redo,
    "save-all": save_all,
    "load-scene": switch_scene,
    "new-scene": switch_scene,
    "revert-scene": live_actions.revert_scene,
    "clear-scene": live_actions.clear_scene,
    "checkpoint": live_actions.checkpoint,
    "restore-checkpoint": live_actions.restore_checkpoint,
    "delete-checkpoint": file_route.delete_checkpoint,
    "resolve-conflicts": live_actions.resolve_conflicts,
    "discard-asset-edits": live_actions.discard_asset_edits,
    **{call.name: live_edits.edit_asset for call in CALLS if call.scope == "asset"},
}
# On a scene that isn't open.
_CLOSED: dict[str, Handler] = {
    "scene-mutate": file_route.scene_mutate,
    "clear-scene": file_route.clear_scene,
    "checkpoint": file_route.checkpoint,
    "restore-checkpoint": file_route.restore_checkpoint,
    "delete-checkpoint": file_route.delete_checkpoint,
}
_FILES: dict[str, Handler] = {
    "asset-write": file_calls.asset_write,
    "create-asset": file_calls.create_asset,
    "move-file": file_calls.move_file,
    "delete-asset": file_calls.delete_asset,
    **{call.name: file_calls.edit_asset for call in CALLS if call.scope == "asset"},
}
# Plain edits may run between another call's edit and its save, and so share that save.
_SHARING = (
    "scene-mutate",
    "create-entity",
    "duplicate-entity",
    "delete-entities",
    "reparent-entity",
)


async def catch_up(editor: Editor) -> None:
    """Takes in all that happened unasked. It needs the live lock."""
    await release_departed(editor)
    if editor.workspace.open and (relay := editor.basic_renderer):
        basic.absorb_unasked(editor, relay)
    await take_in_scene(editor)


async def perform(editor: Editor, call: Call, params: Mutation, body: Json) -> Json:
    job = Job(call, params, body, None)
    if params.requestId is None or body.get("dryRun"):
        reply = await _route(editor, job)
    else:
        job.ticket = Ticket(editor.workspace.log, params.requestId, call.name, body)
        async with _alone(editor, job, params.requestId):
            receipt = job.ticket.earlier()
            reply = await (_repeat(editor, job, receipt) if receipt else _route(editor, job))
    if body.get("returnScene"):
        await _add_scene(editor, reply)
    return reply


async def _add_scene(editor: Editor, reply: Json) -> None:
    """The call has taken effect, so nothing here may fail it."""
    path = reply["scenePath"]
    try:
        scene = (
            await scene_at(editor, editor.project.resolve(path)) if path else editor.workspace.scene
        )
        reply["scene"] = scene.document()
    except Refusal as refusal:
        warn(reply, [f"The scene can't be returned. {refusal}"])


@asynccontextmanager
async def _alone(editor: Editor, job: Job[Mutation], request_id: str) -> AsyncIterator[None]:
    """A repeat waits for the first try, even for one that a basic renderer has yet to answer."""
    while first := editor.requests_under_way.get(request_id):
        await first.wait()
    done = editor.requests_under_way[request_id] = asyncio.Event()
    try:
        while relay := editor.basic_renderer:
            calls = (*relay.late.values(), *(unasked.call for unasked in relay.unasked))
            if not any(call and call.params.requestId == request_id for call in calls):
                break
            if time.monotonic() > job.arrived + editor.config.renderer_timeout:
                raise unknown_outcome("has not yet answered the first try")
            await asyncio.sleep(0.02)
        yield
    finally:
        del editor.requests_under_way[request_id]
        done.set()


async def _repeat(editor: Editor, job: Job[Mutation], receipt: Receipt) -> Json:
    reply: Json = {**receipt.reply, "repeated": True}
    owed = receipt.owes
    if not reply["ok"]:
        refusal = Refusal(reply["code"], reply["error"], applied=reply["mutationApplied"])
        refusal.details = reply
        raise refusal
    if owed is None:
        return reply
    async with editor.live_lock:
        await catch_up(editor)
        session, opened = editor.workspace.session, editor.workspace.open
        since = [event for event in session.journal if event["seq"] > receipt.seq]
        asset = owed if owed in session.assets else None
        if len(since) < session.last_seq - receipt.seq or any(map(_takes_back, since)):
            warn(
                reply,
                ["The edit may have been taken back since, so this repeat saved nothing."],
            )
        elif opened and (asset or owed == opened.path):
            if since and opened.unsaved and not asset:
                warn(reply, ["Saving took later unsaved edits along."])
            owe(editor, job, reply, asset)
        else:
            warn(reply, [f"The edit was applied, but {owed} is no longer open to save it."])
    return await _once_saved(job, reply, applied=True)


def _takes_back(event: Json) -> bool:
    kinds = ("!undo", "!revert", "!load", "!clear", "!restore", "!discard")
    return event["type"] in kinds or event["payload"].get("keep") == "disk"


async def _route(editor: Editor, job: Job[Mutation]) -> Json:
    name = job.call.name
    job.scene = await _named_scene(editor, job)
    while True:
        if name in _CLOSED and not editor.is_live(job.scene):
            async with editor.file_lock:
                if not editor.is_live(job.scene):
                    return await _CLOSED[name](editor, job)
            continue
        async with editor.live_lock:
            await catch_up(editor)
            if editor.debts and not (name in _SHARING and job.saves(editor.workspace.mode)):
                await settle(editor)
            if name in _CLOSED and not editor.is_live(job.scene):
                continue
            if name in _FILES and (job.call.scope == "file" or not editor.is_live(None)):
                async with editor.file_lock:
                    return await _FILES[name](editor, job)
            revision = editor.workspace.revision
            reply = await _live(editor, job)
        applied = reply["revision"] != revision or bool(reply.get("resolved"))
        return await _once_saved(job, reply, applied=applied)


async def _named_scene(editor: Editor, job: Job[Mutation]) -> ProjectPath | None:
    if not isinstance(job.params, p.OnScene):
        return None
    spelling = job.params.path
    if spelling is None and job.call.name == "restore-checkpoint":
        spelling = await asyncio.to_thread(editor.checkpoints.scene_of, job.body["name"])
        opened = editor.workspace.open
        if opened and opened.path and spelling not in (None, opened.path):
            raise Refusal(
                "invalid_request",
                f"That checkpoint is of {spelling}, and {opened.path} is open. "
                "Give the one that it should replace as path.",
            )
        spelling = None if opened else spelling
    return None if spelling is None else editor.project.resolve(spelling, "scene")


async def _live(editor: Editor, job: Job[Mutation]) -> Json:
    if job.params.expectedHash is not None:
        await settle(editor)
    check_expectations(editor, job.params, editor.open.sha256, has_revision=True)
    if editor.unopened:
        job.warnings.append(f"An untitled scene is open because {editor.unopened[1]}")
    return await _LIVE.get(job.call.name, live_edits.relayed)(editor, job)


async def _once_saved(job: Job[Mutation], reply: Json, *, applied: bool) -> Json:
    if job.debt:
        await job.debt.settled.wait()
        if (refusal := job.debt.refusal) and applied:
            raise refusal.after("The edit is applied and live, but not saved.", reply)
        if refusal:
            raise refusal
    return reply
