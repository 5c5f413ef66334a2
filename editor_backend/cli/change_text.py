"""Lays out a diff's lines and values as a nested list, for the terminal and the report."""

import json
from typing import Any, NamedTuple

from editor_backend.cli.terminal import counted
from editor_backend.contract.base import Json

_LONGEST_VALUE = 200


class Item(NamedTuple):
    """`change` is "added", "removed" or "changed", or "" for a value below one of those."""

    text: str
    change: str
    below: list["Item"]
    is_folded: bool = False


def items_of(reply: Json) -> list[Item]:
    """Of anything that has `lines` and a `diff`."""
    rows: dict[object, list[Json]] = {}
    for row in reply["diff"]["changed"]:
        rows.setdefault((row["id"], row["guid"]), []).append(row)

    def item(line: Json) -> Item:
        if "items" in line:
            return Item(line["text"], line["change"], [*map(item, line["items"])], is_folded=True)
        own = rows.pop((line["id"], line["guid"]), []) if line["change"] == "changed" else []
        values = [_value(_place(row), row, line.get("names", {})) for row in own]
        return Item(line["text"], line["change"], values)

    items = [item(line) for line in reply["lines"]]
    for asset in reply["diff"]["assets"]:
        values = [_value(row["pointer"].removeprefix("/"), row, {}) for row in asset["changes"]]
        if unlisted := asset["changed"] - len(values):
            values.append(Item(f"and {unlisted:,} more", "", []))
        if asset["path"] == reply.get("path"):
            items += values
        else:
            items.append(Item(f"{asset['path']} changed", "changed", values))
    return items


def totals(counts: Json) -> str:
    parts = [f"{counts[what]:,} {what}" for what in ("added", "removed", "changed") if counts[what]]
    parts += [counted(counts["assets"], "asset")] if counts["assets"] else []
    return ", ".join(parts) or "no changes"


def file_heading(file: Json) -> str:
    """What became of one of the `documents` of a git diff."""
    if "error" in file:
        return f"can't be compared. {file['error']}"
    words = {"added": "new file", "deleted": "deleted", "changed": ""}
    parts = [words.get(file["status"], f"renamed from {file.get('formerPath')}")]
    if assets := file["diff"]["assets"]:
        parts.append(f"{counted(assets[0]['changed'], 'value')} changed")
    elif any(file["counts"].values()):
        parts.append(totals(file["counts"]))
    if file["through"]:
        parts.append(f"uses {counted(len(file['through']), 'changed file')}")
    return ", ".join(filter(None, parts)) or "changed"


def figure_cells(figure: Json) -> tuple[str, str, str, str]:
    """Its label, both values and their difference."""

    def spelt(value: float | None, sign: str = "") -> str:
        if value is None:
            return "none"
        return f"{value:{sign},.2f} {figure['unit']}" if figure["unit"] else f"{value:{sign},}"

    before, after = figure["before"], figure["after"]
    return figure["label"], spelt(before), spelt(after), spelt((after or 0) - (before or 0), "+")


def as_color(value: Any, place: str) -> str | None:
    """A colour field's value as #rrggbb, or None for any other."""
    is_color = type(value) is int and place.lower().endswith("color") and 0 <= value <= 0xFFFFFF
    return f"#{value:06x}" if is_color else None


def _place(row: Json) -> str:
    place: str = ".".join(filter(None, (row["trait"], row["field"]))) or row["pointer"]
    return f"{row['member']}/{place}" if row.get("member") else place


def _value(place: str, row: Json, names: dict[str, str]) -> Item:
    before, after = (_spelt(row[side], place, names) for side in ("before", "after"))
    return Item(f"{place}: {before} -> {after}", "", [])


def _spelt(value: Any, place: str, names: dict[str, str]) -> str:
    if value is None:
        return "(unset)"
    if type(value) is str and value in names:
        return names[value]
    if color := as_color(value, place):
        return color
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
