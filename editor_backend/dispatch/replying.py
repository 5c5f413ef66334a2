"""From what a handler did to the reply: the receipt, and the save if one is due."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from editor_backend.contract.base import Json
from editor_backend.dispatch.command import NOT_SAVED, Command, HandlerResult
from editor_backend.errors import Refusal
from editor_backend.session.document import Document
from editor_backend.store.recovery.request_ids import StoredReply
from editor_backend.workspace.save_queue import SaveOutcome, SaveQueue
from editor_backend.workspace.saving import SaveResult

_TAKING_BACK = ("!undo", "!revert", "!load", "!clear", "!restore", "!discard")


@dataclass
class PendingReply:
    """A call that is in the log. Its reply waits for its saves, with no lock held."""

    command: Command
    done: HandlerResult
    saving: dict[Document, "asyncio.Future[SaveOutcome]"] = field(default_factory=dict)

    async def reply(self) -> Json:
        command, done = self.command, self.done
        if not self.saving:
            return command.reply(done.fields, done.stored)
        outcomes = {document: await future for document, future in self.saving.items()}
        results = {d: self._own(d, o) for d, o in outcomes.items() if isinstance(o, SaveResult)}
        if refusal := next((o for o in outcomes.values() if isinstance(o, Refusal)), None):
            raise self._unsaved(refusal, [d for d, result in results.items() if result.saved])
        command.warnings += [result.warning for result in results.values() if result.warning]
        own = next((r for d, r in results.items() if d.path == command.scene_path), SaveResult())
        stored = replace(own, saved=all(result.saved for result in results.values()))
        if command.request_id:
            with command.workspace.transaction():
                command.request_id.record(command.reply(done.fields, stored))
        return command.reply(done.fields, stored)

    def _own(self, document: Document, stored: SaveResult) -> SaveResult:
        """What a save that several calls may have shared means for this one."""
        done = self.done
        if stored.left_out is None:
            if stored.version and done.takes_along and not document.is_asset:
                return replace(stored, warning="Saving took earlier unsaved edits along.")
            return stored
        work = self.command.work_to_save(done.fields.get("entry"))
        reason = stored.left_out.get(work) if work else None
        if not done.changed:
            reason = "the file may differ from what the call found"
        if not reason:
            return stored
        return SaveResult(
            saved=False,
            warning=f"This is not saved. Someone else has unsaved work in {document.name}, and "
            f"{reason}. save-all, or save:true, writes both.",
        )

    def _unsaved(self, refusal: Refusal, saved: list[Document]) -> Refusal:
        if not self.done.changed:
            return refusal
        happened = "The edit is applied and live, but not saved."
        if names := ", ".join(document.name for document in saved):
            happened = f"The edit is applied and live, but saved only in {names}."
        return refusal.after(happened, self.command.reply(self.done.fields))


def start_reply(command: Command, done: HandlerResult, saves: SaveQueue) -> PendingReply:
    """Adds the call's receipt to the transaction. Don't await between the change and this."""
    to_save: Sequence[Document] = done.to_save if command.saves else ()
    if command.request_id:
        paths = [document.path for document in to_save if document.path]
        seq = command.workspace.session.journal.last_seq
        command.request_id.record(command.reply(done.fields, done.stored), paths, seq)
    return _with_saves(command, done, to_save, saves)


def _with_saves(
    command: Command, done: HandlerResult, documents: Sequence[Document], saves: SaveQueue
) -> PendingReply:
    work = command.work_to_save(done.fields.get("entry")) if documents else None
    return PendingReply(command, done, {d: saves.request(d, work) for d in documents})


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
        command.route, command.scene_path = first["route"], first["scenePath"]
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
    return PendingReply(command, HandlerResult(first, stored=replace(NOT_SAVED, warning=warning)))


class _Repeated(PendingReply):
    async def reply(self) -> Json:
        return self.done.fields


def _takes_back(event: Json) -> bool:
    return event["type"] in _TAKING_BACK or event["payload"].get("keep") == "disk"
