"""The building laws for a change that was made at an earlier revision of a document."""

from editor_backend.scene.editing.merge_laws import BuildingLaws
from editor_backend.scene.library import Library
from editor_backend.session.document import Document


def laws_since(
    document: Document, revision: int, library: Library | None = None, *, insists: bool = True
) -> BuildingLaws:
    """The building laws for merging a change that was made at `revision`.

    They are told which entities history has changed since, which the change's author didn't see.
    """
    if not revision:
        return BuildingLaws(library, insists=insists)
    if document.revision <= revision:
        return BuildingLaws(library, None, insists)
    later = [entry for entry in document.history.entries() if entry.stamp > revision]
    keys = set[int]()

    def is_unseen(key: int) -> bool:
        if not keys:
            keys.update(row[0] for entry in later for row in entry.other_side.rows)
        return key in keys or not later

    return BuildingLaws(library, is_unseen, insists)
