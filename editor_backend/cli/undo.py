"""`undo`, `redo` and `log`: the shared history."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    FAILED,
    as_person,
    limit_option,
    print_json,
    print_warnings,
    reports,
    root_argument,
    running_daemon,
    save_option,
    saved_or_not,
    scene_option,
)
from editor_backend.cli.terminal import moment, say


@click.command()
@root_argument
@scene_option
@save_option
@reports
def undo(root: Path, scene: str | None, save: bool | None, as_json: bool) -> None:
    """Take back the last edit, whoever made it."""
    _step("undo", "Undid", root, scene, save, as_json)


@click.command()
@root_argument
@scene_option
@save_option
@reports
def redo(root: Path, scene: str | None, save: bool | None, as_json: bool) -> None:
    """Repeat the last edit that was undone."""
    _step("redo", "Redid", root, scene, save, as_json)


def _step(
    action: str, done: str, root: Path, scene: str | None, save: bool | None, as_json: bool
) -> None:
    with running_daemon(root) as client:
        reply = client.call(action, scenePath=scene, **as_person(save))
    did = reply.get("did", True)
    if as_json:
        print_json(reply)
    elif did:
        say(f"{done}: {reply.get('label', 'one edit')} ({saved_or_not(reply)})")
        print_warnings(reply)
    else:
        say(f"Nothing to {action}.", err=True)
    if not did:
        raise SystemExit(FAILED)


@click.command()
@root_argument
@limit_option("events")
@click.option("--since", type=int, metavar="SEQ", help="Only events after this number.")
@click.option("--source", type=click.Choice(["agent", "human", "disk"]), help="Only theirs.")
@reports
def log(root: Path, limit: int, since: int | None, source: str | None, as_json: bool) -> None:
    """Show who did what, oldest first."""
    with running_daemon(root) as client:
        reply = client.call("editor-journal", limit=limit, since=since, source=source)
    if as_json:
        print_json(reply)
        return
    events = reply["editor"]
    authors = [" ".join(filter(None, (event["source"], event.get("actor")))) for event in events]
    width = min(max(map(len, authors), default=0), 30)
    for event, author in zip(events, authors, strict=True):
        label = event["payload"].get("label") or event["type"].removeprefix("!")
        say(f"{event['seq']:>4}  {moment(event['ts'])}  {author:<{width}}  {label}")
    if not events:
        say("No events.")
