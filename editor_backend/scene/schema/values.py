"""The rules for values: what a field accepts, and which unknown names are misspellings."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from rapidfuzz.distance import OSA

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.jsontext.values import ABSENT, is_number, same
from editor_backend.scene.schema.traits import ASSET_FIELDS, Field, FieldType, Trait

_NUMERAL = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", re.ASCII)
_HEX_COLOR = re.compile(r"#([0-9a-f]{3})|(?:#|0x)([0-9a-f]{6})", re.IGNORECASE)


def to_number(value: Any) -> Any:
    """Like each converter here, it returns ABSENT for a value that it can't read."""
    if type(value) is str and len(value) < 100 and _NUMERAL.fullmatch(value):
        value = float(value)
    if not is_number(value) or not math.isfinite(value):
        return ABSENT
    return int(value) if value == int(value) and abs(value) < 2**53 else value


def _to_integer(value: Any) -> Any:
    number = to_number(value)
    return number if type(number) is int else ABSENT


def to_boolean(value: Any) -> Any:
    if type(value) is str:
        return {"true": True, "false": False}.get(value.lower(), ABSENT)
    return value if type(value) is bool else ABSENT


def to_color(value: Any) -> Any:
    if type(value) is str and (match := _HEX_COLOR.fullmatch(value)):
        return int(match[2] or "".join(digit * 2 for digit in match[1]), 16)
    if type(value) is str and len(value) == 6:
        return ABSENT  # "112233" could be decimal or hex
    number = _to_integer(value)
    return number if number is not ABSENT and 0 <= number <= 0xFFFFFF else ABSENT


def to_point(value: Any) -> Any:
    point = [to_number(item) for item in value] if type(value) is list else []
    return point if len(point) == 2 and ABSENT not in point else ABSENT


def to_polygon(value: Any) -> Any:
    points = [to_point(item) for item in value] if type(value) is list else []
    return points if len(points) >= 3 and ABSENT not in points else ABSENT


_TYPES: dict[FieldType, tuple[Callable[[Any], Any], str]] = {
    "number": (to_number, "a number"),
    "integer": (_to_integer, "a whole number"),
    "boolean": (to_boolean, "true or false"),
    "string": (lambda value: value if type(value) is str else ABSENT, "a string"),
    "color": (to_color, 'a colour, as "#rrggbb" or an integer up to 16777215'),
    "point": (to_point, "a point, [x,z]"),
    "polygon": (to_polygon, "at least three [x,z] points"),
    "parent": (lambda value: value if type(value) in (str, int) else ABSENT, "a GUID or an id"),
    "any": (lambda value: value, "any value"),
}


def convert(field: Field, value: Any) -> Any:
    if field.choices:
        return value if value in field.choices else ABSENT
    return _TYPES.get(field.type, _TYPES["string"])[0](value)


def expectation(field: Field) -> str:
    if field.choices:
        return "one of " + ", ".join(map(repr, field.choices))
    return _TYPES.get(field.type, _TYPES["string"])[1]


def misspelling_of(word: str, known: Iterable[str]) -> str | None:
    """The known name that differs only by letter case, one letter or a swap."""
    lowered = word.lower()
    distances = {name: OSA.distance(lowered, name.lower(), score_cutoff=1) for name in known}
    closest = min(distances, key=distances.__getitem__, default=None)
    return closest if closest is not None and distances[closest] <= 1 else None


def check_trait_name(
    traits: dict[str, Trait], name: str, present: Collection[str], warn: Callable[[str], None]
) -> None:
    if name in traits:
        return
    if name not in present and (meant := misspelling_of(name, traits)):
        raise Refusal(
            "invalid_op",
            f"Unknown trait {brief(name)}. Did you mean '{meant}'? "
            "If not, declare the trait in editor.toml.",
        )
    warn(f"Trait {brief(name)} is not a known one, so it is stored unchecked.")


def check_fields(
    name: str, trait: Trait, fields: Json, present: Json, warn: Callable[[str], None]
) -> Json:
    """The fields as they should be stored. `present` is what the entity has now."""
    checked = {}
    for key, value in fields.items():
        field = trait.fields.get(key)
        if field is None:
            _check_unknown_field(name, trait, key, present, warn)
            checked[key] = value
        elif (converted := convert(field, value)) is not ABSENT:
            checked[key] = converted
        elif same(present.get(key, ABSENT), value):
            checked[key] = value  # a fault that the file already has blocks nothing
        else:
            raise Refusal(
                "invalid_op", f"{name}.{key} takes {expectation(field)}, not {brief(value)}."
            )
    for key in ASSET_FIELDS.get(name, ()):
        if _is_path(value := checked.get(key)) and value != present.get(key):
            raise Refusal(
                "invalid_op",
                f"{name}.{key} takes an asset's GUID, not the path {brief(value)}. "
                "scan-assets lists the GUIDs.",
            )
    if name == "Wall" and ("start" in checked or "end" in checked):
        wall = present | checked
        if wall.get("start") == wall.get("end"):
            raise Refusal("invalid_op", "A Wall's start and end must differ.")
    return checked


def _is_path(value: Any) -> bool:
    return type(value) is str and ("/" in value or value.lower().endswith(".json"))


def _check_unknown_field(
    name: str, trait: Trait, key: str, present: Json, warn: Callable[[str], None]
) -> None:
    meant = None if key in present else misspelling_of(key, trait.fields)
    if meant or name == "Transform":
        hint = f" Did you mean '{meant}'?" if meant else did_you_mean(key, trait.fields)
        advice = "" if name == "Transform" else " Declare any other in editor.toml."
        raise Refusal(
            "invalid_op",
            f"{name} has no field {brief(key)}.{hint} "
            f"Its fields are: {', '.join(trait.fields)}.{advice}",
        )
    warn(f"{name} has no known field {brief(key)}, so it is stored unchecked.")


def faults_of(name: str, trait: Trait, fields: Json) -> Iterable[str]:
    """What is wrong with stored values. A file gets no leeway in spelling."""
    for key, value in fields.items():
        field = trait.fields.get(key)
        if field and not same(convert(field, value), value):
            yield f"{name}.{key} should be {expectation(field)}, not {brief(value)}"
        elif field is None and (meant := misspelling_of(key, trait.fields)):
            yield f"{name} has the field {brief(key)}, perhaps meaning '{meant}'"
    if name == "Wall" and fields.get("start") == fields.get("end"):
        yield "Wall needs a start and an end that differ"
    if name == "Zone" and "polygon" not in fields:
        yield "Zone needs a polygon"
