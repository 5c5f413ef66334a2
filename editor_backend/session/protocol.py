"""The messages of `/ws/renderer` that both ends must agree on."""

import time
from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.scene.library import Prefab
from editor_backend.scene.schema.traits import Trait
from editor_backend.session.snapshot import Snapshot
from editor_backend.session.steps import Origin, Packed, Step

PROTOCOL = 1
REPLICA = 1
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


class Restore(msgspec.Struct):
    scenePath: str | None
    scene: Packed
    session: Snapshot


class Sync(msgspec.Struct):
    """Steps that the daemon took, such as a merge from disk."""

    steps: list[Step]


class LibraryUpdate(msgspec.Struct):
    """Prefabs by GUID; null is one that is gone."""

    prefabs: dict[str, Prefab | None]
    traits: dict[str, Trait]


class Report(msgspec.Struct):
    """A replica's result: the steps that it took, and fields for the HTTP reply."""

    steps: list[Step]
    reply: Json


def origin_of(params: Json, label: str, gesture: str | None = None) -> Origin:
    """`gesture` names what the call edits, for calls that may coalesce."""
    key = params.get("coalesceKey")
    return Origin(
        params.get("label") or label[:200],
        params.get("source", "agent"),
        time.time_ns() // 1_000_000,
        params.get("actor"),
        f"{key}:{gesture}" if key and gesture else None,
    )
