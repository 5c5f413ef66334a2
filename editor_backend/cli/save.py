"""`save`: writes the documents that have unsaved edits."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    print_result,
    reports,
    root_argument,
    running_daemon,
)


@click.command()
@root_argument
@click.option("--scene", metavar="PATH", help="Save only this document.")
@click.option("--as", "path", metavar="PATH", help="Save the scene as this path in the project.")
@click.option(
    "--overwrite",
    is_flag=True,
    help="Replace an existing PATH, an unreadable scene or an asset changed on disk.",
)
@reports
def save(root: Path, scene: str | None, path: str | None, overwrite: bool, as_json: bool) -> None:
    """Write every scene, prefab and asset that has unsaved edits."""
    with running_daemon(root) as client:
        reply = client.call(
            "save-all", source="human", scenePath=scene, path=path, overwrite=overwrite
        )
    written = ", ".join(reply["documents"]["saved"])
    print_result(reply, as_json, f"Saved {written}" if written else "Nothing to save.")
