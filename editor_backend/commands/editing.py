"""The calls that edit a scene, a prefab or an asset, on any route."""

import asyncio
from contextlib import nullcontext, suppress
from dataclasses import replace

from editor_backend.commands.command import Done
from editor_backend.commands.consequences import commit_edit, with_consequences
from editor_backend.commands.routes import FileRoute, LiveRoute, Route
from editor_backend.contract import documents as d
from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.errors import Refusal
from editor_backend.scene.editing.copying import copy_out
from editor_backend.scene.editing.trials import inverse_of
from editor_backend.scene.library import Library
from editor_backend.scene.reading.diff import diff_page, diff_rows
from editor_backend.scene.refs import locate, ref_to
from editor_backend.scene.view import View
from editor_backend.session.wipes import ADVICE
from editor_backend.store import atomic
from editor_backend.workspace.references import with_guids
from editor_backend.workspace.relay import Request
from editor_backend.workspace.saving import keeps_changing
from editor_backend.workspace.subjects import find_subject

DRY_RUN_ROWS = 1000


async def edit(route: Route, params: Mutation) -> Done:
    return await commit_edit(route, await route.perform(route.request()))


async def edit_here(route: Route, params: Mutation) -> Done:
    """For an edit that a renderer can't be expected to know."""
    return await commit_edit(route, await route.perform_here(route.request()))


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
    return await commit_edit(route, await route.perform(request))


async def _dry_run(route: Route, request: Request) -> Done:
    performed, warnings = await route.perform_here(request), route.command.warnings
    document, patch = route.document, performed.patch
    await with_consequences(route, {document: patch})
    if route.proposal is None and document.wipes.wipes(document, patch):
        warnings.append(f"Saving this would be refused as a wipe. {ADVICE}")
    rows = list(diff_rows(inverse_of(route.scene, patch), patch, route.library))
    if len(rows) > DRY_RUN_ROWS:
        warnings.append(f"The diff shows {DRY_RUN_ROWS} of {len(rows)} rows.")
    return Done(performed.fields | {"dryRun": True, "diff": diff_page(rows, 0, DRY_RUN_ROWS)})


async def _write_through(live: LiveRoute, request: Request) -> Done:
    """A batch with `setBaseScene` takes the file route, even in an open scene."""
    command, workspace, document = live.command, live.workspace, live.document
    await live.saves.drain()
    if workspace.is_unsaved(document) or document.path is None:
        raise Refusal(
            "unsaved_changes",
            "setBaseScene writes the file, and the open scene isn't saved. "
            "Use save-all or revert-scene first.",
        )
    if document.disk_error:
        raise document.disk_error
    route = FileRoute(command, document)
    try:
        return await route.store(await commit_edit(route, await route.perform(request)))
    except atomic.FileChanged:
        raise keeps_changing(document.path) from None


async def copy_entities(route: Route, params: d.CopyEntities) -> Done:
    """The route is that of the document `to`."""
    source = await find_subject(route.workspace, params.scenePath, params.proposal)
    view = View(source.scene.snapshot(), source.library)
    copied = await asyncio.to_thread(copy_out, view, [ref_to(guid) for guid in params.guids])

    async def prepare() -> tuple[Json, Library]:
        return {"copied": copied, "parent": params.parent}, route.library

    return await commit_edit(
        route, await route.perform_here(replace(route.request("paste-entities"), prepare=prepare))
    )


async def set_selection(route: LiveRoute, params: p.ManyEntities) -> Done:
    relayed = await route.workspace.relay.perform(route.document, route.request())
    done = route.commit(relayed) if relayed and relayed.patch else None
    view, keys = View(route.scene, route.library), list[int]()
    # A renderer may have entities that the daemon never heard of.
    with suppress(Refusal) if relayed else nullcontext():
        keys = list(dict.fromkeys(locate(view, ref_to(link)).key for link in params.entities))
    if keys != route.document.selection:
        route.document.select(keys, route.command.origin("Select"))
    return done or Done({"selected": len(keys)} | (relayed.fields if relayed else {}))
