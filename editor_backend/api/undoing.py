"""`undo` and `redo`."""

from editor_backend.contract import results as r
from editor_backend.contract.base import Json
from editor_backend.contract.params import UndoRedo
from editor_backend.contract.review import RevertEdit
from editor_backend.dispatch.call import action, additive, edits
from editor_backend.dispatch.carrying import check_tracks
from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.dispatch.file_route import FileRoute
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.dispatch.new_files import check_new_files
from editor_backend.dispatch.proposal_route import ProposalRoute
from editor_backend.dispatch.routes import Route
from editor_backend.errors import Refusal, coded
from editor_backend.session.document import Document
from editor_backend.session.timeline import OwnedEntry, Timeline
from editor_backend.session.undoing import UndoPlan, plan_undo
from editor_backend.store.paths import WRITABLE
from editor_backend.workspace.disk_sync import merge_from_disk
from editor_backend.workspace.saving import SaveResult


async def file_to_undo_in(command: Command) -> str | None:
    """The closed file that an `undo`, `redo` or `revert-edit` with no `scenePath` is about."""
    session, params = command.workspace.session, command.params
    assert isinstance(params, UndoRedo | RevertEdit)
    closed = [d for d in session.documents.values() if not (session.is_live(d) or d.dirty)]
    if isinstance(params, RevertEdit):
        holders = (d for d in closed if any(e.id == params.entry for e in d.history.entries()))
        return next((document.path for document in holders), None)
    last = session.journal.last_change_by(params.source, params.actor)
    if not (last and last["route"] == "file" and "entry" in last["payload"]):
        return None
    redo, author = command.call.name == "redo", command.origin("").author
    tops = filter(None, (Timeline([document]).next(redo) for document in closed))
    own = (top for top in tops if top.entry.origin.author == author)
    newest = max(own, key=lambda top: top.entry.stamp, default=None)
    live = session.timeline().next(redo) if session.active else None
    if newest and live and live.entry.stamp > newest.entry.stamp:
        return None if command.may_take_back(live.entry.origin, params.force) else newest.owner.path
    is_edit = last["type"] not in ("!undo", "!redo")
    in_reach = {top.entry.id for top in (newest, live) if top}
    if is_edit and not redo and last["payload"]["entry"] not in in_reach:
        raise Refusal(
            "invalid_request",
            coded(
                "undo_in_file",
                f"Your last edit was in {last['path']}, so nothing was undone. Give that as "
                "scenePath to undo there, or the path of the document that you mean.",
                path=last["path"],
            ),
        )
    return newest.owner.path if newest else None


@action(
    "undo", r.Stepped, additive("Redo takes it back."), scope="history", core=True, headless=True
)
@edits(kinds=tuple(WRITABLE), default_path=file_to_undo_in)
async def undo(route: LiveRoute | ProposalRoute | FileRoute, params: UndoRedo) -> HandlerResult:
    """Revert the last edit, and keep outside changes. An agent needs force for someone else's."""
    return await _step(route, params, redo=False)


@action(
    "redo", r.Stepped, additive("Undo takes it back."), scope="history", core=True, headless=True
)
@edits(kinds=tuple(WRITABLE), default_path=file_to_undo_in)
async def redo(route: LiveRoute | ProposalRoute | FileRoute, params: UndoRedo) -> HandlerResult:
    """Repeat the last undone entry."""
    return await _step(route, params, redo=True)


async def _step(
    route: LiveRoute | ProposalRoute | FileRoute, params: UndoRedo, *, redo: bool
) -> HandlerResult:
    """Undoes or redoes the newest entry, on any route."""
    command, session = route.command, route.workspace.session
    verb = command.call.name
    top = await _next_entry(route, redo)
    is_bare = params.scenePath is None and isinstance(route, LiveRoute)
    if is_bare and (elsewhere := _last_work_elsewhere(command)):
        # A person sees the active document, and so means that one.
        if top and not (redo or params.force) and params.source == "agent":
            raise Refusal(
                "invalid_request",
                f"Nothing was undone. {elsewhere} To undo {top.entry.origin.label!r} instead, "
                f"give {top.owner.name} as scenePath, or pass force:true.",
            )
        command.warnings.append(
            coded("on_active", "This call is on the active document. ") + elsewhere
        )
    if top and not command.may_take_back(top.entry.origin, params.force):
        raise not_your_edit(command, route.timeline, top, verb)
    fields: Json = {"did": False}
    if top:
        fields = {"did": True, "label": top.entry.origin.label, "entry": top.entry.id}
    if isinstance(route, ProposalRoute):
        if top:
            route.proposal.step(session.tick(), redo)
        return HandlerResult(fields)
    plan = plan_undo(session, top.owner, top.entry, redo) if top else None
    if plan:
        await check_new_files(route, plan.patches, force=params.force)
        await check_tracks(route, plan, force=params.force)
    if isinstance(route, LiveRoute) and (result := await _ask_renderer(route, top, plan)):
        return result
    if plan is None:
        return _idle(route, fields)
    command.warnings += plan.warnings
    return route.commit_step(plan, command.origin(f"{verb.title()} {fields['label']}"), fields)


async def _ask_renderer(
    route: LiveRoute, top: OwnedEntry | None, plan: UndoPlan | None
) -> HandlerResult | None:
    """Lets a renderer do the undo or redo, and returns the result if it departed from the plan.

    None means that the plan is to be committed, whether or not a renderer has followed it.
    """
    expected = plan.patches.get(route.document) if plan else None
    edit_result = await route.workspace.relay.step(route.document, top, expected, route.request())
    if edit_result and edit_result.patch is not expected:
        if not edit_result.patch:
            return _idle(route, edit_result.fields)
        return route.commit(edit_result, {route.document: edit_result.patch})
    if plan:
        route.check_step(plan)
    return None


async def _next_entry(route: Route, redo: bool) -> OwnedEntry | None:
    """The entry to undo or redo. Outside changes are merged first, since those end a redo."""
    documents, checked = route.workspace.session.documents, {route.document}
    while (top := route.timeline.next(redo)) and isinstance(top.owner, Document):
        involved = {top.owner, *(documents[n] for n in top.entry.spans if n in documents)}
        if involved <= checked:
            break
        for document in involved - checked:
            await merge_from_disk(route.workspace, document)
        checked |= involved
    return top


def _idle(route: Route, fields: Json) -> HandlerResult:
    """The result of an undo or a redo that had nothing to do."""
    on_disk = route.document.path is not None and not route.workspace.unsaved
    return HandlerResult(fields, save_result=SaveResult(saved=route.command.saves and on_disk))


def _last_work_elsewhere(command: Command) -> str | None:
    """Says where the caller's last change was, if an undo on the active document misses it."""
    session = command.workspace.session
    caller = command.params.source, command.params.actor
    last = session.journal.last_change_by(*caller)
    for proposal in session.listed_proposals():
        made = proposal.history.undo[-1].origin if proposal.history.undo else None
        if made and (made.source, made.actor) == caller and made.ts > (last["ts"] if last else 0):
            return coded(
                "undo_in_proposal",
                f"Your last edit was in the proposal {proposal.name!r}: "
                "give proposal to undo there.",
                name=proposal.name,
            )
    if last is None:
        return None
    if last["route"] == "file" and "entry" not in last["payload"]:
        return coded(
            "undo_misses_write",
            f"Your last call wrote {last['path']}, which has no undo.",
            path=last["path"],
        )
    other = session.live_at(last["path"])
    here = {entry.id for entry in session.active.history.entries()} if session.active else ()
    # An entry may have changed several documents, with the active one among them.
    elsewhere = other is not session.active and last["payload"].get("entry") not in here
    if other and other in session.tabs() and elsewhere:
        return coded(
            "undo_elsewhere",
            f"Your last edit was in {other.name}: give that as scenePath to undo there.",
            path=other.path,
        )
    return None


def not_your_edit(command: Command, timeline: Timeline, refused: OwnedEntry, verb: str) -> Refusal:
    made = refused.entry.origin
    done = (placed.entry for placed in timeline.entries() if not placed.undone)
    own = next((entry for entry in done if command.may_take_back(entry.origin, False)), None)
    advice = "Pass force:true if you mean it."
    if own and isinstance(refused.owner, Document):
        advice = (
            f"Your own last entry is {own.id}, {own.origin.label!r}: revert-edit takes back that "
            f"one alone. For this one, pass force:true."
        )
    return Refusal(
        "not_your_edit",
        f"The entry to {verb}, {made.label!r}, is by {made.author}. {advice}",
        ownEntry=own.id if own else None,
    )
