"""Says each change as a person would: "Lantern 0, a lantern, added at (3, 0, 4)".

The command line, the page and the report all show these lines as they are.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

from editor_backend.contract.base import Json
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import SIDECAR
from editor_backend.scene.reading.comparison import Comparison, EntityChange
from editor_backend.scene.reading.diff import header_rows
from editor_backend.scene.reading.words import (
    MANY,
    capitalised,
    many,
    name_of,
    noun_for,
    one,
    stem_of,
    verbs_for,
    with_and,
)
from editor_backend.scene.view import View

# A wall or a room is placed by its own fields, so its Transform says nothing.
BUILDING_PARTS = ELEMENT_NAMES - {"Furnishing", "WallMount"}
_NOBODY: Json = {"id": None, "guid": None}


def lines_of(comparison: Comparison, limit: int | None = None) -> list[Json]:
    """A line for each of the first `limit` changed entities.

    Many like changes fold into one line, with those as its `items`. Its `count` counts them all.
    """
    lines: list[Json] = []
    if any(header_rows(comparison.base, comparison.wanted)):
        lines.append({"change": "changed", "text": "Settings changed"} | _NOBODY)
    sentences = [_Sentence(comparison, change) for change in comparison.entities]
    alike: dict[object, list[_Sentence]] = {}
    for sentence in sentences:
        alike.setdefault(sentence.likeness, []).append(sentence)
    folds: dict[object, Json] = {}
    for sentence in sentences[:limit]:
        if len(group := alike[sentence.likeness]) < MANY:
            lines.append(sentence.line())
            continue
        if sentence.likeness not in folds:
            lines.append(folds.setdefault(sentence.likeness, _fold(group)))
        folds[sentence.likeness]["items"].append(sentence.line())
    return lines


def line_through(path: str, view: View, entities: Sequence[Entity]) -> Json:
    """For entities that look different because a file that they use has changed."""
    line = {"change": "changed"} | _NOBODY
    if len(entities) < MANY:
        names = with_and([name_of(entity) for entity in entities] or ["Its base scene"])
        return line | {"text": f"{names} changed through {path}"}
    nouns = {noun_for(view, entity) for entity in entities}
    text = f"{many(len(entities), nouns.pop() if len(nouns) == 1 else '')} changed through {path}"
    items = [line | {"text": name_of(entity)} for entity in entities]
    return line | {"text": text, "count": len(items), "items": items}


class _Sentence:
    """About one entity. Only `line` is dear, so a large diff pays for the lines that it shows."""

    def __init__(self, comparison: Comparison, change: EntityChange) -> None:
        self._comparison, self._change = comparison, change
        self.section, self.entity = change.section, change.entity
        self.view = comparison.after if change.new else comparison.before
        self._noun = noun_for(self.view, self.entity)
        # Cones that are all called Tree are trees.
        self.kind = self._noun if self.entity.prefab else stem_of(self.entity) or self._noun
        self.verbs = self._verbs() if self.section == "changed" else [self.section]
        self.likeness = self.kind, *self.verbs

    def _verbs(self) -> list[str]:
        """What keeps its place in the world hasn't moved, whatever its Transform now says."""
        old, new, found = self._change
        rows = [row for _, row in found]
        if any(row["trait"] == "Transform" for row in rows):
            was, now = self._comparison.before.world(old), self._comparison.after.world(new)
            if all(math.isclose(a, b, abs_tol=1e-9) for a, b in zip(was, now, strict=True)):
                rows = [row for row in rows if row["trait"] != "Transform" or row.get("member")]
        if len({row.get("member") for row in rows}) > 1:
            return list(
                dict.fromkeys([*verbs_for(r for r in rows if "member" not in r), "changed"])
            )
        return verbs_for(rows) or ["changed"]

    def line(self) -> Json:
        text = self._changed() if self.section == "changed" else self._came_or_went()
        line = {"change": self.section, "text": text, "id": self.entity.id}
        line["guid"] = self.entity.guid or None
        return line | ({"names": names} if (names := dict(self._names())) else {})

    def _came_or_went(self) -> str:
        entity, noun, is_new = self.entity, self._noun, self.section == "added"
        if not entity.name:
            subject = capitalised(one(noun or "entity"))
        elif noun and noun.lower() != entity.name.lower():
            subject = f"{name_of(entity)}, {one(noun)},"
        else:
            subject = name_of(entity)
        words, parent = [subject, self.section], self.view.scene.parent_of(entity)
        if point := _point(self.view, entity):
            words += ["at" if is_new else "from", point]
        if parent:
            words += ["in" if point else "to" if is_new else "from", name_of(parent)]
        return " ".join(words)

    def _changed(self) -> str:
        old, new, rows = self._change
        assert old and new
        members = {row.get("member") for _, row in rows}
        if len(members) == 1 and (member := members.pop()):
            return f"{member[:200]} of {name_of(new)} {with_and(self.verbs)}"
        before, after = self._comparison.before, self._comparison.after
        parent = after.scene.parent_of(new)
        phrases = {
            "renamed": f"renamed to {name_of(new)}",
            "reparented": f"put under {name_of(parent)}" if parent else "put at the top",
        }
        if "moved" in self.verbs and (was := _point(before, old)) != (now := _point(after, new)):
            phrases["moved"] = f"moved from {was} to {now}" if was and now else "moved"
        subject = name_of(old) if old.name else capitalised(one(self._noun or "entity"))
        return f"{subject} {with_and([phrases.get(verb, verb) for verb in self.verbs])}"

    def _names(self) -> Iterator[tuple[str, str]]:
        """What the GUIDs among its changed values stand for."""
        sides = {"before": self._comparison.before, "after": self._comparison.after}
        for _, row in self._change.rows:
            for side, view in sides.items():
                if type(guid := row.get(side)) is str and guid:
                    if file := view.library.prefabs.get(guid) or view.library.assets.get(guid):
                        yield guid, file.path.removesuffix(SIDECAR)
                    elif entity := view.scene.linked(guid):
                        yield guid, name_of(entity)


def _fold(group: list[_Sentence]) -> Json:
    first = group[0]
    text = f"{many(len(group), first.kind)} {with_and(first.verbs)}"
    parent = first.view.scene.parent_of(first.entity)
    if parent and all(other.entity.parent == first.entity.parent for other in group):
        word = {"added": "to", "removed": "from"}.get(first.section, "in")
        text += f" {word} {name_of(parent)}"
    return {"change": first.section, "text": text} | _NOBODY | {"count": len(group), "items": []}


def _point(view: View, entity: Entity) -> str:
    """Its place in the world, or "" if it has none to speak of."""
    traits = view.traits(entity)
    is_placed = "Transform" in traits or entity.prefab
    if not is_placed or "UIElement" in traits or not BUILDING_PARTS.isdisjoint(traits):
        return ""
    return _spelt(view.world(entity)[3:12:4])


def _spelt(numbers: Iterable[float]) -> str:
    return f"({', '.join(f'{round(number, 3) + 0.0:.10g}' for number in numbers)})"
