"""The new files that a change can't be taken without."""

from collections.abc import Iterable, Mapping

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import encode
from editor_backend.scene.entity import Entity
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.session.document import Document
from editor_backend.session.picking import Change

# None stands for all of a document's keys.
Chosen = Mapping[Document, set[int] | None]


def names_file(header: Json | None, entities: Iterable[Entity | None], guid: object) -> bool:
    """Whether this content has the GUID. It looks at the text, as strings of JSON may quote one."""
    spelling = encode(guid)[1:-1]
    return spelling in encode(header) or any(spelling in e.text for e in entities if e)


def new_files_in(changes: Mapping[Document, Change]) -> dict[Document, object]:
    """The documents that these changes bring into the project, with their GUIDs."""
    headers = {d: change.wanted.header for d, change in changes.items() if d.is_blank}
    return {
        document: header["id"] for document, header in headers.items() if header and "id" in header
    }


def with_new_files(changes: Mapping[Document, Change], chosen: Chosen) -> Chosen:
    """Adds the new files that the chosen changes use. Each is taken whole."""
    left = new_files_in(changes)
    taken = {document: None if document in left else keys for document, keys in chosen.items()}
    queue = list(taken)
    for document in queue:
        wanted, keys = changes[document].wanted, taken[document]
        header = wanted.header if keys is None or HEADER in keys else None
        entities = [e for key, e in wanted.entities.items() if keys is None or key in keys]
        for file, guid in left.items():
            if file not in taken and names_file(header, entities, guid):
                taken[file] = None
                queue.append(file)
    return taken
