"""Calls that always write a file, in either mode."""

import asyncio
import contextlib
import hashlib
import os

from editor_backend.api.save_all import refuse_if_in_use, vacate
from editor_backend.api.usages import users_of
from editor_backend.assets.edits import replace_data
from editor_backend.assets.schemas import default_document
from editor_backend.contract import params as p
from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import (
    OnFiles,
    additive,
    destructive,
    post,
)
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.planned_writes import refuse_unless_listed
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import StoredFile, read_file
from editor_backend.jsontext.style import new_file
from editor_backend.jsontext.values import same
from editor_backend.scene.drafting.draft import random_guid
from editor_backend.scene.model import Patch
from editor_backend.store import atomic
from editor_backend.store.paths import SUFFIXES, WRITABLE, Project, ProjectPath, windows_warnings
from editor_backend.workspace.disk_sync import followed, merge_all_from_disk, merge_from_disk
from editor_backend.workspace.renames import follow_move, made_by_us, note_same_id_files
from editor_backend.workspace.saving import SaveResult, keeps_changing
from editor_backend.workspace.scene_choice import empty_scene_file


async def claim(command: Command, path: ProjectPath) -> bytes | None:
    """Checks that the call may change this file, and returns what it holds."""
    command.refuse_unless_writing()
    workspace, session = command.workspace, command.workspace.session
    if document := session.find(path.key):
        if session.is_live(document):
            await merge_from_disk(workspace, document)
        if workspace.is_unsaved(document) and not command.body.get("discardUnsaved"):
            advice = "Use save-all first, or pass discardUnsaved."
            raise Refusal("unsaved_changes", f"{path.key} has unsaved edits. {advice}")
    text = (await asyncio.to_thread(atomic.read, path))[0] if os.path.exists(path.file) else None
    digest = None if text is None else hashlib.sha256(text).hexdigest
    check_expectations(
        command, digest or (lambda: None), [session.revision] if session.active else []
    )
    return text


async def _existing(command: Command, path: ProjectPath) -> None:
    if await claim(command, path) is None:
        atomic.read(path)  # refuses in the usual words


async def _drop_unsaved(command: Command, path: ProjectPath, *, moved: bool = False) -> None:
    """The write has happened. Where it can, undo still reaches what was unsaved."""
    workspace, session = command.workspace, command.workspace.session
    document, origin = session.find(path.key), command.origin("Discard edits")
    if document is None:
        return
    if (moved and not document.dirty) or (
        session.is_live(document) and (moved or not document.is_asset)
    ):
        session.commit({document: document.reverting()}, origin, "!revert", {})
        if workspace.relay.is_ahead(document):
            workspace.relay.resend_scene(document)
        return
    if document.dirty and not document.is_asset:
        await workspace.disk.keep_checkpoint("discard", path.key, document.rendered().text())
    session.close(document, origin)


async def wrote(command: Command, path: ProjectPath, label: str) -> None:
    """Brings the journal, the catalog and the file's document up to date."""
    workspace = command.workspace
    command.note_write(path.key, label)
    made_by_us(workspace.session, path.key)
    await _drop_unsaved(command, path)
    await workspace.disk.catalog.refresh([path.key])
    await merge_all_from_disk(
        workspace, [d for d in followed(workspace.session) if d.path == path.key]
    )


async def _store(
    command: Command, path: ProjectPath, file: StoredFile, over: bytes | None, fields: Json
) -> HandlerResult:
    workspace, stored = command.workspace, SaveResult()
    fields = {"path": path.key, "guid": file.header.get("id"), **fields}
    command.scene_path = path.key if path.kind == "scene" else None
    if over is None:
        command.warnings += windows_warnings(path.key)
    if over is None or not file.holds(over):
        if over is not None:
            fields["trash"] = await workspace.disk.writer.keep_in_trash(path, over)
        try:
            before_rename = LogReplyBeforeRename(command, fields)
            written = await workspace.disk.writer.write(
                path, file, over, before_rename=before_rename
            )
        except atomic.FileChanged:
            raise _taken(path) if over is None else keeps_changing(path.key) from None
        stored = SaveResult(version=workspace.count_write(path.key), sha256=written.sha256)
    elif not ((document := workspace.session.find(path.key)) and document.dirty):
        return HandlerResult(fields, stored=stored)
    await wrote(command, path, f"{'Create' if over is None else 'Write'} {path.key}")
    return HandlerResult(fields, stored=stored)


@post(
    "asset-write",
    r.FileChanged,
    destructive("It replaces a file, with no undo."),
    tool="write_asset",
    names_its_subject=True,
)
@OnFiles
async def asset_write(command: Command, params: p.AssetWrite) -> HandlerResult:
    """Write an asset file now, in either mode."""
    disk, kind = command.workspace.disk, params.type
    path, library = (
        disk.project.resolve(params.path, kind),
        command.workspace.libraries.contents().library,
    )
    over, old = await claim(command, path), None
    with contextlib.suppress(Refusal):
        old = None if over is None else read_file(kind, over, path.key)
    if old:
        data, command.warnings = replace_data(kind, old.header, params.data, path.key, library)
        file = old if same(data, old.header) else old.patched(Patch(header=data), Patch())
        return await _store(command, path, file, over, {})
    data, warnings = replace_data(kind, {}, params.data, path.key, library)
    listed, guid = disk.catalog.files.get(path.key), data.get("id")
    if over is not None and listed and listed.guid:
        guid = listed.guid
    elif type(guid) is not str or not guid or disk.catalog.with_guid(guid, *WRITABLE):
        if "id" in data:
            warnings.append("The id given is taken or isn't a GUID, so the file has a new one.")
        guid = random_guid()
    command.warnings += warnings
    file = read_file(kind, new_file({"id": guid} | data | {"id": guid}), path.key)
    done = await _store(command, path, file, over, {})
    if over is not None:
        command.warnings.append(
            f"The old file could not be read. It is kept as {done.fields['trash']}."
        )
    return done


def _taken(path: ProjectPath) -> Refusal:
    return Refusal("already_exists", f"{path.key} exists. Choose another path.")


@post(
    "create-asset",
    r.FileChanged,
    additive("It never replaces a file."),
    tool="create_asset",
    names_its_subject=True,
)
@OnFiles
async def create_asset(command: Command, params: p.CreateAsset) -> HandlerResult:
    """Make an asset file with default values, or a scaffold scene."""
    disk, kind, guid = command.workspace.disk, params.type, random_guid()
    path = disk.project.resolve(params.path, kind)
    if os.path.exists(path.file):
        raise _taken(path)
    await claim(command, path)
    if kind == "scene":
        return await _store(command, path, await empty_scene_file(disk, guid), None, {})
    text = new_file({"id": guid} | default_document(kind, path.stem))
    return await _store(command, path, read_file(kind, text, path.key), None, {})


def _with_sidecar(project: Project, spelling: str) -> list[ProjectPath]:
    """A model, an image or the like and the file that holds its GUID. Empty for any other."""
    path = project.resolve(spelling)
    sidecar = None if path.kind else project.resolve(path.key + SUFFIXES["meta"])
    return [path, sidecar] if sidecar and path.file.is_file() and sidecar.file.is_file() else []


async def _move_binary(command: Command, sources: list[ProjectPath], to: str) -> HandlerResult:
    disk, (source, sidecar) = command.workspace.disk, sources
    target = disk.project.respelled(source, to) or disk.project.resolve(to)
    if target.file.suffix.lower() != source.file.suffix.lower():
        raise Refusal("wrong_kind", f"{target.key} must end in {source.file.suffix} too.")
    refuse_unless_listed(target)
    await _existing(command, source)
    name = target.key + SUFFIXES["meta"]
    new_sidecar = disk.project.respelled(sidecar, name) or disk.project.resolve(name)
    command.warnings += windows_warnings(target.key)
    fields = {"path": target.key, "from": source.key, "to": target.key}
    try:
        moves = {source: target, sidecar: new_sidecar}
        await disk.writer.move(moves, LogReplyBeforeRename(command, fields))
    except atomic.FileChanged:
        raise _taken(target) from None
    command.note_write(target.key, f"Move {source.key} to {target.key}")
    await disk.catalog.follow_move(sidecar.key, new_sidecar.key)
    return HandlerResult(fields, stored=SaveResult())


@post(
    "move-file",
    r.FileChanged,
    destructive("The old path stops existing."),
    tool="move_file",
    names_its_subject=True,
)
@OnFiles
async def move_file(command: Command, params: p.MoveFile) -> HandlerResult:
    """Move or rename a scene, prefab, asset or model. References are GUIDs, so they hold."""
    workspace, disk, session = command.workspace, command.workspace.disk, command.workspace.session
    if files := _with_sidecar(disk.project, params.origin):
        return await _move_binary(command, files, params.to)
    source = disk.project.resolve(params.origin, *WRITABLE)
    respelled = disk.project.respelled(source, params.to)
    target = respelled or disk.project.resolve(params.to, source.kind or "")
    await _existing(command, source)
    if not respelled:
        holder = session.live_at(target.key)
        if os.path.exists(target.file) or (holder and not holder.is_asset):
            raise _taken(target)
        if (waiting := session.find(target.key)) and waiting.dirty:
            await claim(command, target)
            await _drop_unsaved(command, target)
        refuse_if_in_use(workspace, target)
    command.scene_path = target.key if target.kind == "scene" else None
    command.warnings += windows_warnings(target.key)
    fields = {"path": target.key, "from": source.key, "to": target.key}
    try:
        await disk.writer.move({source: target}, LogReplyBeforeRename(command, fields))
    except atomic.FileChanged:
        raise _taken(target) from None
    command.note_write(target.key, f"Move {source.key} to {target.key}")
    made_by_us(session, target.key)
    if not respelled:
        vacate(workspace, target)
    await _drop_unsaved(command, source, moved=True)
    if document := session.find(source.key):
        await follow_move(workspace, document, target.key)
    else:
        with contextlib.suppress(Refusal):
            await asyncio.to_thread(disk.checkpoints.follow_move, source.key, target.key)
    await disk.catalog.follow_move(source.key, target.key)
    return HandlerResult(fields, stored=SaveResult())


@post(
    "delete-asset",
    r.FileChanged,
    destructive("It removes a file from the project."),
    tool="delete_asset",
    names_its_subject=True,
)
@OnFiles
async def delete_asset(command: Command, params: p.DeleteAsset) -> HandlerResult:
    """Move a scene, prefab, asset or model to .editor/trash."""
    workspace, disk = command.workspace, command.workspace.disk
    files = _with_sidecar(disk.project, params.path)
    path, *_ = files = files or [disk.project.resolve(params.path, *WRITABLE)]
    await _existing(command, path)
    if users := await users_of(workspace, files[-1]):
        listed = ", ".join(users[:20])
        if not params.force:
            message = f"{path.key} is used by {listed}. Change those first, or pass force:true."
            raise Refusal("in_use", message, usedBy=users)
        command.warnings.append(f"References to it are left dangling in {listed}.")
    if document := workspace.session.find(path.key):
        note_same_id_files(
            disk, document
        )  # so that the deletion isn't taken for a rename to a copy
        command.warnings += (
            f"The proposal {proposal.name!r} changes this file."
            for proposal in workspace.session.listed_proposals()
            if any(overlay.document is document for overlay in proposal.changing())
        )
    command.scene_path = path.key if path.kind == "scene" else None
    fields = {"path": path.key}
    fields["trash"] = await disk.writer.trash(files, LogReplyBeforeRename(command, fields))
    in_view = document is workspace.session.active or workspace.relay.has_loaded(document)
    if document and not (in_view or document.is_asset):
        # Left open, it would count as unsaved, and the next save-all would bring the file back.
        if document.dirty:
            text = document.rendered().text()
            fields["checkpoint"] = await disk.keep_checkpoint("discard", path.key, text)
        workspace.session.close(document, command.origin(f"Delete {path.key}"))
    await wrote(command, path, f"Delete {path.key}")
    await disk.catalog.refresh(sidecar.key for sidecar in files[1:])
    return HandlerResult(fields, stored=SaveResult())
