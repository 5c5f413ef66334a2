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
        path = reply["scenePath"]
        scene = (
            await scene_at(editor, editor.project.resolve(path)) if path else editor.workspace.scene
        )
        reply["scene"] = scene.document()
    return reply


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
    reply, owed = receipt.reply | {"repeated": True}, receipt.owes
    if owed is None:
        return reply
    async with editor.live_lock:
        await catch_up(editor)
        opened = editor.workspace.open
        if opened and owed == opened.path:
            owe(editor, job, reply, None)
        elif editor.project.kind_of(owed) != "scene" and owed in editor.workspace.session.assets:
            owe(editor, job, reply, owed)
        else:
            warn(reply, [f"The edit was applied, but {owed} is no longer open to save it."])
    return await _once_saved(job, reply)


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
            reply = await _live(editor, job)
        return await _once_saved(job, reply)


async def _named_scene(editor: Editor, job: Job[Mutation]) -> ProjectPath | None:
    if not isinstance(job.params, p.OnScene):
        return None
    spelling = job.params.path
    if spelling is None and job.call.name == "restore-checkpoint":
        # A checkpoint goes back to its own scene, not over whichever happens to be open.
        spelling = await asyncio.to_thread(editor.checkpoints.scene_of, job.body["name"])
    return None if spelling is None else editor.project.resolve(spelling, "scene")


async def _live(editor: Editor, job: Job[Mutation]) -> Json:
    opened = editor.open
    if job.params.expectedHash is not None:
        await settle(editor)
    unseen = opened.path is None or opened.missing or opened.disk_error
    check_expectations(
        editor, job.params, lambda: None if unseen else opened.file.sha256(), has_revision=True
    )
    if editor.unopened:
        job.warnings.append(f"An untitled scene is open because {editor.unopened[1]}")
    return await _LIVE.get(job.call.name, live_edits.relayed)(editor, job)


async def _once_saved(job: Job[Mutation], reply: Json) -> Json:
    if job.debt:
        await job.debt.settled.wait()
        if job.debt.refusal:
            raise job.debt.refusal.after("The edit is applied and live, but not saved.", reply)
    return reply
