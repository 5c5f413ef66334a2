"""`history`, `show` and `revert`: reading the edits one by one, and taking one back."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    as_person,
    limit_option,
    print_json,
    reports,
    root_argument,
    running_daemon,
    save_option,
    scene_option,
)
from editor_backend.cli.diff import print_changes, unfold_option, whole_diff
from editor_backend.cli.picking import only_option, pick, print_merged, side_option
from editor_backend.cli.terminal import moment, say, say_table

_entry_argument = click.argument("entry", type=int)


@click.command()
@root_argument
@scene_option
@click.option("--proposal", metavar="NAME", help="The edits inside this proposal.")
@limit_option("entries")
@reports
def history(root: Path, scene: str | None, proposal: str | None, limit: int, as_json: bool) -> None:
    """List the edits that can be shown or reverted, newest first."""
    with running_daemon(root) as client:
        reply = client.call("history", scenePath=scene, proposal=proposal, limit=limit)
    if as_json:
        print_json(reply)
        return
    rows = [
        (
            str(entry["entry"]),
            moment(entry["ts"]),
            entry["actor"] or entry["source"],
            entry["summary"] + (" (undone)" if entry["undone"] else ""),
        )
        for entry in reply["entries"]
    ]
    say_table(rows, if_empty="No edits.")
    if older := reply["totalCount"] - len(rows):
        say(f"and {older:,} older")


@click.command()
@_entry_argument
@root_argument
@unfold_option
@reports
def show(entry: int, root: Path, unfold: bool, as_json: bool) -> None:
    """Show what one entry of `history` changed."""
    with running_daemon(root) as client:
        reply = whole_diff(client, entry=entry)
    if as_json:
        print_json(reply)
    else:
        print_changes(reply, unfold)


@click.command()
@_entry_argument
@root_argument
@only_option
@side_option
@save_option
@reports
def revert(
    entry: int,
    root: Path,
    only: tuple[str, ...],
    on_conflict: str | None,
    save: bool | None,
    as_json: bool,
) -> None:
    """Take back one entry of `history`, and keep all later work."""
    with running_daemon(root) as client:
        reply = client.call(
            "revert-edit",
            entry=entry,
            entities=pick(client, only, entry=entry),
            onConflict=on_conflict,
            **as_person(save),
        )
    if as_json:
        print_json(reply)
    else:
        print_merged(f"Reverted {'part of ' if only else ''}entry {entry}", reply)
