"""The GUIDs of sprites, which have no files of their own."""

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_list, as_object
from editor_backend.scene.library import Library
from editor_backend.scene.prefabs.identity import guid_of_seed


def sprite_guids(sidecar: Json) -> set[str]:
    """Those of an image's slices or, if it has none, the one that stands for all of it."""
    slices = (as_object(one).get("guid") for one in as_list(sidecar.get("sprites")))
    return {guid for guid in slices if type(guid) is str and guid} or {
        guid_of_seed(f"sprite:{sidecar.get('id')}")
    }


def all_sprite_guids(library: Library) -> set[str]:
    if (key := "sprite GUIDs") not in library.derived:
        sidecars = (asset.data for asset in library.assets.values() if asset.kind == "meta")
        library.derived[key] = {guid for sidecar in sidecars for guid in sprite_guids(sidecar)}
    guids: set[str] = library.derived[key]
    return guids
