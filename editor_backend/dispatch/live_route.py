"""The route of an edit in an open document."""

from collections.abc import Collection

from msgspec import structs

from editor_backend.contract.base import Json
from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.dispatch.routes import Patches, Route
from editor_backend.errors import Refusal, coded
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.library import Prefab
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.faults import missing_prefab_warnings
from editor_backend.session.accepted import take_step
from editor_backend.session.document import Document
from editor_backend.session.own_work import holds_only
from editor_backend.session.steps import AcceptedProposal, Origin
from editor_backend.session.timeline import Timeline
from editor_backend.session.undoing import UndoPlan
from editor_backend.session.wipes import ADVICE, wipe_refusal
from editor_backend.workspace.new_files import make_way
from editor_backend.workspace.opening import replace_active
from editor_backend.workspace.relay import Request
from editor_backend.workspace.save_queue import SaveQueue
from editor_backend.workspace.subjects import not_open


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
