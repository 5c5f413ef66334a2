"""Spells conflicts for a terminal: with the file on disk, or with a change being merged."""

from editor_backend.cli.change_text import as_color
from editor_backend.cli.terminal import say
from editor_backend.contract.base import Json
from editor_backend.contract.conflicts import BOTH_CHANGED
from editor_backend.errors import brief

LISTED_CONFLICTS = 20


def value_of(conflict: Json, side: str) -> str:
    return as_color(conflict[side], conflict["pointer"]) or brief(conflict[side])


def conflict_line(conflict: Json) -> str:
    other = "disk" if "disk" in conflict else "wanted"
    place = conflict["name"] or conflict.get("path") or "scene"
    reason = conflict.get("reason") or BOTH_CHANGED
    if conflict["pointer"]:
        values = f"live {value_of(conflict, 'live')}, {other} {value_of(conflict, other)}"
        line = f"{place} {conflict['pointer']}: {values}"
    elif conflict["live"] is None and conflict[other] is None:
        return f"{place}: {reason}"
    else:
        live, theirs = ("has it" if conflict[side] else "lacks it" for side in ("live", other))
        line = f"{place}, as a whole: live {live}, {other} {theirs}"
    return line if reason == BOTH_CHANGED else f"{line}. {reason}"


def print_conflicts(conflicts: list[Json], *, err: bool = False) -> None:
    for conflict in conflicts[:LISTED_CONFLICTS]:
        say(f"! {conflict_line(conflict)}", "red", err=err)
    if (unlisted := len(conflicts) - LISTED_CONFLICTS) > 0:
        say(f"and {unlisted:,} more", err=err)
