"""The one place where a request is checked against its declaration, and a fault put in words."""

import codecs
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from editor_backend.contract.base import MAX_OPS, Json, Params
from editor_backend.contract.body_limits import check_limits
from editor_backend.contract.schemas import op_schemas, plain_schema
from editor_backend.contract.spellings import respelled
from editor_backend.dispatch.call import Call
from editor_backend.errors import Code, Refusal, brief, coded, did_you_mean
from editor_backend.jsontext.values import decode

# For each kind of pydantic's faults: what the parameter takes, or what its limit is called.
_TAKES = {
    "bool": "true or false",
    "dict": "an object",
    "finite": "a number",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "an object",
    "string": "a string",
}
_NUMBER_LIMITS = {"ge": "minimum", "gt": "above", "le": "maximum"}
_LENGTH_LIMITS = {"min_length": "minimum", "max_length": "maximum"}

_op_schemas = cache(op_schemas)
_schema_of = cache(plain_schema)


def decode_body(text: bytes) -> Json:
    text = text.removeprefix(codecs.BOM_UTF8)
    check_limits(text)
    try:
        body = decode(text) if text.strip() else {}
    except ValueError as error:
        raise Refusal("invalid_request", f"The body is not UTF-8 JSON: {error}.") from None
    if type(body) is not dict:
        raise Refusal("invalid_request", "The body must be a JSON object.")
    return body


def parse_params(call: Call, given: Json) -> Params:
    """Checks a decoded body or a query.

    A query's values are all text, so only a body is held to exact types.
    """
    if isinstance(batch := given.get("ops"), list) and len(batch) > MAX_OPS:
        raise Refusal("too_large", f"A call takes at most {MAX_OPS:,} ops. Split it.")
    try:
        return call.params.model_validate(respelled(call.params, given), strict=not call.uses_query)
    except ValidationError as error:
        problems = error.errors(include_url=False)
        # A misspelt key explains a missing one, so it is the better thing to report.
        unknown = (problem for problem in problems if problem["type"] == "extra_forbidden")
        raise _refusal(call, next(unknown, problems[0])) from None


def _refusal(call: Call, problem: ErrorDetails) -> Refusal:
    """Says what pydantic found, in the call's own parameters or in one of its ops."""
    where = problem["loc"]
    if where[:1] == ("ops",) and len(where) > 1 and isinstance(index := where[1], int):
        op = str(where[2]) if len(where) > 2 else None
        start = f"Op {index} ({op}): " if op else f"Op {index}: "
        message = _message(start, problem, where[3:], _op_schemas()[op] if op else {})
        return Refusal("invalid_op", message, opIndex=index)
    code: Code = "invalid_op" if where[:1] == ("spec",) and len(where) > 1 else "invalid_request"
    return Refusal(code, _message(f"{call.name}: ", problem, where, _schema_of(call.params)))


def _message(start: str, problem: ErrorDetails, where: Sequence[int | str], schema: Json) -> str:
    """Words a fault and gives it a code. `where` is its place in what `schema` describes."""
    kind, context = problem["type"], problem.get("ctx", {})
    field, known = _field_at(where, schema)
    if kind == "extra_forbidden":
        field = ".".join(map(str, where))
        text = f"{start}unknown parameter {brief(field)}.{did_you_mean(str(where[-1]), known)}"
        text += f" It takes: {', '.join(known) or 'nothing'}"
        return coded("unknown_parameter", text, field=field[:200], known=known) + "."
    if kind == "missing":
        return coded("missing_parameter", f"{start}{field} is required", field=field) + "."
    if kind.startswith("union_tag"):
        return _wrong_op(start, context.get("tag")) + "."

    reason = problem["msg"].removeprefix("Value error, ")
    if not field:
        return coded("parameters_at_odds", start + reason, rule=reason) + "."
    data: Json = {"field": field, "value": brief(problem["input"])}
    text = f"{start}{field} is {data['value']}: {reason}"
    if limits := _limits(context, _NUMBER_LIMITS):
        return coded("out_of_range", text, **data, **limits) + "."
    if limits := _limits(context, _LENGTH_LIMITS):
        unit = "character" if kind.startswith("string") else "item"
        return coded("wrong_length", text, **data, **limits, unit=unit) + "."
    if kind == "literal_error":
        takes = f"one of {context['expected']}"
    else:
        # Our own validators say "give" and then what the parameter takes.
        takes = _TAKES.get(kind.partition("_")[0], reason.removeprefix("give "))
    return coded("wrong_value", text, **data, takes=takes) + "."


def _wrong_op(start: str, op: str | None) -> str:
    known = list(_op_schemas())
    listed = f"The ops are: {', '.join(known)}"
    if not op:
        return coded("missing_parameter", f"{start}op is required. {listed}", field="op")
    text = f"{start}unknown op {brief(op)}.{did_you_mean(op, known)} {listed}"
    return coded(
        "wrong_value", text, field="op", value=brief(op), takes=f"one of {', '.join(known)}"
    )


def _field_at(where: Sequence[int | str], schema: Json) -> tuple[str, list[str]]:
    """The name of a place, such as `grid.count.0`, and the parameters that the value there has.

    Steps that the schema lacks are left out: pydantic adds one for each choice of a union.
    """
    steps = []
    for step in where:
        inner = schema.get("items") if type(step) is int else schema.get("properties", {}).get(step)
        if inner is not None or type(step) is int:
            steps.append(str(step))
            schema = inner or {}
    return ".".join(steps), list(schema.get("properties", ()))


def _limits(context: dict[str, Any], names: dict[str, str]) -> Json:
    return {name: context[key] for key, name in names.items() if key in context}
