"""`comments` and `comment`: talking about a proposal with whoever made it."""

from pathlib import Path

import click

from editor_backend.cli.common import (
    print_json,
    print_result,
    reports,
    root_argument,
    running_daemon,
)
from editor_backend.cli.terminal import say
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief


@click.command()
@click.argument("name")
@root_argument
@reports
def comments(name: str, root: Path, as_json: bool) -> None:
    """Show a proposal's threads and what was decided, also once it is accepted or rejected."""
    with running_daemon(root) as client:
        pages = list(client.pages("comments", proposal=name))
    rows, decisions = [row for page in pages for row in page["comments"]], pages[-1]["decisions"]
    if as_json:
        print_json(pages[-1] | {"comments": rows})
        return
    for row in sorted(rows, key=lambda row: (row["replyTo"] or row["id"], row["id"])):
        _print_comment(row)
    if not rows:
        say("No comments.")
    for row in decisions:
        reason = f": {row['reason']}" if row["reason"] else "."
        say(f"{row['decision'].capitalize()} by {row['actor'] or row['source']}{reason}")


def _print_comment(row: Json) -> None:
    indent, heading = "  " if row["replyTo"] else "", f"{row['id']} {row['actor'] or row['source']}"
    if not row["replyTo"]:
        heading += f", on {row['entityName'] or row['entity']}" if row["entity"] else ""
        heading += " (resolved)" if row["resolved"] else ""
    say(indent + heading)
    for line in row["text"].splitlines():
        say(f"{indent}  {line}")


@click.command()
@click.argument("name")
@root_argument
@click.option("-m", "--message", "text", metavar="TEXT", help="What to say.")
@click.option("--on", "entity", metavar="ENTITY", help="A name, a GUID or a changed file's path.")
@click.option("--reply-to", type=int, metavar="ID", help="Answer this comment.")
@click.option("--resolve", type=int, metavar="ID", help="Close this thread, after any message.")
@reports
def comment(
    name: str,
    root: Path,
    text: str | None,
    entity: str | None,
    reply_to: int | None,
    resolve: int | None,
    as_json: bool,
) -> None:
    """Comment on a proposal, answer a comment, or resolve a thread."""
    if text is None and resolve is None:
        raise click.UsageError("Give the text with -m, or a thread with --resolve.")
    if reply_to is not None and resolve is not None:
        raise click.UsageError("--resolve answers its thread too, so leave out --reply-to.")
    with running_daemon(root) as client:
        if text is None:
            # The daemon goes by the number alone, which may be another proposal's.
            if all(row.id != resolve for row in client.comments(name)):
                raise Refusal("not_found", f"{brief(name)} has no comment {resolve}.")
            reply = client.call("resolve-comment", id=resolve, source="human")
        else:
            thread = {"replyTo": reply_to if resolve is None else resolve}
            said = {"text": text, "entity": entity, "resolve": resolve is not None}
            reply = client.call("comment", proposal=name, source="human", **said, **thread)
    done = f"Added comment {reply['id']}." if resolve is None else f"Resolved thread {resolve}."
    print_result(reply, as_json, done)
