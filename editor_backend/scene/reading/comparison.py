"""Two versions of one scene or prefab, each with its own prefabs and assets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import spell_pointer
from editor_backend.scene.building.shapes import reshaped
from editor_backend.scene.entity import PARENT, Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.nesting import changed_instances
from editor_backend.scene.reading.diff import Row, entity_rows, header_rows
from editor_backend.scene.reading.rows import instance_rows, watch_rows
from editor_backend.scene.view import View

_MOST_DRAWN = 5000


class EntityChange(NamedTuple):
    """An entity on both sides, and the rows of the diff that are about it."""

    old: Entity | None
    new: Entity | None
    rows: list[Row]

    @property
    def entity(self) -> Entity:
        entity = self.new or self.old
        assert entity
        return entity

    @property
    def section(self) -> str:
        return self.rows[0][0]


@dataclass(frozen=True)
class Comparison:
    """`wanted` leads from `before` to `after`, and `base` leads back.

    The engine numbers entities anew when it saves, so between two files `ignores_numbers`.
    """

    before: View
    after: View
    base: Patch
    wanted: Patch
    ignores_numbers: bool = False

    @cached_property
    def entities(self) -> list[EntityChange]:
        """Those that differ in more than their spelling or their place in the file."""
        pairs = (
            (self.base.entities[key], new) for key, new in sorted(self.wanted.entities.items())
        )
        changes = (EntityChange(old, new, self._rows_of(old, new)) for old, new in pairs)
        return [change for change in changes if change.rows]

    def _rows_of(self, old: Entity | None, new: Entity | None) -> list[Row]:
        rows = list(entity_rows(old, new, self.after.library))
        if not (self.ignores_numbers and old and new):
            return rows
        was, now = self.before.scene.parent_of(old), self.after.scene.parent_of(new)
        ignored = ["/id", spell_pointer(PARENT)] if was and now and was.key == now.key else ["/id"]
        return [(section, row) for section, row in rows if row["pointer"] not in ignored]

    def rows(self) -> Iterator[Row]:
        yield from header_rows(self.base, self.wanted)
        for change in self.entities:
            yield from change.rows

    def keys_to_show(self) -> set[int]:
        """The changed entities, and the instances of changed prefabs."""
        instances = changed_instances(self.after.scene, self.before.library, self.after.library)
        return {change.entity.key for change in self.entities} | {e.key for e in instances}

    def rows_to_draw(self) -> Json:
        """Both sides as watch rows, for a page to lay over the scene.

        They hold what changed, the walls that it reshapes, and the members that a prefab alters.
        """
        before, after = self.before, self.after
        # The same entities on both sides, or the page would take the others for added or removed.
        changed = {change.entity.key for change in self.entities}
        keys = sorted({*changed, *reshaped(after, self.base)})[:_MOST_DRAWN]
        return {"before": _drawn(before, after, keys), "after": _drawn(after, before, keys)}


def _drawn(view: View, other: View, keys: list[int]) -> list[Json]:
    scene = view.scene
    entities = scene.ordered(key for key in keys if key in scene.entities)
    rows = [row for entity in entities for row in watch_rows(view, entity, resolved=True)]
    members = instance_rows(scene, other.library, view.library, resolved=True)["upsert"]
    return list({row["key"]: row for row in rows + members}.values())
