"""`status` and `stop`: the daemon itself."""

import time
from collections.abc import Iterator
from pathlib import Path

import click

from editor_backend.cli.common import (
    print_result,
    reports,
    root_argument,
    running_daemon,
)
from editor_backend.cli.conflicts import LISTED_CONFLICTS, conflict_line
from editor_backend.cli.terminal import counted
from editor_backend.client import NoDaemon, find
from editor_backend.contract.base import Json
from editor_backend.launch import ADDRESS_FILE, is_served

_STOP_SECONDS = 15


@click.command()
@root_argument
@reports
def status(root: Path, as_json: bool) -> None:
    """Show the open documents, the mode and what is unsaved.

    ROOT defaults to the project around the current folder. Exits with 3 if no daemon is running.
    """
    with running_daemon(root) as client:
        state = client.call("editor-state") | client.call("identity") | {"url": client.url}
        state["proposals"] = client.call("proposals")["proposals"]
    print_result(state, as_json, *(f"{title:<10}{text}" for title, text in _status_lines(state)))


def _status_lines(state: Json) -> Iterator[tuple[str, str]]:
    yield "Project", state["projectRoot"]
    yield "Daemon", f"{state['url']} (pid {state['pid']})"
    if state["rendererConnected"]:
        size = counted(state["entityCount"], "entity", "entities")
        yield "Scene", f"{state['scenePath'] or 'untitled'}, {size}"
    else:
        yield "Scene", "none open: no renderer is connected"
    others = [document for document in state["documents"] if not document["active"]]
    for document in others:
        if document["type"] in ("scene", "prefab"):
            path = document["path"] or "untitled"
            yield "Open", f"{path}, unsaved" if document["unsavedChanges"] else path
    yield "Mode", state["persistenceMode"]
    yield "Unsaved", "yes; see `editor-backend diff`" if state["unsavedChanges"] else "no"
    details = {
        "Assets": ", ".join(state["dirtyAssetPaths"]),
        "Waiting": ", ".join(f"unsaved work in {path}" for path in state["unsavedScenes"]),
        "Proposed": ", ".join(proposal["name"] for proposal in state["proposals"]),
        "Undo": state["undo"]["undoLabel"],
        "Redo": state["undo"]["redoLabel"],
        "Disk": state["diskError"],
    }
    yield from ((title, text) for title, text in details.items() if text)
    for document in state["documents"]:
        yield from _troubles(document)


def _troubles(document: Json) -> Iterator[tuple[str, str]]:
    where = "" if document["active"] else f" (--scene {document['path']})"
    if document["missing"]:
        yield "Disk", f"{document['path']} has been deleted"
    if document["diskError"] and not document["active"]:
        yield "Disk", document["diskError"]
    for conflict in document["conflicts"][:LISTED_CONFLICTS]:
        yield "Conflict", f"{conflict['id']} {conflict_line(conflict)}{where}"
    if (unlisted := document["conflictCount"] - LISTED_CONFLICTS) > 0:
        yield "Conflict", f"and {unlisted:,} more{where}"


@click.command()
@root_argument
@click.option("--force", is_flag=True, help="Stop even if work that can't be stored is then lost.")
@reports
def stop(root: Path, force: bool, as_json: bool) -> None:
    """Stop the project's daemon, without saving.

    Unsaved work comes back at the next start. An agent's next call starts the daemon again.
    """
    result: Json = {"ok": True, "stopped": False}
    if client := find(root):
        published = root / ADDRESS_FILE
        announcement = _contents(published)
        with client:
            result = client.call("stop", **({"force": True} if force else {})) | {"stopped": True}
        # So that `stop && serve` works. A new daemon.json is a successor, started by an agent.
        deadline = time.monotonic() + _STOP_SECONDS
        while is_served(root) and _contents(published) in (announcement, None):
            if time.monotonic() > deadline:
                raise NoDaemon(f"The daemon at {client.url} is still stopping.", sent=True)
            time.sleep(0.02)
    elif is_served(root):
        raise NoDaemon(f"A daemon holds {root} but doesn't answer. It may still be starting.")
    if not result["stopped"]:
        done = f"No daemon is running for {root}."
    elif result["unsavedChanges"] and not result.get("warnings"):
        done = "Stopped. Unsaved work comes back at the next start."
    else:
        done = "Stopped."
    print_result(result, as_json, done)


def _contents(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None
