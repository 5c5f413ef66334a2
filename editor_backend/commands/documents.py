"""Opening, closing and switching documents, and dropping or settling their unsaved work."""

from dataclasses import replace
from itertools import islice

from editor_backend.commands.command import Done
from editor_backend.commands.routes import LiveRoute, Patches
from editor_backend.contract import documents as d
from editor_backend.contract import params as p
from editor_backend.contract.base import Json, Mutation
from editor_backend.errors import Refusal, brief
from editor_backend.scene.actions import Performed
from editor_backend.scene.editing.draft import MAX_WARNINGS
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.scene.merging.merge import still_open, take_disk
from editor_backend.scene.merging.recorded import resolve_recorded
from editor_backend.scene.model import Patch
from editor_backend.scene.reading.validate import structure_faults, version_warnings
from editor_backend.session.document import Document
from editor_backend.workspace.opening import (
    held_document,
    kept_or_read,
    read_document,
    replace_active,
)
from editor_backend.workspace.outside import take_in, take_in_all
from editor_backend.workspace.state import conflict_id, conflicts_of
from editor_backend.workspace.subjects import SCENE_KINDS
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


def _opened(route: LiveRoute, document: Document, was_open: bool) -> Json:
    route.document, warnings = document, route.command.warnings
    if not was_open:
        warnings += ["This scene's unsaved work from before is back."] * document.dirty
        warnings += version_warnings(document.scene.header) if document.kind == "scene" else []
        warnings += islice(structure_faults(document.scene), MAX_WARNINGS)
    return {"entityCount": len(document.scene.entities)}


async def open_document(route: LiveRoute, params: d.OpenDocument) -> Done:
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
    return Done(fields | {"path": document.path, "type": document.kind})


async def close_document(route: LiveRoute, params: d.CloseDocument) -> Done:
    """Closing the active one activates the newest of the others, or else an untitled scene."""
    _refuse_if_headless(route)
    workspace, session = route.workspace, route.workspace.session
    key = workspace.disk.project.resolve(params.path, *SCENE_KINDS).key if params.path else None
    if (document := session.live_at(key)) is None:
        raise Refusal("not_open", f"{key or 'An untitled scene'} is not open.")
    if workspace.relay.has_loaded(document):
        raise Refusal(
            "in_use", f"The renderer has {document.name} loaded. Use load-scene to switch it."
        )
    await take_in(workspace, document)
    _refuse_unless_forced(document, params.force)
    successor = None
    if document is session.active:
        others = [other for other in session.live() if not other.is_asset and other is not document]
        waiting = (other for other in session.waiting() if other.path is None)
        successor = max(others, key=lambda other: other.id, default=None) or next(waiting, None)
        successor = successor or await read_document(workspace, None)
    fields = await _keep_before_closing(route, document)
    session.close(document, route.command.origin(f"Close {document.name}"))
    if successor:
        replace_active(workspace, successor)
    route.document = workspace.active
    return Done(fields | {"path": key})


async def switch_scene(route: LiveRoute, params: p.NewScene) -> Done:
    """`load-scene` and `new-scene`. The active document gives way, and the others stay."""
    command, workspace, session = route.command, route.workspace, route.workspace.session
    leaving, path = workspace.active, None
    if isinstance(params, p.LoadScene):
        path = workspace.disk.project.resolve(params.path, "scene")
    _refuse_unless_forced(leaving, params.force)
    key = path.key if path else None
    others = (other for other in session.all_at(key) if other is not leaving)
    kept = [o for o in others if o.dirty or o.open or (path and not (o.missing or o.disk_error))]
    if arriving := max(kept, key=lambda other: (other.open, other.dirty), default=None):
        await take_in(workspace, arriving)
    else:
        arriving = await read_document(workspace, path)
    was_open = arriving.id in session.documents and session.is_live(arriving)
    fields = await _keep_before_closing(route, leaving)
    if path and leaving.path == key and session.proposals_on(leaving):
        # Its proposals need the keys that it has, so it goes back to its file in place.
        fields |= await route.announce(patch := leaving.reverting())
        session.reset(arriving := leaving, patch, command.origin("Reload"))
    else:
        fields |= await workspace.relay.announce(route.request(), leaving, successor=arriving)
        session.close(leaving, command.origin("Close"))
    replace_active(workspace, arriving)
    if path is None and was_open:
        command.warnings.append("An untitled scene was open already, and is the active one now.")
    origin = command.origin(f"Open {arriving.path or 'a new scene'}")
    session.journal.note("!load", origin, {"path": arriving.path})
    return Done(fields | _opened(route, arriving, was_open))


async def revert_scene(route: LiveRoute, params: Mutation) -> Done:
    document = route.document
    await take_in(route.workspace, document, thorough=True)
    if document.disk_error:
        raise document.disk_error
    if not document.has_file:
        raise Refusal("not_found", "The scene has no file to go back to. Use undo or new-scene.")
    fields = await route.announce(patch := document.reverting())
    performed = Performed(fields, "Revert to the file", "!revert", patch=patch)
    done = route.commit(performed, permitted=True)
    document.let_go_of_absorbed()
    return done


async def discard_asset_edits(route: LiveRoute, params: p.DiscardAssetEdits) -> Done:
    command, workspace, session = route.command, route.workspace, route.workspace.session
    parked = {asset.name: asset for asset in session.assets() if asset.dirty}
    named = [workspace.disk.project.resolve(path).key for path in params.paths or parked]
    fields = await workspace.relay.announce(route.request())
    discarded, origin = sorted(parked.keys() & named), command.origin("Discard asset edits")
    command.warnings += [f"{path} has no unsaved edits." for path in named if path not in parked]
    for path in discarded:
        session.close(parked[path], origin)
    if discarded:
        session.journal.note("!discard", origin, {"paths": discarded[:50]})
    return Done({"discarded": discarded} | fields)


async def resolve_conflicts(route: LiveRoute, params: p.ResolveConflicts) -> Done:
    """Without `scenePath` it covers the assets too, as `editor-state` lists theirs."""
    assets = route.workspace.session.assets() if params.scenePath is None else []
    await take_in_all(route.workspace, assets)
    documents = [route.document, *assets]
    known = {conflict_id(o, c): (o, c) for o in documents for c in conflicts_of(o)}
    ids = list(dict.fromkeys(known if params.ids is None else params.ids))
    if unknown := [name for name in ids if name not in known]:
        raise Refusal("not_found", f"No conflict is {brief(unknown[0])}. editor-state lists them.")
    chosen: dict[Document, list[Conflict]] = {}
    for document, conflict in map(known.__getitem__, ids):
        chosen.setdefault(document, []).append(conflict)
    patches: Patches = {}
    remaining: dict[Document, list[Conflict]] = {}
    for document, conflicts in chosen.items():
        patches[document], remaining[document] = _resolved(document, conflicts, params)
    fields = await route.announce(patches.get(route.document, Patch()))
    label = f"Keep the {params.keep} side of {len(ids)} conflict(s)"
    performed = Performed(fields, label, "!resolve", {"keep": params.keep, "count": len(ids)})
    blocked = [document for document in remaining if remaining[document]]
    done = route.commit(performed, patches, unsaveable=blocked)
    for document, still in remaining.items():
        kept = {conflict.id for conflict in still}
        ended = [conflict for conflict in document.conflicts if conflict.id not in kept]
        document.work.forget_as_made(conflict.key for conflict in ended)
        document.settle(ended, document.history.undo[-1].id if patches[document] else None)
        document.conflicts, document.reshaped = still if document.unsaved else [], True
    fields.update(resolved=len(ids), remaining=sum(len(conflicts_of(o)) for o in documents))
    return replace(done, changed=bool(ids))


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
    return mix.changes_since(inverse), remaining
