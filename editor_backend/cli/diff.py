"""`diff`: what saving, or accepting a proposal, would change."""

import json
from pathlib import Path
from typing import Any

import click

from editor_backend.cli.common import FAILED, print_json, reports, root_argument, running_daemon
from editor_backend.cli.conflicts import print_conflicts
from editor_backend.cli.terminal import counted, say
from editor_backend.client import Client
from editor_backend.contract.base import Json

ENTITY_SECTIONS = ("added", "removed", "changed")
_SECTIONS = (*ENTITY_SECTIONS, "assets")
_LONGEST_VALUE = 200


@click.command()
@root_argument
@click.option("--scene", metavar="PATH", help="Only this scene or prefab, and the assets.")
@click.option("--proposal", metavar="NAME", help="Show what accepting it would change.")
@click.option("--from", "checkpoint", metavar="CHECKPOINT", help="Compare with a checkpoint.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if there are differences.")
@reports
def diff(
    root: Path,
    scene: str | None,
    proposal: str | None,
    checkpoint: str | None,
    exit_code: bool,
    as_json: bool,
) -> None:
    """Show what saving would change, in every document."""
    with running_daemon(root) as client:
        reply = whole_diff(client, scenePath=scene, proposal=proposal, **{"from": checkpoint})
    if as_json:
        print_json(reply)
    else:
        print_changes(reply)
        if (revision := reply.get("proposalRevision")) is not None:
            say(f"This is revision {revision}. `accept --revision {revision}` takes no later one.")
    if exit_code and (reply["documents"] or any(reply["diff"]["counts"].values())):
        raise SystemExit(FAILED)


def whole_diff(client: Client, **subject: Any) -> Json:
    """Every page. Without a `scenePath`, each row of `documents` gains its own `diff`."""
    reply = _every_page(client, subject)
    others = [] if subject.get("scenePath") else reply.get("documents", [])
    for other in others:
        changes = _every_page(client, subject | {"scenePath": other["path"] or ""})["diff"]
        other["diff"] = changes | {"assets": [], "counts": changes["counts"] | {"assets": 0}}
    return reply | {"documents": others}


def _every_page(client: Client, subject: Json) -> Json:
    reply, *later = client.pages("diff", limit=100_000, **subject)
    for page in later:
        for section in _SECTIONS:
            reply["diff"][section] += page["diff"][section]
    return reply | {"nextCursor": None}


def print_changes(reply: Json) -> None:
    """Prints a `whole_diff`."""
    if any(reply["diff"]["counts"].values()) or not reply["documents"]:
        print_diff(reply["scenePath"], reply["diff"])
    for other in reply["documents"]:
        print_diff(other["path"], other["diff"])
    print_conflicts(reply.get("conflicts") or [])


def totals(counts: Json) -> str:
    parts = [f"{counts[section]:,} {section}" for section in ENTITY_SECTIONS if counts[section]]
    parts += [counted(counts["assets"], "asset")] if counts["assets"] else []
    return ", ".join(parts) or "no changes"


def print_diff(scene_path: str | None, changes: Json) -> None:
    counts = changes["counts"]
    say(f"{scene_path or 'untitled'}: {totals(counts)}")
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
        _print_change(f"{row['member']}/{place}" if row.get("member") else place, row)
    for row in changes["assets"]:
        say(f"~ {row['path']} ({counted(row['changed'], 'value')})", "yellow")
        for change in row.get("changes", ()):
            _print_change(change["pointer"].removeprefix("/"), change)
    if unlisted := sum(counts.values()) - sum(len(changes[section]) for section in _SECTIONS):
        say(f"and {unlisted:,} more")


def _print_change(place: str, change: Json) -> None:
    say(f"    {place}: {_spelt(change['before'], place)} -> {_spelt(change['after'], place)}")


def _title(row: Json) -> str:
    return row["name"] or row["guid"] or ("the scene" if row["id"] is None else f"#{row['id']}")


def _spelt(value: Any, place: str) -> str:
    if value is None:
        return "(unset)"
    if type(value) is int and place.lower().endswith("color") and 0 <= value <= 0xFFFFFF:
        return f"#{value:06x}"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
