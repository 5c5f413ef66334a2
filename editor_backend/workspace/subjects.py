"""The document that a read means: an open one, a file, or either with a proposal on top."""

from dataclasses import dataclass

from editor_backend.errors import Refusal
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.store.paths import SCENE_KINDS, ProjectPath
from editor_backend.workspace.disk_sync import documents_to_sync, looks_changed, merge_all_from_disk
from editor_backend.workspace.scene_choice import scene_for_file_route
from editor_backend.workspace.workspace import Workspace


@dataclass(frozen=True)
class Subject:
    """The document that a call is about, seen through the call's proposal if it has one.

    Edits may run during an await, so ask it for `scene` and `library` again after each.
    """

    workspace: Workspace
    document: Document
    proposal: Proposal | None = None

    @property
    def live(self) -> bool:
        return self.workspace.session.is_live(self.document) and self.is_held

    @property
    def is_held(self) -> bool:
        """Whether the document is part of the session, and not just read from its file."""
        return self.document.id in self.workspace.session.documents

    @property
    def scene(self) -> Scene:
        return self.proposal.scene_of(self.document) if self.proposal else self.document.scene

    @property
    def library(self) -> Library:
        return self.workspace.libraries.contents(self.proposal).library

    @property
    def revision(self) -> int | None:
        """The revision that replies give. None for a file that isn't open."""
        own = self.workspace.session.revision_of(self.document)
        return max(own, self.proposal.revision) if self.proposal else own if self.live else None


def not_open(path: str | None) -> Refusal:
    what = f"{path} is not open" if path else "No untitled scene is open"
    return Refusal("not_open", f"{what}, and this needs a live world. Use open-document first.")


async def sync_if_stale(workspace: Workspace) -> None:
    """Merges outside changes before a read, without waiting for the watcher to notice them.

    It waits for a merge that is under way. If a call holds the edit lock, it does nothing.
    """
    workspace.recovery_log.locate()
    async with workspace.merge_lock:
        pass  # that merge may have read a file before its latest change, so the next counts too
    async with workspace.merge_lock:
        if workspace.edit_lock.locked():
            return
    if changed := [
        d for d in documents_to_sync(workspace.session) if looks_changed(workspace.disk, d)
    ]:
        async with workspace.turn(beside_renderer=True):
            await merge_all_from_disk(workspace, changed)


async def subject_at(
    workspace: Workspace, path: ProjectPath, proposal: Proposal | None = None
) -> Subject:
    """The live or proposed document at a path, or else the file as it is stored."""
    session = workspace.session
    document = (proposal and proposal.new_file(path.key)) or session.find(path.key)
    proposed_on = proposal and document and document.id in proposal.overlays
    if not (document and (session.is_live(document) or proposed_on)):
        document = session.stored_at(path.key)
        if document and (document.missing or document.disk_error):
            document = None
    if document is None:
        loaded = await workspace.disk.closed.get(path)
        document = Document(0, path.key, loaded.file, session.wipes, loaded.scene)
    return Subject(workspace, document, proposal)


async def find_subject(
    workspace: Workspace,
    spelling: str | None,
    proposal_name: str | None = None,
    kinds: tuple[str, ...] = SCENE_KINDS,
) -> Subject:
    """Finds the document that a read names.

    With no path it is the proposal's document or the active one. The path "" is the untitled scene.
    """
    await sync_if_stale(workspace)
    session = workspace.session
    proposal = None if proposal_name is None else session.proposal(proposal_name)
    if spelling:
        return await subject_at(
            workspace, workspace.disk.project.resolve(spelling, *kinds), proposal
        )
    document = proposal.subject if proposal else session.active
    if (
        spelling == ""
        and (document is None or document.path)
        and not (document := session.live_at(None))
    ):
        raise not_open(None)
    if document:
        return Subject(workspace, document, proposal)
    return await subject_at(workspace, await scene_for_file_route(workspace))
