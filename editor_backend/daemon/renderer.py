"""Keeps the renderer and the daemon's replica in step.

A *replica* renderer runs the same session and trades steps. A *basic* one is sent each action
by name, and may answer with its document or its changes.
"""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from editor_backend.contract.base import Json, Mutation
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.relay import Relay, unknown_outcome
from editor_backend.errors import Refusal
from editor_backend.scene.model import Patch
from editor_backend.session.protocol import LibraryUpdate, Report, Restore, Sync
from editor_backend.session.snapshot import take_snapshot
from editor_backend.session.state import Effect
from editor_backend.session.steps import (
    AssetEdit,
    Edit,
    Note,
    Origin,
    Select,
    Step,
    Undo,
    pack,
    unpack,
)
from editor_backend.store.paths import ASSET_KINDS

JUST_DIED_SECONDS = 0.2

Answer = tuple[Relay, int, msgspec.Raw]

_read_report = msgspec.json.Decoder(Report).decode


class Outcome(NamedTuple):
    """What the renderer did. `patch` is that of the Edit among the steps."""

    steps: list[Step]
    reply: Json
    patch: Patch | None = None


def resync(editor: Editor) -> None:
    """Puts the renderer back to what the daemon has acknowledged."""
    relay, workspace = editor.relay, editor.workspace
    if relay is None or workspace.open is None:
        return
    scene, path = workspace.scene, workspace.open.path
    if relay.replica:
        content = pack(Patch(dict(scene.entities), scene.header))
        relay.notify("restore", Restore(path, content, take_snapshot(workspace.session)))
    else:
        relay.notify("replace-scene", {"scenePath": path, "document": scene.document()})
    relay.out_of_step = relay.unreported = False


def take_steps(editor: Editor, steps: Sequence[Step], patch: Patch | None = None) -> Effect:
    """Applies steps that the daemon decided on, here and in a replica."""
    effect = editor.workspace.apply(steps, patch)
    if steps and (relay := editor.relay) and relay.replica and not relay.out_of_step:
        relay.notify("sync", Sync(list(steps)))
    return effect


def edit_scene(editor: Editor, patch: Patch, event: str, origin: Origin, payload: Json) -> None:
    """One undo entry and its journal event, unless the patch is empty."""
    if patch:
        take_steps(editor, [Edit(pack(patch), origin), Note(event, origin, payload)], patch)


async def ask(editor: Editor, job: Job[Mutation], method: str, params: Json) -> Answer:
    """The renderer that answered, the answer's place among its messages, and the result."""
    relay, started = editor.relay, time.monotonic()
    try:
        return await _ask(editor, job, method, params)
    except Refusal as refusal:
        # A renderer that had just died never saw the call. Its successor starts from the
        # daemon's replica, so asking again can't apply anything twice.
        died = relay and relay.peer.closed and time.monotonic() - started < JUST_DIED_SECONDS
        if not (editor.supervised and died and refusal.code == "renderer_timeout"):
            raise
    return await _ask(editor, job, method, params)


async def _ask(editor: Editor, job: Job[Mutation], method: str, params: Json) -> Answer:
    timeout = editor.config.renderer_timeout
    deadline = job.arrived + timeout
    try:
        while (relay := editor.relay) is None or relay.peer.closed:
            if not editor.supervised:
                raise unknown_outcome("went away")
            editor.renderer_arrived.clear()
            await asyncio.wait_for(editor.renderer_arrived.wait(), deadline - time.monotonic())
    except TimeoutError:
        raise unknown_outcome("did not come back in time") from None
    # Callers queued behind a stall share it. Those queued behind honest work get the full time.
    seconds = deadline - time.monotonic() if relay.silences else timeout
    if seconds <= 0.01:
        raise unknown_outcome("is not answering")
    if relay.out_of_step:
        resync(editor)
    if relay.replica and relay.library is not editor.catalog.library:
        _send_library(editor, relay)
    params = params | {"scenePath": editor.open.path}
    return relay, *await relay.request(method, params, seconds, job)


def _send_library(editor: Editor, relay: Relay) -> None:
    new, old = editor.catalog.library, relay.library.prefabs if relay.library else {}
    changed = {g: new.prefabs.get(g) for g in new.prefabs | old if new.prefabs.get(g) != old.get(g)}
    relay.notify("library", LibraryUpdate(changed, new.traits))
    relay.library = new


def read_report(editor: Editor, relay: Relay, result: msgspec.Raw) -> Outcome:
    """Checks a replica's report before any of it is believed."""
    history = editor.workspace.session.history
    try:
        report = _read_report(result)
        moves = [step for step in report.steps if not isinstance(step, Note)]
        move = moves.pop() if moves else None
        if moves or not isinstance(move, Edit | AssetEdit | Undo | Select | None):
            raise ValueError("a report holds at most one edit, undo or selection")
        if isinstance(move, Undo) and (
            move.patch or not (history.redo if move.redo else history.undo)
        ):
            raise ValueError("there is nothing to undo")
        if isinstance(move, AssetEdit):
            editor.project.resolve(move.path, *ASSET_KINDS)
        return Outcome(
            report.steps, report.reply, unpack(move.patch) if isinstance(move, Edit) else None
        )
    except (ValueError, RecursionError, Refusal) as error:
        relay.out_of_step = True
        raise unknown_outcome(f"gave an answer that can't be used ({error})") from None
