"""`proposals`, `accept` and `reject`: deciding on the work that agents offer."""

from pathlib import Path

import click

from editor_backend.cli.change_text import totals
from editor_backend.cli.common import (
    as_person,
    print_json,
    print_result,
    reports,
    root_argument,
    running_daemon,
    save_option,
)
from editor_backend.cli.diff import print_changes, whole_diff
from editor_backend.cli.picking import only_option, pick, print_merged, side_option
from editor_backend.cli.terminal import counted, say, say_table
from editor_backend.contract.base import Json


@click.command()
@root_argument
@click.option("--rejected", is_flag=True, help="List those that `reject --undo` can bring back.")
@reports
def proposals(root: Path, rejected: bool, as_json: bool) -> None:
    """List the proposals. `diff --proposal NAME` shows one."""
    with running_daemon(root) as client:
        reply = client.call("proposals")
    if as_json:
        print_json(reply)
    else:
        rows = [_row(one, rejected) for one in reply["rejected" if rejected else "proposals"]]
        say_table(rows, if_empty="No proposals.")


def _row(proposal: Json, rejected: bool) -> tuple[str, ...]:
    size = totals(proposal["counts"])
    if proposal["conflicts"]:
        size += f", {counted(proposal['conflicts'], 'conflict')}"
    if proposal.get("newProblems"):
        size += f", {counted(proposal['newProblems'], 'new problem')}"
    if proposal["openThreads"]:
        size += f", {counted(proposal['openThreads'], 'open thread')}"
    scene = proposal["scenePath"] or "untitled"
    if proposal["branch"]:
        scene += f" on {proposal['branch']}"
    number = f"id {proposal['id']}" if rejected else f"revision {proposal['revision']}"
    actor, description = proposal["actor"] or "", proposal["description"] or ""
    return proposal["name"], number, scene, actor, size, description


@click.command()
@click.argument("name")
@root_argument
@only_option
@side_option
@click.option(
    "--revision",
    type=int,
    help="Refuse if the proposal has changed since `diff` or `proposals` showed this revision.",
)
@click.option("--force", is_flag=True, help="Even if it breaks tracks or references of others.")
@save_option
@reports
def accept(
    name: str,
    root: Path,
    only: tuple[str, ...],
    on_conflict: str | None,
    revision: int | None,
    force: bool,
    save: bool | None,
    as_json: bool,
) -> None:
    """Merge a proposal into its document, as one edit, and show what that changed."""
    with running_daemon(root) as client:
        reply = client.call(
            "accept-proposal",
            name=name,
            entities=pick(client, only, proposal=name),
            onConflict=on_conflict,
            expectedProposal=revision,
            force=force,
            **as_person(save),
        )
        if as_json:
            print_json(reply)
            return
        print_merged(
            f"Accepted part of {name}" if reply["remaining"] else f"Accepted {name}", reply
        )
        if reply.get("entry") is not None:
            print_changes(whole_diff(client, entry=reply["entry"]))
    if reply["remaining"]:
        say(f"Still proposed: {counted(reply['remaining'], 'change')}")


@click.command()
@click.argument("name")
@root_argument
@click.option("-m", "--reason", metavar="TEXT", help="Why. Whoever proposed it is told.")
@click.option("--undo", is_flag=True, help="Bring back one of the last 20 that were rejected.")
@click.option("--id", "number", type=int, help="With --undo: which one, if several have the name.")
@reports
def reject(
    name: str, root: Path, reason: str | None, undo: bool, number: int | None, as_json: bool
) -> None:
    """Drop a proposal."""
    if number is not None and not undo:
        raise click.UsageError("--id chooses among rejected proposals, so it needs --undo.")
    if reason is not None and undo:
        raise click.UsageError("--reason is for rejecting, so it doesn't go with --undo.")
    with running_daemon(root) as client:
        action = "restore-proposal" if undo else "reject-proposal"
        more = {"id": number} if undo else {"reason": reason}
        reply = client.call(action, name=name, source="human", **more)
    done = f"{name} is proposed again." if undo else f"Rejected {name}. --undo brings it back."
    print_result(reply, as_json, done)
