"""Saving the open scene and parked assets, for `save-all` and for calls that save as they go."""

import asyncio
import os

from editor_backend.assets.checks import check_document
from editor_backend.contract.base import Json, Mutation
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Debt, Job
from editor_backend.daemon.open_scene import UNSEEN
from editor_backend.daemon.outside import take_in_assets, take_in_scene
from editor_backend.daemon.renderer import take_steps
from editor_backend.daemon.replies import acknowledge, envelope, warn
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import read_object
from editor_backend.session.steps import AssetStored
from editor_backend.store import atomic
from editor_backend.store.atomic import FileChanged
from editor_backend.store.checkpoints import Checkpoint
from editor_backend.store.paths import ASSET_KINDS

ATTEMPTS = 5


def keeps_changing(path: str | None) -> Refusal:
    return Refusal("merge_conflict", f"Another program keeps changing {path}. Try again.")


def wipe_allowed(editor: Editor) -> bool:
    return editor.open.cleared or editor.workspace.session.state in editor.open.safe_states


async def keep_checkpoint(editor: Editor, reason: str, path: str | None, text: bytes) -> str:
    """Comes before anything that replaces a scene beyond undo."""
    return await asyncio.to_thread(editor.checkpoints.add_automatic, reason, Checkpoint(path, text))


async def save_scene(editor: Editor, *, create: bool = False, overwrite: bool = False) -> Json:
    """Returns the reply's fields. The caller flushes the log."""
    workspace, opened = editor.workspace, editor.open
    for attempt in range(ATTEMPTS):
        await take_in_scene(editor, thorough=attempt > 0)
        if opened.path is None or (opened.missing and not create):
            why = "The scene is untitled" if opened.path is None else f"{opened.path} was deleted"
            return {"saved": False, "warnings": [f"{why}, so only save-all will write it."]}
        if editor.unreported:
            return {"saved": False}
        if opened.conflicts:
            raise Refusal(
                "merge_conflict",
                f"{opened.path} changed on disk in {len(opened.conflicts)} place(s) that unsaved "
                "edits changed too. editor-state lists them; settle them with resolve-conflicts.",
            )
        if opened.disk_error and not overwrite:
            refusal = Refusal("unreadable_file", f"{opened.disk_error} Or save-all with overwrite.")
            refusal.details = opened.disk_error.details
            raise refusal
        if not (opened.dirty or opened.disk_error):
            if opened.cleared:
                workspace.mark_saved(opened.file)
            return {"saved": True}
        try:
            return await _write_scene(editor, opened.path)
        except FileChanged:
            continue
    raise keeps_changing(opened.path)


async def _write_scene(editor: Editor, key: str) -> Json:
    workspace, opened = editor.workspace, editor.open
    path = editor.project.resolve(key, "scene")
    over = None if opened.missing else opened.file.pieces
    fields: Json = {}
    if opened.disk_error:
        over = [(await asyncio.to_thread(atomic.read, path))[0]]
        fields["checkpoint"] = await keep_checkpoint(editor, "overwrite", key, over[0])
    file = opened.rendered(workspace.scene)
    written = await editor.writer.write_scene(
        path, file, opened.file, over, allow_wipe=wipe_allowed(editor)
    )
    opened.signature = written.signature or UNSEEN
    workspace.mark_saved(file)
    return fields | {
        "saved": True,
        "version": workspace.count_write(key),
        "graphHash": written.sha256,
    }


async def save_asset(editor: Editor, key: str, *, overwrite: bool = False) -> None:
    """A parked document is flushed only over the bytes that it was based on."""
    take_in_assets(editor, [key])
    asset = editor.workspace.session.assets.get(key)
    if asset is None or not asset.parked:
        return
    path = editor.project.resolve(key, *ASSET_KINDS)
    text, over = asset.text.encode(), asset.stored.encode()
    check_document(path.kind, read_object(text, key) or {"id": None})  # type: ignore[arg-type]
    exists = os.path.exists(path.file)
    if overwrite and exists:
        over = atomic.read(path)[0]
    try:
        await editor.writer.write_asset(path, text, over if exists or not overwrite else None)
    except FileChanged:
        raise Refusal(
            "save_failed",
            f"{key} was changed or deleted on disk after it was edited here. Use save-all with "
            "overwrite to keep the edit, or discard-asset-edits to keep the file.",
        ) from None
    take_steps(editor, [AssetStored(key)])


def conclude(
    editor: Editor,
    job: Job[Mutation],
    fields: Json,
    *,
    asset: str | None = None,
    was_dirty: bool = False,
) -> Json:
    """Acknowledges a live mutation and, if the policy says so, puts in for its save."""
    reply = envelope(editor, job, fields, live=True)
    if not job.saves(editor.workspace.mode):
        return acknowledge(editor, job, reply)
    if was_dirty and not editor.debts:
        warn(reply, [TOOK_ALONG])
    owe(editor, job, reply, asset)
    return acknowledge(editor, job, reply, owes=asset or editor.open.path)


TOOK_ALONG = "Saving took earlier unsaved edits along."


def owe(editor: Editor, job: Job[Mutation], reply: Json, asset: str | None) -> None:
    """The save queues behind the calls that are already waiting, so they all share it."""
    if not editor.debts:
        editor.spawn(_settle_in_turn(editor))
    job.debt = Debt(job, reply, asset)
    editor.debts.append(job.debt)


async def _settle_in_turn(editor: Editor) -> None:
    async with editor.live_lock:
        await settle(editor)


async def settle(editor: Editor) -> None:
    debts, editor.debts = editor.debts, []
    try:
        for asset in {debt.asset for debt in debts}:
            await _settle(editor, asset, [debt for debt in debts if debt.asset == asset])
    except BaseException as error:
        for debt in debts:
            if not debt.reply["saved"]:
                debt.refusal = Refusal("save_failed", f"The save was cut short ({error!r}).")
        raise
    finally:
        for debt in debts:
            debt.settled.set()


async def _settle(editor: Editor, asset: str | None, debts: list[Debt]) -> None:
    fields: Json = {"saved": True}
    refusal = None
    try:
        if asset:
            await save_asset(editor, asset)
        else:
            fields = await save_scene(editor)
    except Refusal as failure:
        fields, refusal = {}, failure
    warnings = fields.pop("warnings", [])
    for debt in debts:
        debt.refusal = refusal
        debt.reply |= fields | {"unsavedChanges": editor.unsaved}
        if debt.reply["version"] is None and TOOK_ALONG in debt.reply["warnings"]:
            debt.reply["warnings"].remove(TOOK_ALONG)
        warn(debt.reply, warnings)
        if debt.job.ticket and not refusal:
            debt.job.ticket.record(debt.reply)
    warnings = editor.workspace.flush()
    for debt in debts:
        warn(debt.reply, warnings)
