"""What an export says of the things that it leaves out, and of a file that is too large."""

from collections import Counter

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, coded
from editor_backend.scene.entity import Entity

_MAX_LISTED = 200

BASE_LEFT_OUT = coded("base_left_out", "The base scene is left out. Export it by itself.")
INACTIVE = coded("inactive_left_out", "It is inactive, so it and all below it are left out.")
POSE_OUT_OF_RANGE = coded("too_large_for_gltf", "Its pose is out of range.", what="pose")
SIZE_OUT_OF_RANGE = coded("too_large_for_gltf", "Its size is out of range.", what="size")


class SkippedRows:
    """The rows of a reply's `skipped`, each once."""

    def __init__(self) -> None:
        self._rows: dict[tuple[int, str, str], Json] = {}

    def add(self, entity: Entity, name: str, *reasons: str) -> None:
        """`name` is the entity's, or that of one of its members."""
        for reason in reasons:
            row = {"guid": entity.guid or None, "name": name, "reason": reason}
            self._rows[id(entity), name, reason] = row

    def rows(self) -> list[Json]:
        return list(self._rows.values())


def report(skipped: list[Json], warnings: list[str]) -> Json:
    """A reply's two lists. A long `skipped` keeps the first few rows of every reason."""
    if len(skipped) <= _MAX_LISTED:
        return {"skipped": skipped, "warnings": warnings}
    seen = Counter[str]()

    def place_within_reason(row: Json) -> int:
        seen[row["reason"]] += 1
        return seen[row["reason"]]

    note = coded(
        "some_skips_listed",
        f"Only {_MAX_LISTED} of the {len(skipped):,} things skipped are listed, "
        "the first few for each reason.",
        count=len(skipped),
    )
    listed = sorted(skipped, key=place_within_reason)[:_MAX_LISTED]
    return {"skipped": listed, "warnings": [*warnings, note]}


def export_too_large(limit: str) -> Refusal:
    """`limit` is an amount with its unit, such as "500,000 nodes"."""
    text = (
        f"The file would have over {limit}, which is the limit. "
        "Export one subtree at a time, with only."
    )
    return Refusal("too_large", coded("export_too_large", text, limit=limit))
