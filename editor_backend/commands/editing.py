"""The calls that edit a scene, a prefab or an asset, on any route."""

import asyncio
from dataclasses import replace

from editor_backend.commands.command import Done
from editor_backend.commands.prefabs import warn_of_fallout
from editor_backend.commands.routes import FileRoute, LiveRoute, Route
from editor_backend.contract import documents as d
from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.errors import Refusal
from editor_backend.renderers.port import Request
from editor_backend.renderers.third_party import UNREPORTED
from editor_backend.scene.actions import Performed
from editor_backend.scene.editing.copying import copy_out
from editor_backend.scene.editing.trials import inverse_of
from editor_backend.scene.library import Library
from editor_backend.scene.reading.diff import diff_page, diff_rows
from editor_backend.scene.refs import locate, ref_to
from editor_backend.scene.view import View
from editor_backend.session.wipes import ADVICE
from editor_backend.store import atomic
from editor_backend.store.closed_files import Loaded
from editor_backend.workspace.references import with_guids
from editor_backend.workspace.saving import keeps_changing
from editor_backend.workspace.subjects import find_subject

DRY_RUN_ROWS = 1000


async def edit(route: Route, params: Mutation) -> Done:
    return await _commit(route, await route.perform(route.request()))


async def _commit(route: Route, performed: Performed) -> Done:
    await warn_of_fallout(route, route.document, performed.patch)
    return route.commit(performed)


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
    return await _commit(route, await route.perform(request))


async def _dry_run(route: Route, request: Request) -> Done:
    performed, warnings = await route.perform_here(request), route.command.warnings
    document, patch = route.document, performed.patch
    await warn_of_fallout(route, document, patch)
    if route.workspace.has_unreported(document):
        warnings.append(UNREPORTED)
    if route.proposal is None and document.wipes.wipes(document, patch):
        warnings.append(f"Saving this would be refused as a wipe. {ADVICE}")
    rows = list(diff_rows(inverse_of(route.scene, patch), patch, route.library))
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
    view = View(source.scene.snapshot(), source.library)
    copied = await asyncio.to_thread(copy_out, view, [ref_to(guid) for guid in params.guids])

    async def prepare() -> tuple[Json, Library]:
        return {"copied": copied, "parent": params.parent}, route.library

    return route.commit(
        await route.perform_here(replace(route.request("paste-entities"), prepare=prepare))
    )


async def set_selection(route: LiveRoute, params: p.ManyEntities) -> Done:
    if performed := await route.offer(route.request()):
        return route.commit(performed) if performed.patch else Done(performed.fields)
    view = View(route.scene, route.library)
    found = (locate(view, ref_to(link)) for link in params.entities)
    if (keys := list(dict.fromkeys(entity.key for entity in found))) != route.document.selection:
        route.document.select(keys, route.command.origin("Select"))
    return Done({"selected": len(keys)})
