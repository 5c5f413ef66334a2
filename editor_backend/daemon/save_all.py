"""The `save-all` action, save-as included."""

import asyncio
import os

from editor_backend.contract.base import Json
from editor_backend.contract.params import SaveAll
from editor_backend.daemon import basic
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.open_scene import UNSEEN
from editor_backend.daemon.outside import set_path
from editor_backend.daemon.renderer import ask, edit_scene, resync, take_steps
from editor_backend.daemon.replies import acknowledge, envelope, warn
from editor_backend.daemon.saving import keep_checkpoint, keeps_changing, save_asset, save_scene
from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import SceneFile, read_scene_file
from editor_backend.scene.model import Patch
from editor_backend.session.steps import Note
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath


async def save_all(editor: Editor, job: Job[SaveAll]) -> Json:
    if job.params.save is False:
        raise Refusal("invalid_request", "save-all always saves. Leave out save:false.")
    target = None if job.params.path is None else editor.project.resolve(job.params.path, "scene")
    said = await _ask_basic_renderer(editor, job)

    scene: Json = {}
    failure = None
    try:
        scene = await _save_the_scene(editor, job, target)
    except Refusal as refusal:
        failure = refusal
    saved, failed = [], []
    for path in editor.workspace.session.parked():
        try:
            await save_asset(editor, path, overwrite=job.params.overwrite)
            saved.append(path)
        except Refusal as refusal:
            failed.append({"path": path, "code": refusal.code, "error": refusal.message})

    wrote_scene = scene.get("version") is not None
    if wrote_scene or saved:
        payload = {"scenePath": editor.open.path if wrote_scene else None, "assets": saved[:50]}
        take_steps(editor, [Note("!save", job.origin("Save"), payload)])
    reply = envelope(editor, job, said | {"assets": {"saved": saved, "failed": failed}}, live=True)
    warn(reply, scene.pop("warnings", []))
    reply |= scene
    if failure is None and not failed:
        return acknowledge(editor, job, reply)

    causes = [failure.message] if failure else []
    causes += [f"{row['error']} It stays unsaved." for row in failed[:10]]
    partial = Refusal(failure.code if failure else "save_failed", " ".join(causes))
    partial.details = reply | {"sceneSaved": bool(scene.get("saved"))}
    if failure:
        partial.details |= failure.details
        partial.applied = failure.applied
    if landed := [str(editor.open.path)] * wrote_scene + saved:
        partial = partial.after(f"Saved {', '.join(landed[:10])}, but not the rest.", {})
    if job.ticket and partial.details.get("sessionRestored"):
        # Tried afresh, it would find a clean scene and report the wipe as saved.
        job.ticket.record(partial.reply())
    warn(reply, editor.workspace.flush())
    raise partial


async def _ask_basic_renderer(editor: Editor, job: Job[SaveAll]) -> Json:
    """Gives it the chance to send its document."""
    if editor.basic_renderer is None:
        return {}
    relay, arrival, result = await ask(editor, job, "save-all", job.body)
    basic.absorb_unasked(editor, relay, before=arrival)
    outcome = basic.read_result(editor, relay, result, job)
    editor.workspace.apply(outcome.steps, outcome.patch)
    if relay.unreported:
        job.warnings.append(basic.UNREPORTED)
    return outcome.reply


async def _save_the_scene(editor: Editor, job: Job[SaveAll], target: ProjectPath | None) -> Json:
    opened = editor.open
    if target and target.key != opened.path and not editor.unreported:
        async with editor.file_lock:
            return await _save_as(editor, job, target)
    if opened.path is None and not editor.unreported:
        if opened.dirty or not editor.workspace.session.parked():
            raise Refusal("invalid_request", "The scene is untitled. Give save-all a path.")
        return {"saved": True}
    try:
        return await save_scene(editor, create=True, overwrite=job.params.overwrite)
    except Refusal as refusal:
        if refusal.code != "scene_wipe_blocked":
            raise
        raise _put_back(editor, job, refusal) from None


def _put_back(editor: Editor, job: Job[SaveAll], refusal: Refusal) -> Refusal:
    """Otherwise the next edit would build on a wiped world, and its save would pass the guard."""
    opened = editor.open
    if opened.disk_error:
        advice = (
            "The stored scene can't be read back: call load_scene with force before writing again."
        )
        return Refusal(refusal.code, f"{refusal} {advice}", sessionRestored=False)
    edit_scene(editor, opened.reverting(), "!revert", job.origin("Put back the stored scene"), {})
    if editor.basic_renderer:
        resync(editor)
    advice = (
        "The session holds the stored scene again, and undo still reaches earlier unsaved work."
    )
    return Refusal(refusal.code, f"{refusal} {advice}", applied=True, sessionRestored=True)


async def _save_as(editor: Editor, job: Job[SaveAll], target: ProjectPath) -> Json:
    workspace, opened = editor.workspace, editor.open
    if workspace.shelved.get(target.key):
        raise Refusal(
            "unsaved_changes", f"{target.key} has unsaved work. Load it, or use another path."
        )
    over = (
        (await asyncio.to_thread(atomic.read, target))[0] if os.path.exists(target.file) else None
    )
    replaced = await asyncio.to_thread(_readable, over, target)

    # Two files must not share an id. A replaced scene's id stays, as other scenes may name it.
    file, own = opened.rendered(workspace.scene), workspace.scene.header.get("id")
    guid = replaced.header.get("id", own) if replaced else own
    if guid == own and own is not None and opened.path and not opened.missing:
        guid = job.stable_guid(target.key)
    if guid != own:
        file = file.patched(Patch(header=file.header | {"id": guid}), Patch())

    fields: Json = {"saved": True, "graphHash": file.sha256()}
    signature = None
    if over is None or not (job.ticket and file.holds(over)):
        if over is not None and not job.params.overwrite:
            raise Refusal("already_exists", f"{target.key} exists. Pass overwrite to replace it.")
        if over is not None:
            fields["checkpoint"] = await keep_checkpoint(editor, "overwrite", target.key, over)
        try:
            pieces = None if over is None else [over]
            written = await editor.writer.write_scene(
                target, file, replaced, pieces, allow_wipe=opened.cleared
            )
        except atomic.FileChanged:
            raise keeps_changing(target.key) from None
        signature = written.signature

    history = workspace.session.history
    for entry in (*history.undo, *history.redo) if guid != own else ():
        if entry.patch and entry.patch.header is not None:
            entry.patch.header = entry.patch.header | {"id": guid}
    workspace.scene.header = file.header
    workspace.mark_saved(file)
    workspace.drop_shelved(target.key)
    opened.signature, opened.twins = signature or UNSEEN, []
    set_path(editor, target.key)
    return fields | {"version": workspace.count_write(target.key)}


def _readable(text: bytes | None, path: ProjectPath) -> SceneFile | None:
    try:
        return None if text is None else read_scene_file(text, path.key)
    except Refusal:
        return None
