"""Keyframes and their tangents."""

import math
from collections.abc import Mapping
from typing import Any

from editor_backend.assets.timeline import time_of
from editor_backend.contract.base import Json
from editor_backend.contract.params import AnimAddKey
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT, as_list, as_object
from editor_backend.scene.schema.traits import TRAITS, Field, Trait
from editor_backend.scene.schema.values import misspelling_of, to_boolean, to_color, to_number

SAME_TIME = 1e-4


def add_key(clip: Json, key: AnimAddKey) -> list[str]:
    """Returns warnings."""
    track = _track(clip.setdefault("tracks", []), key)
    value = _as_stored(key.value, track.get("type"))
    keys = track["keys"] = [k for k in as_list(track.get("keys")) if type(k) is dict]
    frame = next((k for k in keys if abs(time_of(k, "t") - key.time) <= SAME_TIME), None)
    if frame is None:
        frame = {"t": key.time, "v": value, "inTangent": 0, "outTangent": 0}
        frame |= {"tangentMode": "auto", "broken": False}
        keys.append(frame)
    frame["v"] = value
    keys.sort(key=lambda k: time_of(k, "t"))
    at = next(index for index, k in enumerate(keys) if k is frame)
    for index in range(max(at - 1, 0), min(at + 2, len(keys))):
        _set_tangents(keys[max(index - 1, 0)], keys[index], keys[min(index + 1, len(keys) - 1)])
    duration = time_of(clip, "duration") if "duration" in clip else 1
    if not 0 <= key.time <= duration:
        return [f"The key at {key.time:g} s is outside the clip, which lasts {duration:g} s."]
    return []


def _track(tracks: list[Any], key: AnimAddKey) -> Json:
    wanted = {"path": key.path, "trait": key.trait, "field": key.field}
    for track in map(as_object, tracks):
        if all(track.get(name, "") == value for name, value in wanted.items()):
            return track
    trait = TRAITS.get(key.trait)
    field = trait.fields.get(key.field) if trait else None
    known: Mapping[str, Field | Trait] = trait.fields if trait else TRAITS
    word = key.field if trait else key.trait
    if field is None and (meant := misspelling_of(word, known)) and not known[meant].lenient:
        raise Refusal("invalid_asset", f"{brief(word)} is not known. Did you mean '{meant}'?")
    guess = "number"
    if field and field.type in ("color", "boolean", "enum"):
        guess = field.type
    elif field is None and to_number(key.value) is ABSENT:
        guess = "color" if to_boolean(key.value) is ABSENT else "boolean"
    tracks.append(made := wanted | {"type": key.type or guess})
    return made


def _as_stored(value: Any, track_type: Any) -> Any:
    if track_type == "boolean":
        flag = value if value in (0, 1) else to_boolean(value)
        stored = flag if flag is ABSENT else int(flag)
    else:
        stored = to_color(value) if track_type == "color" else to_number(value)
    if stored is ABSENT:
        takes = {"boolean": "true or false", "color": '"#rrggbb"', "enum": "the choice's index"}
        raise Refusal(
            "invalid_asset",
            f"This track takes {takes.get(str(track_type), 'a number')}, not {brief(value)}.",
        )
    return stored


def _slope(a: Json, b: Json) -> float:
    span = time_of(b, "t") - time_of(a, "t")
    slope = (time_of(b, "v") - time_of(a, "v")) / span if span else 0
    return slope if math.isfinite(slope) else 0


def _set_tangents(before: Json, key: Json, after: Json) -> None:
    """At an end of the track the key stands in for its missing neighbour."""
    mode = key.get("tangentMode", "auto")
    if mode == "auto":
        key["inTangent"] = key["outTangent"] = _slope(before, after)
    elif mode == "linear":
        key["inTangent"], key["outTangent"] = _slope(before, key), _slope(key, after)
    elif mode == "constant":
        key["outTangent"] = None
