"""Says in rows what a patch changes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import (
    ABSENT,
    Pointer,
    differences,
    dig,
    or_null,
    read_pointer,
    spell_pointer,
)
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.library import Library
from editor_backend.scene.merging.conflicts import TRAIT_DEPTHS, trait_and_field
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.members import Expansion

SECTIONS = ("added", "removed", "changed", "assets")
_LISTED_VALUES = 200

Row = tuple[str, Json]


def diff_rows(before: Patch, after: Patch, library: Library | None = None) -> Iterator[Row]:
    """`before` holds what each key of `after` was. Each row comes with its section.

    With a library, a change to an instance's member names it.
    """
    yield from header_rows(before, after)
    for key in sorted(after.entities):
        yield from entity_rows(before.entities[key], after.entities[key], library)


def header_rows(before: Patch, after: Patch) -> Iterator[Row]:
    if before.header is not None and after.header is not None:
        yield from _changes({"id": None, "guid": None, "name": None}, before.header, after.header)


def entity_rows(old: Entity | None, new: Entity | None, library: Library | None) -> Iterator[Row]:
    if old and new and library and old.prefab and old.prefab == new.prefab:
        yield from _instance_changes(new.named(), *(Expansion(e.data, library) for e in (old, new)))
    elif old and new:
        yield from _changes(new.named(), old.data, new.data)
    elif entity := old or new:
        yield "added" if new else "removed", entity.named() | {"traits": entity.trait_names}


def asset_rows(path: str | None, kind: str, before: Json, after: Json) -> list[Row]:
    """One row for the whole asset, or none if it is the same."""
    values = [
        {"pointer": spell_pointer(pointer), "before": or_null(was), "after": or_null(now)}
        for pointer, was, now in differences(before, after)
    ]
    row: Json = {"path": path, "type": kind, "changed": len(values)}
    row |= {"pointers": [v["pointer"] for v in values[:20]], "changes": values[:_LISTED_VALUES]}
    return [("assets", row)] if values else []


def _instance_changes(subject: Json, old: Expansion, new: Expansion) -> Iterator[Row]:
    """The lists of removed members and of added children read as one row for each member."""
    places: dict[Pointer, str] = {}
    for member in (m for m in new.all[1:] if not m.via):
        at = member.address
        for place in (*at.places, ("members", at.key), ("removedTraits", at.local_id)):
            places[place] = new.spellings[member.path]
    told = {"removed": [*_removals(old, new)], "added": [*_additions(old, new)]}
    unspent = set(told)
    for section, row in _changes(subject, old.entry, new.entry):
        pointer = read_pointer(row["pointer"])
        listed = "added" if pointer[::2] == ("members", "own") else pointer[0]
        if rows := told.get(listed):
            yield from ((section, row | line) for line in rows if listed in unspent)
            unspent.discard(listed)
        elif name := places.get(pointer[:2]) or places.get(pointer[:3]):
            yield section, row | {"member": name}
        else:
            yield section, row


def _line(member: str, field: str | None, was: Any, now: Any, trait: str | None = None) -> Json:
    return {
        "member": member,
        "trait": trait,
        "field": field,
        "before": or_null(was),
        "after": or_null(now),
    }


def _removals(old: Expansion, new: Expansion) -> Iterator[Json]:
    for member in new.all:
        if (was := old.by_path.get(member.path)) and was.removed != member.removed:
            yield _line(new.spellings[member.path], "removed", was.removed, member.removed)


def _additions(old: Expansion, new: Expansion) -> Iterator[Json]:
    for path in dict.fromkeys(
        m.path for side in (old, new) for m in side.present.values() if m.via
    ):
        was, now = old.present.get(path), new.present.get(path)
        name = (new if now else old).spellings[path]
        if not (was and now):
            yield _line(name, "added", bool(was), bool(now))
            continue
        if was.parent != now.parent:
            yield _line(name, "parent", old.spellings[was.parent], new.spellings[now.parent])
        for (trait, *field), before, after in differences(was.traits, now.traits):
            yield _line(name, ".".join(field) or None, before, after, trait)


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
