"""The messages of `/ws/renderer` that both ends must agree on."""

from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import encode

PROTOCOL = 1
MAX_MESSAGE_BYTES = 1 << 31
METHOD_NOT_FOUND = -32601
REFUSED = -32000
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
    """Encodes a JSON-RPC message."""
    return encode({"jsonrpc": "2.0", **fields})


class Hello(msgspec.Struct, omit_defaults=True):
    """The parameters of a renderer's first message."""

    protocol: int
    name: str = "renderer"
    scenePath: str | None = None
    # It has loaded nothing yet, and waits for `replace-scene`.
    wantsScene: bool = False
    # It wants to hear of the project's prefabs, assets and traits.
    wantsLibrary: bool = False
