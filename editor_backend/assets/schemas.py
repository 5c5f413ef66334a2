"""Each asset type's fields and defaults. A dotted name reaches into an object."""

from typing import Any

from msgspec.structs import replace

from editor_backend.contract.base import AssetType, Json
from editor_backend.jsontext.values import clone
from editor_backend.scene.schema.fields import (
    Field,
    asset,
    choice,
    declared,
    each,
    field_like,
    positive,
    share,
    size,
)


def _color(default: int) -> Field:
    note = 'Packed RGB. "#rrggbb" is converted.'
    return Field("color", default, min=0, max=0xFFFFFF, description=note)


def _count(default: int | None = None, least: int = 0) -> Field:
    return Field("integer", default, min=least)


def _list(description: str, default: list[Any] | None = None) -> Field:
    return Field("array", default or [], description=description)


def _rare(names: str, field: Any) -> dict[str, Field]:
    return each(names, replace(field_like(field), rare=True))


def _range(name: str, low: Field, high: Field) -> dict[str, Field]:
    return {f"{name}.min": replace(low, at_most=f"{name}.max"), f"{name}.max": high}


_NUMBER = Field("number")
_SHAPES = ("point", "cone", "sphere", "box", "circle", "cylinder", "polyline")
_MAPS = "normal roughness metalness emissive alpha ao light env bump displacement"
_TEXTURES = "texture " + " ".join(f"{name}Texture" for name in _MAPS.split())
_CURVE = _list("{t,v} points, t from 0 to 1.", [{"t": 0, "v": 1}, {"t": 1, "v": 1}])

# fmt: off
SCHEMAS: dict[AssetType, dict[str, Field]] = {
    "particle": declared({
        "version": 1,
        "name": "",
        "duration": size(5),
        "looping": True,
        "maxParticles": _count(1000),
        "worldSpace": False,
        "emission.rateOverTime": size(20),
        "shape.type": choice(*_SHAPES, default="cone"),
        **_rare("shape.radius shape.length", replace(size(1), unit="m")),
        **_rare("shape.angle", Field("number", 25, unit="deg", description="Half of a cone's.")),
        **_rare("shape.size", _list("Half of a box's sides, as [x,y,z].", [1, 1, 1])),
        **_rare("shape.fromShell", False),
        **_range("startLifetime", size(1), size(2)),
        **_range("startSpeed", size(1), size(2)),
        **_range("startSize", size(0.1), size(0.2)),
        **each("startColor.r startColor.g startColor.b", share(1)),
        "gravity": replace(_list("[x,y,z]. A number g means [0,-g,0].", [0, 0, 0]), also="number"),
        **each("sizeOverLife.points opacityOverLife.points", _CURVE),
        "render.blend": "normal",
        **_rare("startOpacity", share(1)),
        **_rare("drag", size(0)),
        **_rare("render.tilesX render.tilesY", _count(1, least=1)),
    }),
    "material": declared({
        "version": 1,
        # A game may define more types.
        "type": replace(choice("pbr", "unlit", "custom"), lenient=True),
        "color": _color(0xFFFFFF),
        "roughness": share(1),
        "metalness": share(0),
        "opacity": replace(share(1), description="Shows only with transparent."),
        "transparent": False,
        "emissive": _color(0),
        "side": choice("front", "back", "double"),
        **_rare("alphaTest nprColorPreserve", share(0)),
        **_rare("emissiveIntensity envMapIntensity aoMapIntensity lightMapIntensity", size(1)),
        **_rare("normalScale bumpScale displacementScale", 1),
        **_rare("displacementBias", 0),
        **_rare("flipY flatShading wireframe vertexColors", False),
        **_rare(_TEXTURES, asset("texture")),
        **_rare("textureRepeat", replace(size(1), description="A number, or [x,y].", also="array")),
        **_rare("lineColor", _color(0)),
        **_rare(
            "shader", Field("string", "", description="With type custom: a shader's name or GUID.")
        ),
        **_rare(
            "params", Field("object", {}, description="With type custom: the shader's values.")
        ),
    }),
    "animation": declared({
        "name": "",
        "duration": size(1),
        "frameRate": Field("number", 60, min=1),
        "loop": True,
        "tracks": _list("{path,trait,field,type,keys:[{t,v}]}. See anim-add-key."),
    }),
    "timeline": declared({
        "name": "",
        "duration": size(5),
        "frameRate": Field("number", 30, min=1),
        "tracks": _list("{id,name,target,muted,type,…}. See timeline-add-clip."),
    }),
    "spriteanim": {
        "clips": Field("object", {}, description="Name to {frames:[GUID],fps,mode,cycles}."),
    },
}

# The values inside lists and optional parts. They are checked like the others, but they have no
# defaults and `asset-schema` leaves them out. The step * is every item of a list or an object.
DETAILS: dict[AssetType, dict[str, Field]] = {
    "particle": {
        **each("gravity.* sizeOverLife.points.*.v opacityOverLife.points.*.v", _NUMBER),
        **each(
            "sizeOverLife.points.*.t opacityOverLife.points.*.t collision.bounce "
            "colorOverLife.colorStops.*.t colorOverLife.alphaStops.*.t "
            "colorOverLife.alphaStops.*.alpha subEmitters.*.probability",
            share(None),
        ),
        **_range("startRotation", _NUMBER, _NUMBER),
        **_range("rotationSpeed", _NUMBER, _NUMBER),
        "emission.bursts.*.time": size(None),
        **each("emission.bursts.*.count subEmitters.*.count trail.segments", _count()),
    },
    "material": {"textureRepeat.*": size(None)},
    "animation": {"tracks.*.keys.*.t": size(None)},
    "timeline": each(
        "tracks.*.clips.*.start tracks.*.clips.*.duration tracks.*.markers.*.t "
        "tracks.*.spans.*.start tracks.*.cues.*.t tracks.*.cues.*.volume",
        size(None),
    ) | {"tracks.*.cues.*.pitch": positive(None)},
    "spriteanim": {"clips.*.fps": size(None), "clips.*.cycles": _count()},
}
# fmt: on


def describe_fields(kind: AssetType) -> Json:
    """For `asset-schema`, which gives a field's JSON type and spells its limits both ways."""
    described = {}
    for name, field in SCHEMAS[kind].items():
        facts = field.describe()
        if field.type == "color":
            facts |= {"type": "number", "format": "color"}
        elif field.type == "enum":
            facts["type"] = "string"
        for short, long in (("min", "minimum"), ("max", "maximum")):
            if short in facts:
                facts[long] = facts[short]
        described[name] = facts
    return described


def default_document(kind: AssetType, name: str) -> Json:
    document: Json = {}
    for dotted, field in SCHEMAS[kind].items():
        if field.rare:
            continue
        group, _, last = dotted.rpartition(".")
        holder = document.setdefault(group, {}) if group else document
        holder[last] = name if dotted == "name" else clone(field.default)
    return document
