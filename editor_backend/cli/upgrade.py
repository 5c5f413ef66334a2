"""`upgrade`: mends scenes that the engine would misread."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    FAILED,
    any_daemon,
    as_person,
    print_json,
    print_warnings,
    reports,
    saved_or_not,
)
from editor_backend.cli.scenes import locate, root_option, scenes_at
from editor_backend.cli.terminal import counted, say
from editor_backend.client import Client
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal


@click.command()
@click.argument("paths", nargs=-1)
@root_option
@reports
def upgrade(paths: tuple[str, ...], root: Path | None, as_json: bool) -> None:
    """Mend scenes that Modoki 0.3.0 would misread.

    It gives each entity a numeric id of its own, and turns lights to face their targets. PATHS are
    scene files or folders; the default is every scene of the project. Needs no daemon.

    A scene that has unsaved edits is upgraded with them, and stays unsaved.
    """
    root, wanted = locate(paths, root)
    with any_daemon(root) as client:
        replies = [_upgrade(client, scene) for scene in scenes_at(client, root, wanted)]
    succeeded = all(reply["ok"] for reply in replies)
    if as_json:
        print_json({"ok": succeeded, "scenes": replies})
    else:
        for reply in replies:
            _print_reply(reply)
    if not succeeded:
        raise SystemExit(FAILED)


def _upgrade(client: Client, path: str) -> Json:
    documents = client.call("editor-state")["documents"]
    held = next((document for document in documents if document["path"] == path), None)
    try:
        if held and held["unsavedChanges"]:
            return client.call("upgrade-scene", scenePath=path, source="human")
        return client.call("upgrade-scene", scenePath=path, **as_person(client, save=True))
    except Refusal as refusal:
        return {"scenePath": path} | refusal.reply()


def _print_reply(reply: Json) -> None:
    scene = reply["scenePath"]
    if not reply["ok"]:
        say(f"Error: {scene}: {reply['error']} [{reply['code']}]", err=True)
    elif count := reply["upgraded"]:
        say(f"{scene}: upgraded {counted(count, 'entity', 'entities')} ({saved_or_not(reply)})")
    else:
        say(f"{scene}: nothing to upgrade")
    print_warnings(reply)
