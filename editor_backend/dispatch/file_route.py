"""The route of an edit in a file that isn't open."""

from dataclasses import replace

from editor_backend.contract.base import Json
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.dispatch.routes import Patches, Route
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.model import Patch
from editor_backend.session.document import LOOK_AGAIN, Document
from editor_backend.session.steps import Origin
from editor_backend.session.undoing import UndoPlan
from editor_backend.session.wipes import wipe_refusal
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.file_edits import FileEdit, write_edit
from editor_backend.workspace.opening import stored_document
from editor_backend.workspace.saving import SaveResult
from editor_backend.workspace.subjects import not_open


class FileRoute(Route):
    """Edits a file that isn't open.

    Here `commit` only checks and notes the patches. `store` then writes the files, and enters the
    edit in history once that has worked.
    """

    def __init__(self, command: Command, document: Document) -> None:
        super().__init__(command, document)
        self._patches: Patches = {}
        self._edit: FileEdit | None = None
        command.route = "file"
        command.revision = None
        command.scene_path = None if document.is_asset else document.path

    async def other_document(self, path: ProjectPath) -> Document:
        if held := self.workspace.session.find(path.key):
            self._refuse_if_unsaved(held)
        return await stored_document(self.workspace, path)

    def _refuse_if_unsaved(self, document: Document) -> None:
        """Refuses a document with unsaved work, which the write would take along or strand."""
        if self.workspace.is_unsaved(document):
            raise not_open(self.document.path)

    def commit(
        self, edit_result: EditResult, patches: Patches, *, permitted: bool | None = None
    ) -> HandlerResult:
        for document, patch in patches.items():
            self._check(document, patch, permitted)
        self._patches, self._edit = patches, FileEdit(self.command.origin(edit_result.label))
        if edit_result.event == "!clear":
            self._edit.event, self._edit.payload = edit_result.event, dict(edit_result.payload)
        self._edit.payload["path"] = self.document.path
        return HandlerResult(edit_result.fields)

    def commit_step(self, plan: UndoPlan, origin: Origin, fields: Json) -> HandlerResult:
        """Checks and notes a planned undo or redo, for `store` to write."""
        for document, patch in plan.patches.items():
            self._check(document, patch, plan.entries[document].may_be_empty)
        plan.reorder()
        self._patches, self._edit = plan.patches, FileEdit(origin, redo=plan.redo)
        return HandlerResult(fields)

    def _check(self, document: Document, patch: Patch, permitted: bool | None) -> None:
        """Refuses a patch of a document that has unsaved work, and one that would wipe it."""
        self._refuse_if_unsaved(document)
        self.workspace.relay.check_change(document, patch)
        if document.wipes.would_wipe(document, patch, permitted=permitted):
            raise wipe_refusal(document.path)

    async def store(self, result: HandlerResult) -> HandlerResult:
        """Writes what was committed, and adds the outcome to the handler's result.

        Raises `FileChanged` if a file has changed since the edit was worked out.
        """
        if self._edit is None:
            return result
        try:
            return replace(result, save_result=await self._write(self._edit, result.fields))
        except atomic.FileChanged:
            for document in (self.document, *self._patches):
                document.disk_signature = LOOK_AGAIN
            raise

    async def _write(self, edit: FileEdit, fields: Json) -> SaveResult:
        command, disk, subject = self.command, self.workspace.disk, self.document
        path = disk.project.resolve(subject.name)
        patches = {d: patch for d, patch in self._patches.items() if patch or edit.redo is not None}
        if not patches:
            if not await disk.holds(path.key, subject.file):
                raise atomic.FileChanged
            return SaveResult()
        trash = None
        if subject.is_asset and command.call.effect.kind == "destructive":
            trash = await disk.writer.keep_in_trash(path, subject.file.text())
        results = await write_edit(
            self.workspace, patches, edit, LogReplyBeforeRename(command, fields)
        )
        if edit.redo is None:
            fields["entry"] = next(iter(patches)).history.undo[-1].id
        if others := [document.name for document in patches if document.kind != "scene"]:
            await disk.catalog.refresh(others, foreign=False)
        return replace(results.get(subject, SaveResult()), trash=trash)
