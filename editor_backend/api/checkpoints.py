"""Checkpoints, and `clear-scene`, which takes one."""

import asyncio
import os
from contextlib import suppress
from hashlib import sha256

from editor_backend.api.reviewing import chosen_keys, names_of
from editor_backend.contract import params as p
from editor_backend.contract import reads
from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.contract.queries import NoQuery
from editor_backend.dispatch.call import OnFiles, action, additive, destructive, get, on_document
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.dispatch.consequences import with_consequences
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.file_route import FileRoute
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal, coded
from editor_backend.formats.codecs import read_file
from editor_backend.formats.restoring import restoring
from editor_backend.scene.drafting.trials import clearing, inverse_of
from editor_backend.scene.editing.merge_laws import BuildingLaws
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.model import Patch
from editor_backend.session.picking import Change, pick
from editor_backend.store import atomic
from editor_backend.store.checkpoints import Checkpoint
from editor_backend.store.disk import Disk
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.disk_sync import merge_from_disk
from editor_backend.workspace.loading import add_to_session
from editor_backend.workspace.opening import stored_document
from editor_backend.workspace.saving import SaveResult, keeps_changing
from editor_backend.workspace.scene_choice import scaffold
from editor_backend.workspace.subjects import not_open
from editor_backend.workspace.workspace import Workspace


@action(
    "checkpoint",
    r.Changed,
    additive("It writes no project file and replaces no checkpoint."),
    headless=True,
)
@on_document(on_file=True)
async def checkpoint(route: Route, params: p.Checkpoint) -> HandlerResult:
    """Keep the scene as it is now, unsaved work included, under a name."""
    document = route.document
    kept = Checkpoint(document.path, document.rendered().text())
    await asyncio.to_thread(route.workspace.disk.checkpoints.add, params.name, kept)
    return HandlerResult({"name": params.name})


@action(
    "delete-checkpoint",
    r.Changed,
    destructive("The checkpoint is gone for good."),
    scope="session",
    headless=True,
    names_its_subject=True,
)
@OnFiles
async def delete_checkpoint(command: Command, params: p.Checkpoint) -> HandlerResult:
    """Forget a checkpoint."""
    workspace, session = command.workspace, command.workspace.session
    if active := session.active:
        command.route, command.scene_path, command.revision = "live", active.path, session.revision
    check_expectations(
        command, active.sha256 if active else lambda: None, [session.revision] if active else []
    )
    await asyncio.to_thread(workspace.disk.checkpoints.delete, params.name)
    return HandlerResult({"name": params.name})


async def checkpoint_for(disk: Disk, name: str, kind: str | None) -> Checkpoint:
    kept = await asyncio.to_thread(disk.checkpoints.get, name)
    if (disk.project.kind_of(kept.scene_path) if kept.scene_path else "scene") != kind:
        raise Refusal("wrong_kind", f"That checkpoint is of {kept.scene_path}, and no {kind}.")
    return kept


async def _scene_of_checkpoint(command: Command) -> str | None:
    """With no path, a checkpoint goes back into the scene that it was taken of."""
    workspace, active = command.workspace, command.workspace.session.active
    own = await asyncio.to_thread(workspace.disk.checkpoints.scene_of, command.body["name"])
    if active and active.path and own not in (None, active.path):
        raise Refusal(
            "invalid_request",
            coded(
                "checkpoint_of_other",
                f"That checkpoint is of {own}, and {active.path} is open. "
                "Give the one that it should replace as path.",
                path=own,
            ),
        )
    return None if active else own


async def _restore_file(
    command: Command, params: p.RestoreCheckpoint, path: ProjectPath
) -> HandlerResult:
    """Writes the checkpoint's own bytes, so it also mends a file that is unreadable or gone."""
    command.refuse_unless_writing()
    if params.entities is not None or params.dryRun:
        raise not_open(path.key)
    workspace, disk, name = command.workspace, command.workspace.disk, params.name
    command.scene_path, kept = path.key, await checkpoint_for(disk, name, path.kind)
    file = await asyncio.to_thread(read_file, path.kind or "", kept.text, f"The checkpoint {name}")
    over = (await asyncio.to_thread(atomic.read, path))[0] if os.path.exists(path.file) else None
    check_expectations(command, lambda: sha256(over or b"").hexdigest())
    await disk.catalog.refresh([path.key])
    guid = listed.guid if (listed := disk.catalog.files.get(path.key)) else None
    if guid is None and kept.scene_path != path.key:
        guid = command.stable_guid(path.key)
    if guid and guid != file.header.get("id"):
        file = file.patched(Patch(header=file.header | {"id": guid}), Patch())
    fields, document = {"name": name}, None
    if over is not None:
        if file.holds(over):
            return HandlerResult(fields, save_result=SaveResult())
        fields["checkpoint"] = await disk.keep_checkpoint("restore", path.key, over)
        with suppress(Refusal):
            document = add_to_session(workspace, await stored_document(workspace, path))
    try:
        written = await disk.writer.write(
            path, file, over, before_rename=LogReplyBeforeRename(command, fields)
        )
    except atomic.FileChanged:
        raise keeps_changing(path.key) from None
    if document:
        await merge_from_disk(workspace, document, origin=command.origin(f"Restore {name}"))
    else:
        command.note_write(path.key, f"Restore {name}")
    return HandlerResult(
        fields,
        save_result=SaveResult(version=workspace.count_write(path.key), sha256=written.sha256),
    )


@action(
    "restore-checkpoint",
    r.Changed,
    destructive("It replaces the scene."),
    scope="scene",
    headless=True,
)
@on_document(on_any_file=_restore_file, default_path=_scene_of_checkpoint)
async def restore_checkpoint(route: LiveRoute, params: p.RestoreCheckpoint) -> HandlerResult:
    """Put a scene back to a checkpoint, as one undoable step."""
    document, name = route.document, params.name
    text = (await checkpoint_for(route.workspace.disk, name, document.kind)).text
    scene, current = document.scene, document.rendered()
    may_return = route.workspace.session.entities_that_may_return(document)
    patch, past = await asyncio.to_thread(
        lambda: restoring(scene, current, text, name, document.file.scene(), may_return)
    )
    if params.entities is not None or params.dryRun:
        change = Change(inverse_of(scene, patch), patch)
        keys = chosen_keys({document: change}, params.entities).get(document, set())
        picked = pick(scene, change, keys, overwrite=True, laws=BuildingLaws(route.library))
        if params.dryRun:
            return HandlerResult({"dryRun": True, "taken": names_of(document, change, picked.keys)})
        patch = picked.patch
    patches = await with_consequences(route, {document: patch}, force=True)
    fields = await route.relay_change(patch := patches[document])
    for entity in past if past.layout.style == current.layout.style else ():
        if entity.key in patch.entities:
            document.file.remember(entity)
    edit_result = EditResult(fields | {"name": name}, f"Restore {name}", "!restore", {"name": name})
    return route.commit(edit_result, patches, permitted=params.entities is None or None)


@action(
    "clear-scene",
    r.Cleared,
    destructive("It removes every entity and ends the scene's history."),
    scope="reset",
    headless=True,
)
@on_document(on_file=True, kinds=("scene",))
async def clear_scene(route: LiveRoute | FileRoute, params: p.ClearScene) -> HandlerResult:
    """Empty a scene on purpose, back to the scaffold. Takes a checkpoint first."""
    document, disk, session = route.document, route.workspace.disk, route.workspace.session
    if document.kind != "scene":
        raise Refusal("wrong_kind", f"{document.path} is no scene, so it can't be cleared.")
    patch, fields = clearing(document.scene, await scaffold(disk))
    text = document.rendered().text()
    fields["checkpoint"] = await disk.keep_checkpoint("clear", document.path, text)
    payload = {"reason": params.reason, "scenePath": document.path, **fields}
    if isinstance(route, FileRoute):
        edit_result = EditResult(fields, "Clear the scene", "!clear", payload, patch=patch)
        return route.commit(edit_result, {document: patch}, permitted=True)
    if document.conflicts:
        # The file's side of these was never in the live world, so the checkpoint lacks it.
        await disk.keep_checkpoint("clear", document.path, document.file.text())
    said = await route.relay_change(patch)
    session.reset(document, patch, origin := route.command.origin("Clear the scene"))
    session.journal.note("!clear", origin, payload, route="live", path=document.path)
    return HandlerResult(said | fields, [document], changed=True)


@get("checkpoints", reads.Checkpoints, tool="list_checkpoints")
async def list_checkpoints(workspace: Workspace, _: NoQuery) -> Json:
    """The checkpoints."""
    return {"checkpoints": await asyncio.to_thread(workspace.disk.checkpoints.listed)}
