"""`validate`: lists the faults of scenes."""

from pathlib import Path

import click

from editor_backend.cli.common import FAILED, any_daemon, print_json, reports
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
    root, wanted = locate(paths, root)
    with any_daemon(root) as client:
        listed = [scene["path"] for scene in client.call("scenes")["scenes"]]
        verdicts = [_verdict(client, scene) for scene in files_at(root, wanted, listed)]
    sound = all(verdict["ok"] for verdict in verdicts)
    if as_json:
        print_json({"ok": sound, "scenes": verdicts})
    else:
        for verdict in verdicts:
            faults = verdict["warnings"] or [verdict["error"]] if not verdict["ok"] else []
            summary = counted(len(faults), "fault") if faults else "ok"
            say(f"{verdict['scenePath']}: {summary}", "red" if faults else None)
            for fault in faults:
                say(f"  {fault}")
    if not sound:
        raise SystemExit(FAILED)


def _verdict(client: Client, path: str) -> Json:
    try:
        warnings = client.call("validate-scene", path=path)["warnings"]
    except Refusal as refusal:
        failure = {"code": refusal.code, "error": refusal.message, **refusal.details}
        return {"scenePath": path, "ok": False, "warnings": [], **failure}
    return {"scenePath": path, "ok": not warnings, "warnings": warnings}
