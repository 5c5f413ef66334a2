"""The messages of `/ws/renderer` that both ends must agree on."""

from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.scene.library import Asset, Prefab
from editor_backend.scene.schema.traits import Trait
from editor_backend.session.packing import Packed

PROTOCOL = 1
REPLICA = 2
MAX_MESSAGE_BYTES = 1 << 31
METHOD_NOT_FOUND = -32601
REFUSED = -32000
# With these a supervised renderer proves that it is the daemon's own, and passes the token guard.
PASS_VARIABLE = "EDITOR_BACKEND_RENDERER_PASS"
TOKEN_VARIABLE = "EDITOR_BACKEND_TOKEN"
NOTHING = msgspec.Raw(b"null")


class Frame(msgspec.Struct):
    """Any JSON-RPC message. The payload is decoded later, by whoever knows its type."""

    id: int | str | None = None
    method: str | None = None
    params: msgspec.Raw = NOTHING
    result: msgspec.Raw = NOTHING
    error: Json | None = None


read_frame = msgspec.json.Decoder(Frame).decode


def frame(**fields: Any) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", **fields})


class Hello(msgspec.Struct):
    protocol: int
    name: str = "renderer"
    scenePath: str | None = None
    replica: int | None = None
    supervisorPass: str | None = None


# The rest is between the daemon and its own renderer, and is tied to the release.


# An entity's fields in order, so that the renderer needn't decode its text to know them.
Described = tuple[
    int, float, msgspec.Raw, str, str, str | int, int | None, str, tuple[str, ...], tuple[str, ...]
]


class Load(msgspec.Struct):
    """A document comes in parts, so that neither end holds it twice. The last has the header."""

    document: int
    entities: list[Described]
    header: Json | None = None


class Follow(msgspec.Struct):
    """A change that the daemon made."""

    document: int
    patch: Packed


class Keep(msgspec.Struct):
    """The renderer drops every other document."""

    documents: list[int]


class LibraryUpdate(msgspec.Struct):
    """Files by GUID; null is one that is gone."""

    prefabs: dict[str, Prefab | None]
    assets: dict[str, Asset | None]
    traits: dict[str, Trait] | None


class Action(msgspec.Struct):
    """The daemon may have given keys and ranks to entities that the renderer never saw."""

    document: int
    next_key: int
    next_rank: float
    params: Json


class Report(msgspec.Struct):
    """A `Performed`, on its way back."""

    fields: Json
    label: str
    event: str
    payload: Json
    gesture: str | None
    patch: Packed
