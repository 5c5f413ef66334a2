"""Checkpoints, and `clear-scene`, which takes one."""

import asyncio
import os
from contextlib import suppress
from hashlib import sha256

from editor_backend.commands.command import Command, Done, ReceiptWitness
from editor_backend.commands.expectations import check_expectations
from editor_backend.commands.reviewing import chosen_keys
from editor_backend.commands.routes import FileRoute, LiveRoute, Route
from editor_backend.contract import params as p
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import read_file
from editor_backend.formats.restoring import restoring
from editor_backend.scene.actions import Performed
from editor_backend.scene.editing.trials import clearing, inverse_of
from editor_backend.scene.model import Patch
from editor_backend.session.picking import Change, pick
from editor_backend.store import atomic
from editor_backend.store.checkpoints import Checkpoint
from editor_backend.store.disk import Disk
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.loading import hold
from editor_backend.workspace.opening import stored_document
from editor_backend.workspace.outside import take_in
from editor_backend.workspace.saving import Stored, keeps_changing
from editor_backend.workspace.scene_choice import scaffold
from editor_backend.workspace.subjects import not_open


async def checkpoint(route: Route, params: p.Checkpoint) -> Done:
    document = route.document
    kept = Checkpoint(document.path, document.rendered().text())
    await asyncio.to_thread(route.workspace.disk.checkpoints.add, params.name, kept)
    return Done({"name": params.name})


async def delete_checkpoint(command: Command, params: p.Checkpoint) -> Done:
    workspace, session = command.workspace, command.workspace.session
    if active := session.active:
        command.route, command.scene_path, command.revision = "live", active.path, session.revision
    check_expectations(
        command, active.sha256 if active else lambda: None, [session.revision] if active else []
    )
    await asyncio.to_thread(workspace.disk.checkpoints.delete, params.name)
    return Done({"name": params.name})


async def checkpoint_for(disk: Disk, name: str, kind: str | None) -> Checkpoint:
    kept = await asyncio.to_thread(disk.checkpoints.get, name)
    if (disk.project.kind_of(kept.scene_path) if kept.scene_path else "scene") != kind:
        raise Refusal("wrong_kind", f"That checkpoint is of {kept.scene_path}, and no {kind}.")
    return kept


async def restore_checkpoint(route: LiveRoute, params: p.RestoreCheckpoint) -> Done:
    document, name = route.document, params.name
    text = (await checkpoint_for(route.workspace.disk, name, document.kind)).text
    scene, current = document.scene, document.rendered()
    awaited = route.workspace.session.awaited(document)
    patch, past = await asyncio.to_thread(
        lambda: restoring(scene, current, text, name, document.file.scene(), awaited)
    )
    if params.entities is not None:
        change = Change(inverse_of(scene, patch), patch)
        keys = chosen_keys({document: change}, params.entities).get(document, set())
        patch = pick(scene, change, keys, overwrite=True).patch
    fields = await route.announce(patch)
    for entity in past if past.layout.style == current.layout.style else ():
        if entity.key in patch.entities:
            document.file.remember(entity)
    performed = Performed(fields | {"name": name}, f"Restore {name}", "!restore", {"name": name})
    return route.commit(performed, {document: patch}, permitted=params.entities is None or None)


async def restore_closed(command: Command, params: p.RestoreCheckpoint, path: ProjectPath) -> Done:
    """Writes the checkpoint's own bytes, so it also mends a file that is unreadable or gone."""
    command.refuse_unless_writing()
    if params.entities is not None:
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
            return Done(fields, stored=Stored())
        fields["checkpoint"] = await disk.keep_checkpoint("restore", path.key, over)
        with suppress(Refusal):
            document = hold(workspace, await stored_document(workspace, path))
    try:
        written = await disk.writer.write(path, file, over, witness=ReceiptWitness(command, fields))
    except atomic.FileChanged:
        raise keeps_changing(path.key) from None
    if document:
        await take_in(workspace, document, origin=command.origin(f"Restore {name}"))
    else:
        command.note_write(path.key, f"Restore {name}")
    return Done(
        fields, stored=Stored(version=workspace.count_write(path.key), sha256=written.sha256)
    )


async def clear_scene(route: LiveRoute | FileRoute, params: p.ClearScene) -> Done:
    document, disk, session = route.document, route.workspace.disk, route.workspace.session
    if document.kind != "scene":
        raise Refusal("wrong_kind", f"{document.path} is no scene, so it can't be cleared.")
    patch, fields = clearing(document.scene, await scaffold(disk))
    text = document.rendered().text()
    fields["checkpoint"] = await disk.keep_checkpoint("clear", document.path, text)
    payload = {"reason": params.reason, "scenePath": document.path, **fields}
    if isinstance(route, FileRoute):
        performed = Performed(fields, "Clear the scene", "!clear", payload, patch=patch)
        return route.commit(performed, permitted=True)
    if document.conflicts:
        # The file's side of these was never in the live world, so the checkpoint lacks it.
        await disk.keep_checkpoint("clear", document.path, document.file.text())
    said = await route.announce(patch)
    session.reset(document, patch, origin := route.command.origin("Clear the scene"))
    session.journal.note("!clear", origin, payload, route="live", path=document.path)
    return Done(said | fields, [document], changed=True)
