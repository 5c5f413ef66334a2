"""Each asset type's fields and defaults."""

from typing import Any, NamedTuple

from editor_backend.contract.base import AssetType, Json
from editor_backend.jsontext.values import clone, is_number


class Rule(NamedTuple):
    """`also` names other types that it may have. A `rare` field is left out of new files."""

    default: Any
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    note: str = ""
    also: tuple[str, ...] = ()
    color: bool = False
    asset: str = ""
    rare: bool = False

    def describe(self) -> Json:
        facts: Json = {"minimum": self.low, "maximum": self.high, "min": self.low, "max": self.high}
        facts |= {"choices": self.choices or None, "description": self.note or None}
        facts |= {"format": "color" if self.color else None, "asset": self.asset or None}
        facts |= {"rare": self.rare or None}
        given = {name: value for name, value in facts.items() if value is not None}
        return {"type": type_name(self.default), "default": self.default, **given}


def _color(default: int) -> Rule:
    return Rule(default, 0, 0xFFFFFF, note='Packed RGB. "#rrggbb" is converted.', color=True)


def _rare(names: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule._replace(rare=True))


def type_name(value: Any) -> str:
    names = {bool: "boolean", str: "string", list: "array", dict: "object"}
    return "number" if is_number(value) else names.get(type(value), "null")


def _range(name: str, low: float, high: float) -> dict[str, Rule]:
    return {f"{name}.min": Rule(low, 0), f"{name}.max": Rule(high, 0)}


_SHAPES = ("point", "cone", "sphere", "box", "circle", "cylinder", "polyline")
_MAPS = "normal roughness metalness emissive alpha ao light env bump displacement"
_TEXTURES = "texture " + " ".join(f"{name}Texture" for name in _MAPS.split())
_CURVE = Rule([{"t": 0, "v": 1}, {"t": 1, "v": 1}], note="{t,v} points, t from 0 to 1.")

SCHEMAS: dict[AssetType, dict[str, Rule]] = {
    "particle": {
        "version": Rule(1),
        "name": Rule(""),
        "duration": Rule(5, 0),
        "looping": Rule(True),
        "maxParticles": Rule(1000, 0),
        "worldSpace": Rule(False),
        "emission.rateOverTime": Rule(20, 0),
        "shape.type": Rule("cone", choices=_SHAPES),
        **_range("startLifetime", 1, 2),
        **_range("startSpeed", 1, 2),
        **_range("startSize", 0.1, 0.2),
        **{f"startColor.{channel}": Rule(1, 0, 1) for channel in "rgb"},
        "gravity": Rule([0, 0, 0], note="[x,y,z]. A number g means [0,-g,0].", also=("number",)),
        "sizeOverLife.points": _CURVE,
        "opacityOverLife.points": _CURVE,
        "render.blend": Rule("normal"),
    },
    "material": {
        "version": Rule(1),
        "type": Rule("pbr", choices=("pbr", "unlit", "custom")),
        "color": _color(0xFFFFFF),
        "roughness": Rule(1, 0, 1),
        "metalness": Rule(0, 0, 1),
        "opacity": Rule(1, 0, 1, note="Shows only with transparent."),
        "transparent": Rule(False),
        "emissive": _color(0),
        "side": Rule("front", choices=("front", "back", "double")),
        **_rare("alphaTest nprColorPreserve", Rule(0, 0, 1)),
        **_rare("emissiveIntensity envMapIntensity aoMapIntensity lightMapIntensity", Rule(1, 0)),
        **_rare("normalScale bumpScale displacementScale", Rule(1)),
        **_rare("displacementBias", Rule(0)),
        **_rare("flipY flatShading wireframe vertexColors", Rule(False)),
        **_rare(_TEXTURES, Rule("", asset="texture")),
        **_rare("textureRepeat", Rule(1, 0, note="A number, or [x,y].", also=("array",))),
        **_rare("lineColor", _color(0)),
        **_rare("shader", Rule("", note="With type custom: a shader's name or GUID.")),
        **_rare("params", Rule({}, note="With type custom: the shader's values.")),
    },
    "animation": {
        "name": Rule(""),
        "duration": Rule(1, 0),
        "frameRate": Rule(60, 1),
        "loop": Rule(True),
        "tracks": Rule([], note="{path,trait,field,type,keys:[{t,v}]}. See anim-add-key."),
    },
    "timeline": {
        "name": Rule(""),
        "duration": Rule(5, 0),
        "frameRate": Rule(30, 1),
        "tracks": Rule([], note="{id,name,target,muted,type,…}. See timeline-add-clip."),
    },
    "spriteanim": {"clips": Rule({}, note="Name to {frames:[GUID],fps,mode,cycles}.")},
}


def default_document(kind: AssetType, name: str) -> Json:
    document: Json = {}
    for field, rule in SCHEMAS[kind].items():
        if rule.rare:
            continue
        group, _, last = field.rpartition(".")
        holder = document.setdefault(group, {}) if group else document
        holder[last] = name if field == "name" else clone(rule.default)
    return document
