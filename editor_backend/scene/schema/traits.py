"""The known traits: their fields, types and defaults."""

from typing import Any, Literal

import msgspec

from editor_backend.contract.base import Json

FieldType = Literal[
    "number", "integer", "boolean", "string", "color", "enum", "point", "polygon", "parent", "any"
]


class Field(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    type: FieldType
    default: Any = None
    choices: tuple[str, ...] = ()


class Trait(msgspec.Struct, frozen=True):
    description: str
    fields: dict[str, Field]

    @property
    def defaults(self) -> Json:
        return {name: f.default for name, f in self.fields.items() if f.default is not None}

    def describe(self) -> Json:
        examples = {"point": [4, 0], "polygon": [[0, 0], [4, 0], [4, 3]], "color": "#ff8800"}
        example = {n: examples.get(f.type, f.default) for n, f in list(self.fields.items())[:3]}
        if "start" in example and "end" in example:
            example["start"] = [0, 0]
        return {
            "description": self.description,
            "fields": msgspec.to_builtins(self.fields),
            "example": {name: value for name, value in example.items() if value is not None},
        }


def field_like(default: Any) -> Field:
    types: dict[type, FieldType] = {bool: "boolean", int: "number", float: "number", str: "string"}
    return Field(types.get(type(default), "any"), default)


def _trait(description: str, **fields: Any) -> Trait:
    return Trait(
        description, {n: f if isinstance(f, Field) else field_like(f) for n, f in fields.items()}
    )


def _choice(*choices: str) -> Field:
    return Field("enum", choices[0], choices)


_WHITE = Field("color", 0xFFFFFF)
LEVEL_HEIGHT = 2.5

# fmt: off
TRAITS: dict[str, Trait] = {
    "Transform": _trait(
        "Local pose: metres, Y up, radians in Euler order XYZ.",
        x=0, y=0, z=0, rx=0, ry=0, rz=0, sx=1, sy=1, sz=1,
    ),
    "EntityAttributes": _trait(
        "Name and place in the hierarchy. isActive is inherited.",
        name="", isActive=True, sortOrder=0, parentId=Field("parent"),
        layer=_choice("", "3d", "2d", "ui"), guid=Field("string"), editorFolder="",
    ),
    "Camera": _trait(
        "Looks along its local -Z. fov is vertical, in degrees.",
        projection=_choice("perspective", "orthographic"), fov=30, orthoSize=5, near=0.1, far=500,
        overlayDistance=3, clearColor=Field("color", 0),
    ),
    "Light": _trait(
        "With a target of all zeros it aims along its local -Z.",
        lightType=_choice("directional", "ambient", "point", "spot"), color=_WHITE, intensity=1,
        targetX=0, targetY=0, targetZ=0, distance=0, angle=0.5, penumbra=0, castShadow=False,
    ),
    "Renderable3DPrimitive": _trait(
        "A built-in shape, centred on the entity. material is a GUID.",
        mesh=_choice("cube", "box", "sphere", "cylinder", "cone", "plane", "torus", "capsule"),
        color=_WHITE, size=1, material="", isVisible=True,
    ),
    "Renderable3D": _trait("A mesh asset, by GUID.", mesh="", material="", isVisible=True),
    "Renderable2D": _trait(
        "sprite is a GUID, circle, square or triangle. width and height are half extents, Y down.",
        sprite="", color=_WHITE, opacity=1, width=20, height=20, pivotX=0.5, pivotY=0.5,
        flipX=False, flipY=False, isVisible=True,
    ),
    "ParticleEmitter": _trait(
        "Plays a particle effect, by GUID.",
        effect="", playOnStart=True, playbackSpeed=1, speedScale=1, isVisible=True,
    ),
    "Animator": _trait(
        "clips is a JSON string of {name, clip GUID} rows, and clip is the name that plays.",
        clips="[]", clip="", time=0, speed=1, playing=True, loop=True,
    ),
    "Director": _trait(
        "Plays a timeline, by GUID.", timeline="", time=0, speed=1, playing=True, loop=False,
    ),
    "PrefabInstance": _trait(
        "Marks an instance. The prefab actions keep it.",
        source=Field("string"), localId=Field("integer"), rootInstanceId=Field("parent"),
        parentLocalId=Field("integer"),
    ),
    "Site": _trait(
        "The plot, as [x,z] points.",
        polygon=Field("polygon", [[-15, -15], [15, -15], [15, 15], [-15, 15]]),
    ),
    "Building": _trait("Holds Levels."),
    "Level": _trait("A storey. Its Transform.y is its floor.", level=0, height=LEVEL_HEIGHT),
    "Wall": _trait(
        "From start to end, as [x,z]. Without a height it is as high as its Level.",
        start=Field("point"), end=Field("point"), thickness=0.1, height=Field("number"),
    ),
    "Zone": _trait(
        "A floor area, as [x,z] points.", polygon=Field("polygon"), color=Field("color", 0x3B82F6),
    ),
}
# fmt: on

IDENTITY_POSE = TRAITS["Transform"].defaults
STRUCTURE_TRAITS = frozenset(("Site", "Building", "Level", "Camera", "Light"))
# The fields that hold an asset's GUID.
ASSET_FIELDS = {
    "Renderable3DPrimitive": ("material",),
    "Renderable3D": ("mesh", "material"),
    "ParticleEmitter": ("effect",),
    "Director": ("timeline",),
}
