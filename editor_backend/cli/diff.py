"""`diff`: what saving or accepting a proposal would change, or what has changed in git."""

from pathlib import Path
from typing import Any

import click

from editor_backend.cli.change_text import Item, figure_cells, file_heading, items_of, totals
from editor_backend.cli.common import (
    FAILED,
    print_json,
    print_warnings,
    reports,
    root_argument,
    running_daemon,
)
from editor_backend.cli.conflicts import print_conflicts
from editor_backend.cli.terminal import say, say_table
from editor_backend.client import Client
from editor_backend.contract.base import Json

ENTITY_SECTIONS = ("added", "removed", "changed")
_SECTIONS = (*ENTITY_SECTIONS, "assets")
_COLOURS = {"added": "green", "removed": "red", "changed": "yellow"}

unfold_option = click.option(
    "--all", "unfold", is_flag=True, help="List each of many like changes."
)


@click.command()
@root_argument
@click.option("--scene", metavar="PATH", help="Only this scene or prefab, and the assets.")
@click.option("--proposal", metavar="NAME", help="Show what accepting it would change.")
@click.option("--against", metavar="NAME", help="Compare --proposal with this other one.")
@click.option("--from", "checkpoint", metavar="CHECKPOINT", help="Compare with a checkpoint.")
@click.option("--git", metavar="REF", help="Compare the files with a commit, or A..B. No daemon.")
@unfold_option
@click.option("--exit-code", is_flag=True, help="Exit with 1 if there are differences.")
@reports
def diff(
    root: Path,
    scene: str | None,
    proposal: str | None,
    against: str | None,
    checkpoint: str | None,
    git: str | None,
    unfold: bool,
    exit_code: bool,
    as_json: bool,
) -> None:
    """Show what saving would change, in every document, or what has changed in git."""
    if git is not None:
        if proposal or against or checkpoint:
            raise click.UsageError("--git goes with none of --proposal, --against and --from.")
        reply = _git_diff(root, git, scene)
        if as_json:
            print_json(reply)
        else:
            _print_git_diff(reply, unfold)
        if not reply["ok"] or (exit_code and reply["documents"]):
            raise SystemExit(FAILED)
        return
    query = {"scenePath": scene, "proposal": proposal, "against": against, "from": checkpoint}
    with running_daemon(root) as client:
        reply = whole_diff(client, **query)
    if as_json:
        print_json(reply)
    else:
        print_changes(reply, unfold)
        if (revision := reply.get("proposalRevision")) is not None:
            say(f"This is revision {revision}. `accept --revision {revision}` takes no later one.")
        if figures := reply.get("figures"):
            say_table(
                [("", against or "", proposal or "", ""), *map(figure_cells, figures)], if_empty=""
            )
    if exit_code and (reply["documents"] or any(reply["diff"]["counts"].values())):
        raise SystemExit(FAILED)


def _git_diff(root: Path, spelling: str, scene: str | None) -> Json:
    from editor_backend.errors import Refusal
    from editor_backend.store.config import read_config
    from editor_backend.store.paths import SCENE_KINDS
    from editor_backend.store.versions import versions
    from editor_backend.workspace.git_changes import GitChanges

    with versions(root, spelling) as (before, after):
        changes = GitChanges(before, after, read_config(root).schemas())
        files = changes.files
        if scene is not None:
            path = after.project.resolve(scene, *SCENE_KINDS).key
            if path not in before.files and path not in after.files:
                raise Refusal("not_found", f"Neither {before.name} nor {after.name} has {path}.")
            files = [f for f in files if f.kind not in SCENE_KINDS or path in (f.was, f.now)]
        reply = {"ok": not any(file.error for file in files)} | changes.heading()
        return reply | {"documents": [file.row() for file in files], "warnings": changes.warnings}


def _print_git_diff(reply: Json, unfold: bool) -> None:
    for file in reply["documents"]:
        say(f"{file['path']}: {file_heading(file)}", "red" if "error" in file else None)
        _print_items(items_of(file), unfold)
    if not reply["documents"]:
        say(f"No changes between {reply['before']['name']} and {reply['after']['name']}.")
    print_warnings(reply)


def whole_diff(client: Client, **query: Any) -> Json:
    """Every page. Without a `scenePath`, each row of `documents` gains its own `diff`."""
    reply = _every_page(client, query)
    others = [] if query.get("scenePath") else reply.get("documents", [])
    for other in others:
        own = _every_page(client, query | {"scenePath": other["path"] or ""})
        other["lines"], changes = own["lines"], own["diff"]
        other["diff"] = changes | {"assets": [], "counts": changes["counts"] | {"assets": 0}}
    return reply | {"documents": others}


def _every_page(client: Client, query: Json) -> Json:
    reply, *later = client.pages("diff", limit=1_000_000, **query)
    for page in later:
        for section in _SECTIONS:
            reply["diff"][section] += page["diff"][section]
    return reply | {"nextCursor": None}


def print_changes(reply: Json, unfold: bool = False) -> None:
    """Prints a `whole_diff`."""
    if any(reply["diff"]["counts"].values()) or not reply["documents"]:
        print_diff(reply["scenePath"], reply, unfold)
    for other in reply["documents"]:
        print_diff(other["path"], other, unfold)
    print_conflicts(reply.get("conflicts") or [])


def print_diff(scene_path: str | None, reply: Json, unfold: bool = False) -> None:
    """Prints a reply's `lines`, with the values that its `diff` has for each."""
    changes = reply["diff"]
    say(f"{scene_path or 'untitled'}: {totals(changes['counts'])}")
    _print_items(items_of(reply), unfold)
    listed = sum(len(changes[section]) for section in _SECTIONS)
    if unlisted := sum(changes["counts"].values()) - listed:
        say(f"  and {unlisted:,} more")


def _print_items(items: list[Item], unfold: bool, depth: int = 1) -> None:
    for item in items:
        say("  " * depth + item.text, _COLOURS.get(item.change))
        if unfold or not item.is_folded:
            _print_items(item.below, unfold, depth + 1)
