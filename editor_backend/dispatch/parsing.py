"""The one place where a request is checked against its declaration, and a fault put in words."""

import codecs
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from editor_backend.contract import ops
from editor_backend.contract.base import MAX_OPS, Json, Params
from editor_backend.contract.body_limits import check_limits
from editor_backend.contract.spellings import respelled
from editor_backend.dispatch.call import Call
from editor_backend.errors import Code, Refusal, brief, did_you_mean
from editor_backend.jsontext.values import decode

_OPS = {get_args(op.__annotations__["op"])[0]: op for op in get_args(get_args(ops.Op)[0])}
_PARTS = {**_OPS, "spec": ops.Spec, "select": ops.Select}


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
    """Says what pydantic found, with the op's index and a guess at a misspelt name."""
    where = list(problem["loc"])
    code: Code = "invalid_op" if where[:1] == ["spec"] and len(where) > 1 else "invalid_request"
    subject = call.name
    details: dict[str, Any] = {}
    if where[:1] == ["ops"] and len(where) > 1 and isinstance(where[1], int):
        code, details = "invalid_op", {"opIndex": where[1]}
        subject = f"Op {where[1]}" + (f" ({where[2]})" if len(where) > 2 else "")
        where = where[3:]
    path = ".".join(map(str, where))

    if problem["type"] == "extra_forbidden":
        owner = _PARTS.get(str(problem["loc"][-2])) if len(problem["loc"]) > 1 else None
        fields = call.params.model_fields
        known = list(owner.__annotations__ if owner else (f.alias or n for n, f in fields.items()))
        text = f"unknown parameter {brief(path)}.{did_you_mean(str(where[-1]), known)}"
        text += f" It takes: {', '.join(known) or 'nothing'}."
    elif problem["type"] == "missing":
        text = f"{path} is required."
    elif problem["type"].startswith("union_tag"):
        tag = problem.get("ctx", {}).get("tag")
        text = f"unknown op {brief(tag)}.{did_you_mean(tag, _OPS)}" if tag else "op is required."
        text += f" The ops are: {', '.join(_OPS)}."
    else:
        reason = problem["msg"].removeprefix("Value error, ")
        text = f"{path} is {brief(problem['input'])}: {reason}." if path else f"{reason}."
    return Refusal(code, f"{subject}: {text}", **details)
