"""Refuses a request body that is too big to decode and validate safely.

Decoded JSON can take fifty times the room of its text, and pydantic makes a report for each unknown
key. So the size is judged first, from the punctuation alone. Nothing here knows what a call takes.
"""

import re

from editor_backend.errors import Refusal
from editor_backend.jsontext.values import MAX_DEPTH, check_depth, punctuation

MAX_VALUES = 10_000_000
MAX_KEYS = 100_000

_INNERMOST_OBJECT = re.compile(rb"\{:*+\}")


def check_limits(body: bytes) -> None:
    """Raises `too_large`. Broken JSON is left for the decoder to report."""
    if len(body) <= MAX_KEYS:
        check_depth(body, "The request")
        return
    marks = punctuation(body, b"[]{},:")
    # In an array or object, each value follows the opening bracket or a comma.
    if sum(map(marks.count, b"[{,")) > MAX_VALUES:
        raise Refusal("too_large", f"A request may hold at most {MAX_VALUES:,} values. Split it.")
    check_depth(marks, "The request")
    if _has_too_many_keys(marks.translate(None, b"[],")):
        raise Refusal("too_large", f"An object may have at most {MAX_KEYS:,} keys. Split it.")


def _has_too_many_keys(objects: bytes) -> bool:
    """`objects` has only braces, and a colon for each key.

    Once the objects inside one are taken out, its colons stand in one row.
    """
    too_many = b":" * (MAX_KEYS + 1)
    for _ in range(MAX_DEPTH):
        if too_many in objects:
            return True
        objects = _INNERMOST_OBJECT.sub(b"", objects)
    return False
