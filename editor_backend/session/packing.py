"""A patch as JSON, for history, the recovery log and the renderer's socket."""

from collections.abc import Container

import msgspec

from editor_backend.jsontext.surrogates import with_stand_ins
from editor_backend.jsontext.values import encode
from editor_backend.scene.entity import Entity, make_entity, read_entity
from editor_backend.scene.model import Patch, Scene
from editor_backend.session.delta import Delta, Whole, delta_of, value_of

# An entity longer than this is packed as a delta. A shorter one isn't worth decoding for that.
DELTA_BYTES = 2048
_ROW_OVERHEAD = 200
_GONE = msgspec.Raw(b"null")
_read_delta = msgspec.json.Decoder(Delta).decode


class Packed(msgspec.Struct, frozen=True, omit_defaults=True):
    """A patch in a form that can be stored.

    A row is `[key, rank, what]`: an entity (an object), a delta (a list) or null for none.
    """

    rows: list[tuple[int, float, msgspec.Raw]] = []
    header: Delta | None = None

    @property
    def size(self) -> int:
        """About the memory that it takes."""
        header = len(encode(self.header)) if self.header else 0
        return header + sum(len(what) + _ROW_OVERHEAD for _, _, what in self.rows)


def as_raw(text: bytes) -> msgspec.Raw:
    """Wraps JSON text for a message. Half a surrogate pair is replaced, or decoding would fail."""
    return msgspec.Raw(with_stand_ins(text) if b"\\" in text else text)


def pack(patch: Patch, against: Scene | Patch | None = None) -> Packed:
    """Makes a patch storable. Large entities are kept as their difference from `against`.

    `against` is the content that the patch applies to, and `unpack` needs the same.
    """
    rows = []
    for key, entity in patch.entities.items():
        if entity is None:
            rows.append((key, 0.0, _GONE))
            continue
        text = entity.text
        if len(text) > DELTA_BYTES and against and (other := against.entities.get(key)):
            text = encode(delta_of(entity.data, other.data))
        rows.append((key, entity.rank, as_raw(text)))
    if patch.header is None:
        return Packed(rows)
    return Packed(rows, delta_of(patch.header, against.header) if against else Whole(patch.header))


def unpack(
    packed: Packed, against: Scene | Patch | None = None, only: Container[int] | None = None
) -> Patch:
    """Gets the patch back, or `only` some of its keys. `against` is as it was for `pack`."""
    against = Patch() if against is None else against
    entities = {
        key: _entity(key, rank, bytes(what), against)
        for key, rank, what in packed.rows
        if only is None or key in only
    }
    return Patch(entities, value_of(packed.header, against.header) if packed.header else None)


def _entity(key: int, rank: float, text: bytes, against: Scene | Patch) -> Entity | None:
    if text.startswith(b"{"):
        return read_entity(key, rank, text)
    if text == b"null":
        return None
    other = against.entities.get(key)
    return make_entity(key, rank, value_of(_read_delta(text), other and other.data))
