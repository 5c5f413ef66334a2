"""Calls that always write a file, in either mode. They hold both locks."""

import asyncio
import contextlib
import hashlib
import os
import re

from editor_backend.assets.checks import check_document
from editor_backend.assets.edits import edit_asset as edited_text
from editor_backend.assets.edits import replace_document
from editor_backend.assets.schemas import default_document
from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.outside import follow_move, note_twins, take_in_scene
from editor_backend.daemon.renderer import edit_scene, resync, take_steps
from editor_backend.daemon.replies import WriteReceipt, acknowledge, check_expectations, envelope
from editor_backend.daemon.saving import keep_checkpoint, keeps_changing
from editor_backend.daemon.scene_choice import new_scene_file, scaffold
from editor_backend.daemon.workspace import UNTITLED
from editor_backend.errors import Refusal
from editor_backend.jsontext.style import new_file
from editor_backend.jsontext.values import encode, read_object
from editor_backend.scene.editing.draft import random_guid
from editor_backend.session.steps import EndAsset
from editor_backend.store import atomic
from editor_backend.store.paths import WRITABLE, ProjectPath


async def _claim(editor: Editor, job: Job[Mutation], path: ProjectPath) -> bytes | None:
    """Checks that the call may change this file, and returns what it holds."""
    job.refuse_unless_writing()
    workspace = editor.workspace
    unsaved = path.key in workspace.session.parked() or workspace.shelved.get(path.key)
    if editor.is_live(path):
        unsaved = bool(editor.open.dirty or editor.unreported)
    if unsaved and not job.body.get("discardUnsaved"):
        advice = "Use save-all first, or pass discardUnsaved."
        if job.call.scope == "asset":
            advice = "Start a renderer and use save-all, or use asset-write with discardUnsaved."
        raise Refusal("unsaved_changes", f"{path.key} has unsaved edits. {advice}")
    text = (await asyncio.to_thread(atomic.read, path))[0] if os.path.exists(path.file) else None
    digest = None if text is None else hashlib.sha256(text).hexdigest
    check_expectations(editor, job.params, digest or (lambda: None), has_revision=True)
    return text


async def _existing(editor: Editor, job: Job[Mutation], path: ProjectPath) -> bytes:
    text = await _claim(editor, job, path)
    return atomic.read(path)[0] if text is None else text


async def _finish(editor: Editor, job: Job[Mutation], reply: Json, *paths: ProjectPath) -> Json:
    """The write has happened, so whatever was unsaved of these files goes."""
    workspace = editor.workspace
    for path in paths:
        if path.key in workspace.session.assets:
            take_steps(editor, [EndAsset(path.key)])
        if workspace.shelved.get(path.key):
            opened, past = workspace.read_shelved(path.key)
            await keep_checkpoint(editor, "discard", path.key, opened.rendered(past.scene).text())
        workspace.drop_shelved(path.key)
        if editor.is_live(path):
            edit_scene(editor, editor.open.reverting(), "!revert", job.origin("Discard edits"), {})
            if editor.basic_renderer:
                resync(editor)
    acknowledge(editor, job, reply)
    await editor.catalog.refresh(path.key for path in paths)
    reply["unsavedChanges"] = editor.unsaved
    return reply


def _receipt(
    editor: Editor, job: Job[Mutation], path: ProjectPath, **fields: object
) -> WriteReceipt:
    scene = path.key if path.kind == "scene" else None
    reply = envelope(editor, job, {"path": path.key, **fields}, live=False, path=scene)
    return WriteReceipt(editor, job, reply, scene if job.call.name == "create-asset" else None)


async def _store_asset(
    editor: Editor, job: Job[Mutation], path: ProjectPath, text: bytes, over: bytes | None
) -> Json:
    receipt = _receipt(editor, job, path, guid=read_object(text, path.key).get("id"))
    if text == over and path.key not in editor.workspace.session.parked():
        return acknowledge(editor, job, receipt.reply)
    try:
        if text != over:
            await editor.writer.write_asset(path, text, over, receipt)
    except atomic.FileChanged:
        raise keeps_changing(path.key) from None
    return await _finish(editor, job, receipt.reply, path)


async def edit_asset(editor: Editor, job: Job[p.AssetEdit]) -> Json:
    """One of the five asset actions, with no renderer."""
    kind, spelling = job.params.asset
    path = editor.project.resolve(spelling, kind)
    over = await _existing(editor, job, path)
    text, job.warnings = edited_text(job.params, over, path.key)
    return await _store_asset(editor, job, path, text, over)


async def asset_write(editor: Editor, job: Job[p.AssetWrite]) -> Json:
    kind, data = job.params.type, job.params.data
    path = editor.project.resolve(job.params.path, kind)
    job.warnings = check_document(kind, data)
    over = await _claim(editor, job, path)
    if over is not None:
        try:
            text, job.warnings = replace_document(kind, over, path.key, data)
            return await _store_asset(editor, job, path, text, over)
        except Refusal as refusal:
            if refusal.code != "unreadable_file":
                raise
        kept = await editor.writer.keep_in_trash(path, over)
        job.warnings.append(f"The old file could not be read. It is kept as {kept}.")
    listed, guid = editor.catalog.files.get(path.key), data.get("id")
    if over is not None and listed and listed.guid:
        guid = listed.guid
    elif type(guid) is not str or not guid or editor.catalog.with_guid(guid, *WRITABLE):
        if "id" in data:
            job.warnings.append("The id given is taken or isn't a GUID, so the file has a new one.")
        guid = random_guid()
    text = new_file({"id": guid} | data | {"id": guid})
    return await _store_asset(editor, job, path, text, over)


def _taken(path: ProjectPath) -> Refusal:
    return Refusal("already_exists", f"{path.key} exists. Choose another path.")


async def create_asset(editor: Editor, job: Job[p.CreateAsset]) -> Json:
    kind, guid = job.params.type, random_guid()
    path = editor.project.resolve(job.params.path, kind)
    if os.path.exists(path.file):
        raise _taken(path)
    await _claim(editor, job, path)
    if kind != "scene":
        text = new_file({"id": guid} | default_document(kind, path.stem))
        return await _store_asset(editor, job, path, text, None)
    file, receipt = (
        new_scene_file(await scaffold(editor), guid),
        _receipt(editor, job, path, guid=guid),
    )
    try:
        await editor.writer.write_scene(path, file, None, None, witness=receipt)
    except atomic.FileChanged:
        raise _taken(path) from None
    editor.workspace.count_write(path.key)
    return await _finish(editor, job, receipt.reply, path)


async def move_file(editor: Editor, job: Job[p.MoveFile]) -> Json:
    source = editor.project.resolve(job.params.origin, *WRITABLE)
    target = editor.project.resolve(job.params.to, source.kind or "")
    await _existing(editor, job, source)
    if os.path.exists(target.file) or editor.is_live(target):
        raise _taken(target)
    if target.key in editor.workspace.session.parked() or editor.workspace.shelved.get(target.key):
        await _claim(editor, job, target)
    receipt = _receipt(editor, job, target, **{"from": source.key, "to": target.key})
    try:
        await editor.writer.move(source, target, receipt)
    except atomic.FileChanged:
        raise _taken(target) from None
    reply = await _finish(editor, job, receipt.reply, source, target)
    if editor.is_live(source):
        await follow_move(editor, target.key)
    elif source.kind == "scene":
        with contextlib.suppress(Refusal):
            await asyncio.to_thread(editor.checkpoints.follow_move, source.key, target.key)
    return reply


async def delete_asset(editor: Editor, job: Job[p.DeleteAsset]) -> Json:
    path = editor.project.resolve(job.params.path, *WRITABLE)
    await _existing(editor, job, path)
    if users := await _users_of(editor, path):
        listed = ", ".join(users[:20])
        if not job.params.force:
            message = f"{path.key} is used by {listed}. Change those first, or pass force:true."
            raise Refusal("in_use", message, usedBy=users)
        job.warnings.append(f"References to it are left dangling in {listed}.")
    note_twins(editor)  # so that the open scene's deletion isn't taken for a rename to a copy
    receipt = _receipt(editor, job, path)
    trashed = await editor.writer.trash(path, receipt)
    receipt.reply["trash"] = trashed
    reply = await _finish(editor, job, receipt.reply, path)
    await take_in_scene(editor)
    return reply | {"unsavedChanges": editor.unsaved}


async def _users_of(editor: Editor, path: ProjectPath) -> list[str]:
    """The files that hold its GUID, on disk or in unsaved work."""
    await editor.catalog.rescan()
    workspace, listing = editor.workspace, editor.catalog.files.get(path.key)
    if listing is None or listing.guid is None:
        return []
    guid = encode(listing.guid)[1:-1]
    # As a whole string, which may itself be inside a string of JSON, as in Animator.clips.
    mentions = re.compile(b'"' + re.escape(guid) + rb'\\*"').search

    def on_disk(keys: list[str]) -> set[str]:
        found = set()
        for key in keys:
            with contextlib.suppress(Refusal):
                if mentions(atomic.read(editor.project.resolve(key))[0]):
                    found.add(key)
        return found

    others = [key for key, other in editor.catalog.files.items() if other.guid != listing.guid]
    users = await asyncio.to_thread(on_disk, others)
    users |= {
        key for key, asset in workspace.session.assets.items() if mentions(asset.text.encode())
    }
    if opened := workspace.open:
        edited = opened.edits(workspace.scene).entities.values()
        if any(entity and mentions(entity.text) for entity in edited):
            users.add(opened.path or UNTITLED)
    users |= {
        name for name in workspace.shelved if mentions(workspace.log.get("shelved", name) or b"")
    }
    return sorted(users - {path.key})
