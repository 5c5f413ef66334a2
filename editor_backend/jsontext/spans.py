"""Finds the exact bytes of an object's members, and rewrites only those that change."""

import re
from codecs import BOM_UTF8
from typing import Any, NamedTuple

import msgspec

from editor_backend.jsontext.style import Style
from editor_backend.jsontext.surrogates import without_lone_surrogates
from editor_backend.jsontext.values import decode, same

_raw_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_KEY = re.compile(rb'[\s,]*("(?:[^"\\]|\\.)*")\s*:\s*')
_CLOSE = re.compile(rb"\s*\}")


class KeySpan(NamedTuple):
    """Where a member lies in the text: the offsets of its separator, its key and its value."""

    lead: int
    key: int
    start: int
    end: int


def members(text: bytes) -> dict[str, KeySpan]:
    """The members of the object that `text` holds, perhaps after a BOM."""
    original, text = text, without_lone_surrogates(text)
    start = len(BOM_UTF8) if text.startswith(BOM_UTF8) else 0
    values = _raw_members(memoryview(text)[start:])
    found: dict[str, KeySpan] = {}
    position = text.find(b"{") + 1
    # The decoder gives no offsets, and searching could find an equal text, so walk forward.
    for name, value in values.items():
        key = _KEY.match(text, position)
        if key is None or decode(key[1]) != name or not text.startswith(value, key.end()):
            raise msgspec.ValidationError(f"an object has a key twice, at or before {name!r}")
        member = KeySpan(position, key.start(1), key.end(), key.end() + len(value))
        found[decode(original[key.start(1) : key.end(1)])] = member
        position = member.end
    if not _CLOSE.match(text, position):
        raise msgspec.ValidationError("an object has a key twice")
    return found


def rewrite(text: bytes, value: dict[str, Any], style: Style, depth: int = 0) -> bytes:
    """`text` changed to hold `value`. Members that stay keep their bytes and their order."""
    old = members(text)
    opening, closing = text.index(b"{"), text.rindex(b"}")
    if not old or not value:
        return text[:opening] + style.spell(value, depth) + text[closing + 1 :]
    first, last = next(iter(old.values())), next(reversed(old.values()))
    first_lead = text[first.lead : first.key]
    comma = b"," + first_lead if first_lead else style.comma(depth + 1)

    pieces = [text[: first.key]]
    for name in [*(name for name in old if name in value), *(n for n in value if n not in old)]:
        member = old.get(name)
        if len(pieces) > 1:
            pieces.append(text[member.lead : member.key] if member else comma)
        if member is None:
            pieces.append(style.spell(name) + b":" + style.space)
            pieces.append(style.spell(value[name], depth + 1))
        else:
            pieces.append(text[member.key : member.start])
            pieces.append(_respell(text[member.start : member.end], value[name], style, depth + 1))
    return b"".join([*pieces, text[last.end :]])


def _respell(text: bytes, value: Any, style: Style, depth: int) -> bytes:
    """A value's text changed to hold `value`, keeping as many of its bytes as it can."""
    if same(decode(text), value):
        return text
    if text.startswith(b"{") and type(value) is dict:
        return rewrite(text, value, style, depth)
    return style.spell(value, depth)
