"""Gives a renderer what it needs of the project to perform an op."""

from collections.abc import Mapping

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_list
from editor_backend.scene.library import Asset, Library, Prefab


def library_update(sent: Library | None, library: Library, declared_traits: Json) -> Json:
    """The params of a `library` notification: the files that differ, by GUID. Null is gone."""
    old = sent or Library()
    update = {
        "prefabs": _differing(old.prefabs, library.prefabs),
        "assets": _differing(old.assets, library.assets),
    }
    return update if sent else update | {"traits": declared_traits}


def _differing(old: Mapping[str, Prefab | Asset], new: Mapping[str, Prefab | Asset]) -> Json:
    return {guid: new.get(guid) for guid in {*old, *new} if new.get(guid) != old.get(guid)}


def named_prefabs(params: Json, looked_up: Json, library: Library) -> Json:
    """The document of each prefab that a call names, under the caller's spelling."""
    ops = zip(as_list(params.get("ops")), as_list(looked_up.get("ops")), strict=True)
    named = [(op.get("prefab"), resolved.get("prefab")) for op, resolved in ops]
    if params.get("prefabAction") in ("instantiate", "create", "replace"):
        named.append((params.get("path"), looked_up.get("path")))
    return {spelling: library.find_prefab(found).data for spelling, found in named if spelling}
