"""Opening, closing and switching documents, and dropping or settling their unsaved work."""

from dataclasses import replace
from itertools import islice

from editor_backend.contract import documents as d
from editor_backend.contract import params as p
from editor_backend.contract import results as r
from editor_backend.contract.base import Json, Mutation
from editor_backend.dispatch.call import CHANGES_NO_DOCUMENT, action, destructive, on_document
from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.dispatch.consequences import with_consequences
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.dispatch.routes import Patches
from editor_backend.errors import Refusal, brief, coded
from editor_backend.scene.drafting.draft import MAX_WARNINGS
from editor_backend.scene.editing.merge_laws import keep_laws_after_choice
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.scene.merging.merge import still_open, take_disk
from editor_backend.scene.merging.recorded import resolve_recorded
from editor_backend.scene.model import Patch
from editor_backend.scene.validation import structure_faults, version_warnings
from editor_backend.session.document import Document
from editor_backend.session.session import Session
from editor_backend.store.paths import SCENE_KINDS, WRITABLE, ProjectPath
from editor_backend.workspace.disk_sync import merge_all_from_disk, merge_from_disk
from editor_backend.workspace.opening import (
    held_document,
    kept_or_read,
    read_document,
    replace_active,
)
from editor_backend.workspace.state import conflict_id, conflicts_of
from editor_backend.workspace.workspace import Startup


def _refuse_if_headless(route: LiveRoute) -> None:
    if route.workspace.session.liveness != "all":
        raise Refusal(
            "no_renderer",
            "With --headless only the renderer's scene is live. Use load-scene to switch it, or "
            "give scenePath to edit another file directly.",
        )


def _refuse_unless_forced(document: Document, force: bool) -> None:
    if document.dirty and not force:
        raise Refusal(
            "unsaved_changes",
            f"{document.path or 'The untitled scene'} has unsaved changes. "
            "Use save-all first, or pass force:true to leave them in a checkpoint.",
        )


async def _keep_before_closing(route: LiveRoute, document: Document) -> Json:
    # While its file can't be read, the open document is the only good copy.
    if not (document.dirty or document.disk_error):
        return {}
    command, text = route.command, document.rendered().text()
    name = await route.workspace.disk.keep_checkpoint(command.call.name, document.path, text)
    command.warnings.append(f"The scene that was open is kept as {name}.")
    return {"checkpoint": name}


async def _dropping_unsaved(route: LiveRoute, document: Document) -> Patches:
    """What takes a document back to its file, with the tracks that had followed its edits."""
    patches = {document: document.reverting()}
    if document.work.tied_to:
        return await with_consequences(route, patches, force=True)
    return patches


def _take_followers_back(route: LiveRoute, patches: Patches) -> None:
    """Takes back what other documents did to follow the dropped edits.

    Call it just before the document's history ends.
    """
    if len(patches) > 1:
        origin = route.command.origin("Drop unsaved edits")
        route.workspace.session.commit(patches, origin, "!revert", {})


def _opened(route: LiveRoute, document: Document, was_open: bool) -> Json:
    """Makes the reply be about a document that was just opened, and warns of its faults."""
    route.document, warnings = document, route.command.warnings
    if not was_open:
        if document.dirty:
            warnings.append("This scene's unsaved work from before is back.")
        warnings += version_warnings(document.scene.header) if document.kind == "scene" else []
        warnings += (f.message for f in islice(structure_faults(document.scene), MAX_WARNINGS))
    return {"entityCount": len(document.scene.entities)}


@action(
    "open-document",
    r.Changed,
    CHANGES_NO_DOCUMENT,
    core=True,
    names_its_subject=True,
    advice="It becomes yours: your later calls mean it. You stay in your proposal, unless "
    'proposal names another, or is "" for none.',
)
@on_document()
async def open_document(route: LiveRoute, params: d.OpenDocument) -> HandlerResult:
    """Open a scene or prefab live, beside the others."""
    workspace, session = route.workspace, route.workspace.session
    path = workspace.disk.project.resolve(params.path, *SCENE_KINDS) if params.path else None
    if not session.live_at(path.key if path else None):
        _refuse_if_headless(route)
    document = await (held_document(workspace, path) if path else kept_or_read(workspace, None))
    was_open = document.open and document.id in session.documents
    fields = _opened(route, document, was_open)
    if not (was_open and document.outlives_file):
        session.add(document)
        document.outlives_file = True
    if params.activate and document is not session.active:
        session.activate(document)
        workspace.startup = Startup()
    return HandlerResult(fields | {"path": document.path, "type": document.kind})


@action(
    "close-document",
    r.Changed,
    destructive("It ends the document's history; force drops unsaved edits."),
    names_its_subject=True,
)
@on_document()
async def close_document(route: LiveRoute, params: d.CloseDocument) -> HandlerResult:
    """Close an open scene or prefab."""
    # Closing the active one activates the newest of the others, or else an untitled scene.
    _refuse_if_headless(route)
    workspace, session = route.workspace, route.workspace.session
    key = workspace.disk.project.resolve(params.path, *SCENE_KINDS).key if params.path else None
    if (document := session.live_at(key)) is None:
        raise Refusal("not_open", f"{key or 'An untitled scene'} is not open.")
    if workspace.relay.has_loaded(document):
        raise Refusal(
            "in_use",
            coded(
                "renderer_has_it",
                f"The renderer has {document.name} loaded. Use load-scene to switch it.",
                path=document.name,
            ),
        )
    await merge_from_disk(workspace, document)
    _refuse_unless_forced(document, params.force)
    successor = None
    if document is session.active:
        others = [other for other in session.tabs() if other is not document]
        waiting = (other for other in session.waiting() if other.path is None)
        successor = max(others, key=lambda other: other.id, default=None) or next(waiting, None)
        successor = successor or await read_document(workspace, None)
    fields = await _keep_before_closing(route, document)
    _take_followers_back(route, await _dropping_unsaved(route, document))
    session.close(document, route.command.origin(f"Close {document.name}"))
    if successor:
        replace_active(workspace, successor)
    route.document = workspace.active
    return HandlerResult(fields | {"path": key})


_DROPS_SCENE = destructive("It ends the scene's history; force drops unsaved edits.")


@action(
    "load-scene",
    r.Changed,
    _DROPS_SCENE,
    scope="reset",
    names_its_subject=True,
    advice="It moves the person's view, which open_document doesn't.",
)
@on_document()
async def load_scene(route: LiveRoute, params: p.LoadScene) -> HandlerResult:
    """Replace the active scene, whose history ends. Other documents stay."""
    path = route.workspace.disk.project.resolve(params.path, "scene")
    return await _switch_scene(route, path, params.force)


@action("new-scene", r.Changed, _DROPS_SCENE, scope="reset", names_its_subject=True)
@on_document()
async def new_scene(route: LiveRoute, params: p.NewScene) -> HandlerResult:
    """Open an untitled scaffold (Site, Building, Level)."""
    return await _switch_scene(route, None, params.force)


async def _switch_scene(route: LiveRoute, path: ProjectPath | None, force: bool) -> HandlerResult:
    """The active document gives way to the one at `path`, or to an untitled one."""
    command, workspace, session = route.command, route.workspace, route.workspace.session
    leaving = workspace.active
    _refuse_unless_forced(leaving, force)
    key = path.key if path else None
    others = (other for other in session.all_at(key) if other is not leaving)
    kept = [o for o in others if o.dirty or o.open or (path and not (o.missing or o.disk_error))]
    if arriving := max(kept, key=lambda other: (other.open, other.dirty), default=None):
        await merge_from_disk(workspace, arriving)
    else:
        arriving = await read_document(workspace, path)
    was_open = arriving.id in session.documents and session.is_live(arriving)
    fields = await _keep_before_closing(route, leaving)
    dropping = await _dropping_unsaved(route, leaving)
    if path and leaving.path == key and session.proposals_on(leaving):
        # Its proposals need the keys that it has, so it goes back to its file in place.
        fields |= await route.relay_change(patch := dropping[leaving])
        _take_followers_back(route, dropping)
        session.reset(arriving := leaving, patch, command.origin("Reload"))
    else:
        fields |= await workspace.relay.relay_change(route.request(), leaving, successor=arriving)
        _take_followers_back(route, dropping)
        session.close(leaving, command.origin("Close"))
    replace_active(workspace, arriving)
    if path is None and was_open:
        command.warnings.append("An untitled scene was open already, and is the active one now.")
    origin = command.origin(f"Open {arriving.path or 'a new scene'}")
    session.journal.note("!load", origin, {"path": arriving.path})
    return HandlerResult(fields | _opened(route, arriving, was_open))


@action(
    "revert-scene",
    r.Changed,
    destructive("It drops unsaved edits, though undo brings them back."),
    scope="scene",
)
@on_document(kinds=tuple(WRITABLE))
async def revert_scene(route: LiveRoute, params: Mutation) -> HandlerResult:
    """Put the open scene back to its file, as one undoable step."""
    document = route.document
    await merge_from_disk(route.workspace, document, thorough=True)
    if document.disk_error:
        raise document.disk_error
    if not document.has_file:
        raise Refusal(
            "not_found",
            coded("never_saved", "The scene has no file to go back to. Use undo or new-scene."),
        )
    patches = await _dropping_unsaved(route, document)
    fields = await route.relay_change(patches[document])
    edit_result = EditResult(fields, "Revert to the file", "!revert")
    done = route.commit(edit_result, patches, permitted=True)
    document.forget_edits_already_on_disk()
    return done


@action(
    "discard-asset-edits",
    r.Discarded,
    destructive("The edits and their undo entries are gone for good."),
    names_its_subject=True,
)
@on_document()
async def discard_asset_edits(route: LiveRoute, params: p.DiscardAssetEdits) -> HandlerResult:
    """Drop unsaved asset edits."""
    command, workspace, session = route.command, route.workspace, route.workspace.session
    unsaved = {asset.name: asset for asset in session.assets() if asset.dirty}
    named = [workspace.disk.project.resolve(path).key for path in params.paths or unsaved]
    discarded, origin = sorted(unsaved.keys() & named), command.origin("Discard asset edits")
    for path in discarded:
        _refuse_to_drop_half_an_edit(session, unsaved[path])
    fields = await workspace.relay.relay_change(route.request())
    command.warnings += [f"{path} has no unsaved edits." for path in named if path not in unsaved]
    for path in discarded:
        session.close(unsaved[path], origin)
    if discarded:
        session.journal.note("!discard", origin, {"paths": discarded[:50]})
    return HandlerResult({"discarded": discarded} | fields)


def _refuse_to_drop_half_an_edit(session: Session, asset: Document) -> None:
    """A clip's tracks may have followed a rename that is still unsaved in its scene."""
    for entry in asset.history.undo if asset.kind in ("animation", "timeline") else ():
        for number in asset.work.tied_to.intersection(entry.spans):
            other = session.documents.get(number)
            if other and other.unsaved and asset.id in other.work.tied_to:
                label = entry.origin.label
                message = coded(
                    "half_an_edit",
                    f"{asset.name} holds part of {label!r}, whose rest is unsaved in "
                    f"{other.name}. Undo that edit, or use revert-scene there, first.",
                    label=label,
                    path=other.path,
                )
                raise Refusal("in_use", message, usedBy=[other.name])


@action(
    "resolve-conflicts", r.Resolved, destructive("One side's values are dropped."), scope="scene"
)
@on_document(kinds=tuple(WRITABLE))
async def resolve_conflicts(route: LiveRoute, params: p.ResolveConflicts) -> HandlerResult:
    """Settle conflicts between unsaved edits and an outside change of the file."""
    # Without `scenePath` it covers the assets too, as `editor-state` lists theirs.
    assets = route.workspace.session.assets() if params.scenePath is None else []
    await merge_all_from_disk(route.workspace, assets)
    documents = [route.document, *assets]
    known = {conflict_id(o, c): (o, c) for o in documents for c in conflicts_of(o)}
    ids = list(dict.fromkeys(known if params.ids is None else params.ids))
    if unknown := [name for name in ids if name not in known]:
        raise Refusal(
            "not_found",
            coded("conflict_gone", f"No conflict is {brief(unknown[0])}. editor-state lists them."),
        )
    chosen: dict[Document, list[Conflict]] = {}
    for document, conflict in map(known.__getitem__, ids):
        chosen.setdefault(document, []).append(conflict)
    patches: Patches = {}
    remaining: dict[Document, list[Conflict]] = {}
    for document, conflicts in chosen.items():
        patches[document], remaining[document] = _resolved(document, conflicts, params)
    fields = await route.relay_change(patches.get(route.document, Patch()))
    label = f"Keep the {params.keep} side of {len(ids)} conflict(s)"
    edit_result = EditResult(fields, label, "!resolve", {"keep": params.keep, "count": len(ids)})
    blocked = [document for document in remaining if remaining[document]]
    for document, conflicts in chosen.items():
        if document not in blocked and _keeps_work_of_others(route.command, document, conflicts):
            blocked.append(document)
            route.command.warnings.append(
                f"This is not saved. The side that was kept in {document.name} is someone else's "
                "unsaved work. save-all, or save:true, writes it."
            )
    done = route.commit(edit_result, patches, unsaveable=blocked)
    for document, still in remaining.items():
        kept = {conflict.id for conflict in still}
        ended = [conflict for conflict in document.conflicts if conflict.id not in kept]
        document.work.forget_original_edits(conflict.key for conflict in ended)
        document.settle(ended, document.history.undo[-1].id if patches[document] else None)
        document.conflicts, document.needs_snapshot = still if document.unsaved else [], True
    fields.update(resolved=len(ids), remaining=sum(len(conflicts_of(o)) for o in documents))
    return replace(done, changed=bool(ids))


def _keeps_work_of_others(command: Command, document: Document, settled: list[Conflict]) -> bool:
    """Whether an automatic save would have to leave out a value that the call chose to keep."""
    work = command.work_to_save(None)
    if not (command.saves and work and command.body["keep"] == "live"):
        return False
    unsaved = (conflict.key for conflict in settled if conflict in document.conflicts)
    return not all(document.work.is_by(key, [work.author]) for key in unsaved)


def _resolved(
    document: Document, chosen: list[Conflict], params: p.ResolveConflicts
) -> tuple[Patch, list[Conflict]]:
    """The patch, and the conflicts with the file that are left after it."""
    ids, mix = {conflict.id for conflict in chosen}, document.scene.layered()
    with_file = [conflict for conflict in document.conflicts if conflict.id in ids]
    remaining = [conflict for conflict in document.conflicts if conflict.id not in ids]
    with mix.transaction() as inverse:
        if with_file and params.keep == "disk":
            theirs = document.file.scene()
            taken = take_disk(mix, theirs, with_file)
            mix.apply(mix.patch_to(taken.header, taken.entities.values()))
            remaining = still_open(remaining, [], mix, theirs)
        if len(with_file) < len(chosen):
            mix.apply(resolve_recorded(mix, ids, params.keep))
        if params.keep == "disk":
            keep_laws_after_choice(mix, inverse, document.file.scene() if with_file else None)
    return mix.changes_since(inverse), remaining
