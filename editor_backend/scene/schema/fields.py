"""How the fields of a trait or an asset are declared."""

from functools import cached_property
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from editor_backend.contract.base import Json

# A graphics card's numbers can't place anything beyond this.
FARTHEST = 1e9

FieldType = Literal[
    "number", "integer", "boolean", "string", "color", "enum", "point", "polygon", "polygons",
    "parent", "array", "object", "any",
]  # fmt: skip


class Field(
    msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, rename="camel"
):
    """One value of a trait or an asset: its type, its default and its limits."""

    type: FieldType
    default: Any = None
    choices: tuple[str, ...] = ()
    min: float | None = None
    max: float | None = None
    # A lower limit that is itself too low.
    above: float | None = None
    # The name of another field, which this one may not exceed, or has to stay under.
    at_most: str = ""
    below: str = ""
    unit: str = ""
    description: str = ""
    # The type of asset whose GUID it holds.
    asset: str = ""
    # A second type that an asset's field may have.
    also: str = ""
    # Few assets set it, so it is left out of new files.
    rare: bool = False
    # The engine alone writes it.
    runtime: bool = False
    # A value of another type, or another choice, gets a warning and is stored.
    lenient: bool = False
    # So does a value past its limits.
    soft_limits: bool = False

    def describe(self) -> Json:
        """What the schema routes say of it."""
        described: Json = msgspec.to_builtins(
            replace(self, also="", lenient=False, soft_limits=False)
        )
        return described


class Trait(msgspec.Struct, frozen=True, dict=True):
    """A name close to that of a `lenient` trait may be a game's own, and is not refused."""

    description: str
    fields: dict[str, Field]
    lenient: bool = False

    @property
    def defaults(self) -> Json:
        fields = self.fields.items()
        return {name: f.default for name, f in fields if f.default is not None and not f.runtime}

    @cached_property
    def has_related_fields(self) -> bool:
        return any(field.at_most or field.below for field in self.fields.values())

    def describe(self) -> Json:
        """What `trait-schema` says of it."""
        fields = {name: field for name, field in self.fields.items() if not field.runtime}
        examples = {"point": [4, 0], "polygon": [[0, 0], [4, 0], [4, 3]], "color": "#ff8800"}
        example = {n: examples.get(f.type, f.default) for n, f in list(fields.items())[:3]}
        if "start" in example and "end" in example:
            example["start"] = [0, 0]
        return {
            "description": self.description,
            "fields": {name: field.describe() for name, field in fields.items()},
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


def declared(fields: dict[str, Any]) -> dict[str, Field]:
    """Each field is given as a Field, or just by its default."""
    return {name: field_like(field) for name, field in fields.items()}


def trait(description: str, /, **fields: Any) -> Trait:
    return Trait(description, declared(fields))


def lenient_trait(description: str, /, **fields: Any) -> Trait:
    """A game may have another trait of this name, so only a number past its limits is refused."""
    lenient = {name: replace(field, lenient=True) for name, field in declared(fields).items()}
    return Trait(description, lenient, lenient=True)


def engine_trait(description: str, /, **fields: Any) -> Trait:
    """One that differs between the engine's versions, so that no value is refused."""
    known = lenient_trait(description, **fields)
    return replace(known, fields={n: replace(f, soft_limits=True) for n, f in known.fields.items()})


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


def share(default: float | None) -> Field:
    return Field("number", default, min=0, max=1)


def each(names: str, field: Any) -> dict[str, Any]:
    """Several fields that are alike."""
    return dict.fromkeys(names.split(), field)


def runtime(**defaults: Any) -> dict[str, Field]:
    return {name: replace(field_like(value), runtime=True) for name, value in defaults.items()}


ENTITY = Field("parent", "")
