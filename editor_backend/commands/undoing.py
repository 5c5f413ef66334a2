"""`undo` and `redo`."""

from editor_backend.commands.command import Command, Done
from editor_backend.commands.routes import HistoryRoute
from editor_backend.contract.params import UndoRedo
from editor_backend.errors import Refusal
from editor_backend.session.document import Document
from editor_backend.session.timeline import Placed, Timeline
from editor_backend.workspace.outside import take_in
from editor_backend.workspace.saving import Stored


async def undo_or_redo(route: HistoryRoute, params: UndoRedo) -> Done:
    command, verb = route.command, route.command.call.name
    redo = verb == "redo"
    if params.scenePath is None and route.proposal is None:
        _warn_of_work_elsewhere(command)
    if not route.document.is_asset and (performed := await route.offer(route.request())):
        shadow = Timeline([route.document]).next(redo)
        if performed.patch and shadow:
            return route.step(shadow, redo, performed.fields, performed.patch)
        return route.commit(performed) if performed.patch else _idle(route, performed.fields)
    if (top := await _next_entry(route, redo)) is None:
        return _idle(route, {"did": False})
    if not command.may_take_back(top.entry.origin, params.force):
        raise not_your_edit(command, route.timeline, top, verb)
    return route.step(
        top, redo, {"did": True, "label": top.entry.origin.label, "entry": top.entry.id}
    )


async def _next_entry(route: HistoryRoute, redo: bool) -> Placed | None:
    """An outside change of the entry's documents may put another entry first."""
    documents, checked = route.workspace.session.documents, {route.document}
    while (top := route.timeline.next(redo)) and isinstance(top.owner, Document):
        involved = {top.owner, *(documents[n] for n in top.entry.spans if n in documents)}
        if involved <= checked:
            break
        for document in involved - checked:
            await take_in(route.workspace, document)
        checked |= involved
    return top


def _idle(route: HistoryRoute, fields: dict[str, object]) -> Done:
    on_disk = route.document.path is not None and not route.workspace.unsaved
    return Done(fields, stored=Stored(saved=route.command.saves and on_disk))


def _warn_of_work_elsewhere(command: Command) -> None:
    session = command.workspace.session
    caller = command.params.source, command.params.actor
    last = session.journal.last_change_by(*caller)
    for proposal in session.listed_proposals():
        made = proposal.history.undo[-1].origin if proposal.history.undo else None
        if made and (made.source, made.actor) == caller and made.ts > (last["ts"] if last else 0):
            command.warnings.append(
                f"Your last edit was in the proposal {proposal.name!r}, and this call is on the "
                "active document. Give proposal to undo there."
            )
            return
    if last and last["route"] == "file":
        command.warnings.append(
            f"Your last edit was written straight to {last['path']}, on the file route, which has "
            "no undo. This call doesn't take it back."
        )
        return
    other = session.live_at(last["path"]) if last else None
    here = {entry.id for entry in session.active.history.entries()} if session.active else ()
    if last and last["payload"].get("entry") in here:
        return  # it changed several documents, and the active one is among them
    if other and not other.is_asset and other is not session.active:
        command.warnings.append(
            f"Your last edit was in {other.name}, and this call is on the active document. "
            "Give scenePath to undo there."
        )


def not_your_edit(command: Command, timeline: Timeline, refused: Placed, verb: str) -> Refusal:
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
