"""Finds the first fault of a large body without decoding it.

Decoded, a body can take fifty times its size, and pydantic then lists every fault in it. So a
declaration is mirrored as msgspec types, which skip what they needn't keep and stop at once.
The mirror is looser than the declaration: whatever passes it is checked in full afterwards.
"""

import re
from contextlib import suppress
from functools import cache
from itertools import count
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin

import msgspec
from msgspec import Raw, Struct
from pydantic import BaseModel
from pydantic_core import ErrorDetails
from typing_extensions import get_type_hints, is_typeddict

from editor_backend.contract.base import MAX_OPS, GuidOrId, Params, Ref
from editor_backend.errors import Refusal

MAX_KEYS = 100_000

_MESSAGE = re.compile(r"(.*?)(?: - at `\$([\w.\[\]]*)`)?", re.S)
_UNKNOWN = "Object contains unknown field `"
_UNTAGGED = "Object missing required field `op`"
_SHORT_BYTES = 1000


class _EntityRef(Struct, forbid_unknown_fields=True):
    guid: str = ""
    name: str = ""
    id: int = 0


class _Ref(_EntityRef):
    instance: str | _EntityRef = ""
    member: str = ""


class _Envelope(Struct):
    action: Raw = Raw(b"null")


class _Tagged(Struct):
    op: Raw = Raw(b"null")


class _Key:
    pass


def check_op_count(body: bytes) -> None:
    if len(body) < MAX_OPS or body.count(b"{") <= MAX_OPS:
        return
    counted = count(1)

    class Op(Struct):
        def __post_init__(self) -> None:
            if next(counted) > MAX_OPS:
                raise Refusal("too_large", f"A call takes at most {MAX_OPS:,} ops. Split it.")

    # Any other fault is reported by the checks that follow.
    with suppress(ValueError, RecursionError):
        msgspec.json.decode(body, type=msgspec.defstruct("Batch", [("ops", list[Op])]))


def named_action(body: bytes) -> object:
    try:
        return _short(msgspec.json.decode(body, type=_Envelope).action)
    except msgspec.ValidationError:
        raise Refusal("invalid_request", "The body must be a JSON object.") from None


def first_misfit(params: type[Params], body: bytes, *, names_action: bool) -> ErrorDetails | None:
    """The fault as pydantic would give it. The body must be a well-formed object."""
    try:
        msgspec.json.decode(body, type=_struct(params, names_action))
    except msgspec.ValidationError as error:
        message = _MESSAGE.fullmatch(str(error))
        assert message
        steps = re.findall(r"\w+", message[2] or "")
        return _problem(message[1], [int(s) if s.isdigit() else s for s in steps], body)
    return None


def _problem(message: str, where: list[int | str], body: bytes) -> ErrorDetails:
    problem = ErrorDetails(type="misfit", loc=(), msg=message[:200], input=None)
    if message.startswith(_UNKNOWN):
        problem["type"] = "extra_forbidden"
        where.append(message[len(_UNKNOWN) : -1][:200])
    match where:
        case ["ops", int(index), *inside] if not message.startswith("Expected `object`,") or inside:
            tag = _tag_of_op(body, index)
            if inside == ["op"] or message == _UNTAGGED:
                problem["type"], problem["ctx"] = "union_tag", {"tag": tag}
            where = where[:2] if "ctx" in problem else ["ops", index, tag, *inside]
    problem["loc"] = tuple(where)
    return problem


def _tag_of_op(body: bytes, index: int) -> str:
    """Stops at that op, since millions of other things may follow it."""
    tags: list[Raw] = []

    class Op(_Tagged):
        def __post_init__(self) -> None:
            tags.append(self.op)
            if len(tags) > index:
                raise ValueError

    with suppress(ValueError):
        msgspec.json.decode(body, type=msgspec.defstruct("Batch", [("ops", list[Op])]))
    return str(_short(tags[-1]) or "") if tags else ""


def _short(value: Raw) -> object:
    return msgspec.json.decode(value) if len(value) < _SHORT_BYTES else "…"


@cache
def _struct(declared: Any, names_action: bool = False) -> type[Struct]:
    hints = get_type_hints(declared, include_extras=True)
    if issubclass(declared, BaseModel):
        hints = {field.alias or name: hints[name] for name, field in declared.model_fields.items()}
    tag = get_args(hints.pop("op"))[0] if "op" in hints and is_typeddict(declared) else None
    shapes = {name: _shape(hint) for name, hint in hints.items()}
    free = [name for name, shape in shapes.items() if shape is Raw]
    objects = {name for name in free if _is_object(hints[name])}

    def check_free_values(self: Struct) -> None:
        for name in free:
            value = getattr(self, "_" + name)
            if value is not None and len(value) > 5 * MAX_KEYS:
                if name in objects and memoryview(value)[0] != ord("{"):
                    raise ValueError(f"{name} must be an object")
                # The keys inside `traits` are traits, and theirs are fields.
                _check_width(value, name, levels=2 if name == "traits" else 1)

    fields = [("_" + name, shape, None) for name, shape in shapes.items()]
    return msgspec.defstruct(
        declared.__name__,
        [*fields, ("_action", Raw, None)] if names_action else fields,
        rename=lambda name: name[1:],
        forbid_unknown_fields=True,
        tag=tag,
        tag_field="op" if tag else None,
        namespace={"__post_init__": check_free_values} if free else None,
        gc=False,
    )


def _shape(hint: Any) -> Any:
    """`Raw` stands for anything."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint == Ref:
        return str | _Ref
    if hint == GuidOrId:
        return str | int
    if origin in (Annotated, NotRequired):
        return _shape(arguments[0])
    if origin is Literal:
        return _either([type(value) for value in arguments])
    if origin in (Union, UnionType):
        return _either([_shape(argument) for argument in arguments])
    if origin is list:
        item = _shape(arguments[0])
        return Raw if item is Raw else list[item]  # type: ignore[valid-type]
    if is_typeddict(hint) or (not origin and isinstance(hint, type) and issubclass(hint, Params)):
        return _struct(hint)
    return hint if hint in (str, int, float, bool, NoneType) else Raw


def _either(shapes: list[Any]) -> Any:
    union: Any = Union[tuple(shapes)]  # noqa: UP007
    try:
        msgspec.json.Decoder(union)
    except TypeError:
        return Raw  # msgspec can't tell its members apart
    return Raw if Raw in shapes else union


def _is_object(hint: Any) -> bool:
    if get_origin(hint) in (Annotated, NotRequired):
        return _is_object(get_args(hint)[0])
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    return all(member is NoneType or get_origin(member) is dict for member in members)


def _check_width(value: Raw, name: str, levels: int) -> None:
    counted = count(1)

    def key(_: type, text: str) -> _Key:
        if next(counted) > MAX_KEYS:
            raise Refusal("too_large", f"{name} has over {MAX_KEYS:,} keys. Split it.")
        return _Key()

    with suppress(msgspec.ValidationError):
        members = msgspec.json.decode(value, type=dict[_Key, Raw], dec_hook=key)
        for member in members.values() if levels > 1 else ():
            if len(member) > 5 * MAX_KEYS:
                _check_width(member, f"A member of {name}", levels - 1)
