"""Mends what Modoki 0.3.0 would misread in a scene, without changing what the scene means."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.editing.performed import Performed
from editor_backend.scene.ids import give_ids, id_faults, suits_old_engine
from editor_backend.scene.lights import aim_all, aim_faults
from editor_backend.scene.prefabs.identity import is_prefab
from editor_backend.scene.view import View


def upgrade_scene(draft: Draft, params: Json) -> Performed:
    scene = draft.scene
    if is_prefab(scene.header):
        raise Refusal("wrong_kind", "upgrade-scene takes a scene, not a prefab.")
    with scene.transaction() as inverse:
        if suits_old_engine(scene.header):
            give_ids(scene)
            aim_all(draft)
    fields = {"upgraded": len(scene.changes_since(inverse).entities)}
    return Performed(fields, "Upgrade the scene", "!batch", dict(fields))


def engine_faults(view: View) -> Iterator[str]:
    """What the engine would misread, and `upgrade_scene` mends."""
    yield from id_faults(view.scene)
    yield from aim_faults(view)
