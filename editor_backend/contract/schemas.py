"""JSON Schemas of the declarations in a plain form: no references, no unions, a type on all."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from editor_backend.contract.base import Json
from editor_backend.contract.ops import Op


class UntitledSchemas(GenerateJsonSchema):
    """Leaves out each field's title, which only repeats its name."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def plain_schema(declaration: Any, *, nulls: bool = False) -> Json:
    """Without `nulls`, a field that may be null reads as one that may be left out."""
    schema = TypeAdapter(declaration).json_schema(schema_generator=UntitledSchemas)
    return _plain(schema, schema.pop("$defs", {}), nulls)


def op_schemas() -> dict[str, Json]:
    """Each op's own schema, by its name."""
    union = TypeAdapter(Op).json_schema(schema_generator=UntitledSchemas)
    ops = (_plain(ref, union["$defs"], nulls=False) for ref in union["oneOf"])
    return {op["properties"]["op"]["enum"][0]: op for op in ops}


def types_of(schema: Json) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else list(declared)


def _plain(schema: Json, definitions: Json, nulls: bool) -> Json:
    plain = {k: v for k, v in schema.items() if k not in ("title", "discriminator")}
    if ref := plain.pop("$ref", None):
        return _plain(definitions[ref.rpartition("/")[2]] | plain, definitions, nulls)
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    if plain.get("default", ...) is None:
        del plain["default"]
    if plain.get("additionalProperties") is True:
        del plain["additionalProperties"]
    if "items" in plain:
        plain["items"] = _plain(plain["items"], definitions, nulls)
    if "properties" in plain:
        plain["properties"] = {
            name: _plain(field, definitions, nulls or _needs_null(plain, name))
            for name, field in plain["properties"].items()
        }
    if choices := plain.pop("anyOf", None):
        kept = [_plain(c, definitions, nulls) for c in choices if nulls or c != {"type": "null"}]
        return _either(kept) | plain
    if choices := plain.pop("oneOf", None):
        return _tagged([_plain(choice, definitions, nulls) for choice in choices]) | plain
    return plain


def _needs_null(owner: Json, name: str) -> bool:
    """A required field can't be left out, so its null has to stay."""
    choices = owner["properties"][name].get("anyOf", ())
    return name in owner.get("required", ()) and {"type": "null"} in choices


def _either(choices: list[Json]) -> Json:
    merged = {key: value for choice in reversed(choices) for key, value in choice.items()}
    types = list(dict.fromkeys(kind for choice in choices for kind in types_of(choice)))
    merged["type"] = types[0] if len(types) == 1 else types
    if "enum" in merged:
        merged["enum"] = [value for choice in choices for value in choice.get("enum", [None])]
    return merged


def _tagged(variants: list[Json]) -> Json:
    """One object with the fields of every variant. It requires what all of them require."""
    fields: dict[str, list[Json]] = {}
    for variant in variants:
        for name, field in variant["properties"].items():
            fields.setdefault(name, []).append(field)
    return {
        "type": "object",
        "properties": {name: _either(choices) for name, choices in fields.items()},
        "required": [n for n in fields if all(n in v.get("required", ()) for v in variants)],
        "additionalProperties": False,
    }
