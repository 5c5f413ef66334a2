"""What the commands share: finding the project, reaching its daemon, and reporting failure."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

import click

from editor_backend.cli.conflicts import print_conflicts
from editor_backend.cli.terminal import say, warn
from editor_backend.client import Client, NoDaemon, find
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.launch import ADDRESS_FILE

ACTOR = "cli"
FAILED = 1
NO_DAEMON = 3

FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_BUSY_SECONDS = 60
_PROJECT_MARKS = (".editor", "editor.toml", "main.scene.json")

_Command = Callable[..., None]


def project_around(folder: Path) -> Path | None:
    """The nearest project at or above a folder. One that is being served comes first."""
    above = (folder, *folder.parents)
    served = (f for f in above if os.path.exists(f / ADDRESS_FILE))
    marked = (f for f in above if any(os.path.exists(f / mark) for mark in _PROJECT_MARKS))
    return next(served, None) or next(marked, None)


def current_project() -> Path:
    here = Path.cwd().resolve()
    return project_around(here) or here


root_argument = click.argument("root", type=FOLDER, default=current_project)
project_option = click.option(
    "--root", type=FOLDER, default=current_project, help="Default: the project here."
)
scene_option = click.option(
    "--scene", metavar="PATH", help="A document's path in the project. Default: the active one."
)
save_option = click.option(
    "--save/--no-save", default=None, help="Write the result or not. Default: as the mode says."
)


def limit_option(what: str) -> Callable[[_Command], _Command]:
    hint, numbers = f"How many {what}. Default: the latest 20.", click.IntRange(1, 1_000_000)
    return click.option("-n", "--limit", type=numbers, default=20, metavar="N", help=hint)


def reports(command: _Command) -> _Command:
    """Adds --json, and turns a failure into a message and an exit code."""

    @click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
    @wraps(command)
    def guarded(as_json: bool, **params: Any) -> None:
        try:
            return command(as_json=as_json, **params)
        except Refusal as refusal:
            failure, status = refusal.reply(), FAILED
        except NoDaemon as error:
            applied = None if error.sent else False
            failure = {"code": "no_daemon", "error": str(error), "mutationApplied": applied}
            status = NO_DAEMON
        except BrokenPipeError:
            raise
        except OSError as error:
            failure, status = {"code": "file_error", "error": str(error)}, FAILED
        if as_json:
            print_json({"ok": False, **failure})
        else:
            print_failure(failure)
            if failure["code"] == "merge_conflict":
                _advise_on(failure.get("conflicts", []))
        raise SystemExit(status)

    return guarded


def _advise_on(conflicts: list[Json]) -> None:
    if any("wanted" in conflict for conflict in conflicts):
        print_conflicts(conflicts, err=True)
        say("Here, add `--on-conflict skip` or `--on-conflict overwrite`.", err=True)
    else:
        say("Here, use `editor-backend status` and `editor-backend resolve`.", err=True)


def print_json(result: Json) -> None:
    click.echo(json.dumps(result, indent=2))


def print_result(reply: Json, as_json: bool, *lines: str) -> None:
    """Prints the reply as JSON, or else the lines and the reply's warnings."""
    if as_json:
        print_json(reply)
        return
    for line in lines:
        say(line)
    print_warnings(reply)


def print_failure(failure: Json, path: str | None = None) -> None:
    """Names the file that it is about, unless the message does."""
    where = f"{path}: " if path and path not in failure["error"] else ""
    say(f"Error: {where}{failure['error']} [{failure['code']}]", err=True)


def finish_all(replies: list[Json], as_json: bool, key: str = "scenes") -> None:
    """Ends a command that has a reply for each of several files. It fails if any of them did."""
    succeeded = all(reply["ok"] for reply in replies)
    if as_json:
        print_json({"ok": succeeded, key: replies})
    if not succeeded:
        raise SystemExit(FAILED)


def running_url(root: Path) -> str | None:
    if client := find(root):
        with client:
            return client.url
    return None


def running_daemon(root: Path) -> Client:
    if client := find(root, actor=ACTOR):
        return client
    advice = "Start one with `editor-backend serve`."
    for published in sorted(root.glob(f"*/{ADDRESS_FILE}")):
        if below := find(published.parents[1]):
            below.close()
            advice = f"One serves {published.parents[1]}: give that folder as ROOT."
    raise NoDaemon(f"No daemon is running for {root}. {advice}")


@contextmanager
def any_daemon(root: Path) -> Iterator[Client]:
    """The project's daemon, or else a headless one inside this process."""
    deadline = time.monotonic() + _BUSY_SECONDS
    with ExitStack() as stack:
        while not (client := find(root, actor=ACTOR)):
            from editor_backend.daemon.embedded import embedded

            try:
                client = Client(stack.enter_context(embedded(root)), actor=ACTOR)
                break
            except Refusal as refusal:
                # Another command is at work, or a daemon is about to be ready.
                if refusal.code != "in_use" or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
        yield stack.enter_context(client)


def as_person(save: bool | None = None) -> Json:
    """The parameters that mark an edit as a person's, and say whether to save it.

    The daemon saves a person's edit only when asked, but in a terminal the mode should decide.
    """
    return {"source": "human"} | ({"autoSave": True} if save is None else {"save": save})


def saved_or_not(reply: Json) -> str:
    return "saved" if reply["saved"] else "not saved yet"


def print_warnings(reply: Json) -> None:
    for warning in reply.get("warnings", ()):
        warn(warning)
