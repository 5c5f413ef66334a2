"""Picks the callers' own edits out of a document's unsaved work, for an automatic save."""

from collections.abc import Sequence
from typing import NamedTuple

from editor_backend.scene.library import Library
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.validation import new_faults
from editor_backend.scene.view import View
from editor_backend.session.document import Document
from editor_backend.session.picking import Change, Picked, pick
from editor_backend.session.unsaved import keys_of


class OwnWork(NamedTuple):
    """A caller, and the entry that its call made, undid or redid."""

    author: str
    entry: int | None


class OwnPart(NamedTuple):
    """The part of the unsaved work that a save will write.

    `patch` changes the file. `left_out` says why some callers' work can't go in by itself.
    """

    patch: Patch
    left_out: dict[OwnWork, str]


def holds_only(document: Document, works: Sequence[OwnWork]) -> bool:
    """Whether all of the document's unsaved work is by these callers."""
    authors = {work.author for work in works}
    return all(document.work.is_by(key, authors) for key in keys_of(document.unsaved))


def own_part(document: Document, works: Sequence[OwnWork], library: Library) -> OwnPart:
    """Picks these callers' edits out of the unsaved work, if they can be saved by themselves."""
    stored = document.scene.layered()
    stored.apply(document.reverting())
    file, left_out = stored.layered(), {}
    with file.transaction() as inverse:
        for work in works:
            # The caller's earlier unsaved edits go along, unless one of those can't.
            for with_earlier in (True, False):
                picked = pick(file, _change_by(document, work, with_earlier), guard_references=True)
                if not (reason := _rests_on_others(document, file, picked, library)):
                    file.apply(picked.patch)
                    break
            else:
                left_out[work] = reason
    return OwnPart(file.changes_since(inverse), left_out)


def _change_by(document: Document, work: OwnWork, with_earlier: bool) -> Change:
    """A caller's change: what its entry did, and the unsaved keys that only it has edited.

    Without `with_earlier`, only the keys of that entry count.
    """
    base, wanted = Patch(), Patch()
    if entry := next((e for e in document.history.entries() if e.id == work.entry), None):
        base, wanted = document.sides(entry)
        if any(entry is undone for undone in document.history.redo):
            base, wanted = wanted, base
    unsaved, of_entry = document.unsaved, set(keys_of(wanted))
    for key in keys_of(unsaved):
        if not (document.work.is_by(key, [work.author]) and (with_earlier or key in of_entry)):
            continue
        if key == HEADER:
            base.header = unsaved.header
            wanted.header = document.scene.header
        else:
            base.entities[key] = unsaved.entities[key]
            wanted.entities[key] = document.scene.entities.get(key)
    return Change(base, wanted)


def _rests_on_others(document: Document, file: Scene, picked: Picked, library: Library) -> str:
    """Why the picked edits wouldn't be right in the file without the rest. Empty if they are."""
    live, result = document.scene, picked.layer
    if picked.conflicts:
        key = picked.conflicts[0].key
        entity = live.entities.get(key) or file.entities.get(key)
        return f"its change of {entity.title if entity else 'the document'} depends on that"
    for entity in filter(None, picked.patch.entities.values()):
        for guid in entity.mentions:
            if (target := live.linked(guid)) and not result.linked(guid):
                return f"{entity.title} refers to {target.title}, which is unsaved"
    if picked.patch and document.made_in_proposal and "id" not in result.header:
        return "without that there would be no such file" if result.header else ""
    if document.is_asset:
        return ""
    if (
        document.wipes.content_level(result) < document.wipes.content_level(file)
        and not document.may_be_empty
    ):
        return "without that the file would be left with no content"
    before = View(file, library)
    if faults := list(new_faults(before, View(result, library), picked.patch, ())):
        known = set(new_faults(before, View(live, library), picked.patch, ()))
        if fault := next((fault for fault in faults if fault not in known), None):
            return f"without that the file would have a fault: {fault.rstrip('.')}"
    return ""
