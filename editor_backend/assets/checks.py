"""The checks that every write of an asset passes."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from editor_backend.assets.schemas import DETAILS, SCHEMAS
from editor_backend.assets.timeline import item_fault, items_of
from editor_backend.contract.base import AssetType, Json
from editor_backend.errors import Refusal, brief, coded, did_you_mean
from editor_backend.jsontext.values import (
    ABSENT,
    UUID,
    as_list,
    as_object,
    clone,
    dig,
    encode,
    is_number,
    same,
)
from editor_backend.scene.library import Library
from editor_backend.scene.schema.fields import Field
from editor_backend.scene.schema.values import (
    UUID_RULE,
    contradictions,
    convert,
    is_path,
    limit_fault,
    names_asset,
    wrong_value,
)

MAX_WARNINGS = 20


def _places(data: Any, steps: list[str]) -> Iterator[tuple[Any, Any]]:
    """Each object or list that has the field, with its key there. The step * is every item."""
    step, *rest = steps
    keys: list[Any] = []
    if type(data) is dict:
        keys = [key for key in data if step in (key, "*")]
    elif type(data) is list and step == "*":
        keys = list(range(len(data)))
    for key in keys:
        if rest:
            yield from _places(data[key], rest)
        else:
            yield data, key


def _values(data: Any, name: str) -> list[Any]:
    return [holder[key] for holder, key in _places(data, name.split("."))]


def _all_fields(kind: AssetType) -> dict[str, Field]:
    """With the objects that hold them, such as `startSize` for `startSize.min`."""
    groups = (name.partition(".")[0] for name in SCHEMAS[kind] if "." in name)
    return dict.fromkeys(groups, Field("object")) | SCHEMAS[kind] | DETAILS.get(kind, {})


def converted(kind: AssetType, data: Any, old: Json) -> Any:
    """A copy with "#802020" and "0.5" stored in their types, and null turned into the default."""
    data = clone(data)
    for name, field in _all_fields(kind).items():
        keeps_null = None in _values(old, name)
        for holder, key in list(_places(data, name.split("."))):
            value = holder[key]
            if value is None and type(holder) is dict and not keeps_null:
                del holder[key]
            elif type(value) is str and (stored := convert(field, value)) is not ABSENT:
                holder[key] = stored
    return data


def check_shape(kind: AssetType, data: Any) -> None:
    """Refuses what can't be an asset at all."""
    if type(data) is not dict or not data:
        raise Refusal(
            "invalid_asset",
            f"The {kind} must be an object with at least one field, not {brief(data)}. "
            f"asset-schema?type={kind} has an example.",
        )
    if type(data.get("tracks", [])) is not list:
        raise Refusal("invalid_asset", f"tracks must be a list, not {brief(data['tracks'])}.")


def refuse_new_faults(kind: AssetType, old: Json, data: Json, library: Library) -> None:
    """Refuses a wrong value, unless the asset has that very value already."""
    old = converted(kind, old, old)
    for name, field in _all_fields(kind).items():
        for value in _values(data, name):
            refusal = _refusal_of(name, field, value)
            if refusal and not any(same(value, held) for held in _values(old, name)):
                raise refusal
    known = _contradictions(kind, old)
    for rule, fault in _contradictions(kind, data).items():
        if rule not in known:
            raise Refusal("invalid_op", fault + ".")
    if kind == "animation":
        held_keys = set(_keys_past_limits(old, library))
        for fault in _keys_past_limits(data, library):
            if fault not in held_keys:
                raise Refusal("invalid_op", fault)
    held_items = {encode(item) for item, _ in _item_faults(kind, old)}
    for item, fault in _item_faults(kind, data):
        if encode(item) not in held_items:
            raise Refusal("invalid_asset", fault)


def _refusal_of(name: str, field: Field, value: Any) -> Refusal | None:
    if field.lenient and type(value) is str:
        return None
    if (field.also == "number" and is_number(value)) or (field.also == "array" and as_list(value)):
        return None
    if convert(field, value) is ABSENT:
        # A fraction where a count belongs is past the field's limits, not of another type.
        is_fraction = field.type == "integer" and is_number(value)
        message = wrong_value(name, field, value) + "."
        return Refusal("invalid_op" if is_fraction else "invalid_asset", message)
    fault = limit_fault(name, field, value)
    return Refusal("invalid_op", fault + ".") if fault else None


def _contradictions(kind: AssetType, data: Json) -> dict[str, str]:
    fields = _all_fields(kind)
    given = {name: dig(data, tuple(name.split("."))) for name in fields}
    return contradictions("", fields, {n: v for n, v in given.items() if v is not ABSENT})


def _keys_past_limits(data: Json, library: Library) -> Iterator[str]:
    """The keys of a clip that would give a trait's field a value that an edit can't give it."""
    for track in map(as_object, as_list(data.get("tracks"))):
        name, key = str(track.get("trait")), str(track.get("field"))
        field = library.traits[name].fields.get(key) if name in library.traits else None
        if field and field.type == "number" and not field.soft_limits:
            for value in filter(is_number, _values(track, "keys.*.v")):
                if fault := limit_fault(f"A key of {name}.{key}", field, value):
                    yield fault + "."


def _item_faults(kind: AssetType, data: Json) -> Iterator[tuple[Any, str]]:
    """The items of a timeline that the engine would drop."""
    tracks = as_list(data.get("tracks")) if kind == "timeline" else []
    for number, track in enumerate(map(as_object, tracks)):
        if name := items_of(track.get("type")):
            for item in as_list(track.get(name)):
                if fault := item_fault(track["type"], item):
                    yield item, f"Track {number}: " + fault


def check_patched(kind: AssetType, old: Json, data: Json, library: Library) -> list[str]:
    """Refuses a new path in place of a GUID, and returns warnings of new keys that are unknown."""
    for name, field in SCHEMAS[kind].items():
        value = data.get(name)
        if field.asset and is_path(value) and value != old.get(name):
            raise Refusal("invalid_asset", _path_fault(name, value, library))
    known = {name.partition(".")[0] for name in _all_fields(kind)} | {"id", "version", "name"}
    unknown = [key for key in data if key not in old and key not in known]
    return [
        f"The {kind} has no known key {brief(key)}; it is stored.{did_you_mean(key, sorted(known))}"
        for key in unknown[:MAX_WARNINGS]
    ]


def _path_fault(name: str, path: Any, library: Library) -> str:
    sidecar = f"/{path.lstrip('./')}.meta.json"
    guids = [guid for guid, asset in library.assets.items() if asset.path.endswith(sidecar)]
    advice = f"Its GUID is {guids[0]}." if len(guids) == 1 else "import-asset gives it one."
    text = f"{name} takes an image's GUID, not the path {brief(path)}. {advice}"
    return coded("path_for_image", text, field=name, path=path[:200])


def warnings_about(kind: AssetType, old: Json, data: Json, library: Library) -> list[str]:
    """The faults that the asset had already, and what is stored but may not show."""
    warnings = list(islice(_faults(kind, data, library), MAX_WARNINGS))
    guid = data.get("id")
    if type(guid) is str and guid and "id" not in old and not UUID.fullmatch(guid):
        warnings.append(f"The id {brief(guid)} won't resolve: {UUID_RULE}.")
    return warnings


def _faults(kind: AssetType, data: Json, library: Library) -> Iterator[str]:
    for name, field in _all_fields(kind).items():
        for value in _values(data, name):
            if refusal := _refusal_of(name, field, value):
                yield refusal.message
            elif field.choices and value not in field.choices:
                yield (
                    f"{name} {brief(value)} loads only if the game defines it: the engine has "
                    f"{', '.join(field.choices)}."
                )
            elif field.asset and is_path(value):
                yield _path_fault(name, value, library)
            elif names_asset(field.asset, value) and not UUID.fullmatch(value):
                yield f"{name} is {brief(value)}: {UUID_RULE}."
    yield from (fault + "." for fault in _contradictions(kind, data).values())
    yield from (fault for _, fault in _item_faults(kind, data))
    if kind == "material":
        yield from _idle_settings(data)


def _idle_settings(material: Json) -> Iterator[str]:
    opacity = material.get("opacity", 1)
    cut_out = material.get("alphaTest")
    if is_number(opacity) and opacity < 1 and not (material.get("transparent") or cut_out):
        yield coded("opacity_idle", "opacity shows only with transparent:true.")
    kind, shader = material.get("type", "pbr"), material.get("shader") or "builtin"
    if kind in ("pbr", "unlit") and shader not in ("builtin", kind):
        yield coded(
            "shader_idle",
            'shader counts only with type "custom". type chooses the kind: pbr, unlit or custom.',
        )
