"""`export`: writes a scene in another program's format."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    any_daemon,
    print_json,
    print_warnings,
    project_option,
    reports,
)
from editor_backend.cli.scenes import in_project
from editor_backend.cli.terminal import counted, say, size_of


@click.command()
@click.argument("to", type=click.Path(dir_okay=False, path_type=Path))
@project_option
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
