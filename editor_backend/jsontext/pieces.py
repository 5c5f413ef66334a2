"""A long text as a sequence of pieces, so that nobody has to hold all of it at once."""

from typing import Protocol


class Piece(Protocol):
    """Bytes, or something that knows their length and makes them when asked."""

    def __len__(self) -> int: ...

    def __bytes__(self) -> bytes: ...
