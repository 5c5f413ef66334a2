"""Decoding, limits and equality of JSON values."""

import codecs
import re
from array import array
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import msgspec

from editor_backend.errors import Message, Refusal
from editor_backend.jsontext.surrogates import with_stand_ins, without_lone_surrogates

MAX_DEPTH = 128

# msgspec rather than orjson, which would turn an integer past 64 bits into a float.
_decode = msgspec.json.Decoder().decode


def _plain(value: Any) -> str:
    if isinstance(value, Message):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not JSON.")


encode = msgspec.json.Encoder(enc_hook=_plain).encode

# Stands for a key that isn't there, as opposed to one that is null.
ABSENT: Any = object()

Pointer = tuple[str, ...]

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
UUID_LENGTH = 36

_IDENTIFIER = re.compile(UUID.pattern + r'|(?<=")[\w-]+(?=")', re.IGNORECASE)
_DEPTH_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_QUOTED = re.compile(rb'"[^"]*"?')


def decode(text: bytes) -> Any:
    """Decodes JSON, even if it has half a surrogate pair."""
    try:
        return _decode(text)
    except msgspec.DecodeError:
        _decode(without_lone_surrogates(text))  # any other fault is raised with its true offset
        return _decode(with_stand_ins(text))


def punctuation(text: bytes, marks: bytes) -> bytes:
    """Only those `marks` of a JSON text that are outside its strings, in their order."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    others = bytes(range(256)).translate(None, b'"' + marks)
    return _QUOTED.sub(b"", text.translate(None, others).replace(b'""', b""))


def check_depth(text: bytes, what: str, limit: int = MAX_DEPTH) -> None:
    """Refuses JSON that nests too deeply, without decoding it. `what` names it in the message."""
    if len(text) < 4096 and text.count(b"{") + text.count(b"[") <= limit:
        return
    steps = punctuation(text, b"[]{}").translate(_DEPTH_STEPS)
    if b"\x01" * (limit + 1) in steps or max(accumulate(array("b", steps)), default=0) > limit:
        raise Refusal("too_large", f"{what} nests JSON more than {MAX_DEPTH} levels deep.")


def unreadable(path: str, cause: str, text: bytes = b"", offset: int | None = None) -> Refusal:
    """The refusal for a file that can't be read, with the line and column of `offset`."""
    place, details = "", {}
    if offset is not None:
        line_start = text.rfind(b"\n", 0, offset) + 1
        line = text.count(b"\n", 0, offset) + 1
        column = len(text[line_start:offset].decode("utf-8-sig", "replace")) + 1
        place, details = f" at line {line}, column {column}", {"line": line, "column": column}
    refusal = Refusal("unreadable_file", f"{path} can't be read{place}: {cause}. Mend the file.")
    refusal.details = dict(details)
    return refusal


@contextmanager
def reading(text: bytes, path: str) -> Iterator[int]:
    """Yields where the JSON starts, and words any failure to decode it as `unreadable_file`."""
    start = len(codecs.BOM_UTF8) if text.startswith(codecs.BOM_UTF8) else 0
    try:
        if not text.isascii():
            text.decode()
        check_depth(text, path)
        yield start
    except UnicodeDecodeError as error:
        raise unreadable(path, "it is not UTF-8 text", text, error.start) from None
    except msgspec.ValidationError as error:
        raise unreadable(path, str(error)) from None
    except msgspec.DecodeError as error:
        if (marker := text.find(b"\n<<<<<<<")) >= 0:
            raise unreadable(path, "it has git conflict markers", text, marker + 1) from None
        cause, _, byte = str(error).partition(" (byte ")
        offset = start + int(byte[:-1]) if byte else len(text)
        raise unreadable(path, cause if text.strip() else "it is empty", text, offset) from None


def read_object(text: bytes, path: str) -> dict[str, Any]:
    """Decodes a file that holds a JSON object, or refuses with `unreadable_file`."""
    with reading(text, path) as start:
        return msgspec.convert(decode(text[start:]), dict[str, Any])


def same(a: Any, b: Any) -> bool:
    """Equality as JSON has it: 1 is 1.0, but unlike in Python, true is not 1."""
    if a != b:
        return False
    if type(a) is dict:
        return all(same(value, b[key]) for key, value in a.items())
    if type(a) is list:
        return all(map(same, a, b))
    return (type(a) is bool) == (type(b) is bool)


def with_whole_numbers(value: Any) -> Any:
    """A copy in which 36.0 is the integer 36. JSON takes the two for the same number."""
    if type(value) is dict:
        return {key: with_whole_numbers(item) for key, item in value.items()}
    if type(value) is list:
        return list(map(with_whole_numbers, value))
    is_whole = type(value) is float and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value


def clone(value: Any) -> Any:
    return decode(encode(value))


def as_object(value: Any) -> dict[str, Any]:
    """The value if it is an object, and else an empty one. A file may hold anything anywhere."""
    return value if type(value) is dict else {}


def as_list(value: Any) -> list[Any]:
    """The value if it is a list, and else an empty one."""
    return value if type(value) is list else []


def is_number(value: Any) -> bool:
    """Whether it is a number that a float can hold. A boolean is none."""
    return type(value) is float or (type(value) is int and abs(value) < 1e308)


def dig(value: Any, pointer: Pointer) -> Any:
    """The value at `pointer`, or `ABSENT`."""
    for key in pointer:
        value = as_object(value).get(key, ABSENT)
    return value


def object_at(value: dict[str, Any], pointer: Pointer) -> dict[str, Any]:
    """The object at `pointer`, made if it isn't there."""
    for key in pointer:
        if type(value.get(key)) is not dict:
            value[key] = {}
        value = value[key]
    return value


def place(root: dict[str, Any], pointer: Pointer, value: Any) -> None:
    """Sets the value at `pointer`, making the objects on the way. `ABSENT` removes it."""
    if value is ABSENT:
        as_object(dig(root, pointer[:-1])).pop(pointer[-1], None)
    else:
        object_at(root, pointer[:-1])[pointer[-1]] = value


def differences(before: Any, after: Any, at: Pointer = ()) -> Iterator[tuple[Pointer, Any, Any]]:
    """Yields the pointer and both values of each leaf that differs. A list is one leaf."""
    if type(before) is dict and type(after) is dict:
        for key in before | after:
            was, now = before.get(key, ABSENT), after.get(key, ABSENT)
            # Equal texts spare a walk through what is equal, which is most of it.
            if was != now or encode(was) != encode(now):
                yield from differences(was, now, (*at, key))
    elif not same(before, after):
        yield at, before, after


def spell_pointer(pointer: Pointer) -> str:
    """A pointer as the text of a JSON Pointer, such as `/traits/Transform/x`."""
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in pointer)


def read_pointer(text: str) -> Pointer:
    return tuple(key.replace("~1", "/").replace("~0", "~") for key in text.split("/")[1:])


def or_null(value: Any) -> Any:
    return None if value is ABSENT else value


def collect_strings(value: Any, found: set[str]) -> None:
    """Adds to `found` everything in a value that may be a GUID.

    That is every string, every key of a UUID's length, and each word that is quoted inside a
    string, since a field such as Animator.clips holds JSON as text.
    """
    if type(value) is dict:
        for key in value:
            if len(key) == UUID_LENGTH:
                found.add(key)
        value = value.values()
    elif type(value) is not list:
        return
    for item in value:
        kind = type(item)
        if kind is str:
            found.add(item)
            if '"' in item:
                found.update(_IDENTIFIER.findall(item))
        elif kind is dict or kind is list:
            collect_strings(item, found)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with every string changed, keys too."""
    if type(value) is dict:
        return {change(key): map_strings(item, change) for key, item in value.items()}
    if type(value) is list:
        return [map_strings(item, change) for item in value]
    return change(value) if type(value) is str else value


def replace_strings(value: Any, replacements: Mapping[str, str]) -> Any:
    """Replaces whole strings and keys, and inside them what is quoted or shaped like a UUID."""

    def replace(text: str) -> str:
        if text in replacements:
            return replacements[text]
        if len(text) <= UUID_LENGTH and '"' not in text:
            return text
        return _IDENTIFIER.sub(lambda match: replacements.get(match[0], match[0]), text)

    return map_strings(value, replace)
