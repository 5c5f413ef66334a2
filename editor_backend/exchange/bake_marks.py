"""What a bake notes in its `.glb`, so that any import of that file gives the same prefab."""

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object, dig

# The key in `extras`. The file's has the GUID of the scene. A node's has the `part` that it is,
# whether that `collides`, and the GUID of its `material` if that is one of the project's.
BAKED = "baked"


def scene_baked_into(gltf: Json) -> str | None:
    scene = dig(gltf, ("asset", "extras", BAKED))
    return scene if type(scene) is str else None


def marks_of(node: Json) -> Json:
    """Empty for a node of any other model."""
    return as_object(dig(node, ("extras", BAKED)))
