"""Edits that are written to their files first, and only then become part of the session.

So a write that fails leaves no trace. The edit is logged just before the rename, so that after a
crash it still gets its place in history if the files turn out to hold it.
"""

from pathlib import Path

import msgspec

from editor_backend.contract.base import Json
from editor_backend.formats.codecs import StoredFile
from editor_backend.jsontext.values import encode
from editor_backend.scene.model import Patch
from editor_backend.session.accepted import take_step
from editor_backend.session.document import Document
from editor_backend.session.packing import Packed, pack, unpack
from editor_backend.session.session import Session
from editor_backend.session.steps import Origin
from editor_backend.store import atomic
from editor_backend.store.writer import BeforeRename
from editor_backend.workspace.loading import add_to_session
from editor_backend.workspace.saving import SaveResult, write_files
from editor_backend.workspace.workspace import Workspace

_UNDER_WAY = "file edit"


class FileEdit(msgspec.Struct):
    """How an edit enters history. `redo` is None unless it is an undo or a redo."""

    origin: Origin
    event: str = "!write"
    payload: Json = {}
    redo: bool | None = None


class _Logged(msgspec.Struct):
    """A file edit as the recovery log holds it during the write. `patches` is by document id."""

    edit: FileEdit
    patches: dict[int, Packed]


class _LogEditBeforeRename(BeforeRename):
    """Logs the edit and its reply together, just before the rename."""

    def __init__(self, workspace: Workspace, logged: _Logged, reply_log: BeforeRename) -> None:
        self._workspace = workspace
        self._logged = logged
        self._reply_log = reply_log

    def about_to_rename(self, source: Path, sha256: str) -> None:
        with self._workspace.transaction():
            text = encode(self._logged).decode()
            self._workspace.recovery_log.recorder.remember(_UNDER_WAY, text)
            self._reply_log.about_to_rename(source, sha256)

    def did_not_rename(self) -> None:
        self._reply_log.did_not_rename()


async def write_edit(
    workspace: Workspace, patches: dict[Document, Patch], edit: FileEdit, reply_log: BeforeRename
) -> dict[Document, SaveResult]:
    """Writes the patches to their files, and then enters the edit in history.

    The documents must have nothing unsaved. Raises `FileChanged` if a file has changed on disk.
    """
    files = {add_to_session(workspace, d): d.rendered_with(patch) for d, patch in patches.items()}
    logged = _Logged(edit, {d.id: pack(patch, d.scene) for d, patch in patches.items()})
    try:
        before_rename = _LogEditBeforeRename(workspace, logged, reply_log)
        changed = {document: file for document, file in files.items() if patches[document]}
        results = (
            await write_files(workspace, changed, before_rename=before_rename) if changed else {}
        )
    finally:
        workspace.recovery_log.recorder.remember(_UNDER_WAY, None)
    _enter_in_history(workspace.session, patches, edit, files)
    return results


def finish_interrupted_edit(workspace: Workspace) -> None:
    """At the start: enters the edit that a crash cut short, if its files were written."""
    session, recorder = workspace.session, workspace.recovery_log.recorder
    if (text := recorder.facts.get(_UNDER_WAY)) is None:
        return
    recorder.remember(_UNDER_WAY, None)
    logged = msgspec.json.decode(text, type=_Logged)
    documents = {session.documents[number]: packed for number, packed in logged.patches.items()}
    patches = {document: unpack(packed, document.scene) for document, packed in documents.items()}
    files = {document: document.rendered_with(patch) for document, patch in patches.items()}
    file_of = workspace.disk.project.file_of
    if all(atomic.signature_if_holds(file_of(d.name), file.pieces) for d, file in files.items()):
        _enter_in_history(session, patches, logged.edit, files)
        for document in files:
            workspace.count_write(document.name)


def _enter_in_history(
    session: Session,
    patches: dict[Document, Patch],
    edit: FileEdit,
    files: dict[Document, StoredFile],
) -> None:
    """Commits an edit whose files are written, and marks its documents as saved."""
    if edit.redo is None:
        session.commit(patches, edit.origin, edit.event, edit.payload, "file")
    else:
        take_step(session, patches, edit.redo, edit.origin, "file")
    for document, file in files.items():
        document.mark_saved(file)
