"""Finds the document that a call means, and sets up its route."""

from editor_backend.dispatch.call import OnDocument
from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.file_route import FileRoute
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.dispatch.proposal_route import ProposalRoute
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal
from editor_backend.scene.validation import version_warnings
from editor_backend.session.document import Document
from editor_backend.store.atomic import FileChanged
from editor_backend.store.paths import ASSET_KINDS, ProjectPath
from editor_backend.workspace.disk_sync import merge_from_disk
from editor_backend.workspace.opening import held_document, stored_document
from editor_backend.workspace.save_queue import SaveQueue
from editor_backend.workspace.saving import ATTEMPTS, keeps_changing
from editor_backend.workspace.scene_choice import scene_for_file_route
from editor_backend.workspace.subjects import not_open


async def subject_path(command: Command, handler: OnDocument) -> ProjectPath | None:
    """The path of the document that a call works on.

    None stands for the active document, the proposal's, or the untitled scene.
    """
    workspace, params = command.workspace, command.params
    if params.proposal is not None and not handler.in_proposal:
        if command.call.name == "save-all" or command.call.scope == "reset":
            command.refuse_unless_writing()
        raise Refusal("invalid_request", f"{command.call.name} doesn't work inside a proposal.")
    spelling = params.subject
    if spelling is None and params.proposal is None and handler.default_path:
        spelling = await handler.default_path(command)
    if spelling or command.call.scope == "asset":
        kinds = (params.subject_kind,) if params.subject_kind else handler.kinds
        return workspace.disk.project.resolve(spelling or "", *kinds)
    return None


def takes_file_route(command: Command, handler: OnDocument, path: ProjectPath | None) -> bool:
    """Whether the call edits the file directly, because its document isn't live."""
    session, params = command.workspace.session, command.params
    if params.proposal is not None or not (handler.on_file or handler.on_any_file):
        return False
    if path is None:
        return session.active is None and command.call.headless and params.subject != ""
    if path.kind in ("scene", "prefab"):
        return session.live_at(path.key) is None
    return session.active is None


def leaves_renderer_alone(command: Command, handler: OnDocument, path: ProjectPath | None) -> bool:
    """Whether a call can go ahead while another waits for a renderer."""
    workspace, session = command.workspace, command.workspace.session
    if workspace.relay.describe() is None:
        return False
    if command.params.proposal is not None or handler.beside_renderer:
        return True
    document = session.find(path.key) if path else session.active
    is_asset = path is not None and path.kind in ASSET_KINDS
    return handler.on_file and not (is_asset or workspace.relay.has_loaded(document))


async def live_route(
    command: Command, handler: OnDocument, path: ProjectPath | None, saves: SaveQueue
) -> Route:
    """Sets up the live route or a proposal's, on a document that is up to date with its file."""
    workspace, params = command.workspace, command.params
    proposal = None if params.proposal is None else workspace.session.proposal(params.proposal)
    route: Route
    if proposal:
        new = proposal.new_file(path.key) if path else None
        document = new or await _document(command, path, proposal.subject, closed_too=True)
        route = ProposalRoute(command, document, proposal)
    else:
        document = await _document(command, path, None, closed_too=handler.reaches_closed)
        route = LiveRoute(command, document, saves)
    check_expectations(command, document.sha256, route.revisions)
    if workspace.startup.unopened and document is workspace.session.active:
        command.warnings.append(
            "An untitled scene is open because " + workspace.startup.unopened[1]
        )
    return route


async def _document(
    command: Command, path: ProjectPath | None, default: Document | None, *, closed_too: bool
) -> Document:
    """The document at `path`, or else `default` or the active one, with outside changes merged.

    With `closed_too`, it needn't be open.
    """
    workspace, session = command.workspace, command.workspace.session
    if path is None and command.params.subject is None:
        document = default or workspace.active
    elif found := session.live_at(path.key if path else None):
        document = found
    elif path and (default or session.active) and (closed_too or path.kind in ASSET_KINDS):
        return await held_document(workspace, path)
    elif closed_too and session.active is None:
        return workspace.active  # refuses, since opening it would be no help
    else:
        raise not_open(path.key if path else None)
    if document.is_asset and path:
        return await held_document(workspace, path)
    await merge_from_disk(workspace, document)
    return document


async def file_route(
    command: Command, handler: OnDocument, named: ProjectPath | None
) -> HandlerResult:
    """Runs the handler on a file that isn't open, and writes the result.

    If another program changes the file meanwhile, the edit is worked out again.
    """
    workspace = command.workspace
    path = named or await scene_for_file_route(workspace)
    if handler.on_any_file:
        return await handler.on_any_file(command, command.params, path)
    writes = command.call.scope != "session" and not command.body.get("dryRun")
    if writes:
        command.refuse_unless_writing()
    held = workspace.session.find(path.key)
    if held and held.dirty and held.is_asset:
        raise Refusal(
            "unsaved_changes",
            f"{path.key} has unsaved edits. Start a renderer and use save-all, "
            "or use asset-write with discardUnsaved.",
        )
    for _ in range(ATTEMPTS):
        document = await stored_document(workspace, path)
        check_expectations(command, document.sha256)
        command.warnings = version_warnings(document.scene.header) if path.kind == "scene" else []
        if held and held.dirty:
            command.warnings.append(
                f"{path.key} has unsaved work, which is merged in when it is opened."
            )
        route = FileRoute(command, document)
        try:
            return await route.store(await handler.run(route, command.params))
        except FileChanged:
            continue
    raise keeps_changing(path.key)
