"""`bake`: makes a scene's buildings into a prefab, for a game that has no daemon."""

import posixpath
from pathlib import Path

import click

from editor_backend.cli.common import (
    any_daemon,
    as_person,
    print_json,
    print_warnings,
    project_option,
    reports,
    save_option,
    saved_or_not,
    scene_option,
)
from editor_backend.cli.scenes import in_project
from editor_backend.cli.terminal import counted, say, size_of
from editor_backend.client import Client

_PREFAB = ".prefab.json"


@click.command()
@click.argument("to", type=click.Path(dir_okay=False, path_type=Path), required=False)
@project_option
@scene_option
@click.option("--place/--no-place", default=True, help="Put it into the scene, if it isn't there.")
@click.option("--overwrite", is_flag=True, help="Replace the bake of another scene.")
@save_option
@reports
def bake(
    to: Path | None,
    root: Path,
    scene: str | None,
    place: bool,
    overwrite: bool,
    save: bool | None,
    as_json: bool,
) -> None:
    """Bake the scene's buildings into a prefab with colliders, which the engine can load.

    TO ends in .prefab.json. Default: the bake that the scene has, or a new one in baked/.
    Baking again updates it in place. Needs no daemon.
    """
    if to and not to.name.lower().endswith(_PREFAB):
        raise click.UsageError(f"TO must end in {_PREFAB}.")
    with any_daemon(root) as client:
        path = in_project(to, root) if to else _usual_path(client, root, scene)
        reply = client.call(
            "export-scene", to=path, scenePath=scene, overwrite=overwrite, source="human"
        )
        placed = None
        if place and not reply.get("instance") and not str(reply["from"]).endswith(_PREFAB):
            where = {"path": reply["path"], "scenePath": reply["from"], "name": "Baked Buildings"}
            placed = client.call("prefab", prefabAction="instantiate", **where, **as_person(save))
    if as_json:
        print_json(reply | ({"placed": placed} if placed else {}))
        return
    file = root / reply["path"][1:]
    facts = f"{size_of(reply['bounds'])}, {counted(reply['triangles'], 'triangle')}"
    say(f"Baked {file} ({facts})" if reply["writtenCount"] else f"{file} is up to date.")
    for skipped in reply["skipped"]:
        say(f"  {skipped['name']}: {skipped['reason']}")
    if placed:
        say(f"Put it into {reply['from']} ({saved_or_not(placed)}). Only the game shows it there.")
    print_warnings(reply)


def _usual_path(client: Client, root: Path, scene: str | None) -> str:
    state = client.call("scene-state", scenePath=scene, trait="Baked", parent="0")
    assets = [row for page in client.pages("scan-assets") for row in page["assets"]]
    paths = {row.get("guid"): row["path"] for row in assets}
    for row in state["entities"]:
        is_own = paths.get(row["traits"]["Baked"].get("scene")) == state["scenePath"]
        if is_own and "prefab" in row and row["prefab"] in paths:
            return str(paths[row["prefab"]])
    stem = posixpath.basename(state["scenePath"] or "untitled").partition(".")[0]
    inside = "assets/" if (root / "assets").is_dir() else ""
    return f"{inside}baked/{stem}-buildings{_PREFAB}"
