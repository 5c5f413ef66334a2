"""`resolve`: settles conflicts between unsaved edits and the file."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    as_person,
    print_result,
    reports,
    root_argument,
    running_daemon,
    saved_or_not,
    scene_option,
)
from editor_backend.cli.terminal import counted


@click.command()
@root_argument
@scene_option
@click.option(
    "--keep", type=click.Choice(["live", "disk"]), required=True, help="The side that wins."
)
@click.option("--id", "ids", multiple=True, help="Only this conflict. May be repeated.")
@reports
def resolve(root: Path, scene: str | None, keep: str, ids: tuple[str, ...], as_json: bool) -> None:
    """Settle the conflicts that `status` lists."""
    with running_daemon(root) as client:
        reply = client.call(
            "resolve-conflicts",
            scenePath=scene,
            keep=keep,
            ids=list(ids) or None,
            **as_person(),
        )
    kept = f"Kept the {keep} side of {counted(reply['resolved'], 'conflict')}"
    left = f"{reply['remaining']} left" if reply["remaining"] else saved_or_not(reply)
    done = f"{kept} ({left})" if reply["resolved"] else "There is no conflict."
    print_result(reply, as_json, done)
