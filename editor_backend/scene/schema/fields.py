"""How a trait and its fields are declared."""

from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from editor_backend.contract.base import Json

FieldType = Literal[
    "number", "integer", "boolean", "string", "color", "enum", "point", "polygon", "polygons",
    "parent", "array", "object", "any",
]  # fmt: skip


class Field(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value beyond `min`, `max` or `above` (which is exclusive) gets a warning.

    `asset` is the type of asset whose GUID it holds. A `lenient` field warns of a value of the
    wrong type where another refuses it. The engine alone writes a `runtime` field.
    """

    type: FieldType
    default: Any = None
    choices: tuple[str, ...] = ()
    min: float | None = None
    max: float | None = None
    above: float | None = None
    unit: str = ""
    asset: str = ""
    lenient: bool = False
    runtime: bool = False


class Trait(msgspec.Struct, frozen=True):
    """A name close to that of a `lenient` trait may be a game's own, and is not refused."""

    description: str
    fields: dict[str, Field]
    lenient: bool = False

    @property
    def defaults(self) -> Json:
        fields = self.fields.items()
        return {name: f.default for name, f in fields if f.default is not None and not f.runtime}

    def describe(self) -> Json:
        fields = {n: replace(f, lenient=False) for n, f in self.fields.items() if not f.runtime}
        examples = {"point": [4, 0], "polygon": [[0, 0], [4, 0], [4, 3]], "color": "#ff8800"}
        example = {n: examples.get(f.type, f.default) for n, f in list(fields.items())[:3]}
        if "start" in example and "end" in example:
            example["start"] = [0, 0]
        return {
            "description": self.description,
            "fields": msgspec.to_builtins(fields),
            "example": {name: value for name, value in example.items() if value is not None},
        }

    def extended(self, **fields: Any) -> "Trait":
        """With more fields, which are lenient."""
        return replace(self, fields=self.fields | lenient_trait("", **fields).fields)


_TYPES: dict[type, FieldType] = {bool: "boolean", int: "number", float: "number", str: "string"}


def field_like(default: Any) -> Field:
    return (
        default if isinstance(default, Field) else Field(_TYPES.get(type(default), "any"), default)
    )


def trait(description: str, /, **fields: Any) -> Trait:
    """Each field is a Field, or just its default."""
    return Trait(description, {name: field_like(field) for name, field in fields.items()})


def lenient_trait(description: str, /, **fields: Any) -> Trait:
    checked = trait(description, **fields).fields
    return Trait(description, {n: replace(f, lenient=True) for n, f in checked.items()}, True)


def choice(*choices: str, default: str | None = None) -> Field:
    return Field("enum", choices[0] if default is None else default, choices)


def color(default: int = 0xFFFFFF) -> Field:
    return Field("color", default)


def asset(kind: str) -> Field:
    return Field("string", "", asset=kind)


def size(default: float | None, unit: str = "") -> Field:
    return Field("number", default, min=0, unit=unit)


def positive(default: float | None, unit: str = "") -> Field:
    return Field("number", default, above=0, unit=unit)


def share(default: float) -> Field:
    return Field("number", default, min=0, max=1)


def each(names: str, field: Any) -> dict[str, Any]:
    """Several fields that are alike."""
    return dict.fromkeys(names.split(), field)


def runtime(**defaults: Any) -> dict[str, Field]:
    return {name: replace(field_like(value), runtime=True) for name, value in defaults.items()}


ENTITY = Field("parent", "")
