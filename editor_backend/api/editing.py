"""The calls that add, change and remove the entities of a scene or a prefab."""

import asyncio
from contextlib import nullcontext, suppress
from functools import partial

from editor_backend.contract import documents as d
from editor_backend.contract import params as p
from editor_backend.contract import results as r
from editor_backend.contract.base import Json, Mutation
from editor_backend.dispatch.call import (
    ADDS,
    CHANGES_NO_DOCUMENT,
    REMOVES_NOTHING,
    action,
    additive,
    destructive,
    edit_action,
    edits,
    on_document,
    post,
)
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.consequences import commit_edit, with_consequences
from editor_backend.dispatch.file_route import FileRoute
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.scene.editing import actions, upgrading
from editor_backend.scene.editing.copying import copy_out
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.editing.transaction import Edit
from editor_backend.scene.model import Scene
from editor_backend.scene.reading.comparison import Comparison
from editor_backend.scene.reading.diff import diff_page
from editor_backend.scene.reading.sentences import lines_of
from editor_backend.scene.refs import locate, ref_to
from editor_backend.scene.view import View
from editor_backend.session.wipes import ADVICE
from editor_backend.store import atomic
from editor_backend.workspace.references import with_guids
from editor_backend.workspace.saving import keeps_changing
from editor_backend.workspace.subjects import find_subject

DRY_RUN_ROWS = 1000
_QUICK_OPS = 10
# What a renderer knows a batch of ops as.
APPLY_OPS = "apply-scene-ops"


@post(
    "scene-mutate",
    r.Mutated,
    destructive("Ops can remove entities."),
    tool="mutate_scene",
    core=True,
    advice="Ops: {ops}. Later ops see what earlier ones made. Example: "
    '[{"op":"addEntity","name":"Box","spec":{"kind":"primitive","color":"#ff8800"}},'
    '{"op":"setTrait","entity":"Box","trait":"Transform","fields":{"y":0.5}}]',
)
@edits(shares_saves=True)
async def scene_mutate(route: Route, params: p.SceneMutate) -> HandlerResult:
    """Apply a batch of ops, all or none. It is one undo entry. A file that isn't open is written
    at once.
    """
    # The ops as they were sent: validation makes a float of a 1, which the file would then show.
    ops = await with_guids(route.subject, route.command.body["ops"])
    edit = partial(actions.apply_batch, ops, coalescing=bool(params.coalesceKey))
    if params.dryRun:
        return await _dry_run(route, edit)
    if any(op["op"] == "setBaseScene" for op in ops):
        route.command.refuse_unless_writing()
        if isinstance(route, LiveRoute):
            return await _write_through(route, edit)
    request = route.request(APPLY_OPS, looked_up={"ops": ops})
    edit_result = await route.perform(edit, request, quick=_is_quick(route.scene, ops))
    return await commit_edit(route, edit_result)


def _is_quick(scene: Scene, ops: list[Json]) -> bool:
    """Whether a batch only sets traits of a few plain entities that have nothing below them."""

    def is_quick(op: Json) -> bool:
        ref = op.get("entity")
        entity = scene.linked(ref) if op["op"] == "setTrait" and type(ref) is str else None
        return bool(entity and not entity.prefab and not scene.by_parent[entity.guid])

    return len(ops) <= _QUICK_OPS and all(map(is_quick, ops))


async def perform_ops(route: Route, ops: list[Json]) -> EditResult:
    """Performs ops that a handler has worked out. A renderer gets them as an ordinary batch."""
    shared = {name: v for name, v in route.command.body.items() if name in Mutation.model_fields}
    request = route.request(APPLY_OPS, params=shared | {"ops": ops})
    return await route.perform(partial(actions.apply_batch, ops), request)


async def _dry_run(route: Route, edit: Edit) -> HandlerResult:
    edit_result, warnings = await route.perform_here(edit), route.command.warnings
    document, patch = route.document, edit_result.patch
    await with_consequences(route, {document: patch})
    if route.proposal is None and document.wipes.would_wipe(document, patch):
        warnings.append(f"Saving this would be refused as a wipe. {ADVICE}")
    after = route.scene.layered()
    views = View(route.scene, route.library), View(after, route.library)
    comparison = Comparison(*views, after.apply(patch), patch)
    rows = list(comparison.rows())
    if len(rows) > DRY_RUN_ROWS:
        warnings.append(f"The diff shows {DRY_RUN_ROWS} of {len(rows)} rows.")
    diff = {"lines": lines_of(comparison, DRY_RUN_ROWS), "diff": diff_page(rows, 0, DRY_RUN_ROWS)}
    return HandlerResult(edit_result.fields | {"dryRun": True} | diff)


async def _write_through(live: LiveRoute, edit: Edit) -> HandlerResult:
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
        return await route.store(await commit_edit(route, await route.perform_here(edit)))
    except atomic.FileChanged:
        raise keeps_changing(document.path) from None


@action(
    "create-entity",
    r.EntityMade,
    ADDS,
    advice='A room: {"kind":"room","polygon":[[0,0],[4,0],[4,3],[0,3]]}. Edge N '
    "gets the wall \"NAME Wall N\", unless a neighbour has one there. A door's or window's "
    "parent is a wall. A storey is a level with a slab; a roof goes on the top one. "
    "mutate_scene adds many at once, and takes a parent by name.",
)
@edits(shares_saves=True)
async def create_entity(route: Route, params: p.CreateEntity) -> HandlerResult:
    """Add a ready-made entity. With no parent, a building's part lands on the first Level."""
    return await commit_edit(route, await route.perform(partial(actions.create_entity, params)))


@action("duplicate-entity", r.EntityMade, ADDS)
@edits(shares_saves=True)
async def duplicate_entity(route: Route, params: p.DuplicateEntity) -> HandlerResult:
    """Copy an entity and its subtree."""
    return await commit_edit(route, await route.perform(partial(actions.duplicate_entity, params)))


@action("delete-entities", r.Deleted, destructive("It removes entities."))
@edits(shares_saves=True)
async def delete_entities(route: Route, params: p.DeleteEntities) -> HandlerResult:
    """Remove entities and their subtrees."""
    return await commit_edit(route, await route.perform(partial(actions.delete_entities, params)))


@action("reparent-entity", r.Changed, REMOVES_NOTHING)
@edits(shares_saves=True)
async def reparent_entity(route: Route, params: p.ReparentEntity) -> HandlerResult:
    """Move an entity under another, keeping its world pose."""
    return await commit_edit(route, await route.perform(partial(actions.reparent_entity, params)))


@edit_action("copy-entities", r.Copied, ADDS)
async def copy_entities(route: Route, params: d.CopyEntities) -> HandlerResult:
    """Copy subtrees into another document, with fresh GUIDs."""
    # The route is that of the document `to`.
    source = await find_subject(route.workspace, params.scenePath, params.proposal)
    view = View(source.scene.snapshot(), source.library)
    copied = await asyncio.to_thread(copy_out, view, [ref_to(guid) for guid in params.guids])
    edit = partial(actions.paste_entities, copied, params.parent)
    return await commit_edit(route, await route.perform_here(edit))


@edit_action(
    "upgrade-scene", r.Upgraded, additive("It removes nothing, and the scene means the same.")
)
async def upgrade_scene(route: Route, params: p.OnScene) -> HandlerResult:
    """Mend what Modoki 0.3.0 would misread, such as missing numeric ids."""
    return await commit_edit(route, await route.perform_here(upgrading.upgrade_scene))


@action("set-selection", r.Changed, CHANGES_NO_DOCUMENT, scope="session")
@on_document(in_proposal=True)
async def set_selection(route: Route, params: p.ManyEntities) -> HandlerResult:
    """Select entities, or none. Not an edit."""
    relayed = await route.relay(route.request())
    result = None
    if relayed and relayed.patch:
        result = route.commit(relayed, {route.document: relayed.patch})
    view, keys = View(route.scene, route.library), list[int]()
    # A renderer may have entities that the daemon never heard of.
    with suppress(Refusal) if relayed else nullcontext():
        keys = list(dict.fromkeys(locate(view, ref_to(link)).key for link in params.entities))
    if keys != route.document.selection:
        route.document.select(keys, route.command.origin("Select"))
    return result or HandlerResult({"selected": len(keys)} | (relayed.fields if relayed else {}))
