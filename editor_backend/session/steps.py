"""The steps that move a session. The same values cross the socket and fill the recovery log."""

import msgspec

from editor_backend.contract.base import Json
from editor_backend.scene.entity import read_entity
from editor_backend.scene.model import Patch

_GONE = msgspec.Raw(b"null")


class Packed(msgspec.Struct, omit_defaults=True):
    """A patch as JSON: `[key, rank, entity or null]` rows."""

    rows: list[tuple[int, float, msgspec.Raw]]
    header: Json | None = None


def pack(patch: Patch) -> Packed:
    rows = [
        (key, entity.rank, msgspec.Raw(entity.text)) if entity else (key, 0.0, _GONE)
        for key, entity in patch.entities.items()
    ]
    return Packed(rows, patch.header)


def unpack(packed: Packed) -> Patch:
    entities = {
        key: None if raw == _GONE else read_entity(key, rank, bytes(raw))
        for key, rank, raw in packed.rows
    }
    return Patch(entities, packed.header)


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """Who made an edit, and when in ms. Edits coalesce only if their `gesture` is equal."""

    label: str
    source: str
    ts: int
    actor: str | None = None
    gesture: str | None = None


class Edit(msgspec.Struct, tag="edit"):
    patch: Packed
    origin: Origin


class AssetEdit(msgspec.Struct, tag="asset-edit"):
    """Texts are whole files. `stored` is the one on disk that the edit is based on."""

    path: str
    stored: str
    text: str
    origin: Origin


class Undo(msgspec.Struct, tag="undo", omit_defaults=True):
    """A renderer that keeps a history of its own says, in `patch`, what its undo did."""

    redo: bool = False
    patch: Packed | None = None


class Clear(msgspec.Struct, tag="clear"):
    """A change that ends the scene's history."""

    patch: Packed


class Select(msgspec.Struct, tag="select"):
    keys: list[int]


class Note(msgspec.Struct, tag="note"):
    """A journal event."""

    event: str
    origin: Origin
    payload: Json = {}


class AssetStored(msgspec.Struct, tag="asset-stored"):
    path: str


class AssetChanged(msgspec.Struct, tag="asset-changed"):
    """Another hand changed a parked asset's file. Its undo entries end, and its edits stay."""

    path: str
    outside: str | None


class EndAsset(msgspec.Struct, tag="end-asset"):
    """Ends an asset's undo entries, and drops its unsaved edits."""

    path: str


class Reserve(msgspec.Struct, tag="reserve"):
    """Keeps new entities off the keys of entities that only the file has."""

    next_key: int
    next_rank: float


Step = (
    Edit
    | AssetEdit
    | Undo
    | Clear
    | Select
    | Note
    | AssetStored
    | AssetChanged
    | EndAsset
    | Reserve
)
