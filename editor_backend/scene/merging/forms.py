"""Detaching, creating or replacing a prefab changes an entity's form: where its values are kept.

Another side's edit of the old form would merge without a conflict, and then have no effect.
"""

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import Pointer, differences, dig
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import MARKER, prefab_guid


def forms_conflict(was: Json, one: Json, other: Json) -> bool:
    """Whether one side changed the form, and the other edited what only the old form has."""
    if prefab_guid(one) == prefab_guid(other):
        return False
    edited = one if prefab_guid(one) == prefab_guid(was) else other
    if prefab_guid(edited) != prefab_guid(was):
        return True
    shared: list[Pointer] = [("name",)]
    roots = {str(dig(data, ("traits", MARKER, "localId"))) for data in (one, other)}
    if prefab_guid(one) and prefab_guid(other) and len(roots) == 1:
        shared += [("traits",), ("overrides", *roots)]
    # A first override brings its container along, which must not hide where it is.
    empty: Json = {"overrides": {}}
    before, after = empty | was, empty | edited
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
