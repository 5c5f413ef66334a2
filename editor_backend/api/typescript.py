"""The declarations as TypeScript types, so that the page is checked against the same contract."""

import json
from collections.abc import Iterable, Iterator

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from editor_backend.api.registry import CALLS
from editor_backend.contract.base import Json
from editor_backend.contract.results import Failure
from editor_backend.contract.schemas import types_of

_SCALARS = {"integer": "number"}


def typescript_types() -> str:
    replies, reply_types = _declare([Failure, *(call.result for call in CALLS)], suffix="")
    params, param_types = _declare([call.params for call in CALLS], suffix="Params")
    rows = (
        f'  "{c.name}": {{ params: {param_types[c.params]}; reply: {reply_types[c.result]} }};\n'
        for c in CALLS
    )
    calls = f"export interface Calls {{\n{''.join(rows)}}}\n"
    proposable = json.dumps([call.name for call in CALLS if call.works_in_proposal])
    names = f"export const WORK_IN_PROPOSAL = {proposable};\n"
    return "\n".join([*replies, *params, calls, names])


def _declare(
    models: list[type[BaseModel]], suffix: str
) -> tuple[Iterator[str], dict[type[BaseModel], str]]:
    """The declarations of these models and their parts, and each model's name."""
    refs, schema = models_json_schema([(model, "validation") for model in dict.fromkeys(models)])
    declarations = (
        f"export type {_name(name)}{suffix} = {_type(shape, suffix)};\n"
        for name, shape in schema["$defs"].items()
    )
    return declarations, {model: _type(refs[model, "validation"], suffix) for model in models}


def _name(definition: str) -> str:
    """Where two models share a name, pydantic spells out their modules. The last one is enough."""
    return "".join(part[0].upper() + part[1:] for part in definition.split("__")[-2:])


def _type(schema: Json, suffix: str) -> str:
    if "$ref" in schema:
        return _name(schema["$ref"].rpartition("/")[2]) + suffix
    if "const" in schema:
        return json.dumps(schema["const"])
    if "enum" in schema:
        return _union(map(json.dumps, schema["enum"]))
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return _union(_type(choice, suffix) for choice in choices)
    return _union(_of_kind(kind, schema, suffix) for kind in types_of(schema)) or "unknown"


def _of_kind(kind: str, schema: Json, suffix: str) -> str:
    if kind == "array":
        item = _type(schema.get("items", {}), suffix)
        return f"({item})[]" if " | " in item else f"{item}[]"
    if kind != "object":
        return _SCALARS.get(kind, kind)
    if not schema.get("properties"):
        values = schema.get("additionalProperties")
        return f"Record<string, {_type(values if isinstance(values, dict) else {}, suffix)}>"
    fields = (
        f"  {name}{'' if name in schema.get('required', ()) else '?'}: {_type(field, suffix)};\n"
        for name, field in schema["properties"].items()
    )
    return f"{{\n{''.join(fields)}}}"


def _union(types: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(types))
