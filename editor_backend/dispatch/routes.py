"""Where an edit lands: in an open document, in a proposal, or straight in a file.

A handler is written once, against `Route`. It must not await after `commit`, so that the change
and the call's stored reply reach the log together.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import replace

from msgspec import structs

from editor_backend.contract.base import Json
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.errors import Refusal, coded
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.editing.transaction import Edit, transact
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.faults import missing_prefab_warnings
from editor_backend.session.accepted import take_step
from editor_backend.session.document import LOOK_AGAIN, Document
from editor_backend.session.own_work import holds_only
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import dropped_warning, summary_of
from editor_backend.session.steps import AcceptedProposal, Origin
from editor_backend.session.timeline import Timeline
from editor_backend.session.undoing import UndoPlan
from editor_backend.session.wipes import ADVICE, wipe_refusal
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.file_edits import FileEdit, write_edit
from editor_backend.workspace.loading import add_to_session
from editor_backend.workspace.new_files import make_way
from editor_backend.workspace.opening import held_document, replace_active, stored_document
from editor_backend.workspace.relay import Request
from editor_backend.workspace.save_queue import SaveQueue
from editor_backend.workspace.saving import SaveResult
from editor_backend.workspace.subjects import Subject, not_open

Patches = dict[Document, Patch]


class Route(ABC):
    """A handler's way to its document. `perform` works out an edit, and `commit` makes it real."""

    proposal: Proposal | None = None

    def __init__(self, command: Command, document: Document) -> None:
        self.command = command
        self.document = document
        self.workspace = command.workspace

    @property
    def subject(self) -> Subject:
        return Subject(self.workspace, self.document, self.proposal)

    def scene_of(self, document: Document) -> Scene:
        """A document's content as this route sees it: with the proposal on top, if there is one."""
        return Subject(self.workspace, document, self.proposal).scene

    @property
    def scene(self) -> Scene:
        return self.subject.scene

    @property
    def library(self) -> Library:
        return self.subject.library

    @property
    def timeline(self) -> Timeline:
        """The entries that an undo or a redo on this route chooses from."""
        return Timeline([self.proposal or self.document])

    @property
    def revisions(self) -> list[int]:
        """The revisions that `expectedRevision` may name.

        The first is the one that replies give.
        """
        first = self.subject.revision or self.document.revision
        if self.proposal or self.command.params.scenePath is None:
            return [first]
        return [first, self.document.revision]

    def describe(self) -> None:
        """Notes on the command the scene's path and its present revision, for the reply."""
        command, active = self.command, self.workspace.session.active
        scene = active if self.document.is_asset else self.document
        command.scene_path = scene.path if scene else None
        command.revision = self.revisions[0]

    def request(
        self,
        method: str | None = None,
        *,
        params: Json | None = None,
        looked_up: Json | None = None,
    ) -> Request:
        """Builds what a renderer is sent for this call: by default its own name and parameters."""
        command, call = self.command, self.command.call
        params = params or command.body
        return Request(
            action=method or call.name,
            scope=call.scope,
            params=params,
            looked_up=params | (looked_up or {}),
            on_late=self._commit_late_answer,
            saves=command.saves,
            arrived=command.arrived,
        )

    def _commit_late_answer(self, document: Document, edit_result: EditResult) -> None:
        """Commits what a renderer answered after the caller was told of a timeout."""
        command, session = self.command, self.workspace.session
        if document.is_asset:
            session.add(document)
        session.commit(
            {document: edit_result.patch}, command.origin(edit_result.label), "!edit", {}
        )
        if command.request_id:
            self.describe()
            to_save = [document.name] if command.saves and command.call.scope != "session" else []
            reply = command.reply(edit_result.fields)
            command.request_id.record(reply, to_save, session.journal.last_seq)

    async def perform(
        self, edit: Edit, request: Request | None = None, *, quick: bool = False
    ) -> EditResult:
        """Has the renderer perform the call if it has this document, and else runs `edit` here.

        Nothing changes until the result is committed.
        """
        relayed = await self.relay(request or self.request())
        return relayed or await self.perform_here(edit, quick=quick)

    async def perform_here(self, edit: Edit, *, quick: bool = False) -> EditResult:
        """Works out an edit on a layer over the scene.

        A thread lets reads go on meanwhile. A `quick` edit takes less time than handing it over.
        """
        draft = Draft(self.scene.layered(), self.library)
        return transact(draft, edit) if quick else await asyncio.to_thread(transact, draft, edit)

    async def relay(self, request: Request) -> EditResult | None:
        """Has the renderer perform a request. Returns None if no renderer has this document."""
        return None

    async def other_document(self, path: ProjectPath) -> Document:
        """Gets another document, for the same undo entry to change."""
        new = self.proposal and self.proposal.new_file(path.key)
        return new or await held_document(self.workspace, path)

    @abstractmethod
    def commit(
        self, edit_result: EditResult, patches: Patches, *, permitted: bool | None = None
    ) -> HandlerResult:
        """Makes one undo entry of `patches`, under the label of `edit_result`.

        A `permitted` result may be an empty scene, because the caller asked for just that.
        """


class LiveRoute(Route):
    """Edits an open document in memory. The file is saved afterwards, if the call saves."""

    def __init__(self, command: Command, document: Document, saves: SaveQueue) -> None:
        super().__init__(command, document)
        self.saves = saves
        command.route = "live"

    @property
    def timeline(self) -> Timeline:
        named = self.command.params.scenePath is not None
        return self.workspace.session.timeline(self.document if named else None)

    async def relay(self, request: Request) -> EditResult | None:
        return await self.workspace.relay.perform(self.document, request)

    async def relay_change(self, patch: Patch) -> Json:
        """Lets a renderer hear of what is about to be committed, and add to the reply."""
        return await self.workspace.relay.relay_change(self.request(), self.document, patch)

    def commit(
        self,
        edit_result: EditResult,
        patches: Patches,
        *,
        permitted: bool | None = None,
        unsaveable: Collection[Document] = (),
        accepted: AcceptedProposal | None = None,
    ) -> HandlerResult:
        command, session = self.command, self.workspace.session
        to_save = [document for document in patches if document not in unsaveable]
        for document, patch in patches.items():
            self._check(document, patch, permitted, saving=document in to_save)
        self._warn_of_missing_prefabs(patches)
        takes_along = self._takes_along(to_save) and not permitted
        changed = [document for document, patch in patches.items() if patch]
        self._open(changed)
        origin = command.origin(edit_result.label, edit_result.gesture)
        origin = structs.replace(origin, accepted=accepted) if accepted else origin
        command.warnings += session.commit(patches, origin, edit_result.event, edit_result.payload)
        for document in patches if permitted else ():
            document.permit_empty()
        if changed:
            edit_result.fields["entry"] = changed[0].history.undo[-1].id
        return HandlerResult(
            edit_result.fields, to_save, takes_along=takes_along, changed=bool(changed)
        )

    def check_step(self, plan: UndoPlan) -> None:
        """Refuses an undo or a redo for the reasons that would refuse an edit."""
        for document, patch in plan.patches.items():
            self._check(document, patch, plan.entries[document].may_be_empty, saving=True)
        self._warn_of_missing_prefabs(plan.patches)

    def commit_step(self, plan: UndoPlan, origin: Origin, fields: Json) -> HandlerResult:
        """Carries out a planned undo or redo."""
        documents = list(plan.patches)
        result = HandlerResult(
            fields, documents, takes_along=self._takes_along(documents), changed=True
        )
        self._open(documents)
        plan.reorder()
        if proposal := take_step(self.workspace.session, plan.patches, plan.redo, origin, "live"):
            fields["proposedAgain"] = proposal.name
        return result

    def _open(self, documents: list[Document]) -> None:
        """Opens the documents that an edit changes. There is one untitled scene at a time."""
        session = self.workspace.session
        for document in documents:
            if document.is_absent:
                self.command.warnings += make_way(self.workspace, document)
            if document.open and document.id in session.documents:
                continue
            if unused := None if document.path else session.live_at(None):
                if unused is session.active:
                    replace_active(self.workspace, document)
                session.close(unused, self.command.origin("Close"))
            session.add(document)

    def _warn_of_missing_prefabs(self, patches: Patches) -> None:
        library = self.library
        for document, patch in patches.items():
            if document.kind == "prefab" and document.is_blank and patch.header:
                library = library.with_prefab(Prefab(document.name, patch.header))
        for document, patch in patches.items():
            self.command.warnings += missing_prefab_warnings(document.scene, patch, library)

    def _takes_along(self, documents: list[Document]) -> bool:
        """Whether saving these documents would also write edits that were unsaved before."""
        return any(d.unsaved and not d.is_asset and d not in self.saves for d in documents)

    def _check(
        self, document: Document, patch: Patch, permitted: bool | None, saving: bool
    ) -> None:
        """Refuses a patch that can't be committed, or whose save would wipe the scene.

        It runs before anything is committed, so a refusal leaves no trace.
        """
        if not patch:
            return
        command, session, relay = self.command, self.workspace.session, self.workspace.relay
        if session.liveness != "all" and not session.is_live(document):
            raise not_open(document.path)
        untitled = None if document.path or document.open else session.live_at(None)
        if untitled and (self.workspace.is_unsaved(untitled) or relay.has_loaded(untitled)):
            raise Refusal(
                "already_exists",
                "This is for an untitled scene that was closed, and another one is in use now. "
                "Close that, or save it under a path.",
            )
        relay.check_change(document, patch)
        wipes, queued = document.wipes, document in self.saves
        if not wipes.would_wipe(document, patch, permitted=permitted, being_saved=queued):
            return
        # A wipe that is someone else's unsaved work stays out of an automatic save.
        work = command.work_to_save(None)
        on_file = Patch(document.unsaved.entities | patch.entities)
        not_its_doing = (
            work and not holds_only(document, [work]) and not wipes.would_wipe(document, on_file)
        )
        if saving and command.saves and not not_its_doing:
            relay.resend_scene(document)
            raise wipe_refusal(document.path)
        command.warnings.append(
            coded(
                "scene_emptied",
                f"This leaves {document.path} wiped, which save-all will refuse. {ADVICE}",
                path=document.path,
            )
        )


class ProposalRoute(Route):
    """Edits a proposal. The document and its file stay as they are."""

    proposal: Proposal

    def __init__(self, command: Command, document: Document, proposal: Proposal) -> None:
        super().__init__(command, document)
        self.proposal = proposal
        command.route = "live"
        if command.params.save:
            command.warnings.append("A proposal is never saved. accept-proposal applies it.")

    def commit(
        self, edit_result: EditResult, patches: Patches, *, permitted: bool | None = None
    ) -> HandlerResult:
        if patches := {document: patch for document, patch in patches.items() if patch}:
            for document in patches:
                add_to_session(self.workspace, document)
            first = next(iter(patches))
            origin = self.command.origin(edit_result.label, edit_result.gesture)
            summary = summary_of(first, self.scene_of(first), patches[first])
            dropped = self.proposal.edit(self.workspace.session.tick(), patches, origin, summary)
            self.command.warnings += dropped_warning(dropped)
        return HandlerResult(edit_result.fields)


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
