"""The prefabs and assets that a proposal makes, up to the save that writes their files.

Such a document starts blank, which stands for no file, and the proposal holds all of its content.
So accepting it is an ordinary edit, and undoing that makes it blank again. A save then writes the
file, or moves it to the trash.
"""

import os

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.formats.no_file import NoFile
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.steps import Origin
from editor_backend.store.catalog import Listing
from editor_backend.store.paths import ProjectPath, free_path
from editor_backend.workspace.workspace import Workspace


def _is_taken(workspace: Workspace, key: str, by_other_than: Document | None = None) -> bool:
    holders = (d for d in workspace.session.all_at(key) if d.dirty or not d.missing)
    on_disk = os.path.lexists(workspace.disk.project.file_of(key))
    return on_disk or any(holder is not by_other_than for holder in holders)


def blank_document(workspace: Workspace, proposal: Proposal, path: ProjectPath) -> Document:
    """The document of a file that a proposal is to make. It joins the session once it is edited."""
    if proposal.new_file(path.key) or _is_taken(workspace, path.key):
        raise Refusal("already_exists", f"{path.key} exists. Choose another path.")
    document = workspace.session.new_document(path.key, NoFile(path.kind or ""))
    document.made_in_proposal = True
    return document


def make_way(workspace: Workspace, document: Document) -> list[str]:
    """Gives an unwritten document another name if its path has been taken. Returns a warning.

    Other files know it by its GUID, so nothing else has to change.
    """
    wanted = document.name
    path = free_path(wanted, document.kind, lambda key: _is_taken(workspace, key, document))
    if path == wanted:
        return []
    workspace.session.move(document, path)
    return [f"Another file has taken {wanted}, so the new {document.kind} is {path}."]


def unwritten_files(workspace: Workspace, proposal: Proposal | None) -> dict[Document, Json]:
    """The documents that the catalog can't know of, with their headers."""
    documents = workspace.session.documents.values()
    accepted = {d: d.scene.header for d in documents if d.is_unwritten and not d.is_blank}
    return accepted | (proposal.new_files() if proposal else {})


def listings(workspace: Workspace, proposal: Proposal | None) -> dict[str, Listing]:
    """The catalog as it will be after a save, and with the proposal's files."""
    files = dict(workspace.disk.catalog.files)
    for document in workspace.session.documents.values():
        if document.is_blank and document.dirty:
            files.pop(document.name, None)
    for document, header in unwritten_files(workspace, proposal).items():
        name = str(header.get("name") or workspace.disk.project.resolve(document.name).stem)
        files[document.name] = Listing(document.kind, header["id"], name, None)
    return files


def find_unwritten(
    workspace: Workspace, proposal: Proposal | None, guid_or_path: str
) -> Document | None:
    if not (headers := unwritten_files(workspace, proposal)):
        return None
    is_path = guid_or_path.lower().endswith(".json")
    key = workspace.disk.project.resolve(guid_or_path).key if is_path else None
    found = (
        d
        for d, header in reversed(headers.items())
        if d.path == key or header["id"] == guid_or_path
    )
    return next(found, None)


async def has_file_to_merge(workspace: Workspace, document: Document) -> bool:
    """Looks at the path of a document whose file is yet to be written, or yet to be removed."""
    session, disk = workspace.session, workspace.disk
    if disk.signature_of(document.name) is None:
        if document.is_blank:
            document.mark_saved(document.rendered())
    elif document.is_blank:
        if not await disk.holds(document.name, document.file):
            # Another program has changed the file, so it stays.
            origin = Origin.from_disk()
            session.commit({document: document.reverting()}, origin, "!disk", {})
        return True
    else:
        await disk.catalog.refresh([document.name])
        if document.name in disk.catalog.with_guid(document.scene.header.get("id")):
            document.mark_saved(document.rendered())  # a crash kept this save out of the log
            return True
        for warning in make_way(workspace, document):
            origin = Origin.from_disk(warning)
            session.journal.note("!disk", origin, {}, route="live", path=document.path)
    document.disk_signature = None
    return False
