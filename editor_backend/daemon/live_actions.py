"""Actions on the open scene that need the disk. The daemon performs them; the renderer follows."""

import asyncio

from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.daemon import basic
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.open_scene import UNSEEN
from editor_backend.daemon.outside import take_in_scene
from editor_backend.daemon.references import with_guids
from editor_backend.daemon.renderer import edit_scene, resync, take_steps
from editor_backend.daemon.replies import WriteReceipt, acknowledge, envelope
from editor_backend.daemon.saving import conclude, keep_checkpoint, keeps_changing
from editor_backend.daemon.scene_choice import scaffold
from editor_backend.errors import Refusal, brief
from editor_backend.formats.restoring import restoring
from editor_backend.scene.editing import trials
from editor_backend.scene.merging.merge import still_open, take_disk
from editor_backend.scene.model import Patch
from editor_backend.session.steps import Clear, EndAsset, Note, pack
from editor_backend.store.atomic import FileChanged
from editor_backend.store.checkpoints import Checkpoint
from editor_backend.store.wipe import ADVICE, wipe_refusal


async def dry_run(editor: Editor, job: Job[p.SceneMutate]) -> Json:
    workspace, opened = editor.workspace, editor.open
    if editor.unreported:
        job.warnings.append(basic.UNREPORTED)
    ops = await with_guids(editor, job.body["ops"], opened.path, workspace.scene.header)
    patch, fields, _ = trials.dry_run(workspace.scene, editor.catalog.library, ops)
    guard = workspace.guard
    if (
        opened.path
        and not opened.cleared
        and guard.blocks(guard.fill(opened.file), guard.fill_after(workspace.scene, patch))
    ):
        job.warnings.append(f"Saving this would be refused as a wipe. {ADVICE}")
    return envelope(editor, job, fields, live=True)


async def write_through(editor: Editor, job: Job[p.SceneMutate]) -> Json:
    """A batch with `setBaseScene`: the file is written, and then the live world takes it."""
    job.refuse_unless_writing()
    workspace, opened, scene = editor.workspace, editor.open, editor.workspace.scene
    if opened.dirty or editor.unreported or opened.path is None:
        raise Refusal(
            "unsaved_changes",
            "setBaseScene writes the file, and the open scene isn't saved. "
            "Use save-all or revert-scene first.",
        )
    if opened.disk_error:
        raise opened.disk_error
    ops = await with_guids(editor, job.body["ops"], opened.path, scene.header)
    patch, fields, payloads = trials.try_ops(scene, editor.catalog.library, ops)
    reply = envelope(editor, job, fields, live=False, path=opened.path)
    if not patch:
        return acknowledge(editor, job, reply | {"saved": True})
    file = opened.file.patched(patch, trials.inverse_of(scene, patch))
    receipt = WriteReceipt(editor, job, reply, opened.path)
    path = editor.project.resolve(opened.path, "scene")
    async with editor.file_lock:
        try:
            written = await editor.writer.write_scene(
                path, file, opened.file, opened.file.pieces, witness=receipt
            )
        except FileChanged:
            opened.signature = UNSEEN
            raise keeps_changing(opened.path) from None
    event = "!batch" if len(ops) > 1 else "!edit"
    edit_scene(
        editor, patch, event, job.origin("Set the base scene"), {"count": len(ops), "ops": payloads}
    )
    opened.signature = written.signature or UNSEEN
    workspace.mark_saved(file)
    workspace.count_write(path.key)
    if editor.basic_renderer:
        resync(editor)
    return acknowledge(editor, job, receipt.reply | {"revision": workspace.revision})


async def revert_scene(editor: Editor, job: Job[Mutation]) -> Json:
    opened = editor.open
    await take_in_scene(editor, thorough=True)
    if opened.disk_error:
        raise opened.disk_error
    if opened.path is None or opened.missing:
        raise Refusal("not_found", "The scene has no file to go back to. Use undo or new-scene.")
    patch = opened.reverting()
    fields = await basic.tell_patch(editor, job, patch)
    edit_scene(editor, patch, "!revert", job.origin("Revert to the file"), {})
    opened.cleared = False
    editor.workspace.mark_safe()
    editor.workspace.changed_otherwise()
    return conclude(editor, job, fields)


async def clear_scene(editor: Editor, job: Job[p.ClearScene]) -> Json:
    opened, scene = editor.open, editor.workspace.scene
    patch, fields = trials.clearing(scene, await scaffold(editor))
    text = opened.rendered(scene).text()
    fields["checkpoint"] = await keep_checkpoint(editor, "clear", opened.path, text)
    said = await basic.tell_patch(editor, job, patch)
    if opened.conflicts:
        # The file's side of these was never in the live world, so the checkpoint lacks it.
        await keep_checkpoint(editor, "clear", opened.path, opened.file.text())
        opened.drop_conflicts()
        editor.workspace.changed_otherwise()
    note = Note("!clear", job.origin("Clear the scene"), {"reason": job.params.reason, **fields})
    take_steps(editor, [Clear(pack(patch)), note], patch)
    return conclude(editor, job, said | fields)


async def checkpoint(editor: Editor, job: Job[p.Checkpoint]) -> Json:
    opened = editor.open
    if editor.unreported:
        job.warnings.append(basic.UNREPORTED)
    kept = Checkpoint(opened.path, opened.rendered(editor.workspace.scene).text())
    await asyncio.to_thread(editor.checkpoints.add, job.params.name, kept)
    return acknowledge(editor, job, envelope(editor, job, {"name": job.params.name}, live=True))


async def restore_checkpoint(editor: Editor, job: Job[p.Checkpoint]) -> Json:
    workspace, opened, name = editor.workspace, editor.open, job.params.name
    text = (await asyncio.to_thread(editor.checkpoints.get, name)).text
    current = opened.rendered(workspace.scene)
    patch, past = await asyncio.to_thread(
        lambda: restoring(workspace.scene, current, opened.file.scene(), text, name)
    )
    fields = await basic.tell_patch(editor, job, patch)
    for entity in past if past.layout.style == current.layout.style else ():
        if entity.key in patch.entities:
            opened.file.remember(entity)
    edit_scene(editor, patch, "!restore", job.origin(f"Restore {name}"), {"name": name})
    workspace.permit_wipe()
    workspace.changed_otherwise()
    return conclude(editor, job, fields | {"name": name})


async def resolve_conflicts(editor: Editor, job: Job[p.ResolveConflicts]) -> Json:
    workspace, opened, scene = editor.workspace, editor.open, editor.workspace.scene
    by_id = {conflict.id: conflict for conflict in opened.conflicts}
    ids = list(by_id) if job.params.ids is None else job.params.ids
    if unknown := [name for name in ids if name not in by_id]:
        raise Refusal("not_found", f"No conflict is {brief(unknown[0])}. editor-state lists them.")
    chosen = [by_id.pop(name) for name in dict.fromkeys(ids)]
    patch, remaining = Patch(), list(by_id.values())
    if chosen and job.params.keep == "disk":
        disk = opened.file.scene()
        mix = take_disk(scene, disk, chosen)
        patch = scene.patch_to(mix.header, mix.entities.values())
        remaining = still_open(remaining, [], mix, disk)
    guard = workspace.guard
    saving = job.saves(workspace.mode) and not remaining and not opened.cleared
    if chosen and saving and guard.blocks(guard.fill(opened.file), guard.fill_after(scene, patch)):
        raise wipe_refusal(opened.path)
    fields = await basic.tell_patch(editor, job, patch)

    origin = job.origin(f"Keep the {job.params.keep} side of {len(chosen)} conflict(s)")
    left, were_open = workspace.session.state, opened.conflicts
    edit_scene(editor, patch, "!resolve", origin, {"keep": job.params.keep, "count": len(chosen)})
    if patch:
        kept = {conflict.id for conflict in remaining}
        opened.settled[left] = [conflict for conflict in were_open if conflict.id not in kept]
    opened.conflicts = remaining if opened.unsaved else []
    workspace.changed_otherwise()
    fields |= {"resolved": len(chosen), "remaining": len(opened.conflicts)}
    if opened.conflicts or not chosen:
        return acknowledge(editor, job, envelope(editor, job, fields, live=True))
    return conclude(editor, job, fields, was_dirty=bool(opened.unsaved))


async def discard_asset_edits(editor: Editor, job: Job[p.DiscardAssetEdits]) -> Json:
    parked = editor.workspace.session.parked()
    named = [editor.project.resolve(path).key for path in job.params.paths or parked]
    fields = await basic.tell(editor, job)
    discarded = [path for path in parked if path in named]
    job.warnings += [f"{path} has no unsaved edits." for path in named if path not in parked]
    if discarded:
        note = Note("!discard", job.origin("Discard asset edits"), {"paths": discarded[:50]})
        take_steps(editor, [*map(EndAsset, discarded), note])
    return acknowledge(
        editor, job, envelope(editor, job, {"discarded": discarded} | fields, live=True)
    )
