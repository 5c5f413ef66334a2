"""Detaching, creating or replacing a prefab changes an entity's form: where its values are kept.

Another side's edit of the old form would merge without a conflict, and then have no effect.
"""

from editor_backend.jsontext.values import Pointer, differences, dig, place
from editor_backend.scene.entity import PARENT, Entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import MARKER


def forms_clash(was: Entity | None, one: Entity, other: Entity) -> bool:
    if was is None or one.prefab == other.prefab:
        return False
    edited = one if one.prefab == was.prefab else other
    if edited.prefab != was.prefab:
        return True
    shared: list[Pointer] = [("id",), ("name",)]
    roots = {str(dig(entity.data, ("traits", MARKER, "localId"))) for entity in (one, other)}
    if one.prefab and other.prefab and len(roots) == 1:
        shared += [("traits",), ("overrides", *roots)]
    before, after = was.data, edited.data
    for data in (before, after):
        # A first value brings its containers along, which must not hide where it is.
        data.setdefault("overrides", {})
        place(data, PARENT, "")
    return any(
        not any(at[: len(start)] == start for start in shared)
        for at, _, _ in differences(before, after)
    )


def parts_of_form(before: Scene, after: Scene, key: int) -> list[int]:
    """The entities that came out of an instance as it was detached, or went into a new one."""
    old, new = before.entities.get(key), after.entities.get(key)
    if not (old and new) or bool(old.prefab) == bool(new.prefab):
        return []
    having, root, lacking = (after, new, before) if old.prefab else (before, old, after)
    return [entity.key for entity in having.subtree(root) if entity.key not in lacking.entities]
