"""`upgrade`: mends scenes that the engine would misread."""

from pathlib import Path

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
from editor_backend.cli.scenes import files_at, locate, root_option
from editor_backend.cli.terminal import counted, say
from editor_backend.client import Client
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal


@click.command()
@click.argument("paths", nargs=-1)
@root_option
@reports
def upgrade(paths: tuple[str, ...], root: Path | None, as_json: bool) -> None:
    """Mend scenes and prefabs that Modoki 0.3.0 would misread.

    It gives each entity a numeric id of its own, turns lights to face their targets, and respells
    prefab instances. PATHS are files or folders; the default is the project. Needs no daemon.

    An open file that has unsaved edits is upgraded with them, and stays unsaved.
    """
    root, wanted = locate(paths, root)
    with any_daemon(root) as client:
        assets = client.call("scan-assets")["assets"]
        listed = [asset["path"] for asset in assets if asset["type"] in ("scene", "prefab")]
        replies = [_upgrade(client, path) for path in files_at(root, wanted, listed)]
    if not as_json:
        changed = [reply for reply in replies if not reply["ok"] or reply["upgraded"]]
        for reply in changed:
            _print_reply(reply)
        say(f"{counted(len(replies) - len(changed), 'file')} needed no upgrade.")
    finish_all(replies, as_json)


def _upgrade(client: Client, path: str) -> Json:
    documents = client.call("editor-state")["documents"]
    held = next((document for document in documents if document["path"] == path), None)
    try:
        if held and held["unsavedChanges"]:
            return client.call("upgrade-scene", scenePath=path, source="human")
        return client.call("upgrade-scene", scenePath=path, **as_person(save=True))
    except Refusal as refusal:
        return {"scenePath": path} | refusal.reply()


def _print_reply(reply: Json) -> None:
    scene = reply["scenePath"]
    if not reply["ok"]:
        print_failure(reply, scene)
    else:
        count = counted(reply["upgraded"], "entity", "entities")
        say(f"{scene}: upgraded {count} ({saved_or_not(reply)})")
    print_warnings(reply)
