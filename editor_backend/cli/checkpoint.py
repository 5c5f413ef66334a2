"""`checkpoint`: named states of a scene to go back to."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    any_daemon,
    as_person,
    print_json,
    print_result,
    reports,
    root_argument,
    save_option,
    saved_or_not,
    scene_option,
)
from editor_backend.cli.terminal import moment, say_table


@click.group()
def checkpoint() -> None:
    """Keep a scene under a name, and go back to it.

    `diff --from NAME` compares with one. Clearing a scene takes one by itself.
    """


@checkpoint.command("list")
@root_argument
@reports
def list_checkpoints(root: Path, as_json: bool) -> None:
    """List the checkpoints."""
    with any_daemon(root) as client:
        reply = client.call("checkpoints")
    if as_json:
        print_json(reply)
        return
    rows = [
        (row["name"], moment(row["ts"]), row["scenePath"] or "untitled")
        for row in reply["checkpoints"]
    ]
    say_table(rows, if_empty="No checkpoints.")


@checkpoint.command()
@click.argument("name")
@root_argument
@scene_option
@reports
def add(name: str, root: Path, scene: str | None, as_json: bool) -> None:
    """Keep the scene as it is now."""
    with any_daemon(root) as client:
        reply = client.call("checkpoint", name=name, scenePath=scene, source="human")
    print_result(reply, as_json, f"Kept {reply['scenePath'] or 'the scene'} as {name}")


@checkpoint.command()
@click.argument("name")
@root_argument
@scene_option
@save_option
@reports
def restore(name: str, root: Path, scene: str | None, save: bool | None, as_json: bool) -> None:
    """Put the scene that a checkpoint was taken of back to it."""
    with any_daemon(root) as client:
        taken_of = {
            row["name"]: row["scenePath"] for row in client.call("checkpoints")["checkpoints"]
        }
        reply = client.call(
            "restore-checkpoint",
            name=name,
            scenePath=scene or taken_of.get(name),
            **as_person(save),
        )
    done = f"Restored {reply['scenePath'] or 'the scene'} to {name} ({saved_or_not(reply)})"
    print_result(reply, as_json, done)


@checkpoint.command()
@click.argument("name")
@root_argument
@reports
def delete(name: str, root: Path, as_json: bool) -> None:
    """Forget a checkpoint, for good."""
    with any_daemon(root) as client:
        reply = client.call("delete-checkpoint", name=name, source="human")
    print_result(reply, as_json, f"Deleted {name}")
