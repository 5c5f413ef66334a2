"""`export`: writes a scene in another program's format."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    FOLDER,
    any_daemon,
    current_project,
    print_json,
    print_warnings,
    reports,
)
from editor_backend.cli.importing import size_of
from editor_backend.cli.terminal import counted, say


@click.command()
@click.argument("to", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--root", type=FOLDER, default=current_project, help="Default: the project here.")
@click.option("--scene", metavar="PATH", help="A scene or prefab. Default: the active one.")
@click.option("--only", metavar="ENTITY", help="Only this subtree, by GUID or name.")
@click.option("--proposal", metavar="NAME", help="A plan or schedule with this proposal on top.")
@click.option("--overwrite", is_flag=True, help="Replace an existing file.")
@reports
def export(
    to: Path,
    root: Path,
    scene: str | None,
    only: str | None,
    proposal: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Write the scene, unsaved edits included, as the file TO in the project.

    TO ends in .glb or .pascal.json, in .svg or .dxf for the plan of the Level given as --only,
    or in .csv for a schedule of rooms, doors and windows. Needs no daemon.
    """
    params = {"scenePath": scene, "only": only, "overwrite": overwrite, "source": "human"}
    with any_daemon(root) as client:
        reply = client.call("export-scene", to=in_project(to, root), proposal=proposal, **params)
    if as_json:
        print_json(reply)
        return
    facts = [counted(reply["bytes"], "byte")]
    if box := reply.get("bounds"):
        facts[:0] = [size_of(box), counted(reply["triangles"], "triangle")]
    if scale := reply.get("scale"):
        facts.insert(0, f"1:{scale}")
    if rows := reply.get("rows"):
        facts.insert(0, counted(rows, "row"))
    say(f"Wrote {root / reply['path'][1:]} ({', '.join(facts)})")
    for skipped in reply["skipped"]:
        say(f"  {skipped['name']}: {skipped['reason']}")
    print_warnings(reply)


def in_project(to: Path, root: Path) -> str:
    """As the shell sees it if that is in the project, and else from the project's root."""
    if (file := to.resolve()).is_relative_to(root):
        return file.relative_to(root).as_posix()
    if to.is_absolute() or Path.cwd().resolve().is_relative_to(root):
        raise click.UsageError(f"{str(to)!r} is outside the project {str(root)!r}.")
    return to.as_posix()
