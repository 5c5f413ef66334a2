"""Says in a few words what an edit did: "Moved Sofa, added 200 trees and 3 more"."""

from itertools import islice

from editor_backend.jsontext.values import differences
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.reading.diff import entity_rows
from editor_backend.scene.reading.words import (
    MANY,
    capitalised,
    many,
    name_of,
    stem_of,
    verbs_for,
)

_PHRASES = 2

_Pair = tuple[Entity | None, Entity | None]


def summarise(before: Patch, after: Patch, file_name: str) -> str:
    """`before` holds what each key of `after` was. However large, only two entities are decoded."""
    pairs = {key: (before.entities[key], new) for key, new in after.entities.items()}
    phrases: list[str] = []
    while pairs and len(phrases) < _PHRASES:
        first = next(iter(pairs))
        old, new = pairs[first]
        alike = [] if old and new else _alike(pairs, (old, new))
        if len(alike) >= MANY and (entity := old or new):
            phrases.append(f"{'added' if new else 'removed'} {many(len(alike), stem_of(entity))}")
        else:
            alike = [first]
            phrases.append(_phrase(old, new))
        for key in alike:
            del pairs[key]
    if not phrases and before.header is not None and after.header is not None:
        keys = dict.fromkeys(at[0] for at, _, _ in differences(before.header, after.header))
        listed = ", ".join(key[:40] for key in islice(keys, 3)) + ("…" if len(keys) > 3 else "")
        phrases = [f"changed {listed} of {file_name}"]
    return capitalised(", ".join(phrases) + (f" and {len(pairs):,} more" if pairs else ""))


def _alike(pairs: dict[int, _Pair], sample: _Pair) -> list[int]:
    """The entities that come or go as the sample does, and differ in name only by a number."""
    side = 0 if sample[0] else 1
    stem = (entity := sample[side]) and stem_of(entity)
    return [
        key
        for key, pair in pairs.items()
        if not pair[1 - side] and (entity := pair[side]) and stem_of(entity) == stem
    ]


def _phrase(old: Entity | None, new: Entity | None) -> str:
    if not (old and new):
        entity = old or new
        return f"{'added' if new else 'removed'} {name_of(entity) if entity else 'nothing'}"
    if old.name != new.name:
        return f"renamed {name_of(old)} to {name_of(new)}"
    if old.parent != new.parent:
        return f"reparented {name_of(new)}"
    verbs = verbs_for(row for _, row in entity_rows(old, new, None))
    if verbs == ["given another material"]:
        return f"gave {name_of(new)} another material"
    is_plain = len(verbs) == 1 or verbs == ["moved", "turned"]
    return f"{verbs[0] if is_plain else 'changed'} {name_of(new)}"
