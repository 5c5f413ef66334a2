"""The `where` filter: one comparison, such as `Transform.y>3`."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT, Pointer, dig, encode, is_number, same
from editor_backend.scene.schema.traits import Trait
from editor_backend.scene.schema.values import convert, expectation, to_boolean, to_number

_OPERATOR = re.compile(r"!=|<=|>=|==|[=<>~]")
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Where:
    pointer: Pointer
    sign: str
    value: Any
    default: Any

    @property
    def trait(self) -> str:
        return self.pointer[0]

    def read(self, traits: Json) -> Any:
        actual = dig(traits, self.pointer)
        return self.default if actual is ABSENT and self.trait in traits else actual

    def holds(self, traits: Json) -> bool:
        if (actual := self.read(traits)) is ABSENT:
            return False
        if self.sign == "~":
            text = actual if type(actual) is str else encode(actual).decode()
            return self.value.casefold() in text.casefold()
        if self.sign in _ORDERINGS:
            return is_number(actual) and _ORDERINGS[self.sign](actual, self.value)
        return same(actual, self.value) != (self.sign == "!=")


def parse_where(text: str, traits: dict[str, Trait]) -> Where:
    sign = _OPERATOR.search(text)
    pointer = tuple(part.strip() for part in text[: sign.start()].split(".")) if sign else ()
    if sign is None or len(pointer) < 2 or not all(pointer):
        raise _wrong(text, "write Trait.field, one of = != < <= > >= ~, and a value")
    spelled = text[sign.end() :].strip()
    quoted = len(spelled) > 1 and spelled[0] == spelled[-1] and spelled[0] in "'\""
    value: Any = spelled[1:-1] if quoted else spelled

    trait = traits.get(pointer[0])
    field = trait.fields.get(pointer[1]) if trait and len(pointer) == 2 else None
    if trait and pointer[0] == "Transform" and field is None:
        raise _wrong(text, f"Transform's fields are {', '.join(trait.fields)}")

    typed = field and field.type in ("number", "integer", "boolean", "color")
    if sign[0] == "~":
        pass
    elif field and typed and (convert(field, value) is not ABSENT or not field.lenient):
        if (value := convert(field, value)) is ABSENT:
            raise _wrong(text, f"{'.'.join(pointer)} is {expectation(field)}")
    elif not quoted and not (field and field.type in ("string", "enum")):
        readings = (to_number(value), to_boolean(value), None if value == "null" else value)
        value = next(reading for reading in readings if reading is not ABSENT)
    if sign[0] in _ORDERINGS and not is_number(value):
        raise _wrong(text, f"{sign[0]} compares numbers")
    default = ABSENT if field is None or field.default is None else field.default
    return Where(pointer, sign[0], value, default)


def _wrong(text: str, advice: str) -> Refusal:
    return Refusal(
        "invalid_request", f"where {brief(text)} can't be used: {advice}. Example: Transform.y>3."
    )
