"""Calls that write a file in either mode, and the checks that all such calls share."""

import asyncio
import contextlib
import hashlib
import os

from editor_backend.api.proposed_files import ID_REPLACED, propose_asset
from editor_backend.assets.edits import replace_data
from editor_backend.assets.schemas import default_document
from editor_backend.contract import params as p
from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import additive, destructive, on_files_or_in_proposal, post
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.planned_writes import refuse_unless_listed
from editor_backend.errors import Refusal, coded
from editor_backend.formats.codecs import StoredFile, read_file
from editor_backend.jsontext.style import new_file
from editor_backend.jsontext.values import same
from editor_backend.scene.drafting.draft import random_guid
from editor_backend.scene.library import SIDECAR
from editor_backend.scene.model import Patch
from editor_backend.store import atomic
from editor_backend.store.catalog import BINARIES
from editor_backend.store.paths import SUFFIXES, WRITABLE, ProjectPath, windows_warnings
from editor_backend.workspace.disk_sync import (
    documents_to_sync,
    merge_all_from_disk,
    merge_from_disk,
)
from editor_backend.workspace.renames import made_by_us
from editor_backend.workspace.saving import SaveResult, keeps_changing
from editor_backend.workspace.scene_choice import empty_scene_file

_MAX_FILES_LISTED = 20


def path_taken(path: ProjectPath) -> Refusal:
    message = coded("file_exists", f"{path.key} exists. Choose another path.", path=path.key)
    return Refusal("already_exists", message)


async def refuse_if_unsaved(command: Command, path: ProjectPath) -> None:
    """Refuses a file whose document has unsaved edits, unless the call says to discard them."""
    workspace, session = command.workspace, command.workspace.session
    if document := session.find(path.key):
        if session.is_live(document):
            await merge_from_disk(workspace, document)
        if workspace.is_unsaved(document) and not command.body.get("discardUnsaved"):
            advice = "Use save-all first, or pass discardUnsaved."
            raise Refusal("unsaved_changes", f"{path.key} has unsaved edits. {advice}")


async def read_for_change(command: Command, path: ProjectPath) -> bytes | None:
    """Checks that the call may change this file, and returns what it holds."""
    command.refuse_unless_writing()
    await refuse_if_unsaved(command, path)
    session, is_there = command.workspace.session, os.path.exists(path.file)
    is_folder = path.kind is None and os.path.isdir(path.file)
    text = (await asyncio.to_thread(atomic.read, path))[0] if is_there and not is_folder else None
    digest = None if text is None else hashlib.sha256(text).hexdigest
    check_expectations(
        command, digest or (lambda: None), [session.revision] if session.active else []
    )
    return text


async def named_file(command: Command, spelling: str) -> ProjectPath:
    """The file or folder that a call is to move or delete, once that is known to be allowed."""
    project = command.workspace.disk.project
    path = project.resolve(spelling)
    is_binary = path.key.lower().endswith(BINARIES) or os.path.isfile(f"{path.file}{SIDECAR}")
    if path.file.is_dir():
        path = path._replace(kind=None)
    elif not is_binary:
        path = project.resolve(spelling, *(kind for kind in SUFFIXES if kind != "meta"))
    if await read_for_change(command, path) is None and not path.file.is_dir():
        atomic.read(path)  # refuses in the usual words
    return path


def listed_files(keys: list[str]) -> Json:
    return {"files": keys[:_MAX_FILES_LISTED], "fileCount": len(keys)}


async def drop_unsaved(command: Command, path: ProjectPath, *, moved: bool = False) -> None:
    """Drops the unsaved edits of a file that was just written, moved or deleted.

    If its document stays open, undo still reaches them. A closed scene's go into a checkpoint.
    """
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


async def catch_up(command: Command, paths: list[ProjectPath]) -> None:
    """Brings the catalog and the documents up to date with files that were written or deleted."""
    workspace, keys = command.workspace, {path.key for path in paths}
    for path in paths:
        made_by_us(workspace.session, path.key)
        await drop_unsaved(command, path)
    await workspace.disk.catalog.refresh(keys)
    await merge_all_from_disk(
        workspace, [d for d in documents_to_sync(workspace.session) if d.path in keys]
    )


async def _store(
    command: Command, path: ProjectPath, file: StoredFile, over: bytes | None
) -> HandlerResult:
    """Writes `file` in place of the bytes `over`, which are kept in the trash."""
    workspace, stored = command.workspace, SaveResult()
    fields = {"path": path.key, "guid": file.header.get("id")}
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
            raise path_taken(path) if over is None else keeps_changing(path.key) from None
        stored = SaveResult(version=workspace.count_write(path.key), sha256=written.sha256)
    elif not ((document := workspace.session.find(path.key)) and document.dirty):
        return HandlerResult(fields, save_result=stored)
    command.note_write(path.key, f"{'Create' if over is None else 'Write'} {path.key}")
    await catch_up(command, [path])
    return HandlerResult(fields, save_result=stored)


@post(
    "asset-write",
    r.FileChanged,
    destructive("It replaces a file, with no undo."),
    tool="write_asset",
    names_its_subject=True,
)
@on_files_or_in_proposal
async def asset_write(command: Command, params: p.AssetWrite) -> HandlerResult:
    """Write an asset file now, in either mode. In a proposal it waits for the accept."""
    disk, kind = command.workspace.disk, params.type
    path = disk.project.resolve(params.path, kind)
    if params.proposal is not None:
        return await propose_asset(command, params, path)
    library = command.workspace.libraries.contents().library
    over, old = await read_for_change(command, path), None
    with contextlib.suppress(Refusal):
        old = None if over is None else read_file(kind, over, path.key)
    data, warnings = replace_data(kind, old.header if old else {}, params.data, path.key, library)
    command.warnings += warnings
    if old:
        file = old if same(data, old.header) else old.patched(Patch(header=data), Patch())
        return await _store(command, path, file, over)
    listed, guid = disk.catalog.files.get(path.key), data.get("id")
    if over is not None and listed and listed.guid:
        guid = listed.guid
    elif type(guid) is not str or not guid or disk.catalog.with_guid(guid, *WRITABLE):
        if "id" in data:
            command.warnings.append(ID_REPLACED)
        guid = random_guid()
    file = read_file(kind, new_file({"id": guid} | data | {"id": guid}), path.key)
    done = await _store(command, path, file, over)
    if over is not None:
        command.warnings.append(
            f"The old file could not be read. It is kept as {done.fields['trash']}."
        )
    return done


@post(
    "create-asset",
    r.FileChanged,
    additive("It never replaces a file."),
    tool="create_asset",
    names_its_subject=True,
)
@on_files_or_in_proposal
async def create_asset(command: Command, params: p.CreateAsset) -> HandlerResult:
    """Make an asset file with default values, or a scaffold scene."""
    disk, kind, guid = command.workspace.disk, params.type, random_guid()
    path = disk.project.resolve(params.path, kind)
    if params.proposal is not None:
        return await propose_asset(command, params, path)
    if os.path.exists(path.file):
        raise path_taken(path)
    await read_for_change(command, path)
    if kind == "scene":
        return await _store(command, path, await empty_scene_file(disk, guid), None)
    refuse_unless_listed(path)
    text = new_file({"id": guid} | default_document(kind, path.stem))
    return await _store(command, path, read_file(kind, text, path.key), None)
