"""From what a handler did to the reply: the receipt, the log, and the save if one is due."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from editor_backend.commands.command import NOT_SAVED, Command, Done
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.session.document import Document
from editor_backend.store.recovery.receipts import Receipt
from editor_backend.workspace.opening import catch_up
from editor_backend.workspace.saving import SaveQueue, Stored

_TAKING_BACK = ("!undo", "!revert", "!load", "!clear", "!restore", "!discard")


@dataclass
class Conclusion:
    """A call that is in the log. Its reply waits for its saves, with no lock held."""

    command: Command
    done: Done
    saving: dict[Document, "asyncio.Future[Stored | Refusal]"] = field(default_factory=dict)

    async def reply(self) -> Json:
        command, done = self.command, self.done
        if not self.saving:
            return command.reply(done.fields, done.stored)
        outcomes = {document: await future for document, future in self.saving.items()}
        for document, outcome in outcomes.items():
            if isinstance(outcome, Refusal):
                saved = [d for d, o in outcomes.items() if isinstance(o, Stored) and o.saved]
                raise self._unsaved(outcome, saved)
            if outcome.version and done.takes_along and not document.is_asset:
                command.warnings.append("Saving took earlier unsaved edits along.")
        results = {d: outcome for d, outcome in outcomes.items() if isinstance(outcome, Stored)}
        command.warnings += [outcome.warning for outcome in results.values() if outcome.warning]
        own = next((o for d, o in results.items() if d.path == command.scene_path), Stored())
        stored = replace(own, saved=all(outcome.saved for outcome in results.values()))
        if command.ticket:
            command.ticket.record(command.reply(done.fields, stored))
            command.workspace.safekeeping.flush()
        return command.reply(done.fields, stored)

    def _unsaved(self, refusal: Refusal, saved: list[Document]) -> Refusal:
        if not self.done.changed:
            return refusal
        happened = "The edit is applied and live, but not saved."
        if names := ", ".join(document.name for document in saved):
            happened = f"The edit is applied and live, but saved only in {names}."
        return refusal.after(happened, self.command.reply(self.done.fields))


def conclude(command: Command, done: Done, saves: SaveQueue) -> Conclusion:
    """Logs the change and the call's receipt as one. Don't await between the change and this."""
    workspace = command.workspace
    to_save: Sequence[Document] = done.to_save if command.saves else ()
    if command.ticket:
        paths = [document.path for document in to_save if document.path]
        seq = workspace.session.journal.last_seq
        command.ticket.record(command.reply(done.fields, done.stored), paths, seq)
    if command.route == "live":
        workspace.session.prune()
    workspace.safekeeping.flush()
    return Conclusion(command, done, {document: saves.request(document) for document in to_save})


async def repeat(command: Command, receipt: Receipt, saves: SaveQueue) -> Conclusion:
    """Answers a call that was applied before, and finishes its save if that was cut short."""
    workspace = command.workspace
    workspace.safekeeping.flush()  # the first try may not have reached the log
    first: Json = receipt.reply | {"repeated": True}
    if not first["ok"]:
        refusal = Refusal(first["code"], first["error"], applied=first["mutationApplied"])
        refusal.details = first
        raise refusal
    if not receipt.to_save:
        return _Repeated(command, Done(first))
    command.route, command.scene_path = first["route"], first["scenePath"]
    command.revision = first["revision"]
    async with workspace.live_lock:
        await catch_up(workspace, saves)
        session, journal = workspace.session, workspace.session.journal
        since = [event for event in journal.events if event["seq"] > receipt.seq]
        documents = [document for path in receipt.to_save if (document := session.live_at(path))]
        if len(since) < journal.last_seq - receipt.seq or any(map(_takes_back, since)):
            warning = "The edit may have been taken back since, so this repeat saved nothing."
        elif len(documents) < len(receipt.to_save):
            warning = (
                f"The edit was applied, but {receipt.to_save[0]} is no longer open to save it."
            )
        else:
            if any(d.unsaved and d.path == event.get("path") for d in documents for event in since):
                command.warnings.append("Saving took later unsaved edits along.")
            saving = {document: saves.request(document) for document in documents}
            return Conclusion(command, Done(first, changed=True), saving)
    return Conclusion(command, Done(first, stored=replace(NOT_SAVED, warning=warning)))


class _Repeated(Conclusion):
    async def reply(self) -> Json:
        return self.done.fields


def _takes_back(event: Json) -> bool:
    return event["type"] in _TAKING_BACK or event["payload"].get("keep") == "disk"
