"""The GUIDs that the engine derives, and the way a prefab names its own members."""

from functools import lru_cache

from editor_backend.contract.base import Json
from editor_backend.scene.model import Scene

# In a prefab, "@member:2.3" is row 3 under row 2. A step "^" climbs out of a nested prefab.
MEMBER_REFERENCE = "@member:"


def _fnv1a(text: str) -> str:
    state = 0x811C9DC5
    for character in text:
        state = (state ^ ord(character)) * 0x01000193 & 0xFFFFFFFF
    return f"{state:08x}"


@lru_cache(maxsize=4096)
def derived_guid(seed: str) -> str:
    digits = "".join(_fnv1a(f"{part}:{seed}") for part in range(4))
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def derived_node_guid(prefab_id: object, local_id: object) -> str:
    return derived_guid(f"{prefab_id}|lid:{local_id}")


def node_guid(prefab_id: object, row: Json) -> str:
    """What identifies a prefab's row."""
    guid = row.get("nodeGuid")
    return guid if type(guid) is str and guid else derived_node_guid(prefab_id, row.get("localId"))


def is_prefab(header: Json) -> bool:
    """Whether a document that is being edited is a prefab. Its codec sees to this key."""
    return "rootLocalId" in header


def member_reference(steps: tuple[object, ...]) -> str:
    return MEMBER_REFERENCE + ".".join(map(str, steps))


def free_local_id(prefab: Scene) -> int:
    floor = prefab.header.get("nextLocalId")
    return max(prefab.free_stored_id() or 1, floor if type(floor) is int else 1)
