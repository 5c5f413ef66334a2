"""How a file spells its JSON, and how to spell a new value the same way."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec

from editor_backend.jsontext.surrogates import without_stand_ins
from editor_backend.jsontext.values import encode

# In indented JSON only a number can end a line like this: a string would end in a quote.
_ODD_NUMBER = re.compile(rb"(?<![^ ])-?\d+(?:\.0|(?:\.\d+)?e[-+]?\d+)(?=,?$)", re.MULTILINE)
_INDENTATION = re.compile(rb"\n( *)")
_FIRST_MEMBER = re.compile(rb'\{[ \t\r\n]*?(?:(\r?\n)([ \t]*))?"(?:[^"\\]|\\.)*"\s*:( ?)')
_ESCAPED_NON_ASCII = re.compile(rb"\\u(?!00[0-7])")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")


def _as_javascript(match: re.Match[bytes]) -> bytes:
    """Spells a number as JavaScript does, such as 1 for 1.0."""
    number = Decimal(match[0].decode()).normalize()
    if not number:
        return b"0"
    return format(number, "f" if -7 < number.adjusted() < 21 else "e").encode()


@dataclass(frozen=True)
class Style:
    """A file's white space and escaping.

    `newline` is empty for a file on one line. `spaced` tells `: ` from `:`, and `escaped` says that
    characters beyond ASCII are written as escapes.
    """

    newline: bytes = b"\n"
    indent: bytes = b"  "
    spaced: bool = True
    escaped: bool = False

    @classmethod
    def of(cls, text: bytes) -> "Style":
        """Guesses the style of a text from its first member."""
        first = _FIRST_MEMBER.search(text)
        if first is None:
            return cls()
        escaped = b"\\" in text and text[3:].isascii() and bool(_ESCAPED_NON_ASCII.search(text))
        return cls(first[1] or b"", first[2] or b"", bool(first[3]), escaped)

    def line(self, depth: int) -> bytes:
        """A line break with the indentation of that depth."""
        return self.newline + self.indent * depth

    @property
    def space(self) -> bytes:
        return b" " if self.spaced else b""

    def comma(self, depth: int) -> bytes:
        return b"," + (self.line(depth) or self.space)

    def spell(self, value: Any, depth: int = 0) -> bytes:
        """The value as it would stand `depth` levels into the file."""
        text = _ODD_NUMBER.sub(_as_javascript, msgspec.json.format(encode(value), indent=1))
        if self.newline:
            text = _INDENTATION.sub(lambda m: self.line(depth + len(m[1])), text)
        else:
            text = msgspec.json.format(text, indent=0 if self.spaced else -1)
        text = without_stand_ins(text)
        if self.escaped:
            text = _NON_ASCII.sub(lambda m: json.dumps(m[0])[1:-1], text.decode()).encode()
        return text


def new_file(value: Any) -> bytes:
    """The bytes of a new JSON file, in the default style."""
    return Style().spell(value) + b"\n"
