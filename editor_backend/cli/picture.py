"""`picture`: writes what `capture-view` draws to a file."""

import base64
from pathlib import Path
from typing import Any

import click

from editor_backend.cli.common import (
    any_daemon,
    print_json,
    project_option,
    reports,
)
from editor_backend.cli.terminal import say, warn


class _Point(click.ParamType[list[float]]):
    name = "X,Y,Z"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            x, y, z = map(float, str(value).strip("[]()").split(","))
        except ValueError:
            self.fail(f"{value!r} is not three numbers, such as 0,1.6,4.", param, ctx)
        return [x, y, z]


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@project_option
@click.option("--scene", metavar="PATH", help="A scene or prefab. Default: the active one.")
@click.option("--proposal", metavar="NAME", help="With this proposal on top.")
@click.option("--view", type=click.Choice(["orbit", "top", "front", "side", "camera"]))
@click.option("--focus", metavar="ENTITY", help="Frame it, leaving out what hides it.")
@click.option("--only", metavar="ENTITY", help="Draw only this subtree.")
@click.option("--hide", metavar="ENTITY", multiple=True, help="Leave it out. May be repeated.")
@click.option("--position", type=_Point(), help="Where the camera is.")
@click.option("--target", type=_Point(), help="What it looks at.")
@click.option("--fov", type=float, help="The vertical field of view, in degrees.")
@click.option("--cut-height", "cutHeight", type=float, help="Cut away all that is above this y.")
@click.option("--labels", is_flag=True, help="Write names, and rooms' areas.")
@click.option("--colliders", is_flag=True, help="Draw colliders.")
@click.option("--path", type=_Point(), multiple=True, help="A point of a path to draw. Repeat it.")
@click.option("--time", type=float, help="Seconds into clips, timelines and effects.")
@click.option("--changes", is_flag=True, help="Colour what the proposal or unsaved work changes.")
@click.option("--entry", type=int, help="Colour what this entry of `history` changed.")
@click.option("--git", metavar="REF", help="Colour the changes since a commit, or of A..B.")
@click.option("--width", type=int, help="In pixels. Default: 960.")
@click.option("--height", type=int, help="In pixels. Default: 600.")
@reports
def picture(out: Path, root: Path, scene: str | None, as_json: bool, **options: Any) -> None:
    """Draw a scene or prefab, unsaved edits included, into the PNG file OUT.

    Needs no daemon, but Chromium or Chrome unless the page is open.

    \b
    Example:
      editor-backend picture plan.png --view top --cut-height 1.2 --labels
    """
    if out.suffix.lower() != ".png":
        raise click.UsageError(f"A picture is a PNG, so {out.name!r} must end in .png.")
    if out.with_name(f"{out.name}.meta.json").exists():
        raise click.UsageError(f"{str(out)!r} is a texture of a project. Choose another name.")
    params = {name: value for name, value in options.items() if value not in (None, ())}
    with any_daemon(root) as client:
        if scene is None and params.keys().isdisjoint(("proposal", "entry", "git")):
            # Without a daemon no scene is active, and a read then takes the main one.
            scene = client.call("scene-state", limit=1)["scenePath"]
        client.timeout = 300
        reply = client.call("capture-view", scenePath=scene, **params)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(base64.b64decode(reply.pop("image")))
    if as_json:
        print_json(reply | {"path": str(out)})
        return
    say(f"Wrote {out}")
    for row in reply["notDrawn"] or ():
        warn(f"{row['name']}: {row['reason']}")
