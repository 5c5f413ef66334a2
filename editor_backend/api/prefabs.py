"""The `prefab` action."""

import asyncio
from dataclasses import replace
from functools import partial

from editor_backend.api.files import path_taken
from editor_backend.api.proposed_files import propose_prefab
from editor_backend.contract import params as p
from editor_backend.contract import results as r
from editor_backend.dispatch.call import action, additive, edits
from editor_backend.dispatch.carrying import carry_references
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.consequences import commit_edit
from editor_backend.dispatch.planned_writes import refuse_unless_listed
from editor_backend.dispatch.proposal_route import ProposalRoute
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import read_file
from editor_backend.jsontext.style import new_file
from editor_backend.scene.editing import actions
from editor_backend.scene.editing.prefab_actions import (
    apply_to_prefab,
    create_prefab,
    instance_named,
)
from editor_backend.scene.view import View
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath, windows_warnings
from editor_backend.workspace.references import prefab_guid


@action("prefab", r.EntityMade, additive("It never replaces a file, and undo takes back the rest."))
@edits()
async def prefab(route: Route, params: p.Prefab) -> HandlerResult:
    """Instantiate a prefab, or create one from a subtree (written at once, unless proposed). On an
    instance: apply its overrides to the prefab for all instances, revert them, replace its prefab,
    or detach it into plain entities.
    """
    disk = route.workspace.disk
    if params.prefabAction == "create":
        path = disk.project.resolve(params.path or "", "prefab")
        if isinstance(route, ProposalRoute):
            return await propose_prefab(route, params, path)
        return await _create(route, params, path)
    looked_up = {}
    if params.prefabAction in ("instantiate", "replace"):
        looked_up["path"] = await prefab_guid(route.subject, params.path or "")
    else:
        await disk.catalog.refresh(key for key, _ in disk.catalog.of_kind("prefab"))
    if params.prefabAction == "apply":
        return await _apply(route, params)
    edit = partial(actions.prefab, params.model_copy(update=looked_up))
    return await commit_edit(route, await route.perform(edit, route.request(looked_up=looked_up)))


async def _apply(route: Route, params: p.Prefab) -> HandlerResult:
    """It is worked out here rather than in the renderer, since it changes two documents."""
    instance = instance_named(View(route.scene, route.library), params)
    path = route.workspace.disk.project.resolve(route.library.find_prefab(instance.prefab).path)
    if path.key == route.document.path:
        raise Refusal("invalid_op", f"{path.key} contains itself. Remove that instance first.")
    document = await route.other_document(path)
    if document.disk_error:
        raise document.disk_error
    layers = route.scene.layered(), route.scene_of(document).layered()
    edit_result, patch = await asyncio.to_thread(apply_to_prefab, *layers, route.library, params)
    edit_result.fields["path"] = path.key
    return await commit_edit(
        route, edit_result, {route.document: edit_result.patch, document: patch}
    )


async def _create(route: Route, params: p.Prefab, path: ProjectPath) -> HandlerResult:
    """Writes the prefab's file, and then makes the subtree an instance of it.

    A retry finds its own file, since the GUID follows from the requestId.
    """
    command, disk = route.command, route.workspace.disk
    command.refuse_unless_writing()
    refuse_unless_listed(path)
    guid, library = command.stable_guid(path.key), route.library
    # The edit is tried first, so that a refusal leaves no file behind.
    made, tried = await asyncio.to_thread(
        create_prefab, route.scene, library, params, path.key, guid
    )
    patches, library = {route.document: tried.patch}, library.with_prefab(made)
    await carry_references(route, patches, force=params.force, library=library)
    text = await asyncio.to_thread(new_file, made.data)
    try:
        if not atomic.signature_if_holds(path.file, [text]):
            await disk.writer.write(path, read_file("prefab", text, path.key), None)
    except atomic.FileChanged:
        raise path_taken(path) from None
    await disk.catalog.refresh([path.key], foreign=False)
    command.warnings += windows_warnings(path.key)
    written = {"path": path.key, "prefabGuid": guid, "prefabSaved": True}
    command.body = command.body | {"path": path.key}
    try:
        edit = partial(actions.prefab, params.model_copy(update={"path": path.key}))
        done = await commit_edit(route, await route.perform(edit))
    except Refusal as refusal:
        happened = f"{path.key} was written, but the scene may not use it."
        raise refusal.after(happened, written) from None
    return replace(done, fields=done.fields | written)
