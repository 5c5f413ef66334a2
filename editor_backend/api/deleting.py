"""Moves a file, a whole model or a folder to the trash."""

import asyncio
import contextlib

from editor_backend.api.files import catch_up, listed_files, named_file, refuse_if_unsaved
from editor_backend.contract.base import Json
from editor_backend.contract.exchange import FilesChanged
from editor_backend.contract.params import DeleteAsset
from editor_backend.dispatch.call import OnFiles, destructive, post
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.errors import Refusal, coded
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.model_files import (
    files_to_move,
    read_models,
    remove_empty_folders,
    with_sidecars,
)
from editor_backend.workspace.renames import note_same_id_files
from editor_backend.workspace.saving import SaveResult
from editor_backend.workspace.usages import read_usages

_MAX_USERS_NAMED = 20


@post(
    "delete-asset",
    FilesChanged,
    destructive("It removes files from the project."),
    tool="delete_asset",
    names_its_subject=True,
)
@OnFiles
async def delete_asset(command: Command, params: DeleteAsset) -> HandlerResult:
    """Move a file, a whole model or a folder to .editor/trash."""
    workspace, disk = command.workspace, command.workspace.disk
    path = await named_file(command, params.path)
    is_folder = path.file.is_dir()
    going, users = await _what_goes(command, path)
    keys = (key for each in going for key in with_sidecars(disk.project, each))
    files = [disk.project.resolve(key) for key in dict.fromkeys(keys)]
    for file in files:
        await refuse_if_unsaved(command, file)
    if users:
        listed = ", ".join(users[:_MAX_USERS_NAMED])
        if not params.force:
            message = f"{path.key} is used by {listed}. Change those first, or pass force:true."
            raise Refusal("in_use", message, usedBy=users)
        command.warnings.append(
            coded("left_dangling", f"References to it are left dangling in {listed}.", paths=users)
        )
    for document in filter(None, (workspace.session.find(file.key) for file in files)):
        # So that the deletion isn't taken for a rename to a copy.
        note_same_id_files(disk, document)
        command.warnings += (
            f"The proposal {proposal.name!r} changes {document.name}."
            for proposal in workspace.session.listed_proposals()
            if any(overlay.document is document for overlay in proposal.changing())
        )

    command.scene_path = path.key if path.kind == "scene" else None
    fields: Json = {"path": path.key, **listed_files([file.key for file in files])}
    fields["trash"] = await disk.writer.trash(files, LogReplyBeforeRename(command, fields))
    fields["trash"] += path.key
    for file in files:
        fields |= await _close(command, file)
    command.note_write(path.key, f"Delete {path.key}")
    await catch_up(command, files)
    if is_folder:
        with contextlib.suppress(OSError):
            await asyncio.to_thread(remove_empty_folders, path)
    return HandlerResult(fields, save_result=SaveResult())


async def _what_goes(command: Command, path: ProjectPath) -> tuple[list[str], list[str]]:
    """The files to delete, and what would miss them.

    What a model is made of goes along with it, but for what something else uses.
    """
    usages = await read_usages(command.workspace)
    models = await read_models(command.workspace.disk.catalog)
    named = set(await asyncio.to_thread(files_to_move, path) if path.file.is_dir() else [path.key])
    parts = set[str]()
    for model in {models[key] for key in named if key in models}:
        parts |= model.all
        if not named.isdisjoint((model.source, model.loaded)):
            named |= {model.source, model.loaded}
    going = usages.unshared(parts, named)
    # A part that stays would miss it too, but the caller has to change whatever keeps that part.
    kept = parts & {user.path for user in usages.all_users_of(going)}
    users = usages.users_of(going) | usages.users_of(going | kept)
    return sorted(going, key=lambda key: (key != path.key, key)), sorted(set(map(str, users)))


async def _close(command: Command, path: ProjectPath) -> Json:
    """Closes a deleted file's document, unless it is in view.

    Left open, it would count as unsaved, and save-all would bring its file back.
    """
    workspace, fields = command.workspace, {}
    document = workspace.session.find(path.key)
    in_view = document is workspace.session.active or workspace.relay.has_loaded(document)
    if document and not (in_view or document.is_asset):
        if document.dirty:
            text = document.rendered().text()
            fields["checkpoint"] = await workspace.disk.keep_checkpoint("discard", path.key, text)
        workspace.session.close(document, command.origin(f"Delete {path.key}"))
    return fields
