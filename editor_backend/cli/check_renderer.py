"""`editor-backend check-renderer`."""

from pathlib import Path

import click

from editor_backend.cli.common import FAILED, print_json, reports, root_argument, running_daemon
from editor_backend.cli.terminal import say


@click.command("check-renderer")
@root_argument
@reports
def check_renderer(root: Path, as_json: bool) -> None:
    """Exercise the connected renderer on a scratch scene, and report what it gets wrong.

    The open scene must be saved. It is opened again afterwards, without its undo history.
    """
    from editor_backend.cli.renderer_checks import run_checks

    with running_daemon(root) as client:
        findings = run_checks(client)
    faults = sum(fault is not None for fault in findings.values())
    if as_json:
        checks = [{"check": name, "fault": fault} for name, fault in findings.items()]
        print_json({"ok": not faults, "checks": checks})
    else:
        for name, fault in findings.items():
            say(f"FAIL  {name}: {fault}" if fault else f"ok    {name}")
        say(f"{len(findings) - faults} of {len(findings)} checks passed.")
    if faults:
        raise SystemExit(FAILED)
