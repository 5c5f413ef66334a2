"""Reads the values that a query spells as text: cursors and points."""

from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT
from editor_backend.scene.schema.values import to_number
from editor_backend.scene.transforms import Vector


def bad_cursor() -> Refusal:
    return Refusal("invalid_request", "cursor must be the nextCursor of an earlier page.")


def cursor_number(cursor: str | None) -> int:
    """The number that a cursor holds, which is 0 for the first page."""
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 15):
        raise bad_cursor()
    return int(cursor or 0)


def to_vector(name: str, text: str) -> Vector:
    numbers = [to_number(part) for part in text.strip("[]").split(",")]
    if len(numbers) != 3 or ABSENT in numbers:
        raise Refusal("invalid_request", f"{name} is {brief(text)}: give three numbers, as x,y,z.")
    return numbers[0], numbers[1], numbers[2]
