"""Which traits a glTF export draws, which it carries in `extras`, and what it can't show."""

from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.geometry.nodes import ShapeNode
from editor_backend.geometry.parts import MESH, PRIMITIVE, SKINNED
from editor_backend.jsontext.values import as_object
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.schema.traits import TRAITS

# The node, its mesh or its skin says all that these do, or they matter only to an editor.
_NO_EXTRAS = frozenset(
    ("Transform", ATTRIBUTES, "PrefabInstance", "ModelSource", "WallMount", PRIMITIVE, MESH)
) | {SKINNED, "SkinnedMeshRenderer", "Bone"}
_EDITOR_ATTRIBUTES = ("name", "guid", "parentId", "sortOrder", "isActive", "editorFolder")
# What these look or sound like in the game, no glTF viewer shows.
# fmt: off
_UNSEEN = frozenset((
    "ParticleEmitter", "Director", "Rotate3D", "MaterialInstance", "Tint", "Billboard3D",
    "FlatSprite3D", "Text3D", "FlameMesh", "Environment", "Fog", "AudioSource", "VideoPlayer",
    "Renderable2D", "SkinnedSprite2D", "Text2D", "RenderableUI",
))
# fmt: on


def game_traits(node: ShapeNode, traits: Json) -> Json:
    """The traits that go into `extras`. A building part's don't: its mesh takes their place."""
    left_out = _NO_EXTRAS | ELEMENT_NAMES if any(p.role for p in node.parts) else _NO_EXTRAS
    carried = {name: fields for name, fields in traits.items() if name not in left_out}
    attributes = as_object(traits.get(ATTRIBUTES))
    others = {k: v for k, v in attributes.items() if k not in _EDITOR_ATTRIBUTES and v}
    # The engine's editor gives every shape the layer 3d.
    if others and others != {"layer": "3d"}:
        carried[ATTRIBUTES] = others
    return carried


def has_default_ground(traits: Json) -> bool:
    """Whether it is a Site with the 30 m square that every new scene starts with."""
    if "Site" not in traits:
        return False
    default = TRAITS["Site"].fields["polygon"].default
    return bool(as_object(traits["Site"]).get("polygon", default) == default)


def not_shown(node: ShapeNode, traits: Json) -> Iterator[str]:
    """A reason for each thing of a node's that a viewer won't show."""
    if node.fault:
        yield node.fault
    if node.invisible or as_object(traits.get("SkinnedMeshRenderer")).get("visible") is False:
        yield coded("invisible_left_out", "Its shape is invisible, and is left out.")
    if has_default_ground(traits):
        text = "The default 30 m ground sheet is left out. Give the Site a polygon to export one."
        yield coded("default_ground", text)
    if as_object(traits.get("Light")).get("lightType") == "ambient":
        yield coded("ambient_light", "glTF has no ambient light, so it is only in extras.")
    if unseen := [name for name in traits if name in _UNSEEN or name.endswith("PostFX")]:
        text = f"glTF has no equivalent of {', '.join(unseen)}, so it is only in extras."
        yield coded("only_in_extras", text, traits=unseen)
