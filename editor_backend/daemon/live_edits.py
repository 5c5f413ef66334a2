"""Edits that the renderer performs: relay, guard, log, and put in for the save."""

import asyncio

from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.params import AssetEdit, Prefab, SceneMutate
from editor_backend.daemon import basic
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.outside import take_in_assets
from editor_backend.daemon.references import prefab_guid, with_guids
from editor_backend.daemon.renderer import Outcome, ask, read_report, resync
from editor_backend.daemon.replies import acknowledge, envelope
from editor_backend.daemon.saving import conclude
from editor_backend.errors import Refusal
from editor_backend.jsontext.style import new_file
from editor_backend.jsontext.values import read_object
from editor_backend.scene.prefabs.lifecycle import prefab_document
from editor_backend.scene.refs import find, ref_to
from editor_backend.session.steps import Undo
from editor_backend.store import atomic
from editor_backend.store.wipe import ADVICE, Fill, wipe_refusal


async def relayed(
    editor: Editor, job: Job[Mutation], method: str | None = None, extra: Json | None = None
) -> Json:
    workspace, opened = editor.workspace, editor.open
    relay, arrival, result = await ask(
        editor, job, method or job.call.name, job.body | (extra or {})
    )
    if relay.replica:
        outcome = read_report(editor, relay, result)
    else:
        basic.absorb_unasked(editor, relay, before=arrival)
        outcome = basic.read_result(editor, relay, result, job)
    _guard_against_wipe(editor, job, outcome)

    was_dirty = bool(opened.unsaved)
    effect = workspace.apply(outcome.steps, outcome.patch)
    if effect.assets:
        return conclude(editor, job, outcome.reply, asset=effect.assets[0])
    if job.call.scope == "asset" and relay.replica:
        return conclude(editor, job, outcome.reply, asset=outcome.reply.get("path"))
    if job.call.scope == "scene" or effect.inverse:
        return conclude(editor, job, outcome.reply, was_dirty=was_dirty)
    reply = envelope(editor, job, outcome.reply, live=True)
    if job.call.scope == "history" and job.saves(workspace.mode):
        reply["saved"] = opened.path is not None and not editor.unsaved
    return acknowledge(editor, job, reply)


def _guard_against_wipe(editor: Editor, job: Job[Mutation], outcome: Outcome) -> None:
    """Runs before the edit is taken over, so a refusal leaves no trace. The store checks again."""
    workspace, opened = editor.workspace, editor.open
    guard, scene, session = workspace.guard, workspace.scene, workspace.session
    if opened.path is None or opened.missing or opened.cleared:
        return
    patch, undone = outcome.patch, None
    if outcome.steps and isinstance(step := outcome.steps[0], Undo):
        undone = (session.history.redo if step.redo else session.history.undo)[-1]
        patch = patch or undone.patch
    if not patch:
        return
    after = guard.fill_after(scene, patch)
    if after == Fill.CONTENT:
        return
    # Edits that are waiting for their save count as stored.
    stored = guard.fill_after(scene, None if editor.debts else opened.unsaved)
    if not guard.blocks(stored, after):
        return
    if (
        undone.state in opened.safe_states
        if undone
        else (session.state in opened.safe_states and after >= guard.fill_after(scene))
    ):
        return
    if job.saves(workspace.mode):
        resync(editor)
        raise wipe_refusal(opened.path)
    job.warnings.append(f"This leaves {opened.path} wiped, which save-all will refuse. {ADVICE}")


async def scene_mutate(editor: Editor, job: Job[SceneMutate]) -> Json:
    ops = job.body["ops"]
    if editor.basic_renderer is None:
        ops = await with_guids(editor, ops, editor.open.path, editor.workspace.scene.header)
    return await relayed(editor, job, "apply-scene-ops", {"ops": ops})


async def undo_or_redo(editor: Editor, job: Job[Mutation]) -> Json:
    history = editor.workspace.session.history
    stack = history.redo if job.call.name == "redo" else history.undo
    checked = None
    while stack and stack[-1].asset not in (None, checked):
        checked = stack[-1].asset
        take_in_assets(editor, [checked or ""])
    return await relayed(editor, job)


async def edit_asset(editor: Editor, job: Job[AssetEdit]) -> Json:
    kind, spelling = job.params.asset
    path = editor.project.resolve(spelling, kind)
    extra = {"_persistenceMode": "auto" if job.saves(editor.workspace.mode) else "manual"}
    if editor.basic_renderer is None:
        take_in_assets(editor, [path.key])
        known = editor.workspace.session.assets.get(path.key)
        stored = known.stored.encode() if known else (await asyncio.to_thread(atomic.read, path))[0]
        read_object(stored, path.key)
        extra |= {"_path": path.key, "_stored": stored.decode()}
    return await relayed(editor, job, extra=extra)


async def prefab(editor: Editor, job: Job[Prefab]) -> Json:
    action, spelling = job.params.prefabAction, job.params.path or ""
    if action == "create":
        return await _create_prefab(editor, job, spelling)
    if action == "instantiate" and editor.basic_renderer is None:
        return await relayed(editor, job, extra={"path": await prefab_guid(editor, spelling)})
    if action == "detach":
        await editor.catalog.refresh(key for key, _ in editor.catalog.of_kind("prefab"))
    return await relayed(editor, job)


async def _create_prefab(editor: Editor, job: Job[Prefab], spelling: str) -> Json:
    job.refuse_unless_writing()
    path, scene = editor.project.resolve(spelling, "prefab"), editor.workspace.scene
    guid = job.stable_guid(path.key)
    text = new_file(prefab_document(scene, find(scene, ref_to(job.params.entity)), guid))
    async with editor.file_lock:
        try:
            if not atomic.holding(path.file, [text]):
                await editor.writer.write_asset(path, text, None)
        except atomic.FileChanged:
            raise Refusal("already_exists", f"{path.key} exists. Choose another path.") from None
    await editor.catalog.refresh([path.key])
    written = {"path": path.key, "prefabGuid": guid, "prefabSaved": True}
    try:
        reply = await relayed(editor, job, extra={"path": path.key})
    except Refusal as refusal:
        raise refusal.after(
            f"{path.key} was written, but the scene may not use it.", written
        ) from None
    reply |= written
    return acknowledge(editor, job, reply, owes=editor.open.path if job.debt else None)
