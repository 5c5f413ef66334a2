"""`validate` and `check`: list what is wrong with scenes."""

from collections.abc import Callable
from pathlib import Path

import click

from editor_backend.cli.common import (
    any_daemon,
    finish_all,
    print_warnings,
    reports,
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
def validate(paths: tuple[str, ...], root: Path | None, as_json: bool) -> None:
    """Check scenes for wrong values and broken references.

    PATHS are scene files or folders; the default is every scene of the project. Needs no daemon.
    If one is running, its open scene is checked with the unsaved edits. Exits with 1 on any fault.
    """
    verdicts = _verdicts(paths, root, _faults)
    if not as_json:
        for verdict in verdicts:
            faults = [verdict["error"]] if "error" in verdict else verdict["warnings"]
            summary = counted(len(faults), "fault") if faults else "ok"
            say(f"{verdict['scenePath']}: {summary}", "red" if faults else None)
            for fault in faults:
                say(f"  {fault}")
    finish_all(verdicts, as_json)


@click.command()
@click.argument("paths", nargs=-1)
@root_option
@click.option("--proposal", metavar="NAME", help="With this proposal on top.")
@click.option("--strict", is_flag=True, help="Exit with 1 on advice too.")
@reports
def check(
    paths: tuple[str, ...], root: Path | None, proposal: str | None, strict: bool, as_json: bool
) -> None:
    """List the errors that validate finds, and advice such as a blocked door.

    PATHS are as for validate. Needs no daemon. Exits with 1 on any error.
    """

    def problems(client: Client, path: str) -> Json:
        reply = client.call("checks", scenePath=path, proposal=proposal, limit=10_000)
        return reply | {"ok": not (reply["problems"] if strict else reply["counts"]["error"])}

    verdicts = _verdicts(paths, root, problems)
    if not as_json:
        for verdict in verdicts:
            _say_problems(verdict)
    finish_all(verdicts, as_json)


def _say_problems(verdict: Json) -> None:
    if "error" in verdict:
        say(f"{verdict['scenePath']}: {verdict['error']}", "red")
        return
    problems = verdict["problems"]
    say(f"{verdict['scenePath']}: {counted(len(problems), 'problem') if problems else 'ok'}")
    for problem in problems:
        label = f"{'new ' if problem.get('new') else ''}{problem['severity']}"
        colour = "red" if problem["severity"] == "error" else "yellow"
        say(f"  {label} ({problem['kind']}): {problem['message']}", colour)
    print_warnings(verdict)


def _faults(client: Client, path: str) -> Json:
    warnings = client.call("validate-scene", path=path)["warnings"]
    return {"ok": not warnings, "warnings": warnings}


def _verdicts(
    paths: tuple[str, ...], root: Path | None, judge: Callable[[Client, str], Json]
) -> list[Json]:
    """One for each scene. A scene that can't be read has the refusal."""
    root, wanted = locate(paths, root)
    verdicts = []
    with any_daemon(root) as client:
        listed = [scene["path"] for scene in client.call("scenes")["scenes"]]
        for path in files_at(root, wanted, listed):
            try:
                verdict = judge(client, path)
            except Refusal as refusal:
                failure = {"code": refusal.code, "error": refusal.message, **refusal.details}
                verdict = {"ok": False, "warnings": [], **failure}
            verdicts.append({"scenePath": path, **verdict})
    return verdicts
