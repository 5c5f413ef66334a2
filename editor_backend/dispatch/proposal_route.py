"""The route of an edit in a proposal."""

from editor_backend.dispatch.command import Command, HandlerResult
from editor_backend.dispatch.routes import Patches, Route
from editor_backend.scene.editing.result import EditResult
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import dropped_warning, summary_of
from editor_backend.workspace.loading import add_to_session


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
