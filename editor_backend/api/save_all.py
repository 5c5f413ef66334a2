"""The `save-all` action, save-as included."""

import asyncio
import os
from collections.abc import Collection
from dataclasses import replace

from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.contract.params import SaveAll
from editor_backend.dispatch.call import action, destructive, on_document
from editor_backend.dispatch.command import NOT_SAVED, Command, HandlerResult
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.errors import Refusal, coded, joined
from editor_backend.formats.codecs import StoredFile, read_file
from editor_backend.scene.model import Patch
from editor_backend.session.document import LOOK_AGAIN, Document
from editor_backend.session.proposal_homes import leave_proposals_behind
from editor_backend.session.wipes import wipe_refusal
from editor_backend.store import atomic
from editor_backend.store.paths import WRITABLE, ProjectPath, windows_warnings
from editor_backend.workspace.disk_sync import merge_all_from_disk
from editor_backend.workspace.renames import made_by_us, set_path
from editor_backend.workspace.saving import UNTITLED, SaveResult, keeps_changing, save
from editor_backend.workspace.workspace import Workspace


@action("save-all", r.Saved, destructive("It replaces files."), core=True)
@on_document(kinds=tuple(WRITABLE))
async def save_all(route: LiveRoute, params: SaveAll) -> HandlerResult:
    """Write every unsaved document, or only scenePath. One that fails leaves the others saved."""
    command, workspace, subject = route.command, route.workspace, route.document
    if params.save is False:
        raise Refusal("invalid_request", "save-all always saves. Leave out save:false.")
    project, session = workspace.disk.project, workspace.session
    target = None if params.path is None else project.resolve(params.path, subject.kind)
    fields = await _ask_renderer(route, everything=params.scenePath is None)
    others = []
    if params.scenePath is None:
        await merge_all_from_disk(workspace, session.live())
        others = sorted((d for d in session.unsaved() if d is not subject), key=lambda d: d.name)
    outcomes: dict[Document, SaveResult | Refusal] = {}
    for document in (subject, *others):
        try:
            if document is subject and target and target.key != subject.path:
                outcomes[document] = await _save_as(command, subject, target, params.overwrite)
            elif document not in outcomes:
                outcomes |= await _save(command, document, params, alone=not others)
        except Refusal as refusal:
            outcomes[document] = refusal
    for document in session.live() if params.scenePath is None else ():
        document.forget_edits_already_on_disk()
    return _report(route, fields, outcomes)


async def _ask_renderer(route: LiveRoute, everything: bool) -> Json:
    """Gives a renderer the chance to send its scene, if that is to be saved."""
    command, workspace = route.command, route.workspace
    documents = workspace.session.live() if everything else [route.document]
    for document in filter(workspace.relay.has_loaded, documents):
        if made := await workspace.relay.perform(document, route.request()):
            origin = command.origin(made.label)
            workspace.session.commit({document: made.patch}, origin, "!edit", {})
            return made.fields
    return {}


async def _save(
    command: Command, document: Document, params: SaveAll, *, alone: bool
) -> dict[Document, SaveResult]:
    workspace = command.workspace
    if document.path is None and not workspace.relay.is_ahead(document):
        if document.dirty or alone:
            raise Refusal("invalid_request", UNTITLED)
        return {document: SaveResult()}
    try:
        return await save(workspace, document, create=True, overwrite=params.overwrite)
    except Refusal as refusal:
        if refusal.code != "scene_wipe_blocked":
            raise
        raise _put_back(command, document, refusal) from None


def _put_back(command: Command, document: Document, refusal: Refusal) -> Refusal:
    """Puts the stored scene back after a refused wipe, and returns the refusal that says so.

    Otherwise the next edit would build on the wiped scene, and its save would pass the guard.
    """
    if document.disk_error:
        advice = coded(
            "cannot_put_back",
            "The stored scene can't be read back: call load_scene with force before writing again.",
        )
        return Refusal(refusal.code, joined([refusal.message, advice]), sessionRestored=False)
    origin = command.origin("Put back the stored scene")
    command.workspace.session.commit({document: document.reverting()}, origin, "!revert", {})
    advice = (
        "The session holds the stored scene again, and undo still reaches earlier unsaved work."
    )
    return Refusal(
        refusal.code, joined([refusal.message, advice]), applied=True, sessionRestored=True
    )


def _report(
    route: LiveRoute, fields: Json, outcomes: dict[Document, SaveResult | Refusal]
) -> HandlerResult:
    """Returns what was saved. If anything failed, it raises a refusal that lists both."""
    command, subject = route.command, route.document
    written = {d: o for d, o in outcomes.items() if isinstance(o, SaveResult) and o.version}
    failed = {d: o for d, o in outcomes.items() if isinstance(o, Refusal)}

    def lists(documents: Collection[Document]) -> Json:
        return {
            "saved": [d.path for d in written if d in documents],
            "failed": [
                {"path": d.path, "code": refusal.code, "error": refusal.message}
                for d, refusal in failed.items()
                if d in documents
            ],
        }

    assets = {document for document in outcomes if document.is_asset}
    copies = {document: stored.trash for document, stored in written.items() if stored.trash}
    command.warnings += [f"What {d.path} held is kept as {copy}." for d, copy in copies.items()]
    fields |= {"assets": lists(assets), "documents": lists(outcomes)}
    fields["trash"] = list(copies.values())
    if written:
        payload = {"scenePath": subject.path if subject in written.keys() - assets else None}
        payload |= {name: fields[name]["saved"][:50] for name in ("assets", "documents")}
        route.workspace.session.journal.note("!save", command.origin("Save"), payload)
    own = outcomes[subject]
    stored = own if isinstance(own, SaveResult) else NOT_SAVED
    if subject in assets:
        stored = replace(stored, version=None, sha256=None)
    if not failed:
        return HandlerResult(fields, save_result=stored)
    causes = [
        o.message if d is subject else o.message + " It stays unsaved." for d, o in failed.items()
    ]
    first = next(iter(failed.values()))
    code = first.code if failed.keys() - assets else "save_failed"
    refusal = Refusal(code, joined(causes[:10]), applied=any(o.applied for o in failed.values()))
    route.describe()
    refusal.details = command.reply(fields, stored)
    for failure in reversed(failed.values()):
        refusal.details |= failure.details
    if written:
        names = ", ".join(document.name for document in list(written)[:10])
        refusal = refusal.after(f"Saved {names}, but not the rest.", {})
    if command.request_id and refusal.details.get("sessionRestored"):
        # Tried afresh, it would find a clean scene and report the wipe as saved.
        command.request_id.record(refusal.reply())
    raise refusal


def refuse_if_in_use(workspace: Workspace, target: ProjectPath) -> None:
    """Checks that another file may take a path."""
    session = workspace.session
    for holder in session.all_at(target.key):
        if holder.dirty:
            raise Refusal(
                "unsaved_changes", f"{target.key} has unsaved work. Load it, or use another path."
            )
        in_use = session.is_proposed_on(holder) or holder in session.tabs()
        if in_use and not holder.missing:
            raise Refusal(
                "already_exists",
                f"{target.key} is open, or has a proposal. Close it, or use another path.",
            )


def vacate(workspace: Workspace, target: ProjectPath) -> None:
    """Another file has taken a path. The proposals on the one before stay with its id."""
    for holder in workspace.session.all_at(target.key):
        workspace.session.displace(holder)


async def _save_as(
    command: Command, document: Document, target: ProjectPath, overwrite: bool
) -> SaveResult:
    workspace, disk = command.workspace, command.workspace.disk
    if workspace.relay.is_ahead(document):
        return NOT_SAVED
    refuse_if_in_use(workspace, target)
    over = (
        (await asyncio.to_thread(atomic.read, target))[0] if os.path.exists(target.file) else None
    )
    replaced = await asyncio.to_thread(_readable, over, target)
    file = _with_own_id(command, document, target, replaced)
    stored, seen = SaveResult(sha256=file.sha256()), None
    if over is None or not (command.request_id and file.holds(over)):
        if over is not None:
            if not overwrite:
                raise Refusal(
                    "already_exists",
                    coded(
                        "file_exists",
                        f"{target.key} exists. Pass overwrite to replace it.",
                        path=target.key,
                    ),
                )
            if document.kind == "scene" and document.wipes.would_wipe_other(
                document, replaced or ()
            ):
                raise wipe_refusal(target.key)
            kept = await disk.keep_checkpoint("overwrite", target.key, over)
            trash = await disk.writer.keep_in_trash(target, over)
            stored = replace(stored, checkpoint=kept, trash=trash)
        try:
            seen = (await disk.writer.write(target, file, over, unlock=overwrite)).signature
        except atomic.FileChanged:
            raise keeps_changing(target.key) from None
    if file.header.get("id") != document.guid:
        leave_proposals_behind(workspace.session, document)
    vacate(workspace, target)
    workspace.session.adopt(document, file, command.origin("Save as"))
    document.disk_signature, document.same_id_files = seen or LOOK_AGAIN, []
    made_by_us(workspace.session, target.key)
    set_path(workspace, document, target.key)
    command.warnings += windows_warnings(target.key)
    return replace(stored, version=workspace.count_write(target.key))


def _with_own_id(
    command: Command, document: Document, target: ProjectPath, replaced: StoredFile | None
) -> StoredFile:
    """Two files must not share an id. A replaced file's id stays, as other files may name it."""
    file, own = document.rendered(), document.scene.header.get("id")
    guid = replaced.header.get("id", own) if replaced else own
    if guid == own and own is not None and document.has_file:
        guid = command.stable_guid(target.key)
    return file if guid == own else file.patched(Patch(header=file.header | {"id": guid}), Patch())


def _readable(text: bytes | None, path: ProjectPath) -> StoredFile | None:
    try:
        return None if text is None else read_file(path.kind or "", text, path.key)
    except Refusal:
        return None
