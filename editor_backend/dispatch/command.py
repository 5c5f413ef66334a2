"""One call that can change something, on its way from its parameters to its reply."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from editor_backend.contract.base import Json, Mutation
from editor_backend.dispatch.call import Call
from editor_backend.errors import Refusal, with_messages
from editor_backend.jsontext.values import as_list
from editor_backend.session.document import Document
from editor_backend.session.own_work import OwnWork
from editor_backend.session.steps import Origin
from editor_backend.store.recovery.request_ids import RequestId
from editor_backend.store.writer import BeforeRename
from editor_backend.workspace.saving import SaveResult
from editor_backend.workspace.workspace import Workspace

NOT_SAVED = SaveResult(saved=False)


@dataclass(frozen=True)
class HandlerResult:
    """What a handler did, and what is left to save before the reply."""

    # The call's own part of the reply.
    fields: Json = field(default_factory=dict)
    # These are saved before the reply, if `Command.saves`.
    to_save: Sequence[Document] = ()
    # How the write ended, if the handler has written a file itself.
    save_result: SaveResult = NOT_SAVED
    # Whether saving takes along edits that were unsaved before this call.
    takes_along: bool = False
    changed: bool = False


@dataclass
class Command:
    """One running call that can change something. It collects what its reply will say."""

    workspace: Workspace
    call: Call
    params: Mutation
    # The parameters as the caller sent them, before validation.
    body: Json
    # The file that the caller sent, if the call takes one.
    content: bytes = b""
    request_id: RequestId | None = None
    arrived: float = field(default_factory=time.monotonic)
    # The rest is filled in on the way, for the reply.
    warnings: list[str] = field(default_factory=list)
    route: Literal["live", "file"] = "file"
    scene_path: str | None = None
    revision: int | None = None

    @property
    def saves(self) -> bool:
        """Whether this call's edit is saved before the reply. Nothing else decides that."""
        if self.params.proposal is not None:
            return False
        if self.params.save is not None:
            return self.params.save
        follows_mode = self.params.source != "human" or self.params.autoSave
        return self.workspace.session.mode == "auto" and follows_mode

    def work_to_save(self, entry: int | None) -> OwnWork | None:
        """Whose work the save is to write: the caller's own, or with `save:true` None, for all."""
        return None if self.params.save else OwnWork(self.origin("").author, entry)

    def origin(self, label: str, gesture: str | None = None) -> Origin:
        """Who is making this call and when, with a label for history.

        `gesture` names what the call edits. Quick calls with the same one become one undo entry.
        """
        params = self.params
        gesture = f"{params.coalesceKey}:{gesture}" if params.coalesceKey and gesture else None
        return Origin.now(params.label or label[:200], params.source, params.actor, gesture)

    def refuse_unless_writing(self, *, reads_proposal: bool = False) -> None:
        """Refuses `proposal` and `save:false`, for a call that can only write a file."""
        if self.params.proposal is not None and not reads_proposal:
            raise Refusal(
                "no_live_world", "This call can only write a file, so it can't be proposed."
            )
        if self.params.save is False:
            raise Refusal(
                "no_live_world",
                "save:false can't be honoured: this call can only write the file. "
                "Leave it out, or open the scene with open-document and edit it live.",
            )

    def may_take_back(self, made: Origin, force: bool) -> bool:
        """Whether the caller may undo that edit.

        An agent needs `force` for one that isn't its own.
        """
        mine = (made.source, made.actor) == ("agent", self.params.actor)
        return mine or force or self.params.source != "agent"

    @cached_property
    def _seed(self) -> str:
        return self.request_id.id if self.request_id else uuid.uuid4().hex

    def stable_guid(self, path: str) -> str:
        """A new file's GUID. It is the same on a retry, which then recognises its own file."""
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{path}#{self._seed}"))

    def reply(self, fields: Json, save_result: SaveResult = NOT_SAVED) -> Json:
        """Builds the reply: the handler's `fields`, and what every mutating call answers.

        `fields` can't override the latter, since a renderer may have given them.
        """
        workspace = self.workspace
        of_scene = self.scene_path is not None
        kept = {"checkpoint": save_result.checkpoint, "trash": save_result.trash}
        given = as_list(fields.get("warnings"))
        warnings = [*self.warnings, *(one if isinstance(one, str) else str(one) for one in given)]
        warnings += filter(None, [save_result.warning])
        reply = {
            "ok": True,
            **{name: copy for name, copy in kept.items() if copy},
            **fields,
            "saved": save_result.saved,
            "mode": workspace.session.mode,
            "route": self.route,
            **({"proposal": self.params.proposal} if self.params.proposal else {}),
            "scenePath": self.scene_path,
            "revision": self.revision,
            "version": save_result.version if of_scene else None,
            "graphHash": save_result.sha256 if of_scene else None,
            "unsavedChanges": workspace.unsaved,
            "warnings": list(dict.fromkeys(warnings)),
        }
        reply.pop("messages", None)
        return with_messages(reply | {"ok": True})

    def note_write(self, path: str, label: str, **payload: object) -> None:
        """Notes in the journal a write that has no undo entry, and so shows in no history."""
        journal = self.workspace.session.journal
        origin = self.origin(label)
        journal.note("!write", origin, {"path": path, **payload}, route="file", path=path)


class LogReplyBeforeRename(BeforeRename):
    """Logs the reply of a call that writes a file, just before the rename that makes it true.

    After a crash, a retry with the same `requestId` then isn't applied twice.
    """

    def __init__(self, command: Command, fields: Json) -> None:
        self._command = command
        self._fields = fields

    def about_to_rename(self, source: Path, sha256: str) -> None:
        command = self._command
        if command.request_id:
            version = command.workspace.version_of(command.scene_path or "") + 1
            save_result = SaveResult(version=version, sha256=sha256) if sha256 else SaveResult()
            with command.workspace.transaction():
                command.request_id.record_before_rename(
                    command.reply(self._fields, save_result), source
                )

    def did_not_rename(self) -> None:
        if self._command.request_id:
            with self._command.workspace.transaction():
                self._command.request_id.withdraw()
