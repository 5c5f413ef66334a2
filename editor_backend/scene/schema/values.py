"""The rules for values: what a field accepts, and which unknown names are misspellings."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from rapidfuzz.distance import OSA

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded, did_you_mean, listed_by
from editor_backend.jsontext.values import ABSENT, UUID, is_number, same
from editor_backend.scene.schema.fields import FARTHEST, Field, FieldType, Trait

UUID_RULE = "the engine finds an asset only by an id that is shaped like a UUID"

_NUMERAL = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", re.ASCII)
_URL = re.compile(r"(https?|data|blob):", re.IGNORECASE)
# The axis or dimension that tells such names as anchorAX and Zone3D from their siblings.
_VARIANT = re.compile(r"[A-Z0-9]+$")
SPRITE_SHAPES = ("square", "circle", "triangle")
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


def to_polygons(value: Any) -> Any:
    polygons = [to_polygon(item) for item in value] if type(value) is list else [ABSENT]
    return ABSENT if ABSENT in polygons else polygons


_TYPES: dict[FieldType, tuple[Callable[[Any], Any], str]] = {
    "number": (to_number, "a number"),
    "integer": (_to_integer, "a whole number"),
    "boolean": (to_boolean, "true or false"),
    "string": (lambda value: value if type(value) is str else ABSENT, "a string"),
    "color": (to_color, 'a colour, as "#rrggbb" or an integer up to 16777215'),
    "point": (to_point, "a point, [x,z]"),
    "polygon": (to_polygon, "at least three [x,z] points"),
    "parent": (lambda value: value if type(value) in (str, int) else ABSENT, "a GUID or an id"),
    "polygons": (to_polygons, "a list of polygons, each of at least three [x,z] points"),
    "array": (lambda value: value if type(value) is list else ABSENT, "a list"),
    "object": (lambda value: value if type(value) is dict else ABSENT, "an object"),
    "any": (lambda value: value, "any value"),
}


def convert(field: Field, value: Any) -> Any:
    if field.type == "color" and type(value) is int and value == field.default:
        return value  # the engine spells "no colour" as -1
    if field.choices:
        return value if value in field.choices else ABSENT
    return _TYPES.get(field.type, _TYPES["string"])[0](value)


def expectation(field: Field) -> str:
    if field.choices:
        return "one of " + ", ".join(map(repr, field.choices))
    return _TYPES.get(field.type, _TYPES["string"])[1]


def wrong_value(label: str, field: Field, value: Any, verb: str = "should be") -> str:
    """Says that a value isn't of its field's type, with no full stop."""
    takes, given = expectation(field), brief(value)
    text = f"{label} {verb} {takes}, not {given}"
    return coded("wrong_value", text, field=label, takes=takes, value=given)


def misspelling_of(word: str, known: Mapping[str, Field | Trait]) -> str | None:
    """The known name that differs only by letter case, one letter or a swap.

    A lenient name has siblings that we don't know, so it takes more to be its misspelling.
    """
    lowered, stem = word.lower(), _VARIANT.sub("", word)
    close: list[tuple[bool, int, int, str]] = []
    for name, declared in known.items():
        distance = OSA.distance(lowered, name.lower(), score_cutoff=1)
        if distance > 1 or (
            distance and declared.lenient and (len(name) < 5 or stem == _VARIANT.sub("", name))
        ):
            continue
        close.append((declared.lenient, distance, len(close), name))
    return min(close)[-1] if close else None


def check_trait_name(
    traits: dict[str, Trait], name: str, present: Collection[str], warn: Callable[[str], None]
) -> None:
    if name in traits:
        return
    meant = None if name in present else misspelling_of(name, traits)
    hint = f" Did you mean '{meant}'?" if meant else ""
    if meant and not traits[meant].lenient:
        raise Refusal(
            "invalid_op",
            f"Unknown trait {brief(name)}.{hint} If not, declare the trait in editor.toml.",
        )
    warn(f"Trait {brief(name)} is not a known one, so it is stored unchecked.{hint}")


def check_fields(
    name: str, trait: Trait | None, fields: Json, present: Json, warn: Callable[[str], None]
) -> Json:
    """Returns the fields as they should be stored, or refuses one. `present` is the trait now.

    Null takes a stored value away, so that the default shows. It comes back as ABSENT.
    """
    checked = {}
    for key, value in fields.items():
        field = trait.fields.get(key) if trait else None
        if trait and field is None:
            _check_unknown_field(name, trait, key, present, _ignore if value is None else warn)
        if value is None:
            if key in present:
                checked[key] = ABSENT
        elif field is None:
            checked[key] = value
        elif same(present.get(key, ABSENT), value) and convert(field, value) is ABSENT:
            checked[key] = value  # a fault that the file already has blocks nothing
        else:
            checked[key] = _check_value(f"{name}.{key}", field, value, present.get(key), warn)
    return checked


def _ignore(warning: str) -> None:
    pass


def _check_value(
    label: str, field: Field, value: Any, present: Any, warn: Callable[[str], None]
) -> Any:
    converted = convert(field, value)
    if converted is ABSENT:
        fault = wrong_value(label, field, value, "takes")
        is_fraction = field.type == "integer" and is_number(value)
        if not field.lenient or (is_fraction and not field.soft_limits):
            raise Refusal("invalid_op", fault + ".")
        warn(fault + ". It is stored as given.")
        return value
    is_new = not same(converted, present)
    if (limit := limit_fault(label, field, converted)) and is_new and not field.soft_limits:
        raise Refusal("invalid_op", limit + ".")
    for fault in value_faults(label, field, converted):
        takes_guid = field.asset not in ("", "sprite") and not field.lenient
        if takes_guid and is_path(value) and is_new:
            raise Refusal("invalid_op", fault + "." + listed_by("scan-assets"))
        warn(fault + ".")
    return converted


def is_path(value: Any) -> bool:
    if type(value) is not str or _URL.match(value):
        return False
    return "/" in value or value.lower().endswith((".json", ".png", ".jpg", ".jpeg", ".webp"))


def names_asset(kind: str, value: Any) -> bool:
    """Whether the value is meant to be the GUID of one of the project's assets."""
    if not kind or type(value) is not str or _URL.match(value):
        return False
    return bool(value) and not (kind == "sprite" and value in SPRITE_SHAPES)


def limit_fault(label: str, field: Field, value: Any) -> str | None:
    """How a value of the right type is past its field's limits, if it is."""

    def past(words: str, **limit: float) -> str:
        text = f"{label} is {value:g}, {words}"
        return coded("out_of_range", text, field=label, value=brief(value), **limit)

    if is_number(value):
        if field.min is not None and value < field.min:
            return past(f"below its minimum of {field.min:g}", minimum=field.min)
        if field.above is not None and value <= field.above:
            return past(f"but should be above {field.above:g}", above=field.above)
        if field.max is not None and value > field.max:
            return past(f"above its maximum of {field.max:g}", maximum=field.max)
    elif field.type in ("point", "polygon", "polygons") and _farthest(value) > FARTHEST:
        return f"{label} has a point that is more than {FARTHEST:g} m away"
    elif label == "EntityAttributes.name" and not value.strip():
        return f"{label} is empty, so nothing can refer to the entity by name"
    return None


def _farthest(points: Any) -> float:
    return max(map(_farthest, points), default=0) if type(points) is list else abs(points)


def contradictions(trait: str, fields: Mapping[str, Field], given: Json) -> dict[str, str]:
    """The values that are at odds with another field's, each under a name for the broken rule.

    A field that isn't given counts with its default. `trait` is "" for an asset.
    """

    def value_of(key: str) -> Any:
        return given.get(key, fields[key].default if key in fields else None)

    found, prefix = {}, f"{trait}." if trait else ""
    for key, field in fields.items():
        other = field.at_most or field.below
        if not (other and is_number(low := value_of(key)) and is_number(high := value_of(other))):
            continue
        if low > high or (field.below and low == high):
            relation = "below" if field.below else "at most"
            found[key] = coded(
                "values_at_odds",
                f"{prefix}{key} is {low:g}, but should be {relation} {other}, {high:g}",
                field=key,
                other=other,
                relation=relation,
            )
    if trait == "Camera" and value_of("near") == 0 and value_of("projection") != "orthographic":
        found["projection"] = "Camera.near is 0, which only an orthographic camera can have"
    return found


def value_faults(label: str, field: Field, value: Any) -> Iterator[str]:
    """What is wrong with a value of the right type."""
    if fault := limit_fault(label, field, value):
        yield fault
    elif names_asset(field.asset, value) and not UUID.fullmatch(value):
        if is_path(value):
            yield f"{label} takes an asset's GUID, not the path {brief(value)}"
        else:
            yield f"{label} is {brief(value)}: {UUID_RULE}"


def _check_unknown_field(
    name: str, trait: Trait, key: str, present: Json, warn: Callable[[str], None]
) -> None:
    meant = None if key in present else misspelling_of(key, trait.fields)
    hint = f" Did you mean '{meant}'?" if meant else ""
    if name == "Transform" or (meant and not trait.fields[meant].lenient):
        advice = "" if name == "Transform" else " Declare any other in editor.toml."
        raise Refusal(
            "invalid_op",
            f"{name} has no field {brief(key)}.{hint or did_you_mean(key, trait.fields)} "
            f"Its fields are: {', '.join(trait.fields)}.{advice}",
        )
    warn(f"{name} has no known field {brief(key)}, so it is stored unchecked.{hint}")


def faults_of(name: str, trait: Trait, fields: Json) -> Iterable[str]:
    """What is wrong with stored values. A file gets no leeway in spelling."""
    for key, value in fields.items():
        if (field := trait.fields.get(key)) is None:
            if meant := misspelling_of(key, trait.fields):
                yield f"{name} has the field {brief(key)}, perhaps meaning '{meant}'"
        elif same(convert(field, value), value):
            yield from value_faults(f"{name}.{key}", field, value)
        else:
            yield wrong_value(f"{name}.{key}", field, value)
    if trait.has_related_fields:
        yield from contradictions(name, trait.fields, fields).values()
