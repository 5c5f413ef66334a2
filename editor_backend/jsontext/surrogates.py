"""Half of a surrogate pair, such as JavaScript writes when it cuts an emoji in two.

JSON allows the escape, but UTF-8 can't hold it. In memory it is a noncharacter and four digits.
"""

import re

_STAND_IN = "\ufdd0".encode()
_SUSPECT = re.compile(rb"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(
    rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u(d[89a-f][0-9a-f]{2})", re.IGNORECASE
)
_STOOD_IN = re.compile(_STAND_IN + rb"([dD][89a-fA-F][0-9a-fA-F]{2})")


def with_stand_ins(text: bytes) -> bytes:
    """Replaces each escape of half a pair with its stand-in."""
    return _ESCAPE.sub(lambda match: _STAND_IN + match[1] if match[1] else match[0], text)


def without_stand_ins(text: bytes) -> bytes:
    """Turns the stand-ins back into escapes."""
    return _STOOD_IN.sub(rb"\\u\1", text) if _STAND_IN in text else text


def without_lone_surrogates(text: bytes) -> bytes:
    """Text of the same length that a strict decoder takes."""
    if b"\\" not in text or not _SUSPECT.search(text):
        return text
    return _ESCAPE.sub(lambda match: b"\\u0" + match[1][1:] if match[1] else match[0], text)
