"""The GUIDs that the engine derives, and the way a prefab names its own members."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from zlib import crc32

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import UUID, encode, map_strings
from editor_backend.scene.model import Scene

# In a prefab, "@member:2.3" is row 3 under row 2. A step "^" climbs out of a nested prefab.
MEMBER_REFERENCE = "@member:"
# "4.@.5" is row 5 under the nested instance at row 4, where "4.5" is the nested prefab's row 5.
OUT_OF_NESTED = "@"
STEPS = r"[\w^+-]+(?:\.(?:@\.)?[\w^+-]+)*"
# How a prefab that is being edited names a member of one of its nested instances: "GUID|2.3".
NESTED_MEMBER = re.compile(rf"(?<![\w-])([\w-]+)\|({STEPS})")
_REFERENCE = re.compile(f"{MEMBER_REFERENCE}({STEPS})?")
# The numbers right after the last row are left to the engine's editor, which counts up.
_LOCAL_ID_SKIPS = range(1_000, 1_000_000)
_PRIME = 0x01000193
_INVERSE = pow(_PRIME, -1, 1 << 32)


def _fnv1a(text: str, state: int = 0x811C9DC5) -> int:
    for character in text:
        state = (state ^ ord(character)) * _PRIME & 0xFFFFFFFF
    return state


@lru_cache(maxsize=64)
def _states_after(root: str) -> list[int]:
    return [_fnv1a(f"{part}:{root}|") for part in range(4)]


def derived_guid(root: str, steps: str) -> str:
    """From the seed `root|steps`."""
    return _as_guid([_fnv1a(steps, state) for state in _states_after(root)])


def guid_of_seed(seed: str) -> str:
    """The GUID that the engine derives from any text."""
    return _as_guid([_fnv1a(f"{part}:{seed}") for part in range(4)])


def _as_guid(hashes: list[int]) -> str:
    digits = "".join([f"{value:08x}" for value in hashes])
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def root_mark(root: str) -> int:
    """What all the GUIDs that are derived from one root have in common."""
    return _fnv1a(f"0:{root}|")


def mark_before(guid: str, steps: str) -> int:
    """The mark of the root from which these steps would give the GUID. It runs the hash back."""
    state = int(guid[:8], 16)
    for character in reversed(steps):
        state = (state * _INVERSE & 0xFFFFFFFF) ^ ord(character)
    return state


def may_be_derived(guid: str) -> bool:
    """Rules out 97% of other UUIDs, and so spares a search through every instance.

    Each step of the hash permutes its lowest bits, so the four parts keep their first differences.
    """
    if not UUID.fullmatch(guid):
        return False
    low = [int(guid[at], 16) & 3 for at in (7, 17, 27, 35)]
    return len(set(low)) == 4 and low[0] & 1 == low[2] & 1


def derived_node_guid(prefab_id: object, local_id: object) -> str:
    return derived_guid(str(prefab_id), f"lid:{local_id}")


def node_guid(prefab_id: object, row: Json) -> str:
    """What identifies a prefab's row."""
    guid = row.get("nodeGuid")
    return guid if type(guid) is str and guid else derived_node_guid(prefab_id, row.get("localId"))


def is_prefab(header: Json) -> bool:
    """Whether a document that is being edited is a prefab. Its codec sees to this key."""
    return "rootLocalId" in header


def join_steps(*steps: object) -> str:
    return ".".join(str(step) for step in steps if step != "")


def old_engine_steps(steps: str) -> str:
    """Engine 0.3.0 has no step for leaving a nested prefab."""
    return steps.replace(f"{OUT_OF_NESTED}.", "")


def names_members(value: Any) -> bool:
    return MEMBER_REFERENCE.encode() in encode(value)


def map_references(value: Any, change: Callable[[str], str | None]) -> Any:
    """A copy in which `change` has replaced each member reference, given its steps."""
    return map_strings(
        value, lambda text: _REFERENCE.sub(lambda match: change(match[1] or "") or match[0], text)
    )


def new_local_id(lowest_free: int, seed: str) -> int:
    """Picks the localId of a new row. `seed` is something that only this row has, as its GUID.

    Overrides in other files name a row by this number, and git merges one file at a time. If two
    branches both took the next number, one's overrides would land on the other's row. So each
    row skips ahead by its own distance. The engines ask only that the numbers differ and rise.
    """
    return lowest_free + _LOCAL_ID_SKIPS[crc32(seed.encode()) % len(_LOCAL_ID_SKIPS)]


def free_local_id(prefab: Scene) -> int:
    """The lowest number that a new row may take."""
    floor = prefab.header.get("nextLocalId")
    return max(prefab.free_stored_id() or 1, floor if type(floor) is int else 1)
