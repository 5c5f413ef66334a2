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
    """What a handler did. `to_save` is saved before the reply, if the policy says so."""

    fields: Json = field(default_factory=dict)
    to_save: Sequence[Document] = ()
    stored: SaveResult = NOT_SAVED
    # Whether saving takes along edits that were unsaved before this call.
    takes_along: bool = False
    changed: bool = False


@dataclass
class Command:
    """`body` is the parameters as the caller sent them. The last three are for the reply."""

    workspace: Workspace
    call: Call
    params: Mutation
    body: Json
    # The file that the caller sent, if the call takes one.
    content: bytes = b""
    request_id: RequestId | None = None
    arrived: float = field(default_factory=time.monotonic)
    warnings: list[str] = field(default_factory=list)
    route: Literal["live", "file"] = "file"
    scene_path: str | None = None
    revision: int | None = None

    @property
    def saves(self) -> bool:
        """The one persistence policy."""
        if self.params.proposal is not None:
            return False
        if self.params.save is not None:
            return self.params.save
        follows_mode = self.params.source != "human" or self.params.autoSave
        return self.workspace.session.mode == "auto" and follows_mode

    def work_to_save(self, entry: int | None) -> OwnWork | None:
        """An automatic save writes only the caller's own work. None is everything."""
        return None if self.params.save else OwnWork(self.origin("").author, entry)

    def origin(self, label: str, gesture: str | None = None) -> Origin:
        """`gesture` names what the call edits, for calls that may coalesce."""
        params = self.params
        gesture = f"{params.coalesceKey}:{gesture}" if params.coalesceKey and gesture else None
        return Origin.now(params.label or label[:200], params.source, params.actor, gesture)

    def refuse_unless_writing(self, *, reads_proposal: bool = False) -> None:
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
        mine = (made.source, made.actor) == ("agent", self.params.actor)
        return mine or force or self.params.source != "agent"

    @cached_property
    def _seed(self) -> str:
        return self.request_id.id if self.request_id else uuid.uuid4().hex

    def stable_guid(self, path: str) -> str:
        """A new file's GUID. It is the same on a retry, which then recognises its own file."""
        return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{path}#{self._seed}"))

    def reply(self, fields: Json, stored: SaveResult = NOT_SAVED) -> Json:
        """`fields` can't override the daemon's word, since a renderer may have given them."""
        workspace, of_scene = self.workspace, self.scene_path is not None
        kept = {"checkpoint": stored.checkpoint, "trash": stored.trash}
        given = as_list(fields.get("warnings"))
        warnings = [*self.warnings, *(one if isinstance(one, str) else str(one) for one in given)]
        warnings += filter(None, [stored.warning])
        reply = {
            "ok": True,
            **{name: copy for name, copy in kept.items() if copy},
            **fields,
            "saved": stored.saved,
            "mode": workspace.session.mode,
            "route": self.route,
            **({"proposal": self.params.proposal} if self.params.proposal else {}),
            "scenePath": self.scene_path,
            "revision": self.revision,
            "version": stored.version if of_scene else None,
            "graphHash": stored.sha256 if of_scene else None,
            "unsavedChanges": workspace.unsaved,
            "warnings": list(dict.fromkeys(warnings)),
        }
        reply.pop("messages", None)
        return with_messages(reply | {"ok": True})

    def note_write(self, path: str, label: str, **payload: object) -> None:
        """A write with no undo is in the journal, since no history shows it."""
        journal = self.workspace.session.journal
        origin = self.origin(label)
        journal.note("!write", origin, {"path": path, **payload}, route="file", path=path)


class LogReplyBeforeRename(BeforeRename):
    """Logs a file-writing call's receipt just before the rename that makes it true."""

    def __init__(self, command: Command, fields: Json) -> None:
        self._command, self._fields = command, fields

    def about_to_rename(self, source: Path, sha256: str) -> None:
        command = self._command
        if command.request_id:
            version = command.workspace.version_of(command.scene_path or "") + 1
            stored = SaveResult(version=version, sha256=sha256) if sha256 else SaveResult()
            with command.workspace.transaction():
                command.request_id.record_before_rename(command.reply(self._fields, stored), source)

    def did_not_rename(self) -> None:
        if self._command.request_id:
            with self._command.workspace.transaction():
                self._command.request_id.withdraw()
