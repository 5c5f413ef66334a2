"""Reads the names in a .zip, which each program that makes one spells in its own way."""

import re
import struct
import zlib
from contextlib import suppress
from zipfile import ZipInfo

from editor_backend.errors import Refusal, brief
from editor_backend.exchange.names import composed

_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD = 0x7075
# What Windows uses in western Europe. Its letters include those of the American code page.
_GUESSED_ENCODING = "cp850"


def name_of(member: ZipInfo) -> tuple[str, bool]:
    """A member's name with its accents composed, and whether its encoding had to be guessed."""
    if member.flag_bits & _UTF8_FLAG:
        return composed(member.orig_filename), False
    raw = member.orig_filename.encode("cp437")
    # Finder writes UTF-8, and doesn't say so.
    with suppress(UnicodeDecodeError):
        return composed((_unicode_path(member.extra, raw) or raw).decode()), False
    return raw.decode(_GUESSED_ENCODING), True


def _unicode_path(extra: bytes, raw: bytes) -> bytes | None:
    """The name in UTF-8, which some programs add to the one in their system's code page."""
    start = struct.pack("<BL", 1, zlib.crc32(raw))
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH_FIELD and field.startswith(start):
            return field.removeprefix(start)
    return None


def check_guess(name: str, archive: str) -> None:
    """Refuses a guessed name that is garbled. In Japanese, a backslash may be half of a letter."""
    has_symbols = not all(letter.isascii() or letter.isalpha() for letter in name)
    if has_symbols or re.search(r"[^\0-\x7f]\\", name):
        raise Refusal(
            "unreadable_file",
            f"{archive} doesn't say which encoding its names have, so one reads {brief(name)}. "
            "Unpack it, and import the folder.",
        )


def steps_of(name: str) -> list[str]:
    """The folders of a name, and then its file. Some programs for Windows write backslashes."""
    return [step for step in re.split(r"[/\\]", name) if step not in ("", ".")]


def check_stays_inside(name: str, archive: str) -> None:
    if ".." in steps_of(name) or re.match(r"([A-Za-z]:)?[/\\]", name):
        message = f"{archive} holds {brief(name)}, which leads out of its folder."
        raise Refusal("path_outside_root", message)
