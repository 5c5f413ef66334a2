"""Checks a request against its declaration, and words what is wrong with it."""

from contextlib import suppress
from itertools import count
from typing import Any, get_args

import msgspec
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from editor_backend.contract import ops
from editor_backend.contract.base import MAX_OPS, Json, Params
from editor_backend.contract.registry import ACTIONS, Call
from editor_backend.errors import Code, Refusal, brief, did_you_mean

_OPS = {get_args(op.__annotations__["op"])[0]: op for op in get_args(get_args(ops.Op)[0])}
_PARTS = {**_OPS, "spec": ops.Spec, "select": ops.Select}


def find_action(name: object) -> Call:
    if isinstance(name, str) and name in ACTIONS:
        return ACTIONS[name]
    problem = "The body needs an action." if name is None else f"Unknown action {brief(name)}."
    raise Refusal(
        "invalid_request",
        f"{problem}{did_you_mean(str(name), ACTIONS)} The actions are: {', '.join(ACTIONS)}.",
    )


def check_op_count(body: bytes) -> None:
    """Counts before the body is decoded, since 64 MiB of empty ops would decode to gigabytes."""
    if len(body) < MAX_OPS or body.count(b"{") <= MAX_OPS:
        return
    counted = count(1)

    class Op(msgspec.Struct):
        def __post_init__(self) -> None:
            if next(counted) > MAX_OPS:
                raise Refusal("too_large", f"A call takes at most {MAX_OPS:,} ops. Split it.")

    # Any other fault is reported by the checks that follow.
    with suppress(ValueError, RecursionError):
        msgspec.json.decode(body, type=msgspec.defstruct("Batch", [("ops", list[Op])]))


def parse_params(call: Call, given: Json) -> Params:
    """A query's values are all text, so only a body is held to exact types."""
    try:
        return call.params.model_validate(given, strict=call.method == "POST")
    except ValidationError as error:
        problems = error.errors(include_url=False)
        # A misspelt key explains a missing one, so it is the better thing to report.
        unknown = (problem for problem in problems if problem["type"] == "extra_forbidden")
        raise _refusal(call, next(unknown, problems[0])) from None


def _refusal(call: Call, problem: ErrorDetails) -> Refusal:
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
