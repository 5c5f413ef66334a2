"""Says in rows what a patch changes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import ABSENT, Pointer, differences, dig, or_null
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.merging.conflicts import TRAIT_DEPTHS, trait_and_field
from editor_backend.scene.model import Patch

SECTIONS = ("added", "removed", "changed", "assets")

Row = tuple[str, Json]


def diff_rows(before: Patch, after: Patch) -> Iterator[Row]:
    """`before` holds what each key of `after` was. Each row comes with its section."""
    if before.header is not None and after.header is not None:
        yield from _changes({"id": None, "guid": None, "name": None}, before.header, after.header)
    for key in sorted(after.entities):
        old, new = before.entities[key], after.entities[key]
        if old and new:
            yield from _changes(new.named(), old.data, new.data)
        elif entity := old or new:
            yield "added" if new else "removed", entity.named() | {"traits": entity.trait_names}


def _changes(subject: Json, old: Json, new: Json) -> Iterator[Row]:
    found = list(differences(old, new))
    renamed = any(pointer[-2:] == (ATTRIBUTES, "name") for pointer, _, _ in found)
    for pointer, was, now in found:
        if pointer != ("name",) or not renamed:
            yield from _leaves(subject, pointer, was, now)


def _leaves(subject: Json, pointer: Pointer, was: Any, now: Any) -> Iterator[Row]:
    """A trait that comes or goes whole, as an instance's first override does, reads by field."""
    whole = now if was is ABSENT else was if now is ABSENT else None
    place = trait_and_field(pointer)
    if type(whole) is dict and whole and pointer[0] in TRAIT_DEPTHS and place["field"] is None:
        for name in whole:
            yield from _leaves(subject, (*pointer, name), dig(was, (name,)), dig(now, (name,)))
    else:
        yield "changed", subject | place | {"before": or_null(was), "after": or_null(now)}


def diff_page(rows: list[Row], start: int = 0, limit: int | None = None) -> Json:
    page = rows[start:] if limit is None else rows[start : start + limit]
    diff: Json = {name: [row for section, row in page if section == name] for name in SECTIONS}
    diff["counts"] = dict.fromkeys(SECTIONS, 0) | Counter(section for section, _ in rows)
    return diff
