"""`apply`: runs a batch of ops on one or more scenes."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from editor_backend.cli.common import (
    any_daemon,
    as_person,
    finish_all,
    print_failure,
    print_warnings,
    reports,
    saved_or_not,
)
from editor_backend.cli.diff import print_diff
from editor_backend.cli.scenes import locate, root_option
from editor_backend.cli.terminal import counted, say
from editor_backend.client import Client
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import decode, reading


@click.command()
@click.argument("ops_file", metavar="OPS", type=click.File("rb"))
@click.argument("scenes", nargs=-1)
@root_option
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--save", is_flag=True, help="Write the open scene even in manual mode.")
@click.option("--label", help="The name of the undo entry.")
@reports
def apply(
    ops_file: BinaryIO,
    scenes: tuple[str, ...],
    root: Path | None,
    dry_run: bool,
    save: bool,
    label: str | None,
    as_json: bool,
) -> None:
    """Run a batch of ops on one or more scenes.

    OPS is a JSON file with a list of ops, or - for standard input. SCENES default to the open or
    main scene. Goes through the daemon if one is running, and needs none. If the ops don't fit
    every scene, no scene is changed.

    \b
    Example:
      echo '[{"op":"removeEntity","entity":"Sun"}]' | editor-backend apply - main.scene.json
    """
    ops = _read_ops(ops_file)
    root, paths = locate(scenes, root)
    targets: list[str | None] = [*paths] or [None]
    with any_daemon(root) as client:
        replies: list[Json] = []
        if dry_run or len(targets) > 1:
            replies = [_attempt(client, path, ops=ops, dryRun=True) for path in targets]
        if refused := [reply for reply in replies if not reply["ok"]]:
            replies = replies if dry_run else refused
        elif not dry_run:
            person = as_person(save or None)
            replies = [_attempt(client, path, ops=ops, label=label, **person) for path in targets]
    if not as_json:
        for reply in replies:
            _print_reply(reply, len(ops))
        if refused and not dry_run:
            say("No scene was changed.", err=True)
    finish_all(replies, as_json)


def _read_ops(file: BinaryIO) -> list[Any]:
    text, name = file.read(), getattr(file, "name", "<stdin>")
    with reading(text, name) as start:
        document = decode(text[start:])
    match document:
        case [*ops]:
            return ops
        case {"ops": [*ops]} if len(document) == 1:
            return ops
        case {"op": _}:
            return [document]
    raise Refusal(
        "invalid_request", f'{name} should hold a list of ops, one op, or only {{"ops":[...]}}.'
    )


def _attempt(client: Client, path: str | None, **params: Any) -> Json:
    try:
        return client.call("scene-mutate", path=path, **params)
    except Refusal as refusal:
        return {"scenePath": path} | refusal.reply()


def _print_reply(reply: Json, op_count: int) -> None:
    scene = reply["scenePath"]
    if not reply["ok"]:
        print_failure(reply, scene)
    elif reply.get("diff"):
        print_diff(scene, reply)
    elif changed := reply.get("changed", op_count):
        effect = f"{changed:,} of {counted(op_count, 'op')} changed it"
        say(f"{scene or 'untitled'}: {effect} ({saved_or_not(reply)})")
    else:
        say(f"{scene or 'untitled'}: no changes")
    print_warnings(reply)
