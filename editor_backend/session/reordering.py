"""Moves an undo entry past the ones after it, so that undo can take it back and keep those."""

from typing import NamedTuple

from msgspec.structs import replace

from editor_backend.scene.building_rules.fitted import fitted_if_applied
from editor_backend.scene.editing.merge_laws import BuildingLaws
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.document import Document
from editor_backend.session.packing import pack, unpack
from editor_backend.session.picking import Change, pick
from editor_backend.session.steps import DocumentEntry


class Reordered(NamedTuple):
    """A history in which one entry has moved to the top.

    `entries` replace as many at the end of the undo stack, and `patch` undoes the last of them.
    Where a later change is in the way it stays, and `kept` counts those places.
    """

    entries: list[DocumentEntry]
    patch: Patch
    kept: int


def moved_to_top(document: Document, entry: DocumentEntry) -> Reordered:
    """Works out the history in which the later entries came first. It changes nothing."""
    stack = document.history.undo
    moved = stack[next(at for at, other in enumerate(stack) if other is entry) :]
    # Two copies go back to before the entry. One then replays history with it, and one without.
    with_it, without = document.scene.layered(), document.scene.layered()
    forward = []
    for undone in reversed(moved):
        back = unpack(undone.other_side, with_it)
        without.apply(back)
        forward.append(with_it.apply(back))
    made = forward.pop()
    taking_back = Change(made, with_it.apply(made))
    taking_back.base.absorb(fitted_if_applied(with_it, taking_back.wanted))
    patch, kept, entries = taking_back.wanted, 0, []
    changed_since = set[int]()
    laws = BuildingLaws(is_unseen=changed_since.__contains__)
    for later in moved[1:]:
        touched = with_it.apply(forward.pop())
        changed_since.update(touched.entities)
        touched.absorb(patch)
        picked = pick(with_it, taking_back, guard_references=True, laws=laws)
        patch, kept = picked.patch, len(picked.conflicts)
        touched.absorb(patch)
        inverse = without.apply(_differing(without, picked.layer, touched))
        entries.append(_with_other_side(later, inverse, without))
    return Reordered([*entries, _with_other_side(entry, patch, document.scene)], patch, kept)


def _differing(scene: Scene, wanted: Scene, touched: Patch) -> Patch:
    """The patch from one scene to another, which differ at most in the keys of `touched`."""
    present = {key: scene.entities.get(key) for key in touched.entities}
    return wanted.changes_since(Patch(present, scene.header))


def _with_other_side(entry: DocumentEntry, patch: Patch, against: Scene) -> DocumentEntry:
    packed = pack(patch, against)
    return replace(entry, other_side=packed, size=packed.size)
