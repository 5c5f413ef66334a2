"""The calls that edit a scene, a prefab or an asset, on any route."""

from dataclasses import replace

from editor_backend.commands.command import Done
from editor_backend.commands.routes import FileRoute, LiveRoute, Route
from editor_backend.contract import documents as d
from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import read_file
from editor_backend.jsontext.style import new_file
from editor_backend.renderers.port import Request
from editor_backend.renderers.third_party import UNREPORTED
from editor_backend.scene.editing.copying import copy_out
from editor_backend.scene.editing.trials import inverse_of
from editor_backend.scene.library import Library
from editor_backend.scene.prefabs.lifecycle import prefab_document
from editor_backend.scene.reading.diff import diff_page, diff_rows
from editor_backend.scene.refs import find, ref_to
from editor_backend.scene.view import View
from editor_backend.session.wipes import ADVICE
from editor_backend.store import atomic
from editor_backend.store.closed_files import Loaded
from editor_backend.store.paths import ProjectPath, windows_warnings
from editor_backend.workspace.references import prefab_guid, with_guids
from editor_backend.workspace.saving import keeps_changing
from editor_backend.workspace.subjects import find_subject

DRY_RUN_ROWS = 1000


async def edit(route: Route, params: Mutation) -> Done:
    return route.commit(await route.perform(route.request()))


async def scene_mutate(route: Route, params: p.SceneMutate) -> Done:
    async def look_up() -> Json:
        return {"ops": await with_guids(route.subject, route.command.body["ops"])}

    request = route.request("apply-scene-ops", look_up)
    if params.dryRun:
        return await _dry_run(route, request)
    if any(op["op"] == "setBaseScene" for op in params.ops):
        route.command.refuse_unless_writing()
        if isinstance(route, LiveRoute):
            return await _write_through(route, request)
    return route.commit(await route.perform(request))


async def _dry_run(route: Route, request: Request) -> Done:
    performed, warnings = await route.perform_here(request), route.command.warnings
    document, patch = route.document, performed.patch
    if route.workspace.has_unreported(document):
        warnings.append(UNREPORTED)
    if route.proposal is None and document.wipes.wipes(document, patch):
        warnings.append(f"Saving this would be refused as a wipe. {ADVICE}")
    rows = list(diff_rows(inverse_of(route.scene, patch), patch))
    if len(rows) > DRY_RUN_ROWS:
        warnings.append(f"The diff shows {DRY_RUN_ROWS} of {len(rows)} rows.")
    return Done(performed.fields | {"dryRun": True, "diff": diff_page(rows, 0, DRY_RUN_ROWS)})


async def _write_through(live: LiveRoute, request: Request) -> Done:
    """A batch with `setBaseScene` takes the file route, and then the open scene follows."""
    command, workspace, document = live.command, live.workspace, live.document
    await live.saves.drain()
    if document.dirty or workspace.has_unreported(document) or document.path is None:
        raise Refusal(
            "unsaved_changes",
            "setBaseScene writes the file, and the open scene isn't saved. "
            "Use save-all or revert-scene first.",
        )
    if document.disk_error:
        raise document.disk_error
    performed = await live.perform_here(request)
    path = workspace.disk.project.resolve(document.path)
    through = FileRoute(command, path, Loaded(document.file, document.scene.layered(), None))
    async with workspace.file_lock:
        try:
            done = await through.store(through.commit(performed))
        except atomic.FileChanged:
            document.seen = object()
            raise keeps_changing(document.path) from None
    origin = command.origin("Set the base scene")
    workspace.session.commit(
        {document: performed.patch}, origin, performed.event, performed.payload
    )
    document.mark_saved(through.document.file)
    document.seen = through.document.seen
    return done


async def copy_entities(route: Route, params: d.CopyEntities) -> Done:
    """The route is that of the document `to`."""
    source = await find_subject(route.workspace, params.scenePath, params.proposal)
    copied = copy_out(View(source.scene, source.library), [ref_to(guid) for guid in params.guids])

    async def prepare() -> tuple[Json, Library]:
        return {"copied": copied, "parent": params.parent}, route.library

    return route.commit(
        await route.perform_here(replace(route.request("paste-entities"), prepare=prepare))
    )


async def prefab(route: Route, params: p.Prefab) -> Done:
    disk = route.workspace.disk
    if params.prefabAction == "create":
        return await _create_prefab(
            route, params, disk.project.resolve(params.path or "", "prefab")
        )

    async def look_up() -> Json:
        if params.path is not None and params.prefabAction != "detach":
            return {"path": await prefab_guid(disk, params.path)}
        await disk.catalog.refresh(key for key, _ in disk.catalog.of_kind("prefab"))
        return {}

    return route.commit(await route.perform(route.request(look_up=look_up)))


async def _create_prefab(route: Route, params: p.Prefab, path: ProjectPath) -> Done:
    command, disk, scene = route.command, route.workspace.disk, route.scene
    command.refuse_unless_writing()
    guid = command.stable_guid(path.key)
    text = new_file(prefab_document(scene, find(scene, ref_to(params.entity)), guid))
    async with route.writing():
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
        done = route.commit(await route.perform(route.request()))
    except Refusal as refusal:
        happened = f"{path.key} was written, but the scene may not use it."
        raise refusal.after(happened, written) from None
    return replace(done, fields=done.fields | written)


async def set_selection(route: LiveRoute, params: p.ManyEntities) -> Done:
    if performed := await route.offer(route.request()):
        return route.commit(performed) if performed.patch else Done(performed.fields)
    found = (find(route.scene, ref_to(link)) for link in params.entities)
    if (keys := list(dict.fromkeys(entity.key for entity in found))) != route.document.selection:
        route.document.select(keys, route.command.origin("Select"))
    return Done({"selected": len(keys)})
