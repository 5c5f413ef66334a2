"""Where an edit lands: in an open document, in a proposal, or straight in a file.

A handler is written once, against `Route`. It must not await after `commit`, so that the change
and the call's receipt reach the log together.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace

from editor_backend.commands.command import Command, Done, ReceiptWitness
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.renderers.port import Request, perform_here
from editor_backend.scene.actions import Performed
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.faults import missing_prefab_warnings
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import dropped_warning, summary_of
from editor_backend.session.timeline import Placed, Timeline
from editor_backend.session.wipes import ADVICE, wipe_refusal
from editor_backend.store.atomic import FileChanged
from editor_backend.store.closed_files import Loaded
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.opening import held_document
from editor_backend.workspace.saving import SaveQueue, Stored, keeps_changing, write
from editor_backend.workspace.subjects import Subject, not_open

Patches = dict[Document, Patch]
# Gives the parameters that replace some of the caller's, such as a GUID for a path.
LookUp = Callable[[], Awaitable[Json]]


class Route(ABC):
    proposal: Proposal | None = None

    def __init__(self, command: Command, document: Document) -> None:
        self.command, self.document, self.workspace = command, document, command.workspace

    @property
    def subject(self) -> Subject:
        return Subject(self.workspace, self.document, self.proposal)

    def scene_of(self, document: Document) -> Scene:
        return Subject(self.workspace, document, self.proposal).scene

    @property
    def scene(self) -> Scene:
        return self.subject.scene

    @property
    def library(self) -> Library:
        return self.subject.library

    def request(self, action: str | None = None, look_up: LookUp | None = None) -> Request:
        command = self.command

        async def prepare() -> tuple[Json, Library]:
            return command.body | (await look_up() if look_up else {}), self.library

        action = action or command.call.name
        return Request(action, command.body, prepare, self._late, command.saves, command.arrived)

    def _late(self, document: Document, performed: Performed) -> None:
        raise AssertionError("only a renderer is ever late")

    async def perform_here(self, request: Request) -> Performed:
        """Works out an edit in this process, and changes nothing."""
        return await perform_here(self.document, lambda: self.scene, request)

    async def perform(self, request: Request) -> Performed:
        """Has the edit performed wherever this route's edits are. Commit the result."""
        return await self.perform_here(request)

    async def offer(self, request: Request) -> Performed | None:
        """The result, if a renderer with a world of its own has performed the call."""
        return None

    async def announce(self, patch: Patch) -> Json:
        """Lets such a renderer hear of what is about to be committed, and add to the reply."""
        return {}

    def writing(self) -> AbstractAsyncContextManager[object]:
        """Hold this to write any other file."""
        return self.workspace.file_lock

    async def other_document(self, path: ProjectPath) -> Document:
        """A second document that the same entry is to change."""
        async with self.writing():
            return await held_document(self.workspace, path)

    @abstractmethod
    def commit(self, performed: Performed, patches: Patches | None = None) -> Done:
        """Makes one undo entry of `patches`, by default the document's `performed.patch`."""


class HistoryRoute(Route):
    """A route that can undo."""

    @property
    @abstractmethod
    def timeline(self) -> Timeline: ...

    @abstractmethod
    def step(self, top: Placed, redo: bool, fields: Json, reported: Patch | None = None) -> Done:
        """Undoes or redoes the timeline's next entry."""

    @property
    def revisions(self) -> list[int]:
        """Those that `expectedRevision` may name. The first is the one that replies give."""
        named = [self.document.revision] * (self.command.params.scenePath is not None)
        return [self.subject.revision or self.document.revision, *([] if self.proposal else named)]

    def describe(self) -> None:
        """Says in the reply which scene the call was on, as that now stands."""
        command, active = self.command, self.workspace.session.active
        scene = active if self.document.is_asset else self.document
        command.scene_path, command.revision = scene.path if scene else None, self.revisions[0]


class LiveRoute(HistoryRoute):
    def __init__(self, command: Command, document: Document, saves: SaveQueue) -> None:
        super().__init__(command, document)
        self.saves, self._port = saves, self.workspace.seat.port
        self._renderer_knows = False
        command.route = "live"

    async def perform(self, request: Request) -> Performed:
        self._renderer_knows = True
        return await self._port.perform(self.document, request)

    async def offer(self, request: Request) -> Performed | None:
        performed = await self._port.offer(self.document, request)
        self._renderer_knows |= performed is not None
        return performed

    async def announce(self, patch: Patch) -> Json:
        self._renderer_knows = True
        return await self._port.announce(self.request(), self.document, patch)

    def _late(self, document: Document, performed: Performed) -> None:
        command, session = self.command, self.workspace.session
        if document.is_asset:
            session.add(document)
        session.commit({document: performed.patch}, command.origin(performed.label), "!edit", {})
        if command.ticket:
            self.describe()
            to_save = [document.name] * (command.saves and command.call.scope != "session")
            command.ticket.record(
                command.reply(performed.fields), to_save, session.journal.last_seq
            )

    def commit(
        self,
        performed: Performed,
        patches: Patches | None = None,
        *,
        permitted: bool | None = None,
        unsaveable: Collection[Document] = (),
    ) -> Done:
        """A `permitted` result may be empty, because the caller asked for it by name."""
        command, session = self.command, self.workspace.session
        patches = {self.document: performed.patch} if patches is None else patches
        to_save = [document for document in patches if document not in unsaveable]
        for document, patch in patches.items():
            self._check_reachable(document, patch)
            self._guard(document, patch, permitted, saving=document in to_save)
        takes_along = self._takes_along(to_save) and not permitted
        for document, patch in patches.items():
            if patch and not document.open:
                session.add(document)
        origin = command.origin(performed.label, performed.gesture)
        command.warnings += session.commit(patches, origin, performed.event, performed.payload)
        for document in patches if permitted else ():
            document.permit_empty()
        changed = [document for document, patch in patches.items() if patch]
        if changed and changed[0].history.undo:
            performed.fields["entry"] = changed[0].history.undo[-1].id
        return Done(performed.fields, to_save, takes_along=takes_along, changed=bool(changed))

    @property
    def timeline(self) -> Timeline:
        named = self.command.params.scenePath is not None
        return self.workspace.session.timeline(self.document if named else None)

    def step(self, top: Placed, redo: bool, fields: Json, reported: Patch | None = None) -> Done:
        command, session = self.command, self.workspace.session
        assert isinstance(top.owner, Document)
        documents = session.halves(top.entry, top.owner, redo)
        if len(documents) < len(top.entry.spans):
            command.warnings.append(
                "Its part in a document that was closed or replaced since stays as it is."
            )
        patches = {d: d.next_step(redo) if reported is None else reported for d in documents}
        for document, patch in patches.items():
            self._guard(document, patch, document.history.stack(redo)[-1].may_be_empty, saving=True)
        done = Done(fields, documents, takes_along=self._takes_along(documents), changed=True)
        origin = command.origin(f"{'Redo' if redo else 'Undo'} {top.entry.origin.label}")
        session.step(patches, redo, origin, reported=reported is not None)
        return done

    def _takes_along(self, documents: list[Document]) -> bool:
        return any(d.unsaved and not d.is_asset and d not in self.saves for d in documents)

    def _check_reachable(self, document: Document, patch: Patch) -> None:
        session = self.workspace.session
        if patch and session.capacity != "many" and not session.is_live(document):
            raise not_open(document.path)
        if patch and not (document.path or document.open) and session.live_at(None):
            raise Refusal(
                "already_exists",
                "This is for an untitled scene that was closed, and another one is open now. "
                "Close that, or save it under a path.",
            )
        if patch and self.workspace.has_unreported(document) and not self._renderer_knows:
            raise Refusal(
                "unsaved_changes",
                "The renderer holds edits that it never reported, and this would replace them. "
                "Use save-all or revert-scene first.",
            )

    def _guard(
        self, document: Document, patch: Patch, permitted: bool | None, saving: bool
    ) -> None:
        """Runs before the edit is taken over, so a refusal leaves no trace."""
        queued = document in self.saves
        self.command.warnings += missing_prefab_warnings(document.scene, patch, self.library)
        if patch and document.wipes.wipes(document, patch, permitted=permitted, being_saved=queued):
            if saving and self.command.saves:
                self._port.take_back(document, patch)
                raise wipe_refusal(document.path)
            warning = f"This leaves {document.path} wiped, which save-all will refuse. {ADVICE}"
            self.command.warnings.append(warning)


class ProposalRoute(HistoryRoute):
    proposal: Proposal

    def __init__(self, command: Command, document: Document, proposal: Proposal) -> None:
        super().__init__(command, document)
        self.proposal, command.route = proposal, "live"
        if command.params.save:
            command.warnings.append("A proposal is never saved. accept-proposal applies it.")

    def commit(self, performed: Performed, patches: Patches | None = None) -> Done:
        patches = {self.document: performed.patch} if patches is None else patches
        if patches := {document: patch for document, patch in patches.items() if patch}:
            first, origin = (
                next(iter(patches)),
                self.command.origin(performed.label, performed.gesture),
            )
            summary = summary_of(first, self.scene_of(first), patches[first])
            dropped = self.proposal.edit(self.workspace.session.tick(), patches, origin, summary)
            self.command.warnings += dropped_warning(dropped)
        return Done(performed.fields)

    @property
    def timeline(self) -> Timeline:
        return Timeline([self.proposal])

    def step(self, top: Placed, redo: bool, fields: Json, reported: Patch | None = None) -> Done:
        self.proposal.step(self.workspace.session.tick(), redo)
        return Done(fields)


class FileRoute(Route):
    """Its documents live for one call, as layers over the files' cached content.

    It runs under the file lock. `store` then writes what was committed.
    """

    def __init__(self, command: Command, path: ProjectPath, loaded: Loaded) -> None:
        self._loaded: dict[Document, Loaded] = {}
        self._committed: Performed | None = None
        super().__init__(command, self._document(command, path, loaded))
        command.route, command.revision = "file", None
        command.scene_path = None if self.document.is_asset else path.key

    def _document(self, command: Command, path: ProjectPath, loaded: Loaded) -> Document:
        wipes = command.workspace.session.wipes
        document = Document(0, path.key, loaded.file, wipes, loaded.scene.layered())
        self._loaded[document] = loaded
        return document

    def writing(self) -> AbstractAsyncContextManager[object]:
        return nullcontext()

    async def other_document(self, path: ProjectPath) -> Document:
        if self.workspace.session.live_at(path.key):
            raise not_open(self.document.path)
        return self._document(self.command, path, await self.workspace.disk.closed.get(path))

    def commit(self, performed: Performed, patches: Patches | None = None) -> Done:
        patches = {self.document: performed.patch} if patches is None else patches
        for document, patch in patches.items():
            if document.wipes.wipes(document, patch):
                raise wipe_refusal(document.path)
            document.reset(0, patch)
        self._committed = performed
        # The subject goes last, so that a failure half way loses nothing that it handed over.
        return Done(performed.fields, sorted(patches, key=lambda d: d is self.document))

    def commit_emptying(self, performed: Performed) -> Done:
        self.document.reset(0, performed.patch)
        self._committed = performed
        return Done(performed.fields, [self.document])

    async def store(self, done: Done) -> Done:
        """Raises `FileChanged` if a file isn't what the edit was worked out on."""
        stored, written = done.stored, list[str]()
        for document in done.to_save:
            try:
                stored = await self._store(document, done.fields)
            except (Refusal, FileChanged) as error:
                if not written:
                    raise
                refusal = error if isinstance(error, Refusal) else keeps_changing(document.path)
                raise refusal.after(f"Only {', '.join(written)} was written.", {}) from None
            written += [document.name] * bool(stored.version)
        return Done(done.fields, stored=stored)

    async def _store(self, document: Document, fields: Json) -> Stored:
        command, disk, loaded = self.command, self.workspace.disk, self._loaded[document]
        path, patch = disk.project.resolve(document.name), document.edits()
        if not patch:
            await disk.closed.confirm(path, loaded)
            return Stored()
        trash = None
        if document.is_asset and command.call.effect.kind == "destructive":
            trash = await disk.writer.keep_in_trash(path, loaded.file.text())
        witness = ReceiptWitness(command, fields) if document is self.document else None
        stored = await write(self.workspace, document, witness=witness)
        loaded.follow(patch, document.file, document.seen)
        made = self._committed or Performed()
        event, payload = (made.event, made.payload) if made.event == "!clear" else ("!write", {})
        command.note_write(path.key, made.label, event, **payload)
        if document.kind != "scene":
            await disk.catalog.refresh([path.key], foreign=False)
        return replace(stored, trash=trash)
