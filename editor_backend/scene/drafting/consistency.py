"""Refuses a batch that leaves two fields of a trait at odds, such as a near beyond a far, or
that leaves a trait which the engine can't use.

One op may set `near` and the next one `far`, so this is judged when the batch ends.
"""

from editor_backend.errors import Refusal
from editor_backend.jsontext.values import as_object
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.reading.unusable import DECIDING_TRAITS, unusable_traits
from editor_backend.scene.schema.values import contradictions
from editor_backend.scene.view import Target, identity


class Consistency:
    """Lasts one batch."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        # By target and trait: the target, the last op on it, and the fields that were at odds.
        self._watched: dict[tuple[object, str], tuple[Target, int, set[str]]] = {}

    def watch(self, op_index: int, target: Target, trait: str, *, is_new: bool = False) -> None:
        """Call it before an op sets the trait, or after one has made the target."""
        schema = self._draft.library.traits.get(trait)
        if trait not in DECIDING_TRAITS and not (schema and schema.has_related_fields):
            return
        key = identity(target), trait
        if key in self._watched:
            known = self._watched[key][2]
        else:
            known = set() if is_new else set(self._faults(target, trait))
        self._watched[key] = target, op_index, known

    def check(self) -> None:
        """What was at odds before the batch blocks nothing."""
        draft = self._draft
        for (_, trait), (target, op_index, known) in self._watched.items():
            if not draft.exists(target):
                continue
            for rule, fault in self._faults(draft.current(target), trait).items():
                if rule not in known:
                    raise Refusal("invalid_op", f"{target.title}: " + fault + ".", opIndex=op_index)

    def _faults(self, target: Target, trait: str) -> dict[str, str]:
        traits, library = self._draft.traits(target), self._draft.library
        faults = unusable_traits(traits, library) if trait in DECIDING_TRAITS else {}
        if schema := library.traits.get(trait):
            faults |= contradictions(trait, schema.fields, as_object(traits.get(trait)))
        return faults
