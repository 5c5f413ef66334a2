"""Calls on a scene that no renderer has open. They write at once, under the file lock."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from hashlib import sha256

from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.references import with_guids
from editor_backend.daemon.renderer import take_steps
from editor_backend.daemon.replies import WriteReceipt, acknowledge, check_expectations, envelope
from editor_backend.daemon.saving import ATTEMPTS, keep_checkpoint, keeps_changing
from editor_backend.daemon.scene_choice import scaffold, scene_for_file_route
from editor_backend.formats.scene_file import SceneFile, read_scene_file
from editor_backend.scene.editing import trials
from editor_backend.scene.model import Patch
from editor_backend.scene.reading.validate import version_warnings
from editor_backend.session.steps import Note
from editor_backend.store import atomic
from editor_backend.store.checkpoints import Checkpoint
from editor_backend.store.paths import ProjectPath
from editor_backend.store.scenes import Loaded
from editor_backend.store.wipe import ADVICE

Plan = Callable[[ProjectPath, Loaded], Awaitable[tuple[Patch, Json]]]


async def _load(
    editor: Editor, job: Job[Mutation], *, to_write: bool = False
) -> tuple[ProjectPath, Loaded]:
    path = await scene_for_file_route(editor, job.scene)
    loaded = await editor.scenes.get(path, to_write=to_write)
    check_expectations(editor, job.params, loaded.file.sha256, has_revision=False)
    job.warnings = version_warnings(loaded.scene.header)
    if editor.workspace.shelved.get(path.key):
        job.warnings.append(f"{path.key} has unsaved work, which is merged in when it is opened.")
    return path, loaded


async def _write(
    editor: Editor,
    job: Job[Mutation],
    path: ProjectPath,
    file: SceneFile,
    stored: SceneFile | None,
    over: list[bytes] | None,
    fields: Json,
) -> tuple[Json, atomic.Signature | None]:
    receipt = WriteReceipt(
        editor, job, envelope(editor, job, fields, live=False, path=path.key), path.key
    )
    allowed = job.call.name in ("clear-scene", "restore-checkpoint")
    written = await editor.writer.write_scene(
        path, file, stored, over, allow_wipe=allowed, witness=receipt
    )
    editor.workspace.count_write(path.key)
    return acknowledge(editor, job, receipt.reply), written.signature


async def _edit(editor: Editor, job: Job[Mutation], plan: Plan) -> Json:
    """If the file changes under the write, the edit is worked out again on the new one."""
    job.refuse_unless_writing()
    for attempt in range(ATTEMPTS):
        path, loaded = await _load(editor, job, to_write=attempt == 0)
        patch, fields = await plan(path, loaded)
        old = loaded.file
        if not patch:
            if not await asyncio.to_thread(atomic.holding, path.file, old.pieces):
                continue
            reply = envelope(editor, job, fields, live=False, path=path.key)
            return acknowledge(editor, job, reply | {"saved": True})
        file = old.patched(patch, trials.inverse_of(loaded.scene, patch))
        try:
            reply, signature = await _write(editor, job, path, file, old, old.pieces, fields)
        except atomic.FileChanged:
            continue
        loaded.scene.apply(patch)
        loaded.scene.share(file.spelled)
        loaded.file, loaded.signature, loaded.settled = file, signature, False
        return reply
    raise keeps_changing(path.key)


async def scene_mutate(editor: Editor, job: Job[p.SceneMutate]) -> Json:
    async def plan(path: ProjectPath, loaded: Loaded) -> tuple[Patch, Json]:
        ops = await with_guids(editor, job.body["ops"], path.key, loaded.scene.header)
        run = trials.dry_run if job.params.dryRun else trials.try_ops
        patch, fields, _ = run(loaded.scene, editor.catalog.library, ops)
        return patch, fields

    if not job.params.dryRun:
        return await _edit(editor, job, plan)
    path, loaded = await _load(editor, job)
    patch, fields = await plan(path, loaded)
    guard = editor.writer.guard
    if guard.blocks(guard.fill(loaded.file), guard.fill_after(loaded.scene, patch)):
        job.warnings.append(f"Saving this would be refused as a wipe. {ADVICE}")
    return envelope(editor, job, fields, live=False, path=path.key)


async def clear_scene(editor: Editor, job: Job[p.ClearScene]) -> Json:
    async def plan(path: ProjectPath, loaded: Loaded) -> tuple[Patch, Json]:
        patch, fields = trials.clearing(loaded.scene, await scaffold(editor))
        fields["checkpoint"] = await keep_checkpoint(editor, "clear", path.key, loaded.file.text())
        return patch, fields

    reply = await _edit(editor, job, plan)
    payload = {
        "reason": job.params.reason,
        "scenePath": reply["scenePath"],
        "checkpoint": reply["checkpoint"],
    }
    editor.spawn(_journal(editor, Note("!clear", job.origin("Clear the scene"), payload)))
    return reply


async def _journal(editor: Editor, note: Note) -> None:
    """The file route never waits for the live one, which a stalled renderer may be holding."""
    async with editor.live_lock:
        take_steps(editor, [note])
        editor.workspace.flush()


async def checkpoint(editor: Editor, job: Job[p.Checkpoint]) -> Json:
    path, loaded = await _load(editor, job)
    await asyncio.to_thread(
        editor.checkpoints.add, job.params.name, Checkpoint(path.key, loaded.file.text())
    )
    return acknowledge(
        editor, job, envelope(editor, job, {"name": job.params.name}, live=False, path=path.key)
    )


async def delete_checkpoint(editor: Editor, job: Job[p.Checkpoint]) -> Json:
    live = editor.is_live(job.scene)
    if not live:
        check_expectations(editor, job.params, lambda: None, has_revision=False)
    await asyncio.to_thread(editor.checkpoints.delete, job.params.name)
    return acknowledge(editor, job, envelope(editor, job, {"name": job.params.name}, live=live))


async def restore_checkpoint(editor: Editor, job: Job[p.Checkpoint]) -> Json:
    """Writes the checkpoint's own bytes, so it also mends a file that is unreadable or gone."""
    job.refuse_unless_writing()
    name, path = job.params.name, await scene_for_file_route(editor, job.scene)
    kept = await asyncio.to_thread(editor.checkpoints.get, name)
    file = await asyncio.to_thread(read_scene_file, kept.text, f"The checkpoint {name}")
    over = (await asyncio.to_thread(atomic.read, path))[0] if os.path.exists(path.file) else None
    check_expectations(
        editor, job.params, lambda: sha256(over or b"").hexdigest(), has_revision=False
    )
    await editor.catalog.refresh([path.key])
    listed = editor.catalog.files.get(path.key)
    guid = listed.guid if listed else None
    if guid is None and kept.scene_path != path.key:
        guid = job.stable_guid(path.key)
    if guid and guid != file.header.get("id"):
        file = file.patched(Patch(header=file.header | {"id": guid}), Patch())
    fields = {"name": name}
    if over is not None:
        if file.holds(over):
            return acknowledge(
                editor,
                job,
                envelope(editor, job, fields, live=False, path=path.key) | {"saved": True},
            )
        fields["checkpoint"] = await keep_checkpoint(editor, "restore", path.key, over)
    try:
        return (
            await _write(editor, job, path, file, None, None if over is None else [over], fields)
        )[0]
    except atomic.FileChanged:
        raise keeps_changing(path.key) from None
