"""The command itself: where the report goes, and its exit code."""

import asyncio
import re
from pathlib import Path

import click

from editor_backend.cli.common import FAILED, print_json, print_warnings, reports, root_argument
from editor_backend.cli.report.as_html import as_html
from editor_backend.cli.report.as_markdown import as_markdown
from editor_backend.cli.report.blocks import SIGNATURE, blocks_of, verdict_of
from editor_backend.cli.terminal import say
from editor_backend.errors import Refusal

_PAGES = ("report.md", "index.html")
_PICTURE = re.compile(r"report-\d+-(before|after|changes)\.png")


@click.command()
@click.argument("ref")
@root_argument
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="The folder for report.md, index.html and the pictures.",
)
@click.option(
    "--pictures/--no-pictures", default=True, help="Default: draw them, if a browser can."
)
@reports
def report(ref: str, root: Path, out: Path, pictures: bool, as_json: bool) -> None:
    """Write what has changed since the commit REF, with pictures and new problems.

    REF may also be A..B, or A...B for what B has changed since it left A. Needs no daemon, and
    changes nothing outside DIR. Exits with 1 on a new error.

    \b
    Example:
      editor-backend report origin/main...HEAD --out report
    """
    from editor_backend.cli.report.findings import find_out

    for page in (out / name for name in _PAGES):
        if page.exists() and SIGNATURE.encode() not in page.read_bytes():
            raise Refusal("already_exists", f"{page} is not a report. Give another --out.")
    earlier = [file for file in out.glob("*.png") if _PICTURE.fullmatch(file.name)]
    found, images = asyncio.run(find_out(root, ref, pictures=pictures, ignored=earlier))
    blocks = list(blocks_of(found))
    out.mkdir(parents=True, exist_ok=True)
    for file in earlier:
        file.unlink()
    for name, image in images.items():
        (out / name).write_bytes(image)
    for name, text in zip(_PAGES, (as_markdown(blocks), as_html(blocks, images)), strict=True):
        (out / name).write_bytes(text.encode(errors="replace"))
    if as_json:
        print_json(found | {"out": str(out)})
    else:
        say(verdict_of(found))
        for file in found["documents"]:
            for problem in file["newProblems"]:
                colour = "red" if problem["severity"] == "error" else "yellow"
                say(f"  {file['path']}: new {problem['severity']}: {problem['message']}", colour)
        say(f"Wrote {out / _PAGES[0]} and {out / _PAGES[1]}")
        print_warnings(found)
    if not found["ok"]:
        raise SystemExit(FAILED)
