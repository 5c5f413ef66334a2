"""Reading and editing materials, effects, clips and timelines."""

import asyncio
from collections.abc import Callable
from hashlib import sha256

from editor_backend.assets.actions import perform_on_asset
from editor_backend.assets.schemas import default_document, describe_fields
from editor_backend.contract import params as p
from editor_backend.contract import queries as q
from editor_backend.contract import reads
from editor_backend.contract import results as r
from editor_backend.contract.assets import AssetPatch
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import (
    ADDS,
    Call,
    Effect,
    RouteHandler,
    action,
    additive,
    destructive,
    edits,
    get,
)
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.consequences import commit_edit
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.formats.codecs import document_of
from editor_backend.jsontext.values import read_object
from editor_backend.store import atomic
from editor_backend.store.paths import ASSET_KINDS, SUFFIXES
from editor_backend.workspace.new_files import find_unwritten
from editor_backend.workspace.references import find_file
from editor_backend.workspace.subjects import sync_if_stale
from editor_backend.workspace.workspace import Workspace

_REPLACES_ASSET = destructive("It replaces the whole document.")


def _asset_action(name: str, effect: Effect) -> Callable[[RouteHandler], Call]:
    """Declares an edit of the asset that the call's own parameters name."""
    declare = action(name, r.Changed, effect, scope="asset", headless=True, names_its_subject=True)
    return lambda run: declare(edits(kinds=ASSET_KINDS)(run))


async def _edit(route: Route, params: p.AssetEdit | AssetPatch) -> HandlerResult:
    asset = route.document.kind, route.document.name, route.scene.header
    edit_result = await route.relay(route.request()) or await asyncio.to_thread(
        perform_on_asset, *asset, route.library, route.command.call.name, params
    )
    return await commit_edit(route, edit_result)


@_asset_action("asset-patch", destructive("It replaces or removes keys."))
async def asset_patch(route: Route, params: AssetPatch) -> HandlerResult:
    """Change some keys of a material or any other JSON asset, live and undoable."""
    return await _edit(route, params)


@_asset_action("particle-set", _REPLACES_ASSET)
async def particle_set(route: Route, params: p.ParticleSet) -> HandlerResult:
    """Replace a particle effect, live and undoable."""
    return await _edit(route, params)


@_asset_action("anim-set-clip", _REPLACES_ASSET)
async def anim_set_clip(route: Route, params: p.AnimSetClip) -> HandlerResult:
    """Replace an animation clip, live and undoable."""
    return await _edit(route, params)


@_asset_action("anim-add-key", additive("It adds or moves one key, and undo takes it back."))
async def anim_add_key(route: Route, params: p.AnimAddKey) -> HandlerResult:
    """Set one keyframe, making its track if need be."""
    return await _edit(route, params)


@_asset_action("timeline-set", _REPLACES_ASSET)
async def timeline_set(route: Route, params: p.TimelineSet) -> HandlerResult:
    """Replace a timeline, live and undoable."""
    return await _edit(route, params)


@_asset_action("timeline-add-clip", ADDS)
async def timeline_add_clip(route: Route, params: p.TimelineAddClip) -> HandlerResult:
    """Add one item to a timeline, making its track if need be."""
    return await _edit(route, params)


@get("asset-def", reads.AssetDef, tool="read_asset")
async def asset_def(workspace: Workspace, query: q.AssetDef) -> Json:
    """An asset or prefab document, unsaved edits included."""
    kinds = [kind for kind in SUFFIXES if kind != "scene"]
    disk, session = workspace.disk, workspace.session
    await sync_if_stale(workspace)
    proposal = None if query.proposal is None else session.proposal(query.proposal)
    if new := find_unwritten(workspace, proposal, query.path):
        path = disk.project.resolve(new.name)
    elif disk.project.kind_of(query.path) or "/" in query.path:
        path = disk.project.resolve(query.path, *kinds)
    else:
        path = await find_file(disk, query.path, *kinds)
    held = new or session.find(path.key)
    if held and held.is_blank and not new:
        raise Refusal("not_found", f"{path.key} is gone, since its accept was taken back.")
    proposed = bool(proposal and held and held.id in proposal.overlays)
    unsaved = held in list(session.unsaved())
    if held and (proposed or unsaved):
        scene = proposal.scene_of(held) if proposal else held.scene
        data, digest = document_of(held.kind, scene), held.sha256()
    else:
        text = (await asyncio.to_thread(atomic.read, path))[0]
        data, digest = read_object(text, path.key), sha256(text).hexdigest()
    return {
        "path": path.key,
        "type": path.kind,
        "data": data,
        "unsaved": unsaved,
        "graphHash": digest,
    }


@get("asset-schema", reads.AssetSchema)
async def asset_schema(workspace: Workspace, query: q.AssetSchema) -> Json:
    """An asset type: fields, types, defaults and an example."""
    return {
        "type": query.type,
        "suffix": SUFFIXES[query.type],
        "fields": describe_fields(query.type),
        "example": default_document(query.type, "Example"),
    }
