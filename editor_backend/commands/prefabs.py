"""The `prefab` action."""

import asyncio
from dataclasses import replace

from editor_backend.commands.command import Done
from editor_backend.commands.consequences import commit_edit
from editor_backend.commands.routes import Route
from editor_backend.contract import params as p
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import read_file
from editor_backend.jsontext.style import new_file
from editor_backend.scene.prefabs.actions import apply_to_prefab, instance_named, whole_entity
from editor_backend.scene.prefabs.lifecycle import prefab_document
from editor_backend.scene.view import View
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath, windows_warnings
from editor_backend.workspace.references import prefab_guid


async def prefab(route: Route, params: p.Prefab) -> Done:
    disk = route.workspace.disk
    if params.prefabAction == "create":
        return await _create(route, params, disk.project.resolve(params.path or "", "prefab"))

    async def look_up() -> Json:
        if params.prefabAction in ("instantiate", "replace"):
            return {"path": await prefab_guid(disk, params.path or "")}
        await disk.catalog.refresh(key for key, _ in disk.catalog.of_kind("prefab"))
        return {}

    if params.prefabAction == "apply":
        await look_up()
        return await _apply(route, params)
    return await commit_edit(route, await route.perform(route.request(look_up=look_up)))


async def _apply(route: Route, params: p.Prefab) -> Done:
    """It is worked out here rather than in the renderer, since it changes two documents."""
    instance = instance_named(View(route.scene, route.library), params)
    path = route.workspace.disk.project.resolve(route.library.find_prefab(instance.prefab).path)
    if path.key == route.document.path:
        raise Refusal("invalid_op", f"{path.key} contains itself. Remove that instance first.")
    document = await route.other_document(path)
    if document.disk_error:
        raise document.disk_error
    layers = route.scene.layered(), route.scene_of(document).layered()
    performed, patch = await asyncio.to_thread(apply_to_prefab, *layers, route.library, params)
    performed.fields["path"] = path.key
    return await commit_edit(route, performed, {document: patch, route.document: performed.patch})


async def _create(route: Route, params: p.Prefab, path: ProjectPath) -> Done:
    command, disk = route.command, route.workspace.disk
    command.refuse_unless_writing()
    guid, view = command.stable_guid(path.key), View(route.scene.snapshot(), route.library)
    root = whole_entity(view, params)
    text = await asyncio.to_thread(lambda: new_file(prefab_document(view, root, guid)))
    try:
        if not atomic.holding(path.file, [text]):
            await disk.writer.write(path, read_file("prefab", text, path.key), None)
    except atomic.FileChanged:
        raise Refusal("already_exists", f"{path.key} exists. Choose another path.") from None
    await disk.catalog.refresh([path.key], foreign=False)
    command.warnings += windows_warnings(path.key)
    written = {"path": path.key, "prefabGuid": guid, "prefabSaved": True}
    command.body = command.body | {"path": path.key}
    try:
        done = await commit_edit(route, await route.perform(route.request()), force=True)
    except Refusal as refusal:
        happened = f"{path.key} was written, but the scene may not use it."
        raise refusal.after(happened, written) from None
    return replace(done, fields=done.fields | written)
