"""The OpenAPI 3.1 document of the HTTP API."""

import re
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from editor_backend import __version__
from editor_backend.api.registry import ACTIONS, CALLS
from editor_backend.contract.base import Json
from editor_backend.contract.results import Failure
from editor_backend.contract.schemas import UntitledSchemas, plain_schema
from editor_backend.dispatch.call import ACTION_URL, Call
from editor_backend.errors import CODES

_SCHEMAS = "#/components/schemas/"
_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


class _ShortNames(UntitledSchemas):
    """Tells models of one name apart as ReparentEntityOps, not by their whole module path."""

    def normalize_name(self, name: str) -> str:
        short = re.sub(r"^(?:\w+\.)+(\w+)\.(\w+)$", lambda m: m[2] + m[1].title(), name)
        return super().normalize_name(short)


def openapi_document() -> dict[str, Any]:
    routed = [call for call in CALLS if call.name not in ACTIONS]
    bodies = [call.params for call in CALLS if not call.uses_query]
    models: list[type[BaseModel]] = [Failure, *bodies, *(call.result for call in CALLS)]
    found, definitions = models_json_schema(
        [(model, "validation") for model in dict.fromkeys(models)],
        ref_template=_SCHEMAS + "{model}",
        schema_generator=_ShortNames,
    )
    refs = {model: ref for (model, _), ref in found.items()}
    schemas: Json = definitions["$defs"]

    paths: dict[str, Json] = {}
    for call in routed:
        operation = _operation(call.name, call.description, refs[call.result])
        operation |= _query(call) if call.uses_query else _body(refs[call.params])
        operation |= _FILE_BODY if call.takes_file else {}
        paths.setdefault(call.url, {})[call.method.lower()] = operation

    mapping = {}
    for call in ACTIONS.values():
        name = call.name.title().replace("-", "") + "Action"
        params = schemas[refs[call.params]["$ref"].removeprefix(_SCHEMAS)]
        schemas[name] = _action_schema(call, params)
        mapping[call.name] = _SCHEMAS + name
    results = [refs[result] for result in dict.fromkeys(c.result for c in ACTIONS.values())]
    any_action = {
        "oneOf": [{"$ref": ref} for ref in mapping.values()],
        "discriminator": {"propertyName": "action", "mapping": mapping},
    }
    paths[ACTION_URL] = {
        "post": _operation("editor-action", "Run one action.", {"anyOf": results})
        | _body(any_action)
    }

    return {
        "openapi": "3.1.0",
        "info": {
            "title": "editor-backend",
            "version": __version__,
            "description": "Read and edit the scenes and assets of one project.",
        },
        "paths": paths,
        # The empty alternative: the daemon's owner needs none, unless --token was given.
        "security": [{}, {"token": []}],
        "components": {
            "schemas": schemas,
            "responses": _refusals(refs[Failure]),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _action_schema(call: Call, params: Json) -> Json:
    return params | {
        "description": call.description,
        "properties": {"action": {"type": "string", "const": call.name}, **params["properties"]},
        "required": ["action", *params.get("required", ())],
    }


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _body(schema: Json) -> Json:
    return {"requestBody": {"required": True, **_content(schema)}}


def _query(call: Call) -> Json:
    schema = plain_schema(call.params)
    return {
        "parameters": [
            {
                "name": name,
                "in": "query",
                "required": name in schema.get("required", ()),
                "description": field.pop("description", ""),
                "schema": field,
            }
            for name, field in schema["properties"].items()
        ]
    }


def _operation(name: str, summary: str, result: Json) -> Json:
    refusals = {
        str(status): {"$ref": f"#/components/responses/Refused{status}"}
        for status, _ in CODES.values()
    }
    return {
        "operationId": name,
        "summary": summary,
        "responses": {"200": {"description": "Done.", **_content(result)}, **refusals},
    }


def _refusals(failure: Json) -> Json:
    lines: dict[int, list[str]] = {}
    for code, (status, text) in CODES.items():
        lines.setdefault(status, []).append(f"- `{code}`: {text}")
    return {
        f"Refused{status}": {"description": "\n".join(listed), **_content(failure)}
        for status, listed in lines.items()
    }
