"""Each asset type's fields and defaults, and the check that every asset write passes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from editor_backend.assets.timeline import item_fault, items_of
from editor_backend.contract.base import AssetType, Json
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT, as_list, as_object, clone, dig, is_number


class Rule(NamedTuple):
    default: Any
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    note: str = ""

    def describe(self) -> Json:
        facts = {"minimum": self.low, "maximum": self.high, "choices": self.choices or None}
        facts |= {"description": self.note or None}  # type: ignore[dict-item]
        given = {name: value for name, value in facts.items() if value is not None}
        return {"type": _type_name(self.default), "default": self.default, **given}


def _type_name(value: Any) -> str:
    names = {bool: "boolean", str: "string", list: "array", dict: "object"}
    return "number" if is_number(value) else names.get(type(value), "null")


def _range(name: str, low: float, high: float) -> dict[str, Rule]:
    return {f"{name}.min": Rule(low, 0), f"{name}.max": Rule(high, 0)}


_SHAPES = ("point", "cone", "sphere", "box", "circle", "cylinder", "polyline")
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
        "gravity": Rule([0, 0, 0], note="[x,y,z]. A number g means [0,-g,0]."),
        "sizeOverLife.points": _CURVE,
        "opacityOverLife.points": _CURVE,
        "render.blend": Rule("normal"),
    },
    "material": {
        "shader": Rule("builtin", choices=("builtin", "unlit", "file")),
        "color": Rule(0xFFFFFF, 0, 0xFFFFFF, note="Packed RGB."),
        "roughness": Rule(1, 0, 1),
        "metalness": Rule(0, 0, 1),
        "opacity": Rule(1, 0, 1),
        "transparent": Rule(False),
        "emissive": Rule(0, 0, 0xFFFFFF, note="Packed RGB."),
        "side": Rule("front", choices=("front", "back", "double")),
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
        group, _, last = field.rpartition(".")
        holder = document.setdefault(group, {}) if group else document
        holder[last] = name if field == "name" else clone(rule.default)
    return document


def check_document(kind: AssetType, data: Any) -> list[str]:
    """Refuses what can't be an asset, and returns warnings about the rest."""
    if type(data) is not dict or not data:
        raise Refusal(
            "invalid_asset",
            f"The {kind} must be an object with at least one field, not {brief(data)}. "
            f"asset-schema?type={kind} has an example.",
        )
    if type(data.get("tracks", [])) is not list:
        raise Refusal("invalid_asset", f"tracks must be a list, not {brief(data['tracks'])}.")
    return [*_value_warnings(kind, data), *(_item_warnings(data) if kind == "timeline" else ())][
        :20
    ]


def _value_warnings(kind: AssetType, data: Json) -> Iterator[str]:
    for field, rule in SCHEMAS[kind].items():
        value = dig(data, tuple(field.split(".")))
        if value is ABSENT or (field == "gravity" and is_number(value)):
            continue
        if _type_name(value) != _type_name(rule.default):
            yield f"{field} should be of type {_type_name(rule.default)}, not {brief(value)}."
        elif rule.choices and value not in rule.choices:
            yield f"{field} should be one of {', '.join(rule.choices)}, not {brief(value)}."
        elif rule.low is not None and value < rule.low:
            yield f"{field} is {value}, below its minimum of {rule.low}."
        elif rule.high is not None and value > rule.high:
            yield f"{field} is {value}, above its maximum of {rule.high}."


def _item_warnings(timeline: Json) -> Iterator[str]:
    for number, track in enumerate(map(as_object, timeline.get("tracks", []))):
        if name := items_of(track.get("type")):
            for item in as_list(track.get(name)):
                if fault := item_fault(track["type"], item):
                    yield f"Track {number}: {fault}"
