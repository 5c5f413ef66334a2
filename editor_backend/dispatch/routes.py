"""Where an edit lands: in an open document, in a proposal, or straight in a file.

Each has a subclass of `Route`, in a file of its own. A handler is written once, against `Route`.
It must not await after `commit`, so that the change and the call's stored reply reach the log
together.
"""

import asyncio
from abc import ABC, abstractmethod

from editor_backend.contract.base import Json
from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.editing.transaction import Edit, transact
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.timeline import Timeline
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.opening import held_document
from editor_backend.workspace.relay import Request
from editor_backend.workspace.subjects import Subject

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
