"""Copy, cut and paste. The caller holds the content, so it outlives the originals."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from editor_backend.api.measured import search
from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.contract.clipboard import Content, CopiedContent, CopyContent, PasteEntities
from editor_backend.dispatch.call import READS, action, destructive, edits, post
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.consequences import commit_edit
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing import clipboard
from editor_backend.scene.editing.transaction import transact
from editor_backend.scene.refs import locate_parent
from editor_backend.scene.view import View
from editor_backend.session.document import Document
from editor_backend.store.paths import SCENE_KINDS
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space


@post("copy-content", CopiedContent, READS)
async def copy_content(workspace: Workspace, params: CopyContent) -> Json:
    """Subtrees as content for paste-entities. It stays good after they are changed or deleted."""
    source = await find_subject(workspace, params.scenePath, params.proposal)
    view, path = View(source.scene.snapshot(), source.library), source.document.path
    content = await asyncio.to_thread(clipboard.content_of, view, params.entities, path)
    return {"content": content.model_dump()}


@action(
    "paste-entities",
    r.Copied,
    destructive("With cut it removes the originals."),
    tool=None,
    headless=True,
)
@edits()
async def paste_entities(route: Route, params: PasteEntities) -> HandlerResult:
    """Paste content under a parent: on a room's clear floor, or in a wall. A cut is one undo
    entry, also from another document.
    """
    content, source = params.content, await _source_of_cut(route, params)
    if source:
        view = View(route.scene_of(source), route.library)
        originals = (root.original for root in content.roots)
        if refs := [ref for ref in originals if clipboard.still_there(view, ref)]:
            content = await asyncio.to_thread(clipboard.content_of, view, refs, source.path)
        else:
            source = None
    to = await _destination(route, content, params)
    if source is route.document:
        moved = await route.perform_here(partial(clipboard.move_originals, content, to))
        return await commit_edit(route, moved)
    pasted = await route.perform_here(partial(clipboard.paste_content, content, to))
    patches = {route.document: pasted.patch}
    if source:
        draft = Draft(route.scene_of(source).layered(), route.library)
        removal = partial(clipboard.remove_originals, content)
        removed = await asyncio.to_thread(transact, draft, removal)
        patches[source] = removed.patch
        pasted.fields["warnings"] += removed.fields["warnings"]
    return await commit_edit(route, pasted, patches)


async def _source_of_cut(route: Route, params: PasteEntities) -> Document | None:
    if not params.cut:
        return None
    workspace, path = route.workspace, params.content.scenePath
    if path == (route.document.path or ""):
        return route.document
    if not path:
        return workspace.session.live_at(None)
    try:
        return await route.other_document(workspace.disk.project.resolve(path, *SCENE_KINDS))
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        route.command.warnings.append(f"{path} is gone or renamed, so nothing was cut from it.")
        return None


async def _destination(
    route: Route, content: Content, params: PasteEntities
) -> clipboard.Destination:
    view = View(route.scene, route.library)
    parent = locate_parent(view, params.parent)
    is_source = content.scenePath == (route.document.path or "")
    parents = clipboard.parents_for(view, content, parent, is_source=is_source)
    loose = clipboard.newcomers(view, content, parent, is_source=is_source) if parent else []
    if not loose:
        return clipboard.Destination(parents, {})

    def work(spaces: list["Space"]) -> Json:
        from editor_backend.geometry.placing.pasting import shift_into

        measured = locate_parent(spaces[0].shapes.view, params.parent)
        assert measured
        return {"shift": shift_into(spaces, measured, content, loose)}

    shift = (await search(route.subject, work))["shift"]
    return clipboard.Destination(parents, {root.guid: shift for root in loose})
