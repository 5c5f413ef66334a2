"""`resolve`: settles conflicts between unsaved edits and the file, or from a git merge."""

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
from editor_backend.errors import Refusal


@click.command()
@root_argument
@scene_option
@click.option(
    "--keep", type=click.Choice(["live", "disk"]), required=True, help="The side that wins."
)
@click.option("--id", "ids", multiple=True, help="Only this conflict. May be repeated.")
@reports
def resolve(root: Path, scene: str | None, keep: str, ids: tuple[str, ...], as_json: bool) -> None:
    """Settle the conflicts that `status` lists, or those that git left in the file --scene.

    After a git merge, live is our side and disk is theirs.
    """
    params = {"scenePath": scene, "keep": keep, "ids": list(ids) or None, **as_person()}
    with running_daemon(root) as client:
        try:
            reply = client.call("resolve-conflicts", **params)
        except Refusal as refusal:
            if refusal.code != "not_open" or not scene:
                raise
            client.open_document(scene)
            reply = client.call("resolve-conflicts", **params)
    kept = f"Kept the {keep} side of {counted(reply['resolved'], 'conflict')}"
    left = f"{reply['remaining']} left" if reply["remaining"] else saved_or_not(reply)
    nothing = f"There is no conflict in {scene or reply['scenePath'] or 'the untitled scene'}."
    nothing += "" if scene else " For another file, give --scene."
    print_result(reply, as_json, f"{kept} ({left})" if reply["resolved"] else nothing)
