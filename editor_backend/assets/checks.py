"""The checks that every write of an asset passes."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from editor_backend.assets.schemas import SCHEMAS, Rule, type_name
from editor_backend.assets.timeline import item_fault, items_of
from editor_backend.contract.base import AssetType, Json
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.jsontext.values import (
    ABSENT,
    UUID,
    as_list,
    as_object,
    clone,
    dig,
    is_number,
    place,
    same,
)
from editor_backend.scene.library import Library
from editor_backend.scene.schema.values import (
    UUID_RULE,
    is_path,
    names_asset,
    to_boolean,
    to_color,
    to_number,
)

MAX_WARNINGS = 20
_CONVERTERS = {"color": to_color, "number": to_number, "boolean": to_boolean}


def _fields(kind: AssetType, data: Json) -> Iterator[tuple[str, Rule, Any]]:
    for field, rule in SCHEMAS[kind].items():
        if (value := dig(data, tuple(field.split(".")))) is not ABSENT:
            yield field, rule, value


def converted(kind: AssetType, data: Any) -> Any:
    """With plain spellings such as "#802020" and "0.5" stored in their types."""
    data = clone(data)
    for field, rule, value in _fields(kind, data):
        convert = _CONVERTERS.get("color" if rule.color else type_name(rule.default))
        if convert and type(value) is str and (stored := convert(value)) is not ABSENT:
            place(data, tuple(field.split(".")), stored)
    return data


def check_document(
    kind: AssetType, data: Any, library: Library | None = None, old: Json | None = None
) -> list[str]:
    """Refuses what can't be an asset, and returns warnings about the rest."""
    if type(data) is not dict or not data:
        raise Refusal(
            "invalid_asset",
            f"The {kind} must be an object with at least one field, not {brief(data)}. "
            f"asset-schema?type={kind} has an example.",
        )
    if type(data.get("tracks", [])) is not list:
        raise Refusal("invalid_asset", f"tracks must be a list, not {brief(data['tracks'])}.")
    warnings = list(islice(_faults(kind, data, library or Library()), MAX_WARNINGS))
    guid = data.get("id")
    if type(guid) is str and guid and "id" not in (old or {}) and not UUID.fullmatch(guid):
        warnings.append(f"The id {brief(guid)} won't resolve: {UUID_RULE}.")
    return warnings


def check_patched(kind: AssetType, old: Json, data: Json, library: Library) -> list[str]:
    """A patch is refused a value that the engine can't read, unless the file has it already."""
    for field, rule, value in _fields(kind, data):
        if not same(value, dig(old, tuple(field.split(".")))) and (
            fault := _unreadable(field, rule, value, library)
        ):
            raise Refusal("invalid_asset", fault)
    known = {field.partition(".")[0] for field in SCHEMAS[kind]} | {"id", "version", "name"}
    return [
        f"The {kind} has no known key {brief(key)}; it is stored.{did_you_mean(key, sorted(known))}"
        for key in islice((key for key in data if key not in old and key not in known), 20)
    ]


def _unreadable(field: str, rule: Rule, value: Any, library: Library) -> str | None:
    if type_name(value) not in (type_name(rule.default), *rule.also):
        wanted = (
            'a colour, such as "#802020"' if rule.color else f"of type {type_name(rule.default)}"
        )
        return f"{field} should be {wanted}, not {brief(value)}."
    if rule.choices and value not in rule.choices and field != "type":
        return f"{field} should be one of {', '.join(rule.choices)}, not {brief(value)}."
    if rule.asset and is_path(value):
        sidecar = f"/{value.lstrip('./')}.meta.json"
        guids = [guid for guid, asset in library.assets.items() if asset.path.endswith(sidecar)]
        advice = f"Its GUID is {guids[0]}." if len(guids) == 1 else "import-asset gives it one."
        return f"{field} takes an image's GUID, not the path {brief(value)}. {advice}"
    return None


def _faults(kind: AssetType, data: Json, library: Library) -> Iterator[str]:
    for field, rule, value in _fields(kind, data):
        if fault := _unreadable(field, rule, value, library):
            yield fault
        elif rule.choices and value not in rule.choices:
            yield (
                f"{field} {brief(value)} loads only if the game defines it: the engine has "
                f"{', '.join(rule.choices)}."
            )
        elif is_number(value) and rule.low is not None and value < rule.low:
            yield f"{field} is {value}, below its minimum of {rule.low}."
        elif is_number(value) and rule.high is not None and value > rule.high:
            yield f"{field} is {value}, above its maximum of {rule.high}."
        elif names_asset(rule.asset, value) and not UUID.fullmatch(value):
            yield f"{field} is {brief(value)}: {UUID_RULE}."
    if kind == "material":
        yield from _idle_settings(data)
    if kind == "timeline":
        yield from _item_faults(data)


def _idle_settings(material: Json) -> Iterator[str]:
    opacity = material.get("opacity", 1)
    cut_out = material.get("alphaTest")
    if is_number(opacity) and opacity < 1 and not (material.get("transparent") or cut_out):
        yield "opacity shows only with transparent:true."
    kind, shader = material.get("type", "pbr"), material.get("shader") or "builtin"
    if kind in ("pbr", "unlit") and shader not in ("builtin", kind):
        yield 'shader counts only with type "custom". type chooses the kind: pbr, unlit or custom.'


def _item_faults(timeline: Json) -> Iterator[str]:
    for number, track in enumerate(map(as_object, timeline.get("tracks", []))):
        if name := items_of(track.get("type")):
            for item in as_list(track.get(name)):
                if fault := item_fault(track["type"], item):
                    yield f"Track {number}: {fault}"
