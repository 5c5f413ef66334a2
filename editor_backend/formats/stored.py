"""What every kind of file offers: its exact bytes, their content, and the bytes after a patch."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

import msgspec

from editor_backend.contract.base import Json
from editor_backend.jsontext.style import Style
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch, Scene


class OriginalFormatting(msgspec.Struct):
    """How the file spelled things that it may hold again, so that undo gives back its bytes.

    Only what `Style` would spell differently is kept.
    """

    separators: dict[int, bytes] = {}
    entities: dict[int, dict[bytes, bytes]] = {}
    frames: dict[bytes, bytes] = {}


def frame_key(header: Json) -> bytes:
    """The key under which `OriginalFormatting.frames` keeps the spelling of a header."""
    return msgspec.json.encode(header, order="sorted")


@dataclass(frozen=True)
class Layout:
    """A file's text around its entities.

    `frame` is the file with `[]` for its entities. The other bytes are the white space in that
    list.
    """

    frame: bytes
    style: Style
    opening: bytes = b""
    separator: bytes = b""
    closing: bytes = b""
    empty: bytes = b""


class StoredFile(ABC):
    """One version of a file: its exact bytes, and the content that they hold.

    The bytes are its `pieces`, joined. It is immutable but for `formatting`.
    """

    def __init__(
        self,
        kind: str,
        header: Json,
        layout: Layout,
        formatting: OriginalFormatting,
        pieces: list[bytes],
    ) -> None:
        self.kind = kind
        self.header = header
        self.layout = layout
        self.formatting = formatting
        self.pieces = pieces
        # The entities whose place in memory the last patch changed, as this file holds them.
        self.rewritten: Sequence[Entity] = ()
        self._hashes: list[Any] = []

    @abstractmethod
    def __iter__(self) -> Iterator[Entity]:
        """Its entities, in order."""

    @abstractmethod
    def patched(self, patch: Patch, before: Patch) -> Self:
        """The file's next version, with the patch applied.

        `before` is the patch's inverse: for each of its keys, the entity that this file has.
        """

    def remember(self, entity: Entity) -> None:  # noqa: B027
        """Keeps the spelling of another version's entity, for when that comes back."""

    def text(self) -> bytes:
        return b"".join(self.pieces)

    def holds(self, text: bytes) -> bool:
        """Whether its bytes are exactly `text`."""
        offsets = accumulate(map(len, self.pieces), initial=0)
        return len(text) == sum(map(len, self.pieces)) and all(
            map(text.startswith, self.pieces, offsets)
        )

    def scene(self) -> Scene:
        """A new scene with the file's content."""
        return Scene(self.header, self)

    def sha256(self, earlier: "StoredFile | None" = None) -> str:
        """The hash of its bytes.

        Given the `earlier` version, it skips the start that they share.
        """
        if not self._hashes:
            hashes = []
            if earlier:
                for old, new, state in zip(
                    earlier.pieces, self.pieces, earlier._hashes, strict=False
                ):
                    if old != new:
                        break
                    hashes.append(state)
            for piece in self.pieces[len(hashes) :]:
                hashes.append(hashes[-1].copy() if hashes else hashlib.sha256())
                hashes[-1].update(piece)
            self._hashes[:] = hashes
        return str(self._hashes[-1].hexdigest())
