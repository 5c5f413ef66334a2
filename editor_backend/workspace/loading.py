"""Makes a document from a file."""

from editor_backend.session.document import Document
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.renames import note_same_id_files
from editor_backend.workspace.workspace import Workspace


async def load_document(workspace: Workspace, path: ProjectPath) -> Document:
    """Makes a document from a file, without adding it to the session.

    The cache of closed files shares its content, so call `add_to_session` before changing it.
    """
    loaded = await workspace.disk.closed.get(path)
    document = workspace.session.new_document(path.key, loaded.file, loaded.scene)
    document.disk_signature = loaded.signature
    note_same_id_files(workspace.disk, document)
    return document


def add_to_session(workspace: Workspace, document: Document) -> Document:
    """Adds a document to the session, if it isn't there yet, without opening it."""
    if document.id not in workspace.session.documents:
        workspace.disk.closed.forget(document.name)
        workspace.session.add(document, opened=False)
    return document
