"""`diff`: what saving would change."""

import json
from pathlib import Path
from typing import Any

import click

from editor_backend.cli.common import FAILED, print_json, reports, root_argument, running_daemon
from editor_backend.cli.terminal import counted, say
from editor_backend.contract.base import Json

_SECTIONS = ("added", "removed", "changed", "assets")
_LONGEST_VALUE = 200


@click.command()
@root_argument
@click.option("--from", "checkpoint", metavar="CHECKPOINT", help="Compare with a checkpoint.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if there are differences.")
@reports
def diff(root: Path, checkpoint: str | None, exit_code: bool, as_json: bool) -> None:
    """Show what saving would change."""
    with running_daemon(root) as client:
        reply, *later = client.pages("diff", limit=100_000, **{"from": checkpoint})
    for page in later:
        for section in _SECTIONS:
            reply["diff"][section] += page["diff"][section]
    if as_json:
        print_json(reply | {"nextCursor": None})
    else:
        print_diff(reply["scenePath"], reply["diff"])
    if exit_code and any(reply["diff"]["counts"].values()):
        raise SystemExit(FAILED)


def print_diff(scene_path: str | None, changes: Json) -> None:
    counts = changes["counts"]
    totals = [f"{counts[section]:,} {section}" for section in _SECTIONS[:3] if counts[section]]
    totals += [counted(counts["assets"], "unsaved asset")] if counts["assets"] else []
    say(f"{scene_path or 'untitled'}: {', '.join(totals) or 'no changes'}")
    for sign, section, colour in (("+", "added", "green"), ("-", "removed", "red")):
        for row in changes[section]:
            traits = [
                t for t in row.get("traits", ()) if t not in ("Transform", "EntityAttributes")
            ]
            say(f"{sign} {_title(row)}" + (f" ({', '.join(traits)})" if traits else ""), colour)
    heading = None
    for row in changes["changed"]:
        if heading != (heading := (row["id"], row["guid"])):
            say(f"~ {_title(row)}", "yellow")
        place = ".".join(filter(None, (row["trait"], row["field"]))) or row["pointer"]
        say(f"    {place}: {_spelt(row['before'], place)} -> {_spelt(row['after'], place)}")
    for row in changes["assets"]:
        say(f"~ {row['path']} ({counted(row['changed'], 'value')})", "yellow")
    if unlisted := sum(counts.values()) - sum(len(changes[section]) for section in _SECTIONS):
        say(f"and {unlisted:,} more")


def _title(row: Json) -> str:
    return row["name"] or row["guid"] or ("the scene" if row["id"] is None else f"#{row['id']}")


def _spelt(value: Any, place: str) -> str:
    if value is None:
        return "(unset)"
    if type(value) is int and place.lower().endswith("color") and 0 <= value <= 0xFFFFFF:
        return f"#{value:06x}"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
