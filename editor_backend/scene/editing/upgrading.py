"""Mends what Modoki 0.3.0 would misread in a scene or prefab. What it shows here stays the same."""

from collections.abc import Collection, Iterator

from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.lights import aim_all, aim_faults
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.faults import Fault
from editor_backend.scene.ids import give_ids, id_faults, suits_old_engine
from editor_backend.scene.prefab_editing.old_engine import mend_instances, misreadings
from editor_backend.scene.view import View


def upgrade_scene(draft: Draft) -> EditResult:
    scene = draft.scene
    with scene.transaction() as inverse:
        if suits_old_engine(scene.header):
            give_ids(scene)
            aim_all(draft)
        mend_instances(draft)
    fields = {"upgraded": len(scene.changes_since(inverse).entities)}
    return EditResult(fields, "Upgrade the scene", "!batch", dict(fields))


def engine_faults(view: View, keys: Collection[int] | None = None) -> Iterator[Fault]:
    """What the engine would misread, and `upgrade_scene` mends. `keys` narrows it."""
    yield from (Fault("needs_upgrade", message) for message in id_faults(view.scene))
    yield from aim_faults(view, keys)
    for entity in view.scene.ordered(keys):
        yield from (Fault.of(entity, "needs_upgrade", w) for w in misreadings(view, entity))
