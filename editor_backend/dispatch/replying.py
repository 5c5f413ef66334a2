"""Turns what a handler did into the reply, after the save if one is due. Also answers retries."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from editor_backend.contract.base import Json
from editor_backend.dispatch.command import NOT_SAVED, Command, HandlerResult
from editor_backend.errors import Refusal, coded
from editor_backend.session.document import Document
from editor_backend.store.recovery.request_ids import StoredReply
from editor_backend.workspace.save_queue import SaveOutcome, SaveQueue
from editor_backend.workspace.saving import SaveResult

_TAKING_BACK = ("!undo", "!revert", "!load", "!clear", "!restore", "!discard")


@dataclass
class PendingReply:
    """The reply of a call that is applied and logged, but may still wait for its saves."""

    command: Command
    result: HandlerResult
    saving: dict[Document, "asyncio.Future[SaveOutcome]"] = field(default_factory=dict)

    async def reply(self) -> Json:
        """Waits for the saves with no lock held, and builds the reply. Raises if a save failed."""
        command, result = self.command, self.result
        if not self.saving:
            return command.reply(result.fields, result.save_result)
        outcomes = {document: await future for document, future in self.saving.items()}
        results = {
            d: self._for_this_call(d, o) for d, o in outcomes.items() if isinstance(o, SaveResult)
        }
        if refusal := next((o for o in outcomes.values() if isinstance(o, Refusal)), None):
            raise self._applied_but_unsaved(refusal, [d for d, r in results.items() if r.saved])
        command.warnings += [r.warning for r in results.values() if r.warning]
        own = next((r for d, r in results.items() if d.path == command.scene_path), SaveResult())
        save_result = replace(own, saved=all(r.saved for r in results.values()))
        if command.request_id:
            with command.workspace.transaction():
                command.request_id.record(command.reply(result.fields, save_result))
        return command.reply(result.fields, save_result)

    def _for_this_call(self, document: Document, save_result: SaveResult) -> SaveResult:
        """What a save that several calls may have shared means for this one."""
        result = self.result
        if save_result.left_out is None:
            if save_result.version and result.takes_along and not document.is_asset:
                return replace(save_result, warning="Saving took earlier unsaved edits along.")
            return save_result
        work = self.command.work_to_save(result.fields.get("entry"))
        reason = save_result.left_out.get(work) if work else None
        if not result.changed:
            reason = "the file may differ from what the call found"
        if not reason:
            return save_result
        words = (
            f"This is not saved. Someone else has unsaved work in {document.name}, and {reason}. "
            "save-all, or save:true, writes both."
        )
        return SaveResult(saved=False, warning=coded("rests_on_unsaved", words, path=document.name))

    def _applied_but_unsaved(self, refusal: Refusal, saved: list[Document]) -> Refusal:
        """A failed save's refusal, reworded to say that the edit itself is applied."""
        if not self.result.changed:
            return refusal
        happened = "The edit is applied and live, but not saved."
        if names := ", ".join(document.name for document in saved):
            happened = f"The edit is applied and live, but saved only in {names}."
        return refusal.after(happened, self.command.reply(self.result.fields))


def start_reply(command: Command, result: HandlerResult, saves: SaveQueue) -> PendingReply:
    """Stores the reply under the call's requestId, and asks for the saves that are due.

    Don't await between the change and this, so that both reach the recovery log together.
    """
    to_save: Sequence[Document] = result.to_save if command.saves else ()
    if command.request_id:
        paths = [document.path for document in to_save if document.path]
        seq = command.workspace.session.journal.last_seq
        command.request_id.record(command.reply(result.fields, result.save_result), paths, seq)
    return _with_saves(command, result, to_save, saves)


def _with_saves(
    command: Command, result: HandlerResult, documents: Sequence[Document], saves: SaveQueue
) -> PendingReply:
    """Queues a save of each document, and returns the reply that waits for them."""
    work = command.work_to_save(result.fields.get("entry")) if documents else None
    return PendingReply(command, result, {d: saves.request(d, work) for d in documents})


async def repeat(command: Command, stored_reply: StoredReply, saves: SaveQueue) -> PendingReply:
    """Answers a call that was applied before, and finishes its save if that was cut short."""
    workspace = command.workspace
    first: Json = stored_reply.reply | {"repeated": True}
    # The transaction matters even with nothing to save: the first try may not have been logged.
    async with workspace.turn(beside_renderer=True):
        if not first["ok"]:
            refusal = Refusal(first["code"], first["error"], applied=first["mutationApplied"])
            refusal.details = first
            raise refusal
        if not stored_reply.to_save:
            return _Repeated(command, HandlerResult(first))
        command.route = first["route"]
        command.scene_path = first["scenePath"]
        command.revision = first["revision"]
        session, journal = workspace.session, workspace.session.journal
        since = [event for event in journal.events if event["seq"] > stored_reply.seq]
        documents = [
            document for path in stored_reply.to_save if (document := session.live_at(path))
        ]
        if len(since) < journal.last_seq - stored_reply.seq or any(map(_takes_back, since)):
            warning = "The edit may have been taken back since, so this repeat saved nothing."
        elif len(documents) < len(stored_reply.to_save):
            warning = (
                f"The edit was applied, but {stored_reply.to_save[0]} is no longer open to save it."
            )
        else:
            work = command.work_to_save(None)
            later = [e for e in since if not work or journal.author_of(e) == work.author]
            if any(d.unsaved and d.path == event.get("path") for d in documents for event in later):
                command.warnings.append("Saving took later unsaved edits along.")
            return _with_saves(command, HandlerResult(first, changed=True), documents, saves)
    return PendingReply(
        command, HandlerResult(first, save_result=replace(NOT_SAVED, warning=warning))
    )


class _Repeated(PendingReply):
    """A retry that has nothing to save, and so gets the stored reply as it is."""

    async def reply(self) -> Json:
        return self.result.fields


def _takes_back(event: Json) -> bool:
    """Whether a journal event may have taken an earlier edit back."""
    return event["type"] in _TAKING_BACK or event["payload"].get("keep") == "disk"
