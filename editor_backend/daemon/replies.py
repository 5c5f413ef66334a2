"""The reply envelope, and the preconditions that every mutating call may carry."""

from collections.abc import Callable
from pathlib import Path

from editor_backend.contract.base import Json, Mutation
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.scene_choice import default_scene
from editor_backend.errors import Refusal, brief
from editor_backend.store.writer import Witness


def envelope(
    editor: Editor, job: Job[Mutation], fields: Json, *, live: bool, path: str | None = None
) -> Json:
    """The reply of a call that has written nothing. `fields` can't override the daemon's word."""
    workspace = editor.workspace
    said = fields.get("warnings")
    return {
        "ok": True,
        **fields,
        "saved": False,
        "mode": workspace.mode,
        "route": "live" if live else "file",
        "scenePath": workspace.open.path if live and workspace.open else path,
        "revision": workspace.revision if live else None,
        "version": None,
        "graphHash": None,
        "unsavedChanges": editor.unsaved,
        "warnings": [*job.warnings, *(map(str, said) if isinstance(said, list) else ())],
    } | {"ok": True}


def acknowledge(editor: Editor, job: Job[Mutation], reply: Json, owes: str | None = None) -> Json:
    """Logs the change and the call's receipt as one. Don't await between the change and this."""
    if job.ticket:
        job.ticket.record(reply, owes, editor.workspace.session.last_seq)
    warn(reply, editor.workspace.flush())
    return reply


def warn(reply: Json, warnings: list[str]) -> None:
    reply["warnings"] += [warning for warning in warnings if warning not in reply["warnings"]]


class WriteReceipt(Witness):
    """Logs a file-writing call's reply just before the rename that makes it true."""

    def __init__(
        self, editor: Editor, job: Job[Mutation], reply: Json, scene: str | None = None
    ) -> None:
        self._editor, self._ticket, self._scene = editor, job.ticket, scene
        self.reply = reply | {"saved": True}

    def about_to_rename(self, source: Path, sha256: str) -> None:
        workspace = self._editor.workspace
        if self._scene:
            self.reply |= {"version": workspace.version_of(self._scene) + 1, "graphHash": sha256}
        if self._ticket:
            self._ticket.record(self.reply, unless_exists=source)
            workspace.flush()

    def did_not_rename(self) -> None:
        if self._ticket:
            self._ticket.withdraw()
            self._editor.workspace.flush()


def check_expectations(
    editor: Editor, params: Mutation, sha256: Callable[[], str | None], *, has_revision: bool
) -> None:
    """`sha256` gives the hash of the file that the call works on."""
    workspace = editor.workspace
    if params.expectedScene is not None:
        actual = workspace.open.path if workspace.open else default_scene(editor)
        expected = (
            editor.project.resolve(params.expectedScene).key if params.expectedScene else None
        )
        if expected != actual:
            raise _conflict("the open scene", actual or "untitled", expected or "untitled")
    if params.expectedRevision is not None:
        revision = workspace.revision if has_revision and workspace.open else None
        if params.expectedRevision != revision:
            actual_revision = "none, as the scene isn't open" if revision is None else revision
            raise _conflict("the revision", actual_revision, params.expectedRevision)
    if params.expectedHash is not None and params.expectedHash != (digest := sha256()):
        raise _conflict("the file's graphHash", digest, params.expectedHash)


def _conflict(what: str, actual: object, expected: object) -> Refusal:
    return Refusal(
        "revision_conflict",
        f"Nothing was done: {what} is {actual}, not {brief(expected)}. "
        "Read editor-state or scene-state again, then retry.",
    )
