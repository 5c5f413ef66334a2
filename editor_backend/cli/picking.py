"""What `accept` and `revert` share: choosing some of the changes, and saying how they merged."""

from typing import Any

import click

from editor_backend.cli.common import print_warnings, saved_or_not
from editor_backend.cli.conflicts import print_conflicts
from editor_backend.cli.diff import ENTITY_SECTIONS, whole_diff
from editor_backend.cli.terminal import counted, say
from editor_backend.client import Client
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief

only_option = click.option(
    "--only",
    multiple=True,
    metavar="WHAT",
    help="Only this entity (a name or GUID) or file (a path). May be repeated.",
)
side_option = click.option(
    "--on-conflict",
    type=click.Choice(["skip", "overwrite"]),
    help="Where later work is in the way, keep it (skip) or replace it. Default: change nothing.",
)


def pick(client: Client, wanted: tuple[str, ...], **query: Any) -> list[str] | None:
    """A person reads names in a diff, and the daemon takes GUIDs. Anything else goes as it is."""
    if not wanted:
        return None
    reply = whole_diff(client, **query)
    documents = [reply, *reply["documents"]]
    rows = [row for one in documents for part in ENTITY_SECTIONS for row in one["diff"][part]]
    picked = []
    for word in wanted:
        keys = sorted({row["guid"] or f"#{row['id']}" for row in rows if row["name"] == word})
        if len(keys) > 1:
            message = f"Several changed entities are named {brief(word)}. Give one of: "
            raise Refusal("ambiguous_entity", message + ", ".join(keys[:20]), matches=keys)
        picked += keys or [word]
    return picked


def print_merged(what_was_done: str, reply: Json) -> None:
    say(f"{what_was_done} ({saved_or_not(reply)})")
    if skipped := reply.get("skipped"):
        say(f"Skipped {counted(len(skipped), 'conflict')}:")
        print_conflicts(skipped)
    print_warnings(reply)
